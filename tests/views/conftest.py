import os
import shutil
from pathlib import Path

import pytest

from tests.views.samples import GUARD, HEALER, RANGER, RANGER_ROWS

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@pytest.fixture
def cli(cli):
    files = {"guard.tgen": GUARD, "healer.tgen": HEALER, "ranger.tgen": RANGER, "ranger.csv": RANGER_ROWS}
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    return cli


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*_OFFLINE.split(), "--no-first-run"])


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page(viewport={"width": 1366, "height": 768})


@pytest.fixture
def visit(tab, tmp_path):
    """Opens an address, or some text as a local file. A script error or a stray request fails the test."""
    faults, allowed = [], []
    listeners = {
        "pageerror": lambda failure: faults.append(failure),
        "request": lambda request: request.url.startswith(tuple(allowed)) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(text):
        if not text.startswith("http://"):
            path = tmp_path / f"visited-{len(allowed)}.html"
            path.write_text(text, encoding="utf-8")
            text = path.as_uri()
        allowed.append(text)
        tab.goto(text)
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1366, "height": 768})
    assert not faults
