"""The rules that every brain obeys, whether it came from rule text, behaviour JSON or the trainer.

Whoever builds a brain resolves its names and keeps its nesting within the limits. The rest is judged here.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError

from treegen import ir
from treegen.diagnostics import Diagnostic, Span, listing
from treegen.ir import limits
from treegen.ir.notation import expression_text, name_text, options_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN


def problems(brain: ir.Brain, *, unfinished: bool = False) -> list[Diagnostic]:
    """What is wrong with a brain's declarations and trees. `type_mistake` judges its expressions.

    An unfinished brain need not decide on every path.
    """
    found = [*_names_and_numbers(brain), *_ranges_and_arguments(brain)]
    if len(brain.statements) > limits.MAX_STATEMENTS:
        return [Diagnostic(f"a brain may have at most {limits.MAX_STATEMENTS:,} statements", brain.span)]
    for statement in brain.statements:
        found += _statement_problems(statement, brain)
    return found + (_call_problems(brain) or ([] if unfinished else _uncovered(brain)))


def type_mistake(expr: ir.Expr) -> str:
    """What is wrong with one node, given that its operands are sound. Empty if nothing is."""
    match expr:
        case ir.Compare("==" | "!=") | ir.In():
            first, *others = ir.operands(expr)
            for other in others:
                if not comparable(first.type, other.type):
                    return f"cannot compare {type_text(first.type)} with {type_text(other.type)}"
        case ir.Compare() | ir.Arithmetic() | ir.Negate() | ir.Apply():
            for operand in ir.operands(expr):
                if operand.type not in ir.NUMERIC:
                    word = (
                        "-"
                        if isinstance(expr, ir.Negate)
                        else expr.function
                        if isinstance(expr, ir.Apply)
                        else expr.op
                    )
                    return f"'{word}' needs numbers, not {type_text(operand.type)}"
        case ir.Logic() | ir.Not():
            for operand in ir.operands(expr):
                if operand.type is not ir.BOOL:
                    word = expr.op if isinstance(expr, ir.Logic) else "not"
                    return f"'{word}' needs conditions, not {type_text(operand.type)}"
    return ""


def comparable(first: ir.Type, second: ir.Type) -> bool:
    return first == second or (first in ir.NUMERIC and second in ir.NUMERIC)


def fits(given: ir.Type, wanted: ir.Type) -> bool:
    return given == wanted or (given is ir.INT and wanted is ir.FLOAT)


_Named = ir.Enum | ir.Member | ir.Input | ir.Param | ir.Let | ir.Action | ir.Argument | ir.Tree


def _names_and_numbers(brain: ir.Brain) -> Iterator[Diagnostic]:
    namespaces: list[Sequence[_Named]] = [
        brain.enums,
        (*brain.inputs, *brain.params, *brain.lets),
        (*brain.actions, *brain.trees),
        *(enum.members for enum in brain.enums),
        *(action.arguments for action in brain.actions),
    ]
    for namespace in namespaces:
        yield from _duplicate_names(namespace)
    yield from _bad_numbers(brain.actions)
    for enum in brain.enums:
        yield from _bad_numbers(enum.members)
        if enum.name in ("float", "int", "bool"):
            yield Diagnostic(f"'{enum.name}' is already a type", enum.span, "give the enum another name")


def _duplicate_names(namespace: Iterable[_Named]) -> Iterator[Diagnostic]:
    seen: dict[str, _Named] = {}
    for declared in sorted(namespace, key=lambda each: each.span.line if each.span else 0):
        if declared.name in seen:
            first = seen[declared.name].span
            hint = f"the other one is at {first}" if first else ""
            yield Diagnostic(f"'{declared.name or 'decide'}' is declared twice", declared.span, hint)
        seen.setdefault(declared.name, declared)


def _bad_numbers(numbered: Iterable[ir.Action | ir.Member]) -> Iterator[Diagnostic]:
    owners: dict[int, str] = {}
    for each in numbered:
        if not INT_MIN <= each.number <= INT_MAX:
            yield Diagnostic(f"the number of '{each.name}' does not fit in 32 bits", each.span)
        elif each.number in owners:
            yield Diagnostic(
                f"'{each.name}' and '{owners[each.number]}' both have the number {each.number}",
                each.span,
                "a name with no '= number' takes the number after the one before it",
            )
        owners.setdefault(each.number, each.name)


def _ranges_and_arguments(brain: ir.Brain) -> Iterator[Diagnostic]:
    ranged: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
    for value in ranged:
        if value.range is None:
            continue
        low, high = value.range
        if value.type not in ir.NUMERIC:
            yield Diagnostic(f"only a float or an int has a range, and '{value.name}' is neither", value.span)
        elif not low <= high:
            yield Diagnostic(f"the range of '{value.name}' is empty", value.span, "put the lower end first")
        elif isinstance(value, ir.Param) and not low <= brain.number_of(value.default) <= high:
            yield Diagnostic(f"the default of '{value.name}' is outside its range", value.span)
    first_types: dict[str, ir.Type] = {}
    for action in brain.actions:
        for argument in action.arguments:
            if (first := first_types.setdefault(argument.name, argument.type)) != argument.type:
                yield Diagnostic(
                    f"another action's '{argument.name}' is {type_text(first)}",
                    argument.span,
                    "a decision has one field for each argument name: use one type, or another name",
                )
    for let in brain.lets:
        if let.type is ir.ACTION:
            yield Diagnostic("a let cannot hold an action", let.span, "name a comparison: current == ...")


def _statement_problems(statement: ir.Statement, brain: ir.Brain) -> Iterator[Diagnostic]:
    match statement:
        case ir.Act(action, values):
            for declared, value in zip(brain.action_named[action].arguments, values, strict=False):
                if not fits(value.type, declared.type):
                    wanted, given = type_text(declared.type), type_text(value.type)
                    yield Diagnostic(f"argument '{declared.name}' is {wanted}, not {given}", statement.span)
        case ir.If(branches):
            for branch in branches:
                if branch.condition is not None and branch.condition.type is not ir.BOOL:
                    yield not_a_condition(branch.condition, branch.span)
        case ir.Return(value):
            if not brain.returns_float:
                hint = "write an action's name alone, or replace the actions by 'returns float'"
                yield Diagnostic("a brain with actions cannot 'return'", statement.span, hint)
            elif value.type not in ir.NUMERIC:
                yield Diagnostic(f"'return' needs a number, not {type_text(value.type)}", statement.span)
        case ir.Match():
            yield from _arm_problems(statement)
        case ir.Choose(options, period):
            if isinstance(period, ir.Literal) and not 0 <= brain.number_of(period) < math.inf:
                yield Diagnostic("the period of a 'choose' must be 0 or more", statement.span)
            for option in options:
                if (
                    isinstance(option.weight, ir.Literal)
                    and not 0 < brain.number_of(option.weight) < math.inf
                ):
                    yield Diagnostic("a weight must be positive", option.span, "remove an arm to rule it out")


def not_a_condition(expr: ir.Expr, span: Span | None) -> Diagnostic:
    return Diagnostic(f"a condition must be true or false, not {type_text(expr.type)}", span, "compare it")


def _arm_problems(statement: ir.Match) -> Iterator[Diagnostic]:
    seen: set[float | str] = set()
    for arm in statement.arms:
        for value in arm.values:
            if mistake := type_mistake(ir.Compare("==", statement.subject, value)):
                yield Diagnostic(mistake, arm.span)
            elif value.value in seen:
                yield Diagnostic(f"{options_text([value])} is listed twice in this match", arm.span)
            seen.add(value.value)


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


def _uncovered(brain: ir.Brain) -> list[Diagnostic]:
    if ir.DECIDE in brain.total_trees:
        return []
    # Follow the last statement of each block inwards, since that is where an `else` is missing.
    steps: list[str] = []
    block: ir.Block = brain.decide.body
    span = brain.decide.span
    while block:
        last = block[-1]
        for earlier in block[:-1]:
            if isinstance(earlier, ir.If | ir.Match) and all(
                brain.always_decides(*b.body) for b in earlier.branches
            ):
                steps += _way_out(earlier, brain)[0]
        more, block = _way_out(last, brain)
        steps += more
        span = last.span or span
    path = " and ".join(steps if len(steps) <= 8 else [*steps[:2], "...", *steps[-5:]])
    hint = "add an 'else', or end 'decide' with a result that has no condition"
    return [Diagnostic(f"nothing is decided when {path}" if path else "nothing is decided", span, hint)]


def _way_out(statement: ir.Statement, brain: ir.Brain) -> tuple[list[str], ir.Block]:
    """What must hold for a statement to fall through, and the body that it then falls through."""

    def bracketed(condition: ir.Expr) -> str:
        text = expression_text(condition, brain)
        return f"({text})" if isinstance(condition, ir.Logic) else text

    steps: list[str] = []
    match statement:
        case ir.Call(tree):
            return [], brain.tree_named[tree].body
        case ir.Keep():
            return ["there is no earlier decision to keep"], ()
        case ir.Choose(options):
            at = next(at for at, option in enumerate(options) if not brain.always_decides(*option.body))
            return [f"'choose' picks arm {at + 1}"], options[at].body
        case ir.If() | ir.Match():
            for branch in statement.branches:
                taken = [] if branch.condition is None else [branch.condition]
                if not brain.always_decides(*branch.body):
                    return [*steps, *map(bracketed, taken)], branch.body
                steps += (bracketed(c.operand if isinstance(c, ir.Not) else ir.Not(c)) for c in taken)
    return steps, ()
