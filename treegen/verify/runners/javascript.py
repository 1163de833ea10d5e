"""Runs the generated JavaScript, and behaviour JSON on the JavaScript runtime."""

import json
from pathlib import Path

from treegen.targets import js
from treegen.targets import json as behaviour
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import Toolchain


def _build(workspace: Workspace) -> Path:
    cases = [case.described(js.file_name(case.brain)) for case in workspace.cases]
    return workspace.harness("harness.js", "modules.cjs", cases=json.dumps(cases), runtime=None)


def _build_json(workspace: Workspace) -> Path:
    cases = [case.described(behaviour.file_name(case.brain)) for case in workspace.cases]
    # A package.json in some folder above could otherwise make Node read the runtime as an ES module.
    workspace.write("package.json", "{}")
    return workspace.harness("harness.js", cases=json.dumps(cases), runtime=behaviour.JAVASCRIPT_FILE)


def _run(toolchain: Toolchain, program: Path, _: str, arguments: list[str]) -> None:
    toolchain.run_node(program, arguments)


JAVASCRIPT = Runner("JavaScript", "js", ("node",), _build, _run)
JAVASCRIPT_JSON = Runner("JSON in JavaScript", "json", ("node",), _build_json, _run)
