"""Many clients on one thread, cheap enough to share two cores with the server."""

import contextlib
import json
import re
import selectors
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..common import BenchmarkError

SECONDS_OF_SILENCE = 120


@dataclass(frozen=True)
class Server:
    port: int
    process_id: int

    def resident_bytes(self) -> int:
        return (
            int(Path(f"/proc/{self.process_id}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024
        )


@contextlib.contextmanager
def running(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> Iterator[Server]:
    """For a server that gives its address on loopback in the first line of its standard error."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", env=environment) as process:
        assert process.stderr
        try:
            line = process.stderr.readline()
            if not (address := re.search(r"http://127.0.0.1:(\d+)", line)):
                raise BenchmarkError(f"the server did not start:\n{line}{process.stderr.read()}")
            yield Server(int(address[1]), process.pid)
        finally:
            process.kill()


def request_for(text: str) -> bytes:
    body = json.dumps({"q": text, "source": "en", "target": "de"}).encode()
    head = b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return head + b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Client:
    """A connection with one request under way."""

    def __init__(self, server: Server, selector: selectors.BaseSelector) -> None:
        self.selector = selector
        self.socket = socket.create_connection(("127.0.0.1", server.port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        selector.register(self.socket, selectors.EVENT_READ, self)
        self.index = 0
        self.sent = 0.0
        self.received = b""

    def send(self, index: int, request: bytes) -> None:
        self.index, self.sent, self.received = index, time.perf_counter(), b""
        self.socket.sendall(request)

    def receive(self) -> tuple[int, bytes] | None:
        """The status and the body, once they are whole. The status is 0 if the connection ended first."""
        try:
            more = self.socket.recv(1 << 16)
        except ConnectionError:
            more = b""
        if not more:
            return 0, b""
        self.received += more
        head, gap, body = self.received.partition(b"\r\n\r\n")
        is_whole = gap and len(body) >= int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0])
        return (int(head[9:12]), body) if is_whole else None

    def close(self) -> None:
        self.selector.unregister(self.socket)
        self.socket.close()


@dataclass(frozen=True)
class Answers:
    seconds: float
    waits: list[float]  # of each line, in seconds
    texts: list[str]


def ask_all(server: Server, lines: Sequence[str], clients: int) -> Answers:
    """Each client sends the next line as soon as its last is answered."""
    waiting = enumerate([request_for(line) for line in lines])
    waits, bodies = [0.0] * len(lines), [b""] * len(lines)
    with selectors.DefaultSelector() as selector:
        connected = [Client(server, selector) for _ in range(min(clients, len(lines)))]
        started = time.perf_counter()
        for client in connected:
            client.send(*next(waiting))
        while selector.get_map():
            if not (events := selector.select(SECONDS_OF_SILENCE)):
                raise BenchmarkError("the server has fallen silent")
            for key, _ in events:
                client = key.data
                if (answer := client.receive()) is None:
                    continue
                if answer[0] != 200:
                    raise BenchmarkError(f"a request got status {answer[0]}: {answer[1]!r}")
                waits[client.index], bodies[client.index] = time.perf_counter() - client.sent, answer[1]
                if following := next(waiting, None):
                    client.send(*following)
                else:
                    client.close()
        seconds = time.perf_counter() - started
    return Answers(seconds, waits, [json.loads(body)["translatedText"] for body in bodies])
