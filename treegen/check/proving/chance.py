"""Which draws make which picks in a `choose`, and seeds that give those draws."""

import numpy as np

from treegen import ir
from treegen.arrays import Array

_DRAWS = 2**32
_MOST_DRAWS_SKIPPED = 3


def chooses_as_met(brain: ir.Brain) -> list[ir.Choose]:
    """The `choose` statements that `decide` leads to, in the order that a walk first meets them."""
    found, entered = [], set()
    walks = [ir.walk(brain.decide.body)] if brain.chooses else []
    while walks:
        statement = next(walks[-1], None)
        if statement is None:
            walks.pop()
        elif isinstance(statement, ir.Choose):
            found.append(statement)
        elif isinstance(statement, ir.Call) and statement.tree not in entered:
            entered.add(statement.tree)
            walks.append(ir.walk(brain.tree_named[statement.tree].body))
    return found


def slot_keys(brain: ir.Brain) -> dict[int, object]:
    """A key for each `choose`. Two brains share one where the same draw makes the same pick in both."""
    keys: dict[int, object] = {choose.slot: object() for choose in brain.chooses}
    for position, choose in enumerate(chooses_as_met(brain)):
        keys[choose.slot] = (position, choose.period, *_first_draws(choose))
    return keys


def telling_seeds(chooses: list[ir.Choose], count: int) -> Array:
    """Small seeds, then some with an early draw at the edge of an arm.

    Those find an arm that is seldom picked, and tell apart weights that are nearly the same.
    """
    edges = sorted({draw % _DRAWS for choose in chooses for draw in (0, *_first_draws(choose))})
    aimed = [_seed_for(draw, skipped) for skipped in range(_MOST_DRAWS_SKIPPED + 1) for draw in edges]
    aimed = aimed[: count // 2]
    return np.array([*range(count - len(aimed)), *aimed])


def _first_draws(choose: ir.Choose) -> list[int]:
    """For each arm but the first, the least 32 bits that pick it or a later one."""
    sums = np.cumsum([option.weight for option in choose.options], dtype=np.float64)
    near = np.floor(sums[:-1, None] / sums[-1] * _DRAWS) + np.arange(-2, 3)
    return list(map(int, near[:, 0] + (near / _DRAWS * sums[-1] < sums[:-1, None]).sum(axis=1)))


def _seed_for(draw: int, skipped: int) -> int:
    """`Memory.draw` run backwards."""
    bits = (draw ^ draw >> 16) * pow(0xC2B2AE35, -1, _DRAWS) % _DRAWS
    bits = (bits ^ bits >> 13 ^ bits >> 26) * pow(0x85EBCA6B, -1, _DRAWS) % _DRAWS
    return ((bits ^ bits >> 16) - (skipped + 1) * 0x9E3779B9) % _DRAWS
