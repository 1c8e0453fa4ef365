"""Verto computes what Transformers, PEFT and CTranslate2 compute, for each pretrained family."""

import functools
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import ctranslate2
import peft
import pytest
import torch
from families import FAMILIES, copy_of, load, save_family, their_scores
from huggingface_hub import snapshot_download
from safetensors import safe_open

TO_GERMAN = ("--source-language", "en", "--target-language", "de")
each_family = pytest.mark.parametrize("name", FAMILIES)


@pytest.fixture(scope="module")
def pairs(corpus):
    return list(
        zip(*((corpus / f"test.{side}").read_text().splitlines() for side in ("en", "de")), strict=True)
    )


@pytest.fixture(scope="module")
def saved(corpus, tmp_path_factory):
    """Gives the folder that Transformers saved for a family: change none."""

    @functools.cache
    def save(name):
        folder = tmp_path_factory.mktemp(name)
        save_family(name, corpus, folder)
        return folder

    return save


@pytest.fixture
def imported(verto, tmp_path):
    def run(folder, *flags, to="imported"):
        verto("import", "--from", "huggingface", folder, *flags, "-o", tmp_path / to)
        return tmp_path / to

    return run


@pytest.fixture
def scores(verto, pairs, tmp_path):
    def score(model, *flags, text=pairs, languages=TO_GERMAN):
        for side, name in enumerate(["sources", "targets"]):
            (tmp_path / name).write_text("".join(pair[side] + "\n" for pair in text))
        files = ("--source", tmp_path / "sources", "--target", tmp_path / "targets")
        return [
            float(line)
            for line in verto("score", "--model", model, *files, *languages, *flags).stdout.split()
        ]

    return score


def flags_for(name):
    """mT5 has no prompts, and so no languages."""
    return () if name == "mt5" else TO_GERMAN


def near(values, tolerance=1e-3):
    return pytest.approx(values, abs=tolerance, rel=0)


def architecture_of(model):
    return json.loads((model / "model.json").read_bytes())["architecture"]


def types_in(file):
    with safe_open(file, "pt") as tensors:
        return {name: tensors.get_slice(name).get_dtype() for name in tensors.keys()}  # noqa: SIM118


def fine_tune(verto, corpus, model, run, *settings, languages=("en", "de")):
    (run.parent / "tune.yaml").write_text(
        f"""run_dir: {run}
data:
  source_language: {languages[0]}
  target_language: {languages[1]}
  train: {{source: {corpus}/train.en, target: {corpus}/train.de}}
  valid: {{source: {corpus}/valid.en, target: {corpus}/valid.de}}
train: {{init_from: {model}, max_steps: 20, warmup_steps: 2, learning_rate: 0.01, batch_tokens: 500,
  valid_metric: loss, device: cpu, threads: 1}}
translate: {{beam: 1}}
"""
    )
    verto("train", run.parent / "tune.yaml", *(f"--set={setting}" for setting in settings))
    return run / "model"


@each_family
def test_scores_are_those_of_transformers(name, saved, imported, scores, pairs):
    expected = their_scores(*load(saved(name), FAMILIES[name]), FAMILIES[name], pairs)
    model, languages = imported(saved(name)), flags_for(name)
    assert scores(model, languages=languages) == near(expected)
    assert scores(model, "--precision", "int8", languages=languages) == pytest.approx(expected, rel=0.05)


@each_family
def test_greedy_search_writes_what_transformers_writes(name, saved, imported, verto, pairs):
    recipe = FAMILIES[name]
    tokenizer, model = load(saved(name), recipe)
    flags = ("--beam", 1, "--min-length", 5, "--max-length", 5, "--precision", "float32", "--split", "never")
    text = "".join(source + "\n" for source, _ in pairs)
    flags += ("--no-protect", *flags_for(name))
    found = verto("translate", "--model", imported(saved(name)), *flags, text=text).stdout.split("\n")

    markers = set(tokenizer.all_special_ids) | set(getattr(tokenizer, "id_to_lang_token", ()))
    unwritten = [id for id in range(model.config.vocab_size) if id in markers or id >= len(tokenizer)]
    unwritten.remove(tokenizer.unk_token_id)
    lead = [model.config.decoder_start_token_id, *tokenizer(text_target="").input_ids[: recipe.lead]]
    for (source, _), line in zip(pairs, found, strict=False):
        output = model.generate(
            **tokenizer(recipe.prefix + source, return_tensors="pt"),
            decoder_input_ids=torch.tensor([lead]),
            max_new_tokens=5,
            forced_eos_token_id=None,
            suppress_tokens=unwritten,
        )
        written = tokenizer.decode(output[0, len(lead) :], skip_special_tokens=True)
        assert [letter for letter in line if letter.isalnum()] == [
            letter for letter in written if letter.isalnum()
        ]


