"""The package, as its docs show it."""

import itertools
import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import verto

pytestmark = pytest.mark.filterwarnings("ignore::verto.DiagnosticWarning")  # the models are poor

ENDLESS = {"min_length": 8000, "max_length": 8000}  # many such lines outlast any test


@pytest.fixture(scope="module")
def translator(folder):
    return verto.Translator(folder / "en-de")


def texts_of(results):
    return [result.text for result in results]


def test_lists_texts_and_iterables_agree_with_the_command(translator, english, translated):
    assert texts_of(translator.translate(english)) == translated
    assert texts_of(translator.translate(line for line in english[:3])) == translated[:3]
    assert str(translator.translate(english[0])) == translated[0]
    assert list(translator.translate_iterable(english, top_k=5)) == translator.translate(english, top_k=5)
    assert translator.translate([]) == []


def test_a_line_break_stays_in_its_own_text(translator, english, translated):
    texts = [f"{english[0]}\r\n\r\n{english[1]}\n", "", english[2]]
    assert texts_of(translator.translate(texts)) == [
        f"{translated[0]}\r\n\r\n{translated[1]}\n",
        "",
        translated[2],
    ]


def test_an_iterable_is_read_only_as_needed(translator, english, translated):
    endless = translator.translate_iterable(itertools.cycle(english))
    assert texts_of(itertools.islice(endless, 20)) == translated[:20]
    source = iter(english)
    next(itertools.islice(translator.translate_iterable(source, window=1), 2, None))
    assert next(source) == english[3]


def test_threads_with_their_own_options_get_their_own_results(translator, english):
    choices = [{"beam": 1}, {"n_best": 3}, {"top_p": 0.9}, {"glossary": {"the": "Qux"}}] * 4
    expected = [translator.translate(english[:30], **options) for options in choices]
    with ThreadPoolExecutor(16) as pool:
        assert (
            list(pool.map(lambda options: translator.translate(english[:30], **options), choices)) == expected
        )


def test_a_short_call_passes_a_long_one_which_can_be_cancelled(translator, english, translated):
    has_started, should_stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        long_call = pool.submit(
            translator.translate,
            english * 9,
            progress=lambda *_: has_started.set(),
            should_stop=should_stop.is_set,
            **ENDLESS,
        )
        try:
            assert has_started.wait(60)
            assert translator.translate(english[0]).text == translated[0]
            assert not long_call.done()
        finally:
            should_stop.set()
        assert long_call.exception().code == "cancelled"


def test_ctrl_c_stops_a_call_and_leaves_the_translator_sound(translator, english, translated):
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        translator.translate(english * 9, **ENDLESS)
    assert translator.translate(english[0]).text == translated[0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_use_it(translator, english, translated):
    translator.translate(english[0])
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(translator.translate(english[0])), daemon=True).start()
    assert answers.get(timeout=60).text == translated[0]


def test_glossaries_alternatives_and_alignment(translator, english, tmp_path):
    word = max(english[0].rstrip(".?").split(), key=len)
    (tmp_path / "terms.csv").write_text(f"en,de\n{word},Kaktus\n")
    from_file = translator.translate(english[0], glossary=tmp_path / "terms.csv")
    assert "Kaktus" in from_file.text
    assert translator.translate(english[0], glossary={word: "Kaktus"}) == from_file
    result = translator.translate(english[0], n_best=3, alignment=True)
    assert [other.score <= result.score for other in result.alternatives] == [True, True]
    assert (
        all(english[0][link.source_begin : link.source_end].strip() for link in result.alignment)
        and result.alignment
    )
    assert translator.translate(english[0], prefixes="Die").text.startswith("Die")


def test_files_and_documents(translator, folder, english, translated, tmp_path):
    result = translator.translate_file(folder / "test.en", tmp_path / "out.de")
    assert result.lines == len(english)
    assert (tmp_path / "out.de").read_text().splitlines() == translated
    page = translator.translate_document(f'<meta charset="latin1"><p>{english[0]}</p><pre>é</pre>', "html")
    assert page.text.endswith(f"<p>{translated[0]}</p><pre>é</pre>")
    assert page.passages[0].source == english[0]


