import csv
import math
import re
from pathlib import Path

import numpy as np
import pytest

from tests.strategies import random_brain
from tests.views.samples import random_values
from treegen import ir
from treegen.language import parse
from treegen.reference import decide
from treegen.views.explain import Situation, explanation, set_pairs
from treegen.views.explain.changes import smallest_changes


def explained(declarations, condition, *pairs):
    rules = f"brain B\n{declarations}\naction a\naction b\ndecide:\n    if {condition}: b\n    a\n"
    situation = Situation(parse(rules))
    set_pairs(situation, pairs)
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
        (["health=90", "current=investigate", "elapsed=2", "last_speed=4"], "investigate(speed: 4)  (rule 2"),
        (["health=unknown", "sees_player=true"], "raise_alarm"),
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
        (["flee_below=unknown"], ["a number"]),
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


@pytest.mark.parametrize("seed", range(40))
def test_no_value_on_a_grid_is_a_smaller_change(seed):
    brain = random_brain(seed, small=True)
    situation = Situation(brain, values=random_values(brain, np.random.default_rng(seed)))
    path = situation.trace()
    changes = {
        each.varied.declared: each for each in smallest_changes(situation, path) if not each.varied.item
    }

    def differs(input, value):
        made = decide(brain, situation.values | {input.name: value})
        if brain.actions:
            return made.action != path.decision.action
        results = made.arguments[ir.RESULT], path.decision.arguments[ir.RESULT]
        return made.rule != path.decision.rule and not np.isclose(*results, 0, 0, equal_nan=True)

    for input in brain.inputs:
        if input.type in ir.NUMERIC and not math.isnan(now := situation.values[input.name]):
            grid = np.arange(-10, 10, 1 if input.type is ir.INT else 1 / 8, dtype=float)
            grid = grid[(grid >= input.range[0]) & (grid <= input.range[1])] if input.range else grid
            if distances := [abs(value - now) for value in grid if differs(input, value)]:
                assert abs(changes[input].after - now) <= min(distances)


@pytest.mark.parametrize(
    "allies",
    [
        ["allies=[(id: 7, hp: 0.25), (id: 8, hp: 0.125), (hp: 1)]"],
        ['allies=[{"id": 7, "hp": 0.25}, {"id": 8, "hp": 0.125, "distance": null}, {"hp": 1}]'],
        ["allies.1.id=8", "allies[1].hp=0.125", "allies.0.id=7", "allies.0.hp=.25", "allies.2.hp=1"],
    ],
)
def test_each_candidate_has_its_score(cli, allies):
    text = cli("explain", "healer.tgen", "mana=50", *allies).stdout
    assert text.startswith(
        "Decision: heal(target: 8)  (rule 1, healer.tgen:29)\nThen: bark = medic (was none)\n"
    )
    candidates = re.findall(r"(allies\[\d\]) +(yes|no|) +(.*?);", text)
    assert candidates == [
        ("allies[0]", "", "score 0.25"),
        ("allies[2]", "no", "left out"),
        ("allies[1]", "yes", "score 0.125"),
    ]
    assert "allies[0].hp = 0.125 (now 0.25) gives heal(target: 7)" in text


@pytest.mark.parametrize(
    ("pairs", "line"),
    [
        ([], r"1 - mana / 100 when since\(outnumbered\) > 5 +yes +score 1;"),
        (["since.outnumbered=5", "dt=0.1"], r"> 5 +no +left out; .*since\(outnumbered\) = 5\b"),
        (["piety=5"], r"piety when current != pray +chance 20%"),
        (["panic=1", "in_cover=true"], r"until in_cover +ended;.*\n.*for 2 +starts"),
        (["sequence_1_age=1.5", "panic=1", "sequence_1=2"], r"sequence\n.*for 2 +running for 1.5 s"),
    ],
)
def test_best_choose_and_sequence_say_how_each_part_fared(cli, pairs, line):
    assert re.search(line, cli("explain", "healer.tgen", *pairs).stdout)


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("allies=3", 'write "allies=[(id: 1), (id: 2)]"'),
        ("allies=[(7)]", "allies cannot be"),
        ("allies=[(hpp: 1)]", "did you mean 'hp'"),
        ("allies.0.id=0.5", "allies[0].id cannot be '0.5'"),
        ("allies.999999.id=1", "at most"),
        ("sequence_1=3", "from 1 to 2"),
    ],
)
def test_a_wrong_list_or_step_is_told_how_to_write_it(cli, pair, message):
    result = cli("explain", "healer.tgen", pair)
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_a_kept_argument_that_was_not_given_is_among_the_defaults(cli):
    assert "last_speed = 0" in cli("explain", "guard.tgen", "health=90", "current=investigate").stdout


def test_an_input_starts_inside_its_range():
    assert "max_hp = 1" in explained("input max_hp: int in 1..440", "max_hp > 0")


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
