"""The two models, and the text for each."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from .. import corpora, processes, verto
from ..common import InputError
from ..corpora import Corpus
from . import theirs
from .ours import Verto
from .task import Model, Sentence

BASE_PIECES = 32_000


@dataclass(frozen=True)
class Subject:
    model: Model
    sentences: list[Sentence]
    weights: str  # where they came from, in words


def text_of(file: Path) -> list[str]:
    return [line.decode().strip() for line in corpora.read_lines(file)]


def train_small(program: Path, data: Path, kept: Path) -> Path:
    """Resumes an unfinished run, and leaves a finished one as it is."""
    print(f"training the small model in {kept / 'small'}, unless that is done", flush=True)
    settings = verto.corpus_settings(*(corpora.find(data, "multi30k", part) for part in ("train", "val")))
    verto.run(program, "train", kept / "small", settings)
    return kept / "small"


def make_random_base(program: Path, data: Path, kept: Path) -> Path:
    """One step from its random start. Its tokenizer knows the news, as one from a large corpus would."""
    model, run_dir = kept / "base", kept / "base-run"
    if model.exists():
        return model
    print(f"making a base model of random weights in {model}", flush=True)
    shutil.rmtree(run_dir, ignore_errors=True)
    run_dir.mkdir()

    def listed(corpus: Corpus) -> dict[str, str]:
        return {"source": str(corpus.source), "target": str(corpus.target)}

    train = [corpora.find(data, "multi30k", "train"), corpora.find(data, "newstest", "newstest2014")]
    valid = corpora.write_plain(corpora.find(data, "multi30k", "val"), run_dir / "val", 2)
    config = {
        "run_dir": str(run_dir / "run"),
        "data": {"train": list(map(listed, train)), "valid": listed(valid)},
        "tokenizer": {"type": "bpe", "vocab_size": BASE_PIECES, "joint": True},
        "model": {"preset": "base"},
        "train": {"max_steps": 1, "batch_tokens": 512, "update_tokens": 512, "device": "cpu"},
    }
    (run_dir / "config.yaml").write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
    processes.run([program, "train", run_dir / "config.yaml"])
    (run_dir / "run" / "model").rename(model)
    shutil.rmtree(run_dir)
    return model


def length_limit(reference_lengths: list[int], forced: bool) -> int:
    """Random weights write as much as a translator would. Trained ones get a limit that only a loop meets."""
    return round(mean(reference_lengths) if forced else 1.5 * max(reference_lengths))


def identity_of(folder: Path) -> str:
    for file in (folder / "model.json", folder / "model" / "model.json"):
        if file.is_file():
            return str(json.loads(file.read_bytes())["weights"]["checksum"])
    raise InputError(f"{folder} is neither a model folder nor a run folder with a model")


def set_up(engine: Verto, folder: Path, parts: list[Corpus], exports: Path, random: bool) -> Subject:
    identity = identity_of(folder)
    sources = [line for part in parts for line in text_of(part.source)]
    references = [line for part in parts for line in text_of(part.target)]
    limit = length_limit(list(map(len, engine.tokenize(folder, "target", references))), random)
    return Subject(
        Model(folder, theirs.export(engine.program, folder, exports), identity, limit, random),
        list(map(Sentence, sources, engine.tokenize(folder, "source", sources))),
        f"random, with every translation forced to {limit} pieces" if random else "trained",
    )
