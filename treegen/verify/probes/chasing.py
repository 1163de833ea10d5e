"""Goes after the rules that are hard to reach because earlier ones take nearly all of their rows.

This is local search in the manner of WalkSAT. A row is made to meet the conditions around the wanted rule. If
another rule takes it, one value is changed to get it out of that rule's conditions, and so on down the list.
"""

from collections.abc import Iterator

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.verify.probes.space import PAST, Sweep, swept_rows
from treegen.verify.probes.steering import Steering

_MOST_ROUNDS = 40
_ROUNDS_OF_PATIENCE = 8
_PASTS_TRIED = 24
_ALWAYS = ir.Literal(True, ir.BOOL)


def chase(steering: Steering, examples: dict[int, Array], most_steps: int) -> list[Array]:
    """A row for as many as it can find of the rules that have no example."""
    space = steering.space
    if len(examples) == len(space.brain.rules):
        return []
    around = _conditions_around(space.brain)
    starts = list(examples.values())
    chased: dict[int, tuple[Array, int] | None] = {rule: None for rule in around if rule not in examples}
    found: list[Array] = []
    last_find = 0
    for round in range(_MOST_ROUNDS):
        if not chased or round - last_find > _ROUNDS_OF_PATIENCE or most_steps <= 0:
            break
        tried = {}
        for rule in space.random.permutation(list(chased))[:most_steps].tolist():
            wanted, taken = around[rule], chased[rule]
            sweeps = list(_escapes(steering, taken[0], around[taken[1]], wanted)) if taken else []
            if not sweeps:
                start = space.shaken(starts[space.random.integers(len(starts))][None])[0]
                start = steering.meeting(wanted, start)
                sweeps = [Sweep(start, PAST, start[PAST, None])]
            tried[rule] = swept_rows(sweeps)
        most_steps -= len(tried)
        deciders = space.decide(np.concatenate(list(tried.values())))[0].rule
        for rule, rows in tried.items():
            took, deciders = deciders[: len(rows)], deciders[len(rows) :]
            if (took == rule).any():
                found.append(rows[np.argmax(took == rule)])
                del chased[rule]
                last_find = round
            else:
                # Most often the row that got furthest. The noise gets it out of dead ends.
                best = np.argmax(took * space.random.uniform(0.5, 1, len(rows)))
                chased[rule] = rows[best], int(took[best])
    return found


def _escapes(steering: Steering, row: Array, taker: ir.Expr, wanted: ir.Expr) -> Iterator[Sweep]:
    """Changes of one value that keep the wanted condition, and that another rule may no longer take."""
    space = steering.space
    sweeps = [
        steering.where(taker, False, sweep)
        for atom, _ in steering.decisive(taker, row, steer=False)
        for sweep in steering.sweeps(atom, row)
    ]
    if space.brain.has_memory:
        sweeps.append(Sweep(row, PAST, space.sample(PAST, _PASTS_TRIED)))
    for sweep in sweeps:
        if len(sweep.values) and len((kept := steering.where(wanted, True, sweep)).values):
            yield kept


def _conditions_around(brain: ir.Brain) -> dict[int, ir.Expr]:
    """For each rule: the conditions of the branches that it is in, and of one call that leads to its tree."""
    around: dict[int, ir.Expr] = {}
    entries: dict[str, tuple[ir.Expr, ...]] = {ir.DECIDE: ()}
    for tree in reversed(brain.callees_first):
        pending = [(tree.body, entries[tree.name])] if tree.name in entries else []
        while pending:
            block, conditions = pending.pop()
            for statement in block:
                if isinstance(statement, ir.If | ir.Match):
                    pending += (
                        (branch.body, (*conditions, branch.condition) if branch.condition else conditions)
                        for branch in statement.branches
                    )
                elif isinstance(statement, ir.Choose):
                    pending += ((option.body, conditions) for option in statement.options)
                elif isinstance(statement, ir.Call):
                    entries.setdefault(statement.tree, conditions)
                else:
                    around[statement.number] = ir.Logic("and", conditions) if conditions else _ALWAYS
    return around
