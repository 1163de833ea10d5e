"""Learning into hand-written declarations, and one tree among hand-written rules."""

import json
from pathlib import Path

import numpy as np
import pytest

import treegen
from treegen import ir

DECLARATIONS = """\
enum Noise: quiet = 4, loud = 2
input noise: Noise
input health: float in 0..100
input ammo: int
input unlogged: bool?
param flee_below: float = 25
action flee = 7
action attack
action hide(speed: float)
let hurt = health < flee_below
"""
GUARD = f"""\
brain Guard
include "npc.tgen"
{DECLARATIONS}
decide:
    if hurt: flee
    combat
"""
TREE = ("--schema", "guard.tgen", "--tree", "combat")


@pytest.fixture
def play():
    random = np.random.default_rng(0)
    health, ammo = random.integers(0, 100, 200), random.integers(0, 3, 200)
    act = np.where(health < 25, "Flee", np.where(ammo > 0, "attack", "hide"))
    noise = random.choice(["quiet", "LOUD"], 200)
    return {"ammo": ammo, "Health": health, "noise": noise, "speed": 1.5 * (act == "hide"), "act": act}


@pytest.fixture
def guard(cli):
    Path("guard.tgen").write_text(GUARD)
    return Path("guard.tgen")


def test_a_schema_gives_names_types_and_numbers(train, play, predict):
    Path("schema.tgen").write_text(DECLARATIONS)
    result = train(play, "--schema", "schema.tgen")
    wanted = treegen.parse(f"brain Npc\n{DECLARATIONS}decide: flee").ir
    for part in ("enums", "inputs", "params", "actions", "lets"):
        assert getattr(result.brain, part) == getattr(wanted, part)
    assert "hurt: flee" in result.text
    assert "hide(speed: 1.5)" in result.text
    assert "no column for input 'unlogged'" in result.stderr
    assert predict("npc.tgen", play) == [label.lower() for label in play["act"]]


def test_a_tree_is_learned_from_the_rows_that_reach_it(cli, train, play, guard, predict):
    result = train(play, *TREE, "--to", "python,json")
    assert f"Read {np.count_nonzero(play['Health'] >= 25)} rows" in result.stderr
    assert "flee" not in result.text and "brain" not in result.text and "tree combat:" in result.text
    assert predict(guard, play) == [label.lower() for label in play["act"]]
    assert cli("build", guard, "--to", "python,json", "--check").exit_code == 0
    assert train(play, *TREE).text == result.text
    assert guard.read_text() == GUARD


def test_derived_values_go_into_the_included_file(train, play, guard):
    for _ in range(2):
        assert "let armed = ammo > 0" in train(play, *TREE, "--derive", "armed = ammo > 0").text
    assert treegen.load(guard).ir.uses(ir.Let("armed", ir.Literal(True, ir.BOOL)))


def test_rules_that_the_learned_tree_shuts_out_are_remarked_on(train, play, guard):
    assert "never falls through" not in train(play, *TREE).stderr
    guard.write_text(GUARD + "    attack\n")
    assert "never falls through" in train(play, *TREE).stderr


def test_memory_follows_the_recorded_play(train, guard):
    guard.write_text(GUARD.replace("if hurt: flee", "if current == attack: flee"))
    acts = ["attack", "flee", "hide", "hide"] * 5
    columns = {"ammo": [1, 1, 0, 0] * 5, "act": acts, "_run": [0] * 20, "_dt": [0.1] * 20}
    result = train(columns, *TREE)
    assert "Read 15 rows" in result.stderr
    assert "flee" not in result.text


def test_memory_starts_from_the_recorded_one(train, guard):
    guard.write_text(GUARD.replace("if hurt: flee", "if current == attack: flee"))
    columns = {"ammo": [1, 0] * 5, "act": ["flee", "hide"] * 5, "_run": np.arange(10) // 2, "_dt": [0.1] * 10}
    result = train(columns | {"_memory": ['{"current": "attack"}', ""] * 5}, *TREE)
    assert "Read 5 rows" in result.stderr


def test_a_tree_that_is_not_included_yet_is_said_to_be_unused(train, play, guard):
    guard.write_text(GUARD.replace('include "npc.tgen"', "tree combat: attack"))
    assert 'include "npc.tgen"' in train(play, *TREE, "--to", "python", status=1).stderr
    assert "goes on using its own tree" in train(play, *TREE).stderr


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({"act": ["atack", "hide"] * 100}, (), "did you mean 'attack'"),
        ({"Health": [1] * 200}, (), "no row reaches tree 'combat'"),
        ({}, ("--task", "regress"), "the schema has actions"),
        ({}, ("--schema", "absent.tgen"), "absent.tgen: error: cannot read"),
    ],
)
def test_mistakes(train, play, guard, change, flags, message):
    assert message in train({**play, **change}, *TREE, *flags, status=1).stderr
    assert not Path("npc.tgen").exists()


