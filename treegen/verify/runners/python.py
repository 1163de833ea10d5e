"""Runs the generated Python."""

from pathlib import Path

from treegen import ir
from treegen.targets.python.names import PythonNames
from treegen.verify.probes.timelines import is_optional, settable
from treegen.verify.runners.workspace import Workspace


def build(workspace: Workspace) -> Path:
    cases = []
    for case, brain in workspace.cases:
        names = PythonNames(brain)
        results = {"value": ir.FLOAT} if brain.returns_float else brain.arguments
        cases.append(
            {
                "folder": case,
                "module": names.module,
                "values": [(names.type(each.type), is_optional(each)) for each in settable(brain)],
                "inputs": list(names.inputs.values()),
                "params": list(names.params.values()),
                "results": [(names.arguments.get(name, name), names.type(t)) for name, t in results.items()],
                "has_memory": brain.has_memory,
                "has_actions": not brain.returns_float,
            }
        )
    return workspace.harness("harness.py", cases=map(ascii, cases))
