"""Types and values as the page's scripts take them."""

from typing import Any, TypeAlias

from treegen import ir
from treegen.ir.notation import name_text
from treegen.views.pictures.text import visible

Json: TypeAlias = dict[str, Any]


def kinds(brain: ir.Brain) -> list[Json]:
    """The page's table of types. One that is not a number lists its choices."""
    listed = [
        {"choices": [{"number": number, **named(name)} for name, number in numbers.items()]}
        for numbers in brain.numbers.values()
    ]
    truths = [
        {"number": number, "name": bool(number), "text": word, "spelled": word}
        for number, word in enumerate(["false", "true"])
    ]
    return [{}, {"isWhole": True}, {"choices": truths}, *listed]


def kind_of(brain: ir.Brain, type: ir.Type) -> int:
    """A position in `kinds`."""
    return [ir.FLOAT, ir.INT, ir.BOOL, *brain.numbers].index(type)


def named(name: str) -> Json:
    """A name as the runtime knows it, as it is shown, and as a rule file spells it."""
    return {"name": name, "text": visible(name), "spelled": name_text(name)}
