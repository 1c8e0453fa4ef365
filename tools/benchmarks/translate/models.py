"""The two models, and the text for each."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import corpora, verto
from ..common import InputError
from ..corpora import Corpus
from . import theirs
from .ours import Verto
from .task import Model, Sentence


@dataclass(frozen=True)
class Subject:
    model: Model
    sentences: list[Sentence]


def text_of(file: Path) -> list[str]:
    return [line.decode().strip() for line in corpora.read_lines(file)]


def train_small(program: Path, data: Path, kept: Path) -> Path:
    """Resumes an unfinished run, and leaves a finished one as it is."""
    print(f"training the small model in {kept / 'small'}, unless that is done", flush=True)
    settings = verto.corpus_settings(*(corpora.find(data, "multi30k", part) for part in ("train", "val")))
    verto.run(program, "train", kept / "small", settings)
    return kept / "small"


def length_limit(reference_lengths: list[int]) -> int:
    """One that only a loop meets."""
    return round(1.5 * max(reference_lengths))


def description_of(folder: Path) -> dict[str, Any]:
    for file in (folder / "model.json", folder / "model" / "model.json"):
        if file.is_file():
            return dict(json.loads(file.read_bytes()))
    raise InputError(f"{folder} is neither a model folder nor a run folder with a model")


def task_prefix(description: dict[str, Any], export: Path) -> list[str]:
    """The pieces that ask for English to German, which CTranslate2's caller must put before a source."""
    marks = description.get("language_marks", [])
    for mark in marks:
        if (mark.get("source_language"), mark.get("target_language")) == ("en", "de"):
            pieces = json.loads((export / "shared_vocabulary.json").read_bytes())
            return [pieces[each] for each in mark["before_source"]]
    if marks:
        raise InputError("of the models that have several languages, only T5 can be measured")
    return []


def set_up(engine: Verto, folder: Path, parts: list[Corpus], work: Path) -> Subject:
    description = description_of(folder)
    sources = [line for part in parts for line in text_of(part.source)]
    references = [line for part in parts for line in text_of(part.target)]
    limit = length_limit(list(map(len, engine.tokenize(folder, "target", references))))
    exports = theirs.export(engine.program, folder, work)
    prefix = task_prefix(description, exports["float32"])
    pieces = [prefix + each for each in engine.tokenize(folder, "source", sources)]
    model = Model(folder, exports, description["weights"]["checksum"], limit)
    return Subject(model, list(map(Sentence, sources, pieces)))
