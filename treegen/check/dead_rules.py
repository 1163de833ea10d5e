"""Puts what is unreachable into words: rules that can never fire, and conditions that never vary."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from treegen import ir
from treegen.check.findings import Finding, Related
from treegen.check.proving.circuit import FALSE, TRUE
from treegen.check.proving.flow import Fact, Flow
from treegen.check.proving.reachability import Reachability
from treegen.diagnostics import Diagnostic, Span, counted, listing
from treegen.ir.notation import expression_text, name_text, part_text, statement_text
from treegen.reference.paths import place_text

_MOST_CAUSES_SHOWN = 6


def dead_rules(flow: Flow, found: Reachability) -> Iterator[Finding]:
    brain = flow.brain
    required = _required_rule(brain)
    explained: dict[int, tuple[str, Related]] = {}

    def finding(
        code: str, what: str, fact: Fact, span: Span | None, severity: Literal["error", "warning"]
    ) -> Finding:
        if id(conflict := found.dead[fact]) not in explained:
            explained[id(conflict)] = _cause(brain, conflict)
        cause, related = explained[id(conflict)]
        return Finding(code, Diagnostic(f"{what}: {cause}", span, _hint(brain, related), severity), related)

    for number, fact in sorted(flow.fires.items()):
        if fact in found.dead and number != required:
            rule = brain.rules[number - 1]
            what = f"rule {number} ({statement_text(rule, brain)}) can never fire"
            yield finding("dead-rule", what, fact, rule.span, "error")
    for number, needs_states in found.out_of_reach.items():
        if number == required:
            continue
        rule = brain.rules[number - 1]
        what = f"rule {number} ({statement_text(rule, brain)})"
        if needs_states:
            message = f"{what} can fire only if the game sets a state"
            yield Finding("state-only-rule", Diagnostic(message, rule.span, severity="warning"))
        else:
            yield Finding(
                "dead-rule", Diagnostic(f"{what} can never fire: no decisions lead up to it", rule.span)
            )
    for tree, calls in flow.calls.items():
        dead = [call for call in calls if call in found.dead]
        for call in dead if len(dead) < len(calls) else ():  # otherwise the tree's dead rules tell of them
            what = f"this call of {name_text(tree)} is never reached"
            yield finding("dead-call", what, call, call.statement.span if call.statement else None, "warning")
    unsettled = [
        n
        for n, fact in flow.fires.items()
        if fact not in found.dead and not found.is_live(fact) and n not in found.out_of_reach
    ]
    if unsettled:
        first = brain.rules[min(unsettled) - 1]
        message = f"could not tell in time whether {counted(len(unsettled), 'rule')} can fire"
        hint = "a longer --timeout may settle " + listing(f"rule {number}" for number in sorted(unsettled))
        yield Finding("unsettled", Diagnostic(message, first.span, hint, "notice"))


def _required_rule(brain: ir.Brain) -> int | None:
    """The last rule of `decide`, if it follows a statement that has no `else` and so cannot be left out."""
    *earlier, last = brain.decide.body
    if not isinstance(last, ir.Rule) or brain.always_decides(*earlier):
        return None
    for statement in brain.statements:
        if isinstance(statement, ir.Pick | ir.Sequence) or (
            isinstance(statement, ir.Choose | ir.Best) and not any(each.is_sure for each in statement.options)
        ):
            return last.number
    return None


def constant_conditions(flow: Flow, found: Reachability) -> Iterator[Finding]:
    brain = flow.brain

    def warning(expr: ir.Expr, value: bool, span: Span | None, causes: tuple[Fact, ...] = ()) -> Finding:
        message = f"'{expression_text(expr, brain)}' is always {str(value).lower()}" + (
            " here" if causes else ""
        )
        related = tuple(_described(brain, each) for each in causes[:_MOST_CAUSES_SHOWN])
        hint = _hint(brain, related) and "because of\n" + _hint(brain, related)
        return Finding("constant-condition", Diagnostic(message, span, hint, "warning"), related)

    def in_parts(expr: ir.Expr, span: Span | None, known_to_vary: bool = False) -> list[Finding]:
        """The innermost parts that never vary."""
        inner = [each for operand in ir.operands(expr) for each in in_parts(operand, span)]
        literals, value = flow.literals(expr), None
        if isinstance(expr, ir.Compare | ir.In | ir.IsUnknown) and literals in ({TRUE}, {FALSE}):
            value = TRUE in literals
        elif isinstance(expr, ir.Logic) and len(literals) == 1 and not inner and not known_to_vary:
            value = found.settled_value(*literals)
        return inner if inner or value is None else [warning(expr, value, span)]

    for let in brain.lets:
        yield from () if let.parameters else in_parts(let.value, let.span)
    for (key, part), entered in flow.entered.items():
        # A branch that is never entered is reported by what is dead in it.
        if entered in found.dead or part < 0 or not entered.statement:
            continue
        if not isinstance(entered.statement, ir.If):
            asked = ir.parts(entered.statement)[part]
            for condition in ir.present(
                *(getattr(asked, name, None) for name in ("guard", "where", "until"))
            ):
                yield from in_parts(condition, asked.span)
            continue
        branch = entered.statement.branches[part]
        if branch.condition is None:
            continue
        if (failed := flow.failed[key, part]) in found.dead:
            causes = tuple(each for each in found.dead[failed] if not _same_place(each, failed))
            yield warning(branch.condition, True, branch.span, causes)
        else:
            yield from in_parts(branch.condition, branch.span, known_to_vary=True)


def stuck_chooses(flow: Flow, found: Reachability) -> Iterator[Finding]:
    for choose in flow.brain.chooses:
        is_bare = (
            choose.period is None and choose.options[1:] and all(each.is_sure for each in choose.options)
        )
        first = flow.entered.get((id(choose), 0))
        if is_bare and first and first.parent and found.settled_value(first.parent.reach):
            message = "every decision comes to this 'choose', so an NPC keeps its first pick for good"
            hint = (
                "write 'choose every 0:' to draw in each decision, or 'choose every 5:' for every 5 seconds"
            )
            yield Finding("stuck-choose", Diagnostic(message, choose.span, hint, "warning"))


def _same_place(first: Fact, second: Fact) -> bool:
    return first.statement is second.statement and first.part == second.part


def _cause(brain: ir.Brain, conflict: tuple[Fact, ...]) -> tuple[str, Related]:
    shadows = [fact for fact in conflict if fact.is_obstacle]
    related = tuple(dict.fromkeys(_described(brain, fact) for fact in shadows or conflict))
    places = [_line(brain, span) or f"'{text}'" for span, text in related]
    if shadows:
        return f"it is shadowed by {listing(dict.fromkeys(places), _MOST_CAUSES_SHOWN)}", related
    *outer, last = places
    given = f", given {listing(dict.fromkeys(outer), _MOST_CAUSES_SHOWN)}" if outer else ""
    if isinstance(conflict[-1].statement, ir.Keep):
        return f"there is no earlier decision to keep{given}", related
    if not isinstance(conflict[-1].statement, ir.If | ir.Match | ir.Call):
        return f"{last} is never entered{given}", related
    return f"the condition at {last} is always false{given}", related


def _described(brain: ir.Brain, fact: Fact) -> tuple[Span | None, str]:
    statement = fact.statement
    assert statement is not None
    if isinstance(statement, ir.Compound) and fact.part >= 0:
        part = ir.parts(statement)[fact.part]
        instead = _results(brain, part.body, part.span) if fact.is_obstacle else ""
        return part.span, part_text(statement, fact.part, brain) + instead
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
        for each in islice((each for each in ir.walk(block) if not ir.parts(each)), 4)
    ]
    return f"  ({', '.join(texts[:3])}{', ...' if texts[3:] else ''})"


def _line(brain: ir.Brain, span: Span | None) -> str:
    one_file = span and span.line and brain.span and span.file == brain.span.file
    return f"line {span.line}" if span and one_file else place_text(brain, span)


def _hint(brain: ir.Brain, related: Related) -> str:
    lines = (
        f"{place_text(brain, span)}: {text}".removeprefix(": ") for span, text in related[:_MOST_CAUSES_SHOWN]
    )
    return "\n".join(lines)
