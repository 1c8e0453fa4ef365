"""A run's event files, as TensorBoard itself reads and renders them."""

import html.parser
import json
import math
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.text.text_plugin import text_array_to_html
from tensorboard.util.tensor_util import make_ndarray

# By tag, the kind of record in metrics.jsonl and its field.
SCALARS = {
    "train/loss": ("train", "loss"),
    "train/learning_rate": ("train", "learning_rate"),
    "train/gradient_norm": ("train", "gradient_norm"),
    "train/target_tokens_per_second": ("train", "target_tokens_per_second"),
    "progress/epoch": ("train", "epoch"),
    "progress/pairs_seen": ("train", "pairs_seen"),
    "progress/target_tokens_seen": ("train", "target_tokens_seen"),
    "progress/seconds": ("train", "seconds"),
    "valid/loss": ("valid", "valid_loss"),
    "valid/bleu": ("valid", "bleu"),
    "valid/chrf": ("valid", "chrf"),
}

MARKUP = [
    "<script>alert(1)</script> <img src=x> &amp; &#60;",
    "# *one* __two__ `three` [four](five) ![six](seven)",
    "1. a | b \\ c <d@e.f> --- ```",
    "> \"quoted\" 'text' مرحبا 你好",
]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """A copy of the first release's run, at step 300 and without event files, in the working directory."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parents[1] / "formats" / "v1", tmp_path / "v1"))
    return Path("run")


def train_arguments(**settings):
    return ["train", "run.yaml", *(f"--set=train.{key}={value}" for key, value in settings.items())]


def new_reader(run):
    return EventAccumulator(str(run / "tensorboard"), size_guidance={"tensors": 0})


def steps_of(reader, tag):
    return [event.step for event in reader.Tensors(tag)]


def assert_scalars_match_metrics(reader, run):
    records = [json.loads(line) for line in (run / "metrics.jsonl").read_bytes().splitlines()]
    reader.Reload()
    assert set(reader.PluginTagToContent("scalars")) == set(SCALARS)
    for tag, (kind, field) in SCALARS.items():
        expected = [record for record in records if record["kind"] == kind]
        assert steps_of(reader, tag) == [record["step"] for record in expected]
        values = [make_ndarray(event.tensor_proto).item() for event in reader.Tensors(tag)]
        assert values == pytest.approx([record[field] for record in expected], rel=1e-6)


def test_a_released_run_gets_its_whole_history(verto, run):
    verto(*train_arguments(max_steps=310, log_every=2, valid_every=5))
    reader = new_reader(run)
    assert_scalars_match_metrics(reader, run)
    assert steps_of(reader, "train/loss")[0] < 300
    assert steps_of(reader, "valid/samples") == [305, 310]
    times = [event.wall_time for event in reader.Tensors("train/loss")]
    assert times == sorted(times)
    assert times[-1] == pytest.approx(time.time(), abs=600)


def test_each_validation_set_has_its_curves(verto, run):
    sets = ", ".join(f"{{name: {name}, source: valid.en, target: valid.de}}" for name in ("new", "old"))
    settings = ["run_dir=tuned", f"train.init_from={run}", "train.max_steps=2", f"data.valid=[{sets}]"]
    verto("train", "run.yaml", *(f"--set={setting}" for setting in settings))
    reader = new_reader(Path("tuned")).Reload()
    assert steps_of(reader, "valid/new/bleu") == steps_of(reader, "valid/old/chrf") == [0, 2]


def test_a_watching_reader_forgets_the_steps_that_a_kill_lost(verto, run):
    verto(*train_arguments(max_steps=302))
    watching = new_reader(run)
    endless = train_arguments(max_steps=10**6, log_every=1, valid_every=10**6, save_every=10**6)
    with subprocess.Popen([os.environ["VERTO_PROGRAM"], *endless], stderr=subprocess.PIPE) as process:
        assert process.stderr
        assert any(line.startswith(b"step 330 ") for line in process.stderr)
        process.kill()
    assert 329 in steps_of(watching.Reload(), "train/loss")

    for last_step in (308, 312):
        verto(*train_arguments(max_steps=last_step, log_every=4, learning_rate=0.001))
        for reader in (watching, new_reader(run)):
            assert_scalars_match_metrics(reader, run)
    assert steps_of(watching, "valid/samples") == [302, 308, 312]

    # A reader that knows nothing of restarts meets each step once, too.
    events = [e for file in (run / "tensorboard").iterdir() for e in LegacyEventFileLoader(str(file)).Load()]
    steps = [event.step for event in events for value in event.summary.value if value.tag == "train/loss"]
    assert steps == steps_of(watching, "train/loss")


def test_a_value_that_was_not_finite_is_nan(verto, run):
    first, *others = (run / "metrics.jsonl").read_text().splitlines(keepends=True)
    (run / "metrics.jsonl").write_text(
        json.dumps(json.loads(first) | {"loss": None}) + "\n" + "".join(others)
    )
    verto(*train_arguments())
    assert math.isnan(make_ndarray(new_reader(run).Reload().Tensors("train/loss")[0].tensor_proto))


class Table(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags = set()
        self.cells = []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "td":
            self.cells.append("")

    def handle_data(self, data):
        if self.cells:
            self.cells[-1] += data.strip("\n")


@pytest.mark.parametrize("as_markdown", [True, False])
def test_samples_are_rendered_as_the_text_they_are(verto, run, as_markdown):
    Path("valid.en").write_text("\n".join(MARKUP), encoding="utf-8")
    Path("valid.de").write_text("\n".join(line + " \x1b." for line in MARKUP), encoding="utf-8")
    verto(*train_arguments(max_steps=301))
    outputs = verto("translate", "--model=run/checkpoints/step-00000301", "--input=valid.en")

    reader = new_reader(run).Reload()
    assert list(reader.PluginTagToContent("text")) == ["valid/samples"]
    (event,) = reader.Tensors("valid/samples")
    table = Table(text_array_to_html(make_ndarray(event.tensor_proto), as_markdown))
    assert table.tags <= {"table", "tbody", "tr", "td", "p"}
    assert table.cells[:3] == ["Source", "Reference", "Output"]
    assert table.cells[3::3] == MARKUP
    assert table.cells[4::3] == [line + " \\x1b." for line in MARKUP]
    assert table.cells[5::3] == outputs.stdout.splitlines()
