"""What one brain, or two that are compared, can be given and can remember, as variables."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, TypeVar, assert_never

import numpy as np

from treegen import core, ir
from treegen.arrays import Array
from treegen.batch.plans import Plan
from treegen.check.proving.chance import DRAWS, as_met
from treegen.check.proving.circuit import Circuit
from treegen.check.proving.solver import Solver
from treegen.check.proving.terms import ANYTHING, INF, Bounds, Term
from treegen.core.lowering import lower
from treegen.ir.numbers import INT_MAX, INT_MIN

Memory = dict[core.MemorySlot, Term]
_Key = TypeVar("_Key")

_MOST_DECISIONS_EVER = 2.0**48  # thousands of years at a thousand a second
_WIDEST: dict[ir.Type, tuple[float, float]] = {
    ir.FLOAT: (-INF, INF),
    ir.INT: (INT_MIN, INT_MAX),
    ir.BOOL: (0, 1),
}


class Place(NamedTuple):
    """Something that a decision is given: a value, a list's length, or one field of one item."""

    name: str
    item: int = -1
    field: str = ""


DT = Place("")  # no user's name is empty; with an item, it is a random draw


class Domain(NamedTuple):
    """The values that something may take."""

    type: core.Type
    bounds: Bounds
    usual: float = 0.0  # a default, or the value that an input starts a test with
    members: tuple[int, ...] = ()  # an enum's codes
    is_setting: bool = False  # a param, or a state that only the game changes


class World:
    """Members and actions are known by a code for their name, so two brains may number them differently.

    A setting that is `untuned` has each brain's own default. `lawless` drops ranges and allows unknowns.
    """

    def __init__(
        self, plans: Sequence[Plan], untuned: Collection[str] = (), *, lawless: bool = False
    ) -> None:
        brains = [plan.program.brain for plan in plans]
        self.circuit = Circuit()
        self.solver = Solver(self.circuit)
        self.lawless = lawless
        self.actions = _codes(name for brain in brains for name in brain.action_named or [ir.RESULT])
        self.members = _codes(m.name for brain in brains for enum in brain.enums for m in enum.members)
        self.changed_states = changed_states(brains)
        self.sides = [Side(self, plan) for plan in plans]
        self.has_memory = any(side.program.memory for side in self.sides)
        read = {each.name for brain in brains for each in brain.reads_with_claims if isinstance(each, ir.Ref)}
        self.domains = _gathered(
            each for side in self.sides for each in side.domains(read.difference(untuned))
        )
        if self.has_memory:
            self.domains[DT] = Domain(ir.FLOAT, Bounds(0, INF))
        # Slots of two brains that have one key are supposed to be equal, which a proof must then show.
        self.memory = _gathered(
            (key, side.slot_domain(slot)) for side in self.sides for slot, key in side.keys.items()
        )
        self.draws = {
            place: Domain(ir.INT, Bounds(0, DRAWS - 1))
            for side in self.sides
            for place in side.draws.values()
        }

    def variables(self, domains: Mapping[_Key, Domain]) -> tuple[dict[_Key, Term], int]:
        """A variable for each domain, and the literal that keeps the enums to their members."""
        circuit = self.circuit
        values = {
            key: circuit.variable(bounds, whole=type not in (ir.FLOAT, core.DOUBLE), single=type is ir.FLOAT)
            for key, (type, bounds, *_) in domains.items()
        }
        gaps = (
            circuit.among(values[key], sorted(set(range(min(members), max(members))) - set(members)))
            for key, domain in domains.items()
            if (members := domain.members)
        )
        return values, -circuit.any(gaps)


