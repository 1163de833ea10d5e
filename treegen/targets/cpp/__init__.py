"""A brain as one C++17 header, with no allocation, exceptions or RTTI."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count

from treegen import core, ir
from treegen.core import building as make
from treegen.core.lowering import lower
from treegen.core.memory import LAST_DECISION, key
from treegen.targets import Options
from treegen.targets.comments import declared_enums, described, quoted
from treegen.targets.cpp.dialect import Cpp
from treegen.targets.cpp.names import CppNames
from treegen.targets.layout import indented
from treegen.targets.templating import render_template

# A comment that ends in a backslash, or in its trigraph, would take in the next line.
_RUNNING_ON = re.compile(r"(\\|\?\?/)\s*?$", re.MULTILINE)


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    names = CppNames(brain)
    cpp = Cpp(lower(brain), names)
    procedures = [*cpp.procedures(), cpp.routine(ir.DECIDE)]
    if any(slot.type is ir.INT for slot in cpp.program.memory):
        cpp.helpers.use("saturate_of")  # to load one
    text = render_template(
        "cpp/brain.hpp.jinja",
        brain=brain,
        cpp=cpp,
        names=names,
        enums=declared_enums(brain),
        members=partial(_members, cpp),
        results=[ir.Input(name, type) for name, type in brain.results.items()],
        passed=[
            f"inputs.{names.inputs[each.name]}" if each.type is core.LIST else cpp.argument(each)
            for each in cpp.sharing.of_routine[ir.DECIDE]
        ],
        procedures=[*cpp.helpers.sources(), *procedures],
        no_action=next(n for n in count(-1, -1) if n not in brain.numbers[ir.ACTION].values()),
        last_decision=LAST_DECISION,
        slot_key=_slot_key,
        key=key,
        string=lambda text: quoted(text, '"\\?', "\\{:03o}"),
    )
    # Without the mark, Visual C++ reads the file in the machine's own code page.
    return {names.file: "\ufeff" * (not text.isascii()) + _RUNNING_ON.sub(r"\1.", text)}


def _members(
    cpp: Cpp, declared: Iterable[ir.Input | ir.ListInput | ir.Param], names: Mapping[str, str]
) -> str:
    lines = []
    for each in declared:
        lines += cpp.documentation(described(each))
        if isinstance(each, ir.ListInput):
            lines.append(f"List<{cpp.names.types[each.record]}> {names[each.name]};")
            continue
        is_optional = isinstance(each, ir.Input) and each.optional
        start = each.default if isinstance(each, ir.Param) else cpp.brain.blank(each.type)
        value = core.Constant(None, each.type) if is_optional else make.constant(start)
        lines.append(f"{cpp.type(each.type, is_optional)} {names[each.name]} = {cpp.constant(value).text};")
    return indented(lines)


def _slot_key(slot: core.MemorySlot) -> int:
    """A slot whose kind has changed is another slot."""
    kind = "number" if slot.type in core.NUMBERS else "bool" if slot.type is ir.BOOL else "name"
    return key(f"{slot.name}: {kind}")
