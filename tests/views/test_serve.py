"""`show --serve`, on a server that each test starts for itself."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

import pytest

from tests.strategies import random_brain
from tests.views.samples import GUARD, record_play
from tests.views.test_replay import SHORT
from treegen.api.following import Follower
from treegen.api.replaying import GrowingRecording
from treegen.api.showing import Sources
from treegen.tables import ReadOptions
from treegen.views.page.rendering import render
from treegen.views.page.server import Server
from treegen.views.pictures.view import view_of


@pytest.fixture
def serve(cli):
    servers = []

    def start(rules, replay=None):
        servers.append(Server(Follower(Sources(rules, None, replay, None, 0, ReadOptions()), print)))
        Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def fetched(port, path, host=None):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("GET", path, headers={"Host": host} if host else {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def shows(page, selector, text):
    page.locator(selector, has_text=text).wait_for(timeout=10_000)
    return True


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def test_the_command_prints_its_address_and_writes_nothing(cli, examples):
    before = sorted(Path().rglob("*"))
    command = [sys.executable, "-m", "treegen", "show", Path("guard.tgen").resolve(), "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=examples.parent) as process:
        try:
            host, _, port = process.stdout.readline().rstrip("/\n").rpartition(":")
            status, text = fetched(int(port), "/")
        finally:
            process.terminate()
    assert (host, status, "<h1>Guard</h1>" in text) == ("http://127.0.0.1", 200, True)
    assert sorted(Path().rglob("*")) == before


def test_it_serves_only_its_page_and_only_to_its_own_name(serve):
    port = serve("guard.tgen").port
    assert [fetched(port, path)[0] for path in ("/", "/changes", "/guard.tgen", "/../ranger.csv")] == [
        200,
        200,
        404,
        404,
    ]
    assert fetched(port, "/", f"localhost:{port}")[0] == 200
    for path in ("/", "/changes"):
        status, text = fetched(port, path, f"example.invalid:{port}")
        assert (status, "Guard" in text) == (403, False)


def test_a_port_in_use_gets_a_message(cli, serve):
    assert (
        "cannot listen on port"
        in cli("show", "guard.tgen", "--serve", "--port", serve("guard.tgen").port).stderr
    )


def test_the_page_follows_the_rules_and_keeps_the_last_good_picture(serve, visit):
    Path("limits.tgen").write_text("let limit = 25\n")
    Path("guard.tgen").write_text(GUARD.replace("< flee_below", "< limit") + 'include "limits.tgen"\n')
    page = visit(serve("guard.tgen").address)
    page.get_by_role("slider", name="health").fill("30")
    assert shows(page, "#decision", "patrol")
    Path("limits.tgen").write_text("let limit = 35 +\n")
    assert shows(page, "#problem", "limits.tgen:1")
    page.reload()
    assert shows(page, "#problem", "limits.tgen:1") and shows(page, "#decision", "patrol")
    Path("limits.tgen").write_text("let limit = 35.5\n")
    assert shows(page, "#decision", "flee")
    assert (page.is_hidden("#problem"), page.get_by_role("slider", name="health").input_value()) == (
        True,
        "30",
    )


def test_the_page_waits_for_a_recording_and_follows_it(serve, visit):
    Path("plays").mkdir()
    page = visit(serve("guard.tgen", "plays").address)
    assert shows(page, "#problem", "no recording in this folder yet")
    lines = SHORT.splitlines(keepends=True)
    append("plays/guard-001.csv", "".join(lines[:3]) + lines[3][:9])
    assert shows(page, "#clock", "decision 1 of 1")
    append("plays/guard-001.csv", lines[3][9:] + lines[4])
    assert shows(page, "#clock", "decision 3 of 3") and shows(page, "#decision", "investigate")
    page.click("#back")
    append("plays/guard-001.csv", "".join(lines[5:]))
    assert shows(page, "#clock", "decision 2 of 5")
    assert page.locator("#npc option").all_text_contents() == ["a (5)", "b (2)"]
    page.reload()
    assert shows(page, "#clock", "decision 2 of 5")
    append("plays/guard-002.csv", "".join(lines[:2]))
    assert shows(page, "#clock", "decision 1 of 1")


def test_only_new_rows_are_sent_until_the_file_is_replaced(serve):
    Path("play.csv").write_text(SHORT)
    port = serve("guard.tgen", "play.csv").port

    def changes(version=""):
        return json.loads(fetched(port, f"/changes?version={version}&rows=7")[1])

    version = changes()["version"]
    append("play.csv", "a,1,,,30,0,false,,quiet,,flee\n")
    assert [batch["size"] for batch in changes(version)["batches"]] == [1]
    append("play.csv", "a,1,,,30,0.5,false,,quiet,,flee\n")
    assert "play.csv:10: error" in changes(version)["error"]
    Path("play.csv").write_text(SHORT.replace(",40,", ",41,") + "b,1,,,55,0,false,,quiet,,flee\n" * 3)
    assert (changes(version)["version"] != version, changes()["error"]) == (True, "")


@pytest.mark.parametrize("seed", range(200, 204))
def test_a_recording_that_is_read_a_row_at_a_time_replays_exactly(visit, tmp_path, seed):
    brain, path = random_brain(seed), tmp_path / "growing.csv"
    with open(record_play(brain, tmp_path, seed, size=12, npcs=1)[0], "rb") as file:
        header, first, *lines = file
    path.write_bytes(header + first)
    recording = GrowingRecording(brain, str(path), Sources("", None, str(path), None, 0, ReadOptions()))
    for line in lines:
        path.write_bytes(path.read_bytes() + line)
        assert recording.read_on()
    page = visit(render(view_of(brain), batches=recording.batches))
    assert shows(page, "#agreement", "Decides as recorded") and shows(page, "#clock", "of 12")