def test_the_schema_is_not_overwritten(train, play, guard):
    guard.write_text(text := GUARD.replace('include "npc.tgen"', "tree combat: attack"))
    for flags in (TREE, TREE[:2]):
        train(play, *flags, "-o", guard, status=1)
    assert guard.read_text() == text


def test_a_schema_that_returns_float_means_regression(train):
    Path("schema.tgen").write_text("input health: float\nreturns float\n")
    result = train({"health": [1, 2, 3, 4], "act": [0, 0, 2, 2]}, "--schema", "schema.tgen")
    assert result.brain.returns_float
    assert "since the schema returns float" in result.stderr


def test_a_rare_action_among_numbered_ones_is_no_stray_word(train):
    Path("schema.tgen").write_text("input health: int\naction `10`\naction `9`\naction run\n")
    result = train({"health": [1, 1, 1, 2, 3], "act": [10, 10, 10, 9, "run"]}, "--schema", "schema.tgen")
    assert "learned from 5 rows" in result.text


def test_a_word_among_the_numbers_of_a_schemas_enum_is_a_member(cli, tmp_path):
    (tmp_path / "schema.tgen").write_text("brain B\nenum Rank: NA, `1`\ninput rank: Rank\naction a, b\n")
    (tmp_path / "play.csv").write_text("rank,act\n" + "1,a\nNA,b\n" * 10)
    result = cli("train", "play.csv", "--target", "act", "--schema", "schema.tgen")
    assert "unknown" not in result.stderr
    assert "10 rows, 100%" in result.stdout


def test_claims_and_tests_are_kept_and_those_that_break_are_reported(train, play):
    promises = """
never attack when ammo == 0
never attack when ammo == 1
test "flees":
    given health = 5
    expect flee
test "is brave":
    given health = 5, ammo = 2
    expect attack
"""
    Path("schema.tgen").write_text(DECLARATIONS + promises)
    result = train(play, "--schema", "schema.tgen")
    assert (len(result.brain.claims), len(result.brain.tests)) == (2, 2)
    warnings = [line.split("warning: ")[1] for line in result.stderr.splitlines() if "warning: " in line]
    assert warnings == [
        "this claim is broken: never attack when ammo == 1",
        'test "is brave" failed: expected attack, but got flee',
    ]


def test_lets_that_fold_a_list_are_offered(train):
    Path("schema.tgen").write_text(
        "record Unit:\n    hp: float\ninput foes: Unit[4]\ninput unlogged: Unit[4]\naction flee, fight\n"
        "let strong(hp: float) = hp > 0.5\nlet threats = count(f in foes where strong(f.hp))\n"
        "let others = count(f in unlogged)\n"
    )
    random = np.random.default_rng(0)
    foes = [random.random(random.integers(0, 5)).tolist() for _ in range(100)]
    columns = {
        "foes": [json.dumps([{"hp": hp} for hp in each]) for each in foes],
        "act": ["flee" if sum(hp > 0.5 for hp in each) > 1 else "fight" for each in foes],
    }
    result = train(columns, "--schema", "schema.tgen")
    assert "if threats " in result.text and "Held-out accuracy 100.0%" in result.stderr


def test_a_recordings_params_are_used(train, play, guard):
    runs = np.arange(200) // 100
    play["act"] = np.where(
        play["Health"] < 25 + 40 * runs, "flee", np.where(play["ammo"] > 0, "attack", "hide")
    )
    params = [{0: "{}", 100: '{"flee_below": 65}'}.get(row, "") for row in range(200)]
    assert "flee" not in train({"_run": runs, "_params": params, **play}, *TREE).text
