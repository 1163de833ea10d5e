"""Runs the generated C#, and behaviour JSON on the C# runtime."""

from pathlib import Path

from treegen import core, ir
from treegen.targets.csharp.literals import string_literal
from treegen.targets.csharp.memory import MemoryLayout
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.json import CSHARP_FILE, file_name
from treegen.verify.probes.timelines import inputs_and_params, is_optional
from treegen.verify.runners.workspace import Case, Runner, Workspace
from treegen.verify.toolchain import RUNTIMES, Toolchain


def _build(workspace: Workspace) -> Path:
    harness = workspace.harness("Harness.cs", cases=[_case(case) for case in workspace.cases])
    return workspace.toolchain.compile([*workspace.generated["csharp"], harness], harness.with_suffix(".exe"))


def _build_json(workspace: Workspace) -> Path:
    cases = [
        (
            _exchange(case),
            string_literal(file_name(case.brain)),
            [*map(case.program.memory.index, case.slots)],
        )
        for case in workspace.cases
    ]
    harness = workspace.harness("JsonHarness.cs", cases=cases)
    runtime = workspace.folder / "0" / CSHARP_FILE  # the same for every brain
    return workspace.toolchain.compile([runtime, harness], harness.with_suffix(".exe"))


def _exchange(case: Case) -> str:
    brain = case.brain
    counts = [len(inputs_and_params(brain)) + len(case.slots), len(brain.results) + len(brain.states)]
    counts += [len(record.fields) for record in brain.record_of.values()]
    return f'new Exchange(arguments, "{case.folder}", {", ".join(map(str, counts))})'


def _case(case: Case) -> dict[str, object]:
    folder, brain, names = case.folder, case.brain, CSharpNames(case.brain)
    layout = MemoryLayout(case.program, names)
    numbers = {each.name: f"x.Value({column})" for column, each in enumerate(inputs_and_params(brain))}

    def cast(type: core.Type, number: str) -> str:
        if isinstance(type, core.Machine) or type is ir.BOOL:
            return f"{number} == 1" if type is ir.BOOL else number
        owner = f"Case{folder}." if isinstance(type, ir.EnumType) or type is ir.ACTION else ""
        return f"({owner}{names.type(type, qualified=True)}){'' if type is ir.FLOAT else '(int)'}{number}"

    def read(declared: ir.Input | ir.Param, number: str = "") -> str:
        number = number or numbers[declared.name]
        value = cast(declared.type, number)
        return (
            f"double.IsNaN({number}) ? null : {value}"
            if is_optional(declared) and declared.type is not ir.FLOAT
            else value
        )

    def slot(column: int, each: core.MemorySlot) -> tuple[str, str, str, str | None]:
        number = f"x.Value({column})"
        value = cast(ir.INT if each.role == "part" else each.type, number)
        return layout.value[each], number, value, layout.flag.get(each)

    def fields(position: int, record: ir.Record) -> list[tuple[str, str]]:
        return [
            (names.fields[record.name][each.name], read(each, f"x.Field({position}, item, {at})"))
            for at, each in enumerate(record.fields)
        ]

    carried = [(f"d.{names.arguments.get(name, 'Value')}", type) for name, type in brain.results.items()]
    carried += [(f"memory[0].{names.states[each.name]}", each.type) for each in brain.states]
    return {
        "folder": folder,
        "brain": brain,
        "class_name": f"Case{folder}.{names.class_name}",
        "exchange": _exchange(case),
        "inputs": [(names.inputs[each.name], read(each)) for each in brain.inputs],
        "params": [(names.params[each.name], read(each)) for each in brain.params],
        "slots": [slot(*each) for each in enumerate(case.slots, len(numbers))],
        "lists": [
            (names.records[each.name], fields(at, each)) for at, each in enumerate(brain.record_of.values())
        ],
        "results": [
            f"{value} ? 1 : 0" if type is ir.BOOL else value if type in ir.NUMERIC else f"(int){value}"
            for value, type in carried
        ],
    }


def _run(toolchain: Toolchain, program: Path, runtime: str, arguments: list[str]) -> None:
    # A short run would see only the unoptimised first tier, which no game stays on.
    toolchain.run(program, runtime, arguments, tiered=False)


CSHARP = Runner("C#", "csharp", ("dotnet", "mono"), _build, _run, RUNTIMES)
CSHARP_JSON = CSHARP._replace(name="JSON in C#", target="json", build=_build_json)
