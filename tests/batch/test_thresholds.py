import math

import pytest

from treegen import reference
from treegen.batch import thresholds
from treegen.ir.numbers import next_float32, to_float32
from treegen.language import parse

HEAD = """brain B
record Unit:
    hp: float
input x: float
input n: int
input units: Unit[3]
param limit: float = 5
state heat: int = 0
action one, two
decide:
"""
VALUES = {"x": 1.0, "n": 4, "units": [{"hp": 0.25}, {"hp": 0.75}]}


def found(rules, *varied, memory=None):
    return thresholds(parse(f"{HEAD}  {rules}\n  two\n"), VALUES, memory or reference.Memory(), 1.0, varied)


def around(value):
    value = to_float32(value)
    return [next_float32(value, -math.inf), value, next_float32(value, math.inf)]


def test_each_number_is_searched_with_the_others_as_they_are():
    rules = "if x + n > limit + heat + 6: one"
    x, n, limit, heat = found(rules, "x", "n", "limit", "heat", memory=reference.Memory(states={"heat": 2}))
    assert (x, n, heat) == (around(9), [11, 12, 13], [-7, -6, -5])
    assert limit[0] < -3 < limit[-1] < limit[0] + 1e-5


def test_a_ranking_flips_where_an_item_ties_with_another():
    assert found("pick u in units lowest u.hp: one", ("units", 1, "hp")) == [around(0.25)]


def test_a_narrow_window_is_found():
    [values] = found("if abs(x * 3 - 111) < 0.01: one", "x")
    edges = [37 - 0.01 / 3, 37 + 0.01 / 3]
    assert all(any(value == pytest.approx(edge, abs=1e-5) for value in values) for edge in edges)


def test_the_search_ends_where_there_are_countless_thresholds():
    [values] = found("if n % 2 == 0: one", "n")
    assert {3, 4, 5} <= set(values)


def test_nothing_varied_gives_nothing():
    assert found("if x > 0: one") == []
