"""The manual's rule files work, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from treegen.cli import COMMANDS, treegen

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BRAINS = {
    f"{page.name}:{name[1]}:{position}": block
    for page in PAGES
    for position, block in enumerate(re.findall(r"(?s)```tgen\n(.*?)\n```", page.read_text("utf-8")))
    if (name := re.search(r"(?m)^brain (\S+)", block))
}


@pytest.mark.parametrize("name", BRAINS)
def test_each_brain_in_the_manual_passes_its_tests_and_checks(cli, tmp_path, name):
    (tmp_path / "rules.tgen").write_text(BRAINS[name], "utf-8")
    for command in ["check", *["test"] * ("\ntest " in BRAINS[name])]:
        result = cli(command, "rules.tgen")
        assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_readme_shows_the_brain_and_the_commands_that_ci_runs():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert (ROOT / "examples/watch.tgen").read_text("utf-8") in readme
    commands = re.findall(r"(?s)```sh\n(.*?)\n```", readme)
    assert len(commands) == 2 and set(commands) <= set((ROOT / ".ci/run").read_text("utf-8").splitlines())


def test_no_summary_is_cut_off_in_an_80_column_terminal():
    shown = CliRunner().invoke(treegen, ["--help"], terminal_width=78)  # click leaves a margin of two
    summaries = shown.stdout.split("Commands:\n")[1].splitlines()
    assert len(summaries) == len(COMMANDS)
    assert [each for each in summaries if each.endswith("...")] == []
