"""The arithmetic that training needs, and how fast this machine can do it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import processes
from .corpora import Corpus, read_lines


@dataclass(frozen=True)
class TokenCounts:
    """Sums over a corpus, with end markers. A link joins a token to one that it attends to."""

    source: int
    target: int
    links: int

    @classmethod
    def of(cls, ids: Corpus) -> "TokenCounts":
        source, target = ([len(line.split()) + 1 for line in read_lines(side)] for side in ids.sides)
        links = sum(s * s + t * (t + 1) // 2 + s * t for s, t in zip(source, target, strict=True))
        return cls(sum(source), sum(target), links)


def flops_per_target_token(opennmt: dict[str, Any], pieces: int, counts: TokenCounts) -> float:
    """Of the matrix products alone, without padding, for a model as deep on both sides."""
    width, layers = int(opennmt["hidden_size"]), int(opennmt["enc_layers"])
    # On either side: four projections of self-attention, two of cross-attention, and the feed-forward block.
    layer = 6 * width * width + 2 * width * int(opennmt["transformer_ff"])
    multiply_adds = (
        layers * layer * (counts.source + counts.target)
        + layers * 2 * width * counts.links
        + width * pieces * counts.target
    )
    # A multiply-add is two operations, and the backward pass has two products for each forward one.
    return 6 * multiply_adds / counts.target


def matrix_rate(threads: int, work: Path) -> float:
    """Float32 operations a second."""
    result = work / "matrix_rate"
    environment = {"OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    script = Path(__file__).with_name("matrix_timed.py")
    processes.run([sys.executable, "-P", "-s", script, result], environment)
    return float(result.read_text())
