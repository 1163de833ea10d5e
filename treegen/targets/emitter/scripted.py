"""For a scripting language, whose games pass tables by name. An action or a member is its name."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from treegen import core, ir
from treegen.core import building as make
from treegen.core.memory import LAST_DECISION
from treegen.targets.emitter import code
from treegen.targets.emitter.code import Code
from treegen.targets.emitter.emitter import Emitter
from treegen.targets.layout import INDENT


class SavedSlot(NamedTuple):
    """A row of the table by which a template carries a memory over to edited rules."""

    name: str
    key: str
    fresh: str
    kind: str
    members: list[str]
    is_of_last_decision: bool


class Scripted(Emitter, ABC):
    NULL: ClassVar[str]
    NAN: ClassVar[str]
    INFINITY: ClassVar[str]

    decisions: dict[int, str]  # the ready-made ones, by their rule

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def is_plain_key(self, name: str) -> bool: ...

    @abstractmethod
    def converted(self, value: str, type: core.Type) -> str:
        """What the game has set, as a value of its type or an unknown."""

    @abstractmethod
    def decision(self, rule: int, action: core.Expr | None, results: dict[str, Code]) -> list[str]:
        """The fields of a decision."""

    @abstractmethod
    def ready_made(self, rule: int) -> str: ...

    def key(self, name: str) -> str:
        """As it stands in a table's constructor."""
        return name if self.is_plain_key(name) else f"[{self.string(name)}]"

    def member(self, table: str, name: str) -> str:
        return f"{table}.{name}" if self.is_plain_key(name) else table + self.key(name)

    def place(self, slot: core.Slot) -> str:
        if slot.home == "input":
            return self.own_name(slot)
        return (
            "dt"
            if slot.home == "dt"
            else self.member("params" if slot.home == "param" else "memory", slot.name)
        )

    def constant(self, constant: core.Constant) -> Code:
        value, type = constant.value, constant.type
        if value is None:
            return Code(self.NAN if type in core.NUMBERS else self.NULL)
        if isinstance(value, str):
            return Code(self.string(value))
        if type is ir.BOOL or type is ir.INT:
            return code.atom(str(value).lower())
        return code.atom(repr(float(value)) if math.isfinite(value) else "-" * (value < 0) + self.INFINITY)

    def field(self, field: core.Field) -> Code:
        return Code(self.member(self.variable(field.item), field.field.name))

    def load(self, slot: core.Slot) -> Code:
        if isinstance(slot, core.MemorySlot) and slot.role == "state":
            return Code(self.converted(self.place(slot), slot.type), code.CONDITIONAL)
        return super().load(slot)

    def returning(self, decision: str) -> str:
        is_last = self.is_root and self.program.memory
        return f"return remember(memory, {decision}){self.END}" if is_last else f"return {decision}{self.END}"

    def decide(self, decide: core.Decide) -> Iterable[str]:
        given, number = dict(decide.results), decide.rule.number
        blanks = {name: make.constant(self.brain.blank(type)) for name, type in self.brain.results.items()}
        results = {
            name: self.value(given.get(slot, blanks[name])) for name, slot in self.program.results.items()
        }
        fields = self.decision(number, decide.action, results)
        if all(isinstance(each, core.Constant) for each in core.evaluated_by(decide)):
            self.decisions[number] = f"{{ {', '.join(fields)} }}"
            return [self.returning(self.ready_made(number))]
        opening, closing = self.returning("{...}").split("...")
        return [opening, *(f"{INDENT}{field}," for field in fields), closing]

    def falls_through_calls(self, block: core.Block) -> bool:
        """Whether it needs a local for what a routine may or may not decide."""
        return any(
            isinstance(each, core.Invoke) and each.routine not in self.plan.deciding
            for each in core.walk(block)
        )

    def parameters(self, slots: Sequence[core.Slot]) -> list[str]:
        return [self.place(each) if each.home == "dt" else self.own_name(each) for each in slots]

    def saved_slots(self) -> list[SavedSlot]:
        return [
            SavedSlot(
                self.string(slot.name),
                self.key(slot.name),
                self.constant(slot.initial).text,
                slot.role if slot.role in ("part", "age", "since") else _kind(slot.type),
                [self.string(name) for name in self.program.enums.get(slot.type, ())],
                slot.role in LAST_DECISION,
            )
            for slot in self.program.memory
            if slot.role != "seed"
        ]


def _kind(type: core.Type) -> str:
    if type is ir.INT:
        return "int"
    return "boolean" if type is ir.BOOL else "number" if type in core.NUMBERS else "name"
