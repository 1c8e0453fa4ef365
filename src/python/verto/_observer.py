"""Where long work tells what it is doing."""

import logging
import shutil
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Self

from verto._results import Diagnostic, DiagnosticWarning

ShowProgress = bool | Callable[[str, float | None, str], object]
"""Whether to show progress on standard error, or a function to get each task, fraction and detail."""

_PACKAGE = str(Path(__file__).parent)
_SECONDS_BEFORE_SHOWING = 1
_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_PLAIN_LINES = 30


def _levels_to_caller() -> int:
    frame: FrameType | None = sys._getframe(1)
    levels = 1
    while frame is not None and str(Path(frame.f_code.co_filename).parent) == _PACKAGE:
        frame = frame.f_back
        levels += 1
    return levels


def _can_redraw() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules


class Observer:
    """Shows a bar on a terminal or in a notebook, and otherwise a plain line now and then."""

    def __init__(self, progress: ShowProgress, should_stop: Callable[[], object] | None = None) -> None:
        self._progress = progress if sys.stderr is not None or callable(progress) else False
        self._should_stop = should_stop
        self._started = self._last_shown = time.monotonic()
        self._first_seen: dict[str, tuple[float, float]] = {}  # each task's time and fraction
        self._bar_length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def should_stop(self) -> bool:
        return self._should_stop is not None and bool(self._should_stop())

    def report(self, diagnostic: Diagnostic) -> None:
        self._erase()
        if diagnostic.severity == "note":
            logging.getLogger("verto").info("%s", diagnostic)
        else:
            warnings.warn(DiagnosticWarning(diagnostic), stacklevel=_levels_to_caller())

    def say(self, lines: str) -> None:
        logging.getLogger("verto").debug("%s", lines)
        if self._progress is True:
            self._erase()
            print(lines, file=sys.stderr, flush=True)
            self._last_shown = time.monotonic()

    def progress(self, task: str, fraction: float | None, detail: str) -> None:
        if callable(self._progress):
            self._progress(task, fraction, detail)
            return
        now = time.monotonic()
        if not self._progress or now - self._started < _SECONDS_BEFORE_SHOWING:
            return
        redraws = _can_redraw()
        if now - self._last_shown < (_SECONDS_BETWEEN_REDRAWS if redraws else _SECONDS_BETWEEN_PLAIN_LINES):
            return
        self._last_shown = now
        facts = ", ".join(filter(None, [*self._estimate(task, fraction, now), detail]))
        if not redraws:
            print(f"{task}: {facts}", file=sys.stderr, flush=True)
            return
        bar = "" if fraction is None else f"[{'#' * round(20 * fraction):<20}] "
        line = f"{task} {bar}{facts}"[: shutil.get_terminal_size().columns - 1]
        print("\r" + line.ljust(self._bar_length), end="", file=sys.stderr, flush=True)
        self._bar_length = len(line)

    def _estimate(self, task: str, fraction: float | None, now: float) -> list[str]:
        if fraction is None:
            return []
        since, first = self._first_seen.setdefault(task, (now, fraction))
        if fraction <= first:
            self._first_seen[task] = (now, fraction)
            return [f"{fraction:.0%}"]
        left = (now - since) * (1 - fraction) / (fraction - first)
        return [f"{fraction:.0%}", f"{left:.0f} s left" if left < 100 else f"{left / 60:.0f} min left"]

    def _erase(self) -> None:
        if self._bar_length:
            print("\r" + " " * self._bar_length + "\r", end="", file=sys.stderr, flush=True)
            self._bar_length = 0
