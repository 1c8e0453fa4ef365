"""The built-in page, in Firefox."""

import os
import shutil
from pathlib import Path

import pytest
import requests
from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    environment = Path(shutil.which("geckodriver")).parents[1]
    options.binary_location = str(environment / "bin/FirefoxApp/firefox")
    libraries = {"LD_LIBRARY_PATH": f"{environment}/bin/FirefoxApp:{environment}/lib"}
    service = webdriver.FirefoxService(str(environment / "bin/geckodriver"), env=os.environ | libraries)
    # The browser's own traffic goes nowhere; loopback is exempt from proxies.
    for name, value in {
        "type": 1,
        "http": "127.0.0.1",
        "http_port": 9,
        "ssl": "127.0.0.1",
        "ssl_port": 9,
    }.items():
        options.set_preference(f"network.proxy.{name}", value)
    with webdriver.Firefox(options, service) as driver:
        yield driver


@pytest.fixture
def part(browser, url):
    """Opens the page, and finds its elements by id."""
    browser.get(url)
    WebDriverWait(browser, 60).until(lambda _: browser.find_element("id", "target").text)
    return lambda name: browser.find_element("id", name)


def wait_for_text(element, text):
    WebDriverWait(element.parent, 60).until(lambda _: text in element.text)


def test_typing_translates_in_the_chosen_direction(browser, part, url, english, german, translated):
    part("text").send_keys(english[0])
    wait_for_text(part("translation"), translated[0])
    part("swap").click()
    assert Select(part("source")).first_selected_option.text == "German"
    Select(part("source")).select_by_value("auto")
    part("text").clear()
    part("text").send_keys(german[1])
    wait_for_text(part("status"), "Read as German")
    loaded = browser.execute_script(
        "return performance.getEntriesByType('resource').map((entry) => entry.name)"
    )
    assert loaded and all(address.startswith(url) for address in loaded)


def test_flagged_sentences_are_marked_and_markup_stays_text(browser, part, english, translated):
    part("text").send_keys(f"😀 {MARKUP}\n{english[0]}\nThe dog sees 4711 cats.")
    wait_for_text(part("translation"), "4711")
    marks = [mark.text for mark in part("translation").find_elements("tag name", "mark")]
    assert marks[-1] == part("translation").text.splitlines()[-1]
    assert translated[0] not in marks
    assert "put back" in part("legend").text
    assert '<img src=x onerror="document.title=1">' in part("translation").text
    assert not browser.find_elements("css selector", "img, b")


def test_a_dropped_file_is_shown_and_can_be_downloaded(browser, part, english, translated):
    browser.execute_script(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[0]], arguments[1]));
        document.dispatchEvent(new DragEvent("drop", {dataTransfer, cancelable: true}));""",
        f"# {english[0]}\n",
        "<img src=x>.md",
    )
    wait_for_text(part("translation"), translated[0])
    assert part("file-name").text == "<img src=x>.md"
    assert requests.get(part("download").get_attribute("href")).content.decode() == f"# {translated[0]}\n"


def test_a_refusal_is_shown(part, tmp_path):
    (tmp_path / "letter.pdf").write_text("%PDF")
    part("file").send_keys(str(tmp_path / "letter.pdf"))
    wait_for_text(part("status"), "file format not supported")
