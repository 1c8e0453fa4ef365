"""SentencePiece's own encoder."""

from pathlib import Path

from . import processes
from .corpora import Corpus


def encode(model: Path, corpus: Corpus, ids: Corpus) -> float:
    """Writes the ids of one side and then of the other, and returns the seconds that took."""
    return sum(
        processes.run(
            ["spm_encode", f"--model={model}", "--output_format=id", f"--input={text}", f"--output={output}"]
        ).seconds
        for text, output in zip(corpus.sides, ids.sides, strict=True)
    )
