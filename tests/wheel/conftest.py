"""Small models and servers, all made by the wheel that is installed."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

COMMAND = Path(sys.executable).with_name("verto")

# A job that a shell starts in the background ignores Ctrl-C, and so would its children.
signal.signal(signal.SIGINT, signal.default_int_handler)

CONFIG = """
run_dir: {folder}/{name}
data:
  source_language: {source}
  target_language: {target}
  train: {{source: {folder}/train.{source}, target: {folder}/train.{target}}}
  valid: {{source: {folder}/valid.{source}, target: {folder}/valid.{target}}}
tokenizer: {{type: bpe, vocab_size: 600}}
model: {{encoder_layers: 1, decoder_layers: 1, width: 48, heads: 2, feed_forward: 96, dropout: 0}}
train: {{batch_tokens: 400, max_steps: 400, warmup_steps: 20, learning_rate: 0.01, threads: 1}}
"""


@pytest.fixture(scope="session")
def command():
    """Runs the `verto` that the wheel installed."""

    def run(*arguments, text="", status=0):
        result = subprocess.run([COMMAND, *arguments], input=text, capture_output=True, encoding="utf-8")
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def folder(command, tmp_path_factory):
    """Holds the demo's corpus, and the runs en-de and de-en with their configs."""
    folder = tmp_path_factory.mktemp("runs")
    subprocess.run([os.environ["VERTO_DEMO_CORPUS"], folder], check=True)
    for part, count in {"train": 4000, "valid": 10}.items():
        for file in folder.glob(f"{part}.*"):
            file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:count]))
    for source, target in [("en", "de"), ("de", "en")]:
        name = f"{source}-{target}"
        (folder / f"{name}.yaml").write_text(
            CONFIG.format(folder=folder, name=name, source=source, target=target)
        )
        command("train", folder / f"{name}.yaml")
    return folder


@pytest.fixture(scope="session")
def english(folder):
    return (folder / "test.en").read_text().splitlines()


@pytest.fixture(scope="session")
def german(folder):
    return (folder / "test.de").read_text().splitlines()


@pytest.fixture(scope="session")
def translated(command, folder, english):
    """What the command makes of each English line."""
    return command("translate", "--model", folder / "en-de", text="\n".join(english)).stdout.splitlines()


@pytest.fixture(scope="session")
def serve(folder):
    """A context that runs a server on a free port of loopback."""

    @contextlib.contextmanager
    def running(*flags, models=("en-de", "de-en")):
        arguments = [COMMAND, "serve", "--port=0", *(f"--model={folder / name}" for name in models), *flags]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE, encoding="utf-8") as process:
            try:
                first_line = process.stderr.readline()
                address = re.search(r"http://127.0.0.1:(\d+)", first_line)
                assert address, first_line + process.stderr.read()
                yield SimpleNamespace(url=address[0], port=int(address[1]), process=process)
            finally:
                process.kill()

    return running


@pytest.fixture(scope="session")
def url(serve):
    """Of a server with both models and default settings."""
    with serve() as server:
        yield server.url
