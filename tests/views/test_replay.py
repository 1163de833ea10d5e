"""A recording replays exactly: in `predict`, `eval`, `diff`, `explain` and on the page."""

import csv
import re
from dataclasses import replace
from pathlib import Path

import pytest

from tests.strategies import random_brain
from tests.views.samples import GUARD, HEALER, HOSTILE, named_with, record_play
from treegen.api.explaining import recorded_row
from treegen.api.prediction import decide_rows
from treegen.api.showing import FORMATS, Sources
from treegen.check.testing import run_tests
from treegen.language import parse, print_brain
from treegen.tables import ReadOptions, read_table

SHORT = """\
_run,_dt,_memory,_params,health,ammo,sees_player,distance,noise,speed,action
a,0,"{""seed"":1,""current"":""flee"",""elapsed"":0}",{},40,0,false,,quiet,,flee
b,0,,"{""flee_below"":60}",50,0,false,,quiet,,flee
a,1,,,50,0,false,,gunshot,5,investigate
a,1,,,50,0,false,,quiet,5,investigate
b,1,,,55,0,false,,quiet,,flee
a,1,,,20,0,false,,quiet,,flee
a,1,,,30,0,false,,quiet,,flee
"""


def replay_page(brain, path):
    return FORMATS[".html"](
        Sources("", None, str(path), None, 0, ReadOptions()).picture(brain, with_report=True)
    )


@pytest.fixture
def short(tmp_path):
    (tmp_path / "short.csv").write_text(SHORT)
    return tmp_path / "short.csv"


@pytest.mark.parametrize("seed", range(12))
def test_random_play_replays_exactly(visit, tmp_path, seed):
    brain = random_brain(seed)
    path, rules = record_play(brain, tmp_path, seed)
    assert decide_rows(brain, read_table(path, brain=brain))[0].rule.tolist() == rules
    for row in (0, 31, 59):
        situation, heading = recorded_row(brain, path, ReadOptions(), row)
        assert (situation.trace().rule.number, heading.count("\n")) == (rules[row], 2)
    page = visit(replay_page(brain, path))
    page.wait_for_function("!document.getElementById('agreement').textContent.includes('…')")
    assert page.text_content("#agreement") == "Decides as recorded"
    on_page = page.evaluate(
        "[...recording.lives.values()].flatMap((each) =>"
        " each.rows.map(({ row }, at) => [row, decide(each.at(at), each.memoryBefore(at)).rule]))"
    )
    assert [rule for _, rule in sorted(on_page)] == rules
    copied = page.evaluate("moveTo(3), testText(life, index, trace.decision)")
    assert not run_tests(parse(print_brain(replace(brain, tests=())) + copied)).failures


def test_every_command_replays_the_seed_the_params_and_the_states(cli):
    path, rules = record_play(parse(HEALER), "play", 0, size=300)
    predicted = csv.DictReader(cli("predict", "healer.tgen", path).stdout.splitlines())
    assert [int(row["rule"]) for row in predicted] == rules
    assert "100.0%" in cli("eval", "healer.tgen", path, "--target", "action").stdout
    assert cli("show", "healer.tgen", "--replay", "play", "-o", "x.html").exit_code == 0


def test_diff_sees_the_recorded_memory(cli, short):
    Path("new.tgen").write_text(GUARD.replace("health < 45", "health < 35"))
    assert re.findall(r"short.csv:(\d+)", cli("diff", "guard.tgen", "new.tgen", "--data", short).stdout) == [
        "2"
    ]


def test_a_recorder_never_overwrites_and_its_labels_stay_text(tmp_path):
    brain = parse(named_with(["=1+1", "a,b", *HOSTILE]))
    paths = [record_play(brain, tmp_path, 0)[0] for _ in range(2)]
    assert len(set(paths)) == 2
    with open(paths[0], encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "a,b", *HOSTILE} <= cells
    assert "=1+1" not in cells


def test_explain_gives_kept_arguments_and_says_where_a_row_differs(cli, short):
    assert (
        "\n\nDecision: investigate(speed: 5)  (rule 2"
        in cli("explain", "guard.tgen", "--data", short, "--row", 4).stdout
    )
    Path("guard.tgen").write_text(GUARD.replace("speed: 5", "speed: 6"))
    text = cli("explain", "guard.tgen", "--data", short, "--row", 4).stdout
    assert (
        "The recording has investigate(speed: 5) here, but these rules decide investigate(speed: 6).\n"
        in text
    )


def test_an_old_recording_opens_and_its_missing_seed_is_named(cli):
    Path("old.csv").write_text(
        "_run,_dt,health,ammo,sees_player,distance,noise,action\n0,0,90,0,false,,quiet,smoke\n"
    )
    assert "holds no seed" in cli("explain", "guard.tgen", "--data", "old.csv", "--row", 1).stdout
    assert cli("show", "guard.tgen", "--replay", "old.csv", "-o", "x.html").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (":60}", ":60", "short.csv:3: error: column _params must hold a flat JSON object"),
        (
            ":60}",
            ":true}",
            "short.csv:3: error: param flee_below is declared as float, but was recorded as true",
        ),
        (":1,", ":null,", "short.csv:2: error: the seed in column _memory must be a whole number"),
        (":1,", ":[1],", "short.csv:2: error: column _memory"),
    ],
)
def test_a_damaged_cell_is_located(cli, short, old, new, message):
    short.write_text(SHORT.replace(old, new))
    assert message in cli("predict", "guard.tgen", short).stderr


def test_stepping_jumping_and_changing_a_value(visit, short):
    page = visit(replay_page(parse(GUARD), short))
    assert page.locator("#npc option").all_text_contents() == ["a (5)", "b (2)"]
    seen = []
    for key in "].],[":
        page.keyboard.press(key)
        seen.append((page.text_content("#decision")[:4], page.text_content("#clock")[-1]))
    assert seen == [("inve", "3"), ("inve", "4"), ("flee", "6"), ("inve", "4"), ("inve", "3")]
    page.keyboard.press("]")
    page.get_by_role("slider", name="health").fill("90")
    assert page.text_content("#decision") == "investigate(speed: 5)"
    assert (page.text_content("#remark"), page.text_content("#agreement")) == (
        "Recorded: flee",
        "2 decisions differ",
    )
    page.wait_for_function("decodeURIComponent(location.hash).includes('90')")
    page.reload()
    assert page.text_content("#remark") == "Recorded: flee"
    page.click("#reset")
    assert page.text_content("#agreement") == "Decides as recorded"
    page.select_option("#npc", "b")
    assert page.get_by_role("textbox", name="flee_below").input_value() == "60"


def test_edited_rules_mark_each_moment_that_now_decides_otherwise(visit, short):
    page = visit(replay_page(parse(GUARD.replace("elapsed < 3", "elapsed < 1")), short))
    assert page.locator("#npc option").all_text_contents() == ["a (5, 1 different)", "b (2)"]
    page.keyboard.press("n")
    assert page.text_content("#remark") == "Recorded: investigate(speed: 5)"
    assert page.text_content("#clock").endswith("row 4")


def test_any_moment_of_a_long_life_has_its_memory(visit, tmp_path):
    brain = parse(HEALER)
    path, rules = record_play(brain, tmp_path, 1, size=1000, npcs=1)
    page = visit(replay_page(brain, path))
    for moment in (999, 127, 128, 640, 0):
        page.fill("#moment", str(moment))
        assert page.text_content("#place").startswith(f"rule {rules[moment]},")
        assert page.is_hidden("#remark")
