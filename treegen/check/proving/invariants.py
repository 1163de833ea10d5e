"""What holds of every memory that can really arise. A proof assumes nothing else about it.

How the timers relate is stated here. All else is learned, by property-directed reachability (Bradley,
"SAT-Based Model Checking without Unrolling", 2011). To show that a boss never rages twice, it asks for a
memory from which it would, such as `raged and phase <= 1`. If no memory outside that set leads into it, the
set is ruled out. If one does, that one is asked about in turn.
"""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from treegen import ir
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.flow import Flow
from treegen.check.proving.smt import Box
from treegen.check.proving.solver import Answer, Deadline, Precision
from treegen.check.proving.terms import ONLY_UNKNOWN, Term
from treegen.check.proving.world import World
from treegen.core.memory import MemorySlots

# A false claim about a counter takes a frame for each count, so a first try gives up early.
FEW_QUESTIONS, MANY_QUESTIONS = 200, 3000

Slots = Mapping[Hashable, Term]  # by the keys of `World.memory`


class _Bound(NamedTuple):
    slot: Hashable
    limit: float | None  # that the slot is at most this, or with None that it is unknown
    sign: int


_Cube = tuple[_Bound, ...]


def timers_agree(flow: Flow) -> int:
    """How `current`, `streak` and the timers of the actions relate."""
    if not flow.memory:
        return TRUE
    circuit, slots = flow.circuit, MemorySlots(flow.brain, flow.brain.reads_with_claims)
    named = {slot.name: term for slot, term in flow.memory.items()}
    last, elapsed = named[slots.last.name], named[slots.elapsed.name]
    fresh = circuit.at_most(last, 0) if flow.brain.returns_float else circuit.unknown(last)
    faults = [circuit.both(fresh, -circuit.at_most(elapsed, 0))]
    if slots.streak:
        faults.append(circuit.unlike(fresh, circuit.at_most(named[slots.streak.name], 0)))
    for timer, slot in slots.since.items():
        since = named[slot.name]
        faults.append(circuit.both(fresh, -circuit.unknown(since)))
        if isinstance(timer, ir.Timer) and timer.action is not None:
            # The current action was last chosen since it began, and every other action before that.
            doing = circuit.among(last, [flow.side.world.actions[timer.action]])
            faults.append(circuit.both(doing, -circuit.not_more(since, elapsed)))
            faults.append(circuit.both(-doing, circuit.less(since, elapsed)))
    return -circuit.any(faults)


class Invariants:
    """It learns only about the slots in `now`, so the game may do what it likes to the others."""

    def __init__(self, world: World, known: int, fresh: Slots, now: Slots, following: Slots) -> None:
        self.known = known  # holds at every decision
        self._world = world
        self._circuit = circuit = world.circuit
        self._fresh, self._now, self._following = fresh, now, following
        starts = [
            circuit.unknown(term)
            if (bounds := fresh[key].bounds) == ONLY_UNKNOWN
            else circuit.both(
                circuit.not_more(circuit.constant(bounds.low), term), circuit.at_most(term, bounds.high)
            )
            for key, term in now.items()
        ]
        self._start = circuit.all(starts)

    def rule_out(
        self, trouble: int, precision: Precision, deadline: Deadline, questions: int = FEW_QUESTIONS
    ) -> bool:
        """Whether it could show that a literal never holds. If so, `known` has gained the reasons."""
        self._precision, self._deadline, self._questions = precision, deadline, questions
        # No NPC comes to a cube in frame n within n decisions. Each has the literal for being outside it.
        self._frames: list[dict[_Cube, int]] = [{}]
        while self._questions > 0:
            depth = len(self._frames) - 1
            while not (answer := self._ask(depth, trouble)).impossible:
                if not answer.boxes or not self._block(self._cube(answer.boxes()[0]), depth):
                    return False
            self._frames.append({})
            for level in range(1, depth + 1):
                for cube in list(self._frames[level]):
                    if self._step(cube, level).impossible:
                        self._rule(cube, level + 1)
                if not self._frames[level]:
                    self.known = self._circuit.all([self.known, *self._frame(level)])
                    return True
        return False

    def _block(self, cube: _Cube, level: int) -> bool:
        if not level or self._may_be_fresh(cube):
            return False
        while not (answer := self._step(cube, level - 1)).impossible:
            if not answer.boxes or not self._block(self._cube(answer.boxes()[0]), level - 1):
                return False
        cube = self._blamed(cube, answer)
        for bound in cube:
            wider = tuple(each for each in cube if each != bound)
            is_tried = wider != cube and not self._may_be_fresh(wider)
            if is_tried and (answer := self._step(wider, level - 1)).impossible:
                cube = self._blamed(wider, answer)
        self._rule(cube, level)
        return True

    def _blamed(self, cube: _Cube, answer: Answer) -> _Cube:
        """The bounds that a refusal needed, if they are enough to leave a fresh memory out."""
        literals = zip(cube, self._literals(cube, self._following), strict=True)
        blamed = tuple(bound for bound, literal in literals if literal in (answer.conflict or ()))
        return cube if self._may_be_fresh(blamed) else blamed

    def _rule(self, cube: _Cube, level: int) -> None:
        """Adds a cube to a frame, in place of those that it covers there and earlier."""
        bounds = set(cube)
        for frame in self._frames[: level + 1]:
            for covered in [other for other in frame if bounds.issubset(other)]:
                del frame[covered]
        self._frames[level][cube] = -self._circuit.all(self._literals(cube, self._now))

    def _step(self, cube: _Cube, level: int) -> Answer:
        """Asks for a decision that leads into a cube from outside it."""
        outside = -self._circuit.all(self._literals(cube, self._now))
        return self._ask(level, outside, *self._literals(cube, self._following))

    def _ask(self, level: int, *literals: int) -> Answer:
        self._questions -= 1
        if self._questions < 0 or not self._deadline.left:
            return Answer()
        asked, solver = [self.known, *self._frame(level), *literals], self._world.solver
        answer = solver.ask(asked, Precision.ORDER, self._deadline)
        if (
            answer.impossible
            or self._precision is Precision.ORDER
            or all(self._circuit.plain[abs(n)] for n in asked)
        ):
            return answer
        return solver.ask(asked, self._precision, self._deadline)

    def _frame(self, level: int) -> list[int]:
        return [each for frame in self._frames[level:] for each in frame.values()] if level else [self._start]

    def _may_be_fresh(self, cube: _Cube) -> bool:
        return FALSE not in self._literals(cube, self._fresh)

    def _literals(self, cube: _Cube, slots: Slots) -> list[int]:
        circuit = self._circuit
        return [
            sign * (circuit.unknown(slots[slot]) if limit is None else circuit.at_most(slots[slot], limit))
            for slot, limit, sign in cube
        ]

    def _cube(self, box: Box) -> _Cube:
        """The memories that no comparison so far tells apart from a model's."""
        cube = []
        for slot, term in self._now.items():
            if term not in box:
                continue
            if term.bounds.unknown:
                cube.append(_Bound(slot, None, 1 if box[term].unknown else -1))
            if not box[term].unknown:
                limits = self._circuit.limits[term]
                if above := [limit for limit in limits if limit >= box[term].high]:
                    cube.append(_Bound(slot, min(above), 1))
                if below := [limit for limit in limits if limit < box[term].low]:
                    cube.append(_Bound(slot, max(below), -1))
        return tuple(cube)
