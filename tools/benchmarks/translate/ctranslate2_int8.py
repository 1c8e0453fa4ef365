"""usage: ctranslate2_int8.py FLOAT32_MODEL_BIN INT8_MODEL_BIN

Quantizes as CTranslate2's converters do. Left to do it while loading, it would first hold all the floats.
"""

import struct
import sys
from pathlib import Path
from typing import BinaryIO

import numpy

FLOAT32, INT8 = 0, 1


def read_number(file: BinaryIO, code: str) -> int:
    return int(struct.unpack(code, file.read(struct.calcsize(code)))[0])


def read_name(file: BinaryIO) -> bytes:
    return file.read(read_number(file, "H"))[:-1]


def stored_name(name: bytes) -> bytes:
    return struct.pack("H", len(name) + 1) + name + b"\0"


def stored_variable(name: bytes, shape: list[int], kind: int, values: bytes) -> bytes:
    return (
        stored_name(name) + struct.pack(f"=B{len(shape)}IBI", len(shape), *shape, kind, len(values)) + values
    )


def convert_variable(file: BinaryIO) -> list[bytes]:
    name = read_name(file)
    shape = [read_number(file, "I") for _ in range(read_number(file, "B"))]
    kind = read_number(file, "B")
    values = file.read(read_number(file, "I"))
    if not name.endswith(b"/weight"):
        return [stored_variable(name, shape, kind, values)]
    rows = numpy.frombuffer(values, numpy.float32).reshape(shape)
    largest = numpy.abs(rows).max(axis=1)
    scales = 127 / numpy.where(largest == 0, 127, largest)
    return [
        stored_variable(name, shape, INT8, numpy.rint(rows * scales[:, None]).astype(numpy.int8).tobytes()),
        stored_variable(name + b"_scale", shape[:1], FLOAT32, scales.astype(numpy.float32).tobytes()),
    ]


def main() -> None:
    with Path(sys.argv[1]).open("rb") as file:
        head = file.read(4) + stored_name(read_name(file)) + file.read(4)
        variables = [each for _ in range(read_number(file, "I")) for each in convert_variable(file)]
        aliases = file.read()  # CTranslate2 extends each to the scales
    Path(sys.argv[2]).write_bytes(b"".join([head, struct.pack("I", len(variables)), *variables, aliases]))


if __name__ == "__main__":
    main()
