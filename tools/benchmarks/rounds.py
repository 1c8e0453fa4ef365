"""Programs take turns, so that a machine's changing load falls on all alike."""

from collections.abc import Callable, Mapping
from statistics import median

from .common import UnavailableError

Figures = dict[str, float]


def take_turns(contenders: Mapping[str, Callable[[], Figures]], rounds: int) -> dict[str, Figures]:
    """Prints each turn, and returns the median of each contender's every figure."""
    turns: dict[str, list[Figures]] = {name: [] for name in contenders}
    width = max(map(len, contenders))
    for number in range(1, rounds + 1):
        for name in list(turns):
            try:
                turns[name].append(contenders[name]())
                outcome = describe(turns[name][-1])
            except UnavailableError as error:
                del turns[name]
                outcome = f"left out: {error}"
            print(f"round {number}  {name:{width}}  {outcome}", flush=True)
    medians = {name: medians_of(figures) for name, figures in turns.items()}
    for name, figures in medians.items():
        print(f"median   {name:{width}}  {describe(figures)}", flush=True)
    return medians


def medians_of(turns: list[Figures]) -> Figures:
    return {key: round(median(turn[key] for turn in turns), 3) for key in turns[0]}


def describe(figures: Figures) -> str:
    return ", ".join(f"{key.replace('_', ' ')} {value:,.1f}" for key, value in figures.items())


def ratio(ours: Figures, theirs: Figures, key: str) -> float:
    return round(ours[key] / theirs[key], 3)
