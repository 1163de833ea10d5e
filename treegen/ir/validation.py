"""The rules that every brain obeys, whether it came from rule text, behaviour JSON or the trainer.

A brain with no `problems` is one that the reference and the lowering can take on trust.
"""

from collections.abc import Callable, Mapping
from graphlib import CycleError
from typing import Any, assert_never

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, TreegenError, error, listing
from treegen.ir import limits
from treegen.ir.coverage import uncovered
from treegen.ir.declaration_checking import declaration_problems, require_sound_shapes
from treegen.ir.notation import name_text, options_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.ir.type_checking import (
    TOO_DEEP,
    Context,
    Malformed,
    TypeChecker,
    fits,
    misfit,
    not_a_condition,
    require,
    type_mistake,
)

__all__ = ["fits", "may_be_unknown", "not_a_condition", "problems", "type_mistake"]

BLOCKS_TOO_DEEP = f"blocks may nest at most {limits.MAX_BLOCK_DEPTH} deep: that is the limit"
_CONDITIONS_GO = {
    **dict.fromkeys(("an arm's weight", "an arm's score"), "a condition follows 'when', as in: 1 when hurt:"),
    **dict.fromkeys(("'lowest'", "'highest'", "'weighted'"), "a condition follows 'where'"),
    "'for'": "a condition follows 'until'",
}

_Settable = ir.Input | ir.Param | ir.State | ir.Let | ir.Argument


def problems(brain: ir.Brain, *, unfinished: bool = False, partial: bool = False) -> list[Diagnostic]:
    """An `unfinished` brain need not decide on every path. A `partial` one lacks parts that had mistakes."""
    if len(brain.statements) > limits.MAX_STATEMENTS:
        most = f"{limits.MAX_STATEMENTS:,} statements"
        return [Diagnostic(f"a brain may have at most {most}: that is the limit", brain.span)]
    found = list(declaration_problems(brain))
    try:
        require_sound_shapes(brain)
        require(unfinished or ir.DECIDE in brain.tree_named, "this brain has no 'decide' block", brain.span)
    except Malformed as failure:
        return found if partial else [*found, *failure.diagnostics]
    validator = _Validator(brain)
    validator.check_all()
    found += validator.found
    if validator.malformed:
        # One mistake, such as a name that is declared twice, can leave many references dangling.
        return found if found or partial else validator.malformed
    return found + (
        _call_problems(brain) or ([] if unfinished or validator.has_reached_a_limit else uncovered(brain))
    )


