"""CTranslate2's server, and the search for its fastest settings."""

import contextlib
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ..translate.task import LENGTH_PENALTY, Model
from ..translate.theirs import LIBRARIES
from . import clients


@dataclass(frozen=True)
class Settings:
    inter_threads: int
    intra_threads: int
    library: str = "onednn"
    max_batch_size: int = 16
    wait_milliseconds: int = 2  # for a batch to fill


def running(
    model: Model, prefix: list[str], beam: int, settings: Settings
) -> contextlib.AbstractContextManager[clients.Server]:
    job = {
        "translator": {
            "model_path": str(model.exports["int8"]),
            "compute_type": "int8",
            "inter_threads": settings.inter_threads,
            "intra_threads": settings.intra_threads,
        },
        "options": {
            "beam_size": beam,
            "length_penalty": LENGTH_PENALTY,
            "max_decoding_length": model.max_length,
        },
        "prefix": prefix,
        "max_batch_size": settings.max_batch_size,
        "wait_milliseconds": settings.wait_milliseconds,
    }
    script = Path(__file__).with_name("ctranslate2_server.py")
    return clients.running(
        [sys.executable, "-P", "-s", script, json.dumps(job)], os.environ | LIBRARIES[settings.library]
    )


def fastest_settings(cores: int, seconds_of: Callable[[Settings], float]) -> Settings:
    """Changes one thing at a time, and keeps each change that helps."""
    layouts = [(workers, cores // workers) for workers in range(cores, 0, -1) if cores % workers == 0]
    changes: list[Callable[[Settings], list[Settings]]] = [
        lambda best: [replace(best, library=library) for library in LIBRARIES],
        lambda best: [Settings(*layout, best.library, max(32 // layout[0], 1)) for layout in layouts],
        lambda best: [replace(best, max_batch_size=size) for size in (4, 8, 16, 32)],
        lambda best: [replace(best, wait_milliseconds=wait) for wait in (0, 2, 10)],
    ]
    best = Settings(*layouts[0])
    seconds: dict[Settings, float] = {}
    for change in changes:
        seconds |= {settings: seconds_of(settings) for settings in change(best) if settings not in seconds}
        best = min(seconds, key=lambda settings: seconds[settings])
    return best
