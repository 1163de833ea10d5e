"""A brain as one ES module, with type declarations. It is called as the JSON runtime is."""

from collections.abc import Iterable

from treegen import core, ir
from treegen.core import building as make
from treegen.core.lowering import lower
from treegen.targets import Options
from treegen.targets.comments import described
from treegen.targets.identifiers import Scope, brain_stem, pascal
from treegen.targets.js.dialect import JavaScript, documentation
from treegen.targets.layout import INDENT, indented, rows
from treegen.targets.templating import render_template

_TYPE_NAMES = (
    "Action",
    "Arguments",
    "Decision",
    "Inputs",
    "Memory",
    "Options",
    "Parameters",
    "ReadonlyArray",
)


def file_name(brain: ir.Brain) -> str:
    return f"{brain_stem(brain.name)}.mjs"


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    js = JavaScript(lower(brain))
    return {file_name(brain): _module(js), file_name(brain).replace(".mjs", ".d.mts"): _declarations(js)}


def _module(js: JavaScript) -> str:
    brain = js.brain
    procedures = list(js.procedures())
    js.start()
    finish = js.block(js.plan.finish, INDENT)
    js.start(is_root=True)
    rules = js.plan.routines[ir.DECIDE].body
    entry = [
        *(["const now = {};"] if js.framed else []),
        *(["let decision;"] if js.falls_through_calls(rules) else []),
    ]
    for slot in js.sharing.inputs:
        given = js.given("inputs", slot.name)
        is_list = slot.type is core.LIST
        value = (
            f"{js.as_list[brain.record_of[slot.name].name]}({given})"
            if is_list
            else js.converted(given, slot.type)
        )
        entry.append(f"{'' if slot in js.framed else 'const '}{js.variable(slot)} = {value};")
    decide = [*(INDENT + line for line in entry), *js.block(rules, INDENT)]
    records = [
        (
            js.as_list[record.name],
            _names(js, record.fields),
            [
                (js.key(each.name), js.converted(js.given("item", each.name), each.type))
                for each in record.fields
            ],
        )
        for record in brain.records
    ]
    params = []
    for each in brain.params:
        given, default = js.given("given", each.name), js.constant(make.constant(each.default)).text
        params.append(
            (js.key(each.name), f"{given} === undefined ? {default} : {js.converted(given, each.type)}")
        )
    js.helpers.use("checkNames")
    return render_template(
        "js/brain.mjs.jinja",
        brain=brain,
        js=js,
        doc=indented(documentation(brain.doc), 0),
        inputs=_names(js, brain.all_inputs),
        param_names=_names(js, brain.params),
        params=params,
        records=records,
        decide="\n".join(decide),
        finish="\n".join(finish),
        procedures=[*procedures, *js.helpers.sources()],
        rule_lines=indented(rows(js.origins.lines())),
    )


def _names(js: JavaScript, declared: Iterable[ir.Input | ir.ListInput | ir.Param]) -> str:
    return ", ".join(js.string(each.name) for each in declared)


def _declarations(js: JavaScript) -> str:
    brain = js.brain
    types = Scope(_TYPE_NAMES).name_all([*brain.enum_named, *(each.name for each in brain.records)], pascal)

    def type_text(type: ir.Type) -> str:
        return (
            types[type.name] if isinstance(type, ir.EnumType) else "boolean" if type is ir.BOOL else "number"
        )

    def properties(declared: Iterable[ir.Input | ir.ListInput | ir.Param | ir.State]) -> str:
        lines = []
        for each in declared:
            if isinstance(each, ir.ListInput):
                type = f": ReadonlyArray<{types[each.record]}>"
            elif isinstance(each, ir.Input) and each.optional:
                type = f"?: {type_text(each.type)} | null"
            else:
                type = f"{'?' * isinstance(each, ir.Param)}: {type_text(each.type)}"
            name = (
                js.program.memory[brain.states.index(each) - len(brain.states)].name
                if isinstance(each, ir.State)
                else each.name
            )
            lines += [*documentation(described(each)), f"{js.key(name)}{type};"]
        return indented(lines)

    return render_template(
        "js/brain.d.mts.jinja",
        brain=brain,
        js=js,
        types=types,
        type_text=type_text,
        properties=properties,
        documented=lambda doc: "".join(line + "\n" for line in documentation(doc)),
    )
