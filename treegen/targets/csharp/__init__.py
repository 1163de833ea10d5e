"""A brain as one static C# class, for Unity or any .NET Standard 2.1 runtime."""

from treegen import core, ir
from treegen.core.lowering import lower
from treegen.targets import Options
from treegen.targets.csharp import declarations
from treegen.targets.csharp.batch import batch
from treegen.targets.csharp.dialect import CSharp
from treegen.targets.csharp.literals import string_literal, summary, typed_literal
from treegen.targets.csharp.names import CSharpNames, namespace_text
from treegen.targets.emitter.sharing import FRAME
from treegen.targets.layout import indented
from treegen.targets.templating import render_template


def render(brain: ir.Brain, options: Options) -> dict[str, str]:
    names = CSharpNames(brain)
    csharp = CSharp(lower(brain), names)
    methods = [csharp.routine(ir.DECIDE), *csharp.procedures()]
    decide = _decide_body(csharp)
    for what, count in {
        "inputs": len(brain.inputs),
        "arguments and memory fields": len(brain.arguments) + len(csharp.program.memory),
        "lets and shared trees": len(csharp.framed),
        "trees and enums": len(methods) + len(brain.enums),
    }.items():
        declarations.within_limit(brain, count, what)
    declarations.within_limit(brain, len(brain.params) + len(brain.states), "params and states", 2)
    arms = csharp.memory.arms
    text = render_template(
        "csharp/Brain.cs.jinja",
        brain=brain,
        source=csharp.origins.of_brain(),
        namespace=namespace_text(options.namespace),
        beside_kit=options.beside_kit,
        head=indented([*summary(brain.doc), f"public static class {names.class_name}"]),
        enums=declarations.enums(brain, names),
        structs=declarations.structs(brain, names),
        memory=indented(csharp.memory.fields, 3),
        has_timers=any(slot.role == "since" for slot in csharp.program.memory),
        upgrades=indented(csharp.memory.upgrades, 3),
        arms=[(name, csharp.program.enums[type][arm]) for type in arms for arm, name in arms[type].items()],
        decision=declarations.decision(brain, names),
        scratch=indented(
            [f"public {csharp.declaration(slot)}{name};" for slot, name in csharp.framed.items()], 3
        ),
        decide=decide,
        **_parameter_lists(csharp),
        methods=[indented(each.split("\n"), 2) for each in (*methods, *csharp.helpers.sources())],
        known_tests=declarations.known_tests(csharp),
        batch=batch(csharp),
        rule_count=len(brain.rules),
        rule_files=[(last, string_literal(file)) for last, file in csharp.origins.files()],
        rule_lines=csharp.origins.lines(4),
    )
    return {names.file: text}


def _decide_body(csharp: CSharp) -> str:
    brain, names = csharp.brain, csharp.names
    needs = csharp.sharing.of_routine[ir.DECIDE]
    blanks = {names.arguments[name]: brain.blank(type) for name, type in brain.arguments.items()}
    csharp.start()
    lines = [
        *(
            [f"if ({' || '.join(csharp.memory.old_picks)})", "    _Upgrade(ref memory);"]
            if csharp.memory.upgrades
            else []
        ),
        *(["Scratch scratch = default;"] if FRAME in needs else []),
        "Decision decision = default;",
        *(
            f"decision.{name} = {typed_literal(blank, names)};"
            for name, blank in blanks.items()
            if brain.number_of(blank)
        ),
        f"long result = {csharp.routine_names[ir.DECIDE]}({', '.join(map(csharp.argument, needs))});",
        *([] if brain.returns_float else ["decision.Action = (Action)(result >> 32);"]),
        "decision.Rule = (int)(result & int.MaxValue);",
        *csharp.block(csharp.plan.finish, ""),
        "return decision;",
    ]
    return indented(lines, 3)


def _parameter_lists(csharp: CSharp) -> dict[str, str]:
    """What the overloads of Decide take and pass on, beside the inputs."""
    lists = [slot for slot in csharp.program.inputs.values() if slot.type is core.LIST]
    params = {"params_in": ", in Params parameters", "params_on": ", in parameters"}
    memory = {
        "memory_in": ", ref Memory memory, float dt",
        "memory_on": ", ref memory, dt",
        "memories_in": ", Span<Memory> memories, float dt",
        "memories_on": ", memories, dt",
        "memory_at": ", ref memories[i], dt",
    }
    return {
        "lists_in": "".join(f", {csharp.parameter(slot)}" for slot in lists),
        "lists_on": "".join(f", {csharp.argument(slot)}" for slot in lists),
        **(params if csharp.brain.params else dict.fromkeys(params, "")),
        **(memory if csharp.brain.has_memory else dict.fromkeys(memory, "")),
    }
