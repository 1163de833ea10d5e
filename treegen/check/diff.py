"""Whether two brains always decide alike. Inputs, members, actions and arguments are matched by name."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from treegen import ir
from treegen.batch.memory import RESULT
from treegen.check.claims import doubt
from treegen.check.examples import Example, assumptions, replayed
from treegen.check.proving.chance import chooses_as_met
from treegen.check.proving.circuit import FALSE, Circuit
from treegen.check.proving.flow import Flow, Options
from treegen.check.proving.prover import Prover, Question, Verdict
from treegen.check.proving.solver import Deadline
from treegen.check.proving.terms import Term
from treegen.check.proving.world import World
from treegen.check.redeclared import differing, retyped_values, same_arguments
from treegen.ir.notation import name_text, type_text

_SHARE_OUTSIDE_THE_RANGES = 0.1  # of the time, since the answer only adds a remark
_TUNINGS_WITHOUT_A_CLOCK = 2  # their number doubles with each default that changed


@dataclass(frozen=True)
class Comparison:
    alike: bool = False  # proved, under the assumptions
    example: Example | None = None  # of a difference
    reason: str = ""  # why they are not known to be alike, where no example shows it
    provisos: tuple[str, ...] = ()  # for what only one brain can be given
    assumptions: str = ""
    alike_anywhere: bool = False  # proved without the assumptions
    example_outside: Example | None = None  # of a difference where the assumptions fail


def compare(old: ir.Brain, new: ir.Brain, seconds: float) -> Comparison:
    old, new = (replace(brain, claims=()) if brain.claims else brain for brain in (old, new))
    for before, after in retyped_values(old, new):
        change = f"{name_text(before.name)} was {type_text(before.type)} and is now {type_text(after.type)}"
        return Comparison(reason=f"no value suits both, since {change}")
    deadline = Deadline(seconds)
    for tried, tuned in enumerate(_tunings(old, new)):
        if tried >= _TUNINGS_WITHOUT_A_CLOCK and not deadline.left:
            return Comparison(reason=doubt(Verdict(timed_out=True), has_memory=False))
        world = World([old, new], tuned)
        verdict = _settle(world, deadline)
        if verdict.example:
            return Comparison(example=replayed(world, verdict.example))
        if not verdict.proved:
            return Comparison(reason=doubt(verdict, world.has_memory))
    lawless = World([old, new], tuned, lawless=True)
    if any(lawless.domains[n].bounds != d.bounds for n, d in world.domains.items()):
        verdict = _settle(lawless, deadline.share(_SHARE_OUTSIDE_THE_RANGES))
    outside = replayed(lawless, verdict.example) if verdict.example else None
    return Comparison(True, None, "", tuple(_provisos(old, new)), assumptions(world), verdict.proved, outside)


def _tunings(old: ir.Brain, new: ir.Brain) -> Iterator[set[str]]:
    """Sets of params that a game may tune, alike in both brains. The others keep each brain's own default."""
    defaults = {param.name: param.default.value for param in new.params}
    shared = {param.name for param in old.params} & defaults.keys()
    # Where only one brain reads a param, tuning it covers that brain's default too.
    changed = [
        param.name
        for param in old.params
        if defaults.get(param.name, param.default.value) != param.default.value
        and all(brain.uses(brain.values[param.name]) for brain in (old, new))
    ]
    for count in reversed(range(len(changed) + 1)):
        for untouched in combinations(changed, count):
            yield shared.difference(untouched)


def _provisos(old: ir.Brain, new: ir.Brain) -> Iterator[str]:
    for one, other in ((old, new), (new, old)):
        for value in one.values.values():
            counterpart = other.values.get(value.name)
            if not isinstance(counterpart, ir.Input | ir.Param):
                if isinstance(value, ir.Param) and one.uses(value):
                    yield f"{name_text(value.name)} keeps its default"
                continue
            if isinstance(value, ir.Param) and isinstance(counterpart, ir.Input) and one.uses(value):
                yield f"the param {name_text(value.name)} is given the input's value"
            if not isinstance(value, ir.Let) and (value.type, counterpart.type) == (ir.FLOAT, ir.INT):
                yield f"{name_text(value.name)} is a whole number"


