"""LoRA on t5-small against Transformers with PEFT, at the same rank, text, threads and update size."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from . import corpora, pretrained, processes, verto
from .common import positive
from .corpora import Corpus, without_tags
from .rounds import Figures, ratio, take_turns

# Verto validates before its first step and after its last. That is outside the timed steps.
VALID_PAIRS = 4
DROPOUT = 0.1  # T5's own, at each of its sites
MAX_LENGTH = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=positive, default=20, help="timed updates in a turn")
    parser.add_argument("--warmup", type=positive, default=2, help="updates before those")
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rank", type=positive, default=16, help="of the adapter beside each matrix")
    parser.add_argument("--batch-tokens", type=positive, default=1024, help="the peer's, with padding")


def write_text(data: Path, part: str, work: Path, limit: int | None = None) -> Corpus:
    copy = corpora.write_plain(corpora.find(data, "libreoffice", part), work / part, limit)
    for file in copy.sides:
        file.write_bytes(
            b"".join(f"{without_tags(line.decode())}\n".encode() for line in corpora.read_lines(file))
        )
    return copy


class Contest:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments = arguments
        self.work = work
        self.last_step: int = arguments.warmup + arguments.steps
        self.train = write_text(arguments.data, "train", work)
        self.valid = write_text(arguments.data, "dev", work, VALID_PAIRS)
        self.model = pretrained.imported(arguments.verto, work)
        self.update_tokens = 0

    def peer_turn(self) -> Figures:
        """Its budget counts padding. Its real size, once measured, is Verto's."""
        arguments, metrics = self.arguments, self.work / "metrics.jsonl"
        job = {
            "model": str(pretrained.downloaded(self.work)),
            "sides": list(map(str, self.train.sides)),
            "max_length": MAX_LENGTH,
            "dropout": DROPOUT,
            "metrics": str(metrics),
        } | {key: getattr(arguments, key) for key in ("rank", "batch_tokens", "warmup", "steps")}
        threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), str(arguments.threads))
        script = Path(__file__).with_name("peft_timed.py")
        figures = self.figures(
            processes.run([sys.executable, "-P", "-s", script, json.dumps(job)], threads), metrics
        )
        self.update_tokens = round(figures["target_tokens_per_update"])
        return figures

    def verto_turn(self) -> Figures:
        run_dir, config = self.work / "run", self.work / "run.yaml"

        def listed(corpus: Corpus) -> dict[str, str]:
            return {"source": str(corpus.source), "target": str(corpus.target)}

        settings = {
            "run_dir": str(run_dir),
            "data": {
                "source_language": "en",
                "target_language": "de",
                "max_length": MAX_LENGTH,
                "train": listed(self.train),
                "valid": listed(self.valid),
            },
            "model": dict.fromkeys(("dropout", "attention_dropout", "activation_dropout"), DROPOUT),
            "train": {
                "init_from": str(self.model),
                "lora_rank": self.arguments.rank,
                "batch_tokens": self.update_tokens,
                "max_steps": self.last_step,
                "valid_every": self.last_step,
                "log_every": 1,
                "threads": self.arguments.threads,
                "device": "cpu",
                "precision": "float32",
            },
        }
        config.write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")
        figures = self.figures(
            processes.run([self.arguments.verto, "train", config]), run_dir / "metrics.jsonl"
        )
        shutil.rmtree(run_dir)
        return figures

    def figures(self, cost: processes.Cost, metrics: Path) -> Figures:
        speed = verto.training_speed(metrics, self.arguments.warmup, self.last_step)
        return speed | {"peak_megabytes": cost.peak_bytes / 1e6}


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    contest = Contest(arguments, work)
    medians = take_turns({"peft": contest.peer_turn, "verto": contest.verto_turn}, arguments.rounds)
    return {
        "steps": arguments.steps,
        "threads": arguments.threads,
        "rank": arguments.rank,
        **medians,
        "memory_ratio": ratio(medians["verto"], medians["peft"], "peak_megabytes"),
        "ratio": ratio(medians["verto"], medians["peft"], "target_tokens_per_second"),
    }