def test_scores_agree_with_the_commands(command, folder, english, german, translated):
    files = ("--source", folder / "test.en", "--target", folder / "test.de")
    printed = command("score", "--model", folder / "en-de", *files).stdout.split()
    scores = verto.Translator(folder / "en-de", precision="float32").score(english, german)
    assert [f"{score.log_probability:.6f}" for score in scores] == printed
    printed = command(
        "evaluate", "--json", "--reference", folder / "test.de", text="\n".join(translated)
    ).stdout
    assert verto.evaluate(translated, [german]).bleu == json.loads(printed)["bleu"] > 0
    assert verto.evaluate(translated, german).chrf == json.loads(printed)["chrf"]
    compared = verto.evaluate(german, german, baseline=[line[:5] for line in german])
    assert compared.p_values["bleu"] < 0.05
    assert (compared.ter, compared.intervals["ter"].high) == (0, 0)


def test_a_list_of_models_is_an_ensemble(folder, english, translated):
    twice = verto.Translator([folder / "en-de", folder / "en-de"])
    assert [result.text for result in twice.translate(english[:5])] == translated[:5]


def test_errors_carry_their_diagnostics(translator, folder):
    with pytest.raises(verto.Error, match="has the target language de") as raised:
        verto.Translator(folder / "en-de", target_language="fr")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.code, copy.diagnostics) == ("unknown-language", raised.value.diagnostics)
    with pytest.raises(verto.Error, match="line-count-mismatch"):
        verto.evaluate(["a", "b"], [["a"], ["b"]])
    with pytest.raises(TypeError, match=r"texts\[1\] is NoneType"):
        translator.translate(["a", None])
    with pytest.raises(TypeError, match="did you mean 'beam'"):
        translator.translate("a", beam_size=4)
    with pytest.raises(TypeError, match="beam cannot be 'wide'"):
        translator.translate("a", beam="wide")


def test_warnings_point_at_the_caller_and_can_be_made_errors(translator):
    with pytest.warns(verto.DiagnosticWarning) as caught:
        translator.translate("dog \udcff")
    assert (caught[0].message.diagnostic.code, caught[0].filename) == ("invalid-text", __file__)
    with warnings.catch_warnings(action="error"), pytest.raises(verto.DiagnosticWarning):
        translator.translate("dog \udcff")


def test_check_gives_the_plan_or_every_problem(command, folder, tmp_path):
    config, run_dir = folder / "en-de.yaml", tmp_path / "a: run #1"
    plan = verto.check(config, {"run_dir": run_dir, "allow": ["overfitting"], "train.weight_decay": 1e-7})
    assert (
        str(plan).strip()
        and plan.details.keys() == json.loads(command("check", config, "--json").stdout)["plan"].keys()
    )
    assert not run_dir.exists()
    with pytest.raises(verto.Error) as raised:
        verto.check(config, {"train.epoch": 3, "model.widht": 8})
    assert [found.code for found in raised.value.diagnostics] == ["unknown-key"] * 2


def test_training_saves_on_ctrl_c_and_resumes(folder, tmp_path, capsys):
    config, settings = folder / "en-de.yaml", {"run_dir": tmp_path / "a: run #1", "train.max_steps": 30}
    asked = itertools.count()
    with pytest.raises(KeyboardInterrupt):
        verto.train(
            config, settings, should_stop=lambda: next(asked) == 10 and signal.raise_signal(signal.SIGINT)
        )
    assert list((settings["run_dir"] / "checkpoints").glob("step-*"))
    assert verto.train(config, settings) == verto.TrainResult(True, 30, settings["run_dir"] / "model")
    assert "resum" in capsys.readouterr().err.lower()


def test_python_exits_quietly_while_a_daemon_thread_translates(folder, english):
    program = f"""
import threading, verto
translator = verto.Translator({str(folder / "en-de")!r})
started = threading.Event()
options = dict(progress=lambda *_: started.set())
threading.Thread(target=translator.translate, args=({english!r} * 1000,), kwargs=options, daemon=True).start()
started.wait()
"""
    result = subprocess.run([sys.executable], input=program, capture_output=True, encoding="utf-8")
    assert (result.returncode, result.stderr) == (0, "")
