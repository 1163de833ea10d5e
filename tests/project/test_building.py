import errno
import os
import subprocess
import sys

import pytest

import treegen
from treegen.project.files import write_files

RULES = "brain Guard\ninput near: bool\naction wait, talk\ndecide:\n    if near: talk\n    wait\n"


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "guard.tgen").write_text(RULES)
    return tmp_path / "guard.tgen"


def test_build_writes_only_what_changed_and_check_sees_stale_files(cli, rules, tmp_path):
    build = ("build", rules, "--to", "python,csharp,json", "-o", "out")
    assert cli(*build, "--check").exit_code == 1
    assert not (tmp_path / "out").exists()
    assert cli(*build).exit_code == 0
    assert {"guard.py", "GuardBrain.cs", "guard.json"} <= set(os.listdir("out"))
    assert cli(*build).stderr == "up to date\n"
    assert cli(*build, "--check").exit_code == 0
    rules.write_text(RULES.replace("if near", "if not near"))
    stale = cli(*build, "--check")
    assert stale.exit_code == 1
    assert "guard.py: stale" in stale.stdout


def test_a_unity_kits_meta_files_are_counted_and_not_listed(cli, rules, tmp_path):
    build = ("build", rules, "--to", "unity", "-o", "out")
    *listed, last = cli(*build).stderr.splitlines()
    metas = list(tmp_path.rglob("*.meta"))
    assert last == f"wrote {len(metas)} .meta files"
    assert len(listed) + len(metas) == sum(path.is_file() for path in tmp_path.glob("out/**/[!.]*"))
    metas[0].unlink()
    assert cli(*build).stderr == "wrote 1 .meta file\n"


def test_output_does_not_depend_on_how_the_rules_are_named(cli, rules):
    cli("build", rules, "--to", "python,csharp,json")
    assert cli("build", "guard.tgen", "--to", "python,csharp,json", "--check").exit_code == 0


def test_build_refuses_a_file_of_the_users_and_then_writes_nothing(cli, rules, tmp_path):
    (tmp_path / "GuardBrain.cs").write_text("// mine")
    refused = cli("build", rules, "--to", "python,csharp")
    assert refused.exit_code == 1
    assert "--force" in refused.stderr
    assert sorted(os.listdir()) == ["GuardBrain.cs", "guard.tgen"]
    assert (tmp_path / "GuardBrain.cs").read_text() == "// mine"
    assert cli("build", rules, "--to", "python,csharp", "--force").exit_code == 0


@pytest.mark.parametrize("target", ["python", "csharp", "json"])
def test_a_copy_with_the_same_brain_name_does_not_take_the_output_over(cli, rules, tmp_path, target):
    def build(file, *options):
        return cli("build", file, "--to", target, "-o", "out", *options)

    (tmp_path / "boss.tgen").write_text(RULES.replace("if near", "if not near"))
    build(rules)
    refused = build("boss.tgen")
    assert refused.exit_code == 1
    assert "built from guard.tgen" in refused.stderr
    assert build(rules, "--check").exit_code == 0
    assert build("boss.tgen", "--force").exit_code == 0
    (tmp_path / "boss.tgen").write_text(RULES.replace("Guard", "Boss"))
    assert build(rules).exit_code == 0
    assert build(rules.rename(tmp_path / "sentry.tgen")).exit_code == 0


def test_json_builds_the_same_files_as_its_rules(cli, rules, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/more.tgen").write_text("## Why.\ntree more:\n    if near: wait  # a note\n")
    rules.write_text('include "parts/more.tgen"\n' + RULES.replace("decide:", "decide:\n    more"))
    cli("build", rules, "--to", "python,csharp,json", "-o", "out")
    assert "parts/more.tgen:3: a note" in (tmp_path / "out/guard.py").read_text()
    assert cli("build", "out/guard.json", "--to", "python,csharp,json").stderr == "up to date\n"


@pytest.mark.parametrize("name", ["Con", "Package"])
def test_no_output_is_named_like_a_device_or_a_manifest(tmp_path, name):
    written = treegen.parse(RULES.replace("Guard", name)).build("python,json", tmp_path)
    assert [path.stem for path in written[:2]] == [f"{name.lower()}_brain"] * 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("guard.tgen", "--to", "pyton"), 2, "did you mean 'python'"),
        (("guard.tgen",), 2, "--to"),
        (("gone.tgen", "--to", "python"), 1, "gone.tgen: error: cannot read"),
        (("guard.tgen", "--to", "python", "-o", "guard.tgen"), 1, "cannot write"),
    ],
)
def test_exit_statuses(cli, rules, arguments, status, message):
    result = cli("build", *arguments)
    assert result.exit_code == status
    assert message in result.stderr


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_mishap_on_the_second_file_leaves_both_as_they_were(tmp_path, monkeypatch, mishap):
    files = [tmp_path / "a", tmp_path / "b"]
    write_files(dict.fromkeys(files, "old"))
    outcomes = [None, mishap]

    def fsync(_):
        if outcome := outcomes.pop(0):
            raise outcome

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((treegen.TreegenError, KeyboardInterrupt)):
        write_files(dict.fromkeys(files, "new"))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(files, "old")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(treegen.TreegenError, match="not an ordinary file"):
        write_files({tmp_path / "pipe": "text"})
    assert (tmp_path / "pipe").is_fifo()


def test_build_loads_no_heavy_library(rules):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "treegen",
        "build",
        rules,
        "--to",
        "python,csharp,json",
    ]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "lark" in loaded
    assert not loaded & {"numpy", "polars", "z3"}


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize(
    ("link", "command"),
    [
        ("guard.py", "build guard.tgen --to python"),
        ("guard.py", "build guard.tgen --to python --check"),
        ("out", "build guard.tgen --to unity -o out"),
        (".treegen-built", "build guard.tgen --to python"),
        ("loop.tgen", "build loop.tgen --to python"),
        ("loop.tgen", "fmt ."),
        ("guard.svg", "show guard.tgen -o guard.svg"),
        ("out.tgen", "train rows.csv --target y -o out.tgen --to python"),
        ("out.json", "train rows.csv --target y --report out.json"),
        ("out", "init out"),
    ],
)
def test_a_loop_of_links_gets_a_message(cli, rules, tmp_path, link, command):
    (tmp_path / "rows.csv").write_text("x,y\n1,a\n2,b\n")
    os.symlink(link, link)
    result = cli(*command.split())
    assert result.exit_code == 1
    assert link in result.output
    assert os.path.islink(link)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux takes file names in the locale's encoding")
@pytest.mark.parametrize("utf8_mode", ["0", "1"])
@pytest.mark.parametrize("name", ["守卫".encode(), "守卫".encode("gbk")], ids=["utf-8", "gbk"])
@pytest.mark.parametrize("brain", ["Guard", "守卫"])
def test_chinese_file_names_in_the_c_locale(tmp_path, utf8_mode, name, brain):
    with open(os.fsencode(tmp_path) + b"/" + name + b".tgen", "w", encoding="utf-8") as file:
        file.write(RULES.replace("Guard", brain))
    command = [sys.executable, "-m", "treegen", "build", tmp_path, "--to", "python,json"]
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": utf8_mode}
    first = subprocess.run(command, env=environment, capture_output=True)
    assert b"Traceback" not in first.stderr
    if first.returncode:
        assert (utf8_mode, name) != ("1", "守卫".encode())
        assert b"is not text in this system's encoding" in first.stderr
        assert len(os.listdir(tmp_path)) == 1
    else:
        assert subprocess.run(command, env=environment, capture_output=True).stderr == b"up to date\n"
