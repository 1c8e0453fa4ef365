"""Translating and scoring."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Unpack, overload

from verto import _core, _hub, _torch
from verto._observer import Observer, ShowProgress
from verto._options import ScoreOptions, StrPath, TranslateOptions, choose, one_or_many, settle, to_path
from verto._results import Document, Error, FileResult, Language, PairScore, Translation, error

_LARGEST_WINDOW = 128 << 10  # characters


def _windows(texts: Iterable[str], most_texts: int | None) -> Iterator[list[str]]:
    """Windows start with one text and grow, so the first result comes at once and later batches are full."""
    window: list[str] = []
    size = 0
    wanted = 1
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}] is {type(text).__name__}, not str")
        window.append(text)
        size += len(text) + 1
        if len(window) >= (most_texts or wanted) or size >= _LARGEST_WINDOW:
            yield window
            window, size, wanted = [], 0, min(8 * wanted, _LARGEST_WINDOW)
    if window:
        yield window


class Translator:
    """A loaded model. Any number of threads may share one, and their sentences then share batches.

    `model` is a model folder, a run folder, or a name on the Hugging Face Hub such as "google-t5/t5-small",
    which is downloaded and imported once. A list of models with one vocabulary is an ensemble. The languages
    are the defaults of every call, for a model that has several. `threads` is every core if left out.

    Calls release the GIL and stop on Ctrl-C. Their keyword arguments are those of `TranslateOptions`.
    """

    def __init__(
        self,
        model: StrPath | Iterable[StrPath],
        *,
        source_language: str | None = None,
        target_language: str | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        precision: Literal["auto", "float32", "bfloat16", "int8"] = "auto",
        threads: int | None = None,
        shortlist: bool | None = None,
        progress: ShowProgress = True,
    ) -> None:
        # A wheel's backend has no CUDA, and must not be tried against some other release of PyTorch.
        where = choose(_core.Device, "device", "cpu" if device == "auto" and _torch.IS_BORROWED else device)
        arithmetic = choose(_core.Precision, "precision", precision)
        if device == "cuda" or precision == "bfloat16":
            _torch.load()
        models = one_or_many(model)
        if not models:
            raise ValueError("an ensemble needs at least one model")
        self._model = os.fspath(models[0]) if len(models) == 1 else list(map(os.fspath, models))
        folders = [
            _hub.cached_model(name, progress) if _hub.names_model(name) else to_path(name) for name in models
        ]
        self._core = _core.Translator(folders, where, arithmetic, threads, shortlist)
        self._defaults = {
            "source_language": source_language,
            "target_language": target_language,
            "progress": progress,
        }
        if target_language is not None:
            try:
                self.translate([])  # refuses a language that the model lacks
            except Error as refusal:
                if refusal.code != "language-needed":  # each call may name the source's
                    raise

    def __repr__(self) -> str:
        return f"verto.Translator({self._model!r})"

    def _settle(
        self, options: Mapping[str, Any], kind: type = TranslateOptions
    ) -> tuple[_core.Options, Observer]:
        defaults = {name: value for name, value in self._defaults.items() if options.get(name) is None}
        return settle({**options, **defaults}, kind.__annotations__)

    def _open_stream(self, options: Mapping[str, Any]) -> tuple[_core.Stream, Observer]:
        settled, observer = self._settle(options)
        settled.keep_line_breaks = True
        return _core.Stream(self._core, settled, observer), observer

    def source_languages(self) -> list[Language]:
        """The languages that it translates from. Empty if the model does not name them."""
        return self._core.source_languages()

    def target_languages(self, source_language: str = "") -> list[Language]:
        """The languages that it translates into, from this one or from any."""
        return self._core.target_languages(source_language)

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, texts: str, *, prefixes: str | None = None, **options: Unpack[TranslateOptions]
    ) -> Translation: ...
    @overload
    def translate(
        self,
        texts: Iterable[str],
        *,
        prefixes: Iterable[str] | None = None,
        **options: Unpack[TranslateOptions],
    ) -> list[Translation]: ...
    def translate(
        self,
        texts: str | Iterable[str],
        *,
        prefixes: str | Iterable[str] | None = None,
        **options: Unpack[TranslateOptions],
    ) -> Translation | list[Translation]:
        """Translates one text, or gives a list with one result for each of several.

        A text may hold several sentences and lines, and keeps its line breaks. `prefixes` has the start of
        each translation, where a blank one leaves it free; a text with a prefix is taken as one sentence.
        """
        if isinstance(texts, str) and len(texts.encode(errors="replace")) > 1 << 20:
            raise error("line-too-long", "a text may have 1 MiB", 'give it to translate_document as "text"')
        stream, observer = self._open_stream(options)
        with observer:
            results = stream.translate(one_or_many(texts), [] if prefixes is None else one_or_many(prefixes))
            stream.finish()
        return results[0] if isinstance(texts, str) else results

    def translate_iterable(
        self, texts: Iterable[str], *, window: int | None = None, **options: Unpack[TranslateOptions]
    ) -> Iterator[Translation]:
        """Yields each text's translation in order, in bounded memory, so `texts` may have no end.

        It reads ahead to fill batches. `window` is the most texts to read at a time: 1 suits a source that
        waits for each answer. It shows no progress unless asked, since it cannot know the end.
        """
        stream, observer = self._open_stream({**options, "progress": options.get("progress") or False})

        def results() -> Iterator[Translation]:
            with observer:
                for some in _windows([texts] if isinstance(texts, str) else texts, window):
                    yield from stream.translate(some, [])
                stream.finish()

        return results()

    def translate_file(
        self,
        input: StrPath,
        output: StrPath,
        *,
        input_format: str = "auto",
        column: str | int = "",
        encoding: str = "",
        records: bool = False,
        **options: Unpack[TranslateOptions],
    ) -> FileResult:
        """Does what `verto translate -i INPUT -o OUTPUT` does, for lines of text or a document.

        The format goes by the extension. `column` chooses a table's column, by name or from 1, and `records`
        writes JSON Lines with each result's flags. The output appears only once it is whole.
        """
        settled, observer = self._settle(options)
        with observer:
            return self._core.translate_file(
                to_path(input),
                to_path(output),
                input_format,
                str(column),
                encoding,
                records,
                settled,
                observer,
            )

    def translate_document(
        self,
        document: str | bytes,
        input_format: str,
        *,
        column: str | int = "",
        encoding: str = "",
        **options: Unpack[TranslateOptions],
    ) -> Document:
        """Translates a document that is in memory. `input_format` is such as "html", "markdown" or "docx"."""
        if isinstance(document, str):
            document, encoding = document.encode(), "utf-8"
        settled, observer = self._settle(options)
        with observer:
            return self._core.translate_document(
                bytes(memoryview(document)),
                "the document",
                input_format,
                str(column),
                encoding,
                settled,
                observer,
            )

    def score(
        self, sources: Iterable[str], targets: Iterable[str], **options: Unpack[ScoreOptions]
    ) -> list[PairScore]:
        """How likely each target is as the translation of its source.

        For the figures of `verto score`, load the model with `precision="float32"`.
        """
        settled, observer = self._settle(options, ScoreOptions)
        with observer:
            return self._core.score(one_or_many(sources), one_or_many(targets), settled, observer)
