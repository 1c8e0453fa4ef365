"""Running a program while following its heap."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..common import BenchmarkError

SECONDS_BETWEEN_SAMPLES = 0.02


@dataclass(frozen=True)
class Watched:
    seconds: float
    peak_heap_bytes: int
    output: str

    def figures(self) -> dict[str, float]:
        return {
            "seconds": round(self.seconds, 2),
            "peak_heap_megabytes": round(self.peak_heap_bytes / 1e6, 1),
        }


def heap_bytes(process_id: int) -> int:
    """Anonymous memory, resident or swapped out: not mapped shards, which the kernel can drop."""
    with contextlib.suppress(OSError):  # the process has ended
        lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
        return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(("RssAnon:", "VmSwap:")))
    return 0


def watch(command: Sequence[str | Path], until: Callable[[], bool] | None = None) -> Watched:
    """Runs a program to its end, or kills it as soon as `until` holds."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=messages)
        peak = 0
        try:
            while process.poll() is None and not (until and until()):
                peak = max(peak, heap_bytes(process.pid))
                time.sleep(SECONDS_BETWEEN_SAMPLES)
            seconds = time.perf_counter() - started
        finally:
            process.kill()
            process.wait()
        if not (until() if until else process.returncode == 0):
            messages.seek(0)
            tail = "\n".join(messages.read().decode(errors="replace").splitlines()[-30:])
            raise BenchmarkError(f"{Path(command[0]).name} ended with status {process.returncode}:\n{tail}")
        output.seek(0)
        return Watched(seconds, peak, output.read().decode(errors="replace"))
