"""Names, expressions and single statements as rule text, for the printer, messages, comments and pictures."""

from collections.abc import Iterable
from typing import assert_never

from treegen.ir.brain import Brain
from treegen.ir.declarations import Let
from treegen.ir.expressions import (
    ACTION,
    BOOL,
    FLOAT,
    Apply,
    Arithmetic,
    Compare,
    Conditional,
    Current,
    Dt,
    EnumType,
    Expr,
    Field,
    Fold,
    In,
    Index,
    IsUnknown,
    LetCall,
    Literal,
    Local,
    Logic,
    Negate,
    Not,
    Ref,
    Since,
    Streak,
    Timer,
    Type,
)
from treegen.ir.numbers import float32_text
from treegen.ir.statements import (
    Act,
    Best,
    Call,
    Choose,
    Compound,
    If,
    Keep,
    Match,
    Option,
    Pass,
    Pick,
    Return,
    Sequence,
    Statement,
)

# Every other keyword is one only where a line starts, or where no name could stand.
RESERVED_WORDS = frozenset(
    {"and", "or", "not", "in", "is", "true", "false", "unknown", "current", "elapsed"}
    | {"if", "elif", "else", "match", "choose", "keep", "return"}
)
ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}

_CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(9)
_BINDING = {"or": _OR, "and": _AND, "+": _SUM, "-": _SUM, **dict.fromkeys(("*", "/", "//", "%"), _PRODUCT)}


def name_text(name: str) -> str:
    plain = name.isidentifier() and name.isprintable() and name not in RESERVED_WORDS
    return name if plain else quoted(name, "`")


def quoted(text: str, quote: str) -> str:
    def escaped(char: str) -> str:
        if char == quote:
            return "\\" + char
        if char in ESCAPES or char.isprintable():
            return ESCAPES.get(char, char)
        return f"\\u{ord(char):04x}" if ord(char) < 0x10000 else f"\\U{ord(char):08x}"

    return quote + "".join(map(escaped, text)) + quote


def type_text(type: Type) -> str:
    return name_text(type.name) if isinstance(type, EnumType) else type.value


def number_text(value: float) -> str:
    """An int or a 32-bit float in a place where its type is settled, so that `5.0` may be `5`."""
    text = str(value) if isinstance(value, int) else float32_text(value)
    return text if text == "-0.0" else text.removesuffix(".0")  # `-0` is the int 0


def value_text(literal: Literal | None) -> str:
    """A literal in a place where its type is settled: a default, a `given` or a report. None is unknown."""
    if literal is None:
        return "unknown"
    if isinstance(literal.value, str):
        return name_text(literal.value)
    return str(bool(literal.value)).lower() if literal.type is BOOL else number_text(literal.value)


def options_text(options: Iterable[Literal]) -> str:
    """The values of a `match` arm."""
    return ", ".join(map(_literal_text, options))


def expression_text(expr: Expr, brain: Brain, *, type_is_settled: bool = False) -> str:
    """Text that reads back as the same expression. An argument's declaration settles its type."""
    return _text(expr, brain, _CONDITIONAL, type_is_settled)


def statement_text(statement: Statement, brain: Brain) -> str:
    """A simple statement, or the line that opens another without its colon. An `if` has only its branches."""
    match statement:
        case Act(action, values):
            arguments = (
                f"{name_text(declared.name)}: {expression_text(value, brain, type_is_settled=True)}"
                for declared, value in zip(brain.action_named[action].arguments, values, strict=True)
            )
            text = name_text(action) + (f"({', '.join(arguments)})" if values else "")
        case Return(value):
            text = f"return {expression_text(value, brain)}"
        case Keep():
            text = "keep"
        case Call(tree):
            return name_text(tree)
        case Pass():
            return "." * ("pass" in brain.action_named or "pass" in brain.tree_named) + "pass"
        case If():
            return part_text(statement, 0, brain)
        case Match(subject):
            return f"match {expression_text(subject, brain)}"
        case Choose(_, period):
            return "choose" + _clause("every", period, brain)
        case Best():
            return "best"
        case Pick(item, list, _, where, order, score):
            clauses = _clause("where", where, brain) + _clause(order, score, brain)
            return f"pick {name_text(item)} in {name_text(list)}{clauses}"
        case Sequence():
            return "sequence"
        case _:
            assert_never(statement)
    assigned = [
        f"{name_text(each.state)} = {expression_text(each.value, brain, type_is_settled=True)}"
        for each in statement.then
    ]
    return f"{text} then {', '.join(assigned)}" if assigned else text


def part_text(statement: Compound, position: int, brain: Brain) -> str:
    """The line that opens a branch, an arm or a step, without its colon."""
    match statement:
        case If():
            condition = statement.branches[position].condition
            return _clause("elif" if position else "if", condition, brain).lstrip() or "else"
        case Match():
            return options_text(statement.arms[position].values) or "else"
        case Choose() | Best():
            return _option_text(statement.options[position], brain)
        case Pick():
            return statement_text(statement, brain)
        case Sequence():
            step = statement.steps[position]
            return (
                _clause("until", step.until, brain) + _clause("for", step.seconds, brain)
            ).lstrip() or "once"
        case _:
            assert_never(statement)


