"""Training speed and peak memory against OpenNMT-py, with the same model, pieces, threads and update size."""

import argparse
import math
import os
import shutil
from pathlib import Path

from . import corpora, opennmt, verto
from .common import positive
from .processes import Cost
from .rounds import Figures, ratio, take_turns

# Verto always validates its last step. That is outside the timed steps, so a few pairs will do.
VALID_PAIRS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=positive, default=40, help="timed updates in a turn")
    parser.add_argument("--warmup", type=positive, default=5, help="updates before those")
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))


class Contest:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments = arguments
        self.work = work
        self.last_step: int = arguments.warmup + arguments.steps
        self.update_tokens = 0

        train = corpora.write_plain(corpora.find(arguments.data, "multi30k", "train"), work / "train")
        valid = corpora.write_plain(
            corpora.find(arguments.data, "multi30k", "val"), work / "val", VALID_PAIRS
        )
        self.corpus_settings = verto.corpus_settings(train, valid)
        self.prepared = work / "prepared"
        verto.run(arguments.verto, "prepare", self.prepared, self.corpus_settings)
        tokenizer = verto.tokenizer_of(self.prepared)
        self.peer_config = opennmt.set_up(train, tokenizer, self.last_step, work / "opennmt")

    def peer_turn(self) -> Figures:
        metrics = self.work / "opennmt" / "metrics.jsonl"
        figures = self.figures(opennmt.train(self.peer_config, metrics, self.arguments.threads), metrics)
        self.update_tokens = round(figures["target_tokens_per_update"])
        return figures

    def verto_turn(self) -> Figures:
        """Follows the peer's turn: the peer's budget counts padding, so its real size must be measured."""
        run_dir = self.work / "run"
        shutil.copytree(self.prepared, run_dir)
        settings = self.corpus_settings | {
            "train.batch_tokens": self.update_tokens,
            "train.max_steps": self.last_step,
            "train.valid_every": self.last_step,
            "train.log_every": math.gcd(self.arguments.warmup, self.last_step),
            "train.threads": self.arguments.threads,
        }
        cost = verto.run(self.arguments.verto, "train", run_dir, settings)
        figures = self.figures(cost, run_dir / "metrics.jsonl")
        shutil.rmtree(run_dir)
        return figures

    def figures(self, cost: Cost, metrics: Path) -> Figures:
        speed = verto.training_speed(metrics, self.arguments.warmup, self.last_step)
        return speed | {"peak_megabytes": cost.peak_bytes / 1e6}


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    contest = Contest(arguments, work)
    medians = take_turns({"opennmt_py": contest.peer_turn, "verto": contest.verto_turn}, arguments.rounds)
    return {
        "steps": arguments.steps,
        "threads": arguments.threads,
        **medians,
        "memory_ratio": ratio(medians["verto"], medians["opennmt_py"], "peak_megabytes"),
        "ratio": ratio(medians["verto"], medians["opennmt_py"], "target_tokens_per_second"),
    }
