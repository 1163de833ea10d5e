"""What templates/python/recorder.py.jinja needs to know of a brain."""

from treegen import ir
from treegen.ir.labels import csv_cell
from treegen.targets.layout import WIDTH, indented, listed
from treegen.targets.python.literals import string_literal
from treegen.targets.python.names import PythonNames
from treegen.targets.recording import Headers


def recorder(brain: ir.Brain, names: PythonNames) -> str:
    """The tables at the top of the class. A kind is a type, or for a list the fields of its record."""

    def table(name: str, entries: list[str]) -> list[str]:
        return listed(f"{name} = {{", entries, "}", WIDTH - 4)

    def named(name: str, identifier: str, type: ir.Type) -> str:
        return f"{string_literal(name)}: ({string_literal(identifier)}, {names.type(type)})"

    def kind(value: ir.Input | ir.ListInput) -> str:
        return names.type(value.type) if isinstance(value, ir.Input) else string_literal(value.record)

    inputs = [f"{string_literal(names.inputs[each.name])}: {kind(each)}" for each in brain.all_inputs]
    header = [string_literal(csv_cell(name)) for name in Headers(brain).all]
    lines = [*listed("_HEADER = [", header, "]", WIDTH - 4), *table("_INPUTS", inputs)]
    if brain.lists:
        records = []
        for record in brain.records:
            fields = [
                named(each.name, names.fields[record.name][each.name], each.type) for each in record.fields
            ]
            records.append(f"{string_literal(record.name)}: {{{', '.join(fields)}}}")
        lines += table("_RECORDS", records)
    if brain.params:
        lines += table("_PARAMS", [named(p.name, names.params[p.name], p.type) for p in brain.params])
    if brain.arguments:
        arguments = []
        for name, type in brain.arguments.items():
            takers = [a.number for a in brain.actions if any(each.name == name for each in a.arguments)]
            arguments.append(f"{string_literal(names.arguments[name])}: ({names.type(type)}, {takers})")
        lines += table("_ARGUMENTS", arguments)
    labels = {name for numbers in brain.numbers.values() for name in numbers}
    quoted = [
        f"{string_literal(name)}: {string_literal(csv_cell(name))}"
        for name in sorted(labels)
        if csv_cell(name) != name
    ]
    return indented([*lines, *table("_CELLS", quoted)])
