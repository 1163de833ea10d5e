"""The rules that declarations obey: their names, numbers, types and ranges."""

from collections.abc import Iterable, Iterator, Sequence

from treegen import ir
from treegen.diagnostics import Diagnostic
from treegen.ir.limits import MAX_LIST_ITEMS
from treegen.ir.notation import number_text, type_text
from treegen.ir.numbers import INT_MAX, INT_MIN
from treegen.ir.type_checking import require

_Value = ir.Input | ir.ListInput | ir.Param | ir.State | ir.Let
_Named = _Value | ir.Enum | ir.Record | ir.Member | ir.Action | ir.Argument | ir.Tree


def require_sound_shapes(brain: ir.Brain) -> None:
    """What must hold before anything else about a brain can be asked."""
    ranged = _ranged(brain)
    arguments = [each for action in brain.actions for each in action.arguments]
    parameters = [each for let in brain.lets for each in let.parameters]
    typed: list[ir.Input | ir.Param | ir.State | ir.Argument] = [*ranged, *arguments, *parameters]
    for each in typed:
        exists = (
            each.type in brain.numbers if isinstance(each.type, ir.EnumType) else each.type is not ir.ACTION
        )
        require(exists, f"there is no type '{type_text(each.type)}'", each.span)
    for enum in brain.enums:
        require(enum.members, f"enum '{enum.name}' has no members", enum.span)
    for record in brain.records:
        require(record.fields, f"record '{record.name}' has no fields", record.span)
    records, previous = {record.name for record in brain.records}, -1
    for before, items in enumerate(brain.lists):
        require(items.record in records, f"there is no record '{items.record}'", items.span)
        is_in_place = previous < items.position <= len(brain.inputs) + before
        require(is_in_place, f"'{items.name}' has no place among the inputs", items.span)
        previous = items.position


def declaration_problems(brain: ir.Brain) -> Iterator[Diagnostic]:
    types: Sequence[ir.Enum | ir.Record] = (*brain.enums, *brain.records)
    namespaces: list[Sequence[_Named]] = [
        types,
        (*brain.inputs, *brain.lists, *brain.params, *brain.states, *brain.lets),
        (*brain.actions, *brain.trees),
        *(enum.members for enum in brain.enums),
        *(record.fields for record in brain.records),
        *(action.arguments for action in brain.actions),
        *(let.parameters for let in brain.lets),
    ]
    for namespace in namespaces:
        yield from _duplicate_names(namespace)
    yield from _bad_numbers(brain.actions)
    for enum in brain.enums:
        yield from _bad_numbers(enum.members)
    for type in types:
        if type.name in ("float", "int", "bool"):
            yield Diagnostic(f"'{type.name}' is already a type", type.span, "choose another name")
    for items in brain.lists:
        if not 1 <= items.size <= MAX_LIST_ITEMS:
            hint = "it is only what check and the tools assume: generated code takes a list of any length"
            message = f"a list's size is from 1 to {MAX_LIST_ITEMS:,}: that is the limit"
            yield Diagnostic(message, items.span, hint)
    yield from _bad_ranges(brain)
    yield from _clashing_arguments(brain)


def _ranged(brain: ir.Brain) -> list[ir.Input | ir.Param | ir.State]:
    return [*brain.inputs, *brain.params, *brain.states, *(f for each in brain.records for f in each.fields)]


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


def _bad_ranges(brain: ir.Brain) -> Iterator[Diagnostic]:
    for value in _ranged(brain):
        if value.range is None:
            continue
        low, high = value.range
        if value.type not in ir.NUMERIC:
            yield Diagnostic(f"only a float or an int has a range, and '{value.name}' is neither", value.span)
        elif not low <= high:
            yield Diagnostic(f"the range of '{value.name}' is empty", value.span, "put the lower end first")
        elif not isinstance(value, ir.Input) and _is_outside(value.default, low, high):
            message = f"the default of '{value.name}' is outside its range"
            hint = f"its range is {number_text(low)}..{number_text(high)}"
            yield Diagnostic(message, value.default.span or value.span, hint)


def _is_outside(literal: ir.Literal, low: float, high: float) -> bool:
    return not isinstance(literal.value, str) and not low <= literal.value <= high


def _clashing_arguments(brain: ir.Brain) -> Iterator[Diagnostic]:
    first_types: dict[str, ir.Type] = {}
    for action in brain.actions:
        for argument in action.arguments:
            if (first := first_types.setdefault(argument.name, argument.type)) != argument.type:
                yield Diagnostic(
                    f"another action's '{argument.name}' is {type_text(first)}",
                    argument.span,
                    "a decision has one field for each argument name: use one type, or another name",
                )
