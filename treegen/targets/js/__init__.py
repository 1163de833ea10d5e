"""A brain as one ES module, with type declarations. It is called as the JSON runtime is."""

from collections.abc import Iterable

from treegen import ir
from treegen.core.lowering import lower
from treegen.targets import Options
from treegen.targets.comments import described
from treegen.targets.identifiers import Scope, brain_stem, pascal
from treegen.targets.js.dialect import JavaScript
from treegen.targets.layout import indented
from treegen.targets.templating import render_template

_TYPE_NAMES = "Action Arguments Decision Inputs Memory Options Parameters ReadonlyArray"


def file_name(brain: ir.Brain) -> str:
    return f"{brain_stem(brain.name)}.mjs"


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    js = JavaScript(lower(brain))
    procedures, walk = list(js.procedures()), js.walk()
    module = render_template(
        "js/brain.mjs.jinja",
        brain=brain,
        js=js,
        numbers=ir.NUMERIC,
        procedures=procedures,
        rules=js.plan.routines[ir.DECIDE].body,
        walk=walk,
    )
    return {file_name(brain): module, file_name(brain).replace(".mjs", ".d.mts"): _declarations(js)}


def _declarations(js: JavaScript) -> str:
    brain = js.brain
    declared = [*brain.enum_named, *(each.name for each in brain.records)]
    types = Scope(_TYPE_NAMES.split()).name_all(declared, pascal)
    states = {slot.owner: slot.name for slot in js.program.memory if slot.role == "state"}

    def type_text(type: ir.Type) -> str:
        if isinstance(type, ir.EnumType):
            return types[type.name]
        return "boolean" if type is ir.BOOL else "number"

    def properties(declared: Iterable[ir.Input | ir.ListInput | ir.Param | ir.State]) -> str:
        lines = []
        for each in declared:
            if isinstance(each, ir.ListInput):
                type = f": ReadonlyArray<{types[each.record]}>"
            elif isinstance(each, ir.Input) and each.optional:
                type = f"?: {type_text(each.type)} | null"
            else:
                type = f"{'?' * isinstance(each, ir.Param)}: {type_text(each.type)}"
            name = states[each.name] if isinstance(each, ir.State) else each.name
            lines += [*js.documentation(described(each)), f"{js.key(name)}{type};"]
        return indented(lines)

    return render_template(
        "js/brain.d.mts.jinja", brain=brain, js=js, types=types, type_text=type_text, properties=properties
    )