class _Validator:
    def __init__(self, brain: ir.Brain) -> None:
        self.brain = brain
        self.types = TypeChecker(brain)
        self.found: list[Diagnostic] = []
        self.malformed: list[Diagnostic] = []

    @property
    def has_reached_a_limit(self) -> bool:
        return any(each.message in (TOO_DEEP, BLOCKS_TOO_DEEP) for each in self.found)

    def _try(self, check: Callable[..., object], *arguments: Any) -> None:
        try:
            check(*arguments)
        except Malformed as failure:
            self.malformed += failure.diagnostics
        except TreegenError as failure:
            self.found += failure.diagnostics

    def check_all(self) -> None:
        brain = self.brain
        for let in brain.lets:
            self._try(self.types.let, let)
        stored: tuple[ir.Param | ir.State, ...] = (*brain.params, *brain.states)
        for each in stored:
            self._try(self._constant, each.default, each.type, each.span)
        for state in brain.states:
            if state.next:
                self._try(self._value, state.next, f"state '{state.name}'", state.type, Context(), state.span)
        for tree in brain.trees:
            self._try(self._block, tree.body, Context(), 1, tree.span)
        for claim in brain.claims:
            self._try(self._action, claim.action, claim.span)
            self._try(self._condition, claim.condition, Context(), claim.span)
        for test in brain.tests:
            for step in test.steps:
                self._try(self._step, step)

    def _block(self, block: ir.Block, context: Context, depth: int, span: Span | None) -> None:
        require(block, "this block is empty", span)
        if depth > limits.MAX_BLOCK_DEPTH:
            raise error(BLOCKS_TOO_DEEP, span)
        for statement in block:
            self._try(self._statement, statement, context)
            inner = context
            if isinstance(statement, ir.Pick):
                inner = self.types.with_item(context, statement.item, statement.list, statement.span)
            for part in ir.parts(statement):
                self._block(part.body, inner, depth + 1, part.span)

    def _statement(self, statement: ir.Statement, context: Context) -> None:
        span = statement.span
        match statement:
            case ir.If(branches):
                conditions = [branch.condition for branch in branches]
                is_sound = conditions and all(conditions[:-1]) and conditions[0]
                require(is_sound, "an 'if' has one or more conditions, and 'else' comes last", span)
                for branch in branches:
                    self._condition(branch.condition, context, branch.span)
            case ir.Act(action, values):
                declared = self._action(action, span).arguments
                require(len(values) == len(declared), "an action takes a value for each argument", span)
                for argument, value in zip(declared, values, strict=True):
                    self._value(value, f"argument '{argument.name}'", argument.type, context, span)
                self._then(statement, context)
            case ir.Return(value):
                if not self.brain.returns_float:
                    hint = "write an action's name alone, or replace the actions by 'returns float'"
                    raise error("a brain with actions cannot 'return'", span, hint)
                self._number(value, "'return'", context, span)
                self._then(statement, context)
            case ir.Keep():
                self._then(statement, context)
            case ir.Call(tree):
                require(tree and tree in self.brain.tree_named, f"there is no tree '{tree}'", span)
            case ir.Pass():
                pass
            case ir.Match():
                self._match(statement, context)
            case ir.Choose() | ir.Best():
                self._options(statement, context)
            case ir.Pick(item, list, _, where, order, score):
                require(
                    (score is None) == (order == "first"),
                    "a 'pick' has an order and a score, or neither",
                    span,
                )
                inner = self.types.with_item(context, item, list, span)._replace(loops=1)
                self._condition(where, inner, span)
                self._number(score, f"'{order}'", inner, span)
            case ir.Sequence(steps):
                require(steps, "this 'sequence' has no steps", span)
                for step in steps:
                    self._condition(step.until, context, step.span)
                    self._seconds(step.seconds, "'for'", context, step.span)
            case _:
                assert_never(statement)

    def _then(self, rule: ir.Rule, context: Context) -> None:
        assigned: set[str] = set()
        for each in rule.then:
            span = each.span or rule.span
            state = self._state(each.state, span)
            if state.name in assigned:
                hint = "all the states change at once, when the decision ends, so give it one value"
                raise error(f"this rule sets '{state.name}' twice", span, hint)
            assigned.add(state.name)
            self._value(each.value, f"state '{state.name}'", state.type, context, span)

    def _match(self, match: ir.Match, context: Context) -> None:
        self.types.check(match.subject, context, match.span)
        require(match.arms, "this 'match' has no arms", match.span)
        is_exhaustive = not match.exhaustive or self.brain.is_exhaustive(match.subject, match.arms)
        require(is_exhaustive, "this 'match' does not list every value", match.span)
        seen: set[float | str] = set()
        for arm in match.arms:
            require(arm.values or arm is match.arms[-1], "'else' comes last", arm.span)
            for value in arm.values:
                self.types.literal(value, arm.span)
                if mistake := type_mistake(ir.Compare("==", match.subject, value)):
                    self.found.append(Diagnostic(mistake, arm.span))
                elif value.value in seen:
                    message = f"{options_text([value])} is listed twice in this match"
                    self.found.append(Diagnostic(message, arm.span))
                seen.add(value.value)

    def _options(self, statement: ir.Choose | ir.Best, context: Context) -> None:
        require(statement.options, "this statement has no arms", statement.span)
        if isinstance(statement, ir.Choose):
            self._try(self._seconds, statement.period, "'every'", context, statement.span)
        for option in statement.options:
            self._try(self._weight, option, isinstance(statement, ir.Choose), context)
            self._try(self._condition, option.guard, context, option.span)

    def _weight(self, option: ir.Option, is_drawn: bool, context: Context) -> None:
        self._number(option.weight, "an arm's weight" if is_drawn else "an arm's score", context, option.span)
        if is_drawn and isinstance(option.weight, ir.Literal) and self.brain.number_of(option.weight) <= 0:
            raise error("a weight must be positive", option.span, "remove an arm to rule it out")

    def _seconds(self, expr: ir.Expr | None, what: str, context: Context, span: Span | None) -> None:
        self._number(expr, what, context, span)
        if isinstance(expr, ir.Literal) and self.brain.number_of(expr) < 0:
            raise error(f"{what} needs 0 or more seconds", expr.span or span)

    def _number(self, expr: ir.Expr | None, what: str, context: Context, span: Span | None) -> None:
        if expr is not None:
            self.types.check(expr, context, span)
            if expr.type not in ir.NUMERIC:
                hint = _CONDITIONS_GO.get(what, "") if expr.type is ir.BOOL else ""
                raise error(f"{what} needs a number, not {type_text(expr.type)}", expr.span or span, hint)

    def _condition(self, expr: ir.Expr | None, context: Context, span: Span | None) -> None:
        if expr is not None:
            self.types.check(expr, context, span)
            if expr.type is not ir.BOOL:
                raise TreegenError(not_a_condition(expr, expr.span or span))

    def _value(self, expr: ir.Expr, what: str, type: ir.Type, context: Context, span: Span | None) -> None:
        self.types.check(expr, context, span)
        if not fits(expr.type, type):
            raise TreegenError(misfit(what, type, expr.type, expr.span or span))

    def _action(self, name: str, span: Span | None) -> ir.Action:
        if name not in self.brain.action_named:
            raise Malformed(Diagnostic(f"there is no action '{name}'", span))
        return self.brain.action_named[name]

    def _state(self, name: str, span: Span | None) -> ir.State:
        if not isinstance(state := self.brain.values.get(name), ir.State):
            raise Malformed(Diagnostic(f"there is no state '{name}'", span))
        return state

    def _constant(self, literal: ir.Literal, type: ir.Type, span: Span | None) -> None:
        self.types.literal(literal, span)
        require(
            fits(literal.type, type), f"expected {type_text(type)}, but found {type_text(literal.type)}", span
        )
        fits_32_bits = type is not ir.INT or INT_MIN <= self.brain.number_of(literal) <= INT_MAX
        require(fits_32_bits, "this number does not fit in an int, which has 32 bits", span)

    def _step(self, step: ir.Given | ir.After | ir.Expect) -> None:
        brain, span = self.brain, step.span
        match step:
            case ir.Given(values):
                for name, value in values:
                    if not isinstance(value, ir.Items):
                        self._settings(((name, value),), brain.values, span)
                        continue
                    require(name in brain.record_of, f"there is no list '{name}'", span)
                    if len(value.items) > limits.MAX_LIST_ITEMS:
                        most = f"{limits.MAX_LIST_ITEMS:,} items"
                        raise error(f"a list may have at most {most}: that is the limit", span)
                    for item in value.items:
                        self._settings(item, {each.name: each for each in brain.record_of[name].fields}, span)
            case ir.After(seconds):
                if not seconds >= 0:
                    raise error("time cannot run backwards", span)
            case ir.Expect(result, arguments, then):
                self._constant(result, ir.FLOAT if brain.returns_float else ir.ACTION, span)
                declared = () if brain.returns_float else brain.action_named[str(result.value)].arguments
                self._settings(arguments, {each.name: each for each in declared}, span)
                self._settings(then, {each.name: each for each in brain.states}, span)
            case _:
                assert_never(step)

    def _settings(self, values: ir.Settings, declared: Mapping[str, _Settable], span: Span | None) -> None:
        for name, value in values:
            each = declared.get(name)
            if each is None or isinstance(each, ir.Let):
                raise Malformed(Diagnostic(f"a test cannot give or expect '{name}' here", span))
            if value is not None:
                self._constant(value, each.type, span)
            else:
                require(may_be_unknown(each), f"'{name}' cannot be unknown", span)


def may_be_unknown(declared: _Settable) -> bool:
    """Whether a test may give or expect it as unknown."""
    is_optional = isinstance(declared, ir.Input) and declared.optional
    return is_optional or (declared.type is ir.FLOAT and not isinstance(declared, ir.State))


def _call_problems(brain: ir.Brain) -> list[Diagnostic]:
    try:
        trees = brain.callees_first
    except CycleError as cycle:
        names = cycle.args[1][::-1]
        call = next(call for call in brain.calls[names[-2]] if call.tree == names[-1])
        route = listing(map(name_text, names)).replace(", ", " -> ")
        return [Diagnostic(f"tree '{names[0]}' calls itself: {route}", call.span)]
    depths: dict[str, int] = {}
    for tree in trees:
        depths[tree.name] = max((depths[call.tree] + 1 for call in brain.calls[tree.name]), default=0)
        if depths[tree.name] > limits.MAX_CALL_DEPTH:
            message = f"trees may call each other at most {limits.MAX_CALL_DEPTH} deep: that is the limit"
            return [Diagnostic(message, tree.span)]
    return []
