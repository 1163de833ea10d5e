"""Runs behaviour JSON on the JavaScript runtime."""

import json
from collections.abc import Iterable
from pathlib import Path

from treegen import ir
from treegen.core.memory import MemorySlots
from treegen.targets.json import JAVASCRIPT_FILE, file_name
from treegen.verify.probes.timelines import Settable
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import Toolchain


def _build(workspace: Workspace) -> Path:
    cases = [
        {"folder": case, "file": file_name(brain), **described(brain)} for case, brain in workspace.cases
    ]
    # A package.json in some folder above could otherwise make Node read these files as ES modules.
    workspace.write("package.json", "{}")
    return workspace.harness("harness.js", cases=json.dumps(cases), runtime=JAVASCRIPT_FILE)


def described(brain: ir.Brain) -> dict[str, object]:
    """What a harness that goes by the rules' own names must know of a brain."""

    def value(name: str, type: ir.Type) -> dict[str, object]:
        kind = "enum" if isinstance(type, ir.EnumType) else type.value
        return {"name": name, "kind": kind, "members": list(brain.numbers.get(type, {}).items())}

    def values(declared: Iterable[Settable]) -> list[dict[str, object]]:
        return [value(each.name, each.type) for each in declared]

    slots = MemorySlots(brain, brain.reads).states
    return {
        "inputs": values(brain.inputs),
        "params": values(brain.params),
        "states": [value(slots[each.name].name, each.type) for each in brain.states],
        "lists": [
            {
                "name": each.name,
                "position": each.position,
                "fields": values(brain.record_of[each.name].fields),
            }
            for each in brain.lists
        ],
        "carried": [value(name, type) for name, type in brain.results.items()],
        "hasActions": not brain.returns_float,
    }


def run_node(toolchain: Toolchain, program: Path, _: str, arguments: list[str]) -> None:
    toolchain.run_node(program, arguments)


JAVASCRIPT_JSON = Runner("JSON in JavaScript", "json", ("node",), _build, run_node)
