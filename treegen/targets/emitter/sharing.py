"""Works out how each procedure comes by the values that it uses and does not declare.

A few are passed as arguments. Where there are many, or another procedure changes one, it lives in the frame:
a struct or object that is made once in a decision.
"""

from typing import NamedTuple

from treegen import core
from treegen.targets.emitter.planning import Plan, Traits

# What is passed whole. A dialect gives each its type.
INPUTS, PARAMS, MEMORY, FRAME, DECISION = WHOLES = tuple(
    core.Slot(name, core.DOUBLE) for name in ("inputs", "params", "memory", "frame", "decision")
)

_MOST_PASSED = 6

_Slots = dict[core.Slot, None]  # a set that keeps its order


class Sharing(NamedTuple):
    """The arguments of each procedure. Those of `decide` are what it needs from the game."""

    of_function: dict[str, list[core.Slot]]
    of_routine: dict[str, list[core.Slot]]
    framed: list[core.Slot]
    inputs: list[core.Slot]  # those that anything reads, in declared order


class _Uses:
    """What one procedure does itself."""

    def __init__(self, block: core.Block, traits: Traits, function: core.Function | None = None) -> None:
        self.is_typed = traits.is_typed
        self.fills_decision = traits.fills_decision
        self.used: _Slots = {}
        self.declared: _Slots = dict.fromkeys(function.parameters if function else ())
        self.assigned: _Slots = {}
        self.functions: dict[str, None] = {}
        self.routines: dict[str, None] = {}
        exprs = [function.value] if function else []
        for statement in core.walk(block):
            exprs += core.evaluated_by(statement)
            self._note(statement)
        for expr in core.subexpressions(*exprs[::-1]):
            if isinstance(expr, core.Load):
                self._use(expr.slot)
            elif isinstance(expr, core.Field):
                self._use(expr.item)
                if self.is_typed and expr.item.list:
                    self._use(expr.item.list)
            elif isinstance(expr, core.Call):
                self.functions[expr.function] = None

    def _note(self, statement: core.Statement) -> None:
        if isinstance(statement, core.Declare | core.Draw):
            self.declared[statement.slot] = None
            self.used |= {MEMORY: None} if isinstance(statement, core.Draw) else {}
        elif isinstance(statement, core.Assign):
            self._use(statement.slot)
            self.assigned[statement.slot] = None
        elif isinstance(statement, core.Loop):
            assert statement.item.list
            self._use(statement.item.list)
            self.declared |= dict.fromkeys(filter(None, [statement.item, statement.position]))
        elif isinstance(statement, core.Invoke):
            self.routines[statement.routine] = None
        elif (
            isinstance(statement, core.Decide)
            and (statement.results or self.fills_decision)
            and self.is_typed
        ):
            self.used[DECISION] = None

    def _use(self, slot: core.Slot) -> None:
        is_in_struct = slot.home == "input" and self.is_typed and slot.type is not core.LIST
        self.used[
            PARAMS
            if slot.home == "param"
            else MEMORY
            if slot.home == "memory"
            else INPUTS
            if is_in_struct
            else slot
        ] = None


def share(program: core.Program, plan: Plan, traits: Traits) -> Sharing:
    functions = {name: _Uses(each.body, traits, each) for name, each in plan.functions.items()}
    routines = {name: _Uses(each.body, traits) for name, each in plan.routines.items()}
    everything = [*functions.values(), *routines.values()]
    given = [*program.inputs.values(), program.dt]
    framed: _Slots = {}

    def may_frame(slot: core.Slot) -> bool:
        return slot not in WHOLES and (slot.home == "local" or (slot.home == "input" and not traits.is_typed))

    def needs() -> dict[_Uses, _Slots]:
        """With what is framed so far. It frames more where a procedure would need too many arguments."""
        found: dict[_Uses, _Slots] = {}
        for uses in everything:
            wanted = dict(uses.used)
            for callee in [*map(functions.get, uses.functions), *map(routines.get, uses.routines)]:
                wanted |= found[callee] if callee else {}
            outside = [slot for slot in wanted if slot not in uses.declared and slot not in framed]
            loose = list(filter(may_frame, outside))
            if uses is everything[-1]:
                framed.update(
                    (slot, None) for slot in loose if slot.home == "local"
                )  # a part of it declares them
            elif len(loose) > _MOST_PASSED:
                framed.update(dict.fromkeys(loose))
            found[uses] = dict.fromkeys(slot for slot in outside if slot not in framed)
            if any(slot in framed for slot in (*wanted, *uses.declared)):
                found[uses][FRAME] = None
        return found

    for uses in everything:
        framed |= {slot: None for slot in uses.assigned if slot.home == "local" and slot not in uses.declared}
        if len(uses.declared) > traits.most_locals:
            framed |= uses.declared
    inputs = [slot for slot in program.inputs.values() if any(slot in uses.used for uses in everything)]
    if len(inputs) > traits.most_locals:
        framed |= dict.fromkeys(inputs)
    needs()
    found = needs()
    order = {slot: position for position, slot in enumerate([INPUTS, *given, *WHOLES[1:]])}

    def arguments(uses: _Uses) -> list[core.Slot]:
        return sorted(found[uses], key=lambda slot: order.get(slot, len(given) + 0.5))

    return Sharing(
        {name: arguments(uses) for name, uses in functions.items()},
        {name: arguments(uses) for name, uses in routines.items()},
        list(framed),
        inputs,
    )
