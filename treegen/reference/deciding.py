"""One decision: time passes, a walk finds the rule, and the memory takes its result."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, assert_never

from treegen import ir
from treegen.ir.numbers import to_float32
from treegen.reference.evaluating import Moment, Scope, Values
from treegen.reference.memory import Held, Memory


class Decision(NamedTuple):
    rule: int
    action: str  # `ir.RESULT` where the brain returns a float
    arguments: dict[str, float]  # one for each of `Brain.results`


class Event(NamedTuple):
    """A statement that a decision reached."""

    statement: ir.Statement
    depth: int  # the blocks and calls around it
    scope: Scope  # evaluates any expression as this statement saw it
    entered: int | None  # the part that it entered, or for a `pick` the item
    scores: Sequence[float] = ()  # of each arm or item, where they compete; NaN for one that is left out


class _Block(NamedTuple):
    statements: Iterator[ir.Statement]
    scope: Scope
    step_of: int | None = None  # the id of the sequence whose step this is


def decide(
    brain: ir.Brain,
    values: Values,
    memory: Memory | None = None,
    dt: float = 0.0,
    observe: Callable[[Event], None] | None = None,
) -> Decision:
    """Makes one decision, and updates the memory."""
    memory = memory or Memory()
    seconds = to_float32(dt) if dt > 0 else 0.0
    memory.pass_time(seconds)
    moment = Moment(brain, values, memory.copy(), seconds)
    memory.held = {}
    rule, scope = _walk(moment, memory, observe)
    decision = _result(rule, scope)
    _remember(memory, rule, scope, decision)
    return decision


def _walk(
    moment: Moment, memory: Memory, observe: Callable[[Event], None] | None
) -> tuple[ir.Act | ir.Return | ir.Keep, Scope]:
    brain = moment.brain
    walked: set[str] = set()
    # A stack of our own, since blocks within calls nest deeper than Python's allows.
    blocks = [_Block(iter(brain.decide.body), moment.scope)]
    while True:
        statements, scope, step_of = blocks[-1]
        for statement in statements:
            entered, scores = _enter(statement, scope, memory)
            if observe:
                observe(Event(statement, len(blocks) - 1, scope, entered, scores))
            if entered is not None:
                blocks.append(_body(statement, entered, scope))
                break
            if isinstance(statement, ir.If):
                continue
            if isinstance(statement, ir.Act | ir.Return):
                return statement, scope
            if isinstance(statement, ir.Keep) and memory.current is not None:
                return statement, scope
            if isinstance(statement, ir.Call) and statement.tree not in walked:
                walked.add(statement.tree)
                blocks.append(_Block(iter(brain.tree_named[statement.tree].body), moment.scope))
                break
        else:
            blocks.pop()
            if step_of is not None:
                del memory.held[step_of]


def _body(statement: ir.Statement, part: int, scope: Scope) -> _Block:
    if isinstance(statement, ir.Pick):
        return _Block(iter(statement.body), list(scope.each(statement.item, statement.list))[part])
    step_of = scope.moment.brain.id_of(statement) if isinstance(statement, ir.Sequence) else None
    return _Block(iter(ir.parts(statement)[part].body), scope, step_of)


def _enter(statement: ir.Statement, scope: Scope, memory: Memory) -> tuple[int | None, Sequence[float]]:
    match statement:
        case ir.If() | ir.Match():
            for at, branch in enumerate(statement.branches):
                if scope.holds(branch.condition):
                    return at, ()
            return None, ()
        case ir.Act() | ir.Return() | ir.Keep() | ir.Call() | ir.Pass():
            return None, ()
        case ir.Best():
            scores = [_score(scope, each.weight, each.guard) for each in statement.options]
            return _first_of(max, scores), scores
        case ir.Choose():
            weights = [_weight(scope, each.weight, each.guard) for each in statement.options]
            return _choose(statement, weights, scope, memory), weights
        case ir.Pick():
            return _pick(statement, scope, memory)
        case ir.Sequence():
            return _step(statement, scope, memory), ()
        case _:
            assert_never(statement)


def _score(scope: Scope, score: ir.Expr, guard: ir.Expr | None) -> float:
    return scope.rounded(score) if scope.holds(guard) else math.nan


def _weight(scope: Scope, weight: ir.Expr, guard: ir.Expr | None) -> float:
    value = scope.exact(weight) if isinstance(weight, ir.Literal) else scope.stored(weight, ir.FLOAT)
    return value if scope.holds(guard) and 0 < value < math.inf else math.nan


def _known(scores: list[float]) -> list[int]:
    return [at for at, score in enumerate(scores) if not math.isnan(score)]


def _first_of(extreme: Callable[..., int | None], scores: list[float]) -> int | None:
    return extreme(_known(scores), key=scores.__getitem__, default=None)


def _drawn(weights: list[float], memory: Memory) -> int | None:
    if not (candidates := _known(weights)):
        return None
    sums = list(accumulate(weights[at] for at in candidates))
    point = memory.draw() * sums[-1]
    return next(at for at, total in zip(candidates, sums, strict=True) if point < total)


def _choose(choose: ir.Choose, weights: list[float], scope: Scope, memory: Memory) -> int | None:
    id = scope.moment.brain.id_of(choose)
    held = scope.moment.memory.held.get(id)
    period = math.nan if choose.period is None else scope.stored(choose.period, ir.FLOAT)
    # Unlike a step's age, this one is not rounded: seeded NPCs would draw at other moments if it were.
    if held is None or math.isnan(weights[held.part]) or held.age >= period:
        if (part := _drawn(weights, memory)) is None:
            return None
        held = Held(part, 0.0)
    memory.held[id] = held
    return held.part


def _pick(pick: ir.Pick, scope: Scope, memory: Memory) -> tuple[int | None, Sequence[float]]:
    measure = _weight if pick.order == "weighted" else _score
    score = pick.score or ir.Literal(0, ir.INT)
    scores = [measure(each, score, pick.where) for each in scope.each(pick.item, pick.list)]
    if pick.order == "weighted":
        return _drawn(scores, memory), scores
    return _first_of(max if pick.order == "highest" else min, scores), scores


def _step(sequence: ir.Sequence, scope: Scope, memory: Memory) -> int | None:
    id = scope.moment.brain.id_of(sequence)
    held = scope.moment.memory.held.get(id)
    for position in range(held.part if held else 0, len(sequence.steps)):
        step = sequence.steps[position]
        age = held.age if held else 0.0
        is_done = step.until is not None and scope.holds(step.until)
        is_over = step.seconds is not None and to_float32(age) >= scope.stored(step.seconds, ir.FLOAT)
        if not (is_done or is_over or (step.is_once and held)):
            memory.held[id] = Held(position, age)
            return position
        held = None
    return None


def _result(rule: ir.Act | ir.Return | ir.Keep, scope: Scope) -> Decision:
    brain, memory = scope.moment.brain, scope.moment.memory
    arguments = {name: float(brain.number_of(brain.blank(type))) for name, type in brain.results.items()}
    match rule:
        case ir.Keep():
            assert memory.current is not None
            return Decision(rule.number, memory.current, arguments | memory.arguments)
        case ir.Return():
            return Decision(rule.number, ir.RESULT, {ir.RESULT: scope.stored(rule.value, ir.FLOAT)})
        case ir.Act():
            for declared, expr in zip(brain.action_named[rule.action].arguments, rule.arguments, strict=True):
                value = scope.stored(expr, declared.type)
                if declared.type is ir.FLOAT or not math.isnan(value):
                    arguments[declared.name] = value
            return Decision(rule.number, rule.action, arguments)
        case _:
            assert_never(rule)


def _remember(memory: Memory, rule: ir.Rule, scope: Scope, decision: Decision) -> None:
    brain, outermost = scope.moment.brain, scope.moment.scope
    assigned = {each.state: each.value for each in rule.then}
    for state in brain.states:
        if expr := assigned.get(state.name, state.next):
            value = scope.stored(expr, state.type)
            if not math.isnan(value):
                low, high = state.range or (-math.inf, math.inf)
                memory.states[state.name] = float(min(max(value, low), high))
    for read in brain.reads_with_claims:
        if isinstance(read, ir.Since) and outermost.holds(read.condition):
            memory.since[read] = 0.0
    if isinstance(rule, ir.Act):
        memory.since[ir.Timer(rule.action)] = 0.0
    if decision.action != memory.current:
        memory.current, memory.elapsed, memory.streak = decision.action, 0.0, 0
    memory.streak += 1
    memory.arguments = decision.arguments
