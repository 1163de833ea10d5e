"""What one brain, or two that are compared, can be given: inputs, params and memory, as variables."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Columns
from treegen.batch.memory import RESULT
from treegen.check.proving.chance import slot_keys
from treegen.check.proving.circuit import Circuit
from treegen.check.proving.solver import Solver
from treegen.check.proving.terms import INF, Bounds, Term
from treegen.ir.numbers import INT_MAX, INT_MIN

DT = ""  # among the values of a decision, the name of the time since the last one; no user's name is empty


class Domain(NamedTuple):
    """The values that an input or a param may take."""

    type: ir.Type
    bounds: Bounds
    usual: float  # a param's default, or the value that an input starts a test with
    members: tuple[int, ...] = ()  # an enum's codes
    is_param: bool = False


@dataclass(frozen=True)
class State:
    """An NPC's memory as a decision sees it."""

    current: Term
    elapsed: Term
    since: Mapping[str, Term]
    arguments: Mapping[str, Term]  # those of the last decision
    picks: Mapping[object, Term]  # by `World.slots`
    ages: Mapping[object, Term]


class World:
    """Members and actions are known by a code for their name, so two brains may number them differently.

    A param that `tuned` leaves out has each brain's own default. `lawless` drops ranges and allows unknowns.
    """

    def __init__(
        self, brains: Sequence[ir.Brain], tuned: Iterable[str] | None = None, *, lawless: bool = False
    ) -> None:
        self.brains = brains
        self.circuit = Circuit()
        self.solver = Solver(self.circuit)
        self.actions = _codes(name for brain in brains for name in brain.action_named or [RESULT])
        self.members = _codes(m.name for brain in brains for enum in brain.enums for m in enum.members)
        self.slots = [slot_keys(brain) for brain in brains]
        self.reads = frozenset().union(*(b.reads | b.read_by(c.condition for c in b.claims) for b in brains))
        self.has_memory = any(brain.has_memory for brain in brains) or any(
            not isinstance(read, ir.Ref) for read in self.reads
        )
        self.timed = [action for action in self.actions if ir.Timer(action) in self.reads]
        self.domains = self._domains(None if tuned is None else set(tuned), lawless)

    def code(self, literal: ir.Literal) -> float:
        if isinstance(literal.value, str):
            return (self.actions if literal.type is ir.ACTION else self.members)[literal.value]
        return float(literal.value)

    def member_codes(self, brain: ir.Brain, type: ir.Type) -> tuple[int, ...]:
        return tuple(self.members[name] for name in brain.numbers.get(type, ()))

    def variables(self) -> tuple[dict[str, Term], int]:
        """The values of one decision, and the literal that keeps its enums to their members."""
        circuit = self.circuit
        values = {
            name: circuit.variable(each.bounds, whole=each.type is not ir.FLOAT, single=each.type is ir.FLOAT)
            for name, each in self.domains.items()
        }
        gaps = (
            circuit.among(
                values[name], sorted(set(range(min(each.members), max(each.members))) - set(each.members))
            )
            for name, each in self.domains.items()
            if each.members
        )
        return values, -circuit.any(gaps)

    def columns(self, brain: ir.Brain, rows: Columns) -> dict[str, Array]:
        """Sampled values as a brain's interpreter takes them. A member that it lacks is unknown to it."""
        columns = {}
        for name, values in rows.items():
            declared = brain.values.get(name)
            if isinstance(declared, ir.Input | ir.Param):
                if declared.type in brain.numbers:
                    numbers = [brain.numbers[declared.type].get(member, np.nan) for member in self.members]
                    values = np.array([*numbers, np.nan])[np.nan_to_num(values, nan=-1).astype(np.intp)]
                columns[name] = values
        return columns

    def draws(self) -> dict[object, Term]:
        """What each `choose` would pick if it drew now."""
        return {
            slots[choose.slot]: self.circuit.variable(Bounds(0, len(choose.options) - 1), whole=True)
            for brain, slots in zip(self.brains, self.slots, strict=True)
            for choose in brain.chooses
        }

    def fresh_state(self) -> State:
        constant = self.circuit.constant
        picks = self.draws()
        return State(
            current=constant(math.nan),
            elapsed=constant(0),
            since=dict.fromkeys(self.timed, constant(INF)),
            arguments=dict.fromkeys(self._argument_names(), constant(0)),
            picks=picks,
            ages=dict.fromkeys(picks, constant(0)),
        )

    def any_state(self) -> State:
        variable = self.circuit.variable
        picks = self.draws()
        return State(
            current=variable(Bounds(0, len(self.actions) - 1, True), whole=True),
            elapsed=variable(Bounds(0, INF)),
            since={action: variable(Bounds(0, INF)) for action in self.timed},
            arguments={name: variable(Bounds(-INF, INF, True)) for name in self._argument_names()},
            picks=picks,
            ages={slot: variable(Bounds(0, INF)) for slot in picks},
        )

    def _argument_names(self) -> list[str]:
        return [RESULT, *(name for brain in self.brains for name in brain.arguments)]

    def _domains(self, tuned: set[str] | None, lawless: bool) -> dict[str, Domain]:
        read = {each.name for each in self.reads if isinstance(each, ir.Ref)}
        domains: dict[str, Domain] = {}
        for brain in self.brains:
            params = (param for param in brain.params if tuned is None or param.name in tuned)
            given: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *params)
            for declared in given:
                if declared.name in read:
                    domain = self._domain(brain, declared, lawless)
                    domains[declared.name] = _joined(domains.get(declared.name, domain), domain)
        if self.has_memory:
            domains[DT] = Domain(ir.FLOAT, Bounds(0, INF), 0.0)
        return domains

    def _domain(self, brain: ir.Brain, declared: ir.Input | ir.Param, lawless: bool) -> Domain:
        members = self.member_codes(brain, declared.type)
        if members:
            low, high = float(min(members)), float(max(members))
        elif declared.range and not lawless:
            low, high = map(float, declared.range)
        else:
            low, high = _WIDEST[declared.type]
        optional = isinstance(declared, ir.Input) and declared.optional
        # A game can pass NaN for any float and any number for an enum, but an int or a bool is always known.
        unknown = optional or (lawless and (declared.type is ir.FLOAT or bool(members)))
        if isinstance(declared, ir.Param):
            usual = self.code(declared.default)
        else:
            usual = math.nan if optional else members[0] if members else min(max(0.0, low), high)
        return Domain(
            declared.type, Bounds(low, high, unknown), usual, members, isinstance(declared, ir.Param)
        )


_WIDEST: dict[ir.Type, tuple[float, float]] = {
    ir.FLOAT: (-INF, INF),
    ir.INT: (float(INT_MIN), float(INT_MAX)),
    ir.BOOL: (0.0, 1.0),
}


def _codes(names: Iterable[str]) -> dict[str, int]:
    return {name: code for code, name in enumerate(dict.fromkeys(names))}


def _joined(first: Domain, second: Domain) -> Domain:
    """All that either brain expects. Where one takes an int and the other a float, only ints suit both."""
    low, high = min(first.bounds.low, second.bounds.low), max(first.bounds.high, second.bounds.high)
    type, usual = first.type, first.usual
    if {first.type, second.type} == set(ir.NUMERIC):
        type, usual = ir.INT, (first if first.type is ir.INT else second).usual
        low, high = float(math.ceil(max(low, INT_MIN))), float(math.floor(min(high, INT_MAX)))
    members = tuple(dict.fromkeys(first.members + second.members))
    bounds = Bounds(low, high, first.bounds.unknown or second.bounds.unknown)
    return Domain(type, bounds, usual, members, first.is_param and second.is_param)