class Side:
    """One brain of a world."""

    def __init__(self, world: World, plan: Plan) -> None:
        self.world, self.circuit, self.plan, self.program = world, world.circuit, plan, plan.program
        self.brain = brain = plan.program.brain
        self.given: dict[str, ir.Input | ir.Param | ir.State] = {
            name: each
            for name, each in brain.values.items()
            if not isinstance(each, ir.Let)
            and not (isinstance(each, ir.State) and name in world.changed_states)
        }
        self.states = {slot.owner: slot for slot in self.program.memory if slot.role == "state"}
        drawers, sequences = as_met(brain)
        self.draws = {id(each): Place("", position) for position, each in enumerate(drawers)}
        self._positions = {id(each): at for kind in (drawers, sequences) for at, each in enumerate(kind)}
        self.keys = {
            slot: self._key(slot)
            for slot in self.program.memory
            if slot.role != "seed" and not (slot.role == "state" and slot.owner in self.given)
        }
        # A proof starts from the timers as the rules see them, so that `elapsed < 3` needs no arithmetic.
        body = self.program.routines[ir.DECIDE].body
        opening = takewhile(lambda each: isinstance(each, core.Declare) or _adds_time(each), body)
        end = max((at for at, each in enumerate(opening, 1) if _adds_time(each)), default=0)
        self.ticking = body[:end]
        self.deciding = (*(each for each in self.ticking if not _adds_time(each)), *body[end:])

    def code(self, constant: core.Constant | ir.Literal) -> float:
        if isinstance(constant.value, str):
            return self.codes(constant.type)[constant.value]
        return math.nan if constant.value is None else float(constant.value)

    def codes(self, type: core.Type) -> Mapping[str, int]:
        return self._codes.get(type, {})

    def numbers(self, type: core.Type, values: Array) -> Array:
        """Codes as this brain numbers them. A member that it lacks is unknown to it."""
        if not (codes := self.codes(type)):
            return values
        table = np.full(max(len(self.world.members), len(self.world.actions), len(codes)) + 1, np.nan)
        table[list(codes.values())] = list(self.program.enums[type].values())
        return table.take(np.nan_to_num(values, nan=-1).astype(np.intp))

    def declared(self, place: Place) -> ir.Input | ir.Param | ir.State | None:
        if place.item < 0:
            return self.given.get(place.name)
        record = self.brain.record_of.get(place.name)
        return next((each for each in record.fields if each.name == place.field), None) if record else None

    def received(self, given: Mapping[Place, Term]) -> dict[core.Slot, Term]:
        """The slots that the game fills, but for the fields of items."""
        program = self.program
        slots = {**program.inputs, **program.params, **self.states}
        found = {program.dt: given[DT]} if DT in given else {}
        for name, declared in self.given.items():
            if Place(name) in given:
                found[slots[name]] = self.taken(given, Place(name))
            elif not isinstance(declared, ir.Input):
                found[slots[name]] = self.circuit.constant(self.code(declared.default))
        return found

    def taken(self, given: Mapping[Place, Term], place: Place) -> Term:
        """A value as this brain's own declaration takes it."""
        circuit, value, declared = self.circuit, given[place], self.declared(place)
        assert declared
        if len(codes := self.codes(declared.type)) < len(self.world.domains[place].members):
            return circuit.either(circuit.among(value, codes.values()), value, circuit.constant(math.nan))
        return circuit.apply("round", value) if declared.type is ir.FLOAT else value

    def domains(self, names: Collection[str]) -> Iterator[tuple[Place, Domain]]:
        """Of the values with those names, and of all that the rules read of the lists."""
        for each in self.brain.all_inputs + self.brain.params + self.brain.states:
            if isinstance(each, ir.ListInput) and each.name in self.plan.fields_read:
                yield Place(each.name), Domain(core.LIST, Bounds(0, each.size))
                for field in self.brain.record_of[each.name].fields:
                    if field.name in self.plan.fields_read[each.name]:
                        domain = self._domain(field, self.world.lawless)
                        yield from ((Place(each.name, item, field.name), domain) for item in range(each.size))
            elif each.name in names and each.name in self.given:
                yield Place(each.name), self._domain(self.given[each.name], self.world.lawless)

    def slot_domain(self, slot: core.MemorySlot) -> Domain:
        match slot.role:
            case "state":
                state = self.brain.values[slot.owner]
                assert isinstance(state, ir.State)
                return self._domain(state, lawless=False)
            case "current" | "part":
                codes = tuple(self.codes(slot.type).values())
                return Domain(slot.type, Bounds(min(codes), max(codes), True), math.nan, codes)
            case "has_decided":
                return Domain(ir.BOOL, Bounds(0, 1))
            case "elapsed" | "since" | "age":
                return Domain(core.DOUBLE, Bounds(0, INF, slot.optional))
            case "streak" | "seed":
                return Domain(ir.INT, Bounds(0, _MOST_DECISIONS_EVER))
            case "argument":
                return Domain(core.DOUBLE, ANYTHING)
            case _:
                assert_never(slot.role)

    @cached_property
    def _codes(self) -> dict[core.Type, dict[str, int]]:
        return {
            type: {
                name: (self.world.actions if type is ir.ACTION else self.world.members)[name]
                for name in names
            }
            if type in self.brain.numbers
            else _codes(names)
            for type, names in self.program.enums.items()
        }

    def _key(self, slot: core.MemorySlot) -> Hashable:
        if slot.role == "age":
            return "age", self._key(next(each for each in self.program.memory if each.name == slot.owner))
        if slot.statement:
            position = self._positions.get(id(slot.statement), id(slot))
            return type(slot.statement).__name__, position, len(ir.parts(slot.statement))
        if slot.role == "state":
            kind = "enum" if isinstance(slot.type, ir.EnumType) else slot.type
            return (
                "state",
                slot.owner,
                kind,
                self.code(slot.initial).hex() if kind != "enum" else slot.initial.value,
            )
        return slot.role, slot.owner or slot.name

    def _domain(self, declared: ir.Input | ir.Param | ir.State, lawless: bool) -> Domain:
        type, members = declared.type, tuple(self.codes(declared.type).values())
        ends = (min(members), max(members)) if members else (not lawless and declared.range) or _WIDEST[type]
        low, high = map(float, ends)
        if isinstance(declared, ir.Input):
            usual = (
                math.nan
                if declared.optional
                else members[0]
                if members
                else self.brain.starting_value(declared)
            )
            return Domain(type, Bounds(low, high, declared.optional or lawless), usual, members)
        # Only an input can be left out, but a game can set any float to NaN and any enum to another number.
        unknown = lawless and (type is ir.FLOAT or bool(members))
        return Domain(type, Bounds(low, high, unknown), self.code(declared.default), members, is_setting=True)


