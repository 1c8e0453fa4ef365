"""`verto serve` against a file, a library call and CTranslate2 behind a Python server, and under overload."""

import argparse
import functools
import json
import operator
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import median, quantiles

from .. import corpora, pretrained
from ..common import ROOT, BenchmarkError, positive
from ..rounds import Figures, ratio, take_turns
from ..translate import models, pipes, some_of
from ..translate.ours import Verto
from ..translate.task import spread
from . import clients, theirs
from .overload import overload

PARTS = ("throughput", "ctranslate2", "latency", "overload")
SPEED = "lines_per_second"
MEDIAN = "median_milliseconds"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, help="English to German; t5-small if left out")
    parser.add_argument("--parts", type=functools.partial(some_of, PARTS), default=PARTS)
    parser.add_argument("--threads", type=positive, default=2)
    parser.add_argument("--clients", type=positive, default=32)
    parser.add_argument(
        "--lines", type=positive, default=1000, help="of Multi30k's test2016 and val, repeated if need be"
    )
    parser.add_argument("--overload-seconds", type=positive, default=300)


def wait_figures(waits: list[float]) -> Figures:
    return {
        MEDIAN: 1000 * median(waits),
        "p99_milliseconds": 1000 * quantiles(waits, n=100, method="inclusive")[98],
    }


class Contest:
    """Every turn is a new process with default settings. Loading and a few first lines are not timed."""

    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments, self.work = arguments, work
        self.verto = Verto(arguments.verto)
        self.folder = arguments.model or pretrained.imported(arguments.verto, work)
        self.texts = [corpora.find(arguments.data, "multi30k", part) for part in ("test2016", "val")]
        known = [line for part in self.texts for line in models.text_of(part.source)]
        self.lines = [known[index % len(known)] for index in range(arguments.lines)]
        self.warm_up = known[-arguments.clients :]
        self.expected: list[str] = []  # as the command translates the lines

    def serving(self) -> AbstractContextManager[clients.Server]:
        flags = ["--port=0", "--device=cpu", f"--threads={self.arguments.threads}", f"--model={self.folder}"]
        return clients.running([self.verto.program, "serve", *flags])

    def through_command(self) -> Figures:
        with pipes.running(self.verto.command(self.folder, self.arguments.threads)) as command:
            command.ask(self.warm_up)
            started = time.perf_counter()
            answers = command.ask(self.lines)
            seconds = time.perf_counter() - started
        self.expected = [answer.decode().removesuffix("\n") for answer in answers]
        return {SPEED: len(self.lines) / seconds}

    def ask(
        self, server: AbstractContextManager[clients.Server], lines: list[str], count: int
    ) -> clients.Answers:
        with server as running:
            clients.ask_all(running, self.warm_up, count)
            return clients.ask_all(running, lines, count)

    def through_server(self) -> Figures:
        answers = self.ask(self.serving(), self.lines, self.arguments.clients)
        if answers.texts != self.expected:
            raise BenchmarkError("the server's translations differ from the command's")
        return {SPEED: len(self.lines) / answers.seconds, **wait_figures(answers.waits)}

    @contextmanager
    def library(self) -> Iterator[Callable[[list[str]], float]]:
        """Gives the seconds of one call."""
        package = self.work / "package" / "verto"
        if not package.exists():
            shutil.copytree(ROOT / "src/python/verto", package)
            for module in self.verto.program.parent.glob("_core.*.so"):
                (package / module.name).symlink_to(module)
        script = Path(__file__).with_name("library_timed.py")
        with subprocess.Popen(
            [sys.executable, "-P", "-s", "-W", "ignore", script, self.folder, str(self.arguments.threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(package.parent)},
        ) as process:

            def seconds_of(texts: list[str]) -> float:
                assert process.stdout
                print(json.dumps(texts), file=process.stdin, flush=True)
                return float(process.stdout.readline())

            seconds_of(self.warm_up)
            yield seconds_of

    def through_python(self) -> Figures:
        with self.library() as seconds_of:
            return {SPEED: len(self.lines) / seconds_of(self.lines)}

    def throughput(self, with_peer: bool) -> dict[str, object]:
        contenders = {
            "command": self.through_command,
            "python": self.through_python,
            "server": self.through_server,
        }
        report: dict[str, object] = {}
        if with_peer:
            model = models.set_up(self.verto, self.folder, self.texts, self.work / "exports").model
            description = models.description_of(self.folder)
            prefix = models.task_prefix(description, model.exports["float32"])

            def through_peer(settings: theirs.Settings, lines: list[str]) -> Figures:
                server = theirs.running(model, prefix, description["translate"]["beam"], settings)
                answers = self.ask(server, lines, self.arguments.clients)
                return {SPEED: len(lines) / answers.seconds, **wait_figures(answers.waits)}

            sample = spread(self.lines, len(self.lines) // 3)
            best = theirs.fastest_settings(
                self.arguments.threads, lambda settings: 1 / through_peer(settings, sample)[SPEED]
            )
            contenders["ctranslate2"] = lambda: through_peer(best, self.lines)
            report["ctranslate2_settings"] = asdict(best)
        found = take_turns(contenders, self.arguments.rounds)
        report |= found
        report["python_ratio"] = ratio(found["python"], found["command"], SPEED)
        report["file_ratio"] = ratio(found["server"], found["command"], SPEED)
        return report | {"ratio": ratio(found["server"], found["ctranslate2"], SPEED) if with_peer else None}

    def latency(self) -> dict[str, object]:
        """The two take turns line by line, so that a change in the machine's speed meets both."""
        calls, waits = [], []
        with self.library() as seconds_of, self.serving() as server:
            clients.ask_all(server, self.warm_up, 1)
            for line in spread(self.lines, len(self.lines) // 3):
                calls.append(seconds_of([line]))
                waits += clients.ask_all(server, [line], 1).waits
        return {
            "library_call": wait_figures(calls),
            "one_client": wait_figures(waits),
            "added_milliseconds": round(1000 * median(map(operator.sub, waits, calls)), 3),
        }


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    contest = Contest(arguments, work)
    report: dict[str, object] = {
        "threads": arguments.threads,
        "clients": arguments.clients,
        "lines": arguments.lines,
    }
    if "throughput" in arguments.parts or "ctranslate2" in arguments.parts:
        report |= contest.throughput(with_peer="ctranslate2" in arguments.parts)
    if "latency" in arguments.parts:
        report |= contest.latency()
    if "overload" in arguments.parts:
        contest.through_command()
        with contest.serving() as server:
            report["overload"] = overload(server, contest.lines, contest.expected, arguments.overload_seconds)
    return report
