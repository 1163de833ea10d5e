"""How columns become declarations, and which of them are learned from."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from treegen import ir

HALVES = ["flee"] * 20 + ["fight"] * 20
NEAR = [1, 2, 1, 3] * 5 + [8, 9, 7, 9] * 5


def names(declared):
    return [each.name for each in declared]


def test_every_usable_column_is_declared_in_the_files_order(train):
    columns = {
        "hp": [0.5, ""] * 20,
        "act": HALVES,
        "ammo": NEAR,
        "seen": [True, False] * 20,
        "ground": ["mud", "?"] * 20,
    }
    assert train(columns).brain.inputs == (
        ir.Input("hp", ir.FLOAT, True),
        ir.Input("ammo", ir.INT),
        ir.Input("seen", ir.BOOL),
        ir.Input("ground", ir.EnumType("Ground"), True),
    )


def test_labels_that_are_numbers_come_back_exactly(train, predict):
    columns = {"x": [1, 2, 3, 4] * 5, "act": [7, -3, 100, 7] * 5}
    result = train(columns)
    assert "classification" in result.stderr
    assert result.brain.numbers[ir.ACTION] == {"-3": -3, "7": 7, "100": 100}
    assert predict("npc.tgen", columns) == [str(label) for label in columns["act"]]


@pytest.mark.parametrize(
    ("target", "flags", "task"),
    [
        ([0, 1] * 21, (), "classify"),
        (["0.0", "1.0"] * 21, (), "classify"),
        ([*range(20), 0] * 2, (), "classify"),
        ([*range(21)] * 2, (), "regress"),
        ([0.5, 1] * 21, (), "regress"),
        ([0.5, 1] * 21, ("--task", "classify"), "classify"),
        ([0, 1] * 21, ("--criterion", "mse"), "regress"),
        ([0, 1] * 21, ("--label-bins=0,0.5,1",), "regress"),
    ],
)
def test_the_task_follows_the_target(train, target, flags, task):
    result = train({"x": [1, 2] * 21, "act": target}, "--format", "json", "--folds", 0, *flags)
    assert json.loads(result.stdout)["task"] == task
    assert result.brain.returns_float == (task == "regress")


def test_none_and_na_are_categories_beside_an_unknown(train, predict):
    columns = {"x": ["None", "NA", ""] * 6, "act": ["a", "b", "c"] * 6}
    brain = train(columns).brain
    assert names(brain.enums[0].members) == ["NA", "None"]
    assert brain.inputs[0].optional
    assert predict("npc.tgen", {**columns, "pad": [1] * 18}) == columns["act"]


def test_any_text_is_a_name(train, predict):
    labels = ['hit & "run" <now>\\', "if", "逃跑", "a\u2028b"]
    columns = {name: ["x`y", "2 b", "float", "class"] * 4 for name in ("2nd hp", "2nd-hp")}
    columns |= {
        "float": ["p", "q"] * 8,
        "Float": ["r", "s"] * 8,
        "action": ["t", "u"] * 8,
        "$": ["v", "w"] * 8,
    }
    brain = train({**columns, "act": labels * 4}, "--to", "python,csharp,json").brain
    assert names(brain.inputs) == list(columns)
    assert predict("npc.tgen", columns) == labels * 4


def test_columns_with_the_same_categories_share_an_enum(train):
    brain = train(
        {"my_hand": ["rock", "paper"] * 4, "your_hand": ["paper", "rock"] * 4, "act": [0, 1] * 4}
    ).brain
    assert names(brain.enums) == ["Hand"]


def test_codes_keep_their_own_numbers(train):
    brain = train({"zone": [30, 10, 20] * 5, "act": ["a", "a", "b"] * 5}, "--categorical", "zone").brain
    assert brain.numbers[ir.EnumType("Zone")] == {"10": 10, "20": 20, "30": 30}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("who", [f"unit {n}" for n in range(40)]),
        ("", range(40)),
        ("Unnamed: 0", range(40)),
        ("编号", range(1, 41)),
        ("PassengerId", range(1, 41)),
        ("frame", [*range(20)] * 2),
        ("gameId", [4519157822 + 1000 * (n // 20) + n * 7 % 20 for n in range(40)]),
    ],
)
def test_identifiers_are_left_out_with_a_notice(train, name, values):
    result = train({name: values, "distance": NEAR, "act": HALVES})
    assert names(result.brain.inputs) == ["distance"]
    assert f"identifier: '{name}'" in result.stderr or name in ("", "Unnamed: 0")


@pytest.mark.parametrize("name", ["distance", "hp", "grid", "n"])
def test_a_sweep_is_learned_from_and_remarked_on(train, predict, name):
    result = train({name: range(40), "act": HALVES})
    assert predict("npc.tgen", {name: [19, 20]}) == ["flee", "fight"]
    assert f"the rules use '{name}', which follows the order of the rows" in result.stderr


def test_keep_vouches_for_a_column(train):
    result = train({"id": range(40), "act": HALVES}, "--keep", "id")
    assert result.brain.uses(result.brain.inputs[0])
    assert "identifier" not in result.stderr and "warning" not in result.stderr


def test_a_repeating_id_is_an_input_but_not_unnoticed(train):
    assert "the rules use 'weapon_id'" in train({"weapon_id": NEAR, "act": HALVES}).stderr


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"x": [1, 2, 3], "act": ["a"] * 3}, "the target 'act' is constant"),
        ({"x": [1, 2, 3], "act": [0.5] * 3}, "the target 'act' is constant"),
        ({"x": [1], "act": ["a"]}, "only one row"),
        ({"act": ["a", "b", "a"]}, "no usable column"),
        ({"x": [1, 1], "act": ["a", "b"]}, "no usable column to learn from (x: constant)"),
        ({"id": [1, 2, 3], "gap": [""] * 3, "act": ["a", "b", "a"]}, "no usable column"),
    ],
)
def test_degenerate_data_gives_a_leaf_and_its_cause(cli, train, columns, cause):
    result = train(columns, "--to", "python,csharp,json", "--trace", "--compare", "--max-depth", 2)
    assert len(result.brain.rules) == 1
    assert cause in result.stderr
    assert cli("eval", "npc.tgen", "data.csv", "--target", "act").exit_code == 0


def test_twin_columns_give_the_same_bytes_under_any_hash_seed(write, tmp_path):
    kinds = np.random.default_rng(0).choice(list("abcdef"), 60)
    write({"left": kinds, "right": kinds, "act": np.where(np.isin(kinds, list("ace")), "go", "stop")})
    outputs = {
        subprocess.run(
            [sys.executable, "-m", "treegen", "train", path, "--target", "act"],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed, path in (("1", "data.csv"), ("2", str(tmp_path / "data.csv")))
    }
    assert len(outputs) == 1
    assert b"if left " in outputs.pop()


def test_too_many_categories_are_refused(train):
    columns = {"place": [f"p{n % 1001}" for n in range(4004)], "x": [1, 2] * 2002, "act": ["a", "b"] * 2002}
    assert "the limit is 1,000" in train(columns, status=1).stderr
    assert names(train(columns, "--drop", "place").brain.inputs) == ["x"]


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (("--target", "acts"), 1, "did you mean 'act'"),
        (("--drop", "z"), 1, "no column 'z'"),
        (("--drop", "act"), 1, "is the target"),
        (("--group", "z"), 1, "no column 'z'"),
        (("--task", "regress"), 1, "holds text"),
        (("--weight", "x"), 1, "data.csv:3: error: the weight"),
        (("--target", "x", "--criterion", "gini"), 1, "--label-bins"),
        (("--derive", "x + 1"), 1, "expected a name"),
        (("--derive", "y = x +"), 1, "--derive:1:"),
        (("--derive", "y = z"), 1, "--derive:1:5"),
        (("--derive", "x = 1"), 1, "already taken"),
        (("--derive", "y = act == a"), 1, "'act' is the target"),
        (("--derive", "y = elapsed"), 1, "cannot use current, elapsed"),
        (("--max-leaves", "0"), 2, "at least 1"),
        (("--folds", "1"), 2, "2 or more"),
        (("--label-bins=1,0,2",), 2, "rising edges"),
        (("--label-bins=a",), 2, "give numbers"),
        (("--label-bins=0,1,2", "--task", "classify"), 2, "for a target of numbers"),
        (("--tree", "combat"), 2, "--tree needs --schema"),
        (("--to", "rust"), 2, "no target 'rust'"),
        (("-o", "npc.json"), 2, "--to json"),
    ],
)
def test_mistakes_name_their_cause(train, tmp_path, flags, status, message):
    assert message in train({"x": [0.5, -2], "act": ["a", "b"]}, *flags, status=status).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_dropping_a_column_spares_its_twin_in_another_case(train):
    assert names(train({"A": NEAR, "a": NEAR, "act": HALVES}, "--drop", "A").brain.inputs) == ["a"]


@pytest.mark.parametrize("moment", ["10:00:{:02}", "2024/1/5 3:{:02} PM", "2024-01-05T10:00:{:02}Z"])
def test_a_clock_that_ticks_slower_than_the_log_is_left_out(train, moment):
    log = {"at": [moment.format(row // 4) for row in range(120)], "act": ["flee"] * 60 + ["fight"] * 60}
    result = train(log)
    assert not result.brain.inputs
    assert "it holds dates or times" in result.stderr
