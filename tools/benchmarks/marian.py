"""Marian, through its Python package, given OpenNMT-py's files, model and schedule."""

import json
import re
import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from typing import Any

from . import processes
from .corpora import read_lines

REQUIREMENT = "pymarian==1.12.42"
# It takes 1 GB and is built for few platforms, so it is installed only when wanted, and may fail alone.
PACKAGES = Path(sys.prefix) / REQUIREMENT.replace("==", "-")
# The compiled module, without the downloaders that the package wraps around it.
PROGRAM = "import _pymarian; _pymarian.Trainer('--config marian.yaml').train()"
REPORT = re.compile(r": Up\. (?P<step>\d+) :.* after (?P<tokens>[\d,]+) : Time (?P<seconds>[\d.]+)s")


def install() -> None:
    if PACKAGES.is_dir():
        return
    print(f"Installing {REQUIREMENT}; this is done once", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=PACKAGES.parent) as folder:
        target = Path(folder) / "packages"
        pip = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
        processes.run([*pip, "--target", target, REQUIREMENT])
        target.rename(PACKAGES)


def settings_like(opennmt: dict[str, Any]) -> dict[str, Any]:
    corpus = opennmt["data"]["corpus"]
    warmup = opennmt["warmup_steps"]
    return {
        "train-sets": [corpus["path_src"], corpus["path_tgt"]],
        "type": "transformer",
        "enc-depth": opennmt["enc_layers"],
        "dec-depth": opennmt["dec_layers"],
        "dim-emb": opennmt["hidden_size"],
        "transformer-dim-ffn": opennmt["transformer_ff"],
        "transformer-heads": opennmt["heads"],
        "transformer-ffn-activation": "relu",
        "transformer-preprocess": "n",
        "transformer-postprocess": "da",
        "transformer-postprocess-top": "n",
        "tied-embeddings-all": True,
        "transformer-dropout": opennmt["dropout"][0],
        "transformer-dropout-ffn": opennmt["dropout"][0],
        "transformer-dropout-attention": opennmt["attention_dropout"][0],
        "label-smoothing": opennmt["label_smoothing"],
        "optimizer-params": [0.9, opennmt["adam_beta2"], 1e-8],
        "learn-rate": opennmt["learning_rate"] * (opennmt["hidden_size"] * warmup) ** -0.5,
        "lr-warmup": warmup,
        "lr-decay-inv-sqrt": [warmup],
        "after": f"{opennmt['train_steps']}u",
        "seed": opennmt["seed"],
        "max-length": 1000,
        # Each thread takes a part of every batch. Otherwise each would make updates of its own.
        "sync-sgd": True,
        # The whole corpus is sorted at once, before the first step.
        "mini-batch": opennmt["bucket_size"],
        "maxi-batch": 1,
        "maxi-batch-sort": "trg",
        "shuffle-in-ram": True,
        "clip-norm": 0,
        "overwrite": True,
        "no-reload": True,
    }


def write_vocabulary(opennmt: dict[str, Any], file: Path) -> None:
    """As large as OpenNMT-py's, whose four special tokens Marian has two of."""
    pieces = [line.decode() for line in read_lines(Path(opennmt["src_vocab"]))]
    file.write_text("".join(f"{piece}\n" for piece in ["</s>", "<unk>", "<s>", "<blank>", *pieces]))


def metrics_from(log: str) -> list[dict[str, object]]:
    """Verto's records, from reports that each give the time since the one before."""
    reports = list(REPORT.finditer(log))
    times = accumulate(float(report["seconds"]) for report in reports)
    return [
        {
            "kind": "train",
            "step": int(report["step"]),
            "seconds": seconds,
            "target_tokens_seen": int(report["tokens"].replace(",", "")),
        }
        for report, seconds in zip(reports, times, strict=True)
    ]


def train(
    opennmt: dict[str, Any], metrics: Path, threads: int, source_tokens: int, report_every: int
) -> processes.Cost:
    """Marian's budget for an update counts the source's tokens, without padding."""
    install()
    folder = metrics.parent
    write_vocabulary(opennmt, folder / "vocabulary.txt")
    settings = settings_like(opennmt) | {
        "vocabs": [str(folder / "vocabulary.txt")] * 2,
        "model": str(folder / "model.npz"),
        "log": str(folder / "marian.log"),
        "cpu-threads": threads,
        "data-threads": threads,
        "mini-batch-words": source_tokens,
        "disp-freq": f"{report_every}u",
    }
    (folder / "marian.yaml").write_text(json.dumps(settings, ensure_ascii=False))
    cost = processes.run([sys.executable, "-P", "-s", "-c", PROGRAM], {"PYTHONPATH": str(PACKAGES)}, folder)
    records = metrics_from((folder / "marian.log").read_text(errors="replace"))
    metrics.write_text("".join(json.dumps(record) + "\n" for record in records))
    return cost
