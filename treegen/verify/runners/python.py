"""Runs the generated Python."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from treegen import core
from treegen.targets.python.names import PythonNames
from treegen.verify.probes.timelines import Settable, is_optional
from treegen.verify.runners.workspace import Case, Runner, Workspace
from treegen.verify.toolchain import Toolchain, execute


def _build(workspace: Workspace) -> Path:
    return workspace.harness("harness.py", cases=[ascii(_case(case)) for case in workspace.cases])


def _case(case: Case) -> dict[str, object]:
    brain, names = case.brain, PythonNames(case.brain)
    in_memory = names.memory_fields(case.program)

    def kind(slot: core.MemorySlot) -> object:
        if slot.role == "part":
            return tuple((number, name) for name, number in case.program.enums[slot.type].items())
        return "float" if isinstance(slot.type, core.Machine) else names.type(slot.type)

    def described(declared: Iterable[Settable], spelled: Mapping[str, str]) -> list[tuple[str, str, bool]]:
        return [(spelled[each.name], names.type(each.type), is_optional(each)) for each in declared]

    lists = []
    for each in brain.lists:
        fields = described(brain.record_of[each.name].fields, names.fields[each.record])
        lists.append((names.inputs[each.name], each.position, names.records[each.record], fields))
    return {
        "folder": case.folder,
        "module": names.module,
        "inputs": described(brain.inputs, names.inputs),
        "params": described(brain.params, names.params),
        "slots": [(in_memory[slot], kind(slot), False) for slot in case.slots],
        "states": [(in_memory[slot], kind(slot)) for slot in case.states],
        "lists": lists,
        "results": [(names.arguments.get(name, "value"), names.type(t)) for name, t in brain.results.items()],
        "has_memory": brain.has_memory,
        "has_actions": not brain.returns_float,
    }


def _run(_: Toolchain, program: Path, runtime: str, arguments: list[str]) -> None:
    # Isolated and without site-packages, it can import the standard library alone.
    execute([sys.executable, "-I", "-S", "-B", "-W", "error", program, *arguments])


PYTHON = Runner("Python", "python", (), _build, _run)
