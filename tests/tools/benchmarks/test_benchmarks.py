import contextlib
import gzip
import io
import json
import sys
import tempfile
import unittest
from pathlib import Path

from benchmarks import corpora, processes, rounds, verto
from benchmarks.common import BenchmarkError, InputError


class WithFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Corpora(WithFolder):
    def setUp(self):
        super().setUp()
        (self.folder / "toy").mkdir()
        (self.folder / "toy/train.en.gz").write_bytes(gzip.compress(b"a\r\nb\r\nc\r\nc\r\n"))
        (self.folder / "toy/train.de").write_bytes(b"A\nB\nC\nC")
        self.corpus = corpora.find(self.folder, "toy", "train")

    def test_data_is_the_folder_or_its_parent(self):
        self.assertEqual(corpora.find(self.folder / "toy", "toy", "train"), self.corpus)
        with self.assertRaisesRegex(InputError, "dev.en"):
            corpora.find(self.folder, "toy", "dev")

    def test_joined_pairs_are_distinct_and_aligned(self):
        joined = corpora.write_joined(self.corpus, self.folder / "joined", 6)
        source, target = map(corpora.read_lines, joined.sides)
        self.assertCountEqual(source, [b"a b", b"a c", b"b a", b"b c", b"c a", b"c b"])
        self.assertEqual(target, [line.upper() for line in source])
        with self.assertRaises(InputError):
            corpora.write_joined(self.corpus, self.folder / "joined", 7)


class Figures(WithFolder):
    def test_training_speed_leaves_out_the_warm_up(self):
        records = [
            {"kind": "train", "step": 5, "seconds": 100, "target_tokens_seen": 500},
            {"kind": "train", "step": 15, "seconds": 104, "target_tokens_seen": 1700},
            {"kind": "valid", "step": 15, "seconds": 200},
        ]
        metrics = self.folder / "metrics.jsonl"
        metrics.write_text("".join(json.dumps(record) + "\n" for record in records))
        self.assertEqual(
            verto.training_speed(metrics, 5, 15),
            {"target_tokens_per_second": 300, "target_tokens_per_update": 120},
        )
        with self.assertRaises(BenchmarkError):
            verto.training_speed(metrics, 5, 20)

    def test_contenders_alternate_and_get_medians(self):
        speeds = iter([1, 30, 9, 10, 2, 20])
        contenders = dict.fromkeys("ab", lambda: {"speed": next(speeds)})
        with contextlib.redirect_stdout(io.StringIO()):
            self.assertEqual(rounds.take_turns(contenders, 3), {"a": {"speed": 2}, "b": {"speed": 20}})


class Processes(unittest.TestCase):
    def test_peak_memory_adds_up_a_tree(self):
        script = (
            "import os, time; child = os.fork(); held = b'x' * 60_000_000; time.sleep(2); child and os.wait()"
        )
        peak = processes.run([sys.executable, "-c", script]).peak_bytes
        self.assertTrue(120e6 < peak < 180e6, peak)

    def test_a_failure_shows_the_output(self):
        with self.assertRaisesRegex(BenchmarkError, "status 1:\nbroken"):
            processes.run([sys.executable, "-c", "exit('broken')"])
