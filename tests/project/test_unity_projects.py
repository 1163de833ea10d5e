"""Whatever is built into a Unity project, and in whatever order, it compiles or the build refuses."""

import json
import re
import shutil
from itertools import permutations
from pathlib import Path

import pytest

from tests.unity.kits import compile_as_unity_does

GAME = """
class Game
{
    object made = new Treegen.GuardMind().Decide(new Treegen.GuardBrain.Inputs(), 0);
    object Load(string text) => Treegen.Runtime.BrainFile.Load(text);
}
"""


def guids():
    return {str(p): re.search(r"guid: (\w+)", p.read_text())[1] for p in Path("Assets").rglob("*.meta")}


def test_targets_mix_in_any_order(save, passes, contents, toolchain, tmp_path):
    save("guard.tgen")
    passes("build guard.tgen --to csharp,json,unity -o Assets/Brains")
    together = contents("Assets")
    for order in permutations(["csharp", "json", "unity"]):
        shutil.rmtree("Assets")
        for target in order:
            passes(f"build guard.tgen --to {target} -o Assets/Brains")
        assert contents("Assets") == together
        assert all(passes(f"build guard.tgen --to {each} -o Assets/Brains --check") for each in order)
    save("orc.tgen", brain="Orc"), save("Assets/Game.cs", GAME)
    passes("build orc.tgen --to json -o Assets/Orcs")
    passes("build guard.tgen --to csharp -o Assets/Scripts")
    compile_as_unity_does(toolchain, tmp_path / "Assets")


@pytest.mark.parametrize("targets", ["csharp unity", "csharp csharp", "unity unity"])
def test_a_second_class_in_another_folder_is_refused(save, passes, refuses, targets):
    save("guard.tgen")
    first, second = targets.split()
    passes(f"build guard.tgen --to {first} -o Assets/One")
    assert "Unity could not compile both" in refuses(f"build guard.tgen --to {second} -o Assets/Two")
    passes(f"build guard.tgen --to {second} -o Assets/Two --namespace Other")


def test_another_brains_kit_does_not_hide_a_class(save, passes, refuses):
    save("orc/guard.tgen"), save("elf/guard.tgen")
    passes("build orc --to unity -o Assets/One")
    refuses("build elf --to csharp -o Assets/Two")


def test_each_assembly_has_one_json_runtime(save, passes):
    save("guard.tgen"), save("Assets/Own/Own.asmdef", "{}")
    for folder in ("StreamingAssets", "Editor", "One", "Two", "Own/One", "Own/Two", "One"):
        passes(f"build guard.tgen --to json -o Assets/{folder}")
    homes = {path.parent.as_posix() for path in Path().rglob("TreegenRuntime.cs")}
    assert homes == {"Assets/StreamingAssets", "Assets/Editor", "Assets/One", "Assets/Own/One"}
    shutil.rmtree("Assets/One")
    assert "TreegenRuntime.cs" in passes("build guard.tgen --to json -o Assets/Two")


def test_two_runtimes_of_version_1_become_one(version1, passes, refuses):
    Path("out/GuardBrain.cs").unlink()
    with open("out/TreegenRuntime.cs", "a") as runtime:
        runtime.write("// so that it differs from today's\n")
    shutil.copytree("out", "Assets/One")
    assert "build into Assets/One first" in refuses("build guard.tgen --to json -o Assets/Two")
    shutil.copytree("out", "Assets/Two")
    for folder in ("One", "Two"):
        passes(f"build guard.tgen --to json -o Assets/{folder}")
    assert list(Path("Assets").rglob("TreegenRuntime.cs")) == [Path("Assets/One/TreegenRuntime.cs")]


def test_kits_of_version_1_upgrade_in_place(version1, save, passes, toolchain, tmp_path):
    save(
        "Assets/Game.cs",
        "class Game { object[] all = { new Treegen.GuardAgent(), new Treegen.OrcAgent() }; }",
    )
    save("Assets/Brains/OrcKit/Unity/OrcAgent.cs.meta", "guid: 0123456789abcdef0123456789abcdef\n")
    before = guids()
    passes("build guard.tgen --to unity -o Assets/Brains")
    assert len(compile_as_unity_does(toolchain, tmp_path / "Assets")) == 2
    passes("build orc.tgen --to unity -o Assets/Brains")
    assert compile_as_unity_does(toolchain, tmp_path / "Assets") == ["Treegen.GuardKit"]
    after = guids()
    assert len(set(after.values())) == len(after)
    assert all(Path(meta).with_suffix("").exists() for meta in after)
    retired = [meta for meta, _ in before.items() - after.items()]
    assert all(re.search("Support|Learning|JsonRuntime|Inspector|asmdef", meta) for meta in retired)
    assert before[str(Path("Assets/Brains/GuardKit/GuardKit.asmdef.meta"))] in after.values()


def test_a_folder_keeps_its_assembly_when_its_first_brain_moves_out(save, passes):
    def assemblies():
        return [json.loads(path.read_bytes())["name"] for path in sorted(Path().rglob("*.asmdef"))]

    save("ai/guard.tgen"), save("ai/orc.tgen", brain="Orc")
    passes("build ai --to unity -o Assets/One")
    Path("ai/guard.tgen").rename("guard.tgen")
    passes("build ai --to unity -o Assets/One")
    passes("build guard.tgen --to unity -o Assets/Two")
    assert assemblies() == ["Treegen.GuardKit", "Treegen.Guard2Kit"]
    assert len(set(guids().values())) == len(guids())


def test_twenty_brains_share_the_support_code(save, passes):
    for number in range(20):
        save(f"ai/{number}.tgen", brain=f"Npc{number}")
    passes("build ai --to unity -o Assets/Brains")
    assert len(list(Path().rglob("*.asmdef"))) == 1
    assert sum(path.read_bytes().count(b"\n") for path in Path().rglob("*.cs")) < 15_000
