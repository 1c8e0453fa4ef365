"""The wheel by itself, and beside other packages."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

WHEEL = Path(os.environ["VERTO_WHEEL"])


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def test_it_is_small_and_carries_its_types_and_licences():
    assert WHEEL.stat().st_size < 50e6
    assert WHEEL.name.endswith("manylinux_2_35_x86_64.whl")
    names = zipfile.ZipFile(WHEEL).namelist()
    assert {"verto/py.typed", "verto/_core.pyi", "verto/licenses/index.txt"} <= set(names)


def test_alone_it_translates_and_says_what_training_needs(folder, english, translated, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", "--no-index", WHEEL)
    script = "import sys, verto; print(verto.Translator(sys.argv[1]).translate(sys.argv[2]))"
    python, verto = tmp_path / "bin/python", tmp_path / "bin/verto"
    assert run(python, "-c", script, folder / "en-de", english[0], env={}).stdout == translated[0] + "\n"
    piped = run(verto, "translate", "--model", folder / "en-de", input=english[0], env={"LD_DEBUG": "libs"})
    assert piped.stdout == translated[0] + "\n"
    assert f"calling init: {tmp_path}" in next(
        line for line in piped.stderr.splitlines() if "calling init" in line and "sentencepiece" in line
    )

    config = folder / "en-de.yaml"
    assert "verto[train]" in run(verto, "train", config, f"--set=run_dir={tmp_path}/run", status=1).stderr
    assert "verto[train]" in run(python, "-c", f"import verto; verto.train('{config}')", status=1).stderr
    assert "huggingface_hub" in run(python, "-c", script, "someone/model", "", status=1, cwd=tmp_path).stderr


@pytest.mark.parametrize("order", ["verto, torch, sentencepiece", "sentencepiece, torch, verto"])
def test_other_packages_may_be_imported_before_or_after(order, folder, english, translated, tmp_path):
    script = f"""
import {order}
print(verto.Translator("{folder}/en-de").translate({english[0]!r}))
settings = {{"run_dir": "{tmp_path}/run", "train.max_steps": 3}}
assert verto.train("{folder}/en-de.yaml", settings, progress=False).steps == 3
pieces = sentencepiece.SentencePieceProcessor(model_file="{tmp_path}/run/model/joint.model")
assert pieces.decode(pieces.encode("A dog")) == "A dog"
weight = torch.ones(300, 300, requires_grad=True)
(weight @ weight).sum().backward()
assert weight.grad[0, 0] == 600
"""
    assert run(sys.executable, "-c", script).stdout == translated[0] + "\n"


def test_the_stub_matches_the_module_and_types_reach_users(tmp_path):
    from verto import _core

    def stubbed(body):
        nodes = [node for node in body if not isinstance(node, ast.Import | ast.ImportFrom)]
        return {
            getattr(node, "name", None) or ast.unparse(node).split()[0].rstrip(":"): node for node in nodes
        }

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = stubbed(ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()).body)
    assert set(stub) == public(vars(_core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            real = getattr(_core, name)
            assert public(stubbed(node.body)) == public(getattr(real, "__members__", vars(real)))

    (tmp_path / "user.py").write_text(
        "import verto\n"
        "translator = verto.Translator('model', threads=2)\n"
        "one: str = translator.translate('a', beam=2).text\n"
        "many: list[verto.Translation] = translator.translate(['a'], glossary={'dog': 'Hund'})\n"
        "bleu: float = verto.evaluate(many, [['a']]).bleu\n"
        "translator.translate('a', beam='wide')\n"
    )
    complaints = run(sys.executable, "-m", "mypy", "--strict", "user.py", status=1, cwd=tmp_path).stdout
    assert [line.split(":")[1] for line in complaints.splitlines() if ": error:" in line] == ["6"]


def test_a_model_of_the_hub_is_downloaded_and_imported_once(folder, english, tmp_path, monkeypatch):
    import huggingface_hub

    import verto

    settings = {"run_dir": tmp_path / "run", "model.norm": "post", "train.max_steps": 30}
    trained = verto.train(folder / "en-de.yaml", settings, progress=False).model
    published = verto.export_model(trained, tmp_path / "published", to="huggingface")
    (published / "pytorch_model.bin").write_text("not wanted")
    snapshot = tmp_path / "snapshot"
    snapshot.mkdir()

    def download(name, allow_patterns, ignore_patterns):
        assert name == "someone/en-de"
        for file in (file for pattern in allow_patterns for file in published.glob(pattern)):
            shutil.copy(file, snapshot)
        return snapshot

    monkeypatch.setenv("VERTO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    first = verto.Translator("someone/en-de").score(english[:1], ["Hund"])
    assert not (snapshot / "pytorch_model.bin").exists()
    monkeypatch.delattr(huggingface_hub, "snapshot_download")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert verto.Translator("someone/en-de").score(english[:1], ["Hund"]) == first

    monkeypatch.chdir(tmp_path)
    with pytest.raises(verto.Error) as raised:
        verto.Translator("run/mistyped")
    assert "huggingface" not in str(raised.value)
    assert verto.Translator(verto.import_model(snapshot, "imported")).score(english[:1], ["Hund"]) == first
