"""What calls return and raise. The compiled module fills the fields in this order."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Evidence:
    """One side of a disagreement: where it is, and what is true there."""

    origin: str
    fact: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A problem, with what to do about it. `code` is stable, and `str()` gives the command's wording."""

    severity: Literal["note", "warning", "error"]
    code: str
    message: str
    evidence: list[Evidence]
    fix: str
    fix_settings: list[str]
    """Settings, each "section.key=value", that carry out the fix, if any do."""
    printed: str = field(repr=False)

    def __str__(self) -> str:
        return self.printed


class Error(Exception):
    """Work could not go on. `diagnostics` holds every problem that was found."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    @property
    def code(self) -> str:
        """The code of the first error."""
        return next(found.code for found in self.diagnostics if found.severity == "error")

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(code: str, message: str, fix: str) -> Error:
    return Error([Diagnostic("error", code, message, [], fix, [], f"error[{code}]: {message}\n  fix: {fix}")])


class DiagnosticWarning(UserWarning):
    """A problem that did not end the work, as the `warnings` module gets it."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


@dataclass(frozen=True, slots=True)
class Language:
    """A model's language: its own `code`, such as deu_Latn, the usual `tag`, such as de, and its `name`."""

    code: str
    tag: str
    name: str


@dataclass(frozen=True, slots=True)
class Alternative:
    """A translation that scored below the best."""

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class FlaggedSentence:
    """The sentence `text[begin:end]` of a translation needs a look, for these reasons."""

    begin: int
    end: int
    flags: list[str]


@dataclass(frozen=True, slots=True)
class WordLink:
    """`source[source_begin:source_end]` is translated by `text[target_begin:target_end]`."""

    source_begin: int
    source_end: int
    target_begin: int
    target_end: int


@dataclass(frozen=True, slots=True)
class Translation:
    """One text's translation. `str()` gives its `text`."""

    text: str
    score: float
    """The log-probability over the length to the power of the length penalty."""
    confidence: float
    """From 0 to 1: the geometric mean of its pieces' probabilities."""
    flags: list[str]
    """Why a person should look at it, such as "numbers-differ"."""
    flagged_sentences: list[FlaggedSentence] = field(repr=False)
    alternatives: list[Alternative] = field(repr=False)
    """The next best, in order, if `n_best` was given."""
    alignment: list[WordLink] = field(repr=False)
    """Filled if `alignment` was asked for."""
    parts: int = field(repr=False)
    """How many sentences, or parts of one, the model translated."""
    piece_count: int = field(repr=False)
    reached_limit: bool = field(repr=False)
    """The model was still writing at the limit on length."""
    skipped: bool = field(repr=False)
    """It could not be translated, which a warning explains, and `text` is a copy."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Passage:
    """A paragraph, message or cell of a document, with the line where it starts."""

    line: int
    source: str
    translation: Translation


@dataclass(frozen=True, slots=True)
class Document:
    """A translated document: the whole file as `data`, and each of its passages."""

    data: bytes
    passages: list[Passage] = field(repr=False)

    @property
    def text(self) -> str:
        """The whole file, for any format but DOCX."""
        return self.data.decode("utf-8-sig")


@dataclass(frozen=True, slots=True)
class FileResult:
    """How many lines or passages a file had, and how many need a look."""

    lines: int
    flagged: int
    is_sound: bool
    """False if an error was reported, as for a line that was skipped."""


@dataclass(frozen=True, slots=True)
class PairScore:
    """A target's natural log-probability, summed over `tokens`. It is NaN for a pair that was skipped."""

    log_probability: float
    tokens: int


@dataclass(frozen=True, slots=True)
class Interval:
    """By the bootstrap: the mean of a score over resampled lines, and the range of 95% of them."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Scores:
    """Scores from 0 to 100, as sacreBLEU 2 computes them, with their signatures and BLEU's parts."""

    bleu: float
    chrf: float
    bleu_signature: str
    chrf_signature: str
    lines: int
    precisions: list[float]
    brevity_penalty: float
    hypothesis_length: int
    reference_length: int
    chrfpp: float
    ter: float
    chrfpp_signature: str
    ter_signature: str
    intervals: dict[str, Interval]
    """By the name of a score, such as "bleu"."""
    p_values: dict[str, float]
    """Likewise, of the paired bootstrap test against `baseline`."""


@dataclass(frozen=True, slots=True)
class Plan:
    """What training would do. `str()` gives it as `verto check` prints it, and `details` as JSON does."""

    text: str
    details: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class TrainResult:
    """How a training ended. `model` is the best model's folder, or None before the first validation."""

    finished: bool
    steps: int
    model: Path | None
