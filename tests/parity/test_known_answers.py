"""Faults that tools of this kind are known for. Every target must give the answer that is written here."""

from math import inf, nan

import numpy as np
import pytest

import treegen
from tests.parity.agreement import agreed, answers, assert_agreement, rows
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.language import parse
from treegen.verify.comparison import compare
from treegen.verify.exchange import ACTION
from treegen.verify.runners import CSHARP, CSHARP_JSON

ABOVE = float(np.nextafter(np.float32(0.3), np.float32(1)))
TIE = (to_float32(0.3) + ABOVE) / 2  # rounds to the even one of the two, which is 0.3
LABEL = 'hit & "run" <now>\\'


def asks(inputs, condition):
    return f"{inputs}\naction yes\naction no\ndecide:\n    if {condition}: yes\n    no"


def gives(inputs, value):
    return f"{inputs}\nreturns float\ndecide: return {value}"


HP, AB = "input hp: float?", "input a: int\ninput b: int"
UNITS = "record Unit:\n  hp: float?\ninput units: Unit[2]"
TERRAIN = "enum Terrain: grass, sand, ice\ninput t: Terrain"

# The rules, the columns, and the answers.
CASES = {
    "float width": (
        asks(HP, "hp <= 0.3"),
        {"hp": [0.3, to_float32(0.3), ABOVE, TIE, np.nextafter(TIE, 1)]},
        ["yes", "yes", "no", "yes", "no"],
    ),
    "equal floats": (asks(HP, "hp == 0.1"), {"hp": [0.1, 0.1000000001, 0.10000001]}, ["yes", "yes", "no"]),
    "a negation keeps unknowns": (asks(HP, "not (hp <= 5)"), {"hp": [nan, 5, 6]}, ["yes", "no", "yes"]),
    "a comparison drops unknowns": (asks(HP, "hp > 5"), {"hp": [nan, 5, inf]}, ["no", "no", "yes"]),
    "an unknown int": (asks("input n: int?", "n != 0"), {"n": [nan, 0]}, ["yes", "no"]),
    "an unknown bool": (asks("input b: bool?", "not b"), {"b": [nan, 0, 1]}, ["yes", "yes", "no"]),
    "outside the enum": (asks(TERRAIN, "t is unknown"), {"t": [99, -1, 2]}, ["yes", "yes", "no"]),
    "the last arm serves as else": (
        f"{TERRAIN}\naction walk\naction slide\ndecide:\n  match t:\n    grass, sand: walk\n    ice: slide",
        {"t": [0, 99, INT_MIN]},
        ["walk", "slide", "slide"],
    ),
    "labels that are numbers": (
        "input n: int\naction `7`\naction `-3` = 40\ndecide:\n  if n > 0: `7`\n  `-3`",
        {"n": [1, 0]},
        ["7", "-3"],
    ),
    "true division": (
        asks(AB, "a / b > 0.25 and 3 / 10 > 0.25"),
        {"a": [3, 2], "b": [10, 10]},
        ["yes", "no"],
    ),
    "division by zero": (gives(AB, "a / b"), {"a": [1, -1, 0], "b": [0, 0, 0]}, [inf, -inf, nan]),
    "division by a literal zero": (gives(HP, "hp / 0 + 1 / 0"), {"hp": [1, -1]}, [inf, nan]),
    "negative zero": (gives(AB, "1 / (a * b)"), {"a": [0, 0], "b": [-1, 1]}, [-inf, inf]),
    "brackets": (gives(AB, "9 - (a - b) + (9 - (4 - 1)) * 10"), {"a": [4], "b": [1]}, [66]),
    "two minus signs": (gives(HP, "- -hp"), {"hp": [2.5, -1]}, [2.5, -1]),
    "ints do not wrap": (
        asks(AB, "a + b > 2147483647 or abs(a) > 2147483647"),
        {"a": [INT_MAX, INT_MIN, INT_MAX], "b": [1, 0, 0]},
        ["yes", "yes", "no"],
    ),
    "ints are not floats": (asks(AB, "a > 16777216.0"), {"a": [16777217, 16777216]}, ["yes", "no"]),
    "one rounding": (gives(HP, "hp + 16777216.0 - 16777216.0"), {"hp": [0.5]}, [0.5]),
    "a let rounds": (gives(f"{HP}\nlet sum = hp + 16777216.0", "sum - 16777216.0"), {"hp": [0.5]}, [0]),
    "min of an unknown": (gives(HP, "min(1, hp) + max(hp, 1)"), {"hp": [nan, 3]}, [nan, 4]),
    "small numbers": (gives(HP, "max(hp, 0.0000002)"), {"hp": [0, 1234.5]}, [to_float32(2e-7), 1234.5]),
    # Its shortest text gives one float when it is read through a double, and another when it is not.
    "double rounding": (gives(HP, "7.0385313e-26"), {"hp": [0]}, [to_float32(7.0385313e-26)]),
    "a label with markup": (
        'input n: int\naction `hit & "run" <now>\\\\`\naction `a\\r\\u2028b`\n'
        'decide:\n  if n > 0: `hit & "run" <now>\\\\`\n  `a\\r\\u2028b`',
        {"n": [1, 0]},
        [LABEL, "a\r\u2028b"],
    ),
    "dotted and dotless i": (
        "input I: int\ninput ı: int\naction İdle\naction idle\ndecide:\n  if I > ı: İdle\n  idle",
        {"I": [1, 0], "ı": [0, 1]},
        ["İdle", "idle"],
    ),
    "a frame still counts after hours": (
        "action wait\naction go\ndecide:\n  if elapsed > 100000: go\n  wait",
        {"dt": [0, 100000, 0.002, 0.002]},
        ["wait", "wait", "wait", "go"],
    ),
    "floor division": (gives(AB, "a // b"), {"a": [7, -7, 7, 1], "b": [2, 2, -2, 0]}, [3, -4, -4, nan]),
    "a remainder": (
        gives(AB, "a % b"),
        {"a": [7, -7, 7, 1, INT_MIN], "b": [2, 2, -2, 0, -1]},
        [1, 1, -1, nan, 0],
    ),
    "floor rounds first": (gives(HP, "floor(hp * 10)"), {"hp": [0.7, -0.05, nan]}, [7, -1, nan]),
    "a negative root": (gives(HP, "sqrt(hp)"), {"hp": [6.25, -1]}, [2.5, nan]),
    "the first of equals": (
        f"{UNITS}\nreturns float\ndecide:\n  pick u in units highest u.hp: return index(u)\n  return -1",
        {"units": [3, 3, 1, 0], "units.hp": [[1, 2, 2], [nan, -inf, -inf], [nan] * 3, [nan] * 3]},
        [1, 1, -1, -1],
    ),
    "folds over nothing": (
        gives(UNITS, "sum(u.hp for u in units) + (5 if min(u.hp for u in units) is unknown else 0)"),
        {"units": [0, 2], "units.hp": [[nan, nan], [1, 2]]},
        [5, 3],
    ),
    "states change at once": (
        gives("state a: int = 1 next b\nstate b: int in 0..4 = 2 next a + b", "10 * a + b"),
        {"dt": [0] * 4},
        [12, 23, 34, 44],
    ),
    "steps end on time": (
        "returns float\ndecide:\n  sequence:\n    once: return 1\n    for 2: return 2\n  return 3",
        {"dt": [1] * 5},
        [1, 2, 2, 3, 1],
    ),
    "odd dt is no time": (
        "returns float\ndecide: return elapsed",
        {"dt": [5, 1, -3, nan, 0.5]},
        [0, 1, 1, 1, 1.5],
    ),
}


