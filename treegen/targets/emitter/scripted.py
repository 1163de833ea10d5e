"""For a scripting language, whose games pass tables by name. An action or a member is its name."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from treegen import core, ir
from treegen.core import building as make
from treegen.core.memory import LAST_DECISION
from treegen.targets.emitter import code
from treegen.targets.emitter.code import Code
from treegen.targets.emitter.emitter import Emitter
from treegen.targets.emitter.sharing import FRAME
from treegen.targets.identifiers import Scope, as_written
from treegen.targets.layout import INDENT, listed

_MOST_COPIED = 8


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
    VARIABLE: ClassVar[str]  # the word that declares one
    FUNCTION: ClassVar[tuple[str, str]]  # what follows its parameters, and what follows its body
    READY_MADE: ClassVar[str]  # where a rule's decision is kept if it never varies

    def __init__(self, program: core.Program, helpers: code.Helpers, outer: Scope) -> None:
        super().__init__(program, helpers, outer)
        self.decisions: dict[int, str] = {}  # the ready-made ones, by their rule
        self.copies: dict[core.Expr, core.Slot] = {}  # the local that holds a field

    @abstractmethod
    def string(self, text: str) -> str: ...

    @abstractmethod
    def is_plain_key(self, name: str) -> bool: ...

    @abstractmethod
    def converted(self, value: str, type: core.Type) -> Code:
        """What the game has set, as a value of its type or an unknown."""

    @abstractmethod
    def list_check(self, record: str) -> str:
        """The function that returns a list or refuses it, which is before the memory has changed."""

    @abstractmethod
    def decision(self, rule: int, action: core.Expr | None, results: dict[str, Code]) -> list[str]:
        """The fields of a decision."""

    @abstractmethod
    def new_frame(self) -> list[str]: ...

    @abstractmethod
    def result(self, name: str) -> str:
        """Where a decision holds one of `Brain.results`."""

    def key(self, name: str) -> str:
        """As it stands in a table's constructor."""
        return name if self.is_plain_key(name) else f"[{self.string(name)}]"

    def member(self, table: str, name: str) -> str:
        return f"{table}.{name}" if self.is_plain_key(name) else table + self.key(name)

    def given(self, table: str, name: str) -> str:
        """A member of the game's own table."""
        return self.member(table, name)

    def local_name(self, slot: core.Slot) -> str:
        return "now" if slot is FRAME else as_written(slot.name)

    def place(self, slot: core.Slot) -> str:
        match slot.home:
            case "param":
                return self.member("params", slot.name)
            case "memory":
                return self.member("memory", slot.name)
            case "result":
                return "decision.action" if slot is self.program.action else self.result(slot.name)
        return "dt" if slot.home == "dt" else self.own_name(slot)

    def literal(self, literal: ir.Literal) -> str:
        return self.constant(make.constant(literal)).text

    def constant(self, constant: core.Constant) -> Code:
        value, type = constant.value, constant.type
        if value is None:
            return Code(self.NAN if type in core.NUMBERS else self.NULL)
        if isinstance(value, str):
            return Code(self.string(value))
        if type is ir.BOOL or type is ir.INT:
            return code.atom(str(value).lower())
        return code.atom(repr(float(value)) if math.isfinite(value) else "-" * (value < 0) + self.INFINITY)

    def start(self, *, is_root: bool = False) -> None:
        super().start(is_root=is_root)
        self.copies = {}

    def field(self, field: core.Field) -> Code:
        """Items are the game's own tables, since to copy them would take far longer than the rules do."""
        if field in self.copies:
            return self.load(self.copies[field])
        return self.converted(self.given(self.variable(field.item), field.field.name), field.type)

    def taking_fields(self, loop: core.Loop) -> Iterator[str]:
        """A loop takes in its item's fields once, as `decide` takes in the inputs."""
        exprs = [expr for statement in core.walk(loop.body) for expr in core.evaluated_by(statement)]
        fields = [each for each in core.subexpressions(*exprs[::-1]) if isinstance(each, core.Field)]
        own = [each for each in dict.fromkeys(fields) if each.item is loop.item]
        for field in [] if loop.item in self.framed else own[:_MOST_COPIED]:
            slot = self.copies[field] = core.Slot(f"{loop.item.name}_{field.field.name}", field.type, "input")
            yield from self.declare(
                slot, self.taken(slot, self.given(self.variable(loop.item), field.field.name)), ""
            )

    def load(self, slot: core.Slot) -> Code:
        if isinstance(slot, core.MemorySlot) and slot.role == "state":
            held = self.converted(self.place(slot), slot.type)  # the game may have set it
            return self.built_in("saturate", [held]) if slot.type is ir.INT else held
        return super().load(slot)

    def decide(self, decide: core.Decide) -> Iterable[str]:
        given, number = dict(decide.results), decide.rule.number
        blanks = {name: make.constant(self.brain.blank(type)) for name, type in self.brain.results.items()}
        results = {
            name: self.value(given.get(slot, blanks[name])) for name, slot in self.program.results.items()
        }
        fields = self.decision(number, decide.action, results)
        if all(isinstance(each, core.Constant) for each in core.evaluated_by(decide)):
            self.decisions[number] = f"{{ {', '.join(fields)} }}"
            return [self.returning(self.READY_MADE.format(number))]
        opening, closing = self.returning("{...}").split("...")
        return [opening, *(f"{INDENT}{field}," for field in fields), closing]

    def returning(self, decision: str) -> str:
        return f"return {decision}{self.END}"

    def procedure(
        self, name: str, parameters: Sequence[core.Slot], source: core.Function | core.Routine
    ) -> tuple[list[str], list[str]]:
        opening, end = self.FUNCTION
        head = listed(f"function {name}(", list(map(self.place, parameters)), opening)
        if self.may_fall_through(source.body):
            head.append(f"{INDENT}{self.VARIABLE} decision{self.END}")
        return [*self.documentation(source.doc), *head], [end]

    def walk(self, indent: str = INDENT) -> str:
        """The rules of `decide`, after what takes in the inputs. It needs a variable `decision`."""
        self.start(is_root=True)
        lines = [indent + line for line in self.new_frame()] if self.framed else []
        for slot in self.sharing.inputs:
            lines += self.declare(slot, self.taken(slot, self.given("inputs", slot.name)), indent)
        return "\n".join([*lines, *self.block(self.plan.routines[ir.DECIDE].body, indent)])

    def taken(self, slot: core.Slot, given: str) -> Code:
        """An input as the rules read it."""
        if slot.type is core.LIST:
            return code.call(self.list_check(self.brain.record_of[slot.name].name), Code(given))
        return self.converted(given, slot.type)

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
