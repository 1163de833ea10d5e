"""One NPC just before a decision: its inputs, params and memory, and what each can be called."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from treegen import ir
from treegen.core.memory import MemorySlots
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import expression_text, name_text
from treegen.reference import Held, Memory
from treegen.reference.paths import Path, trace


class Setting(NamedTuple):
    """One value that a user can give."""

    name: str
    type: ir.Type
    store: Callable[[float], None]
    read: ir.Expr | None = None  # how the rules read it
    spellings: tuple[str, ...] = ()  # backticks and brackets mean something to a shell
    range: ir.Range | None = None  # a value outside it gets a notice
    limits: ir.Range | None = None  # and one outside these is refused
    is_seconds: bool = False
    kept: str | None = None  # the argument that it is, where `keep` repeats it


@dataclass
class Situation:
    brain: ir.Brain
    memory: Memory = field(default_factory=Memory)
    values: dict[str, Any] = field(default_factory=dict)  # as the reference takes them
    dt: float = 0.0
    given: set[str] = field(default_factory=set)  # the names of settings
    notices: list[Diagnostic] = field(default_factory=list)

    def trace(self) -> Path:
        return trace(self.brain, self.values, self.memory.copy(), self.dt)

    def settings(self) -> list[Setting]:
        """All but the fields of items. They are stored in this order, since a timer depends on `dt`."""
        brain = self.brain
        own = [self._declared(each) for each in brain.values.values() if not isinstance(each, ir.Let)]
        taken = {*brain.values, *brain.record_of}
        return own + [each for each in self._remembered() if each.name not in taken]

    def item_field(self, list: str, position: int, field: ir.Input) -> Setting:
        def store(number: float) -> None:
            items = self.values.setdefault(list, [])
            items += [{} for _ in range(len(items), position + 1)]
            items[position][field.name] = number

        name = f"{name_text(list)}[{position}].{name_text(field.name)}"
        return Setting(name, field.type, store, range=field.range)

    def _declared(self, value: ir.Input | ir.Param | ir.State) -> Setting:
        values = self.memory.states if isinstance(value, ir.State) else self.values
        store, read = partial(values.__setitem__, value.name), ir.Ref(value.name, value.type)
        return Setting(name_text(value.name), value.type, store, read, (value.name,), value.range)

    def _remembered(self) -> Iterator[Setting]:
        brain, memory = self.brain, self.memory
        if not brain.has_memory:
            return
        slots = MemorySlots(brain, brain.reads_with_claims)
        if ir.Dt() in brain.reads:
            yield _seconds("dt", partial(setattr, self, "dt"), ir.Dt())
        if brain.actions:
            yield Setting("current", ir.ACTION, self._set_current, ir.Current())
        for name, slot in slots.arguments.items() if brain.keeps else ():
            yield Setting(slot.name, brain.results[name], partial(self._set_argument, name), kept=name)
        yield _seconds("elapsed", self._set_elapsed, ir.Timer(None))
        if ir.Streak() in brain.reads:
            store = partial(setattr, memory, "streak")
            yield Setting("streak", ir.INT, store, ir.Streak(), limits=(0, math.inf))
        for timer in filter(brain.reads.__contains__, slots.since):
            inner = timer.action if isinstance(timer, ir.Timer) else expression_text(timer.condition, brain)
            setting = _seconds(expression_text(timer, brain), partial(self._set_since, timer), timer)
            yield setting._replace(spellings=(f"since({inner})", f"since.{inner}"))
        for id, slot in slots.parts.items():
            parts = len(ir.parts(brain.statements[id]))
            yield Setting(slot.name, ir.INT, partial(self._set_part, id), limits=(1, parts))
            if id in slots.ages:
                yield _seconds(slots.ages[id].name, partial(self._set_age, id))

    def _set_current(self, number: float) -> None:
        self.memory.current = next((each.name for each in self.brain.actions if each.number == number), None)

    def _set_argument(self, name: str, number: float) -> None:
        self.memory.arguments[name] = number
        if self.brain.returns_float:
            self.memory.current = ir.RESULT

    # A timer is given as the rules see it, and the decision will add `dt` to what is stored.
    def _set_elapsed(self, seconds: float) -> None:
        self.memory.elapsed = seconds - (0 if self.memory.current is None else self.dt)

    def _set_since(self, timer: ir.Timer | ir.Since, seconds: float) -> None:
        self.memory.since[timer] = seconds - self.dt

    def _set_age(self, id: int, seconds: float) -> None:
        self.memory.held[id] = Held(self.memory.held.get(id, Held(0, 0)).part, seconds - self.dt)

    def _set_part(self, id: int, number: float) -> None:
        self.memory.held[id] = Held(int(number) - 1, -self.dt)


def _seconds(name: str, store: Callable[[float], None], read: ir.Expr | None = None) -> Setting:
    return Setting(name, ir.FLOAT, store, read, limits=(0, math.inf), is_seconds=True)
