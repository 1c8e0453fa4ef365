"""Programs that answer lines with lines."""

import contextlib
import fcntl
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from ..common import BenchmarkError, InputError

Command = Sequence[str | Path]

PIPE_BYTES = 1 << 20  # the most that Linux allows by default


def encode_lines(lines: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


class Running:
    def __init__(self, process_id: int, to_it: IO[bytes], from_it: IO[bytes]) -> None:
        self.status = Path(f"/proc/{process_id}/status")
        self.to_it = to_it
        self.from_it = from_it

    def ask(self, lines: Sequence[str]) -> list[bytes]:
        """The lines arrive in one write, so that the program finds them all waiting, as in a file."""
        request = encode_lines(lines)
        if len(request) > PIPE_BYTES:
            raise InputError(f"{len(lines):,} lines do not fit in a pipe; use fewer")
        self.to_it.write(request)
        self.to_it.flush()
        answers = [self.from_it.readline() for _ in lines]
        if not all(answers):
            raise BrokenPipeError
        return answers

    def peak_bytes(self) -> int:
        """Its own, unlike the figure of wait4, which starts at the parent's. Zero once it has ended."""
        _, found, rest = self.status.read_text().partition("VmHWM:")
        return int(rest.split()[0]) * 1024 if found else 0


@contextlib.contextmanager
def running(command: Command) -> Iterator[Running]:
    """Ends the program's input on leaving. Its standard error is shown only if it fails."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        assert process.stdin and process.stdout
        fell_silent = False
        try:
            fcntl.fcntl(process.stdin, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
            yield Running(process.pid, process.stdin, process.stdout)
        except BrokenPipeError:
            fell_silent = True
        except BaseException:
            process.kill()
            raise
        finally:
            process.communicate()
        if process.returncode != 0 or fell_silent:
            errors.seek(0)
            raise failure(command, process.returncode, errors.read())


def peak_bytes_while_writing(command: Command, lines: int) -> int:
    """For a program that reads a file. A small pipe keeps it from ending until its last lines are read."""
    peak = written = 0
    with running(command) as program:
        page = fcntl.fcntl(program.from_it, fcntl.F_SETPIPE_SZ, 1)
        while chunk := os.read(program.from_it.fileno(), page):
            peak = max(peak, program.peak_bytes())
            written += chunk.count(b"\n")
    if written != lines:
        raise BenchmarkError(f"{lines:,} lines got {written:,} translations")
    if peak == 0:
        raise InputError(f"{lines:,} lines are too few to read the program's memory before it ends")
    return peak


def filter_lines(command: Command, lines: Sequence[str]) -> list[str]:
    result = subprocess.run(command, input=encode_lines(lines), capture_output=True, check=False)
    if result.returncode != 0:
        raise failure(command, result.returncode, result.stderr)
    return result.stdout.decode().split("\n")[:-1]


def failure(command: Command, status: int, errors: bytes) -> BenchmarkError:
    tail = "\n".join(errors.decode(errors="replace").splitlines()[-30:])
    return BenchmarkError(f"{Path(command[0]).name} ended with status {status}:\n{tail}")
