"""What Eole learns with a finished run's shape, pieces, threads and minutes, beside what that run learnt."""

import argparse
import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import corpora, eole, opennmt, processes
from .common import InputError

# Verto's usual rate for AdamW at a width of 128, and a short warm-up. Neither was tuned for Eole.
PEAK_RATE = 0.003
WARMUP_STEPS = 600
SIDES = ("source", "target")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run", type=Path, required=True, help="a finished run on that corpus")
    parser.add_argument("--minutes", type=float, help="for Eole, if not the run's own")


class Contest:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments = arguments
        self.work = work
        checkpoints = sorted((arguments.run / "checkpoints").glob("step-*"))
        if not checkpoints:
            raise InputError(f"{arguments.run} has no checkpoint; --run names a finished run")
        self.facts = json.loads(self.verto("inspect", checkpoints[-1], "--json"))
        self.threads = int(self.facts["settings"]["train.threads"])
        self.seconds = 60 * arguments.minutes if arguments.minutes else self.facts["seconds"]

    def verto(self, *words: str | Path) -> str:
        return subprocess.run(
            [self.arguments.verto, *words], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def text(self, part: str, side: str) -> Path:
        language = self.facts["model"][f"{side}_language"]
        return corpora.find_file(self.arguments.data, f"{part}.{language}")

    def ids(self, part: str, side: str) -> Path:
        output = self.work / f"{part}.{side}"
        model = ("--model", self.arguments.run, "--side", side)
        self.verto("tokenize", *model, "--ids", "-i", self.text(part, side), "-o", output)
        return output

    def eole_settings(self) -> dict[str, Any]:
        shape, settings = self.facts["model"]["architecture"], self.facts["settings"]
        sides = [corpora.read_lines(self.ids("train", side)) for side in SIDES]
        limit = int(settings["data.max_length"])
        pairs = [
            pair for pair in zip(*sides, strict=True) if all(0 < len(ids.split()) <= limit for ids in pair)
        ]
        for index, side in enumerate(SIDES):
            (self.work / f"train.{side}").write_bytes(b"".join(pair[index] + b"\n" for pair in pairs))
            (self.work / f"{side}.vocab").write_text(
                "".join(f"{piece}\n" for piece in range(shape[f"{side}_vocab"]))
            )
        is_joint = shape["tie_embeddings"] == "all"
        dropout = [float(settings["model.dropout"])]
        files = {"path_src": str(self.work / "train.source"), "path_tgt": str(self.work / "train.target")}
        own = {
            "data": {"corpus": files},
            "src_vocab": str(self.work / "source.vocab"),
            "tgt_vocab": str(self.work / "target.vocab"),
            "share_vocab": is_joint,
            "share_embeddings": is_joint,
            "enc_layers": shape["encoder_layers"],
            "dec_layers": shape["decoder_layers"],
            "hidden_size": shape["width"],
            "word_vec_size": shape["width"],
            "transformer_ff": shape["feed_forward"],
            "heads": shape["heads"],
            "dropout": dropout,
            "attention_dropout": dropout,
            "learning_rate": PEAK_RATE * math.sqrt(shape["width"] * WARMUP_STEPS),
            "warmup_steps": WARMUP_STEPS,
            "train_steps": 10**9,
            "save_checkpoint_steps": 10**9,
            "keep_checkpoint": 1,
            "bucket_size": len(pairs),
        }
        return opennmt.MODEL | opennmt.TRAINING | own

    def eole_turn(self) -> dict[str, float]:
        metrics = self.work / "metrics.jsonl"
        eole.train(self.eole_settings(), metrics, self.threads, seconds=self.seconds)
        ids, output = self.work / "eole.ids", self.work / "eole.txt"
        script = Path(__file__).with_name("eole_predict.py")
        processes.run(
            [sys.executable, "-P", "-s", script, self.work / "model", self.ids("test", "source"), ids]
        )
        # Eole's own special tokens stand for no piece.
        lines = (
            b" ".join(word for word in line.split() if word.isdigit()) for line in corpora.read_lines(ids)
        )
        ids.write_bytes(b"".join(line + b"\n" for line in lines))
        self.verto(
            "detokenize", "--model", self.arguments.run, "--side", "target", "--ids", "-i", ids, "-o", output
        )
        return self.figures(output, json.loads(metrics.read_text().splitlines()[-1]))

    def verto_turn(self) -> dict[str, float]:
        output = self.work / "verto.txt"
        self.verto(
            "translate", "--model", self.arguments.run, "-i", self.text("test", "source"), "-o", output
        )
        return self.figures(output, self.facts)

    def figures(self, translation: Path, last: dict[str, Any]) -> dict[str, float]:
        files = ("--hypothesis", translation, "--reference", self.text("test", "target"))
        scores = json.loads(self.verto("evaluate", "--json", *files))
        counts = {key: last[key] for key in ("step", "target_tokens_seen")}
        return {key: round(scores[key], 2) for key in ("bleu", "chrf")} | counts


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    contest = Contest(arguments, work)
    theirs, ours = contest.eole_turn(), contest.verto_turn()
    return {
        "rounds": 1,
        "seconds": round(contest.seconds),
        "verto": ours,
        "eole": theirs,
        "bleu_gain": round(ours["bleu"] - theirs["bleu"], 2),
    }
