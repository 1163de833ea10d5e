"""The restaurant of Russell and Norvig, and the creature: trees and figures that are known in advance."""

import json
import re
import runpy
import shlex
from itertools import product
from pathlib import Path

import pytest

import treegen

CREATURE_FLAGS = ("--algorithm", "id3", "--criterion", "gini", "--label-bins=-1,-0.5,0,0.5,1")
ENGLISH = "creature.csv allegiance strength tribe feedback friendly hostile weak medium strong"
CHINESE = "creature_zh.csv 阵营关系 战斗力 部族 玩家反馈 友好 敌对 弱小 中等 强大"


def the_books_answer(patrons, hungry, type, friday):
    if patrons != "Full":
        return "Yes" if patrons == "Some" else "No"
    return "No" if hungry == "No" else {"Italian": "No", "Thai": friday}.get(type, "Yes")


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_the_restaurant_tree_is_the_books(cli, examples, predict, criterion):
    flags = ("--algorithm", "id3", "--criterion", criterion, "-o", "r.tgen")
    assert cli("train", examples / "restaurant.csv", "--target", "WillWait", *flags).exit_code == 0
    cases = list(
        product(
            ["None", "Some", "Full"], ["No", "Yes"], ["French", "Italian", "Burger", "Thai"], ["No", "Yes"]
        )
    )
    columns = dict(zip(["Patrons", "Hungry", "Type", "Friday"], zip(*cases, strict=True), strict=True))
    assert predict("r.tgen", columns) == [the_books_answer(*case) for case in cases]


def test_patrons_gains_0_541_bits(cli, examples):
    result = cli(
        "train", examples / "restaurant.csv", "--target", "WillWait", "--algorithm", "id3", "--trace"
    )
    root = result.stderr.split("At the root: 12 rows, entropy 1.000")[1].split("\n\n")[0]
    assert ["Patrons", "0.459", "0.541"] in [line.split() for line in root.splitlines()]
    assert root.endswith("chosen: Patrons")


@pytest.mark.parametrize("language", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_the_creature(cli, examples, predict, language):
    file, allegiance, strength, tribe, feedback, friendly, hostile, weak, medium, strong = language.split()
    flags = (*CREATURE_FLAGS, "--trace", "--format", "json", "-o", "c.tgen")
    report = json.loads(cli("train", examples / file, "--target", feedback, *flags).stdout)
    root, hostile_branch = report["trace"]
    assert root["impurity"] == pytest.approx(52 / 81)
    after = {each["test"]: each["impurity"] for each in root["candidates"]}
    assert after == pytest.approx({allegiance: 4 / 15, strength: 17 / 54, tribe: 5 / 9})
    assert hostile_branch["impurity"] == pytest.approx(12 / 25)
    asked = {
        allegiance: [friendly, hostile, hostile, hostile],
        strength: [medium, weak, medium, strong],
        tribe: ["BB"] * 4,
    }
    assert predict("c.tgen", asked) == ["-1.0", "0.4", "0.1", "-0.3"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("restaurant", ("--target", "WillWait", "--algorithm", "id3")),
        ("creature", ("--target", "feedback", *CREATURE_FLAGS)),
    ],
)
def test_the_examples_are_as_trained(cli, examples, tmp_path, name, flags):
    """They are also the stored samples of the checksum line, which must still be accepted."""
    committed = (examples / f"{name}.tgen").read_text(encoding="utf-8")
    (tmp_path / f"{name}.tgen").write_text(committed, encoding="utf-8")
    assert cli("train", examples / f"{name}.csv", *flags, "-o", f"{name}.tgen").exit_code == 0
    assert (tmp_path / f"{name}.tgen").read_text(encoding="utf-8") == committed
    assert treegen.load(f"{name}.tgen").name == name.title()


def test_a_python_game_teaches_its_creature(examples):
    _, mistakes = runpy.run_path(str(examples / "learning_creature.py"))["play"]()
    assert mistakes[0] >= 5
    assert mistakes[-2:] == [0, 0]


def test_league_of_legends(cli, public_data, tmp_path):
    games = public_data / "high_diamond_ranked_10min.csv"
    header, *rows = games.read_text().splitlines(keepends=True)
    held = {int(row) for row in (public_data / "high_diamond_test_rows.txt").read_text().split()}
    for name, is_held in (("train.csv", False), ("test.csv", True)):
        (tmp_path / name).write_text(
            header + "".join(r for at, r in enumerate(rows) if (at in held) == is_held)
        )
    trained = json.loads(
        cli("train", "train.csv", "--target", "blueWins", "-o", "lol.tgen", "--format", "json").stdout
    )
    assert "gameId" not in trained["rules"]
    assert trained["leaves"] <= 8
    assert 0.70 < trained["held_out"]["scores"]["accuracy"] < 0.75
    scored = json.loads(
        cli("eval", "lol.tgen", "test.csv", "--target", "blueWins", "--format", "json").stdout
    )
    assert scored["accuracy"] >= 0.735


def test_the_commands_of_the_league_of_legends_example(cli, examples, public_data):
    games = "high_diamond_ranked_10min.csv"
    for command in re.findall(
        r"^treegen (?!verify)(.*)", (examples / "lol/README.md").read_text(), re.MULTILINE
    ):
        result = cli(*(public_data / games if word == games else word for word in shlex.split(command)))
        assert 70 < float(re.search(r"accuracy ([0-9.]+)%", result.output)[1]) < 75
    assert "if gold_lead" in Path("lead.tgen").read_text()


def test_the_python_examples_of_the_manual(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples.parent)
    for code in re.findall(r"```python\n(.*?)```", Path("docs/training.md").read_text("utf-8"), re.DOTALL):
        exec(code, {})
    assert capsys.readouterr().out.count("decide:") == 3
