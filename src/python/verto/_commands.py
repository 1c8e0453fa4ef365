"""The commands that need no loaded model."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal

from verto import _core, _hub, _torch
from verto._observer import Observer, ShowProgress
from verto._options import StrPath, choose, one_or_many, to_path
from verto._results import Plan, Scores, TrainResult, Translation

Settings = Mapping[str, object] | Iterable[str]


def _plain(value: object) -> object:
    """For what JSON has no form for: paths, and NumPy's numbers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "item"):
        return value.item()
    raise TypeError(f"a setting cannot be {value!r}")


def _spelling(value: object) -> str:
    """As --set takes it: a text as it stands, and the rest as YAML, of which JSON is a part."""
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=_plain)


def _overrides(settings: Settings) -> list[str]:
    if not isinstance(settings, Mapping):
        return one_or_many(settings)
    return [f"{key}={_spelling(value)}" for key, value in settings.items()]


def evaluate(
    hypotheses: Iterable[str | Translation],
    references: Iterable[Iterable[str]],
    *,
    baseline: Iterable[str | Translation] = (),
    tokenize: Literal["auto", "13a", "intl", "zh", "char", "none"] = "auto",
    lowercase: bool = False,
    allow: str | Iterable[str] = (),
    progress: ShowProgress = True,
) -> Scores:
    """Scores translations with BLEU, chrF, chrF++ and TER.

    `references` holds one list for each set of references, with a text for every hypothesis, as in sacreBLEU.
    A single list of texts is taken as one such set. `baseline` is another system's translations, against
    which the result then has `p_values`.
    """
    if isinstance(hypotheses, str | os.PathLike) or isinstance(references, str | os.PathLike):
        raise TypeError("hypotheses and references are lists of texts; for a file, give its lines")
    texts, others = (
        [text.text if isinstance(text, Translation) else text for text in system]
        for system in (hypotheses, baseline)
    )
    given = list(references)
    lines = [reference for reference in given if isinstance(reference, str)]
    sets = [lines] if len(lines) == len(given) else [one_or_many(reference) for reference in given]
    with Observer(progress) as observer:
        return _core.evaluate(texts, sets, others, tokenize, lowercase, one_or_many(allow), observer)


def check(config: StrPath, settings: Settings = (), *, progress: ShowProgress = True) -> Plan:
    """Checks a config and its data, and returns what training would do. It writes nothing.

    `settings` override the file, as in {"train.epochs": 20}. If training would be refused, this raises
    `Error` with every problem.
    """
    with Observer(progress) as observer:
        text, details = _core.check(to_path(config), _overrides(settings), observer)
    return Plan(text, json.loads(details))


def train(
    config: StrPath,
    settings: Settings = (),
    *,
    progress: ShowProgress = True,
    should_stop: Callable[[], object] | None = None,
) -> TrainResult:
    """Checks, prepares, and then trains or resumes. A wheel needs the extra `verto[train]` for this.

    Ctrl-C saves a checkpoint before it raises `KeyboardInterrupt`. `should_stop` is asked between steps, and
    a true answer saves and returns. The same call then resumes.
    """
    _torch.load()
    with Observer(progress, should_stop) as observer:
        return TrainResult(*_core.train(to_path(config), _overrides(settings), observer))


def import_model(
    model: StrPath,
    output: StrPath,
    *,
    adapter: StrPath | None = None,
    keep_pieces_of: StrPath | Iterable[StrPath] = (),
    add_languages: Mapping[str, str] | None = None,
    progress: ShowProgress = True,
) -> Path:
    """Converts a Hugging Face model, given by its folder or its name on the Hub, and returns `output`.

    `adapter` is a PEFT LoRA folder to merge in. `keep_pieces_of` cuts the vocabulary down to what those files
    use. `add_languages` gives each new language the related one that it starts from, as in {"ty": "mi"}.
    """
    files = [str(to_path(path)) for path in one_or_many(keep_pieces_of)]
    languages = [f"{new}={related}" for new, related in (add_languages or {}).items()]
    with Observer(progress) as observer:

        def import_folder(folder: Path) -> None:
            merged = "" if adapter is None else str(to_path(adapter))
            _core.import_model(folder, to_path(output), merged, files, languages, observer)

        if _hub.names_model(model):
            _hub.import_from_hub(os.fspath(model), import_folder)
        else:
            import_folder(to_path(model))
    return to_path(output)


def export_model(
    model: StrPath, output: StrPath, *, to: Literal["ctranslate2", "huggingface", "int8"]
) -> Path:
    """Writes a model in int8 or another toolkit's format into a new folder, and returns `output`."""
    _core.export_model(to_path(model), to_path(output), choose(_core.ExportFormat, "to", to))
    return to_path(output)
