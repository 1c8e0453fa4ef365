"""`verto clean` on real corpora, as they are and with a quarter of their pairs spoiled."""

import argparse
import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import corpora, processes
from .corpora import Corpus
from .translate import some_of

# Each corpus's language beside English, and the corpus that lends it a third.
CORPORA = {
    "multi30k": ("de", "europarl"),
    "tatoeba": ("de", "europarl"),
    "europarl": ("fr", "tatoeba"),
    "kyoto": ("ja", "europarl"),
}
FAULTS = ("wrong_language", "copy", "swapped", "mojibake", "truncated", "duplicate", "not_a_translation")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=partial(some_of, tuple(CORPORA)), default=tuple(CORPORA))
    parser.add_argument("--keep", type=Path, help="a new folder for the spoiled and the cleaned text")


def find(data: Path, name: str) -> Corpus:
    return corpora.find(data, name, "train", CORPORA[name][0])


def write_spoiled(corpus: Corpus, lender: Corpus, stem: Path) -> dict[int, str]:
    """Returns the fault of each spoiled line, counted from 1."""
    sources, targets, foreign = (
        [line.decode() for line in corpora.read_lines(file)] for file in (*corpus.sides, lender.target)
    )
    pairs = list(zip(sources, targets, strict=True))
    draw = random.Random(1)
    faults: dict[int, str] = {}
    for index in sorted(draw.sample(range(1, len(pairs)), len(pairs) // 4)):
        source, target = pairs[index]
        fault = draw.choice([fault for fault in FAULTS if fault != "mojibake" or not target.isascii()])
        earlier = draw.randrange(index)
        while earlier + 1 in faults:
            earlier -= 1
        pairs[index] = {
            "wrong_language": (source, draw.choice(foreign)),
            "copy": (source, source),
            "swapped": (target, source),
            "mojibake": (source, target.encode().decode("windows-1252", "replace")),
            "truncated": (source, target[: 1 + int(len(target) * draw.uniform(0.25, 0.6))]),
            "duplicate": (sources[earlier].lower(), targets[earlier].rstrip(".。")),
            "not_a_translation": (source, draw.choice(targets)),
        }[fault]
        faults[index + 1] = fault
    for side, file in enumerate(Corpus.named(stem).sides):
        file.write_text("".join(pair[side] + "\n" for pair in pairs), encoding="utf-8")
    return faults


def clean(program: Path, corpus: Corpus, output: Path) -> tuple[set[int], dict[str, float]]:
    """Returns the lines that were dropped, and figures. The time includes learning from the sample."""
    config = output.with_suffix(".yaml")
    files = {"source": str(corpus.source), "target": str(corpus.target)}
    config.write_text(json.dumps({"run_dir": "unused", "data": {"train": files}}), encoding="utf-8")
    cost = processes.run([program, "clean", config, "-o", output])
    with (output / "dropped.tsv").open("rb") as rows, (output / "kept.source").open("rb") as kept:
        next(rows)
        dropped = {int(row.split(b"\t")[1]) for row in rows}
        pairs = len(dropped) + sum(1 for _ in kept)
    return dropped, {
        "pairs": pairs,
        "kept": round(1 - len(dropped) / pairs, 4),
        "pairs_per_second": round(pairs / cost.seconds),
        "peak_megabytes": round(cost.peak_bytes / 1e6),
    }


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    folder: Path = (arguments.keep or work).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    report: dict[str, object] = {}
    for name in arguments.corpora:
        corpus, stem = find(arguments.data, name), folder / f"{name}-spoiled"
        # In another process, since this one's peak memory would count toward that of what it runs.
        with ProcessPoolExecutor(1) as pool:
            faults = pool.submit(write_spoiled, corpus, find(arguments.data, CORPORA[name][1]), stem).result()
        _, figures = clean(arguments.verto, corpus, folder / name)
        dropped, _ = clean(arguments.verto, Corpus.named(stem), stem)
        found = Counter(faults[line] for line in dropped & faults.keys())
        report[name] = figures | {
            "spoiled_dropped": round(found.total() / len(faults), 4),
            "sound_dropped": round((len(dropped) - found.total()) / (figures["pairs"] - len(faults)), 4),
            "by_fault": {
                fault: round(found[fault] / count, 3) for fault, count in Counter(faults.values()).items()
            },
        }
    return report
