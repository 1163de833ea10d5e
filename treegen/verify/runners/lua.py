"""Runs the generated Lua, on an interpreter of the machine's or else on the one that lupa holds."""

import sys
from importlib.util import find_spec
from pathlib import Path

from treegen.targets.lua import file_name
from treegen.targets.lua.dialect import argument_names, string_literal
from treegen.verify.runners.workspace import Runner, Workspace
from treegen.verify.toolchain import MissingToolError, Toolchain, execute, needed_program

_INTERPRETERS = {"5.1": ("lua5.1", "lua51"), "5.4": ("lua5.4", "lua54"), "LuaJIT": ("luajit", "luajit21")}
_IN_LUPA = (
    "import sys, lupa.{} as lua; lua.LuaRuntime().execute(open(sys.argv[1], 'rb').read(), *sys.argv[2:])"
)


def _build(workspace: Workspace) -> Path:
    cases = []
    for case in workspace.cases:
        results = [argument_names(case.brain).get(name, "value") for name in case.brain.results]
        cases.append(case.described(file_name(case.brain)) | {"results": results})
    return workspace.harness("harness.lua", cases=_table(cases))


def _table(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_table(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(_table, value)) + "}"
    return string_literal(value) if isinstance(value, str) else str(value).lower()


def run_lua(_: Toolchain, script: Path, version: str, arguments: list[str]) -> str:
    """The script is given its own folder, and then the arguments."""
    program, module = _INTERPRETERS[version]
    try:
        command: list[object] = [needed_program(program)]
    except MissingToolError:
        if not find_spec("lupa"):
            raise MissingToolError(f"neither {program} nor the Python package lupa was found") from None
        command = [sys.executable, "-c", _IN_LUPA.format(module)]
    return execute([*command, script, script.parent, *arguments])


LUA = Runner("Lua", "lua", (), _build, run_lua, tuple(_INTERPRETERS))
