"""Follows each tutorial in an empty folder, as its reader would.

A `console` block holds commands, each after `$ ` and above what it prints, where `...` stands for any lines.
Another block says after its language what to do with a file: `save=`, `add=` to its end, `edit=` by a diff,
or only find the text `in=` it.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
_WITHOUT_PAUSES = (
    "import runpy, sys, time; time.sleep = lambda _: None; runpy.run_path(sys.argv[1], run_name='__main__')"
)
_PROGRAMS = {"treegen": ["-m", "treegen"], "python": ["-c", _WITHOUT_PAUSES]}


def change_file(verb, path, block):
    text = "" if verb == "save" else path.read_text("utf-8")
    if verb == "in":
        assert block in text
    elif verb == "edit":
        lines = block.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        assert text.count(old) == 1, old
        path.write_text(text.replace(old, new), "utf-8")
    else:
        path.write_text(text + block, "utf-8")


def run(command, folder):
    """The exit status, and the lines that are left on the screen."""
    program, *arguments = shlex.split(command)
    ended = subprocess.run(
        [sys.executable, "-B", "-u", *_PROGRAMS[program], *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    lines = ended.stdout.decode().replace(os.sep, "/").removesuffix("\n").split("\n") if ended.stdout else []
    return ended.returncode, "".join(line.rstrip().rpartition("\r")[2] + "\n" for line in lines)


def follow(page, folder):
    for heading, block in re.findall(r"(?ms)^```(.*?)\n(.*?)^```", page):
        if heading != "console":
            verb, name = re.fullmatch(r"\w+ (save|add|edit|in)=(\S+)", heading).groups()
            change_file(verb, folder / name, block)
            continue
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            status, printed = run(command, folder)
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            assert re.fullmatch(pattern, printed), f"`{command}` printed:\n{printed}"
            assert status == (1 if "error:" in shown else 0), f"`{command}` printed:\n{printed}"


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorial*.md")), ids=lambda page: page.name)
def test_each_command_prints_what_the_page_shows(page, tmp_path):
    follow(page.read_text("utf-8"), tmp_path)


@pytest.mark.parametrize(("script", "shown"), [("print(1)", "2"), ("print(1, 2)", "1"), ("1 / 0", "...")])
def test_a_page_that_is_wrong_fails(tmp_path, script, shown):
    with pytest.raises(AssertionError, match="printed"):
        follow(f"```python save=a.py\n{script}\n```\n```console\n$ python a.py\n{shown}\n```\n", tmp_path)
