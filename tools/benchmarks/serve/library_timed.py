"""usage: library_timed.py JOB RESULT

Times Verto's Python package on the lines in the JSON file JOB: all in one call, or each in a call of its own.
"""

import json
import sys
import time
from pathlib import Path

import verto


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_bytes())
    translator = verto.Translator(
        job["model"], source_language="en", target_language="de", device="cpu", threads=job["threads"]
    )
    translator.translate(job["warm_up"])
    waits = []
    for request in job["requests"]:
        started = time.perf_counter()
        translator.translate(request)
        waits.append(time.perf_counter() - started)
    Path(sys.argv[2]).write_text(json.dumps(waits))


if __name__ == "__main__":
    main()
