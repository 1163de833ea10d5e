"""What holds of every memory that can really arise. A proof assumes nothing else about it."""

from collections import defaultdict
from collections.abc import Collection

from treegen.check.proving.circuit import TRUE, AtMost
from treegen.check.proving.flow import Flow
from treegen.check.proving.solver import Deadline, Precision
from treegen.check.proving.terms import INF, Term


def timers_agree(flow: Flow, possible: Collection[str]) -> int:
    """How `current` and the timers relate, where only the `possible` actions are ever decided."""
    circuit, state = flow.circuit, flow.state
    fresh = circuit.unknown(state.current)
    facts = [circuit.any((-fresh, circuit.at_most(state.elapsed, 0)))]
    facts += [-flow.doing(action) for action in flow.world.actions if action not in possible]
    for action, since in state.since.items():
        never = circuit.among(since, [INF])
        facts += [
            circuit.any((-fresh, never)) if action in possible else never,
            # The current action was last chosen since it began, and every other action before that.
            -circuit.both(flow.doing(action), circuit.less(state.elapsed, since)),
            -circuit.both(-flow.doing(action), circuit.less(since, state.elapsed)),
        ]
    return circuit.all(facts)


def kept_arguments(flow: Flow) -> int:
    """An argument that `keep` repeats lies among those that the rules give."""
    circuit = flow.circuit
    given: dict[tuple[str, str], set[Term]] = defaultdict(set)
    for rule, _ in flow.firing():
        for name, term in flow.given_by(rule):
            given[getattr(rule, "action", name), name].add(term)
    facts = []
    for (action, name), terms in given.items():
        kept = flow.state.arguments[name]
        lows, highs, unknowns = zip(*(term.bounds for term in terms), strict=True)
        inside = circuit.both(
            circuit.not_more(circuit.constant(min(lows)), kept), circuit.at_most(kept, max(highs))
        )
        facts.append(circuit.any([-flow.doing(action), inside, *[circuit.unknown(kept)] * any(unknowns)]))
    return circuit.all(facts)


def timer_floors(flow: Flow, given: int, deadline: Deadline) -> int:
    """Facts such as "during `wind_up`, `since(strike)` is over 5", which `keep` hides from induction.

    It supposes them all, and drops those that a decision can break until none can. Time only raises a timer.
    """
    circuit, since = flow.circuit, flow.state.since
    limits = defaultdict(list)
    for literal, node in enumerate(circuit.nodes if since else ()):
        if isinstance(node, AtMost) and node.term.op == "variable":
            limits[node.term].append((node.limit, literal))
    floors = {
        (action, timed): [literal for _, literal in sorted(limits[since[timed]])]
        for action in flow.brain.action_named
        for timed in since
        if timed != action
    }
    while deadline.left:
        supposed = circuit.all(
            -circuit.both(flow.doing(a), under[-1]) for (a, _), under in floors.items() if under
        )
        stable = True
        for (action, _), under in floors.items():
            while under:
                literals = [given, supposed, flow.decides(action), under[-1]]
                if flow.world.solver.ask(literals, Precision.ORDER, deadline).impossible:
                    break
                under.pop()
                stable = False
        if stable:
            return supposed
    return TRUE
