"""What each expression of the core depends on, so that a search knows what to change and what to watch."""

from collections import defaultdict
from typing import NamedTuple

from treegen import core
from treegen.batch.watching import TIMERS, Watched

_GUARDS_FOLLOWED = (
    3  # of the conditions around an assignment, from the innermost: enough for a pick or a fold
)

Source = core.Slot | tuple[str, str]  # an input, a param, `dt` or a memory slot; or a list and a field


class Needs(NamedTuple):
    sources: list[Source]
    roots: list[core.Expr]  # the statements' expressions that give values to the locals on the way


class Dependence:
    def __init__(self, watched: Watched) -> None:
        self.watched = watched
        self.program = program = watched.plan.program
        self.roots = watched.roots
        self.position = {id(root): at for at, root in enumerate(self.roots)}
        self._feeding: dict[core.Slot, list[core.Expr]] = defaultdict(list)
        self._needs: dict[int, Needs] = {}
        for expr in core.subexpressions(*self.roots) if program.functions else ():
            if isinstance(expr, core.Call):
                for slot, argument in zip(
                    program.functions[expr.function].parameters, expr.arguments, strict=True
                ):
                    self._feeding[slot].append(argument)
        for block in watched.plan.blocks:
            self._follow(block)

    def _follow(self, body: core.Block) -> None:
        pending: list[tuple[core.Block, tuple[core.Expr, ...]]] = [(body, ())]
        while pending:
            block, guards = pending.pop()
            for statement in block:
                if isinstance(statement, core.Declare):
                    self._feeding[statement.slot].append(statement.value)
                elif isinstance(statement, core.Assign):
                    self._feeding[statement.slot] += (statement.value, *guards)
                elif isinstance(statement, core.Draw):
                    self._feeding[statement.slot].append(core.Load(self.program.memory[0]))
                elif isinstance(statement, core.Loop) and statement.item.list:
                    pending.append((statement.body, (core.Load(statement.item.list),)))
                elif isinstance(statement, core.If):
                    for case in statement.cases:
                        inner = (*guards, case.condition) if case.condition else guards
                        pending.append((case.body, inner[-_GUARDS_FOLLOWED:]))

    def needs(self, expr: core.Expr) -> Needs:
        if id(expr) not in self._needs:
            sources: dict[Source, None] = {}
            found, seen = [expr], {id(expr)}
            for root in found:
                for each in core.subexpressions(root):
                    more = self._step(each, sources)
                    found += (one for one in more if id(one) not in seen)
                    seen.update(map(id, more))
            self._needs[id(expr)] = Needs(list(sources), found)
        return self._needs[id(expr)]

    def _step(self, expr: core.Expr, sources: dict[Source, None]) -> list[core.Expr]:
        """Notes what one node reads, and gives the expressions behind it."""
        if isinstance(expr, core.Call):
            return [self.program.functions[expr.function].value]
        if isinstance(expr, core.Field) and expr.item.list:
            sources[expr.item.list.name, expr.field.name] = None
        elif isinstance(expr, core.Load) and expr.slot.home == "local":
            return self._feeding[expr.slot]
        elif isinstance(expr, core.Load):
            sources[expr.slot] = None
            if isinstance(expr.slot, core.MemorySlot) and expr.slot.role in TIMERS:
                sources[self.program.dt] = None
        return []
