"""The probes reach rules that luck would not, and notice a threshold that is moved by one step."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

from treegen.batch.floats import LARGEST_FLOAT32
from treegen.ir import FLOAT
from treegen.ir.numbers import next_float32, to_float32
from treegen.language import parse
from treegen.verify.probes import Probes, make_probes
from treegen.verify.probes.numbers import across

HEAD = """
brain Npc
enum Noise: quiet, loud = 5
input a: float
input b: float
input n: int
input noise: Noise
record Unit:
    id: int
    hp: float?
input units: Unit[4]
param limit: float = 25
action one
action two
action three
"""

CLOSING_IN = [
    f"{name} {test}" for at in range(15) for test in (f"> {940 + at}", f"< {1060 - at}") for name in "ab"
]

# A number in brackets is one that the probes must pin down.
HARD_TO_REACH = {
    "a needle": "decide:\n if a == [1234.56] and n == [987654] and noise == loud: one\n two",
    "input against input": "decide:\n if a == b and b > 1000.5 and a < 1000.75: one\n two",
    "arithmetic": "decide:\n if a * 3 + b > [500.25] and a * 3 + b < [500.5] and n * n == [1369]: one\n two",
    "lets": "let ratio = a / b\nlet low = ratio < [0.3] and ratio > [0.2999]\ndecide:\n if low: one\n two",
    "a param": "decide:\n if a - limit == [77.5] and limit > 900.5: one\n two",
    "a match": "decide:\n match n + 1:\n  [70001]: one\n  [-555], [808]: two\n three",
    "a cooldown": "decide:\n if n == [4242] and since(one) > [30.5]: one\n two",
    "a sequence": "decide:\n if current == two and elapsed > [2.5] and n == 33: three\n"
    " if current == one and n == [22]: two\n if n == [11]: one\n keep\n three",
    "a deep path": "decide:\n"
    + "".join(f"{' ' * depth}if {test}:\n" for depth, test in enumerate(CLOSING_IN, 1))
    + f"{' ' * 61}if n < [5]: one\n two",
    "a state": "state heat: int = 0 next heat + 1\ndecide:\n if heat == [7654] and a > [2.5]: one\n two",
    "a streak": "decide:\n if streak > [40]: one\n two",
    "since a condition": "decide:\n if since(n == 5150) > [8.5] and since(n == 5150) < [9.5]: one\n two",
    "a function": "let f(x: float) = x * 2 > [91.5]\ndecide:\n if f(a) and not f(a - 1): one\n two",
    "a conditional": "decide:\n if (a if n == [313] else 0) > [71.25]: one\n two",
    "a pick": "decide:\n pick u in units where u.id == [6006] lowest u.hp:\n  if u.hp == [0.125]: one\n two",
    "a count": "decide:\n if count(u in units where u.id == [808]) == [3]: one\n two",
    "a sum": "decide:\n if abs(sum(u.hp for u in units) - 512.5) < 0.25: one\n two",
    "a ranking": "decide:\n best:\n  [7000.5]: one\n  a when n == [99]: two\n  min(b, 7002.5) - 1: three",
    "a weight": "decide:\n choose every 0:\n  1e30 when n == [4321]: one\n  1: two",
    "steps": "decide:\n sequence:\n  until n == [1001]: one\n  for [6.5]: two\n  once: keep\n"
    "  until a == [77.25]: three\n two",
}


def brain_of(rules):
    return parse(HEAD + re.sub(r"[\[\]]", "", rules) + "\n")


def rules_of(probes):
    return [made.rule for made, _ in probes.decisions()]


def neighbours(number):
    if "." not in number:
        return [int(number) - 1, int(number) + 1]
    return [float(np.nextafter(np.float32(number), np.float32(end))) for end in (-math.inf, math.inf)]


@pytest.mark.parametrize("rules", HARD_TO_REACH.values(), ids=HARD_TO_REACH)
def test_each_rule_is_reached_and_each_threshold_pinned_down(rules):
    brain = brain_of(rules)
    probes = make_probes(brain, random_rows=200)
    decided = rules_of(probes)
    assert set(decided) == {rule.number for rule in brain.rules}
    for marked in re.finditer(r"\[(.*?)\]", rules):
        for moved in neighbours(marked[1]):
            mutant = brain_of(f"{rules[: marked.start()]}{moved!r}{rules[marked.end() :]}")
            assert rules_of(replace(probes, brain=mutant)) != decided, (marked[1], moved)


def test_a_rule_behind_many_that_nearly_shadow_it_is_reached():
    inputs = "".join(f"input y{at}: float\n" for at in range(8))
    fence = "".join(f" if n == 77 and y{at} != {at}.125: one\n" for at in range(8))
    brain = brain_of(f"{inputs}decide:\n{fence} if n == 77 and a == 3.75: two\n three")
    assert len(set(rules_of(make_probes(brain, random_rows=200)))) == len(brain.rules)


def test_probes_hold_the_odd_values_that_a_game_can_pass_and_no_others():
    brain = brain_of("input maybe: int?\ndecide:\n if a < limit and maybe > n and elapsed > 1: one\n two")
    probes = make_probes(brain, random_rows=2000)
    a, _, n, noise, maybe, limit = probes.values.T
    assert np.isnan(a).any() and np.isnan(maybe).any() and {math.inf, -math.inf} <= set(a)
    assert (n == np.rint(n)).all() and {-(2**31), 2**31 - 1} == {n.min(), n.max()}
    assert not np.isnan(noise).any() and set(noise) > {0, 1, 5, 6}
    assert 0 < probes.has_default_params().sum() == (limit == 25).sum() < len(probes)
    assert np.isnan(probes.dt).any() and (probes.dt < 0).any() and np.isinf(probes.dt).any()
    assert {0, 2**32 - 1} < set(probes.seeds)


def test_the_same_seed_gives_the_same_probes():
    brain = brain_of(HARD_TO_REACH["a sequence"])
    first, again, other = (make_probes(brain, seed, 200).values.tobytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("threshold", [0.3, 1.0, 0.0, -2.5, LARGEST_FLOAT32])
def test_the_doubles_across_a_threshold_are_those_where_rounding_turns(threshold):
    low, high = to_float32(threshold), next_float32(to_float32(threshold), math.inf)
    last, first = across(low, high, FLOAT)
    assert (to_float32(last), to_float32(first)) == (low, high)
    assert math.nextafter(last, math.inf) == first


@pytest.mark.parametrize("size", [4, 40])
def test_lists_are_empty_full_and_longer_with_ties_and_unknowns(size):
    rules = HEAD.replace("[4]", f"[{size}]") + "decide:\n pick u in units lowest u.hp: one\n two\n"
    lists = make_probes(parse(rules), random_rows=200).lists["units"]
    assert {0, 1, size, size + 1} <= set(map(len, lists))
    assert any(np.isnan(items[:, 1]).any() for items in lists)
    assert any((items[:, 1] == items[:, 1].min()).sum() > 1 for items in lists if len(items))


def test_the_game_sets_states_at_times_and_outside_their_range_too():
    probes = make_probes(brain_of("state heat: float in 0..1 = 0\ndecide:\n if heat > a: one\n two"), 0, 200)
    heat = probes.values[:, -1]
    assert np.isnan(heat).any() and (heat > 1).any() and (~np.isnan(heat) & (probes.seeds < 0)).any()


def test_recorded_rows_are_grouped_by_run_without_those_that_no_game_could_pass():
    brain = brain_of("decide:\n if n > elapsed: one\n two")
    columns = {"n": np.array([1, 2, math.nan, 4, 2.0**31]), "noise": np.full(5, math.nan)}
    probes, rows = Probes.from_columns(brain, columns, 5, np.array([0, 1, 0, 0, 1]), np.arange(5.0))
    assert rows.tolist() == probes.dt.tolist() == [0, 3, 1]
    assert probes.seeds.tolist() == [0, -1, 1]
    assert probes.values[0].tolist() == [0, 0, 1, 1, 25]
