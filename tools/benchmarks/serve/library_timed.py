"""usage: library_timed.py MODEL THREADS

Times Verto's Python package. Each line of standard input is a JSON list of texts for one call, and is
answered with the seconds that the call took.
"""

import json
import sys
import time

import verto


def main() -> None:
    translator = verto.Translator(
        sys.argv[1], source_language="en", target_language="de", device="cpu", threads=int(sys.argv[2])
    )
    for line in sys.stdin:
        texts = json.loads(line)
        started = time.perf_counter()
        translator.translate(texts)
        print(time.perf_counter() - started, flush=True)


if __name__ == "__main__":
    main()
