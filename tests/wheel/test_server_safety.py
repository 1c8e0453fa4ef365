"""Who gets in, and what a client can hold on to."""

import contextlib
import itertools
import json
import re
import signal
import socket
import time

import pytest
import requests

REQUEST = {"q": "The dog.", "source": "en", "target": "de"}


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=60)


def message(fields):
    body = json.dumps(fields).encode()
    return b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


def wait_for_queue(server, length):
    for _ in range(1200):
        if re.search(
            f"^verto_queued_requests {length}$", requests.get(f"{server.url}/metrics").text, re.MULTILINE
        ):
            return
        time.sleep(0.05)
    pytest.fail(f"the queue never held {length}")


def test_what_would_be_unsafe_or_unclear_is_refused_at_the_start(command, folder, url, tmp_path):
    def refusal(*flags):
        return command("serve", "--model", folder / "en-de", *flags, status=2).stderr

    (tmp_path / "keys").write_text("# none yet\n")
    (tmp_path / "terms.tsv").write_text("dog\tHund\n")
    assert "unprotected-server" in refusal("--host", "0.0.0.0")
    assert "holds none" in refusal("--api-key-file", tmp_path / "keys")
    assert "https://example.org" in refusal("--allow-origin", "example.org")
    assert "in use" in refusal("--port", url.rpartition(":")[2])
    assert "never be used" in refusal("--model", folder / "en-de")
    assert "names no languages" in refusal("--model", folder / "de-en", "--glossary", tmp_path / "terms.tsv")


def test_keys_guard_every_call_that_does_work(serve, tmp_path):
    (tmp_path / "keys").write_text("first\r\n second  # the shop\r\n", encoding="utf-16")
    with serve("--api-key-file", tmp_path / "keys") as server:
        for path in ["/translate", "/detect", "/translate_file"]:
            assert requests.post(server.url + path, json=REQUEST).status_code == 400
            wrong = requests.post(server.url + path, json=REQUEST | {"api_key": "firstfirst"})
            assert (wrong.status_code, wrong.json()) == (403, {"error": "Invalid API key"})
        assert requests.post(f"{server.url}/translate", json=REQUEST | {"api_key": "second"}).ok
        assert not requests.get(f"{server.url}/metrics").ok
        assert requests.get(f"{server.url}/metrics", headers={"Authorization": "Bearer first"}).ok
        assert requests.get(f"{server.url}/frontend/settings").json()["keyRequired"]


def test_other_origins_get_nothing_unless_allowed(serve):
    with serve("--allow-origin", "https://Friend.example/") as server:

        def ask(method="POST", **headers):
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            return requests.request(method, f"{server.url}/translate", params=REQUEST, headers=headers)

        assert ask(Origin=server.url).ok
        for refused in [
            ask(Origin="https://stranger.example"),
            ask(Origin="null"),
            ask("OPTIONS", Origin="https://stranger.example"),
            ask("GET", Sec_Fetch_Site="cross-site"),
            ask(Host="rebound.example", Origin="http://rebound.example"),
        ]:
            assert refused.status_code == 403
            assert "Access-Control-Allow-Origin" not in refused.headers
        for allowed in [
            ask(method, Origin="https://friend.example", Sec_Fetch_Site="cross-site")
            for method in ("OPTIONS", "POST")
        ]:
            assert allowed.ok
            assert allowed.headers["Access-Control-Allow-Origin"] == "https://friend.example"


def test_a_large_body_is_refused_before_it_is_sent(serve):
    with serve("--max-body-mb=1") as server:
        with connect(server) as client:
            client.sendall(
                b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n"
            )
            assert client.recv(12) == b"HTTP/1.1 413"
        assert requests.post(f"{server.url}/translate", data=b"q" * 20_000_000).status_code == 413
        assert (
            requests.post(f"{server.url}/translate", data=itertools.repeat(b"q" * 100_000, 30)).status_code
            == 413
        )


def test_a_full_queue_refuses_until_a_client_leaves(serve, english):
    with serve("--max-queue=1") as server:
        with connect(server) as client:
            client.sendall(message(REQUEST | {"q": [" ".join(english)] * 500, "alternatives": 9}))
            wait_for_queue(server, 1)
            refused = requests.post(f"{server.url}/translate", json=REQUEST)
            assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        wait_for_queue(server, 0)
        assert 'status="499"' in requests.get(f"{server.url}/metrics").text
        assert requests.post(f"{server.url}/translate", json=REQUEST).ok


def test_bodies_of_unknown_length_take_only_the_room_that_they_fill(serve):
    with serve() as server, contextlib.ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(connect(server)).sendall(
                b"POST /translate HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nq=\r\n"
            )
        wait_for_queue(server, 20)
        assert requests.post(f"{server.url}/translate", json=REQUEST).ok


def test_idle_and_trickling_connections_are_closed(serve):
    with serve() as server, connect(server) as idle, connect(server) as slow:
        with pytest.raises(ConnectionError):
            for byte in message(REQUEST):
                slow.sendall(bytes([byte]))
                time.sleep(0.5)
        assert idle.recv(1) == b""


def test_sigterm_finishes_the_requests_in_hand_and_no_text_was_logged(serve, english, translated):
    with serve() as server, connect(server) as client:
        whole = message(REQUEST | {"q": english})
        client.sendall(whole[:-1])
        wait_for_queue(server, 1)
        server.process.send_signal(signal.SIGTERM)
        with contextlib.suppress(ConnectionError):
            while True:
                connect(server).close()
                time.sleep(0.02)
        client.sendall(whole[-1:])
        answer = client.makefile("rb").read()
        assert json.loads(answer.partition(b"\r\n\r\n")[2])["translatedText"] == translated
        assert server.process.wait(60) == 0
        assert server.process.stderr.read() == "Stopped, with every request answered\n"
