"""Whether two brains always decide alike. Inputs, members, actions and states are matched by name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from treegen import ir
from treegen.arrays import Array
from treegen.batch.plans import Plan
from treegen.check.claims import doubt
from treegen.check.examples import Example, assumptions, replayed
from treegen.check.proving.chance import as_met
from treegen.check.proving.circuit import FALSE, TRUE, Circuit, Options
from treegen.check.proving.flow import Flow
from treegen.check.proving.prover import Prover, Question, Verdict
from treegen.check.proving.solver import Deadline
from treegen.check.proving.terms import Term
from treegen.check.proving.timelines import Made
from treegen.check.proving.world import World, changed_states, planned
from treegen.check.redeclared import (
    differing,
    given_values,
    is_same_kind,
    retyped_values,
    same_arguments,
    unequal,
)
from treegen.core.memory import LAST_DECISION
from treegen.ir.notation import name_text

_SHARE_FOR_REMARKS = 0.1  # of the time, for questions that cannot change the verdict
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
    for change in retyped_values(old, new):
        return Comparison(reason=f"no value suits both, since {change}")
    plans, deadline = [planned(old), planned(new)], Deadline(seconds)
    world, verdict = _settle(plans, deadline, lawless=False)
    if verdict.example:
        return Comparison(example=replayed(world, verdict.example))
    if not verdict.proved:
        return Comparison(reason=doubt(verdict, world.has_memory))
    lawless, verdict = _settle(plans, deadline.share(_SHARE_FOR_REMARKS), lawless=True)
    outside = replayed(lawless, verdict.example) if verdict.example else None
    anywhere = (
        verdict.proved and not world.changed_states and not any(s.plan.fields_read for s in world.sides)
    )
    return Comparison(True, None, "", tuple(_provisos(old, new)), assumptions(world), anywhere, outside)


def compared_states(old: ir.Brain, new: ir.Brain) -> list[str]:
    """A game may read a state, so those that both brains have are part of what they decide."""
    pairs = ((old.values.get(name), new.values.get(name)) for name in changed_states([old, new]))
    return [
        a.name
        for a, b in pairs
        if isinstance(a, ir.State) and isinstance(b, ir.State) and is_same_kind(a.type, b.type)
    ]


def _settle(plans: list[Plan], deadline: Deadline, *, lawless: bool) -> tuple[World, Verdict]:
    old, new = (plan.program.brain for plan in plans)
    states = compared_states(old, new)
    world = None
    for tried, untuned in enumerate(_untuned(old, new)):
        if world and tried >= _TUNINGS_WITHOUT_A_CLOCK and not deadline.left:
            return world, Verdict(timed_out=True)
        prover = Prover(world := World(plans, untuned, lawless=lawless))
        verdict = prover.settle(_question(world, states), deadline)
        if verdict.example and states:  # another action says more than another state does
            acting = prover.settle(_question(world, []), deadline.share(_SHARE_FOR_REMARKS))
            verdict = acting if acting.example else verdict
        if not verdict.proved:
            break
    assert world
    return world, verdict


def _untuned(old: ir.Brain, new: ir.Brain) -> Iterator[set[str]]:
    """Sets of params and states that keep each brain's own default, while a game tunes the rest alike."""
    before, after = _settings(old, new), _settings(new, old)
    changed = []
    for name in [name for name in before if name in after]:
        first, second = before[name].default, after[name].default
        uses = old.uses(before[name]), new.uses(after[name])
        # Where only one brain reads it, tuning covers that brain's default too, unless only ints suit both.
        if (all(uses) or (any(uses) and first.type != second.type)) and _exactly(first) != _exactly(second):
            changed.append(name)
    inputs = {each.name for each in old.inputs + new.inputs}
    for count in reversed(range(len(changed) + 1)):
        for untouched in combinations(changed, count):
            yield (before.keys() ^ after.keys()).difference(inputs).union(untouched)


def _settings(brain: ir.Brain, other: ir.Brain) -> dict[str, ir.Param | ir.State]:
    by_rules = changed_states([brain, other])
    return {each.name: each for each in brain.params} | {
        s.name: s for s in brain.states if s.name not in by_rules
    }


def _exactly(literal: ir.Literal) -> str:
    return literal.value if isinstance(literal.value, str) else float(literal.value).hex()


def _provisos(old: ir.Brain, new: ir.Brain) -> Iterator[str]:
    for one, other in ((old, new), (new, old)):
        for name, setting in _settings(one, other).items():
            if one.uses(setting) and isinstance(other.values.get(name), ir.Input):
                yield f"the {type(setting).__name__.lower()} {name_text(name)} is given the input's value"
            elif one.uses(setting) and name not in _settings(other, one):
                yield f"{name_text(name)} keeps its default"
        theirs = given_values(other)
        for name, given in given_values(one).items():
            if name in theirs and (given.type, theirs[name].type) == (ir.FLOAT, ir.INT):
                yield f"{name} is a whole number"


