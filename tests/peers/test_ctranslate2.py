"""CTranslate2 itself loads what `verto export` writes, and computes what Verto computes."""

import json
import struct
from pathlib import Path

import ctranslate2
import pytest
import sentencepiece
from ctranslate2.specs import TransformerSpec

FLOAT32 = ("--precision", "float32", "--device", "cpu", "--threads", 1)


class Export:
    def __init__(self, verto, model, folder):
        self.said = verto("export", "--model", model, "--to", "ctranslate2", "-o", folder).stderr
        self.translator = ctranslate2.Translator(str(folder), compute_type="float32", intra_threads=1)
        self.options = json.loads((folder / "translate_options.json").read_bytes())
        self.source, self.target = (
            sentencepiece.SentencePieceProcessor(str(folder / f"{name}.model"))
            for name in (["joint"] * 2 if (folder / "joint.model").exists() else ["source", "target"])
        )

    def scores(self, sources, targets):
        pieces = self.source.encode(sources, out_type=str), self.target.encode(targets, out_type=str)
        return [sum(result.log_probs) for result in self.translator.score_batch(*pieces)]

    def greedy(self, sources, **options):
        pieces = self.source.encode(sources, out_type=str)
        results = self.translator.translate_batch(pieces, **self.options | {"beam_size": 1} | options)
        return [result.hypotheses[0] for result in results]


def lines_of(file):
    return file.read_text(encoding="utf-8").splitlines()


def assert_computes_the_same(verto, model, export, corpus):
    sources, targets = corpus / "test.en", corpus / "test.de"
    scores = verto("score", "--model", model, "--source", sources, "--target", targets, *FLOAT32).stdout
    assert export.scores(lines_of(sources), lines_of(targets)) == pytest.approx(
        list(map(float, scores.split())), abs=1e-3
    )

    greedy = ("--beam", 1, "--split", "never", "--format", "jsonl")
    output = verto("translate", "--model", model, "-i", sources, *greedy, *FLOAT32).stdout
    ours = list(map(json.loads, output.splitlines()))
    theirs = export.target.decode(export.greedy(lines_of(sources), max_decoding_length=200))
    for our, their in zip(ours, theirs, strict=True):
        assert (their[: len(our["text"])] if our["reached_limit"] else their) == our["text"]
    assert len(set(theirs)) > 1


def test_each_trained_architecture_computes_the_same(verto, each_model, corpus, tmp_path):
    assert_computes_the_same(verto, each_model, Export(verto, each_model, tmp_path / "export"), corpus)


@pytest.mark.parametrize(
    "architecture",
    [
        {"decoder_start": None, "banned_ids": [1]},
        {"position_layout": "interleaved", "source_end": None},
        {"embedding_scale": 4.5, "norm_epsilon": 0.01, "decoder_start": 2},
    ],
    ids=lambda architecture: "-".join(architecture),
)
def test_what_only_imports_have_computes_the_same(verto, edited_model, architecture, corpus, tmp_path):
    model = edited_model("post_swish_tied", **architecture)
    assert_computes_the_same(verto, model, Export(verto, model, tmp_path / "export"), corpus)


def test_a_banned_piece_is_never_written(verto, trained_model, edited_model, corpus, tmp_path):
    sources = lines_of(corpus / "test.en")
    free = Export(verto, trained_model("pre_relu_tied"), tmp_path / "free")
    favourite = free.greedy(sources)[0][0]
    model = edited_model("pre_relu_tied", banned_ids=[free.target.piece_to_id(favourite)])
    banned = Export(verto, model, tmp_path / "banned")
    assert not any(favourite in pieces for pieces in banned.greedy(sources, suppress_sequences=None))


def test_a_tag_is_a_piece_before_the_source(verto, corpus, tmp_path):
    model = Path(__file__).parents[1] / "formats/v2/run/model"
    (tag,) = json.loads((model / "model.json").read_bytes())["tags"]
    export = Export(verto, model, tmp_path / "export")
    assert f'pieces = [">>{tag}<<"] + source' in export.said

    sources, targets = corpus / "test.en", corpus / "test.de"
    files = ("--source", sources, "--target", targets)
    ours = verto("score", "--model", model, "--tag", tag, *files, *FLOAT32).stdout.split()
    theirs = export.translator.score_batch(
        [[f">>{tag}<<", *pieces] for pieces in export.source.encode(lines_of(sources), out_type=str)],
        export.target.encode(lines_of(targets), out_type=str),
    )
    assert [sum(each.log_probs) for each in theirs] == pytest.approx(list(map(float, ours)), abs=1e-3)


def test_the_printed_python_translates(verto, trained_model, tmp_path, capsys):
    export = Export(verto, trained_model("post_gelu_separate"), tmp_path / 'a "földer"')
    exec("\n".join(line[2:] for line in export.said.splitlines() if line.startswith("  ")), {})
    assert capsys.readouterr().out.strip()


def test_the_longest_source_that_ctranslate2_takes_has_positions(verto, trained_model, tmp_path):
    export = Export(verto, trained_model("pre_relu_tied"), tmp_path / "export")
    assert len(export.scores(["the dog " * 2000], ["der Hund " * 2000])) == 1


def stored_names(model_file):
    """The specification's name and revision, and the names of all variables and aliases."""
    with model_file.open("rb") as file:

        def number(code):
            return struct.unpack(code, file.read(struct.calcsize(code)))[0]

        def text():
            return file.read(number("H"))[:-1].decode()

        assert number("I") == ctranslate2.specs.model_spec.CURRENT_BINARY_VERSION
        specification, names = (text(), number("I")), set()
        for _ in range(number("I")):
            names.add(text())
            file.read(4 * number("B") + 1)
            file.read(number("I"))
        names.update((text(), text())[0] for _ in range(number("I")))
        assert not file.read()
    return specification, names


@pytest.mark.parametrize("name", ["pre_relu_tied", "post_swish_tied"])
def test_the_names_are_those_of_the_specification(verto, trained_model, name, tmp_path):
    Export(verto, trained_model(name), tmp_path / "export")
    specification, names = stored_names(tmp_path / "export/model.bin")
    expected = TransformerSpec.from_config(2, 2, pre_norm=name.startswith("pre"))
    assert specification == (expected.name, expected.revision)
    required = set(expected.variables())
    assert required <= names
    assert {extra.rpartition("/")[2] for extra in names - required} == {"bias", "encodings"}
    assert (
        json.loads((tmp_path / "export/config.json").read_bytes()).keys() == expected.config.to_dict().keys()
    )
