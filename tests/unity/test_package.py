import json
import re
from dataclasses import replace

import pytest

from tests.strategies import random_brain
from tests.unity.kits import SAMPLES, compile_as_unity_does, program
from treegen.api.prediction import decide_rows
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.tables import read_table
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.json import to_json

USES_BOTH = """
using Game.System.Debug.Editor;
class Uses { object[] all = { new ScoutAgent(), new ScoutLearner(), new 守卫Agent(), new 守卫Learner() }; }
"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def guid(path):
    return re.search(r"(?m)^guid: ([0-9a-f]{32})$", path.read_text())[1]


@pytest.fixture
def build(cli, tmp_path):
    (tmp_path / "守卫.tgen").write_text("brain 守卫\nreturns float\ndecide: return 1\n", "utf-8")

    def run(rules, folder, *options):
        result = cli("build", rules, "--to", "unity", "-o", folder, *options)
        assert result.exit_code == 0, result.output

    return run


@pytest.mark.parametrize("folders", [("One", "One"), ("One", "Two")], ids=["one folder", "two folders"])
def test_two_brains_live_in_one_project(build, toolchain, tmp_path, folders):
    assets = tmp_path / "Assets"
    for options in ([], ["--check"]):
        for rules, folder in zip([SAMPLES / "scout.tgen", "守卫.tgen"], folders, strict=True):
            build(rules, assets / folder, "--namespace", "Game.System.Debug.Editor", *options)

    metas = set(assets.rglob("*.meta"))
    assert metas == {path.with_name(f"{path.name}.meta") for path in set(assets.glob("*/**/[!.]*")) - metas}
    assert len(set(map(guid, metas))) == len(metas)
    packages = {json.loads(path.read_text("utf-8"))["name"] for path in assets.glob("*/package.json")}
    assert len(packages) == len(set(folders))
    assert all(re.fullmatch(r"com\.treegen\.[a-z0-9_-]+", name) for name in packages)

    (assets / "Uses.cs").write_text(USES_BOTH, "utf-8")
    assert len(compile_as_unity_does(toolchain, assets)) == len(set(folders))


def test_building_again_changes_nothing_and_spares_the_users_files(build, tmp_path):
    kit = tmp_path / "kit"
    build(SAMPLES / "scout.tgen", kit)
    for name in ("package.json", "Mine.cs", "ScoutKit/Unity/ScoutAgent.cs.meta"):
        (kit / name).write_text("the user's")
    before = contents(kit)
    build(SAMPLES / "scout.tgen", kit)
    assert contents(kit) == before


def test_guids_never_change(build, tmp_path):
    (tmp_path / "other.tgen").write_text("brain Scout\naction rest\ndecide: rest\n")
    for rules, folder in ((SAMPLES / "scout.tgen", "a"), ("other.tgen", "b")):
        build(rules, folder, "--namespace", folder)
        guids = [
            guid(tmp_path / f"{folder}/ScoutKit/Unity/Scout{role}.cs.meta") for role in ("Agent", "Tuning")
        ]
        assert guids == ["73193976d90793162a46783ec363dc24", "45c8c7375250f97a955ad22bb1d517b6"]


def test_kits_of_random_brains_with_awkward_names(toolchain, tmp_path):
    drawn = [replace(random_brain(seed), name=f"Npc{seed}") for seed in range(8)]
    brains = [*drawn, parse("brain Bare\naction rest\ndecide: rest\n"), load_ir(SAMPLES / "scout.tgen")]
    paths = [tmp_path / f"{CSharpNames(brain).stem}.json" for brain in brains]
    for brain, path in zip(brains, paths, strict=True):
        path.write_text(to_json(brain), "utf-8")
    game = program(toolchain, tmp_path, brains, SAMPLES.parent / "Exercise.cs", engine=True)
    lines = toolchain.run(game, toolchain.runtimes[-1], paths).splitlines()
    rules = [list(map(int, line.split()[:-1])) for line in lines if line.endswith("rules")]
    for brain, path, played in zip(brains, paths, rules, strict=True):
        (recording,) = path.with_suffix("").glob("Recordings/*.csv")
        decisions, _ = decide_rows(brain, read_table(recording, brain=brain), 0)
        assert decisions.rule.tolist() == played
        learned = load_ir(path.with_suffix(".tgen"))
        assert learned.numbers == brain.numbers
        assert [(each.name, each.type) for each in learned.inputs] == [(i.name, i.type) for i in brain.inputs]
