"""Puts what is unreachable into words: rules that can never fire, and conditions that never vary."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from treegen import ir
from treegen.check.proving.flow import Branching, Fact, Flow
from treegen.check.proving.reachability import Reachability
from treegen.diagnostics import Diagnostic, Span, counted, listing
from treegen.ir.notation import expression_text, name_text, statement_text
from treegen.reference.paths import part_text, place_text

_MOST_CAUSES_SHOWN = 6
_Related = tuple[tuple[Span | None, str], ...]  # the places that cause a finding, and their text


class Finding(NamedTuple):
    code: str  # for editors
    diagnostic: Diagnostic
    related: _Related = ()


def dead_rules(flow: Flow, found: Reachability) -> Iterator[Finding]:
    brain = flow.brain
    explained: dict[int, tuple[str, _Related]] = {}

    def finding(
        code: str, what: str, fact: Fact, span: Span | None, severity: Literal["error", "warning"]
    ) -> Finding:
        if id(conflict := found.dead[fact]) not in explained:
            explained[id(conflict)] = _cause(brain, conflict)
        cause, related = explained[id(conflict)]
        return Finding(code, Diagnostic(f"{what}: {cause}", span, _hint(brain, related), severity), related)

    for number, fact in sorted(flow.fires.items()):
        if fact in found.dead:
            rule = brain.rules[number - 1]
            what = f"rule {number} ({statement_text(rule, brain)}) can never fire"
            yield finding("dead-rule", what, fact, rule.span, "error")
    for tree, calls in flow.calls.items():
        dead = [call for call in calls if call in found.dead]
        for call in dead if len(dead) < len(calls) else ():  # otherwise the tree's dead rules tell of them
            what = f"this call of {name_text(tree)} is never reached"
            yield finding("dead-call", what, call, call.statement.span if call.statement else None, "warning")
    unsettled = [n for n, fact in flow.fires.items() if fact not in found.dead and not found.is_live(fact)]
    if unsettled:
        first = brain.rules[min(unsettled) - 1]
        message = f"could not tell in time whether {counted(len(unsettled), 'rule')} can fire"
        hint = "a longer --timeout may settle " + listing(f"rule {number}" for number in sorted(unsettled))
        yield Finding("unsettled", Diagnostic(message, first.span, hint, "notice"))


def constant_conditions(flow: Flow, found: Reachability) -> Iterator[Finding]:
    brain = flow.brain
    settled = {id(expr): value for expr, value in flow.settled}

    def warning(expr: ir.Expr, value: bool, span: Span | None, causes: tuple[Fact, ...] = ()) -> Finding:
        message = f"'{expression_text(expr, brain)}' is always {str(value).lower()}" + (
            " here" if causes else ""
        )
        related = tuple(_described(brain, each) for each in causes[:_MOST_CAUSES_SHOWN])
        hint = _hint(brain, related) and "because of\n" + _hint(brain, related)
        return Finding("constant-condition", Diagnostic(message, span, hint, "warning"), related)

    def in_parts(expr: ir.Expr, span: Span | None, known_to_vary: bool = False) -> list[Finding]:
        """The innermost parts that never vary."""
        value = settled.get(id(expr))
        inner = [each for operand in ir.operands(expr) for each in in_parts(operand, span)]
        if not inner and not known_to_vary and id(expr) in flow.joined:
            value = found.settled_value(flow.joined[id(expr)])
        return inner if inner or value is None else [warning(expr, value, span)]

    for let in brain.lets:
        yield from in_parts(let.value, let.span)
    for (key, part), entered in flow.entered.items():
        # A branch that is never entered is reported by what is dead in it.
        if not isinstance(entered.statement, ir.If) or entered in found.dead:
            continue
        branch = entered.statement.branches[part]
        if branch.condition is None:
            continue
        if (failed := flow.failed[key, part]) in found.dead:
            causes = tuple(each for each in found.dead[failed] if not _same_place(each, failed))
            yield warning(branch.condition, True, branch.span, causes)
        else:
            yield from in_parts(branch.condition, branch.span, known_to_vary=True)


def _same_place(first: Fact, second: Fact) -> bool:
    return first.statement is second.statement and first.part == second.part


def _cause(brain: ir.Brain, conflict: tuple[Fact, ...]) -> tuple[str, _Related]:
    shadows = [fact for fact in conflict if fact.is_obstacle]
    related = tuple(dict.fromkeys(_described(brain, fact) for fact in shadows or conflict))
    places = [_line(brain, span) or f"'{text}'" for span, text in related]
    if shadows:
        return f"it is shadowed by {listing(dict.fromkeys(places), _MOST_CAUSES_SHOWN)}", related
    *outer, last = places
    given = f", given {listing(dict.fromkeys(outer), _MOST_CAUSES_SHOWN)}" if outer else ""
    if isinstance(conflict[-1].statement, ir.Keep):
        return f"there is no earlier decision to keep{given}", related
    return f"the condition at {last} is always false{given}", related


def _described(brain: ir.Brain, fact: Fact) -> tuple[Span | None, str]:
    statement = fact.statement
    assert statement is not None
    if isinstance(statement, Branching):
        part = ir.parts(statement)[fact.part]
        instead = _results(brain, part.body, part.span) if fact.is_obstacle else ""
        return part.span, part_text(brain, statement, fact.part) + instead
    text = statement_text(statement, brain)
    if fact.calls:
        return statement.span, f"every call of {text}"
    return statement.span, text + (
        _results(brain, (statement,), None) if isinstance(statement, ir.Call) else ""
    )


def _results(brain: ir.Brain, block: ir.Block, shown: Span | None) -> str:
    """What a block that shadows a rule decides instead, and where, unless that line is already `shown`."""
    if len(block) == 1 and isinstance(block[0], ir.Call):
        block = brain.tree_named[block[0].tree].body
    texts = [
        (name_text(each.action) if isinstance(each, ir.Act) else statement_text(each, brain))
        + (f" at {line}" if (line := _line(brain, each.span)) not in ("", _line(brain, shown)) else "")
        for each in islice((each for each in ir.walk(block) if not isinstance(each, Branching)), 4)
    ]
    return f"  ({', '.join(texts[:3])}{', ...' if texts[3:] else ''})"


def _line(brain: ir.Brain, span: Span | None) -> str:
    one_file = span and span.line and brain.span and span.file == brain.span.file
    return f"line {span.line}" if span and one_file else place_text(brain, span)


def _hint(brain: ir.Brain, related: _Related) -> str:
    lines = (
        f"{place_text(brain, span)}: {text}".removeprefix(": ") for span, text in related[:_MOST_CAUSES_SHOWN]
    )
    return "\n".join(lines)
