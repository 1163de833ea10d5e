"""Numbers, strings and documentation as C# spells them."""

import math

from treegen import ir
from treegen.ir.numbers import float32_text, to_float32
from treegen.targets.comments import doc_lines
from treegen.targets.csharp.names import CSharpNames


def float_literal(value: float) -> str:
    value = to_float32(value)
    return (
        float32_text(value).removesuffix(".0") + "f" if math.isfinite(value) else f"float.{_special(value)}"
    )


def double_literal(value: float) -> str:
    return repr(float(value)) if math.isfinite(value) else f"double.{_special(value)}"


def _special(value: float) -> str:
    return "NaN" if math.isnan(value) else "PositiveInfinity" if value > 0 else "NegativeInfinity"


def typed_literal(literal: ir.Literal, names: CSharpNames, *, qualified: bool = False) -> str:
    """A literal as a value of its own type."""
    if isinstance(literal.value, str):
        return names.member(literal.type, literal.value, qualified=qualified)
    if literal.type is ir.BOOL:
        return "true" if literal.value else "false"
    return float_literal(literal.value) if literal.type is ir.FLOAT else str(int(literal.value))


def string_literal(text: str) -> str:
    def escaped(char: str) -> str:
        if char.isprintable():
            return "\\" + char if char in '"\\' else char
        return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"

    return '"' + "".join(map(escaped, text)) + '"'


def summary(doc: str) -> list[str]:
    """The lines of an XML documentation comment."""
    lines = [line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") for line in doc_lines(doc)]
    if len(lines) < 2:
        return [f"/// <summary>{line}</summary>" for line in lines]
    return [f"/// {line}".rstrip() for line in ["<summary>", *lines, "</summary>"]]


def field(type: str, name: str, doc: str = "") -> list[str]:
    # Burst passes a struct through a direct call only if its bools are one byte wide.
    attribute = "[MarshalAs(UnmanagedType.U1)] " if type == "bool" else ""
    return [*summary(doc), f"{attribute}public {type} {name};"]
