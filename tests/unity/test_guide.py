"""Follows docs/unity.md as it is written."""

import re
import shlex
import shutil
from pathlib import Path

from tests.unity.kits import STAND_INS

GUIDE = (Path(__file__).parents[2] / "docs/unity.md").read_text("utf-8")

# What the guide's snippets take for granted. Each but the first becomes a method of this class.
SCRIPT = """
using Treegen;
using UnityEngine;
public class Animator { public void Play(string state) { } }
class Script : MonoBehaviour
{
    public GathererRecorder recorder;
    public float dt;
    public int life;
    public GathererBrain.Decision Expert(in GathererBrain.Inputs inputs) => default;
    METHODS
}
"""


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", GUIDE)


def test_its_commands_run_and_its_code_compiles(cli, toolchain, examples, tmp_path):
    (tmp_path / "examples").mkdir()
    shutil.copy(examples / "guard.tgen", tmp_path / "examples")
    (tmp_path / "gatherer.tgen").write_text(blocks("tgen")[0])
    rows = "".join(f"0,0.1,{hp}.5,,,{'drink' if hp < 20 else 'collect'}\n" for hp in range(40))
    rows += "".join(f"1,0.1,50,{near / 10},{6 - near / 10},flee\n" for near in range(20))
    for name in ("gatherer-001.csv", "gatherer-002.csv"):
        (tmp_path / name).write_text(f"_run,_dt,health,wolf_distance,action.speed,action\n{rows}")
    creature = f"treegen build {shlex.quote(str(examples / 'creature.tgen'))} --to unity -o Assets/Brains"
    for command in [*"".join(blocks("sh")).splitlines(), creature]:
        result = cli(*shlex.split(command.removesuffix(" --watch"))[1:])
        assert result.exit_code == 0, result.output

    component, *snippets = blocks("csharp")
    (tmp_path / "Assets/Villager.cs").write_text(component)
    methods = [
        f"void M{number}({'Creature' if 'Creature' in code else 'Gatherer'}Brain.Inputs inputs) {{\n{code}}}"
        for number, code in enumerate(snippets)
    ]
    script = SCRIPT.replace("METHODS", "\n".join(methods))
    (tmp_path / "Assets/Script.cs").write_text(script)
    sources = [*(tmp_path / "Assets").rglob("*.cs"), STAND_INS]
    toolchain.compile(sources, tmp_path / "Game.dll", ["-nowarn:649"])
