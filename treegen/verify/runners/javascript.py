"""Runs behaviour JSON on the JavaScript runtime."""

import json
from pathlib import Path

from treegen import ir
from treegen.targets.json import JAVASCRIPT_FILE, file_name
from treegen.verify.probes.timelines import settable
from treegen.verify.runners.workspace import Workspace


def build(workspace: Workspace) -> Path:
    cases = []
    for case, brain in workspace.cases:
        cases.append(
            {
                "folder": case,
                "file": file_name(brain),
                "values": [_described(each.name, each.type, brain) for each in settable(brain)],
                "inputCount": len(brain.inputs),
                "carried": [_described(name, type, brain) for name, type in brain.arguments.items()],
                "hasActions": not brain.returns_float,
            }
        )
    # A package.json in some folder above could otherwise make Node read these files as ES modules.
    workspace.write("package.json", "{}")
    return workspace.harness("harness.js", cases=json.dumps(cases), runtime=JAVASCRIPT_FILE)


def _described(name: str, type: ir.Type, brain: ir.Brain) -> dict[str, object]:
    kind = "enum" if isinstance(type, ir.EnumType) else type.value
    return {"name": name, "kind": kind, "members": list(brain.numbers.get(type, {}).items())}