@pytest.fixture(scope="module")
def batch():
    return [rows(parse(f"brain Case\n{rules}\n"), **columns) for rules, columns, _ in CASES.values()]


@pytest.fixture(scope="module")
def comparisons(batch, toolchain):
    return dict(zip(CASES, compare(batch, toolchain), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_every_target_gives_the_known_answer(name, comparisons, toolchain):
    assert_agreement(comparisons[name], toolchain)
    np.testing.assert_array_equal(answers(comparisons[name]), CASES[name][2])


def test_a_pinned_number_comes_back(comparisons):
    assert comparisons["labels that are numbers"].expected.rows[:, ACTION].tolist() == [0, 40]


@pytest.mark.parametrize("culture", ["de-DE", "tr-TR"])
def test_csharp_decides_alike_in_any_culture(culture, batch, toolchain):
    comparisons = compare(batch, toolchain, (CSHARP, CSHARP_JSON), culture)
    for comparison, (_, _, wanted) in zip(comparisons, CASES.values(), strict=True):
        assert_agreement(comparison, toolchain)
        np.testing.assert_array_equal(answers(comparison), wanted)


def test_a_learned_threshold_parts_adjacent_floats(toolchain):
    hp = np.array([0.3, ABOVE] * 10, np.float32)
    learned = treegen.train({"hp": hp, "act": ["low", "high"] * 10}, target="act", algorithm="id3")
    (comparison,) = agreed([rows(parse(learned.to_source()), hp=[0.3, ABOVE])], toolchain)
    assert answers(comparison) == ["low", "high"]


def test_a_learned_brain_meets_a_gap_or_an_unseen_category_alike_everywhere(toolchain):
    table = {"hp": [1.5, 2.5, 7.5, 8.5, 9.5] * 6, "foe": ["orc"] * 15 + ["elf"] * 10 + ["rat"] * 5}
    table["act"] = ["flee" if hp < 5 else foe for hp, foe in zip(*table.values(), strict=True)]
    learned = treegen.train(table, target="act", algorithm="id3")
    orc = learned.ir.numbers[learned.ir.values["foe"].type]["orc"]
    (comparison,) = agreed([rows(learned.ir, hp=[nan, 9, 9, nan], foe=[orc, 99, nan, 99])], toolchain)
    with pytest.warns(UserWarning):
        predicted = learned.predict({"hp": [nan, 9, 9, nan], "foe": ["orc", "imp", None, "imp"]})
    assert answers(comparison) == list(predicted)
