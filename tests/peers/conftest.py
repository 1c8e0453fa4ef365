"""What every test against a peer's own package needs."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CONFIG = """
data:
  source_language: en
  target_language: de
  train: {{source: "{corpus}/train.en", target: "{corpus}/train.de"}}
  valid: {{source: "{corpus}/valid.en", target: "{corpus}/valid.de"}}
tokenizer: {{type: bpe, vocab_size: 600}}
model: {{encoder_layers: 2, decoder_layers: 2, width: 32, heads: 2, feed_forward: 48, dropout: 0}}
train: {{batch_tokens: 400, max_steps: 150, warmup_steps: 20, learning_rate: 0.01, device: cpu, threads: 1}}
translate: {{beam: 2}}
"""

# Between them, every value of every choice that a config has.
ARCHITECTURES = {
    "pre_relu_tied": {"model.norm": "pre", "model.activation": "relu", "model.tie_embeddings": "all"},
    "post_swish_tied": {"model.norm": "post", "model.activation": "swish", "model.tie_embeddings": "all"},
    "post_gelu_separate": {
        "model.norm": "post",
        "model.activation": "gelu",
        "model.tie_embeddings": "target",
        "tokenizer.joint": "false",
    },
    "post_relu_untied": {"model.norm": "post", "model.tie_embeddings": "none", "model.decoder_layers": 1},
}


@pytest.fixture(scope="session")
def verto():
    """Runs the program with the given arguments and standard input, and returns what it printed."""

    def run(*arguments, text="", status=0):
        command = [os.environ["VERTO_PROGRAM"], *map(str, arguments)]
        result = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A folder with a little of the demo's text: train, valid and test, each as .en and .de."""
    folder = tmp_path_factory.mktemp("corpus")
    subprocess.run([Path(os.environ["VERTO_PROGRAM"]).with_name("verto_demo_corpus"), folder], check=True)
    for part, count in {"train": 2000, "valid": 5, "test": 20}.items():
        for file in folder.glob(f"{part}.*"):
            file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:count]))
    return folder


@pytest.fixture(scope="session")
def trained_model(verto, corpus, tmp_path_factory):
    """Gives the folder of a tiny model by its name in ARCHITECTURES. Each is trained once: change none."""

    @functools.cache
    def train(name):
        folder = tmp_path_factory.mktemp(name)
        (folder / "run.yaml").write_text(CONFIG.format(corpus=corpus))
        settings = {"run_dir": folder / "run", **ARCHITECTURES[name]}
        verto("train", folder / "run.yaml", *(f"--set={key}={value}" for key, value in settings.items()))
        return folder / "run" / "model"

    return train


@pytest.fixture(params=ARCHITECTURES)
def each_model(request, trained_model):
    """Runs a test once for each of ARCHITECTURES."""
    return trained_model(request.param)


@pytest.fixture
def edited_model(trained_model, tmp_path):
    """Gives a copy of a trained model with other values in model.json's architecture, as imports have."""

    def edit(name, **architecture):
        folder = shutil.copytree(trained_model(name), tmp_path / "edited")
        document = json.loads((folder / "model.json").read_bytes())
        document["architecture"].update(architecture)
        (folder / "model.json").write_text(json.dumps(document))
        return folder

    return edit
