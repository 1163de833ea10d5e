"""Runs the generated JavaScript."""

import json
from pathlib import Path

from treegen.targets.js import file_name
from treegen.verify.runners.javascript_json import described, run_node
from treegen.verify.runners.workspace import Runner, Workspace


def _build(workspace: Workspace) -> Path:
    cases = [
        {"folder": case, "file": file_name(brain), **described(brain)} for case, brain in workspace.cases
    ]
    return workspace.harness("harness.js", "modules.cjs", cases=json.dumps(cases), runtime=None)


JAVASCRIPT = Runner("JavaScript", "js", ("node",), _build, run_node)