@pytest.mark.parametrize("name", ["t5", "madlad", "nllb", "mbart", "bart"])
def test_the_older_tokenizer_files_give_the_same_ids(name, saved, imported, scores, tmp_path):
    older = copy_of(saved(name), tmp_path / "older")
    (older / "tokenizer.json").unlink()
    shutil.copytree(saved(name) / "older", older, dirs_exist_ok=True)
    assert scores(imported(older, to="from-older")) == scores(imported(saved(name)))


def test_the_first_release_of_nllb_puts_the_language_last(saved, imported, scores, pairs, tmp_path):
    recipe = FAMILIES["nllb"]
    tokenizer, model = load(saved("nllb"), recipe)
    legacy, _ = load(saved("nllb"), replace(recipe, languages=recipe.languages | {"legacy_behaviour": True}))
    legacy.save_pretrained(folder := copy_of(saved("nllb"), tmp_path / "legacy"))

    def either(*source, **options):
        return (legacy if source else tokenizer)(*source, **options)

    assert scores(imported(folder)) == near(their_scores(either, model, recipe, pairs))


@pytest.mark.parametrize(
    ("name", "dtype", "stored"), [("nllb", torch.float16, "F16"), ("flan", torch.bfloat16, "BF16")]
)
def test_sharded_half_precision_stays_half(name, dtype, stored, saved, imported, scores, pairs, tmp_path):
    tokenizer, model = load(saved(name), FAMILIES[name])
    model.to(dtype).save_pretrained(folder := tmp_path / "half", max_shard_size="10kB")
    tokenizer.save_pretrained(folder)
    assert len(list(folder.glob("*.safetensors"))) > 2
    assert scores(imported(folder)) == near(
        their_scores(*load(folder, FAMILIES[name]), FAMILIES[name], pairs)
    )
    assert set(types_in(tmp_path / "imported/model.safetensors").values()) == {stored}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("t5", {}),
        ("flan", {"target_modules": "all-linear", "use_rslora": True, "modules_to_save": ["lm_head"]}),
        (
            "nllb",
            {"target_modules": ["k_proj", "fc1"], "rank_pattern": {"fc1": 5}, "alpha_pattern": {"1.fc1": 40}},
        ),
        ("bart", {"target_modules": ["v_proj", "lm_head", "embed_tokens"], "bias": "all"}),
    ],
)
def test_an_adapter_is_merged_as_peft_applies_it(name, options, saved, imported, scores, pairs, tmp_path):
    tokenizer, model = load(saved(name), FAMILIES[name])
    adapted = peft.get_peft_model(model, peft.LoraConfig(r=3, lora_alpha=6, **options)).eval()
    for tensor in adapted.parameters():
        if tensor.requires_grad:
            tensor.add_(torch.randn_like(tensor), alpha=0.1)
    adapted.save_pretrained(tmp_path / "adapter")
    found = scores(imported(saved(name), "--adapter", tmp_path / "adapter"))
    assert found == near(their_scores(tokenizer, adapted, FAMILIES[name], pairs))
    assert found != near(scores(imported(saved(name), to="plain")), 0.1)


def test_other_adapters_are_refused_by_name(saved, verto, tmp_path):
    def refusal(name, **options):
        model = load(saved("t5"), FAMILIES["t5"])[1]
        peft.get_peft_model(model, peft.LoraConfig(**options)).save_pretrained(tmp_path / "adapter")
        flags = ("--adapter", tmp_path / "adapter", "-o", tmp_path / "out")
        return verto("import", "--from", "huggingface", saved(name), *flags, status=2).stderr

    assert "use_dora" in refusal("t5", use_dora=True)
    assert "init_lora_weights" in refusal("t5", init_lora_weights="olora")
    assert "does not fit this model" in refusal("bart")
    assert not (tmp_path / "out").exists()


def ctranslate2_scores(folder, tokenizer, recipe, pairs):
    def names(ids):
        return tokenizer.convert_ids_to_tokens(ids[:-1])

    sources = [names(tokenizer(recipe.prefix + source).input_ids) for source, _ in pairs]
    targets = [names(tokenizer(text_target=target).input_ids) for _, target in pairs]
    results = ctranslate2.Translator(str(folder)).score_batch(sources, targets)
    return [sum(result.log_probs[recipe.lead :]) for result in results]


