"""Makes one decision for each row: time passes, the walk finds the rule, and the rule gives the result."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from treegen import ir
from treegen.arrays import Array
from treegen.batch.memory import RESULT, Memory, blank, blank_arguments, result_types
from treegen.batch.values import Columns, Frame
from treegen.batch.walker import Visitor, Walker

_ROWS_IN_CACHE = 250_000
_THREADS = 2  # numpy's calls here are short, so more threads would only queue for the interpreter lock
_KEPT = -1


@dataclass
class Decisions:
    brain: ir.Brain
    rule: Array  # the deciding statement's number
    arguments: dict[str, Array]  # 64-bit floats; where the action has no such argument, `blank`
    kept: Array | None = None  # the action to repeat in each row, where the rule is `keep`

    @cached_property
    def action(self) -> Array:
        """The action's position in `Brain.actions`."""
        return self.chosen if self.kept is None else np.where(self.chosen == _KEPT, self.kept, self.chosen)

    @cached_property
    def chosen(self) -> Array:
        """Like `action`, but negative where the rule is `keep`."""
        position = {name: at for at, name in enumerate(self.brain.action_named)}
        by_rule = np.zeros(len(self.brain.rules) + 1, np.intp)
        for rule in self.brain.rules:
            if not isinstance(rule, ir.Return):
                by_rule[rule.number] = position[rule.action] if isinstance(rule, ir.Act) else _KEPT
        return by_rule.take(self.rule)

    @property
    def value(self) -> Array:
        """The result of a brain that returns a float."""
        return self.arguments[RESULT].astype(np.float32)


def decide(
    brain: ir.Brain,
    columns: Columns,
    size: int,
    memory: Memory | None = None,
    dt: ArrayLike = 0.0,
    visit: Visitor | None = None,
) -> Decisions:
    """Decides for `size` NPCs at once, and updates their memory. Without one, row n is fresh, with seed n."""
    if memory is None and brain.has_memory:
        memory = Memory.fresh(brain, np.arange(size))
    if memory is not None:
        memory.pass_time(dt)
    elif visit is None and size > _ROWS_IN_CACHE:
        return _decide_in_slices(brain, columns, size)
    frame = Frame(brain, columns, size, memory)
    walker = Walker(frame, memory, visit)
    with np.errstate(all="ignore"):
        rule = walker.walk()
        decisions = Decisions(brain, rule, _arguments(frame, rule, walker.rules_met.values()))
    if memory is not None:
        _remember(memory, decisions)
        memory.picks[~walker.slots_reached] = -1
    return decisions


def _arguments(frame: Frame, rule: Array, rules_met: Iterable[ir.Rule]) -> dict[str, Array]:
    brain = frame.brain
    types = result_types(brain)
    constants = {name: np.full(len(brain.rules) + 1, blank(brain, type)) for name, type in types.items()}
    computed = []
    for met in rules_met if types else ():
        for name, value in _passed(met, brain):
            if isinstance(value, ir.Literal):
                constants[name][met.number] = frame.passed(value, types[name])
            else:
                computed.append((met.number, name, value))
    arguments = {name: by_rule.take(rule) for name, by_rule in constants.items()}
    for number, name, value in computed:
        rows = np.flatnonzero(rule == number)
        arguments[name][rows] = frame.narrowed(rows).passed(value, types[name])
    return arguments


def _passed(rule: ir.Rule, brain: ir.Brain) -> Iterable[tuple[str, ir.Expr]]:
    if isinstance(rule, ir.Act):
        names = (argument.name for argument in brain.action_named[rule.action].arguments)
        return zip(names, rule.arguments, strict=True)
    return [(RESULT, rule.value)] if isinstance(rule, ir.Return) else []


def _remember(memory: Memory, decisions: Decisions) -> None:
    decisions.kept = memory.current
    for name, values in decisions.arguments.items():
        np.copyto(values, memory.arguments[name], where=decisions.chosen == _KEPT)
    for position, action in enumerate(decisions.brain.action_named):
        if action in memory.since:
            memory.since[action][decisions.chosen == position] = 0.0
    memory.elapsed[decisions.action != memory.current] = 0.0
    memory.current = decisions.action.copy()
    memory.arguments = {name: values.copy() for name, values in decisions.arguments.items()}


def _decide_in_slices(brain: ir.Brain, columns: Columns, size: int) -> Decisions:
    decisions = Decisions(brain, np.empty(size, np.intp), blank_arguments(brain, size))

    def fill(start: int) -> None:
        rows = slice(start, min(start + _ROWS_IN_CACHE, size))
        made = decide(brain, {name: column[rows] for name, column in columns.items()}, rows.stop - start)
        decisions.rule[rows] = made.rule
        for name, values in made.arguments.items():
            decisions.arguments[name][rows] = values

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(fill, range(0, size, _ROWS_IN_CACHE)))
    return decisions
