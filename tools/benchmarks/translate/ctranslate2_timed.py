"""usage: ctranslate2_timed.py JOB RESULT

Translates the pieces in the JSON file JOB with CTranslate2, and writes the time, memory and pieces to RESULT.
It writes nothing if it runs out of the job's "most_seconds".
"""

import importlib
import json
import os
import sys
import threading
import time
import types
from pathlib import Path


def peak_bytes() -> int:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


def import_engine_alone() -> types.ModuleType:
    """The converters would bring NumPy and PyTorch, whose memory is not the engine's."""
    for name in ("ctranslate2.converters", "ctranslate2.specs"):
        sys.modules[name] = types.ModuleType(name)
    return importlib.import_module("ctranslate2")


def main() -> None:
    interpreter_bytes = peak_bytes()
    job = json.loads(Path(sys.argv[1]).read_bytes())
    translator = import_engine_alone().Translator(**job["translator"])
    translator.translate_batch(job["warm_up"], **job["options"] | {"max_batch_size": 1})

    deadline = threading.Timer(job.get("most_seconds", 0), os._exit, [0])
    if "most_seconds" in job:
        deadline.start()
    started = time.perf_counter()
    answers = [translator.translate_batch(request, **job["options"]) for request in job["requests"]]
    seconds = time.perf_counter() - started
    deadline.cancel()

    result = {"seconds": seconds, "peak_bytes": peak_bytes(), "interpreter_bytes": interpreter_bytes}
    pieces = [each.hypotheses[0] for answer in answers for each in answer]
    Path(sys.argv[2]).write_text(json.dumps(result | {"pieces": pieces}))


if __name__ == "__main__":
    main()
