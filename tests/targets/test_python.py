import ast
import copy
import dataclasses
import json
import math
import operator
import subprocess
import sys
import types

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.targets.generated import GUARD, PARTY, python_module, source
from treegen.ir.numbers import last_rounding_to
from treegen.language import parse
from treegen.targets import GENERATED_MARK, Options, render
from treegen.targets.emitter.rounding import unrounded_test

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
LARGEST = float(np.finfo(np.float32).max)


@pytest.fixture(scope="module")
def guard():
    return python_module(GUARD)


def first(guard, health=50, ammo=4, armed=True, noise="footsteps", **keywords):
    return guard.decide(health, ammo, armed, noise, memory=guard.Memory(), dt=0.1, **keywords)


def test_a_decision_names_its_action_arguments_and_origin(guard):
    decision = first(guard)
    assert decision.action is guard.Action.INVESTIGATE and decision.action.label == "investigate"
    assert (decision.rule, decision.speed, decision.heard) == (4, 12.5, guard.Noise.FOOTSTEPS)
    assert guard.rule_source(4) == ("npc.tgen", 24)
    assert guard.rule_source(0) == guard.rule_source(7) == ("", 0)
    assert first(guard, health=0) == (-7, 1, 0.0, guard.Noise.QUIET)


def test_an_enum_is_a_member_a_number_or_a_label(guard):
    for noise in (guard.Noise.GUNSHOT, 9, 9.0, np.int8(9), "gunshot", np.str_("gunshot")):
        assert first(guard, noise=noise).action is guard.Action.RAISE_ALARM
    for unknown in (None, 99, math.nan, np.float32("nan")):
        assert first(guard, noise=unknown).rule in (5, 6)


@pytest.mark.parametrize("wrong", ["Gunshot", np.str_("9"), b"gunshot"])
def test_other_text_for_an_enum_fails_and_leaves_the_memory_alone(guard, wrong):
    memory = guard.Memory()
    with pytest.raises(ValueError, match="'quiet', 'footsteps', 'gunshot'"):
        guard.decide(50, 4, True, wrong, memory=memory, dt=1)
    assert memory == guard.Memory()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("health", "ammo", "speed"),
    [
        (1, 0, math.inf),
        (np.float32(1), np.int8(-128), -1 / 128),
        (np.uint8(200), np.uint8(100), 2.0),
        (1e300, 2, math.inf),
        (10**400, 2, math.inf),
        (1, None, math.nan),
        (1, math.nan, math.nan),
        (math.nan, 1, math.nan),
    ],
)
def test_any_number_will_do(guard, health, ammo, speed):
    assert repr(first(guard, health, ammo).speed) == repr(speed)


@pytest.mark.parametrize("armed", [None, math.nan, False, np.False_, 0])
def test_an_unknown_bool_is_false(guard, armed):
    assert first(guard, armed=armed).rule != 4


def test_params_are_rounded_and_checked_when_set(guard):
    params = guard.Params(alarming="footsteps")
    assert first(guard, health=0.3, params=params).action is guard.Action.RAISE_ALARM
    params.flee_below = 60
    assert first(guard, params=params).action is guard.Action.FLEE
    assert guard.Params().flee_below == float(np.float32(0.3))
    with pytest.raises(AttributeError, match="flee_bellow"):
        params.flee_bellow = 1


def test_a_copied_or_saved_memory_goes_on_alike(guard):
    noises = ["quiet", "footsteps", "quiet", "gunshot", *["quiet"] * 20] * 3

    def play(memory, noises):
        return [guard.decide(50, 4, True, noise, memory=memory, dt=1) for noise in noises]

    for played in range(6):
        memory = guard.Memory(seed=played)
        play(memory, noises[:played])
        loaded = guard.Memory(**json.loads(json.dumps(dataclasses.asdict(memory), allow_nan=False)))
        copied = copy.copy(memory)
        timelines = [repr(play(each, noises[played:])) for each in (memory, loaded, copied)]
        assert len(set(timelines)) == 1


def test_decide_all_gives_each_row_its_memory(guard):
    memories = [guard.Memory(seed=n) for n in range(20)]
    decisions = guard.decide_all([(50, 4, True, "quiet")] * 20, memories=memories, dt=1)
    assert [each.action for each in decisions] == [each.current for each in memories]
    assert {each.rule for each in decisions} == {5, 6}
    with pytest.raises(ValueError, match="one memory"):
        guard.decide_all([], memories=memories, dt=1)


