import zipfile
from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path):
    """Writes a file. With no text, it is a small brain."""

    def write(path, text=None, *, brain="Guard", actions="wait, flee"):
        rules = f"brain {brain}\ninput near: bool\naction {actions}\ndecide:\n    if near: flee\n    wait\n"
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(rules if text is None else text, "utf-8")
        return tmp_path / path

    return write


@pytest.fixture
def contents(tmp_path):
    def read(folder="."):
        paths = (tmp_path / folder).rglob("*")
        return {p.relative_to(tmp_path / folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}

    return read


@pytest.fixture
def passes(cli):
    def run(command):
        result = cli(*command.split())
        assert result.exit_code == 0, result.output
        return result.output.replace("\\", "/")

    return run


@pytest.fixture
def refuses(cli, contents):
    """Runs a command that must fail, and change nothing."""

    def run(command):
        before = contents()
        result = cli(*command.split())
        assert result.exit_code == 1, result.output
        assert contents() == before
        return result.output.replace("\\", "/")

    return run


@pytest.fixture
def version1(tmp_path):
    """guard.tgen and orc.tgen, their kits in Assets/Brains, and the guard's other targets and pictures."""
    with zipfile.ZipFile(Path(__file__).with_name("samples") / "built-version1.zip") as archive:
        archive.extractall(tmp_path)
