"""Brains that are large, or as deep as the limits allow, compile and agree."""

import numpy as np
import pytest

from tests.parity.agreement import BATCHES, QUICK_TO_BUILD, agreed, answers, assert_agreement, rows
from treegen import ir
from treegen.ir import limits
from treegen.language import parse
from treegen.verify.comparison import compare
from treegen.verify.exchange import RULE
from treegen.verify.probes import make_probes

HEAD = "brain Big\ninput x: float\ninput n: int\n"
UNITS = "record Unit:\n  hp: float\ninput units: Unit[2]\n"
X = ir.Ref("x", ir.FLOAT)


def halving(low, high):
    """A balanced tree that returns the whole part of x."""
    if high - low == 1:
        return (ir.Return(ir.Literal(float(low), ir.FLOAT)),)
    middle = (low + high) // 2
    below = ir.Branch(ir.Compare("<", X, ir.Literal(float(middle), ir.FLOAT)), halving(low, middle))
    return (ir.If((below, ir.Branch(None, halving(middle, high)))),)


def balanced(leaves):
    return ir.numbered(
        ir.Brain("Big", (ir.Tree(ir.DECIDE, halving(0, leaves)),), inputs=(ir.Input("x", ir.FLOAT),))
    )


def indented(depth, line):
    return "  " * depth + line + "\n"


def chain_of_1200():
    branches = "".join(f"  {'elif' if at else 'if'} x < {at + 1}: return {at}\n" for at in range(1200))
    return f"returns float\ndecide:\n{branches}  else: return 1200"


def list_of_1200():
    rules = "".join(f"  if x < {at + 1} and n != {at}: return {at}\n" for at in range(1200))
    return f"returns float\ndecide:\n{rules}  return 1200"


def match_of_300_actions():
    actions = "".join(f"action a{at}\n" for at in range(300))
    arms = "".join(f"    {at}: a{at}\n" for at in range(299))
    return f"{actions}decide:\n  match n:\n{arms}  a299"


def deepest_blocks():
    levels = range(1, limits.MAX_BLOCK_DEPTH - 1)
    down = "".join(indented(level, f"if x > {level}:") for level in levels)
    up = "".join(indented(level + 1, f"if n != {level}: return {level}") for level in reversed(levels))
    return f"returns float\ndecide:\n{down}{up}  return 0"


def deepest_calls():
    """Each tree calls the next twice: 2^127 walks, if one that fell through were walked again."""
    last = limits.MAX_CALL_DEPTH - 1
    trees = "".join(
        f"tree t{at}:\n  t{at + 1}\n  if n == {at}: return {at}\n  t{at + 1}\n" for at in range(last)
    )
    return f"returns float\ndecide:\n  t0\n  return -1\n{trees}tree t{last}:\n  if x > 0: return 0.5"


def deepest_expressions():
    number, condition = "x", "x > 0"
    for level in range(limits.MAX_EXPRESSION_DEPTH - 3):
        number = (f"n - ({number})", f"min({number}, n)", f"({number}) / x")[level % 3]
        condition = f"n {'!=' if level % 2 else '=='} {level} {'and' if level % 2 else 'or'} ({condition})"
    return f"returns float\ndecide:\n  if {condition}: return {number}\n  return 0"


def widest_conditions():
    listed = ", ".join(str(3 * at) for at in range(2000))
    joined = " or ".join(f"x == {at}.5" for at in range(1000))
    return f"returns float\ndecide:\n  if n in ({listed}): return 1\n  if {joined}: return 2\n  return 3"


def chain_of_lets():
    lets = "".join(f"let v{at + 1} = v{at} + 1\n" for at in range(2000))
    return f"let v0 = x\n{lets}returns float\ndecide:\n  if n > 0: return v2000\n  return 0"


def inputs_300():
    inputs = "".join(f"input flag{at}: bool\n" for at in range(300))
    rules = "".join(f"  if flag{at}: return {at}\n" for at in range(300))
    return f"{inputs}returns float\ndecide:\n{rules}  return -1"


def many_arms_steps_and_states():
    states = "".join(f"state s{at}: int = 0 next s{(at + 1) % 250} + n\n" for at in range(250))
    arms = "".join(f"    -abs(x - {at}) when n == 0: return s{at}\n" for at in range(250))
    steps = "".join(f"    until x > {at + 0.5}: return {at}\n" for at in range(250))
    return f"{states}returns float\ndecide:\n  best:\n{arms}  sequence:\n{steps}  return -1"


def deepest_picks():
    down = "".join(
        indented(at + 1, f"pick u{at} in units highest u{at}.hp * {(-1) ** at}:") for at in range(120)
    )
    total = " + ".join(f"u{at}.hp" for at in range(0, 120, 3))
    return f"{UNITS}returns float\ndecide:\n{down}{indented(121, f'return {total}')}  return 0"


def longest_list():
    longest = UNITS.replace("[2]", f"[{limits.MAX_LIST_ITEMS}]")
    rule = "pick u in units where u.hp > x weighted u.hp: return index(u)"
    return f"{longest}returns float\ndecide:\n  {rule}\n  return sum(u.hp for u in units)"


# The reference takes long over these, so they get few rows.
LONG = {
    widest_conditions: {"x": [0, 0, 0, 0.5, 999.5, 1000.5], "n": [0, 5997, 6000, 1, 1, 1]},
    deepest_picks: {"units": [0, 1, 2, 2], "units.hp": [[1, 2], [1, 2], [1, 2], [5, 3]]},
    chain_of_1200: {"x": np.arange(1201), "n": np.zeros(1201)},
    list_of_1200: {"x": np.arange(1201), "n": np.full(1201, -1)},
    many_arms_steps_and_states: {
        "x": [*range(250), *range(251)],
        "n": [0] * 250 + [1] * 251,
        "dt": [0] * 501,
    },
}
SHAPES = (
    *(*LONG, match_of_300_actions, inputs_300, chain_of_lets, longest_list),
    *(deepest_blocks, deepest_calls, deepest_expressions),
)


@pytest.fixture(scope="module")
def comparisons(toolchain):
    brains = {shape: parse(f"{HEAD}{shape()}\n") for shape in SHAPES}
    batch = [
        rows(brain, **LONG[shape]) if shape in LONG else make_probes(brain, random_rows=50)
        for shape, brain in brains.items()
    ]
    return dict(zip(brains, compare(batch, toolchain, QUICK_TO_BUILD), strict=True))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_rule_is_reached_and_agrees(shape, comparisons, toolchain):
    probes, expected, _ = comparisons[shape]
    assert_agreement(comparisons[shape], toolchain)
    assert len(np.unique(expected.rows[:, RULE])) == len(probes.brain.rules)


def test_a_tree_of_many_leaves(toolchain):
    """It has 5,000 splits, or in the longer run 70,000 nodes."""
    leaves = 35_001 if BATCHES > 1 else 5001
    (comparison,) = agreed([rows(balanced(leaves), x=range(leaves))], toolchain)
    assert answers(comparison) == list(range(leaves))
