"""Runs the generated C#."""

from pathlib import Path

from treegen import ir
from treegen.targets.csharp.names import CSharpNames
from treegen.verify.probes.timelines import Settable, is_optional, settable
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import RUNTIMES, Toolchain


def _build(workspace: Workspace) -> Path:
    harness = workspace.harness("Harness.cs", cases=[_case(*case) for case in workspace.cases])
    return workspace.toolchain.compile([*workspace.generated["csharp"], harness], harness.with_suffix(".exe"))


def new_exchange(folder: str, brain: ir.Brain) -> str:
    counts = [len(settable(brain)), len(brain.results) + len(brain.states)]
    counts += [len(record.fields) for record in brain.record_of.values()]
    return f'new Exchange(arguments, "{folder}", {", ".join(map(str, counts))})'


def _case(folder: str, brain: ir.Brain) -> dict[str, object]:
    names = CSharpNames(brain)
    numbers = {each.name: f"x.Value({column})" for column, each in enumerate(settable(brain))}

    def read(declared: Settable, number: str = "") -> str:
        number = number or numbers[declared.name]
        if declared.type is ir.FLOAT:
            return f"(float){number}"
        owner = f"Case{folder}." if isinstance(declared.type, ir.EnumType) else ""
        type = owner + names.type(declared.type, qualified=True)
        value = f"{number} == 1" if declared.type is ir.BOOL else f"({type})(int){number}"
        return f"double.IsNaN({number}) ? default({type}?) : {value}" if is_optional(declared) else value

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
        "exchange": new_exchange(folder, brain),
        "inputs": [(names.inputs[each.name], read(each)) for each in brain.inputs],
        "params": [(names.params[each.name], read(each)) for each in brain.params],
        "states": [(names.states[each.name], numbers[each.name], read(each)) for each in brain.states],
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
