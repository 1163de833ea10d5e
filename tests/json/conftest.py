"""A small game in each language, which takes commands and answers each with a line.

- `load TEXT`: goes over to that file, and takes the NPC's memory along
- `try TEXT`: the rules of a fresh NPC's three decisions, with every input at 1 and two items in each list
- `decide DT INPUT...`: the rule, the action and the arguments
- `save`, and `restore MEMORY`
"""

from pathlib import Path

import pytest

from treegen.project.loading import load_ir
from treegen.targets import Options, render
from treegen.targets.json import CSHARP_FILE, JAVASCRIPT_FILE
from treegen.verify.toolchain import DOTNET, MONO

HERE = Path(__file__).parent
NODE = "Node"


@pytest.fixture(scope="session")
def game(toolchain, tmp_path_factory):
    """Every .cs file of one output folder is compiled, as Unity would."""
    folder = tmp_path_factory.mktemp("game")
    for target in ("csharp", "json"):
        for name, text in render(target, load_ir(HERE / "samples/sentry.tgen"), Options("My.Game")).items():
            (folder / name).write_text(text, encoding="utf-8")
    toolchain.compile(
        [folder / CSHARP_FILE], folder / "strict.dll", ["-nullable+", f'-doc:"{folder / "doc.xml"}"']
    )
    program = toolchain.compile([*folder.glob("*.cs"), HERE / "Game.cs"], folder / "game.exe", ["-checked+"])

    def run(runtime, commands):
        script = folder / "commands"
        script.write_bytes("\x1e".join("\x1f".join(map(str, each)) for each in commands).encode())
        if runtime == NODE:
            return toolchain.run_node(HERE / "game.js", [script, folder / JAVASCRIPT_FILE]).split("\x1e")[:-1]
        return toolchain.run(program, runtime, [script]).split("\x1e")[:-1]

    return run


@pytest.fixture(params=[DOTNET, MONO, NODE])
def runtime(request, toolchain):
    if request.param not in (*toolchain.runtimes, NODE):
        pytest.skip(toolchain.obstacle(request.param))
    return request.param