def test_documentation_arrives_intact(guard):
    text = source(GUARD, "python")
    assert guard.__doc__ == 'Watches C:\\Users & "<doors>".'
    assert "health: Hit points." in guard.decide.__doc__
    for comment in ("# Flees under this.", "# Walks over.", "# Staying alive comes first.", "npc.tgen:21"):
        assert comment in text
    assert GENERATED_MARK in text.split("\n")[0]
    ast.parse(text, feature_version=(3, 9))


def test_inputs_may_be_named_like_their_enum_or_a_helper():
    npc = python_module(
        "brain A\nenum Mood: calm, cross\ninput Mood: Mood\ninput abs: float\ninput dt: int\n"
        "action go(mood: Mood, far: float)\n"
        "decide:\n if Mood == calm: go(mood: cross, far: abs(abs) + dt)\n go(mood: Mood, far: 0)\n"
    )
    assert npc.decide(Mood="calm", abs_=-2, dt=1) == (0, 1, npc.Mood.CROSS, 3.0)


def test_a_let_keeps_an_enum_unknown():
    npc = python_module(
        "brain A\nenum Mood: calm, cross\ninput mood: Mood?\nlet same = mood\naction go(mood: Mood)\n"
        "decide:\n if same is unknown: go(mood: same)\n go(mood: cross)\n"
    )
    assert npc.decide(None) == (0, 1, npc.Mood.CALM)


def test_a_brain_of_any_name_imports(tmp_path):
    modules = {"Enum": "enum_brain", "Class": "class_brain", "守卫": "守卫", "`2 Towers`": "n2_towers"}
    for name in modules:
        brain = parse(f"brain {name}\naction go\ndecide: go\n")
        for file, text in render("python", brain, Options()).items():
            (tmp_path / file).write_text(text, encoding="utf-8")
    script = "\n".join(f"import {each}; print({each}.decide().rule)" for each in modules.values())
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == ["1"] * 4


@given(st.floats(width=32, allow_nan=False, allow_infinity=False) | st.integers(-(2**53), 2**53))
@example(0.0)
@example(-LARGEST)
@example(LARGEST)
@example(2**24 + 1)
def test_a_folded_threshold_agrees_with_rounding_the_value(constant):
    with np.errstate(over="ignore"):
        centre = np.float32(constant)
        floats = [centre, *(np.nextafter(centre, np.float32(way)) for way in (-math.inf, math.inf))]
        midpoints = [(float(centre) + min(max(float(each), -(2.0**128)), 2.0**128)) / 2 for each in floats]
        beside = [math.nextafter(each, way) for each in midpoints for way in (-math.inf, math.inf)]
        for op, compare in OPERATORS.items():
            text = "x {} {!r}".format(*unrounded_test(op, constant))
            for x in [*floats, *midpoints, *beside, math.nan, math.inf, -math.inf]:
                assert eval(text) == compare(float(np.float32(x)), constant), (text, x)


@pytest.mark.filterwarnings("ignore:overflow")
@given(st.floats(-7e4, 7e4, width=32) | st.floats(width=16, allow_nan=False, allow_infinity=False))
@example(float(np.float32(0.3)))
@example(2049.0)  # midway between two 16-bit floats
@example(float(np.nextafter(np.float32(2049), np.float32(0))))
@example(65520.0)
@example(2.0**-25)
def test_a_folded_threshold_is_exact_for_a_float16(constant):
    centre = np.float16(constant)
    halves = [centre, *(np.nextafter(centre, np.float16(way)) for way in (-math.inf, math.inf))]
    for op, compare in OPERATORS.items():
        text = "x {} {!r}".format(*unrounded_test(op, constant))
        assert [eval(text, {"x": x}) for x in halves] == [compare(float(x), constant) for x in halves], text


@pytest.mark.parametrize("more", ["", " or elapsed < 0", " or p + q + r > 9"], ids=["few", "memory", "many"])
@pytest.mark.parametrize("unknown", [None, math.nan])
@pytest.mark.parametrize(
    "condition",
    [
        *("x < 1", "not x >= 1", "x is unknown", "n is known", "x <= 1 or x is unknown", "x * 2 > n"),
        *("n == m", "n != m", "n == x", "n == 1", "n not in (1, 2)", "x in (1, 2)", "same is unknown"),
        *("on", "not on", "on == false", "on != true", "on is unknown", "on == on", "lit == false"),
    ],
)
def test_an_input_without_a_question_mark_may_still_be_unknown(condition, unknown, more):
    rules = (
        "brain A\ninput x: float\ninput n: int\ninput m: int\ninput on: bool\n"
        "input p: float\ninput q: float\ninput r: float\n"
        + "let same = n\nlet lit = on\naction yes(count: int, far: float), no(count: int)\n"
        + f"decide:\n if ({condition}){more}: yes(count: m, far: 0)\n if false: yes(count: n, far: x)\n"
        " no(count: m)\n"
    )
    npc = python_module(rules)
    memory = {"memory": npc.Memory(), "dt": 1} if "elapsed" in more else {}
    holds = condition.startswith(("not", "x <= 1")) or any(
        words in condition for words in ("is unknown", "!=", "not in", "lit")
    )
    decision = npc.decide(unknown, unknown, unknown, unknown, 0, 0, 0, **memory)
    assert (decision.action.label, decision.count) == ("yes" if holds else "no", 0)


