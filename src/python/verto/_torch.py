"""Finds LibTorch, which a self-contained wheel borrows from PyTorch's own."""

import importlib
import importlib.util
from pathlib import Path

from verto._results import error

IS_BORROWED = (Path(__file__).parent.parent / "verto.libs").is_dir()


def library_folder() -> Path | None:
    """PyTorch's, if the installed release is the one that the backend was compiled against."""
    from importlib import metadata  # slow to import, and seldom needed

    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return None
    wanted = next(line for line in metadata.requires("verto") or [] if line.startswith("torch=="))
    release = wanted.removeprefix("torch==").split("*")[0]
    return Path(spec.origin).parent / "lib" if metadata.version("torch").startswith(release) else None


def load() -> None:
    if not IS_BORROWED:
        return
    if library_folder() is None:
        raise error(
            "backend-missing",
            "this needs the release of PyTorch that Verto was built for, which is not installed",
            "run pip install 'verto[train]'",
        )
    importlib.import_module("torch")