def _question(world: World, states: list[str]) -> Question:
    def judge(made: list[Made]) -> Array:
        differs = differing(made[0].decisions, made[1].decisions)
        for name in states:
            old, new = (
                (side.brain, side.brain.values[name].type, each.slots[side.states[name]])
                for side, each in zip(world.sides, made, strict=True)
            )
            differs = differs | unequal(*old, *new)
        return differs

    return Question(partial(_differ, states), judge, _drift)


def _differ(states: list[str], flows: list[Flow]) -> int:
    circuit = flows[0].circuit
    old, new = (flow.brain for flow in flows)
    if old.returns_float != new.returns_float:
        return TRUE
    ways = [_unequal(circuit, *(flow.given(flow.side.program.action) for flow in flows))]
    for action in old.actions:
        if action.name in new.action_named and not same_arguments(action, new.action_named[action.name]):
            ways.append(flows[0].decides(action.name))
    for name in (name for name in old.results if name in new.results):
        ways.append(_unequal(circuit, *(_argument(flow, name) for flow in flows)))
    for name in states:
        ways.append(_unequal(circuit, *(_options(flow.remembered[flow.side.states[name]]) for flow in flows)))
    return circuit.any(ways)


def _argument(flow: Flow, name: str) -> Options:
    """Its value in the decisions that have it. A `keep` gives every argument, whatever the action."""
    brain, circuit, slot = flow.brain, flow.circuit, flow.side.program.results[name]
    having = [each.name for each in brain.actions if any(a.name == name for a in each.arguments)]
    has_it = circuit.any(map(flow.decides, having)) if having and brain.keeps else TRUE
    return [
        (
            circuit.both(flow.fires[n].reach, has_it if isinstance(brain.rules[n - 1], ir.Keep) else TRUE),
            each[slot],
        )
        for n, each in flow.results.items()
        if slot in each
    ]


def _options(term: Term) -> Options:
    return list(zip(term.guards, term.operands, strict=True)) if term.op == "select" else [(TRUE, term)]


def _unequal(circuit: Circuit, old: Options, new: Options, *, zeros_too: bool = False) -> int:
    """That both brains give a value, and not the same one. What they have in common is left out."""
    common = set(old) & set(new)
    before, after = (circuit.by_term(each for each in side if each not in common) for side in (old, new))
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
        circuit.select([(g, t) for t, g in side.items()], next(iter(side))) for side in (before, after)
    )
    both_unknown = circuit.both(circuit.unknown(first), circuit.unknown(second))
    signs_may_part = zeros_too and not (first.plus_zero and second.plus_zero)
    same = circuit.both(circuit.equal(first, second), -circuit.among(first, [0] * signs_may_part))
    return circuit.both(both_give, -same, -both_unknown)


def _drift(flows: list[Flow]) -> int:
    """That brains which decide alike now are left with unlike memories."""
    old, new = flows
    circuit, ways = old.circuit, []
    counterparts = {key: slot for slot, key in new.side.keys.items()}
    for slot, key in old.side.keys.items():
        if key in counterparts and slot.role not in LAST_DECISION:  # those follow from the decisions
            # Only a division can tell 0 from -0.
            signs_matter = slot.type is ir.FLOAT and any(
                term.op == "/" and term.operands[1].bounds.has(0) for term in circuit.terms.values()
            )
            pair = old.remembered[slot], new.remembered[counterparts[key]]
            ways.append(_unequal(circuit, _options(pair[0]), _options(pair[1]), zeros_too=signs_matter))
    if old.draws and new.draws:  # they share a stream of draws, which must stay in step
        for place in old.draws | new.draws:
            ways.append(circuit.unlike(*(flow.draws.get(place, (FALSE,))[0] for flow in flows)))
        if _outline(old) != _outline(new):
            ways += [literal for flow in flows for literal in _draws_out_of_order(flow)]
    return circuit.any(ways)


def _outline(flow: Flow) -> list[tuple[type, int, int, object]]:
    return [(type(f.statement), f.depth, f.reach, flow.side.draws.get(id(f.statement))) for f in flow.facts]


def _draws_out_of_order(flow: Flow) -> Iterator[int]:
    """A statement in a tree with several calls may draw after one that a walk meets later."""
    for first, second in combinations(as_met(flow.brain)[0], 2):
        (literal, fact), (other, _) = (flow.draws[flow.side.draws[id(each)]] for each in (first, second))
        if fact.entries()[-1].calls and not any(each is second for each in ir.walk((first,))):
            yield flow.circuit.both(literal, other)
