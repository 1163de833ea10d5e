"""Where a brain draws random numbers, and seeds that give the draws that are wanted."""

from collections.abc import Iterable

import numpy as np

from treegen import ir
from treegen.arrays import Array

DRAWS = 2**32
MOST_DRAWS_SKIPPED = 3


def as_met(brain: ir.Brain) -> tuple[list[ir.Statement], list[ir.Statement]]:
    """The statements that draw, and the sequences, as a walk from `decide` first meets them."""
    drawers: list[ir.Statement] = []
    sequences: list[ir.Statement] = []
    walks, entered = [ir.walk(brain.decide.body)] if brain.has_memory else [], set()
    while walks:
        statement = next(walks[-1], None)
        if statement is None:
            walks.pop()
        elif isinstance(statement, ir.Choose) or (
            isinstance(statement, ir.Pick) and statement.order == "weighted"
        ):
            drawers.append(statement)
        elif isinstance(statement, ir.Sequence):
            sequences.append(statement)
        elif isinstance(statement, ir.Call) and statement.tree not in entered:
            entered.add(statement.tree)
            walks.append(ir.walk(brain.tree_named[statement.tree].body))
    return drawers, sequences


def telling_seeds(draws: Iterable[float], count: int) -> Array:
    """Small seeds, then some that soon give one of these draws."""
    wanted = sorted({int(draw) % DRAWS for draw in draws})
    aimed = [seed_for(draw, skipped) for skipped in range(MOST_DRAWS_SKIPPED + 1) for draw in wanted]
    aimed = aimed[: count // 2]
    return np.array([*range(count - len(aimed)), *aimed])


def seed_for(draw: int, skipped: int) -> int:
    """`reference.Memory.draw` run backwards."""
    bits = (draw ^ draw >> 16) * pow(0xC2B2AE35, -1, DRAWS) % DRAWS
    bits = (bits ^ bits >> 13 ^ bits >> 26) * pow(0x85EBCA6B, -1, DRAWS) % DRAWS
    return ((bits ^ bits >> 16) - (skipped + 1) * 0x9E3779B9) % DRAWS
