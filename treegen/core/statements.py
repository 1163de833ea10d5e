"""Lowers statements. One that enters a body first works out which, and then branches on that:

choose every 4:         if held is unknown or age >= 4:
    9: patrol     =>        roll = draw * 10;  choice = patrol if roll < 9 else smoke;  age = 0
    1: smoke            else: choice = held
                        if choice == patrol: ...  else: ...

`held` is a copy from the start of the decision, which also cleared `choice`. So a `choose` or a `sequence`
that a decision does not reach forgets its part, with no code of its own.
"""

import typing
from collections.abc import Sequence
from typing import assert_never

from treegen import ir
from treegen.core import building as make
from treegen.core import nodes as core
from treegen.core.expressions import Expressions, Item
from treegen.core.nodes import DOUBLE, ITEM, Assign, Case, Compare, Constant, Expr, Load, Slot


class Statements:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.brain = expressions.brain
        self.memory = expressions.memory
        self.add = expressions.add
        self.results = {name: Slot(name, type, "result") for name, type in self.brain.results.items()}
        self.held = {
            id: Slot(f"held_{slot.name}", slot.type, optional=True) for id, slot in self.memory.parts.items()
        }
        self.called: list[str] = []  # by what has been lowered so far
        self._current: Constant | None = None  # what the conditions around this statement say that it is

    def has_decided(self) -> Expr:
        last = Load(self.memory.last)
        return last if self.brain.returns_float else make.is_known(last)

    def reachable(self, block: ir.Block) -> ir.Block:
        """Leaves out what follows a statement that always decides. A trace has a place for every rule."""
        for position, statement in enumerate(() if self.expressions.traced else block[:-1]):
            if self.brain.always_decides(statement):
                return block[: position + 1]
        return block

    def block(self, block: ir.Block) -> None:
        for statement in self.reachable(block):
            self.statement(statement)

    def statement(self, statement: ir.Statement) -> None:
        if statement.doc:
            self.add(core.Comment(statement.doc))
        if self.expressions.traced:
            self.add(core.Visit(statement))
        match statement:
            case ir.If():
                conditions = [self._condition(branch.condition) for branch in statement.branches]
                self._branch(statement, conditions, [branch.condition for branch in statement.branches])
            case ir.Act() | ir.Return() | ir.Keep():
                self._rule(statement)
            case ir.Match():
                self._match(statement)
            case ir.Call():
                self.called.append(statement.tree)
                self.add(core.Invoke(statement.tree))
            case ir.Pass():
                pass
            case ir.Choose():
                self._choose(statement)
            case ir.Best():
                self._best(statement)
            case ir.Pick():
                self._pick(statement)
            case ir.Sequence():
                self._sequence(statement)
            case _:
                assert_never(statement)

    def store(self, state: ir.State, expr: ir.Expr) -> None:
        """Gives a state its next value."""
        given = self.expressions.exact(expr)
        given = self.expressions.once(
            f"next_{state.name}", make.rounded(given) if state.type is ir.FLOAT else given
        )
        value: Expr = given
        if state.range:
            low, high = (Constant(end, state.type) for end in state.range)
            number = make.number(given)
            if number is None:
                value = make.apply("clamp", given, low, high)
            else:
                value = Constant(float(min(max(number, state.range[0]), state.range[1])), DOUBLE)
        if state.type in ir.NUMERIC:
            value = make.rounded(value) if state.type is ir.FLOAT else make.saturated(value)
        if not isinstance(given, Constant):
            value = core.Select(
                core.IsUnknown(given), Load(self.expressions.states[state.name]), value, state.type
            )
        self.add(Assign(self.memory.states[state.name], value))

    def _condition(self, expr: ir.Expr | None) -> Expr | None:
        return None if expr is None else self.expressions.condition(expr)

    def _branch(
        self,
        statement: ir.Statement,
        conditions: Sequence[Expr | None],
        sources: Sequence[ir.Expr | None] = (),
    ) -> None:
        """Enters the first part whose condition holds."""
        cases, outer = [], self._current
        for position, part in enumerate(ir.parts(statement)):
            self._current = _implied(conditions[position], self.memory.last) or outer
            with self.expressions.block() as body:
                if self.expressions.traced:
                    self.add(core.Visit(statement, position))
                self.block(part.body)
            cases.append(Case(conditions[position], tuple(body), sources[position] if sources else None))
        self._current = outer
        self.add(core.If(tuple(cases)))

    def _match(self, match: ir.Match) -> None:
        subject = self.expressions.once("subject", self.expressions.rounded(match.subject))
        sources = [branch.condition for branch in match.branches]
        conditions = [
            self.expressions.among(subject, arm.values) if source else None
            for arm, source in zip(match.arms, sources, strict=True)
        ]
        self._branch(match, conditions, sources)

    def _rule(self, rule: ir.Act | ir.Return | ir.Keep) -> None:
        if isinstance(rule, ir.Keep):
            with self.expressions.block() as body:
                self._then(rule)
                kept = tuple(
                    [(self.results[name], Load(slot)) for name, slot in self.memory.arguments.items()]
                )
                action = None if self.brain.returns_float else self._current or Load(self.memory.last)
                self.add(core.Decide(rule, action, kept))
            self.add(*make.when(None if self._current else self.has_decided(), *body))
            return
        self._then(rule)
        if isinstance(rule, ir.Return):
            result = self.results[ir.RESULT]
            self.add(core.Decide(rule, None, ((result, self._passed(rule.value, ir.FLOAT)),)))
            return
        declared = self.brain.action_named[rule.action].arguments
        results = [
            (self.results[each.name], self._passed(value, each.type))
            for each, value in zip(declared, rule.arguments, strict=True)
        ]
        if self.memory.since and (timer := self.memory.since.get(ir.Timer(rule.action))):
            # An argument may read the timer.
            results = [(slot, self.expressions.once(slot.name, value)) for slot, value in results]
            self.add(Assign(timer, make.ZERO))
        self.add(core.Decide(rule, Constant(rule.action, ir.ACTION), tuple(results)))

    def _then(self, rule: ir.Rule) -> None:
        for assignment in rule.then:
            state = self.brain.values[assignment.state]
            assert isinstance(state, ir.State)
            self.store(state, assignment.value)

    def _passed(self, expr: ir.Expr, type: ir.Type) -> Expr:
        """An argument or a result. Only a float can carry an unknown out of a brain."""
        if type is ir.BOOL:
            return self.expressions.condition(expr)
        value = self.expressions.exact(expr)
        if type in ir.NUMERIC:
            return make.rounded(value) if type is ir.FLOAT else make.saturated(value)
        if isinstance(value, Constant):
            return value
        value = self.expressions.once("argument", value)
        return core.Select(core.IsUnknown(value), make.constant(self.brain.blank(type)), value, type)

    def _scored(self, statement: ir.Statement, position: int | Item, value: Expr) -> None:
        if self.expressions.traced:
            where = Constant(position, ir.INT) if isinstance(position, int) else Load(position.numbered())
            self.add(core.Score(statement, where, value))

    def _weight(self, name: str, weight: ir.Expr, guard: ir.Expr | None) -> Expr:
        """0 for what is left out."""
        value: Expr = self.expressions.exact(weight)
        tests = [self._condition(guard)]
        if not isinstance(weight, ir.Literal):
            value = self.expressions.once(f"given_{name}", make.rounded(value))
        if not isinstance(weight, ir.Literal) or not float(weight.value) > 0:
            tests += [Compare(">", value, make.ZERO), Compare("<", value, make.INFINITY)]
        if not any(tests):
            return value
        return self.expressions.once(name, core.Select(make.all_of(*tests), value, make.ZERO, DOUBLE))

    def _roll(self, total: Expr) -> Expr:
        """A number from 0 up to, and never reaching, the total."""
        draw = Slot("draw", DOUBLE)
        self.add(core.Draw(draw))
        return self.expressions.once("roll", make.apply("*", Load(draw), total))

    def _choose(self, choose: ir.Choose) -> None:
        weights, sums = [], list[Expr]()
        for position, option in enumerate(choose.options):
            weights.append(self._weight(f"weight_{position + 1}", option.weight, option.guard))
            self._scored(choose, position, weights[-1])
            sums.append(self._running_sum(f"sum_{position + 1}", [*sums[-1:], weights[-1]]))
        any_is_in = (
            None if any(each.is_sure for each in choose.options) else Compare(">", sums[-1], make.ZERO)
        )
        id = self.brain.id_of(choose)
        slot, age = self.memory.parts.get(id), self.memory.ages.get(id)
        with self.expressions.block() as drawing:
            roll = self._roll(sums[-1])
            rolled = [*(Compare("<", roll, bound) for bound in sums[:-1]), None]
            if slot is None:
                self._branch(choose, rolled)
            else:
                picks = [(Assign(slot, arm),) for arm in self._members(slot)]
                self.add(core.If(tuple(map(Case, rolled, picks))), *([Assign(age, make.ZERO)] if age else []))
        drawing = make.when(any_is_in, *drawing)
        if slot is None:
            self.add(*drawing)
            return
        held, arms = Load(self.held[id]), self._members(slot)
        left_out = [
            make.all_of(Compare("==", held, arm), Compare("==", weight, make.ZERO))
            for option, arm, weight in zip(choose.options, arms, weights, strict=True)
            if not option.is_sure
        ]
        is_old = None
        if age and choose.period:
            is_old = Compare(">=", Load(age), make.rounded(self.expressions.exact(choose.period)))
        self.add(
            make.either(make.any_of(core.IsUnknown(held), is_old, *left_out), drawing, [Assign(slot, held)])
        )
        picked: list[Expr | None] = [Compare("==", Load(slot), arm) for arm in arms]
        self._branch(choose, picked if any_is_in else [*picked[:-1], None])

    def _running_sum(self, name: str, terms: list[Expr]) -> Expr:
        numbers = [number for number in map(make.number, terms) if number is not None]
        if len(numbers) == len(terms):
            return Constant(numbers[0] + numbers[1] if numbers[1:] else numbers[0], DOUBLE)
        return self.expressions.once(name, make.apply("+", *terms)) if terms[1:] else terms[0]

    def _members(self, slot: Slot) -> list[Constant]:
        return [Constant(name, slot.type) for name in self.memory.enums[slot.type]]

    def _record_holder(self, name: str, scores: Sequence[ir.Expr]) -> Slot:
        """The local for the best score so far, which is unknown until there is one."""
        type: core.Type = ir.FLOAT if all(each.type is ir.FLOAT for each in scores) else DOUBLE
        return self.expressions.declare(name, Constant(None, type))

    def _compete(
        self,
        statement: ir.Best | ir.Pick,
        position: int | Item,
        score: ir.Expr,
        best: Slot,
        no_better: typing.Literal["<=", ">="],
    ) -> tuple[Expr, Expr]:
        """Whether a score is the best so far, and that score."""
        exact = self.expressions.exact(score)
        # It is named unrounded, since few scores are good enough to need rounding.
        unrounded = exact.operand if isinstance(exact, core.Round) else exact
        named = self.expressions.once("score", unrounded)
        value = make.rounded(named) if score.type is ir.FLOAT else named
        self._scored(statement, position, value)
        is_known = None if isinstance(named, Constant) else make.is_known(named)
        return make.all_of(core.Not(Compare(no_better, value, Load(best))), is_known), value

    def _best(self, statement: ir.Best) -> None:
        best = self._record_holder("best_score", [option.weight for option in statement.options])
        winner = self.expressions.declare("best_arm", Constant(0, ir.INT))
        arms = [Constant(position + 1, ir.INT) for position in range(len(statement.options))]
        for position, option in enumerate(statement.options):
            guard = self._condition(option.guard)
            with self.expressions.block() as body:
                is_better, score = self._compete(statement, position, option.weight, best, "<=")
                self.add(*make.when(is_better, Assign(best, score), Assign(winner, arms[position])))
            self.add(*make.when(guard, *body))
        won: list[Expr | None] = [Compare("==", Load(winner), arm) for arm in arms]
        self._branch(statement, [*won[:-1], None] if any(each.is_sure for each in statement.options) else won)

    def _pick(self, pick: ir.Pick) -> None:
        expressions = self.expressions
        picked = expressions.item(f"picked_{pick.item}", pick.list, optional=True)
        with expressions.block({ir.Index(pick.item): picked}) as body:
            if expressions.traced:
                self.add(core.Visit(pick, 0, picked.slot))
            self.block(pick.body)
        self.add(core.Declare(picked.slot, Constant(None, ITEM)))
        if picked.position:
            self.add(core.Declare(picked.position, Constant(0, ir.INT)))

        def taking(item: Item) -> list[core.Statement]:
            position = [Assign(picked.position, Load(item.numbered()))] if picked.position else []
            return [Assign(picked.slot, Load(item.slot)), *position]

        if pick.score is None:
            with expressions.loop(pick.item, pick.list, pick.where) as item:
                self._scored(pick, item, make.ZERO)
                self.add(*taking(item), core.Break())
        elif pick.order == "weighted":
            total = expressions.declare("total", make.ZERO)
            with expressions.loop(pick.item, pick.list, pick.where) as item:
                weight = self._weight("weight", pick.score, None)
                self._scored(pick, item, weight)
                self.add(make.increase(total, weight))
            with expressions.block() as drawing:
                roll, passed = self._roll(Load(total)), expressions.declare("passed", make.ZERO)
                with expressions.loop(pick.item, pick.list, pick.where) as item:
                    self.add(make.increase(passed, self._weight("weight", pick.score, None)))
                    self.add(*make.when(Compare("<", roll, Load(passed)), *taking(item), core.Break()))
            self.add(*make.when(Compare(">", Load(total), make.ZERO), *drawing))
        else:
            best = self._record_holder(pick.order, [pick.score])
            with expressions.loop(pick.item, pick.list, pick.where) as item:
                is_better, score = self._compete(
                    pick, item, pick.score, best, ">=" if pick.order == "lowest" else "<="
                )
                self.add(*make.when(is_better, Assign(best, score), *taking(item)))
        self.add(*make.when(make.is_known(Load(picked.slot)), *body))

    def _sequence(self, sequence: ir.Sequence) -> None:
        id = self.brain.id_of(sequence)
        slot, age, held = self.memory.parts[id], self.memory.ages.get(id), Load(self.held[id])
        steps, nothing = self._members(slot), Constant(None, slot.type)

        def entering(step: Constant) -> list[core.Statement]:
            return [Assign(slot, step), *([Assign(age, make.ZERO)] if age else [])]

        self.add(make.either(core.IsUnknown(held), entering(steps[0]), [Assign(slot, held)]))
        is_at = [Compare("==", Load(slot), step) for step in steps]
        for position, (step, following) in enumerate(zip(sequence.steps, [*steps[1:], nothing], strict=True)):
            is_over = None
            if age and step.seconds:
                is_over = Compare(
                    ">=", make.rounded(Load(age)), make.rounded(self.expressions.exact(step.seconds))
                )
            has_ended = make.all_of(is_at[position], make.any_of(self._condition(step.until), is_over))
            self.add(
                *make.when(
                    Compare("==", held, steps[position]) if step.is_once else has_ended, *entering(following)
                )
            )
        self._branch(sequence, is_at)
        self.add(Assign(slot, nothing))  # the step fell through


def _implied(condition: Expr | None, slot: Slot) -> Constant | None:
    """The value that a slot must have for a condition to hold."""
    match condition:
        case Compare("==", Load(compared), Constant() as value) if compared is slot:
            return value
        case core.Logic("and", operands):
            return next(filter(None, [_implied(each, slot) for each in operands]), None)
    return None
