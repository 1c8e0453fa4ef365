"""Finding corpora, and making large ones from small."""

import gzip
import html
import random
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from .common import InputError


@dataclass(frozen=True)
class Corpus:
    """Two line-aligned files."""

    source: Path
    target: Path

    @classmethod
    def named(cls, stem: Path) -> "Corpus":
        return cls(stem.with_name(f"{stem.name}.en"), stem.with_name(f"{stem.name}.de"))

    @property
    def sides(self) -> tuple[Path, Path]:
        return self.source, self.target


def find_file(folder: Path, name: str) -> Path:
    for file in (folder / f"{name}.gz", folder / name):
        if file.is_file():
            return file.absolute()
    raise InputError(f"{folder} has no {name}, plain or .gz; --data names the corpus's folder")


def find(data: Path, name: str, part: str, target: str = "de") -> Corpus:
    """The English and target files of one part, such as "train", in data/name or else in data."""
    folder = data / name if (data / name).is_dir() else data

    return Corpus(find_file(folder, f"{part}.en"), find_file(folder, f"{part}.{target}"))


def read_lines(file: Path) -> list[bytes]:
    try:
        text = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {file}: {error}") from error
    return [line.removesuffix(b"\r") for line in text.removesuffix(b"\n").split(b"\n")]


def without_tags(line: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", line))


def write_plain(corpus: Corpus, stem: Path, limit: int | None = None) -> Corpus:
    """The first `limit` pairs, or all, as plain text."""
    copy = Corpus.named(stem)
    for original, file in zip(corpus.sides, copy.sides, strict=True):
        file.write_bytes(b"".join(line + b"\n" for line in read_lines(original)[:limit]))
    return copy


def write_joined(corpus: Corpus, stem: Path, pairs: int) -> Corpus:
    """Each new pair joins two old ones, and no two join the same, so that remembering lines gains nothing."""
    originals = list(dict.fromkeys(zip(read_lines(corpus.source), read_lines(corpus.target), strict=False)))
    random.Random(1).shuffle(originals)
    count = len(originals)
    if pairs > count * (count - 1):
        raise InputError(f"{corpus.source} has too few pairs to make {pairs:,}")
    joined = Corpus.named(stem)
    for side, path in enumerate(joined.sides):
        with path.open("wb") as file:
            for index in range(pairs):
                lap, first = divmod(index, count)
                second = (first + lap + 1) % count
                file.write(b"%s %s\n" % (originals[first][side], originals[second][side]))
    return joined