def planned(brain: ir.Brain) -> Plan:
    return Plan(lower(brain, traced=True, claims=True))


def changed_states(brains: Iterable[ir.Brain]) -> list[str]:
    """The states that some rule changes. Any other is the game's to set, as a param is."""
    changed = []
    for brain in brains:
        assigned = {each.state for rule in (brain.rules if brain.states else ()) for each in rule.then}
        changed += [state.name for state in brain.states if state.next or state.name in assigned]
    return list(dict.fromkeys(changed))


def _adds_time(statement: core.Statement) -> bool:
    if isinstance(statement, core.If):
        return len(statement.cases) == 1 and [_adds_time(each) for each in statement.cases[0].body] == [True]
    return (
        isinstance(statement, core.Assign)
        and isinstance(statement.slot, core.MemorySlot)
        and statement.slot.role in ("elapsed", "since", "age")
        and isinstance(statement.value, core.Apply)
    )


def _codes(names: Iterable[str]) -> dict[str, int]:
    return {name: code for code, name in enumerate(dict.fromkeys(names))}


def _gathered(domains: Iterable[tuple[_Key, Domain]]) -> dict[_Key, Domain]:
    found: dict[_Key, Domain] = {}
    for key, domain in domains:
        found[key] = _joined(found[key], domain) if key in found else domain
    return found


def _joined(first: Domain, second: Domain) -> Domain:
    """All that either brain expects. Where one takes an int and the other a float, only ints suit both."""
    low, high = min(first.bounds.low, second.bounds.low), max(first.bounds.high, second.bounds.high)
    type, usual = first.type, first.usual
    if {first.type, second.type} == set(ir.NUMERIC):
        type, usual = ir.INT, (first if first.type is ir.INT else second).usual
        low, high = float(math.ceil(max(low, INT_MIN))), float(math.floor(min(high, INT_MAX)))
    members = tuple(dict.fromkeys(first.members + second.members))
    bounds = Bounds(low, high, first.bounds.unknown or second.bounds.unknown)
    return Domain(type, bounds, usual, members, first.is_setting and second.is_setting)
