"""Answers worked out from docs/language.md. The parity tests hold every target to the reference."""

import math
from collections import Counter

import pytest

from treegen import reference
from treegen.language import parse

UNITS = "record U:\n hp: float?\n n: int\ninput units: U[4]\n"
NAN, INF = math.nan, math.inf


def units(*hps):
    return [{"hp": hp, "n": n} for n, hp in enumerate(hps, 1)]


def play(rules, *rows, dt=1, seed=0):
    """The action of each decision, joined by spaces, and the memory after them."""
    brain, memory = parse(f"brain A\ninput x: float?\naction a, b, c, d\n{rules}"), reference.Memory(seed)
    return " ".join(reference.decide(brain, {"x": x}, memory, dt).action for x in rows), memory


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("7 // 2", 3),
        ("-7 // 2", -4),
        ("7 % -2", -1),
        ("-7 % 3", 2),
        ("7 // 0", NAN),
        ("7 % 0", NAN),
        ("1 / (0 // -1)", INF),
        ("floor(-0.5)", -1),
        ("floor(0.1 * 30 - 0.0000001)", 3),  # it is 3 as a 32-bit float
        ("sqrt(-1)", NAN),
        ("clamp(7, 0, 5) + clamp(-7, 0, 5)", 5),
        ("clamp(1, x, 5)", NAN),
        ("1 if x > 0 else 2 if x is unknown else 3", 2),
        ("same(0.1 * 3) - 0.3", 0),
        ("same(x)", NAN),
        ("count(u in units)", 3),
        ("count(u in units where u.hp > 1)", 2),
        ("sum(u.hp for u in units)", NAN),
        ("sum(u.hp * index(u) for u in units where u.hp is known)", 10),
        ("sum(u.n for u in units where false)", 0),
        ("min(u.n for u in units where false)", NAN),
        ("max(u.hp for u in units)", NAN),
        ("max(count(v in units where v.n < u.n) for u in units)", 2),
    ],
)
def test_expressions(expression, expected):
    brain = parse(
        f"brain A\ninput x: float?\n{UNITS}let same(y: float) = y\n"
        f"returns float\ndecide: return {expression}\n"
    )
    assert repr(reference.decide(brain, {"units": units(2, NAN, 5)}).arguments[""]) == repr(float(expected))


@pytest.mark.parametrize(
    ("clauses", "hps", "picked"),
    [
        ("", [], 0),
        ("where u.hp > 1", [1, NAN, 2, 3], 3),
        ("lowest u.hp", [NAN, 2, 1, 1], 3),
        ("highest u.hp", [-INF, NAN], 1),
        ("highest u.hp", [NAN], 0),
        ("highest 1 + u.hp", [1e-9, 2e-9], 1),  # equal as 32-bit floats
        ("weighted u.hp", [0, -1, INF, 1e-30], 4),
        ("weighted u.hp", [0, NAN], 0),
    ],
)
def test_pick(clauses, hps, picked):
    brain = parse(
        f"brain A\n{UNITS}returns float\ndecide:\n pick u in units {clauses}: return u.n\n return 0\n"
    )
    assert reference.decide(brain, {"units": units(*hps)}).arguments[""] == picked


def test_a_weighted_pick_draws_in_proportion_each_time():
    brain = parse(
        f"brain A\n{UNITS}returns float\ndecide:\n pick u in units weighted u.hp: return u.n\n return 0\n"
    )
    memory = reference.Memory()
    counts = Counter(
        reference.decide(brain, {"units": units(1, 3)}, memory).arguments[""] for _ in range(2000)
    )
    assert 450 < counts[1] < 550 and counts[1] + counts[2] == 2000


@pytest.mark.parametrize(
    ("rules", "rows", "actions"),
    [
        ("decide:\n best:\n  x: a\n  1: b\n  5 when x < 0: c\n", [1, 0, NAN, -1], "a b b c"),
        ("decide:\n best:\n  x: pass\n  1: b\n d\n", [2, 0], "d b"),
        ("decide:\n if streak == 2: b\n if x > 0: keep\n a\n", [0, 1, 0, 0], "a a b a"),
        ("decide:\n if since(x > 0) < 1.5: a\n b\n", [0, 1, 0, 0], "b a a b"),
        ("decide:\n if x == 1: c\n if since(x == 1) == 1: a\n b\n", [1, 0, 0], "c a b"),
        (
            "decide:\n sequence:\n  once: a\n  for 2: b\n  until x > 0: c\n d\n",
            [0] * 5 + [1, 0],
            "a b b c c d a",
        ),
        ("decide:\n sequence:\n  until x > 0: a\n  until x > 1 for 9: b\n  once: c\n d\n", [2, 0], "c d"),
        ("decide:\n if x > 0: d\n sequence:\n  once: a\n  once: b\n c\n", [0, 1, 0, 0], "a d a b"),
        ("decide:\n sequence:\n  once: a\n  for 9:\n   if x > 0: b\n d\n", [0, 1, 0, 1], "a b d a"),
        ("decide:\n choose:\n  1000000 * x: a\n  1: b\n", [1, 1e-20, 0, 1], "a a b b"),
        ("decide:\n choose:\n  1 when x > 0: a\n  x: b\n d\n", [0, NAN, -1], "d d d"),
        ("decide:\n choose every 2 - x:\n  1 when current != b: b\n  1e-20: a\n", [0, 0, 0, 0], "b a a b"),
    ],
)
def test_timelines(rules, rows, actions):
    assert play(rules, *rows)[0] == actions


def test_states_change_together_from_their_old_values():
    rules = "state p: int = 1 next q\nstate q: int = 2\ndecide: a then q = p\n"
    assert play(rules, 0)[1].states == {"p": 2, "q": 1}


def test_then_wins_over_next_and_keep_does_not_repeat_it():
    rules = "state n: int = 0 next n + 1\ndecide:\n keep\n a then n = 10\n"
    assert play(rules, 0, 0, 0)[1].states == {"n": 12}


def test_a_state_is_clamped_and_ignores_an_unknown():
    rules = (
        "state f: float in 0..2 = 1 next 0\nstate n: int = 0 next 99999 * 99999\ndecide: a then f = x + dt\n"
    )
    assert play(rules, 5, NAN)[1].states == {"f": 2, "n": 2**31 - 1}
    assert play(rules, 0.5, dt=-3)[1].states["f"] == 0.5
