import csv
import math
import re
from pathlib import Path

import numpy as np
import pytest

from tests.strategies import random_brain
from tests.views.samples import random_columns
from treegen import ir
from treegen.batch import decide
from treegen.language import parse
from treegen.reference.paths import trace
from treegen.views.explain import Situation, explanation
from treegen.views.explain.changes import smallest_changes


def explained(declarations, condition, *pairs):
    rules = f"brain B\n{declarations}\naction a\naction b\ndecide:\n    if {condition}: b\n    a\n"
    situation = Situation(parse(rules))
    situation.set_all(pairs)
    return explanation(situation)


def test_the_decision_its_conditions_its_defaults_and_the_smallest_change(cli):
    text = cli("explain", "guard.tgen", "health=20", "sees_player=true").stdout
    assert text.startswith("Decision: flee  (rule 1, guard.tgen:17)\n")
    assert re.search(r"guard.tgen:17 +if hurt +yes +hurt = true, health = 20, flee_below = 25", text)
    assert (
        "defaults:\n  ammo = 0, distance = unknown, noise = quiet, flee_below = 25, current = unknown" in text
    )
    assert text.endswith("otherwise:\n  health = 25 (now 20) gives raise_alarm  (rule 7, guard.tgen:28)\n")


@pytest.mark.parametrize(
    ("pairs", "decision"),
    [
        (["health=40", "current=flee"], "flee"),
        (["health=40", "flee_below=50"], "flee"),
        (["health=90", "current=investigate", "elapsed=2"], "investigate  (rule 2"),
        (["health=90", "current=investigate", "elapsed=3", "noise=Noise.gunshot"], "investigate(speed: 5)"),
        (["health=90", "sees_player=true", "since(raise_alarm)=9", "ammo=1", "distance=3"], "attack"),
        (["health=90", "sees_player=true", "since.raise_alarm=9", "ammo=1", "distance=?"], "patrol"),
        (["Health＝９０", "sees_player=TRUE"], "raise_alarm"),
    ],
)
def test_inputs_params_and_memory_can_be_set(cli, pairs, decision):
    assert cli("explain", "guard.tgen", *pairs).stdout.startswith(f"Decision: {decision}")


@pytest.mark.parametrize(
    ("pairs", "messages"),
    [
        (["helth=1"], ["did you mean 'health'?", "health, ammo, sees_player", "since(raise_alarm)"]),
        (["noise=loud"], ["one of quiet, footsteps, gunshot"]),
        (["current=nap"], ["one of patrol, smoke", "or unknown"]),
        (["ammo=1.5"], ["a whole number"]),
        (["health=2,5"], ["health cannot be '2,5'", "0.5"]),
        (["health=unknown"], ["a number"]),
        (["health=1e99"], ["a number"]),
        (["elapsed=-1"], ["seconds, from 0"]),
        (["sees_player=maybe"], ["true or false"]),
        (["hurt=true"], ["is a let"]),
        (["health", "=", "1"], ["name=value"]),
        (["ammo=1", "ammo=2"], ["twice"]),
    ],
)
def test_a_wrong_name_or_value_is_told_what_is_allowed(cli, pairs, messages):
    result = cli("explain", "guard.tgen", *pairs)
    assert (result.exit_code, result.stdout) == (1, "")
    assert all(message in result.stderr for message in messages)


def test_a_value_outside_its_range_is_used_with_a_notice(cli):
    result = cli("explain", "guard.tgen", "health=-5")
    assert "outside its range, 0..100" in result.stderr
    assert "health = 25 (now -5)" in result.stdout


