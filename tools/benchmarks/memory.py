"""The memory that `verto check` forecasts, against the peak of a short training, for each preset."""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

from . import corpora, verto
from .common import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--presets", default="tiny,small,base", help="separated by commas")
    parser.add_argument("--valid-pairs", type=positive, default=100, help="pairs in the closing validation")


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    valid = corpora.write_plain(
        corpora.find(arguments.data, "multi30k", "val"), work / "val", arguments.valid_pairs
    )
    corpus = verto.corpus_settings(corpora.find(arguments.data, "multi30k", "train"), valid)
    verto.run(arguments.verto, "prepare", work / "prepared", corpus)

    figures: dict[str, object] = {}
    for preset in arguments.presets.split(","):
        run_dir = shutil.copytree(work / "prepared", work / "run")
        settings = corpus | {"model.preset": preset, "train.max_steps": 3}
        check = [*verto.command_line(arguments.verto, "check", run_dir, settings), "--json"]
        peak = verto.run(arguments.verto, "train", run_dir, settings).peak_bytes
        plan = json.loads(subprocess.run(check, capture_output=True, check=True).stdout)["plan"]
        figures[preset] = {
            "forecast_megabytes": round(plan["memory_bytes"] / 1e6),
            "peak_megabytes": round(peak / 1e6),
            "forecast_ratio": round(plan["memory_bytes"] / peak, 3),
        }
        shutil.rmtree(run_dir)
    return {"rounds": 1, **figures}
