"""usage: matrix_timed.py RESULT

Writes the best rate, in float32 operations a second, at which MKL or oneDNN multiplies large matrices.
"""

import sys
import timeit
from pathlib import Path

import torch

SIZE = 2048
REPEATS = 8


def main() -> None:
    left, right, product = torch.randn(3, SIZE, SIZE)
    onednn_left, onednn_right = left.to_mkldnn(), right.to_mkldnn()
    products = (
        lambda: torch.mm(left, right, out=product),
        lambda: torch.nn.functional.linear(onednn_left, onednn_right),
    )
    seconds = min(min(timeit.repeat(multiply, number=1, repeat=REPEATS)) for multiply in products)
    Path(sys.argv[1]).write_text(str(2 * SIZE**3 / seconds))


if __name__ == "__main__":
    main()
