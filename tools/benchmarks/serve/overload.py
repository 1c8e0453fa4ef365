"""More clients than the queue holds, some of which leave without their answer."""

import heapq
import itertools
import json
import random
import selectors
import time
from collections import Counter
from collections.abc import Sequence

from .clients import SECONDS_OF_SILENCE, Client, Server, request_for

CLIENTS = 600
SECONDS_AFTER_REFUSAL = 0.5
SHARE_THAT_LEAVES = 0.1
LINES_IN_A_DOCUMENT = 300


def overload(
    server: Server, lines: Sequence[str], expected: Sequence[str], seconds: float
) -> dict[str, object]:
    """A request is lost if it gets neither its own translation nor status 429."""
    requests = [request_for(line) for line in lines]
    document = request_for("\n".join(lines[:LINES_IN_A_DOCUMENT]))
    chance = random.Random(1)
    counts: Counter[str] = Counter(answered=0, refused=0, dropped=0, lost=0)
    memory = [0] * 5  # the peak in each fifth of the time
    started = time.perf_counter()
    turns = itertools.count()
    due = [started] * CLIENTS  # a heap of the times at which clients without a connection come back

    def ask(client: Client) -> None:
        index = next(turns) % len(lines)
        if chance.random() >= SHARE_THAT_LEAVES:
            client.send(index, requests[index])
            return
        # Halfway through asking, or straight after asking for a line or for much.
        whole = requests[index]
        client.send(index, document if chance.random() < 0.02 else chance.choice([whole, whole[:-20]]))
        client.close()
        counts["dropped"] += 1
        heapq.heappush(due, time.perf_counter() + SECONDS_AFTER_REFUSAL)

    with selectors.DefaultSelector() as selector:
        next_sample = started
        while (now := time.perf_counter()) < started + seconds or selector.get_map():
            goes_on = now < started + seconds
            if now > started + seconds + SECONDS_OF_SILENCE:
                counts["lost"] += len(selector.get_map())
                break
            if goes_on and now >= next_sample:
                fifth = int(5 * (now - started) / seconds)
                memory[fifth], next_sample = max(memory[fifth], server.resident_bytes()), now + 0.5
            while goes_on and due and due[0] <= now:
                heapq.heappop(due)
                ask(Client(server, selector))
            for key, _ in selector.select(0.05):
                client = key.data
                if (answer := client.receive()) is None:
                    continue
                status, body = answer
                is_right = status == 200 and json.loads(body)["translatedText"] == expected[client.index]
                counts["answered" if is_right else "refused" if status == 429 else "lost"] += 1
                if is_right and goes_on:
                    ask(client)
                else:
                    client.close()
                    heapq.heappush(due, now + SECONDS_AFTER_REFUSAL)
    return {
        "seconds": seconds,
        **counts,
        "peak_megabytes_by_fifth": [round(size / 1e6, 1) for size in memory],
    }