@pytest.mark.parametrize(
    ("declarations", "condition", "pairs", "change"),
    [
        ("input x: float", "x < 25", ["x=80"], "x = 24.999998 (just under 25; now 80)"),
        ("input x: float", "x < 0", ["x=1"], "x = -1.4013e-45 (just under 0; now 1)"),
        ("input x: int", "x * 3 + 1 == 3000001", [], "x = 1000000 "),
        ("input x: float", "abs(x - 37.5) <= 0.0078125", [], "x = 37.492188 "),
        ("input x: int", "(x - 5000) * (x - 5000) < 5", [], "x = 4998 "),
        ("input x: int\ninput y: int\nlet share = x / y", "share < 0.25", ["x=30", "y=100"], "x = 24 "),
        ("input x: int", "x in (-7, 123456)", ["x=100"], "x = -7 "),
        ("input x: int?", "x > 4", [], "x = 5 (now unknown)"),
        ("input x: int?", "x is unknown", ["x=1"], "x = unknown (now 1)"),
        ("input `a=b`: bool", "`a=b`", ["a=b=false"], "`a=b` = true "),
    ],
)
def test_the_smallest_change(declarations, condition, pairs, change):
    assert f"otherwise:\n  {change}" in explained(declarations, condition, *pairs)


@pytest.mark.parametrize(
    ("declarations", "condition"),
    [("input x: bool\ninput y: bool", "x and y"), ("input x: int in 0..9", "x > 9"), ("", "1 > 2")],
)
def test_where_no_one_input_can_change_it(declarations, condition):
    assert "No change of one input" in explained(declarations, condition)


@pytest.mark.parametrize("seed", range(80))
def test_no_value_on_a_fine_grid_is_a_smaller_change(seed):
    brain = random_brain(seed, small=True)
    situation = Situation(brain)
    situation.replay(random_columns(brain, 1, np.random.default_rng(seed)), np.arange(1), None)
    fresh = situation.memory.take
    decided = trace(brain, situation.values, fresh([0])).decision
    everything = [ir.Ref(each.name, each.type) for each in brain.inputs]
    changes = {each.input: each.value for each in smallest_changes(situation, decided, everything)}

    def differ(input, values):
        columns = {name: np.full(len(values), value) for name, value in situation.values.items()}
        made = decide(brain, columns | {input.name: values}, len(values), fresh([0] * len(values)))
        if brain.actions:
            return made.action != decided.action
        return (made.rule != decided.rule) & ~np.isclose(made.value, decided.value, 0, 0, equal_nan=True)

    assert all(differ(input, np.array([value])) for input, value in changes.items())
    for input in brain.inputs:
        if input.type in ir.NUMERIC and not math.isnan(now := situation.values[input.name]):
            grid = np.arange(-20, 20, 1 if input.type is ir.INT else 1 / 64, dtype=float)
            grid = grid[(grid >= input.range[0]) & (grid <= input.range[1])] if input.range else grid
            if len(hits := grid[differ(input, grid)]):
                assert abs(changes[input] - now) <= abs(hits - now).min()


def test_a_row_is_explained_as_predict_decides_it(cli):
    rows = [
        f"{n % 2},1.5,{health},3,{n > 9},5,quiet" for n, health in enumerate([20, 90, 40, 40, 50, 90] * 3)
    ]
    Path("play.csv").write_text("\n".join(["_run,_dt,health,ammo,sees_player,distance,noise", *rows]))
    predicted = list(
        csv.DictReader(cli("predict", "guard.tgen", "play.csv", "--seed", 5).stdout.splitlines())
    )
    assert len({row["rule"] for row in predicted}) >= 4
    for number, row in enumerate(predicted, 1):
        text = cli("explain", "guard.tgen", "--data", "play.csv", "--row", number, "--seed", 5).stdout
        assert text.startswith(
            f"Row {number}: play.csv:{number + 1}\n\nDecision: {row['action']}  (rule {row['rule']},"
        )


def test_pairs_override_a_row_and_a_missing_row_is_refused(cli):
    assert (
        "Decision: run"
        in cli("explain", "ranger.tgen", "armed=no", "--data", "ranger.csv", "--row", 1).stdout
    )
    assert "has 7 rows" in cli("explain", "ranger.tgen", "--data", "ranger.csv", "--row", 8).stderr
    assert cli("explain", "ranger.tgen", "--row", 1).exit_code == 2
