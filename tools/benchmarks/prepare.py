"""`verto prepare` with a given tokenizer, against spm_encode over both sides in turn."""

import argparse
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import corpora, spm, verto
from .common import InputError, positive
from .corpora import Corpus
from .rounds import Figures, ratio, take_turns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pairs", type=positive, default=1_000_000, help="size of the corpus to make")
    parser.add_argument("--tokenizer", type=Path, help="a SentencePiece model; by default Verto trains one")
    parser.add_argument("--tenfold", action="store_true", help="also run Verto on ten times as many pairs")


class Contest:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.program: Path = arguments.verto
        self.work = work
        self.original = corpora.find(arguments.data, "tatoeba", "train")
        self.valid = corpora.find(arguments.data, "tatoeba", "dev")
        self.tokenizer: Path = arguments.tokenizer or self.train_tokenizer()
        if not self.tokenizer.is_file():
            raise InputError(f"--tokenizer names no file: {self.tokenizer}")

    def train_tokenizer(self) -> Path:
        run_dir = self.work / "original"
        verto.run(self.program, "prepare", run_dir, verto.corpus_settings(self.original, self.valid))
        return verto.tokenizer_of(run_dir)

    def make_corpus(self, pairs: int) -> Corpus:
        # In another process, since this one's peak memory would count toward that of what it runs.
        with ProcessPoolExecutor(1) as pool:
            return pool.submit(corpora.write_joined, self.original, self.work / str(pairs), pairs).result()

    def peer_turn(self, corpus: Corpus, pairs: int) -> Figures:
        seconds = spm.encode(self.tokenizer, corpus, Corpus.named(self.work / "ids"))
        return {"pairs_per_second": pairs / seconds, "seconds": seconds}

    def verto_turn(self, corpus: Corpus, pairs: int) -> Figures:
        run_dir = self.work / "run"
        settings = verto.corpus_settings(corpus, self.valid) | {
            "tokenizer.source_model": self.tokenizer,
            "tokenizer.target_model": self.tokenizer,
            "tokenizer.vocab_size": "auto",
        }
        cost = verto.run(self.program, "prepare", run_dir, settings)
        shutil.rmtree(run_dir)
        return {
            "pairs_per_second": pairs / cost.seconds,
            "seconds": cost.seconds,
            "peak_megabytes": cost.peak_bytes / 1e6,
        }


def measure(arguments: argparse.Namespace, work: Path) -> dict[str, object]:
    contest = Contest(arguments, work)
    pairs = arguments.pairs
    corpus = contest.make_corpus(pairs)
    contenders = {
        "spm_encode": partial(contest.peer_turn, corpus, pairs),
        "verto": partial(contest.verto_turn, corpus, pairs),
    }
    if arguments.tenfold:
        contenders["verto_tenfold"] = partial(contest.verto_turn, contest.make_corpus(10 * pairs), 10 * pairs)
    medians = take_turns(contenders, arguments.rounds)

    result: dict[str, object] = {"pairs": pairs, **medians}
    if arguments.tenfold:
        result["tenfold_time_ratio"] = ratio(medians["verto_tenfold"], medians["verto"], "seconds")
        result["tenfold_memory_ratio"] = ratio(medians["verto_tenfold"], medians["verto"], "peak_megabytes")
    return result | {"ratio": ratio(medians["verto"], medians["spm_encode"], "pairs_per_second")}
