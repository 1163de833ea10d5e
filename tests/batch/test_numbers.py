"""The numeric model, with values worked out apart from the interpreter."""

import math

import numpy as np
import pytest

from treegen.batch import decide
from treegen.language import parse

NAN, INF = math.nan, math.inf
HEAD = """brain B
enum E: p = 3, q = 9
input x: float?
input y: float
input n: int?
input f: bool?
input e: E?
"""


def decided(rules, **values):
    columns = {name: np.array([values.get(name, 0)], np.float64) for name in "xynfe"}
    return decide(parse(HEAD + rules), columns, 1)


@pytest.mark.parametrize(
    ("condition", "values", "holds"),
    [
        ("x <= 0.3", {"x": 0.3}, True),
        ("x <= 0.3", {"x": np.nextafter(np.float32(0.3), np.float32(1))}, False),
        ("x + y == 0.3", {"x": 0.1, "y": 0.2}, True),
        ("x + 1 - x == 1", {"x": 2**24}, True),
        ("x == 16777217", {"x": 16777217}, False),
        ("x < 16777217", {"x": 16777217}, True),
        ("n == 16777217", {"n": 16777217}, True),
        ("n > 16777216.0", {"n": 16777217}, True),
        ("n * 4 == 8589934588", {"n": 2**31 - 1}, True),
        ("3 / 10 > 0.25", {}, True),
        ("x / y > 1e38", {"x": 1}, True),
        ("1 / (n * -1) < 0", {}, True),
        ("x / y is unknown", {}, True),
        ("x <= 5 or x > 5 or x == x or x in (1, 2)", {"x": NAN}, False),
        ("not (x <= 5) and x != 5 and x not in (1, 2)", {"x": NAN}, True),
        ("min(x, 1) is unknown and max(1, x) is unknown and abs(-x) is unknown", {"x": NAN}, True),
        ("f or f == false or f == true", {"f": NAN}, False),
        ("not f and f != true and f is unknown", {"f": NAN}, True),
        ("e is unknown and e != p and e != e", {"e": 99}, True),
        ("e == q and e in (q) and e is known", {"e": 9}, True),
        ("x in (y, 7)", {"x": 2, "y": 2}, True),
    ],
)
def test_conditions(condition, values, holds):
    assert decided(f"action no, yes\ndecide:\n if {condition}: yes\n no", **values).action[0] == holds


def test_a_float_let_is_rounded_and_an_int_let_is_not():
    assert decided("returns float\nlet v = x + 1\ndecide: return v - x", x=2**24).value[0] == 0
    assert decided("returns float\nlet v = n + 1\ndecide: return v - n", n=2**24).value[0] == 1


@pytest.mark.parametrize(
    ("values", "arguments"),
    [
        ({"n": 2**31 - 1, "f": 1, "e": 9}, [2**31 - 1, 2**32, 1, 9]),
        ({"n": -(2**31), "e": 3}, [-(2**31), -(2**32), 0, 3]),
        ({"n": NAN, "f": NAN, "e": NAN}, [0, NAN, 0, 3]),
    ],
)
def test_arguments_saturate_and_only_a_float_stays_unknown(values, arguments):
    rules = "action go(i: int, r: float, b: bool, m: E)\ndecide: go(i: n * 2, r: n * 2, b: f, m: e)"
    np.testing.assert_array_equal(
        [each[0] for each in decided(rules, **values).arguments.values()], arguments
    )


def test_the_last_arm_of_a_full_match_takes_a_value_outside_the_enum():
    brain = parse("brain B\nenum E: p, q\ninput e: E\naction a, b\ndecide:\n match e:\n  q: a\n  p: b")
    assert list(decide(brain, {"e": np.array([0, 1, 99])}, 3).rule) == [2, 1, 2]
