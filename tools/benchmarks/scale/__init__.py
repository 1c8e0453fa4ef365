"""Prepares a large corpus into 40 shards, starts training on it, and walks one whole epoch of batches."""

import argparse
import json
import math
import statistics
import sys
from pathlib import Path

from .. import corpora, verto
from ..common import InputError, positive
from ..corpora import Corpus
from .heap import watch

SHARDS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pairs", type=positive, default=40_000_000, help="size of the corpus to make")
    parser.add_argument("--tokenizer", type=Path, help="a SentencePiece model; by default Verto trains one")


def write_numbered(corpus: Corpus, stem: Path, pairs: int) -> Corpus:
    """The corpus over and over, with the number of the lap at the end of each line: short, distinct pairs."""
    numbered = Corpus.named(stem)
    for original, path in zip(corpus.sides, numbered.sides, strict=True):
        lines = corpora.read_lines(original)
        with path.open("wb") as file:
            for lap, first in enumerate(range(0, pairs, len(lines))):
                ending = b" %d\n" % lap
                file.write(ending.join(lines[: pairs - first]) + ending)
    return numbered


def seconds_to_first_step(command: list[str | Path], metrics: Path) -> float:
    metrics.unlink(missing_ok=True)
    return watch(command, until=lambda: metrics.is_file() and metrics.stat().st_size > 0).seconds


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    walker = arguments.verto.with_name("walk_epoch")
    if not walker.is_file():
        raise InputError(f"{walker} is missing: build the CMake target walk_epoch")
    print(f"writing {arguments.pairs:,} pairs", file=sys.stderr)
    corpus = write_numbered(corpora.find(arguments.data, "tatoeba", "train"), work / "train", arguments.pairs)
    run_dir = work / "run"
    settings = verto.corpus_settings(corpus, corpora.find(arguments.data, "tatoeba", "dev")) | {
        "data.shard_pairs": math.ceil(arguments.pairs / SHARDS),
        "train.log_every": 1,
    }
    if arguments.tokenizer:
        settings |= {"tokenizer.source_model": arguments.tokenizer, "tokenizer.vocab_size": "auto"}

    def command(name: str) -> list[str | Path]:
        return verto.command_line(arguments.verto, name, run_dir, settings)

    print("preparing", file=sys.stderr)
    prepared = watch(command("prepare"))
    print("starting training", file=sys.stderr)
    checked = watch(command("check"))
    starts = [
        seconds_to_first_step(command("train"), run_dir / "metrics.jsonl") for _ in range(arguments.rounds)
    ]
    print("walking an epoch", file=sys.stderr)
    walked = watch([walker, run_dir / "shards"])
    return {
        "pairs": arguments.pairs,
        "text_megabytes": round(sum(side.stat().st_size for side in corpus.sides) / 1e6),
        "shard_megabytes": round(sum(file.stat().st_size for file in run_dir.glob("shards/*.shard")) / 1e6),
        "prepare": prepared.figures(),
        "check_seconds": round(checked.seconds, 2),
        "first_step_seconds": round(statistics.median(starts), 2),
        "epoch": json.loads(walked.output) | walked.figures(),
    }
