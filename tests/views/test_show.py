import html
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import treegen
from tests.views.samples import GUARD, HOSTILE, balanced, named_with
from treegen.api import showing
from treegen.language import parse
from treegen.views.pictures import terminal

WITH_ROWS = ("ranger.tgen", "--data", "ranger.csv", "--target", "did")


def drawn(text, suffix):
    return showing.FORMATS[suffix](showing.picture_of(parse(text)))


def test_the_terminal_tree(cli):
    assert cli("show", "guard.tgen").stdout.splitlines() == [
        "Guard  8 rules",
        "├─ if hurt → flee",
        "├─ else if sees_player → tree combat",
        "│  ├─ if since(raise_alarm) > 30 → raise_alarm",
        "│  ├─ else if ammo > 0 and distance <= 12 → attack",
        "│  └─ else → go to A",
        "├─ else (A) if current == investigate and elapsed < 3 → keep",
        "├─ else match noise",
        "│  ├─ gunshot → investigate(speed: 5)",
        "│  └─ footsteps → investigate(speed: 1.5)",
        "└─ else choose every 4",
        "   ├─ 90% → patrol",
        "   └─ 10% → smoke",
    ]


def test_the_terminal_tree_with_rows(cli):
    result = cli("show", *WITH_ROWS)
    assert result.stdout.splitlines() == [
        "Ranger  4 rules, 6 rows by did",
        "├─ if gap < 5                4 rows",
        "│  ├─ if armed → shoot       3 rows  shoot (2), run (1)",
        "│  └─ else → run             1 row   run (1)",
        "├─ else if gap > 1000 → run  0 rows",
        "└─ else → wait               2 rows  wait (1), shoot (1)",
    ]
    assert "1 row with no 'did'" in result.stderr


def test_colour_only_adds_to_the_text(cli):
    coloured = cli("show", "guard.tgen", "--color").stdout
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == cli("show", "guard.tgen").stdout != coloured


def test_a_console_without_box_signs_gets_ascii():
    assert terminal.render(showing.picture_of(parse(GUARD)).view, encoding="cp1252").isascii()


def test_a_name_cannot_steer_the_terminal():
    view = showing.picture_of(parse(named_with(["a", "\x1b[2J\r\u202e"]))).view
    assert r"→ \u001b[2J\r\u202e" in terminal.render(view)


@pytest.mark.parametrize("suffix", showing.FORMATS)
def test_every_format_shows_rows_and_mixes(cli, suffix):
    assert cli("show", *WITH_ROWS, "-o", f"out{suffix}").exit_code == 0
    text = Path(f"out{suffix}").read_text(encoding="utf-8")
    assert "shoot (2), run (1)" in text
    assert re.search(r"yes(\\n|<br>|<\\?/text>.{0,200}>)4\b", text)


@pytest.mark.parametrize("suffix", showing.FORMATS)
def test_behaviour_json_is_drawn_as_its_rules_are(cli, suffix):
    cli("build", "guard.tgen", "--to", "json", "-o", ".")
    cli("show", "guard.tgen", "-o", f"a{suffix}")
    cli("show", "guard.json", "-o", f"b{suffix}")
    assert Path(f"a{suffix}").read_bytes() == Path(f"b{suffix}").read_bytes()


@pytest.mark.parametrize("suffix", showing.FORMATS)
def test_only_its_own_files_are_overwritten(cli, suffix):
    mine = Path(f"README{suffix}")
    mine.write_text("mine")
    refused = cli("show", "guard.tgen", "-o", mine)
    assert (refused.exit_code, mine.read_text()) == (1, "mine")
    assert cli("show", "guard.tgen", "-o", mine, "--force").exit_code == 0
    assert cli("show", "ranger.tgen", "-o", mine).exit_code == 0
    assert "Ranger" in mine.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["guard.tgen", "-o", "x.png"], 2, ".html, .svg, .dot, .md"),
        (["ranger.tgen", "--target", "did"], 2, "--data and --target"),
        (["ranger.tgen", "--data", "ranger.csv", "--target", "dud"], 1, "did you mean 'did'"),
        (["ranger.tgen", "--replay", "ranger.csv"], 2, "needs a page"),
        (["ranger.tgen", "--serve", "-o", "x.html"], 2, "writes nothing"),
        (["none.tgen", "--serve"], 1, "none.tgen"),
        (["none.tgen"], 1, "none.tgen"),
    ],
)
def test_mistakes(cli, arguments, status, message):
    result = cli("show", *arguments)
    assert result.exit_code == status
    assert message in result.stderr


def test_labels_stay_text_in_svg():
    root = ElementTree.fromstring(drawn(named_with([*HOSTILE, "a\x00\ufffe"]), ".svg"))
    assert {each.tag.partition("}")[2] for each in root.iter()} == {
        "svg",
        "title",
        "g",
        "rect",
        "path",
        "text",
    }
    leaves = root.findall(".//{*}g[@class='node result']")
    shown = [" ".join(text.text for text in leaf.findall("{*}g[2]//{*}text")) for leaf in leaves]
    assert shown == [*HOSTILE, r"a\u0000\ufffe"]


def test_labels_stay_text_in_dot():
    strings = re.findall(
        r'^ +n\d+ \[label="((?:[^"\\]|\\.)*)" style', drawn(named_with(HOSTILE), ".dot"), re.M
    )
    assert [html.unescape(re.sub(r"\\(.)", r"\1", each)) for each in strings[2:]] == HOSTILE


def test_labels_stay_text_in_mermaid():
    text = drawn(named_with(HOSTILE), ".md")
    strings = re.findall(r'^ +n\d+\(\["([^"<>`*$:&\\]*)"\]\)$', text, re.M)
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), each) for each in strings[1:]] == HOSTILE
    assert text.count("`") == 6
    assert "<script" not in text


def test_a_large_brain_is_cut_into_diagrams_that_mermaid_accepts():
    diagrams = re.findall(r"```mermaid(.*?)```", drawn(balanced(600), ".md"), re.S)
    assert all(len(each) < 50_000 and each.count("->") <= 500 for each in diagrams)
    assert sum(each.count(" -->") for each in diagrams) == 2 * 600 - 1
    for diagram in diagrams:
        for node, part in re.findall(r'after_(\w+)\(\["see part (\d+)"', diagram):
            assert f" {node} -->" in diagrams[int(part) - 1]


def test_a_notebook_drawing_shares_nothing_with_its_neighbours(cli):
    root = ElementTree.fromstring(treegen.load("guard.tgen")._repr_svg_())
    assert "raise_alarm" in root.itertext()
    assert not [each for each in root.iter() if "id" in each.attrib or each.tag.endswith("style")]


def test_drawing_without_a_table_loads_no_numpy(examples, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "treegen", "show", examples / "guard.tgen"]
    result = subprocess.run([*command, "-o", tmp_path / "x.html"], capture_output=True, text=True, check=True)
    assert "page.rendering" in result.stderr
    assert "numpy" not in result.stderr
