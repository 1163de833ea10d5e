"""Reads `--derive "gold_lead = blue_gold - red_gold"` as a let."""

import re
from dataclasses import replace

from treegen import ir
from treegen.diagnostics import Span, TreegenError, error
from treegen.ir.notation import name_text
from treegen.language import parse_expression
from treegen.learn.declarations import check_length
from treegen.learn.options import Options
from treegen.learn.roles import is_mentioned

_FLAG = "--derive"
_DEFINITION = re.compile(r"\s*(?:`(?P<quoted>[^`]+)`|(?P<plain>[^\W\d]\w*))\s*[=＝](?![=＝])\s*", re.DOTALL)


def with_derived(options: Options, brain: ir.Brain) -> ir.Brain:
    """Each may use those before it."""
    for text in options.derive:
        brain = replace(brain, lets=(*brain.lets, _let(text, brain, options.target)))
    return brain


def _let(text: str, brain: ir.Brain, target: str) -> ir.Let:
    place = Span(_FLAG, 1, 1, len(text), text)
    start = _DEFINITION.match(text)
    if not start:
        raise error("expected a name, '=' and an expression", place, 'such as "lead = blue_gold - red_gold"')
    name = start["quoted"] or start["plain"]
    check_length(name)
    if name in brain.values or name == target:
        raise error(f"the name '{name}' is already taken", place, "give the derived value a name of its own")
    try:
        value = parse_expression(text[start.end() :], brain, _FLAG)
    except TreegenError as failure:
        if is_mentioned(target, [text]):
            raise error(f"'{target}' is the target, which a game cannot pass in", place) from None
        first = failure.diagnostics[0]
        span = first.span and first.span._replace(column=first.span.column + start.end(), text=text)
        bare = (each.name for each in brain.inputs if each.name in text and name_text(each.name) not in text)
        hint = next((f"write this column's name as {name_text(each)}" for each in bare), first.hint)
        raise TreegenError(first._replace(span=span, hint=hint)) from None
    if any(not isinstance(read, ir.Ref) for read in brain.read_by([value])):
        raise error("a derived value cannot use current, elapsed or since", place)
    return ir.Let(name, value)
