"""Proves that something never happens to an NPC, or finds a timeline from a fresh one where it does.

With memory, a proof rests on `invariants`, or else on k-induction: the thing cannot happen in an NPC's first
k decisions, nor after any k decisions in a row where it did not.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from treegen.arrays import Array
from treegen.check.proving.chance import telling_seeds
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.execution import Execution
from treegen.check.proving.flow import Flow
from treegen.check.proving.invariants import MANY_QUESTIONS, Invariants, timers_agree
from treegen.check.proving.sampling import Sampler
from treegen.check.proving.smt import Box
from treegen.check.proving.solver import Answer, Deadline, Precision
from treegen.check.proving.terms import Term
from treegen.check.proving.timelines import Judge, Timeline, first_found, shrunk
from treegen.check.proving.world import Domain, Memory, Place, World

MOST_DECISIONS = 16  # in a timeline that the solver looks for
_LONG_PLAY, _LONG_PLAYERS = 256, 128  # for counters that take many decisions to run up
_MOST_ROWS, _MOST_VALUES = 8192, 2**21  # to run at once
_TRIES_OF_A_MODEL = 32
_Key = TypeVar("_Key")


class Question(NamedTuple):
    happens: Callable[[list[Flow]], int]  # the literal, for one decision of each brain
    judge: Judge  # the same, asked of decisions that were really made
    drifts: Callable[[list[Flow]], int] = lambda flows: FALSE  # that the brains' memories may part
    hint: Callable[[list[Flow]], int] = lambda flows: TRUE  # a simple part of `happens`, to aim at
    is_played: bool = True  # whether random play is worth trying


class Verdict(NamedTuple):
    proved: bool = False
    example: Timeline | None = None
    timed_out: bool = False


class Moment(NamedTuple):
    """One decision of each brain."""

    values: dict[Place, Term]
    lawful: int  # that the values up to here are of their types
    flows: list[Flow]


class Prover:
    def __init__(self, world: World) -> None:
        self.world = world
        self.batch = max(min(_MOST_ROWS, _MOST_VALUES // (len(world.domains) + 1)), 256)
        self.memory, in_types = world.variables(world.memory)
        values, lawful = world.variables(world.domains | world.draws)
        flows = [
            Flow(side, values, {slot: self.memory[key] for slot, key in side.keys.items()})
            for side in world.sides
        ]
        self.now = Moment(values, world.circuit.both(lawful, in_types), flows)
        self.sampler = Sampler(world.circuit)
        self._from_any = [self.now]
        self._from_fresh: list[Moment] = []

    @cached_property
    def always(self) -> int:
        """What holds at every decision of any brain."""
        return self.world.circuit.all([self.now.lawful, *map(timers_agree, self.now.flows)])

    @cached_property
    def invariants(self) -> Invariants:
        return self.invariants_of(self.memory)

    def invariants_of(self, slots: Mapping[Hashable, Term]) -> Invariants:
        values, _ = self.world.variables(self.world.domains)
        fresh, following = (
            # Of slots with one key, the first brain's counts.
            {
                key: memory[slot]
                for side, memory in reversed(list(zip(self.world.sides, memories, strict=True)))
                for slot, key in side.keys.items()
            }
            for memories in (self._memories(None, values), self._memories(self.now, values))
        )
        return Invariants(self.world, self.always, fresh, slots, following)

    def settle(self, question: Question, deadline: Deadline) -> Verdict:
        flows = self.now.flows
        trouble = self.world.circuit.any((question.happens(flows), question.drifts(flows)))
        outcome = trouble == FALSE or next(filter(None, self._attempts(question, trouble, deadline)), False)
        if isinstance(outcome, Timeline):
            return Verdict(example=shrunk(self.world, outcome, question.judge))
        return Verdict(outcome, timed_out=not outcome and deadline.is_near)

    def from_fresh(self, length: int) -> list[Moment]:
        """An NPC's first decisions."""
        return self._moments(self._from_fresh, length)

    def answers(self, literals: Sequence[int], finest: Precision, deadline: Deadline) -> Iterator[Answer]:
        """The solver's answer at each precision that could say more than the last."""
        for precision in list(Precision)[: finest.value]:
            share = 0.5 if precision is Precision.REALS else 1.0
            answer = self.world.solver.ask(literals, precision, deadline.share(share))
            yield answer
            if answer.impossible or all(self.world.circuit.plain[abs(each)] for each in literals):
                return

    def is_impossible(self, literals: Sequence[int], deadline: Deadline) -> bool:
        return any(answer.impossible for answer in self.answers(literals, Precision.REALS, deadline))

    def rows(self, moment: Moment, boxes: Sequence[Box], repeats: int) -> Array:
        """Values drawn from each box, by row and then as in `World.domains`."""
        drawn = self.drawn(self.world.domains, moment.values, boxes, repeats)
        return np.array(list(drawn.values())).reshape(len(drawn), len(boxes) * repeats).T

    def drawn(
        self, domains: Mapping[_Key, Domain], terms: Mapping[_Key, Term], boxes: Sequence[Box], repeats: int
    ) -> dict[_Key, Array]:
        columns = {key: self.sampler.draw(terms[key], boxes, repeats) for key in domains}
        for key, column in columns.items():
            if members := domains[key].members:
                column[~np.isin(column, members) & ~np.isnan(column)] = members[0]
        return columns

    def random_play(self, hint: int = TRUE, *, long: bool = False) -> Array:
        """Timelines whose every decision is aimed at some rule."""
        sampler = self.sampler
        rules = [fact for flow in self.now.flows for fact in flow.fires.values()]
        some = sampler.random.permutation(len(rules))[: self.batch // 16]
        boxes = sampler.aim([rules[at] for at in some], bold=False)
        boxes += [sampler.narrowed(box, hint) for box in boxes]
        pool = self.rows(self.now, boxes, self.batch // 2 // len(boxes) + 1)
        if not self.world.has_memory:
            return pool[:, None]
        if not long:
            return pool[sampler.random.integers(len(pool), size=(self.batch // 8, MOST_DECISIONS))]
        # Each NPC keeps to one, two or many situations.
        players = min(_LONG_PLAYERS, self.batch // 32)
        kinds = sampler.random.choice([1, 2, len(pool)], (players, 1))
        first, stride = sampler.random.integers(len(pool), size=(2, players, 1))
        turns = sampler.random.integers(kinds, size=(players, _LONG_PLAY))
        return np.asarray(pool[(first + stride * turns) % len(pool)])

    def _attempts(
        self, question: Question, trouble: int, deadline: Deadline
    ) -> Iterator[bool | Timeline | None]:
        """True for a proof, or an example. The dear means can use up any time, so they come last."""
        if not self.world.has_memory:
            yield self._by_playing(question)
            yield self._search(question, [self.now], Precision.BITS, deadline)
            return
        yield self.invariants.rule_out(trouble, Precision.ORDER, deadline.share(0.1))
        yield self._by_playing(question)
        yield self._by_unrolling(question, Precision.REALS, 2, deadline.share(0.5))
        yield self._by_playing(question, deadline.share(0.25))
        yield self.invariants.rule_out(trouble, Precision.REALS, deadline.share(0.3), MANY_QUESTIONS)
        for finest in (Precision.REALS, Precision.BITS):
            yield self._by_unrolling(question, finest, MOST_DECISIONS, deadline)

    def _by_unrolling(
        self, question: Question, finest: Precision, longest: int, deadline: Deadline
    ) -> bool | Timeline:
        drifts, start_is_clear = question.drifts(self.now.flows), True
        for length in range(1, longest + 1):
            if not deadline.left:
                break
            if start_is_clear:
                *before, last = self._moments(self._from_any, length)
                literals = [self.invariants.known, last.lawful, *(-question.happens(m.flows) for m in before)]
                literals.append(self.world.circuit.any((question.happens(last.flows), drifts)))
                if any(answer.impossible for answer in self.answers(literals, finest, deadline.share(0.5))):
                    return True
            outcome = self._search(question, self.from_fresh(length), finest, deadline.share(0.5))
            if isinstance(outcome, Timeline):
                return outcome
            start_is_clear = start_is_clear and outcome and drifts == FALSE
        return False

    def _search(
        self, question: Question, moments: list[Moment], finest: Precision, deadline: Deadline
    ) -> bool | Timeline:
        """A timeline where it happens in the last decision, or else whether there is sure to be none."""
        world, literals = self.world, [moments[-1].lawful, question.happens(moments[-1].flows)]
        repeats = self.batch // 4 if world.draws else _TRIES_OF_A_MODEL
        for answer in self.answers(literals, finest, deadline):
            if answer.impossible:
                return True
            if answer.boxes:
                boxes = answer.boxes()
                values = np.stack([self.rows(moment, boxes, repeats) for moment in moments], axis=1)
                draws = [moment.values[place] for moment in moments for place in world.draws]
                wanted = [end for draw in draws for end in boxes[0].get(draw, draw.bounds)[:2]]
                seeds = np.tile(telling_seeds(wanted, repeats), len(boxes))
                if found := first_found(world, values, seeds, question.judge):
                    return found
        return False

    def _by_playing(self, question: Question, at_length: Deadline | None = None) -> Timeline | None:
        if not question.is_played or (at_length and not at_length.left):
            return None
        world, values = (
            self.world,
            self.random_play(question.hint(self.now.flows), long=at_length is not None),
        )
        settings = [domain.is_setting for domain in world.domains.values()]
        untuned = np.where(settings, [domain.usual for domain in world.domains.values()], values)
        # An example that needs no tuning says the most, and one with seed 0 can be pasted into a test.
        for players in (untuned, values) if any(settings) else (values,):
            for spread in (0, 1) if world.draws else (0,):
                seeds = spread * np.arange(len(players))
                if found := first_found(world, players, seeds, question.judge, deadline=at_length):
                    return found
        return None

    def _memories(self, last: Moment | None, values: Mapping[Place, Term]) -> list[Memory]:
        """Each brain's memory as the decision after `last` sees it, or as an NPC's first does."""
        sides, constant = self.world.sides, self.world.circuit.constant
        fresh = ({slot: constant(side.code(slot.initial)) for slot in side.keys} for side in sides)
        return [
            Execution(side, values, memory).run(side.ticking, {})
            for side, memory in zip(
                sides, [flow.remembered for flow in last.flows] if last else fresh, strict=True
            )
        ]

    def _moments(self, moments: list[Moment], length: int) -> list[Moment]:
        world = self.world
        while len(moments) < length:
            last = moments[-1] if moments else None
            values, lawful = world.variables(world.domains | world.draws)
            memories = zip(world.sides, self._memories(last, values), strict=True)
            flows = [Flow(side, values, memory) for side, memory in memories]
            moments.append(Moment(values, world.circuit.both(last.lawful if last else TRUE, lawful), flows))
        return moments[:length]
