"""Other programs read what Verto makes of a document with t5-small, and Verto reads what they write."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import docx
import openpyxl
import pytest
from huggingface_hub import snapshot_download
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def translate(verto, tmp_path_factory):
    model = tmp_path_factory.mktemp("documents") / "t5-small"
    published = snapshot_download("google-t5/t5-small", allow_patterns=["*.json", "model.safetensors"])
    verto("import", "--from", "huggingface", published, "-o", model)
    assert json.loads((model / "model.json").read_bytes())["alignment_heads"]

    def run(*flags, text=""):
        return verto("translate", "--model", model, "--target-language", "de", *flags, text=text).stdout

    return run


def test_tags_terms_and_placeholders_land_where_they_belong(translate, tmp_path):
    lines = translate(text="I have <b>read</b> the <i>red book</i> of %s.\n").splitlines()
    assert lines == ["Ich habe das <i>rote Buch</i> von %s <b>gelesen</b>."]
    (tmp_path / "terms.csv").write_text("en,de\nfolder,Mappe\n")
    assert "Mappe" in translate("--glossary", tmp_path / "terms.csv", text="Open the folders.\n")


def outline_of(markdown):
    """Its blocks in order, and all that each holds but for words."""
    outline = []
    for token in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown):
        inlines = [
            (child.type, child.content, child.attrs.get("href"))
            for child in token.children or []
            if child.type not in ("text", "softbreak", "image")
        ]
        outline.append((token.type, token.markup, "" if token.children else token.content, Counter(inlines)))
    return outline


@pytest.mark.parametrize("page", ["recipes/README.md", "docs/installing.md"])
def test_markdown_keeps_its_structure(page, translate):
    source = (ROOT / page).read_text()
    translated = translate("-i", ROOT / page, "--beam", 1)
    assert outline_of(translated) == outline_of(source)
    assert len(re.findall(r"\b(?:der|die|und)\b", translated)) > 10


def test_gettext_accepts_a_translated_template(translate, tmp_path):
    programs = Path(sys.executable).parent
    (tmp_path / "main.c").write_text(r"""
printf(gettext("Cannot open %s: error %d\n"), name, code);
printf(ngettext("Deleted one file of %2$s", "Deleted %1$d files of %2$s", n), n, name);
printf(gettext("\nUsage: %s [OPTION]...\n  -q, --quiet   write 100%% less, even\n"
               "                on errors\n"), name);
puts(pgettext("menu", "Say \"yes\" to fifty percent"));
""")
    subprocess.run([programs / "xgettext", "main.c", "-o", "app.pot"], cwd=tmp_path, check=True)
    translate("-i", tmp_path / "app.pot", "-o", tmp_path / "de.po")
    command = [programs / "msgfmt", "--check", "--use-fuzzy", "--statistics", "de.po"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert report.returncode == 0, report.stderr
    assert "4 fuzzy" in report.stderr


def test_a_word_document_keeps_its_styles(translate, tmp_path):
    document = docx.Document()
    document.add_heading("The weather", 1)
    paragraph = document.add_paragraph("We have ")
    paragraph.add_run("seen").bold = True
    paragraph.add_run(" the house & the garden.")
    document.add_table(1, 1).cell(0, 0).text = "Good morning"
    document.save(tmp_path / "en.docx")

    translate("-i", tmp_path / "en.docx", "-o", tmp_path / "de.docx")
    result = docx.Document(tmp_path / "de.docx")
    assert (result.paragraphs[0].text, result.paragraphs[0].style.name) == ("Wetter", "Heading 1")
    assert [run.text for run in result.paragraphs[1].runs if run.bold] == ["gesehen"]
    assert result.tables[0].cell(0, 0).text == "Guten Morgen"


def test_a_workbook_is_a_memory(translate, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Id", "German", "English"], [1, "Grüß\nGott & <du>", "Good morning"], [2, None, "Hello"]]:
        book.active.append(row)
    book.save(tmp_path / "memory.xlsx")
    assert translate("--memory", tmp_path / "memory.xlsx", text="Good morning\n") == "Grüß Gott & <du>\n"
