"""Neural machine translation: translate, evaluate, train, and convert models.

>>> import verto
>>> translator = verto.Translator("google-t5/t5-small", target_language="de")
>>> print(translator.translate("The house is wonderful."))
Das Haus ist wunderbar.
"""

from verto import _core
from verto._commands import check, evaluate, export_model, import_model, train
from verto._options import ScoreOptions, TranslateOptions
from verto._results import (
    Alternative,
    Diagnostic,
    DiagnosticWarning,
    Document,
    Error,
    Evidence,
    FileResult,
    FlaggedSentence,
    Interval,
    Language,
    PairScore,
    Passage,
    Plan,
    Scores,
    TrainResult,
    Translation,
    WordLink,
)
from verto._translator import Translator

__version__: str = _core.version()

__all__ = [
    "Alternative",
    "Diagnostic",
    "DiagnosticWarning",
    "Document",
    "Error",
    "Evidence",
    "FileResult",
    "FlaggedSentence",
    "Interval",
    "Language",
    "PairScore",
    "Passage",
    "Plan",
    "ScoreOptions",
    "Scores",
    "TrainResult",
    "TranslateOptions",
    "Translation",
    "Translator",
    "WordLink",
    "check",
    "evaluate",
    "export_model",
    "import_model",
    "train",
]

# Tracebacks and help() then show the names that users write.
for _name in __all__:
    globals()[_name].__module__ = __name__