@each_family
def test_a_tuned_model_goes_back_to_both_peers(name, saved, imported, verto, corpus, scores, pairs, tmp_path):
    recipe = FAMILIES[name]
    base = imported(saved(name))
    tuned = fine_tune(verto, corpus, base, tmp_path / "run", "train.lora_rank=2")
    expected = scores(tuned, languages=())
    assert sum(expected) > sum(scores(base, languages=flags_for(name))) + 10

    for peer in ("huggingface", "ctranslate2"):
        usage = verto("export", "--model", tuned, "--to", peer, "-o", tmp_path / peer).stderr
        if name in ("t5", "nllb", "bart"):
            program = "\n".join(line[2:] for line in usage.splitlines() if line.startswith("  "))
            assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    tokenizer, model = load(tmp_path / "huggingface", recipe)
    assert their_scores(tokenizer, model, recipe, pairs) == near(expected)
    assert ctranslate2_scores(tmp_path / "ctranslate2", tokenizer, recipe, pairs) == near(expected, 1e-2)
    assert scores(imported(tmp_path / "huggingface", to="again"), languages=()) == near(expected, 1e-5)


@pytest.mark.parametrize("name", ["flan", "m2m", "nllb", "mbart", "bart"])
def test_a_cut_vocabulary_splits_its_text_as_before(name, saved, imported, verto, scores, pairs, tmp_path):
    kept = pairs[:2]
    for side, file in enumerate(files := [tmp_path / "a.en", tmp_path / "a.de"]):
        file.write_text("".join(pair[side] + "\n" for pair in kept))
    whole, cut = imported(saved(name)), imported(saved(name), "--keep-pieces-of", *files, to="cut")
    assert architecture_of(cut)["target_vocab"] < architecture_of(whole)["target_vocab"] - 80

    def pieces(model):
        return verto("tokenize", "--model", model, text=files[0].read_text() + files[1].read_text()).stdout

    assert pieces(cut) == pieces(whole)
    # The pieces that are gone took a share of the probability.
    assert all(
        after > before for after, before in zip(scores(cut, text=kept), scores(whole, text=kept), strict=True)
    )
    verto("export", "--model", cut, "--to", "huggingface", "-o", tmp_path / "out")
    assert their_scores(*load(tmp_path / "out", FAMILIES[name]), FAMILIES[name], pairs) == near(scores(cut))


@pytest.mark.parametrize(("name", "code"), [("nllb", "tah_Latn"), ("m2m", "ty"), ("madlad", "ty")])
def test_a_language_and_its_letters_are_added_and_learnt(
    name, code, saved, imported, verto, corpus, scores, tmp_path
):
    (tmp_path / "text").mkdir()
    for file in corpus.iterdir():
        text = file.read_text()
        (tmp_path / "text" / file.name).write_text(text.replace("e", "ē") if file.suffix == ".de" else text)
    base = imported(saved(name), "--add-language", f"{code}=de")
    to_tahitian = ("--source-language", "en", "--target-language", "Tahitian")
    assert scores(base, languages=to_tahitian) == scores(base)

    tuned = fine_tune(
        verto, tmp_path / "text", base, tmp_path / "run", "train.lora_rank=2", languages=("en", "ty")
    )
    letters = [("The dog.", "Dēr Hund.")]
    assert "ē" in verto("tokenize", "--model", tuned, text="Dēr\n").stdout
    assert architecture_of(tuned)["target_vocab"] == architecture_of(base)["target_vocab"] + 1
    checkpoint = tmp_path / "run/checkpoints/step-00000020"
    assert "decoder.output.new_rows" in types_in(checkpoint / "model.safetensors")
    assert scores(checkpoint, languages=to_tahitian) == scores(tuned, languages=to_tahitian) != scores(tuned)

    verto("export", "--model", tuned, "--to", "huggingface", "-o", tmp_path / "out")
    again = imported(tmp_path / "out", to="again")
    assert scores(again, text=letters, languages=to_tahitian) == near(
        scores(tuned, text=letters, languages=to_tahitian)
    )


def test_languages_are_found_by_any_name_or_refused_with_the_choices(saved, imported, verto, scores):
    nllb, t5 = imported(saved("nllb")), imported(saved("t5"), to="t5")
    assert scores(nllb, languages=("--source-language", "English", "--target-language", "de-CH")) == scores(
        nllb
    )

    def refusal(model, *flags):
        return verto("translate", "--model", model, *flags, text="A dog.\n", status=2).stderr

    assert all(word in refusal(nllb, "--target-language", "de") for word in ["language-needed", "eng_Latn"])
    assert all(word in refusal(t5) for word in ["language-needed", "--target-language", "de, fr"])
    assert all(word in refusal(t5, "--target-language", "es") for word in ["unknown-language", "de, fr"])
    assert "has the source language en" in refusal(t5, "--source-language", "de", "--target-language", "en")


