"""How well tags, terms, placeholders and numbers come through translation, and what confidence is worth."""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from . import corpora, pretrained
from .common import BenchmarkError, InputError
from .corpora import without_tags

Pair = tuple[str, str]
Record = dict[str, Any]
TAG = re.compile("<[^>]*>")
# What stands for a phrase of Multi30k, in the source and in the reference.
SUBSTITUTES = {
    "placeholders": (
        r"\b[Aa] (?:man|woman|dog)\b",
        r"\b[Ee]in\w* (?:Mann|Frau|Hund)\b",
        ["%s", "{name}", "$USER"],
    ),
    "numbers": (r"\b(?:[Tt]wo|[Tt]hree)\b", r"\b(?:[Zz]wei|[Dd]rei)\b", ["4827", "365", "90210", "1984"]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="from English to German; t5-small if left out")
    parser.add_argument("--parts", default=",".join(PARTS), type=lambda names: names.split(","))


class Trial:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.program: Path = arguments.verto
        self.data: Path = arguments.data
        self.model: Path = arguments.model or pretrained.imported(self.program, work)
        self.work = work

    def pairs(self, name: str, part: str) -> list[Pair]:
        sources, targets = map(corpora.read_lines, corpora.find(self.data, name, part).sides)
        return [(source.decode(), target.decode()) for source, target in zip(sources, targets, strict=True)]

    def run(self, lines: Sequence[str], *arguments: str | Path) -> list[Record]:
        text = "".join(line + "\n" for line in lines)
        result = subprocess.run(
            [self.program, *arguments], input=text, capture_output=True, encoding="utf-8", check=False
        )
        if result.returncode != 0:
            raise BenchmarkError(result.stderr)
        return [json.loads(line) for line in result.stdout.split("\n")[:-1]]

    def records(self, lines: Sequence[str], *flags: str | Path) -> list[Record]:
        languages = ("--source-language", "en", "--target-language", "de")
        return self.run(lines, "translate", "--model", self.model, *languages, "--format", "jsonl", *flags)

    def translate(self, lines: Sequence[str], *flags: str | Path) -> list[str]:
        return [record["text"] for record in self.records(lines, *flags)]

    def score(self, translations: Sequence[str], references: Sequence[str], metric: str = "bleu") -> float:
        (self.work / "references").write_text("".join(line + "\n" for line in references), encoding="utf-8")
        scores = self.run(translations, "evaluate", "--json", "--reference", self.work / "references")
        return round(float(scores[0][metric]), 2)


def share(outcomes: Sequence[bool]) -> float:
    return round(sum(outcomes) / max(len(outcomes), 1), 4)


def as_tree(line: str) -> ElementTree.Element | None:
    try:
        return ElementTree.fromstring(f"<line>{line.replace('<br>', '<br/>')}</line>")
    except ElementTree.ParseError:
        return None


def keeps_tags(source: str, translation: str) -> bool:
    is_sound = as_tree(translation) is not None or as_tree(source) is None
    return is_sound and sorted(TAG.findall(source)) == sorted(TAG.findall(translation))


def spans_of(line: str) -> dict[str, str]:
    tree = as_tree(line)
    elements = [] if tree is None else tree.iter("g")
    return {element.attrib["id"]: "".join(element.itertext()).strip().lower() for element in elements}


def measure_tags(trial: Trial, name: str, part: str) -> Record:
    sources, references = zip(*trial.pairs(name, part), strict=True)
    tagged = trial.translate(sources)
    plain_references = list(map(without_tags, references))
    # For each span whose words in the reference are in the translation too: those, and what it holds.
    spans = [
        (wanted, spans_of(translation).get(key, ""))
        for translation, reference in zip(tagged, references, strict=True)
        for key, wanted in spans_of(reference).items()
        if wanted in without_tags(translation).lower() and wanted != without_tags(reference).strip().lower()
    ]
    return {
        "lines_that_keep_their_tags": share(list(map(keeps_tags, sources, tagged))),
        "bleu": trial.score(list(map(without_tags, tagged)), plain_references),
        "bleu_of_plain_text": trial.score(
            trial.translate(list(map(without_tags, sources))), plain_references
        ),
        "spans": len(spans),
        "spans_that_enclose": share([wanted in found for wanted, found in spans]),
        "spans_that_match": share([wanted == found for wanted, found in spans]),
    }


def groups_of(entries: Sequence[Record]) -> list[list[Record]]:
    """Lines that can share a glossary, since no term of one applies to another unasked."""

    def suits(entry: Record, other: Record) -> bool:
        terms = other["proper"].items()
        return all(
            entry["proper"].get(term) == target or term.lower()[:-1] not in entry["en"].lower()
            for term, target in terms
        )

    groups: list[list[Record]] = []
    for entry in entries:
        fitting = [
            group for group in groups if all(suits(entry, other) and suits(other, entry) for other in group)
        ]
        if fitting:
            fitting[0].append(entry)
        else:
            groups.append([entry])
    return groups


def measure_terms(trial: Trial) -> Record:
    lines = (trial.data / "terms/wmt25.en-de.jsonl").read_text(encoding="utf-8").splitlines()
    groups = groups_of(list(map(json.loads, lines)))
    entries = [entry for group in groups for entry in group]
    glossary = trial.work / "terms.tsv"
    figures: Record = {}
    for name, flags in {"without": [], "with": ["--glossary", str(glossary)]}.items():
        translations, seconds = [], 0.0
        for group in groups:
            terms = [pair for entry in group for pair in entry["proper"].items()]
            glossary.write_text("".join(f"{a}\t{b}\n" for a, b in [("en", "de"), *terms]), encoding="utf-8")
            started = time.perf_counter()
            translations += trial.translate([entry["en"] for entry in group], *flags)
            between = time.perf_counter()
            trial.translate([])  # loading is not counted
            seconds += (between - started) - (time.perf_counter() - between)
        used = [
            term.lower() in line.lower()
            for entry, line in zip(entries, translations, strict=True)
            for term in entry["proper"].values()
        ]
        bleu = trial.score(translations, [entry["de"] for entry in entries])
        figures[name] = {"terms_used": share(used), "bleu": bleu, "seconds": round(seconds, 2)}
    return figures | {"time_ratio": round(figures["with"]["seconds"] / figures["without"]["seconds"], 2)}


def measure_substitutes(trial: Trial, kind: str) -> Record:
    in_source, in_target, substitutes = SUBSTITUTES[kind]
    cases: list[tuple[str, str, str]] = []
    for source, target in trial.pairs("multi30k", "val"):
        if len(re.findall(in_source, source)) == len(re.findall(in_target, target)) == 1:
            word = substitutes[len(cases) % len(substitutes)]
            cases.append((word, re.sub(in_source, word, source), re.sub(in_target, word, target)))
    words, sources, references = zip(*cases, strict=True)
    figures: Record = {"lines": len(cases)}
    for name, flags in {"with": [], "without": ["--no-protect"]}.items():
        translations = trial.translate(sources, *flags)
        kept = [line.count(word) == 1 for word, line in zip(words, translations, strict=True)]
        figures[name] = {"kept": share(kept), "bleu": trial.score(translations, references)}
    return figures


def measure_news(trial: Trial) -> Record:
    sources, references = zip(*trial.pairs("newstest", "newstest2014"), strict=True)
    figures: Record = {}
    for name, flags in {"without": ["--no-protect"], "with": []}.items():
        started = time.perf_counter()
        records = trial.records(sources, *flags)
        seconds = round(time.perf_counter() - started, 2)
        figures[name] = {
            "bleu": trial.score([record["text"] for record in records], references),
            "seconds": seconds,
        }
    order = sorted(range(len(records)), key=lambda line: records[line]["confidence"])
    tenths = [order[tenth * len(order) // 10 : (tenth + 1) * len(order) // 10] for tenth in range(10)]
    figures["chrf_by_confidence"] = [
        trial.score([records[line]["text"] for line in lines], [references[line] for line in lines], "chrf")
        for lines in tenths
    ]
    return figures | {"flagged": share([bool(record["flags"]) for record in records])}


PARTS: dict[str, Callable[[Trial], Record]] = {
    "eurlex": lambda trial: measure_tags(trial, "markup", "eurlex"),
    "glossary": lambda trial: measure_tags(trial, "markup", "glossary"),
    "libreoffice": lambda trial: measure_tags(trial, "libreoffice", "test"),
    "terms": measure_terms,
    "placeholders": lambda trial: measure_substitutes(trial, "placeholders"),
    "numbers": lambda trial: measure_substitutes(trial, "numbers"),
    "news": measure_news,
}


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    if unknown := set(arguments.parts) - set(PARTS):
        raise InputError(f"there is no part {min(unknown)}; choose among {', '.join(PARTS)}")
    trial = Trial(arguments, work)
    return {"rounds": 1} | {part: PARTS[part](trial) for part in arguments.parts}
