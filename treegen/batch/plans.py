"""A lowered brain, with what can be worked out about it before any row is seen."""

from functools import cached_property

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.core.caching import once_for_each_brain
from treegen.core.lowering import lower

_FEW_RULES = 64


class Plan:
    def __init__(self, program: core.Program) -> None:
        self.program = program
        self.blocks = [each.body for each in program.functions.values()]
        self.blocks += [each.body for each in program.routines.values()]
        self.statements = [statement for block in self.blocks for statement in core.walk(block)]

    def number(self, constant: core.Constant) -> float:
        if isinstance(constant.value, str):
            return self.program.enums[constant.type][constant.value]
        return np.nan if constant.value is None else constant.value

    @cached_property
    def results_by_rule(self) -> dict[core.Slot, Array]:
        """The action and each result as far as the rule's number tells it: a constant, or else the blank."""
        program, brain = self.program, self.program.brain
        blanks = {program.results[name]: brain.blank(type) for name, type in brain.results.items()}
        tables = {
            slot: np.full(len(brain.rules) + 1, brain.number_of(blanks[slot]), float) for slot in blanks
        }
        tables[program.action] = np.zeros(len(brain.rules) + 1)
        for decide in (each for each in self.statements if isinstance(each, core.Decide)):
            for slot, value in self.results(decide):
                if isinstance(value, core.Constant):
                    tables[slot][decide.rule.number] = self.number(value)
        return tables

    def results(self, decide: core.Decide) -> tuple[tuple[core.Slot, core.Expr], ...]:
        return ((self.program.action, decide.action), *decide.results) if decide.action else decide.results

    @cached_property
    def plain_tests(self) -> dict[int, tuple[core.Slot, str, np.float32]]:
        """By its id, each condition that compares a float that the game gives with a constant one."""
        found: dict[int, tuple[core.Slot, str, np.float32]] = {}
        for statement in self.statements:
            for expr in core.subexpressions(*core.evaluated_by(statement)):
                match expr:
                    case core.Compare(
                        op,
                        core.Load(core.Slot(type=ir.FLOAT, home="input") as slot),
                        core.Constant(float(number), ir.FLOAT),
                    ):
                        found[id(expr)] = slot, op, np.float32(number)
        return found

    @cached_property
    def fields_read(self) -> dict[str, set[str]]:
        """By each list that the rules go through."""
        loops = (each for each in self.statements if isinstance(each, core.Loop))
        found = {loop.item.list.name: set[str]() for loop in loops if loop.item.list}
        roots = (expr for each in self.statements for expr in core.evaluated_by(each))
        for expr in core.subexpressions(*roots) if found else ():
            if isinstance(expr, core.Field) and expr.item.list:
                found[expr.item.list.name].add(expr.field.name)
        return found

    @cached_property
    def forgetful(self) -> set[str]:
        """The routines that change no memory for a row that falls through them."""
        found: set[str] = set()
        for name, routine in self.program.routines.items():
            if not any(
                isinstance(each, core.Draw)
                or (isinstance(each, core.Invoke) and each.routine not in found)
                or (isinstance(each, core.Assign) and getattr(each.slot, "role", "") == "part")
                for each in core.walk(routine.body)
            ):
                found.add(name)
        return found

    @cached_property
    def plain_from(self) -> dict[int, int]:
        """By an `if`'s id: the case from which on it is a small tree of if, else and constant results."""
        found: dict[int, int] = {}
        rules: dict[int, int] = {}  # in each statement that is such a tree as a whole
        for statement in reversed(self.statements):
            if isinstance(statement, core.Decide):
                if all(isinstance(value, core.Constant) for _, value in self.results(statement)):
                    rules[id(statement)] = 1
            elif isinstance(statement, core.If) and statement.cases[-1].condition is None:
                count = 0
                for position, case in reversed(list(enumerate(statement.cases))):
                    count += rules.get(id(case.body[0]), _FEW_RULES) if case.body else _FEW_RULES
                    if count >= _FEW_RULES:
                        break
                    found[id(statement)] = position
                rules[id(statement)] = count
        return found


plan_of = once_for_each_brain(lambda brain: Plan(lower(brain)))
traced_plan_of = once_for_each_brain(lambda brain: Plan(lower(brain, traced=True)))
