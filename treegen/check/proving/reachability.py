"""Finds the places in a brain that no decision comes to, and the few facts that keep it from each.

A game may set any state, so a place counts as dead only if it is so whatever the states hold.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.check.proving.chance import DRAWS, MOST_DRAWS_SKIPPED, seed_for
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.flow import Fact
from treegen.check.proving.invariants import Invariants
from treegen.check.proving.prover import MOST_DECISIONS, Prover
from treegen.check.proving.smt import Box
from treegen.check.proving.solver import Answer, Deadline, Precision
from treegen.check.proving.timelines import decide, fresh_memory, play
from treegen.check.proving.world import DT
from treegen.core.memory import MemorySlots

_MOST_ROUNDS, _TRIES_OF_A_MODEL = 8, 24
_SHORT_LINE = 48  # facts; a longer line is first tried with only the obstacles that samples ran into
_MOST_FACTS_TRIMMED = _FEW_ACTIONS = 8
_SHARE_FOR_HISTORIES = 0.1  # of the time
_SHARE_FOR_ARITHMETIC = 0.1  # of the time: it is seldom worth a long wait to learn that a rule is dead
_SHARE_FOR_CONDITIONS = 0.025  # likewise: they only earn warnings


class Reachability:
    def __init__(self, prover: Prover, deadline: Deadline) -> None:
        self._prover = prover
        self._solver = prover.world.solver
        self._flow = flow = prover.now.flows[0]
        self._slots = MemorySlots(flow.brain, flow.brain.reads_with_claims)
        self._given = prover.always
        self._possible = self._possible_actions(deadline.share(_SHARE_FOR_HISTORIES))
        self._live: set[int] = {TRUE}  # by `Fact.reach`
        self._conflicts: dict[int, tuple[Fact, ...]] = {}  # likewise
        self._rivals: dict[Fact, set[int]] = defaultdict(set)  # the rules that took rows aimed at a fact
        self._suspects: deque[Fact] = deque(maxlen=8)  # an obstacle that shadows one rule often shadows more
        self.dead: dict[Fact, tuple[Fact, ...]] = {}  # with facts on the way that cannot hold together

        self._calls = [call for calls in flow.calls.values() for call in calls]
        wanted = {*flow.fires.values(), *flow.entered.values(), *flow.failed.values(), *self._calls}
        self._targets = [fact for fact in flow.facts if fact in wanted]
        self._sample()
        self._by_order(deadline)
        self._by_arithmetic(deadline.share(_SHARE_FOR_ARITHMETIC))
        # The rules that no fresh NPC comes to, and whether a game could lead it there by setting a state.
        self.out_of_reach = dict(self._by_history(deadline.share(_SHARE_FOR_HISTORIES)))
        self._for_conditions = deadline.share(_SHARE_FOR_CONDITIONS)

    def is_live(self, fact: Fact) -> bool:
        return fact.reach in self._live

    def settled_value(self, literal: int) -> bool | None:
        """The value that a condition has wherever it stands, if thresholds alone show that it has one."""
        for value, other in ((False, literal), (True, -literal)):
            if self._solver.ask([self._given, other], Precision.ORDER, self._for_conditions).impossible:
                return value
        return None

    @cached_property
    def _invariants(self) -> Invariants:
        states = {key for slot, key in self._flow.side.keys.items() if slot.role == "state"}
        return self._prover.invariants_of({k: v for k, v in self._prover.memory.items() if k not in states})

    def _rules_played(self, steps: int) -> set[int]:
        values = self._prover.random_play()[:, :steps]
        played = play(self._prover.world, values, np.arange(len(values)))
        return set(np.unique([made.decisions.rule for [made] in played]).tolist())

    def _possible_actions(self, deadline: Deadline) -> set[str]:
        """Those that may ever be decided. That the others are not is added to what is given."""
        flow, circuit, slots = self._flow, self._flow.circuit, self._slots
        possible = set(flow.brain.action_named)
        if not possible or not any(isinstance(read, ir.Current | ir.Timer) for read in flow.brain.reads):
            return possible
        rules = (flow.brain.rules[number - 1] for number in self._rules_played(2))
        unseen = sorted(possible - {rule.action for rule in rules if isinstance(rule, ir.Act)})
        named = {slot.name: term for slot, term in flow.memory.items()}
        for action in unseen:
            traces = [circuit.among(named[slots.last.name], [flow.side.world.actions[action]])]
            if timer := slots.since.get(ir.Timer(action)):
                traces.append(-circuit.unknown(named[timer.name]))
            precision = Precision.REALS if len(unseen) <= _FEW_ACTIONS else Precision.ORDER
            if self._invariants.rule_out(circuit.any(traces), precision, deadline.share(0.5)):
                self._given = self._invariants.known
                possible.remove(action)
        return possible

    def _by_history(self, deadline: Deadline) -> Iterator[tuple[int, bool]]:
        flow, prover = self._flow, self._prover
        if not prover.world.changed_states and not any(
            isinstance(s, ir.Sequence) for s in flow.brain.statements
        ):
            return
        played = self._rules_played(MOST_DECISIONS)
        unplayed = [(n, fact) for n, fact in flow.fires.items() if n not in played and fact not in self.dead]
        for position, (number, fact) in enumerate(unplayed):
            share = deadline.share(1 / min(len(unplayed) - position + 1, 8))
            if prover.invariants.rule_out(fact.reach, Precision.ORDER, share):
                needs_states = bool(prover.world.changed_states)
                yield (
                    number,
                    needs_states and not self._invariants.rule_out(fact.reach, Precision.ORDER, deadline),
                )

    def _pending(self, among: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in among if fact.reach not in self._live and fact not in self.dead]

    def _sample(self) -> None:
        targets = list(self._flow.fires.values())
        for round in range(_MOST_ROUNDS):
            targets = list({f.reach: f for f in self._pending(targets) if f.reach != FALSE}.values())
            if targets:
                boxes = self._prover.sampler.aim(targets, bold=round % 2 == 0)
                repeats = max(self._prover.batch // len(targets), 1) * (round + 1)
                self._try(targets, boxes, min(repeats, 256))
            if round and len(self._pending(targets)) >= 0.95 * len(targets):
                break
            targets = self._targets

    def _by_order(self, deadline: Deadline) -> None:
        self._spread()
        pending = set(self._pending(self._targets))
        for fact in self._flow.facts:
            if self._inherits(fact) or fact not in pending or self.is_live(fact):
                continue
            # A rule that samples missed is likely dead, and the way past a rule is likely open.
            if fact.is_obstacle and not self._is_cut_off(fact, deadline):
                continue
            self._refute(fact, self._slice(fact), Precision.ORDER, deadline)
            if fact not in self.dead and self._is_cut_off(fact, deadline):
                self._refute(fact, fact.line(), Precision.ORDER, deadline)

    def _is_cut_off(self, fact: Fact, deadline: Deadline) -> bool:
        """Whether order alone rules a fact out. Where order is the whole truth, it is live otherwise."""
        literals = [self._given, fact.reach]
        answer = self._solver.ask(literals, Precision.ORDER, deadline)
        if answer.boxes and all(self._flow.circuit.plain[abs(literal)] for literal in literals):
            self._mark_live(fact)
        return answer.impossible

    def _by_arithmetic(self, deadline: Deadline) -> None:
        """Each model is run, and a rule that takes it becomes an obstacle in the next question."""
        attempts: Counter[Fact] = Counter()
        while deadline.left and (pending := [f for f in self._pending(self._targets) if attempts[f] < 4]):
            targets, boxes, known = [], [], {}
            least = min(attempts[fact] for fact in pending)
            for fact in pending:
                if attempts[fact] > least or self._inherits(fact) or not deadline.left:
                    continue
                known[fact] = len(facts := self._slice(fact))
                facts = fact.line() if least % 2 else facts
                precision = Precision.BITS if least >= 2 else Precision.REALS
                answer = self._refute(fact, facts, precision, deadline.share(1 / min(len(pending), 16)))
                if answer.boxes and precision is Precision.BITS and len(facts) > fact.depth:
                    self._mark_live(fact)  # nothing finer could rule it out
                for box in answer.boxes() if answer.boxes else ():
                    targets.append(fact)
                    boxes.append(box)
            if targets:
                self._try(targets, boxes, _TRIES_OF_A_MODEL)
            for fact, size in known.items():
                if len(self._slice(fact)) == size or least % 2:
                    attempts[fact] += 2 if size > fact.depth else 1
            self._spread()

    def _slice(self, fact: Fact) -> list[Fact]:
        if fact.depth < _SHORT_LINE:
            return fact.line()
        flow = self._flow
        near = [fact, *fact.entries()]
        entries = [entry for rule in sorted(self._rivals[fact]) for entry in flow.fires[rule].entries()]
        entries += [each for entry in entries for call in entry.calls for each in call.entries()]
        obstacles = (
            each for entry in entries for each in flow.obstacles.get((id(entry.statement), entry.part), ())
        )
        return list(dict.fromkeys([*near, *filter(fact.follows, [*obstacles, *self._suspects])]))

    def _refute(self, fact: Fact, facts: list[Fact], precision: Precision, deadline: Deadline) -> Answer:
        def ask(some: list[Fact]) -> tuple[Answer, list[Fact]]:
            by_literal = {each.literal: each for each in reversed(some) if each.literal != TRUE}
            answer = self._solver.ask([self._given, *reversed(by_literal)], precision, deadline)
            return answer, [by_literal[literal] for literal in answer.conflict or () if literal in by_literal]

        # With its own conditions first, a place that contradicts itself blames no other rule.
        answer, conflict = ask(sorted(facts, key=lambda each: each.is_obstacle and each is not fact))
        if answer.impossible:
            spare = [each for each in conflict if each.is_obstacle]
            for obstacle in spare if 1 < len(spare) <= _MOST_FACTS_TRIMMED else ():
                rest = [each for each in conflict if each is not obstacle]
                if len(rest) < len(conflict) and ask(rest)[0].impossible:
                    conflict = rest
            conflict.sort(key=lambda each: each.depth)
            if conflict and 0 < len(calls := conflict[0].calls) <= _MOST_FACTS_TRIMMED:
                # Say what stands in the way of each call, rather than only that something does.
                by_call = [ask([*conflict[1:], *call.line()]) for call in calls]
                if all(each.impossible for each, _ in by_call):
                    conflict = list(dict.fromkeys(each for _, some in by_call for each in some))
            self.dead[fact] = tuple(conflict)
            self._suspects += [each for each in conflict if each.is_obstacle and each not in self._suspects]
            if fact.reach != FALSE:
                self._conflicts[fact.reach] = self.dead[fact]
        return answer

    def _inherits(self, fact: Fact) -> bool:
        """Whether a fact is dead, marking it so where that follows from what is known."""
        if fact not in self.dead:
            if fact.parent in self.dead:
                self.dead[fact] = self.dead[fact.parent]
            elif fact.calls and all(call in self.dead for call in fact.calls):
                self.dead[fact] = tuple(
                    dict.fromkeys(each for call in fact.calls for each in self.dead[call])
                )
            elif fact.literal == FALSE:
                self.dead[fact] = (fact,)
            elif (conflict := self._conflicts.get(fact.reach)) is not None:
                self.dead[fact] = conflict
        return fact in self.dead

    def _spread(self) -> None:
        for fact in self._flow.facts:
            self._inherits(fact)

    def _mark_live(self, fact: Fact | None) -> None:
        while fact and fact.reach not in self._live:
            self._live.add(reach := fact.reach)
            while fact and fact.reach == reach:
                fact = fact.parent

    def _try(self, targets: Sequence[Fact], boxes: Sequence[Box], repeats: int) -> None:
        """Runs rows from each box, and notes where they went."""
        prover, flow = self._prover, self._flow
        given = prover.drawn(prover.world.domains, prover.now.values, boxes, repeats)
        if DT in given and ir.Dt() not in flow.brain.reads:
            given[DT][:] = 0  # the timers are drawn as the rules see them
        memory = self._memory(boxes, repeats) if flow.memory else {}
        counts: Counter[tuple[int, int]] = Counter()

        def visit(statement: object, part: int, rows: Array) -> None:
            counts[id(statement), part] += len(rows)

        rules = decide(flow.side, given, len(boxes) * repeats, memory, visit).decisions.rule
        seen = [flow.fires[rule] for rule in np.unique(rules).tolist()]
        seen += [flow.entered[key] for key in counts if key[1] >= 0]
        seen += [call for call in self._calls if counts[id(call.statement), -1]]
        for (statement, part), failed in flow.failed.items():
            counts[statement, -1] -= counts[statement, part]
            if counts[statement, -1]:
                seen.append(failed)
        for fact in seen:
            self._mark_live(fact)
        for fact, taken in zip(targets, rules.reshape(len(boxes), repeats), strict=True):
            if fact.depth >= _SHORT_LINE and not self.is_live(fact):
                self._rivals[fact].update(taken[:_TRIES_OF_A_MODEL].tolist())

    def _memory(self, boxes: Sequence[Box], repeats: int) -> dict[str, Array]:
        """Memory from each box, bent where it must be to keep to `timers_agree`."""
        prover, side, slots = self._prover, self._flow.side, self._slots
        drawn = prover.drawn(prover.world.memory, prover.memory, boxes, repeats)
        memory = fresh_memory(side, self._seeds(boxes, repeats))
        for slot, key in side.keys.items():
            if slot.role != "argument":  # no condition reads one
                memory[slot.name] = side.numbers(slot.type, drawn[key])
        numbers = {name: side.brain.action_named[name].number for name in sorted(self._possible)}
        last = memory[slots.last.name]
        started = np.isin(last, list(numbers.values()) or [1])
        last[~started] = side.plan.number(slots.last.initial)
        elapsed = np.where(started, memory[slots.elapsed.name], 0.0)
        if slots.streak:
            memory[slots.streak.name] = np.maximum(memory[slots.streak.name], 1) * started
        timed = {}
        for timer, slot in slots.since.items():
            action = timer.action if isinstance(timer, ir.Timer) else None
            memory[slot.name][~started | (action is not None and action not in numbers)] = np.nan
            if action in numbers:
                timed[slot.name] = last == numbers[action]
        if timed:
            since, doing = np.array([memory[name] for name in timed]), np.array(list(timed.values()))
            # `elapsed` must lie between the current action's timer and the others. Rows take turns to
            # lower and to raise what is in the way, since either may be what a rule asks for.
            raised = np.fmax(elapsed, np.fmax.reduce(np.where(doing, since, 0.0)))
            lowered = np.fmin(elapsed, np.fmin.reduce(np.where(doing, np.inf, since)))
            elapsed = np.where(np.arange(len(started)) % 2, raised, lowered)
            memory.update(
                zip(timed, np.where(doing, np.fmin(since, elapsed), np.maximum(since, elapsed)), strict=True)
            )
        return memory | {slots.elapsed.name: elapsed}

    def _seeds(self, boxes: Sequence[Box], repeats: int) -> Array:
        """Half of each box's rows soon make one of the draws that it asks for."""
        seeds = self._prover.sampler.random.integers(DRAWS, size=(len(boxes), repeats))
        draws = [self._prover.now.values[place] for place in self._prover.world.draws]
        for row, box in zip(seeds, boxes, strict=True) if draws else ():
            wanted = [int(min(max(box[draw].low, 0), DRAWS - 1)) for draw in draws if draw in box]
            aimed = [seed_for(draw, skipped) for skipped in range(MOST_DRAWS_SKIPPED + 1) for draw in wanted]
            if aimed:
                row[::2] = np.resize(aimed, len(row[::2]))
        return seeds.ravel()
