"""Runs the generated C#."""

from pathlib import Path
from typing import NamedTuple

from treegen import ir
from treegen.targets.csharp.names import CSharpNames
from treegen.verify.probes.timelines import is_optional, settable
from treegen.verify.runners.workspace import Workspace


class _Case(NamedTuple):
    folder: str
    brain: ir.Brain
    class_name: str
    inputs: list[tuple[str, str]]  # each field, and what it is set to
    params: list[tuple[str, str]]
    results: list[str]


def build(workspace: Workspace) -> Path:
    harness = workspace.harness("Harness.cs", cases=[_case(*case) for case in workspace.cases])
    return workspace.toolchain.compile([*workspace.generated["csharp"], harness], harness.with_suffix(".exe"))


def _case(folder: str, brain: ir.Brain) -> _Case:
    names = CSharpNames(brain)

    def read(column: int, declared: ir.Input | ir.Param) -> str:
        number = f"x.Value({column})"
        if declared.type is ir.FLOAT:
            return f"(float){number}"
        owner = f"Case{folder}." if isinstance(declared.type, ir.EnumType) else ""
        type = owner + names.type(declared.type, qualified=True)
        value = f"{number} == 1" if declared.type is ir.BOOL else f"({type})(int){number}"
        return f"double.IsNaN({number}) ? default({type}?) : {value}" if is_optional(declared) else value

    values = [read(*each) for each in enumerate(settable(brain))]
    results = [
        ("d.{} ? 1 : 0" if type is ir.BOOL else "d.{}" if type in ir.NUMERIC else "(int)d.{}").format(field)
        for field, type in zip(names.arguments.values(), brain.arguments.values(), strict=True)
    ]
    return _Case(
        folder,
        brain,
        f"Case{folder}.{names.class_name}",
        list(zip(names.inputs.values(), values, strict=False)),
        list(zip(names.params.values(), values[len(brain.inputs) :], strict=True)),
        ["d.Value"] if brain.returns_float else results,
    )
