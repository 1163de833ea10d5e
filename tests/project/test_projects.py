import json
import shutil
from pathlib import Path

import pytest

SETTINGS = 'rules = ["ai"]\nnamespace = "Game.AI"\n\n[build]\nunity = "Assets/Brains"\npython = "py"\n'
PART = "tree fight:\n    if near: flee\n"
USER = """brain Orc
include "../parts/fight.tgen"
input near: bool
action wait, flee
decide:
    fight
    wait
"""
TEST = 'test "flees":\n    given near = true\n    expect flee\n'


@pytest.fixture
def project(save):
    save("treegen.toml", SETTINGS), save("ai/guard.tgen")
    save("ai/parts/fight.tgen", PART), save("ai/orcs/orc.tgen", USER + TEST)


@pytest.mark.parametrize("in_unity", [False, True])
def test_a_new_project_builds_and_passes(passes, refuses, monkeypatch, in_unity):
    for folder in ["Assets", "ProjectSettings"] * in_unity:
        Path("游戏", folder).mkdir(parents=True)
    passes("init 游戏")
    refuses("init 游戏")
    monkeypatch.chdir("游戏")
    for command in ("build", "build --check", "check", "test", "fmt --check", "verify --to python"):
        passes(command)
    assert Path("Assets/Brains/GuardKit" if in_unity else "built/guard.py").exists()


def test_commands_find_the_project_from_any_folder_in_it(project, passes, monkeypatch):
    monkeypatch.chdir("ai/parts")
    assert "wrote ../../py/orc.py" in passes("build")
    assert "namespace Game.AI" in Path("../../Assets/Brains/GuardKit/Core/GuardBrain.cs").read_text("utf-8")
    assert passes("check").count("Checked 2 rules") == 2
    assert "1 of 1 test passed" in passes("test")
    assert passes("verify --to python").count("No difference") == 2
    for command in ("build ../guard.tgen", "build --to python", "build .. --to unity"):
        assert passes(command) == "up to date\n"


@pytest.mark.parametrize("command", ["build", "build --watch", "check", "test", "verify", "fmt"])
def test_no_project(refuses, command):
    assert "treegen init" in refuses(command)


@pytest.mark.parametrize(
    "change",
    [
        lambda: Path("ai/guard.tgen").unlink(),
        lambda: Path("ai/guard.tgen").rename("ai/orcs/sentry.tgen"),
        lambda: Path("treegen.toml").write_text(SETTINGS.replace('"ai"', '"ai/archer.tgen", "ai/orcs"')),
        lambda: Path("treegen.toml").write_text(SETTINGS.replace("Assets/Brains", "Assets/Other")),
        lambda: Path("treegen.toml").write_text(SETTINGS.replace("unity =", "csharp =")),
        lambda: Path("treegen.toml").write_text(SETTINGS.replace('python = "py"', "")),
    ],
    ids=["deleted", "moved", "unlisted", "another folder", "another target", "a target dropped"],
)
def test_after_a_change_the_files_are_those_of_a_first_build(
    project, save, passes, refuses, contents, change
):
    def files():
        return {name: text for name, text in contents().items() if text}

    save("ai/archer.tgen", brain="Archer")
    passes("build")
    change()
    refuses("build --check")
    passes("build")
    built = files()
    shutil.rmtree("Assets"), shutil.rmtree("py")
    passes("build")
    assert files() == built


def test_a_project_leaves_what_was_built_beside_its_own_files(project, save, passes):
    save("tools/bot.tgen", brain="Bot")
    passes("build tools/bot.tgen")
    passes("build")
    assert Path("py/bot.py").exists()


def test_a_folder_forgets_a_deleted_rule_file_with_no_project(save, passes):
    save("ai/guard.tgen"), save("ai/orc.tgen", brain="Orc")
    passes("build ai --to python -o out")
    Path("ai/orc.tgen").unlink()
    assert passes("build ai/guard.tgen --to python -o out") == "up to date\n"
    assert passes("build ai --to python -o out") == "removed out/orc.py\n"


