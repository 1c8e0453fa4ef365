"""LibreTranslate's calls, from real clients."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from libretranslatepy import LibreTranslateAPI
from prometheus_client.parser import text_string_to_metric_families

PAIR = {"source": "en", "target": "de"}


def translate(url, **fields):
    response = requests.post(f"{url}/translate", json=PAIR | fields)
    assert response.status_code == 200, response.text
    return response.json()


def test_libretranslatepy_works_unchanged(url, english, german, translated):
    client = LibreTranslateAPI(url + "/")
    assert client.translate(english[0], "en", "de") == translated[0]
    assert client.translate("\n".join(english), "auto", "de") == "\n".join(translated)
    assert client.detect(german[0])[0]["language"] == "de"
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": ["en"]},
    ]


def test_schemathesis_finds_no_failure(url, tmp_path):
    arguments = ["run", f"{url}/spec", "--url", url, "--seed=1"]
    program = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"]
    result = subprocess.run([*program, *arguments], capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("manner", ["json", "data", "params", "files", "get"])
def test_parameters_come_in_any_manner(url, manner, english, translated):
    fields = {
        "q": english[0],
        "source": "EN",
        "target": "de-DE",
        "api_key": "",
        "format": "text",
        "alternatives": "0",
    }
    if manner == "files":
        fields = {name: (None, value) for name, value in fields.items()}
    method, manner = ("GET", "params") if manner == "get" else ("POST", manner)
    assert requests.request(method, f"{url}/translate", **{manner: fields}).json() == {
        "translatedText": translated[0]
    }


def test_a_list_makes_every_field_a_list(url, english, german, translated):
    answer = translate(url, q=[english[0], german[1], "", "😀"], source="auto", alternatives=2, api_key=None)
    assert answer["translatedText"] == [translated[0], german[1], "", "😀"]
    assert [found["language"] for found in answer["detectedLanguage"][:2]] == ["en", "de"]
    assert list(map(len, answer["alternatives"])) == [2, 0, 0, 0]
    assert translated[0] not in answer["alternatives"][0]


def test_html_keeps_its_markup(url, english, translated):
    pages = [f'<p class="a">{line}</p><script>a < b</script>' for line in english[:20]]
    answer = translate(url, q=pages, format="html", source="auto", alternatives=1)
    assert answer["translatedText"] == [
        f'<p class="a">{line}</p><script>a < b</script>' for line in translated[:20]
    ]
    assert answer["alternatives"] == [[]] * 20


def test_a_review_of_html_lists_its_passages(url, english):
    answer = translate(
        url, q=f"<p>{english[0]}</p><p>The dog sees 4711 cats.</p>", format="html", review=True
    )
    assert [bool(passage["flaggedSentences"]) for passage in answer["passages"]] == [False, True]


def test_many_clients_each_get_their_own_answer(url, english, translated):
    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(lambda line: translate(url, q=line)["translatedText"], english)) == translated


def test_a_requests_glossary_overrules_the_servers(serve, english, tmp_path):
    word = max(english[0].rstrip(".?").split(), key=len)
    (tmp_path / "terms.csv").write_text(f"en,de\n{word},Kaktus\n")
    with serve("--glossary", tmp_path / "terms.csv") as server:
        assert "aktus" in translate(server.url, q=english[0])["translatedText"]
        assert word in translate(server.url, q="Kaktus", source="de", target="en")["translatedText"].lower()
        assert "ulpe" in translate(server.url, q=english[0], glossary={word: "Tulpe"})["translatedText"]
        assert "aktus" in translate(server.url, q=english[0])["translatedText"]


def test_a_file_comes_back_under_a_random_address(url, english, translated):
    upload = {
        "file": (
            '../böse"a=b;c.SRT',
            f"1\r\n00:00:01,000 --> 00:00:09,000\r\n{english[0]}\r\n".encode("utf-16"),
        )
    }
    fields = {"source": "auto", "target": "de"}
    addresses = [
        requests.post(f"{url}/translate_file", files=upload, data=fields).json()["translatedFileUrl"]
        for _ in "ab"
    ]
    assert addresses[0] != addresses[1] and addresses[0].startswith(f"{url}/download_file/")
    fetched = requests.get(addresses[0])
    assert fetched.content.decode("utf-8-sig").split()[4:] == translated[0].split()
    assert (
        fetched.headers["Content-Disposition"] == "attachment; filename*=UTF-8''b%C3%B6se%22a%3Db%3Bc.de.srt"
    )
    assert requests.get(f"{url}/download_file/{'0' * 32}.srt").status_code == 404


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"q": ""}, "missing q"),
        ({"q": 5}, "q must be a text"),
        ({"q": ["a", None]}, "q must be"),
        ({"source": None}, "missing source"),
        ({"target": "fr"}, "fr is not supported"),
        ({"format": "pdf"}, "pdf format is not supported"),
        ({"alternatives": -1}, "alternatives must be"),
        ({"glossary": ["a"]}, "glossary must be"),
        ({"glossary": {"a": "b" * 201}}, "at most 200 characters"),
        ({"q": "a" * 100_001}, "exceeds text limit"),
    ],
)
def test_a_bad_request_is_told_why(url, fields, words):
    response = requests.post(f"{url}/translate", json=PAIR | {"q": "a"} | fields)
    assert response.status_code == 400
    assert words in response.json()["error"]


def test_bad_bodies_and_files_are_told_why(url):
    def refusal(path, **request):
        response = requests.post(url + path, **request)
        assert 400 <= response.status_code < 500
        return response.json()["error"]

    assert "JSON object" in refusal("/translate", data="[" * 50, headers={"Content-Type": "application/json"})
    assert "smaller" in refusal(
        "/translate", data="[" * 1_000_000, headers={"Content-Type": "application/json"}
    )
    assert "UTF-8" in refusal("/translate", data=b"source=en&target=de&q=caf%E9")
    assert "format not supported" in refusal("/translate_file", data=PAIR, files={"file": ("a.pdf", "%PDF")})
    assert "131,072 passages" in refusal(
        "/translate_file", data=PAIR, files={"file": ("a.txt", "a\n" * 200_000)}
    )
    assert "a.docx cannot be read" in refusal(
        "/translate_file", data=PAIR, files={"file": ("a.docx", "no zip")}
    )


def test_prometheus_reads_the_metrics(url, english):
    def samples():
        families = text_string_to_metric_families(requests.get(f"{url}/metrics").text)
        return {
            (each.name, *each.labels.values()): each.value for family in families for each in family.samples
        }

    before = samples()
    translate(url, q=english[:3])
    requests.get(f"{url}/private-words")
    after = samples()
    assert after["verto_texts_total",] - before["verto_texts_total",] == 3
    assert after["verto_request_duration_seconds_bucket", "/translate", "+Inf"] >= 1
    assert "private" not in str(after)