def test_text_for_a_number_still_raises_beside_an_unknown():
    inputs = "".join(f"input x{n}: float\n" for n in range(5))
    npc = python_module(
        f"brain A\nenum E: e\ninput kind: E\n{inputs}returns float\n"
        "decide:\n if kind == e or x0 < 1 or x1 < 1: return x2 + x3 + x4\n return 0\n"
    )
    with pytest.raises(TypeError, match="str"):
        npc.decide(None, None, "1", 0, 0, 0)


@pytest.mark.parametrize("size", [3, 40])
def test_trees_get_the_values_that_they_and_their_callees_read(size):
    inputs = "".join(f"input x{n}: int\n" for n in range(size))
    every = " and ".join(f"x{n} == {n}" for n in range(size))
    rules = (
        f"brain A\n{inputs}action a, b\ndecide:\n outer\n inner\n b\n"
        f"tree outer: inner\ntree inner:\n if {every}: a\n"
    )
    npc = python_module(rules)
    assert (npc.decide(*range(size)).rule, npc.decide(*[0] * size).rule) == (2, 1)
    assert ("_Now()" in source(rules, "python")) == (size == 40)
    assert max(map(len, source(rules, "python").split("\n"))) <= 110


@given(st.floats(width=32))
@example(0.0)
@example(1.0)
@example(LARGEST)
@example(-math.inf)
@example(2.0**-126)
def test_a_param_is_compared_exactly_without_rounding_the_input(tuned):
    npc = python_module(
        "brain A\ninput x: float\nparam p: float = 0\naction go(a: bool, b: bool, c: bool, d: bool)\n"
        "decide: go(a: x < p, b: x <= p, c: x > p, d: x >= p)\n"
    )
    edges = [last_rounding_to(tuned, side) for side in (-1, 1)] if not math.isnan(tuned) else [0.0]
    with np.errstate(over="ignore"):
        for edge in edges:
            for x in (
                edge,
                math.nextafter(edge, math.inf),
                math.nextafter(edge, -math.inf),
                np.float16(edge),
            ):
                single = float(np.float32(x))
                expected = (single < tuned, single <= tuned, single > tuned, single >= tuned)
                assert npc.decide(x, params=npc.Params(tuned))[2:] == expected


@given(st.floats(2.0**-120, 2.0**120, width=32))
@example(1.0)
def test_dt_is_rounded_as_any_float_is(single):
    npc = python_module(
        "brain A\nreturns float\nstate s: float = 0\ndecide: return dt * 1073741824 - s * 1073741824\n"
    )
    for edge in (last_rounding_to(single, side) for side in (-1, 1)):
        assert npc.decide(memory=npc.Memory(s=single), dt=edge).value == 0


def test_items_are_records_or_the_games_own_objects():
    npc = python_module(
        "brain A\nenum Side: us, them\nrecord Unit:\n side: Side\n hp: float\n far: float?\n"
        "input units: Unit[2]\nreturns float\n"
        "decide: return count(u in units where u.side == them and u.hp <= 0.3 and u.far is unknown)\n"
    )
    unit = npc.Unit("them", 1)
    unit.hp = 0.3
    assert npc.decide((unit, npc.Unit(side=1, hp=0.3, far=2), unit)).value == 2
    assert npc.decide([types.SimpleNamespace(side="them", hp=0.3, far=None, other=1)]).value == 1
    with pytest.raises(AttributeError, match="hpp"):
        unit.hpp = 1


def test_a_list_that_is_unknown_is_empty(tmp_path):
    party = python_module(PARTY)
    with party.Recorder(tmp_path) as recorder:
        assert recorder.decider(1)(None).value == 0
    assert '"[]"' in (tmp_path / "party-001.csv").read_text("utf-8")
