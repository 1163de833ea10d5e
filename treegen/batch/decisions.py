"""Makes one decision for each row."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from treegen import ir
from treegen.arrays import Array
from treegen.batch.machine import Machine, Visitor
from treegen.batch.memory import Memory, fresh_memory
from treegen.batch.plans import plan_of, traced_plan_of
from treegen.batch.values import Columns

_ROWS_IN_CACHE = 250_000
_THREADS = 2  # numpy's calls here are short, so more threads would only queue for the interpreter lock


@dataclass
class Decisions:
    brain: ir.Brain
    rule: Array  # the deciding statement's number
    arguments: dict[str, Array]  # 64-bit floats; where the action has no such argument, `Brain.blank`
    numbers: Array | None = None  # of each row's action, which the rule does not tell where it is `keep`

    @cached_property
    def action(self) -> Array:
        """The action's position in `Brain.actions`."""
        declared = np.array([action.number for action in self.brain.actions] or [0])
        order = np.argsort(declared)
        if self.numbers is not None:
            return order.take(np.searchsorted(declared, self.numbers, sorter=order))
        position = {name: at for at, name in enumerate(self.brain.action_named)}
        by_rule = [position[rule.action] if isinstance(rule, ir.Act) else 0 for rule in self.brain.rules]
        return np.array([0, *by_rule], np.intp).take(self.rule)

    @property
    def value(self) -> Array:
        """The result of a brain that returns a float."""
        return self.arguments[ir.RESULT].astype(np.float32)


def decide(
    brain: ir.Brain,
    columns: Columns,
    size: int,
    memory: Memory | None = None,
    dt: ArrayLike = 0.0,
    visit: Visitor | None = None,
) -> Decisions:
    """Decides for `size` NPCs at once, and updates their memory. Without one, row n is fresh, with seed n."""
    plan = traced_plan_of(brain) if visit else plan_of(brain)
    if not brain.has_memory and not visit and size > _ROWS_IN_CACHE:
        return _decide_in_slices(brain, columns, size)
    if memory is None:
        memory = fresh_memory(brain, np.arange(size)) if brain.has_memory else {}
    machine = Machine(plan, columns, size, memory, dt, visit)
    rule, slots, program = machine.decide(), machine.slots, plan.program
    memory |= {slot.name: np.full(size, slots[slot], np.float64) for slot in program.memory}
    arguments = {name: slots[slot] for name, slot in program.results.items()}
    return Decisions(brain, rule, arguments, slots[program.action] if brain.keeps else None)


def _decide_in_slices(brain: ir.Brain, columns: Columns, size: int) -> Decisions:
    decisions = Decisions(brain, np.empty(size, np.intp), {name: np.empty(size) for name in brain.results})

    def fill(start: int) -> None:
        rows = slice(start, min(start + _ROWS_IN_CACHE, size))
        made = decide(brain, {name: column[rows] for name, column in columns.items()}, rows.stop - start)
        decisions.rule[rows] = made.rule
        for name, values in made.arguments.items():
            decisions.arguments[name][rows] = values

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(fill, range(0, size, _ROWS_IN_CACHE)))
    return decisions
