"""What every benchmark needs."""

import argparse
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BenchmarkError(Exception):
    """A measurement could not be made."""


class InputError(BenchmarkError):
    """The user's input is at fault."""


class UnavailableError(BenchmarkError):
    """A program that the benchmark can do without cannot be run."""


def positive(text: str) -> int:
    number = int(text)
    if number < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number