def edit_json(file, change):
    settings = json.loads(file.read_bytes())
    change(settings)
    file.write_text(json.dumps(settings))


def test_a_t5_without_prompts_takes_no_language_until_it_is_added(saved, imported, verto, scores):
    refusal = verto("translate", "--model", imported(saved("mt5")), *TO_GERMAN, text="A dog.\n", status=2)
    assert "--add-language de" in refusal.stderr
    model = imported(saved("mt5"), "--add-language", "de", "--add-language", "fr", to="prompted")
    assert scores(model, languages=("--source-language", "de", "--target-language", "fr")) != scores(model)


def test_a_line_chooses_among_madlads_languages(saved, imported, scores, pairs):
    model = imported(saved("madlad"))
    tagged = [("<2pt> " + source, target) for source, target in pairs]
    assert scores(model, text=tagged) == scores(model, languages=("--target-language", "pt")) != scores(model)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("madlad", lambda root: root["model"].update(unk_id=2)),
        ("nllb", lambda root: root.update(normalizer={"type": "NFKC"})),
    ],
)
def test_what_other_releases_write_in_tokenizer_json_is_read(name, change, saved, imported, scores, tmp_path):
    edit_json(copy_of(saved(name), tmp_path / "other") / "tokenizer.json", change)
    assert scores(imported(tmp_path / "other", to="again")) == scores(imported(saved(name)))


def test_an_added_code_leaves_the_usual_ones_in_older_files(saved, imported, scores, tmp_path):
    older = copy_of(saved("nllb"), tmp_path / "older")
    (older / "tokenizer.json").unlink()
    shutil.copytree(saved("nllb") / "older", older, dirs_exist_ok=True)
    last_row = json.loads((older / "config.json").read_bytes())["vocab_size"] - 1
    (older / "added_tokens.json").write_text(json.dumps({"tyv_Cyrl": last_row}))
    model = imported(older, to="from-older")
    assert scores(model) == scores(imported(saved("nllb")))
    assert scores(model, languages=("--source-language", "en", "--target-language", "tyv")) != scores(model)


def test_mbart_with_an_added_language_goes_back_with_all(saved, imported, verto, scores, pairs, tmp_path):
    model = imported(saved("mbart"), "--add-language", "ty_PF=de")
    verto("export", "--model", model, "--to", "huggingface", "-o", tmp_path / "out")
    recipe = replace(FAMILIES["mbart"], languages={"src_lang": "fr_XX", "tgt_lang": "ty_PF"})
    ours = scores(model, languages=("--source-language", "fr", "--target-language", "ty"))
    assert their_scores(*load(tmp_path / "out", recipe), recipe, pairs) == near(ours)


PROSE = [
    (
        "The committee will publish its report on Tuesday.",
        "Der Ausschuss wird seinen Bericht am Dienstag veröffentlichen.",
    ),
    (
        "She didn't know that the shop closes at 6:30 p.m.",
        "Sie wusste nicht, dass der Laden um 18:30 Uhr schließt.",
    ),
    ("Prices rose by 4.2% last year, far more than expected.", "Die Preise stiegen letztes Jahr um 4,2 %."),
    ("Choose a colour, then save the file.", "Wählen Sie eine Farbe, und speichern Sie dann die Datei."),
]


def test_t5_small_scores_and_translates_as_in_transformers(imported, verto, scores, pairs):
    folder = snapshot_download("google-t5/t5-small", allow_patterns=["*.json", "model.safetensors"])
    recipe, text = FAMILIES["t5"], PROSE + pairs
    tokenizer, model = load(folder, recipe)
    ours = imported(folder)
    assert scores(ours, text=text) == near(their_scores(tokenizer, model, recipe, text))

    batch = tokenizer([recipe.prefix + source for source, _ in text], return_tensors="pt", padding=True)
    expected = tokenizer.batch_decode(model.generate(**batch, max_new_tokens=80), skip_special_tokens=True)
    sources = "".join(source + "\n" for source, _ in text)
    flags = ("translate", "--model", ours, "--target-language", "de", "--beam", 1)
    assert verto(*flags, "--precision", "float32", text=sources).stdout.splitlines() == expected
    in_int8 = verto(*flags, text=sources).stdout.splitlines()
    assert sum(a == b for a, b in zip(in_int8, expected, strict=True)) >= 0.7 * len(expected)