@pytest.mark.parametrize("first_line", ["brian Guard", "# brain Guard", "brain Guard\nlet x = y"])
def test_a_broken_brain_stops_the_build_and_keeps_its_files(project, save, passes, refuses, first_line):
    passes("build")
    save("ai/guard.tgen", Path("ai/guard.tgen").read_text().replace("brain Guard", first_line))
    assert "ai/guard.tgen:" in refuses("build")
    assert "ai/guard.tgen:" in refuses("check")


def test_a_mistake_in_a_shared_file_is_reported_once(project, save, refuses):
    save("ai/orcs/troll.tgen", USER.replace("Orc", "Troll"))
    save("ai/parts/fight.tgen", PART.replace("near", "naer"))
    assert refuses("build").count("error") == 1
    assert len(json.loads(refuses("check --format json"))["diagnostics"]) == 1


def test_an_included_file_is_checked_alone(project, save, passes, refuses):
    passes("check ai/parts/fight.tgen")
    save("ai/parts/fight.tgen", PART + "    if near: wait\n")
    assert "fight.tgen:3" in refuses("check ai/parts/fight.tgen")
    save("lone.tgen", "input near: bool\naction flee\n" + PART)
    passes("check lone.tgen")
    save("lone.tgen", "action flee\n" + PART)
    assert "lone.tgen:3" in refuses("check lone.tgen")
    assert "no 'brain' line" in refuses("build ai/parts/fight.tgen")


def test_one_failure_or_no_test_at_all_fails(project, save, refuses):
    assert "no test" in refuses("test ai/guard.tgen")
    save("ai/guard.tgen", Path("ai/guard.tgen").read_text() + TEST.replace("true", "false"))
    assert "1 of 2 tests passed" in refuses("test")


def test_hidden_folders_and_other_projects_are_not_searched(project, save, passes):
    save("ai/.backup/guard.tgen"), save("ai/demo/guard.tgen"), save("ai/demo/treegen.toml", "")
    save("ai/._guard.tgen", "\0")
    passes("build")


def test_verify_fails_where_a_target_of_the_project_cannot_run(project, refuses, monkeypatch):
    from treegen.verify import toolchain

    monkeypatch.setattr(toolchain, "find", toolchain.Toolchain)
    assert ".NET" in refuses("verify")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rules", "rule", "1:1: error: there is no setting 'rule'"),
        ("python", "pyton", "did you mean 'python'"),
        ('"py"', "3", "6:1: error: 'python' takes a path"),
        ('"py"', '"out\\brains"', "write it with /"),
        ('"py"', '"out\\py"', "paths with /"),
        ('"py"', "“py”", "6:10: error: this is not TOML"),
        ('"ai"', '"al"', "there is no file or folder 'al'"),
        ('["ai"]', "[]", "no .tgen file"),
        ('"Game.AI"', '"Game AI"', "not a C# namespace"),
        ('"py"', '"py"\nnamespace = "A"', "above [build]"),
        ("[build]", "[[build]]", "'build' is a table"),
        ('unity = "Assets/Brains"\npython = "py"', "", "no target is named"),
    ],
)
def test_mistakes_in_the_settings(project, save, refuses, old, new, message):
    save("treegen.toml", SETTINGS.replace(old, new))
    assert message in refuses("build")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(project, passes, encoding):
    passes("build")
    text = SETTINGS.replace('"Assets/Brains"', "'Assets\\Brains\\'").replace("\n", "\r\n")
    Path("treegen.toml").write_bytes(text.encode(encoding))
    assert passes("build") == "up to date\n"


def test_variants_share_a_part_that_decides(project, save, passes):
    save("ai/common.tgen", Path("ai/guard.tgen").read_text().replace("brain Guard", "param nerve: int = 1"))
    save("ai/guard.tgen", 'brain Guard\ninclude "common.tgen"\n')
    save("ai/boss.tgen", 'brain Boss\ninclude "common.tgen"\nparam nerve = 9\n')
    passes("build")
    passes("check ai/common.tgen")
    assert "Nerve = 9;" in Path("Assets/Brains/BossKit/Unity/BossTuning.cs").read_text("utf-8")
