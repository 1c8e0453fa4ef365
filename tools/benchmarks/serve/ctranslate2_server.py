"""usage: ctranslate2_server.py JOB

CTranslate2 behind as thin a Python server as can be: asyncio with no framework, and workers that each take
all the sentences that are waiting, up to a limit, as one batch. JOB is JSON.
"""

import asyncio
import json
import queue
import sys
import threading
import time
from pathlib import Path

import ctranslate2
import pyonmttok

JOB = json.loads(sys.argv[1])
waiting: queue.SimpleQueue[tuple[str, asyncio.Transport]] = queue.SimpleQueue()


class Connection(asyncio.Protocol):
    received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, gap, body = self.received.partition(b"\r\n\r\n")
        if gap and len(body) >= int(head.partition(b"Content-Length: ")[2].partition(b"\r")[0]):
            self.received = b""
            waiting.put((json.loads(body)["q"], self.transport))


def answer(results: list[tuple[str, asyncio.Transport]]) -> None:
    for text, transport in results:
        body = json.dumps({"translatedText": text}).encode()
        transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))


def work(translator: ctranslate2.Translator, loop: asyncio.AbstractEventLoop) -> None:
    folder = Path(JOB["translator"]["model_path"])
    source, target = (
        pyonmttok.SentencePieceTokenizer(
            str(next(filter(Path.exists, [folder / name, folder / "joint.model"])))
        )
        for name in ("source.model", "target.model")
    )
    while True:
        batch = [waiting.get()]
        deadline = time.monotonic() + JOB["wait_milliseconds"] / 1000
        while len(batch) < JOB["max_batch_size"]:
            try:
                batch.append(waiting.get(timeout=max(0, deadline - time.monotonic())))
            except queue.Empty:
                break
        results = translator.translate_batch(
            [JOB["prefix"] + source(text) for text, _ in batch], **JOB["options"]
        )
        texts = [target.detokenize(result.hypotheses[0]) for result in results]
        loop.call_soon_threadsafe(
            answer, [(text, asker[1]) for text, asker in zip(texts, batch, strict=True)]
        )


async def main() -> None:
    loop = asyncio.get_running_loop()
    translator = ctranslate2.Translator(**JOB["translator"])
    for _ in range(JOB["translator"]["inter_threads"]):
        threading.Thread(target=work, args=(translator, loop), daemon=True).start()
    server = await loop.create_server(Connection, "127.0.0.1", 0)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", file=sys.stderr, flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