def _option_text(option: Option, brain: Brain) -> str:
    return expression_text(option.weight, brain) + _clause("when", option.guard, brain)


def _clause(word: str, expr: Expr | None, brain: Brain) -> str:
    return "" if expr is None else f" {word} {expression_text(expr, brain)}"


def _names_a_value(name: str, brain: Brain) -> bool:
    return name in brain.values or name in brain.record_of or name in brain.parameter_names


def _built_in(name: str, brain: Brain) -> str:
    """A leading dot asks for the built-in meaning of a word that the brain has taken for its own."""
    is_taken = _names_a_value(name, brain) or any(name in members for members in brain.numbers.values())
    return "." * is_taken + name


def _function(name: str, brain: Brain) -> str:
    own = brain.values.get(name)
    return "." * (isinstance(own, Let) and bool(own.parameters)) + name


def _literal_text(literal: Literal) -> str:
    return float32_text(float(literal.value)) if literal.type is FLOAT else value_text(literal)


def _text(expr: Expr, brain: Brain, place: int, type_is_settled: bool = False) -> str:
    if isinstance(expr, Literal):
        if isinstance(expr.value, str) and (
            not type_is_settled or (_names_a_value(expr.value, brain) and expr.type is not ACTION)
        ):
            # A value of the same name, or no typed operand beside it, would leave a bare member open.
            owner = "action" if expr.type is ACTION else type_text(expr.type)
            return f"{owner}.{name_text(expr.value)}"
        return _literal_text(expr)
    text, binding = _bare_text(expr, brain, type_is_settled)
    return f"({text})" if binding < place else text


def _bare_text(expr: Expr, brain: Brain, type_is_settled: bool) -> tuple[str, int]:
    match expr:
        case Ref(name) | Local(name):
            return name_text(name), _ATOM
        case Literal():
            return _literal_text(expr), _ATOM
        case Compare(op, left, right):
            first = _text(
                left, brain, _SUM, isinstance(left, Literal) and not isinstance(right, Literal | Conditional)
            )
            return f"{first} {op} {_text(right, brain, _SUM, True)}", _COMPARISON
        case Current():
            return "current", _ATOM
        case Timer(None):
            return "elapsed", _ATOM
        case Timer(action):
            since = _function("since", brain)
            return f"{since}({'action.' * (since != 'since')}{name_text(action or '')})", _ATOM
        case Streak():
            return _built_in("streak", brain), _ATOM
        case Dt():
            return _built_in("dt", brain), _ATOM
        case Since(condition):
            is_hidden = isinstance(condition, Ref) and condition.name in brain.action_named
            since = ".since" if is_hidden else _function("since", brain)
            return f"{since}({expression_text(condition, brain)})", _ATOM
        case Field(item, name):
            return f"{name_text(item)}.{name_text(name)}", _ATOM
        case Index(item):
            return f"{_function('index', brain)}({name_text(item)})", _ATOM
        case Negate(operand):
            return f"-{_text(operand, brain, _ATOM)}", _SIGN
        case Apply(name, arguments) | LetCall(name, arguments):
            listed = ", ".join([expression_text(each, brain, type_is_settled=True) for each in arguments])
            return (
                f"{_function(name, brain) if isinstance(expr, Apply) else name_text(name)}({listed})",
                _ATOM,
            )
        case Conditional(then, condition, otherwise):
            first, second = _text(then, brain, _OR, type_is_settled), _text(condition, brain, _OR)
            return (
                f"{first} if {second} else {_text(otherwise, brain, _CONDITIONAL, type_is_settled)}",
                _CONDITIONAL,
            )
        case Fold(op, item, list, value, where):
            each = "" if value is None else f"{expression_text(value, brain)} for "
            return (
                f"{op}({each}{name_text(item)} in {name_text(list)}{_clause('where', where, brain)})",
                _ATOM,
            )
        case Arithmetic(sign, left, right):
            binding = _BINDING[sign]
            return f"{_text(left, brain, binding)} {sign} {_text(right, brain, binding + 1)}", binding
        case In(operand, options) | Not(In(operand, options)):
            word = "in" if isinstance(expr, In) else "not in"
            listed = ", ".join([_text(option, brain, _OR, True) for option in options])
            return f"{_text(operand, brain, _SUM)} {word} ({listed})", _COMPARISON
        case IsUnknown(operand) | Not(IsUnknown(operand)):
            word = "unknown" if isinstance(expr, IsUnknown) else "known"
            return f"{_text(operand, brain, _SUM)} is {word}", _COMPARISON
        case Not(operand):
            return f"not {_text(operand, brain, _ATOM)}", _NOT
        case Logic(joiner, operands):
            # `and` inside `or` needs no brackets, but people read it more surely with them.
            return f" {joiner} ".join([_text(operand, brain, _NOT) for operand in operands]), _BINDING[joiner]
        case _:
            assert_never(expr)
