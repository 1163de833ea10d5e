"""What hovering shows for a name or a word, and the outline of a file."""

from collections.abc import Iterator
from typing import NamedTuple, assert_never

from treegen import ir
from treegen.diagnostics import Span, listing
from treegen.ir.notation import name_text, type_text
from treegen.language import Symbol
from treegen.language.keywords import DECLARATION_WORDS
from treegen.language.lines import Line
from treegen.language.printer import declaration_text, field_text
from treegen.language.syntax import ParsedFile
from treegen.lsp.symbols import Place, mention_at, parsed_file, touches
from treegen.lsp.workspace import Snapshot

WORD_DOCS = {
    **{name: function.doc for name, function in ir.FUNCTIONS.items()},
    "current": "The last decision's action. It is unknown during the first decision.",
    "elapsed": "The seconds since the action last changed.",
    "dt": "The seconds that this decision added to the timers.",
    "streak": "How many decisions in a row have given the current action.",
    "since": "The seconds since a rule chose this action, or since this condition held. Infinity if never.",
    "count": "How many items of a list pass the condition.",
    "sum": "The total over a list's items, or 0 over none.",
    "index": "An item's position in its list, from 0.",
    "keep": "Repeats the last decision with its arguments. In the first decision it falls through.",
    "pass": "Decides nothing, so the decision goes on to the next statement.",
    "choose": "Draws an arm by its weight, and holds it as long as every decision comes here.",
    "best": "Enters the arm with the highest score. The first of equals wins.",
    "pick": "Enters its body with one item of a list, or falls through if none passes.",
    "sequence": "Enters the first step that has not ended.",
    "then": "Sets states when this rule decides: all at once, from the old values.",
    "next": "The state's new value after each decision whose rule does not set it.",
}


class Description(NamedTuple):
    code: str
    doc: str = ""


def hover(snapshot: Snapshot, place: Place) -> tuple[Span, Description] | None:
    if mention := mention_at(snapshot, place):
        description = describe(mention.symbol, snapshot)
        return description and (mention.span, description)
    parsed = parsed_file(snapshot, place.file)
    for line in parsed.lines if parsed else ():
        for token in line.tokens:
            if token in WORD_DOCS and touches(token.span, place):
                return token.span, Description(str(token), WORD_DOCS[token])
    return None


def describe(symbol: Symbol, snapshot: Snapshot) -> Description | None:
    """None where its declaration has a mistake."""
    return next(_descriptions(symbol, snapshot.analysis.brain), None)


def _descriptions(symbol: Symbol, brain: ir.Brain) -> Iterator[Description]:
    name, owner, text = symbol.name, symbol.owner, name_text(symbol.name)
    match symbol.kind:
        case "value":
            if value := brain.values.get(name) or next(
                (each for each in brain.lists if each.name == name), None
            ):
                type = f"  # {type_text(value.type)}" if isinstance(value, ir.Let) else ""
                yield Description(declaration_text(value, brain) + type, value.doc)
        case "statement":
            if action := brain.action_named.get(name):
                yield Description(f"{declaration_text(action, brain)} = {action.number}", action.doc)
            elif tree := brain.tree_named.get(name):
                yield Description(f"tree {text}", tree.doc)
        case "type":
            if enum := brain.enum_named.get(name):
                yield Description(
                    f"enum {text}: {listing(name_text(each.name) for each in enum.members)}", enum.doc
                )
            for record in brain.records:
                if record.name == name:
                    yield Description(
                        "\n    ".join([f"record {text}:", *map(field_text, record.fields)]), record.doc
                    )
        case "member":
            for member in (each for enum in brain.enums if enum.name == owner for each in enum.members):
                if member.name == name:
                    yield Description(f"{name_text(str(owner))}.{text} = {member.number}", member.doc)
        case "field":
            fields = (each for record in brain.records if record.name == owner for each in record.fields)
            yield from (Description(field_text(each), each.doc) for each in fields if each.name == name)
        case "argument" | "parameter":
            arguments = [each for action in brain.actions for each in action.arguments if not owner]
            arguments += [each for let in brain.lets for each in let.parameters if each.span == owner]
            for each in sorted(arguments, key=lambda each: not each.doc):
                if each.name == name:
                    yield Description(f"{text}: {type_text(each.type)}", each.doc)
        case "item":
            assert isinstance(owner, Span)
            yield Description(owner.text.strip())
        case _:
            assert_never(symbol.kind)


class Entry(NamedTuple):
    """One row of an outline."""

    kind: str  # the word that declares it, or "member" or "field"
    name: str
    span: Span  # of its name
    first: Span
    last: Span
    children: list["Entry"]


def outline(snapshot: Snapshot, parsed: ParsedFile) -> Iterator[Entry]:
    """It goes by lines, so that a declaration with a mistake keeps its row."""
    inner: dict[int, list[Entry]] = {}
    for symbol, span, declares in snapshot.analysis.mentions:
        if declares and span.file == parsed.source.file and symbol.kind in ("member", "field", "statement"):
            kind = "action" if symbol.kind == "statement" else symbol.kind
            inner.setdefault(span.line, []).append(Entry(kind, symbol.name, span, span, span, []))
    blocks: list[list[Line]] = []
    for line in parsed.lines:
        if line.depth and blocks:
            blocks[-1].append(line)
        else:
            blocks.append([line])
    for block in blocks:
        word, *rest = block[0].tokens
        last = block[-1].tokens[-1].span
        children = [each for row in range(word.span.line, last.line + 1) for each in inner.get(row, ())]
        if word == "action":
            yield from children
        elif word == "decide":
            yield Entry("tree", "decide", word.span, word.span, last, [])
        elif word in DECLARATION_WORDS and word != "returns" and rest and rest[0].type in ("NAME", "STRING"):
            name = f"never {rest[0].value}" if word == "never" else rest[0].value.strip() or str(rest[0])
            yield Entry(str(word), name, rest[0].span, word.span, last, [] if word == "tree" else children)