def _settle(world: World, deadline: Deadline) -> Verdict:
    question = Question(
        partial(_differ, world),
        lambda made: differing(made[0].decisions, made[1].decisions),
        partial(_drift, world),
    )
    return Prover(world).settle(question, deadline)


def _differ(world: World, flows: list[Flow]) -> int:
    circuit = world.circuit
    old, new = (flow.brain for flow in flows)
    ways = [_unequal(circuit, *(_actions(flow) for flow in flows))]
    shared = [RESULT] if old.returns_float and new.returns_float else []
    for action in old.actions:
        if action.name in new.action_named and not same_arguments(action, new.action_named[action.name]):
            ways.append(flows[0].decides(action.name))
    shared += [name for name in old.arguments if name in new.arguments]
    ways += [_unequal(circuit, *(_argument(flow, name) for flow in flows)) for name in shared]
    return circuit.any(ways)


def _actions(flow: Flow) -> Options:
    codes = {name: flow.circuit.constant(code) for name, code in flow.world.actions.items()}
    return [
        (literal, flow.state.current if isinstance(rule, ir.Keep) else codes[getattr(rule, "action", RESULT)])
        for rule, literal in flow.firing()
    ]


def _argument(flow: Flow, name: str) -> Options:
    """Its value in the decisions that have it."""
    having = [each.name for each in flow.brain.actions if any(a.name == name for a in each.arguments)]
    kept = flow.circuit.both(flow.keeps, flow.circuit.any(map(flow.doing, having or [RESULT])))
    return [*flow.arguments.get(name, ()), (kept, flow.state.arguments[name])]


def _unequal(circuit: Circuit, old: Options, new: Options) -> int:
    """That both brains give a value, and not the same one. What they have in common is left out."""
    common = set(old) & set(new)
    before, after = (_by_term(circuit, [each for each in side if each not in common]) for side in (old, new))
    if not before or not after:
        return FALSE
    other_term = circuit.any(
        circuit.both(literal, -after.get(term, FALSE)) for term, literal in before.items()
    )
    both_give = circuit.both(other_term, circuit.any(after.values()))
    terms = before.keys() | after.keys()
    if all(term.op == "constant" for term in terms) and len({term.value for term in terms}) == len(terms):
        return both_give
    first, second = (
        circuit.select([*((g, t) for t, g in side.items()), (-circuit.any(side.values()), next(iter(side)))])
        for side in (before, after)
    )
    both_unknown = circuit.both(circuit.unknown(first), circuit.unknown(second))
    return circuit.both(both_give, -circuit.equal(first, second), -both_unknown)


def _by_term(circuit: Circuit, options: Options) -> dict[Term, int]:
    literals = defaultdict(list)
    for literal, term in options:
        if literal != FALSE:
            literals[term].append(literal)
    return {term: circuit.any(each) for term, each in literals.items()}


def _drift(world: World, flows: list[Flow]) -> int:
    """That brains which decide alike now are left with unlike memories."""
    circuit = world.circuit
    old, new = flows
    timed = [action for action in old.brain.timed_actions if action in new.brain.timed_actions]
    ways = [circuit.unlike(old.chooses(action), new.chooses(action)) for action in timed]
    if old.reached.keys() & new.reached.keys():  # they share a stream of draws, which must stay in step
        for slot in [*old.reached, *new.reached]:
            ways.append(circuit.unlike(old.reached.get(slot, FALSE), new.reached.get(slot, FALSE)))
        if _outline(old) != _outline(new):
            ways += [literal for flow in flows for literal in _draws_out_of_order(flow)]
    return circuit.any(ways)


def _outline(flow: Flow) -> list[tuple[type, int, int, object]]:
    return [
        (type(f.statement), f.depth, f.reach, flow.slots.get(getattr(f.statement, "slot", -1)))
        for f in flow.facts
    ]


def _draws_out_of_order(flow: Flow) -> Iterator[int]:
    """A `choose` in a tree with several calls may draw after one that a walk meets later."""
    shared = {id(fact.statement) for fact in flow.entered.values() if fact.entries()[-1].calls}
    for first, second in combinations(chooses_as_met(flow.brain), 2):
        if id(first) in shared and not any(each is second for each in ir.walk((first,))):
            yield flow.circuit.all(flow.reached[flow.slots[each.slot]] for each in (first, second))
