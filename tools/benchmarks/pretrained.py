"""The published model that the benchmarks use."""

import sys
from pathlib import Path

from . import processes

NAME = "google-t5/t5-small"
FILES = ["*.json", "spiece.model", "model.safetensors"]
DOWNLOAD = f"""
import pathlib, sys, huggingface_hub
pathlib.Path(sys.argv[1]).symlink_to(huggingface_hub.snapshot_download({NAME!r}, allow_patterns={FILES!r}))
"""


def downloaded(work: Path) -> Path:
    """Its folder in Hugging Face's cache. Another process fetches it, since this one must stay small."""
    link = work / "published"
    if not link.exists():
        processes.run([sys.executable, "-P", "-s", "-c", DOWNLOAD, link])
    return link


def imported(program: Path, work: Path) -> Path:
    processes.run([program, "import", "--from", "huggingface", downloaded(work), "-o", work / "imported"])
    return work / "imported"
