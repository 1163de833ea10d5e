"""Evaluates an expression of the rules in every row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.machine import Machine
from treegen.batch.memory import fresh_memory
from treegen.batch.plans import plan_of
from treegen.batch.values import Columns

_ASKED = ""  # no user's name is empty


class Frame(NamedTuple):
    """Rows as the first decision of a fresh NPC sees them."""

    brain: ir.Brain
    columns: Columns
    size: int
    rows: Array | None = None

    def narrowed(self, rows: Array) -> "Frame":
        return Frame(self.brain, self.columns, len(rows), rows)

    def evaluate(self, expr: ir.Expr) -> Array:
        """An expression's value in each row, as a let would have it: 64-bit floats, with NaN for unknown."""
        brain, columns = self.brain, self.columns
        if self.rows is not None:
            unread = brain.values.keys() - {
                each.name for each in brain.read_by([expr]) if isinstance(each, ir.Ref)
            }
            columns = {name: column[self.rows] for name, column in columns.items() if name not in unread}
        # A condition that is an input may be unknown, which a let would turn into false.
        if isinstance(expr, ir.Ref) and expr.type is ir.BOOL and expr.name in columns:
            return columns[expr.name].astype(np.float64)
        question = ir.If((ir.Branch(ir.IsUnknown(ir.Ref(_ASKED, expr.type)), (ir.Pass(),)),))
        asking = replace(
            brain,
            trees=(ir.Tree(ir.DECIDE, (question,)),),
            lets=(*brain.lets, ir.Let(_ASKED, expr)),
            states=tuple(replace(state, next=None) for state in brain.states),
        )
        plan = plan_of(asking)
        machine = Machine(plan, columns, self.size, fresh_memory(asking, np.zeros(self.size)), 0.0)
        machine.decide()
        answer = [each.slot for each in plan.statements if isinstance(each, core.Declare)][-1]
        return np.full(self.size, machine.slots.get(answer, np.nan), np.float64)
