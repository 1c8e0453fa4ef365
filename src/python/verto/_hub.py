"""Models that are named as on the Hugging Face Hub."""

import fcntl
import os
import re
from collections.abc import Callable
from pathlib import Path

from verto import _core
from verto._observer import Observer, ShowProgress
from verto._options import StrPath
from verto._results import Error, error

# A repository often holds its weights in several formats, so a group is fetched only if it is needed.
_FILE_GROUPS = (["*.json", "*.model", "*.spm", "*.txt"], ["model*.safetensors"], ["pytorch_model*.bin"])


def names_model(model: StrPath) -> bool:
    """A folder on this machine always wins, and a mistyped one within it is not sent to the Hub."""
    if not isinstance(model, str) or not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model, re.ASCII):
        return False
    return not Path(model).parent.exists()


def import_from_hub(name: str, import_folder: Callable[[Path], None]) -> None:
    try:
        import huggingface_hub
    except ImportError:
        raise error(
            "file-not-found",
            f"{name} is not a folder, and downloading a model of that name needs huggingface_hub",
            "correct the path, or run pip install huggingface_hub",
        ) from None
    for patterns in _FILE_GROUPS:
        try:
            folder = huggingface_hub.snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"])
        except Exception as failure:  # its errors have no common base
            raise error(
                "file-not-found",
                f"{name} is not a folder, and cannot be downloaded: {str(failure).strip().splitlines()[0]}",
                "correct the path or the name, and check the network",
            ) from failure
        try:
            import_folder(Path(folder))
            return
        except Error as refusal:
            if refusal.code != "incomplete-download" or patterns is _FILE_GROUPS[-1]:
                raise


def cached_model(name: str, progress: ShowProgress) -> Path:
    """Its folder in the cache. Once that is there, the network is not used."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "verto" / "models"
    cache = Path(os.environ.get("VERTO_CACHE") or usual)
    folder = cache / name.replace("/", "--")
    if folder.is_dir():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / f".{folder.name}.lock").open("w") as lock, Observer(progress) as observer:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several processes often start at once
        if not folder.is_dir():
            import_from_hub(name, lambda source: _core.import_model(source, folder, "", [], [], observer))
    return folder
