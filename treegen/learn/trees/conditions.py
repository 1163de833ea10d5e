"""Writes a fitted tree's questions as IR expressions, in the words that a person would use."""

from collections.abc import Iterable, Sequence

from treegen import ir
from treegen.learn.trees.questions import (
    All,
    Among,
    Cut,
    Features,
    Formula,
    Question,
    Same,
    Switch,
    Term,
    Unknown,
)
from treegen.tables.table import Column


def condition(question: Question, features: Features, refs: Sequence[ir.Expr], branch: int = 0) -> ir.Expr:
    """What holds for the rows that take a branch of the question."""
    if isinstance(question, All):
        every = ir.Logic("and", tuple(condition(each, features, refs) for each in question.questions))
        return ir.Not(every) if branch else every
    if isinstance(question, Switch):
        group = question.groups[branch]
        listed = tuple(sorted(each for other in question.groups for each in other))
        question = Among(question.term, group or listed, negated=not group)
    elif branch:
        question = question.opposite()
    column, subject = features[question.term.feature], refs[question.term.feature]
    match question:
        case Cut():
            return _flag(question, subject) if subject.type is ir.BOOL else _cut(question, refs)
        case Among(_, (_,)):
            (member,) = members(question.members, column, subject)
            return ir.Compare("!=" if question.negated else "==", subject, member)
        case Among():
            found: ir.Expr = ir.In(subject, members(question.members, column, subject))
        case Unknown():
            found = ir.IsUnknown(_quantity(question.term, refs))
        case Same():
            other = refs[question.term.features[1]]
            if column.kind != "category" or subject.type == other.type:
                return ir.Compare("!=" if question.negated else "==", subject, other)
            found = _same_across_enums(column, subject, other)
    return ir.Not(found) if question.negated else found


def members(positions: Iterable[int], column: Column, subject: ir.Expr) -> tuple[ir.Literal, ...]:
    """Categories as literals. A column of whole numbers may have been read as categories."""
    names = [column.categories[position] for position in positions]
    return tuple(ir.Literal(int(name) if subject.type is ir.INT else name, subject.type) for name in names)


def number(value: float) -> ir.Literal:
    """Without a decimal point where it is whole."""
    is_whole = abs(value) < 2**31 and value == int(value)
    return ir.Literal(int(value), ir.INT) if is_whole else ir.Literal(value, ir.FLOAT)


def formula_expression(formula: Formula, refs: Sequence[ir.Expr]) -> ir.Expr:
    """Of a formula that has terms."""
    (feature, weight), *others = formula.terms
    first = ir.Negate(refs[feature]) if weight == -1 else _times(weight, refs[feature])
    total = _added(first, others, refs)
    if formula.constant:
        total = ir.Arithmetic("+" if formula.constant > 0 else "-", total, number(abs(formula.constant)))
    if formula.limits:
        total = ir.Apply("clamp", (total, *map(number, formula.limits)))
    if formula.is_int and total.type is ir.FLOAT:
        total = ir.Apply("floor", (ir.Arithmetic("+", total, number(0.5)),))
    return total


def _quantity(term: Term, refs: Sequence[ir.Expr]) -> ir.Expr:
    return _added(refs[term.feature], term.others, refs)


def _added(total: ir.Expr, addends: Iterable[tuple[int, float]], refs: Sequence[ir.Expr]) -> ir.Expr:
    for feature, weight in addends:
        total = ir.Arithmetic("+" if weight > 0 else "-", total, _times(abs(weight), refs[feature]))
    return total


def _times(weight: float, value: ir.Expr) -> ir.Expr:
    return value if weight == 1 else ir.Arithmetic("*", number(weight), value)


def _cut(cut: Cut, refs: Sequence[ir.Expr]) -> ir.Expr:
    quantity = _quantity(cut.term, refs)
    if cut.or_unknown and cut.term.others:
        return ir.Not(_cut(cut.opposite(), refs))
    if cut.compares_two:
        return ir.Compare(cut.op, *(refs[each] for each in cut.term.features))
    limit = ir.Literal(int(cut.value), ir.INT) if quantity.type is ir.INT else number(cut.value)
    compared = ir.Compare(cut.op, quantity, limit)
    if cut.or_unknown and cut.op != "!=":
        return ir.Logic("or", (ir.IsUnknown(quantity), compared))
    return compared


def _flag(cut: Cut, subject: ir.Expr) -> ir.Expr:
    """A cut between false and true. An unknown bool counts as false, unless it is compared."""
    false = ir.Literal(False, ir.BOOL)
    if cut.op in (">", ">="):
        return ir.Compare("!=", subject, false) if cut.or_unknown else subject
    return ir.Not(subject) if cut.or_unknown else ir.Compare("==", subject, false)


def _same_across_enums(column: Column, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    """Values of different enums cannot be compared, so their members are, one by one."""
    everyone = range(len(column.categories))
    lefts, rights = (
        [ir.Compare("==", side, member) for member in members(everyone, column, side)]
        for side in (left, right)
    )
    return ir.Logic("or", tuple(ir.Logic("and", both) for both in zip(lefts, rights, strict=True)))
