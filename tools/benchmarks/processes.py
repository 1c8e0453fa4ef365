"""Running a program, and measuring its time and memory."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .common import BenchmarkError

SECONDS_BETWEEN_SAMPLES = 0.2


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def run(
    command: Sequence[str | Path], environment: Mapping[str, str] | None = None, folder: Path | None = None
) -> Cost:
    """Runs a program to its end. Its output is shown only if it fails.

    The peak is that of its largest process, which the kernel knows exactly, or that of all its processes
    together, which is sampled, if that is more. The kernel starts a child's peak at its parent's, so the
    caller must stay small.
    """
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=folder,
            env={**os.environ, **(environment or {})},
        )
        sampler = TreeSampler(process.pid)
        try:
            sampler.start()
            _, status, usage = os.wait4(process.pid, 0)
        except BaseException:
            process.kill()
            process.wait()
            raise
        finally:
            sampler.finished.set()
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            output.seek(0)
            tail = "\n".join(output.read().decode(errors="replace").splitlines()[-30:])
            raise BenchmarkError(f"{Path(command[0]).name} ended with status {process.returncode}:\n{tail}")
    return Cost(seconds, max(usage.ru_maxrss * 1024, sampler.peak_bytes))


class TreeSampler(threading.Thread):
    """Follows the memory of a process and its descendants, counting the pages that they share once."""

    def __init__(self, process_id: int) -> None:
        super().__init__(daemon=True)
        self.process_id = process_id
        self.finished = threading.Event()
        self.peak_bytes = 0

    def run(self) -> None:
        while not self.finished.wait(SECONDS_BETWEEN_SAMPLES):
            with contextlib.suppress(OSError):  # a process ended while it was read
                tree = process_tree(self.process_id)
                # Reading a share walks the page tables, which would slow a lone process for nothing.
                if len(tree) > 1:
                    self.peak_bytes = max(self.peak_bytes, sum(map(memory_share, tree)))


def process_tree(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            parent = int(status.read_bytes().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(status.parent.name))
    tree = [root]
    for member in tree:
        tree.extend(children.get(member, []))
    return tree


def memory_share(process_id: int) -> int:
    lines = Path(f"/proc/{process_id}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))
