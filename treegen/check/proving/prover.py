"""Proves that something never happens to an NPC, or finds a timeline from a fresh one where it does.

With memory, a proof is by k-induction: the thing cannot happen in an NPC's first k decisions, nor after any k
decisions in a row where it did not.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treegen.arrays import Array
from treegen.check.proving.chance import telling_seeds
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.flow import Flow
from treegen.check.proving.invariants import kept_arguments, timer_floors, timers_agree
from treegen.check.proving.sampling import Sampler
from treegen.check.proving.smt import Box
from treegen.check.proving.solver import Answer, Deadline, Precision
from treegen.check.proving.terms import Term
from treegen.check.proving.timelines import Judge, Timeline, first_found, play, shrunk
from treegen.check.proving.world import DT, State, World

BATCH = 8192  # rows to interpret at once
MOST_DECISIONS = 16  # in a timeline that the solver looks for
_TRIES_OF_A_MODEL, _FEW_ACTIONS = 32, 8
_EFFORTS = ((Precision.REALS, 2), (Precision.REALS, MOST_DECISIONS), (Precision.BITS, MOST_DECISIONS))


class Question(NamedTuple):
    happens: Callable[[list[Flow]], int]  # the literal, for one decision of each brain
    judge: Judge  # the same, asked of the interpreter
    drifts: Callable[[list[Flow]], int] = lambda flows: FALSE  # that the brains' memories may part
    hint: Callable[[list[Flow]], int] = lambda flows: TRUE  # a simple part of `happens`, to aim at


class Verdict(NamedTuple):
    proved: bool = False
    example: Timeline | None = None
    timed_out: bool = False


class Moment(NamedTuple):
    """One decision of each brain."""

    values: dict[str, Term]
    lawful: int  # that the values up to here are of their types
    flows: list[Flow]


class Prover:
    def __init__(self, world: World) -> None:
        self.world = world
        self.state = world.any_state()
        self._from_any = [self._first_moment(self.state)]
        self._from_fresh: list[Moment] = []
        self.now = self._from_any[0]
        self.possible = set(world.actions)  # those that may ever be decided; `given` narrows it
        self._given: int | None = None
        self._chooses = [choose for brain in world.brains for choose in brain.chooses]

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.world.circuit, (choose.period or 0.0 for choose in self._chooses))

    def given(self, deadline: Deadline) -> int:
        """What holds at every decision."""
        if self._given is None:
            self.possible = self._possible_actions(deadline.share(0.1))
            self._given = self._given_only(self.possible)
        return self._given

    def settle(self, question: Question, deadline: Deadline) -> Verdict:
        flows = self.now.flows
        trouble = self.world.circuit.any((question.happens(flows), question.drifts(flows)))
        if trouble == FALSE or (self.world.has_memory and self._is_plainly_false(trouble, deadline)):
            return Verdict(proved=True)
        found = self._by_playing(question)
        proved = False
        # The dear means can use up any time, so everything is first tried without them.
        for finest, longest in _EFFORTS if self.world.has_memory else _EFFORTS[1:]:
            if not found and not proved:
                proved, found = self._by_solving(question, finest, longest, deadline)
        if found:
            return Verdict(example=shrunk(self.world, found, question.judge))
        return Verdict(proved, timed_out=not proved and deadline.is_near)

    def from_fresh(self, length: int) -> list[Moment]:
        """An NPC's first decisions."""
        self._from_fresh = self._from_fresh or [self._first_moment(self.world.fresh_state())]
        return self._moments(self._from_fresh, length)

    def answers(self, literals: Sequence[int], finest: Precision, deadline: Deadline) -> Iterator[Answer]:
        """The solver's answer at each precision that could say more than the last."""
        for precision in list(Precision)[: finest.value]:
            share = 0.5 if precision is Precision.REALS else 1.0
            answer = self.world.solver.ask(literals, precision, deadline.share(share))
            yield answer
            if answer.impossible or all(self.world.circuit.plain[abs(each)] for each in literals):
                return

    def _is_plainly_false(self, trouble: int, deadline: Deadline) -> bool:
        """Most true claims fall to this, in far less time than timelines take to play."""
        literals = [self.given(deadline), trouble]
        return self.world.solver.ask(literals, Precision.ORDER, deadline.share(0.05)).impossible

    def _by_solving(
        self, question: Question, finest: Precision, longest: int, deadline: Deadline
    ) -> tuple[bool, Timeline | None]:
        circuit = self.world.circuit
        drifts = question.drifts(self.now.flows)
        if not self.world.has_memory:
            return self._search(question, [self.now], finest, deadline)
        given, flow = self.given(deadline), self.now.flows[0]
        if longest == MOST_DECISIONS:
            given = circuit.both(given, timer_floors(flow, given, deadline.share(0.1)))
        if len(self.now.flows) > 1 and any(brain.keeps for brain in self.world.brains):
            given = circuit.both(given, kept_arguments(flow))
        start_is_clear = True
        for length in range(1, longest + 1):
            if not deadline.left:
                break
            if start_is_clear:
                *before, last = self._moments(self._from_any, length)
                literals = [given, last.lawful, *(-question.happens(m.flows) for m in before)]
                literals.append(circuit.any((question.happens(last.flows), drifts)))
                if any(answer.impossible for answer in self.answers(literals, finest, deadline.share(0.5))):
                    return True, None
            moments = self.from_fresh(length)
            clear, found = self._search(question, moments, finest, deadline.share(0.5))
            if found:
                return False, found
            start_is_clear = start_is_clear and clear and drifts == FALSE
        return False, None

    def _search(
        self, question: Question, moments: list[Moment], finest: Precision, deadline: Deadline
    ) -> tuple[bool, Timeline | None]:
        """Whether the last decision is sure to be clear, or else a timeline that shows it is not."""
        literals = [moments[-1].lawful, question.happens(moments[-1].flows)]
        repeats = BATCH // 4 if self._chooses else _TRIES_OF_A_MODEL
        for answer in self.answers(literals, finest, deadline):
            if answer.impossible:
                return True, None
            if answer.boxes:
                boxes = answer.boxes()
                values = np.stack([self.rows(moment, boxes, repeats) for moment in moments], axis=1)
                seeds = np.tile(telling_seeds(self._chooses, repeats), len(boxes))
                if found := first_found(self.world, values, seeds, question.judge):
                    return False, found
        return False, None

    def rows(self, moment: Moment, boxes: Sequence[Box], repeats: int) -> Array:
        """Values drawn from each box, by row and then by name."""
        drawn = self.sampler.draw(moment.values.values(), boxes, repeats)
        rows = np.empty((len(boxes) * repeats, len(drawn)))
        for position, (column, domain) in enumerate(
            zip(drawn.values(), self.world.domains.values(), strict=True)
        ):
            if domain.members:
                column = np.where(
                    np.isin(column, domain.members) | np.isnan(column), column, domain.members[0]
                )
            rows[:, position] = column
        return rows

    def _by_playing(self, question: Question) -> Timeline | None:
        values = self._random_play(question.hint(self.now.flows))
        untuned = values.copy()
        for position, domain in enumerate(self.world.domains.values()):
            if domain.is_param:
                untuned[..., position] = domain.usual
        # An example that needs no tuning says the most.
        for players in (
            (untuned, values) if any(d.is_param for d in self.world.domains.values()) else (values,)
        ):
            if found := first_found(self.world, players, np.arange(len(players)), question.judge):
                return found
        return None

    def _random_play(self, hint: int) -> Array:
        """Timelines whose every decision is aimed at some rule."""
        sampler = self.sampler
        rules = [fact for flow in self.now.flows for fact in flow.fires.values()]
        some = sampler.random.permutation(len(rules))[: BATCH // 16]
        boxes = sampler.aim([rules[at] for at in some], bold=False)
        boxes += [sampler.narrowed(box, hint) for box in boxes]
        pool = self.rows(self.now, boxes, BATCH // 2 // len(boxes) + 1)
        if not self.world.has_memory:
            return pool[:, None]
        return pool[sampler.random.integers(len(pool), size=(BATCH // 8, MOST_DECISIONS))]

    def _possible_actions(self, deadline: Deadline) -> set[str]:
        """Those that may ever be decided, starting from those that have been seen."""
        world, flow = self.world, self.now.flows[0]
        if not world.has_memory or flow.brain.returns_float:
            return set(world.actions)
        values = self._random_play(TRUE)[:, :2]
        seen = np.unique([made[0].decisions.action for made in play(world, values, np.arange(len(values)))])
        possible = {flow.brain.actions[position].name for position in seen}
        finest = Precision.REALS if len(world.actions) - len(possible) <= _FEW_ACTIONS else Precision.ORDER
        while deadline.left:
            count = len(possible)
            for action in [action for action in world.actions if action not in possible]:
                literals = [self._given_only(possible), flow.chooses(action)]
                if not any(answer.impossible for answer in self.answers(literals, finest, deadline)):
                    possible.add(action)
            if len(possible) == count:
                return possible
        return set(world.actions)

    def _given_only(self, possible: set[str]) -> int:
        if not self.world.has_memory:
            return self.now.lawful
        return self.world.circuit.both(self.now.lawful, timers_agree(self.now.flows[0], possible))

    def _first_moment(self, state: State) -> Moment:
        values, lawful = self.world.variables()
        return Moment(
            values, lawful, [Flow(self.world, side, values, state) for side in range(len(self.world.brains))]
        )

    def _moments(self, moments: list[Moment], length: int) -> list[Moment]:
        world = self.world
        while len(moments) < length:
            (values, lawful), draws = world.variables(), world.draws()
            states = [flow.next_state(values[DT], draws) for flow in moments[-1].flows]
            flows = [Flow(world, side, values, state) for side, state in enumerate(states)]
            moments.append(Moment(values, world.circuit.both(moments[-1].lawful, lawful), flows))
        return moments[:length]
