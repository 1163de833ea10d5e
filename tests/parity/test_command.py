import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from treegen import targets
from treegen.verify import installing
from treegen.verify import toolchain as tools
from treegen.verify.probes import make_probes
from treegen.verify.runners import RUNNERS

RULES = """brain Npc
input hp: float
input ammo: int
action flee
action fight
decide:
    if hp < 30: flee
    if hp < 10: fight
    fight
"""


def toolchain_runs(toolchain, runner):
    return len(toolchain.runtimes if runner.runtimes == tools.RUNTIMES else runner.runtimes)


@pytest.fixture(autouse=True)
def rules(cli, monkeypatch):
    monkeypatch.setattr("treegen.cli.verify.make_probes", partial(make_probes, random_rows=300))
    Path("npc.tgen").write_text(RULES)


@pytest.fixture
def bare_machine(monkeypatch):
    monkeypatch.setattr(tools, "find", tools.Toolchain)
    monkeypatch.setattr(tools, "_programs", lambda tool: iter(()))
    monkeypatch.setattr("treegen.verify.runners.lua.find_spec", lambda name: None)
    monkeypatch.setattr(installing, "install", lambda tool: pytest.fail("nobody asked for a download"))


def test_every_target_is_run_and_the_unreached_rule_is_named(cli, toolchain):
    result = cli("verify", "npc.tgen")
    assert result.exit_code == 0
    assert result.stdout.count("agrees") == sum(toolchain_runs(toolchain, runner) for runner in RUNNERS)
    assert "reaching 2 of 3 rules" in result.stdout
    assert "Not reached, so not compared: rule 2 (npc.tgen:8)" in result.stdout
    assert [path.name for path in Path().iterdir()] == ["npc.tgen"]


def test_a_target_that_cannot_run_is_never_called_agreement(cli, bare_machine):
    result = cli("verify", "npc.tgen")
    assert result.exit_code == 0
    assert (
        result.stdout.count("agrees") == 1
        and result.stdout.count("NOT RUN") == sum(len(each.runtimes) for each in RUNNERS) - 1
    )
    assert "no .NET SDK was found" in result.stdout and "no Node was found" in result.stdout
    assert "NOT verified" in result.stdout and "No difference" not in result.stdout
    assert "--install" in result.stderr


def test_a_target_that_was_asked_for_must_run(cli, bare_machine):
    assert cli("verify", "npc.tgen", "--to", "python").exit_code == 0
    assert cli("verify", "npc.tgen", "--to", "python,csharp").exit_code == 1


def test_dotnet_alone_is_enough_for_csharp(cli, toolchain, monkeypatch):
    monkeypatch.setattr(tools, "find", lambda: replace(toolchain, mono=None))
    result = cli("verify", "npc.tgen", "--to", "csharp")
    assert result.exit_code == 0
    assert result.stdout.count("agrees") == 1 and result.stdout.count("NOT RUN: no Mono") == 2


def test_install_fetches_only_what_the_targets_lack(cli, toolchain, monkeypatch):
    asked = []
    monkeypatch.setattr(tools, "find", lambda: replace(toolchain, sdk=None, node=None))
    monkeypatch.setattr(installing, "install", asked.append)
    cli("verify", "npc.tgen", "--install", "--to", "python,csharp")
    assert [tool for tool in asked if tool != "mono"] == ["dotnet"]


def test_a_recorded_row_that_differs_is_located(cli, monkeypatch):
    sound = targets.render
    fault = "\n_sound = decide\ndecide = lambda hp, ammo: _sound(0 if hp == 77.125 else hp, ammo)\n"
    monkeypatch.setattr(
        targets, "render", lambda *a: {name: text + fault for name, text in sound(*a).items()}
    )
    Path("play.csv").write_text("hp,ammo\n50,1\n77.125,2\n")
    assert cli("verify", "npc.tgen", "--to", "python").exit_code == 0
    result = cli("verify", "npc.tgen", "play.csv", "--to", "python")
    assert result.exit_code == 1
    assert "DIFFERS in 1 decision" in result.stdout
    assert "at play.csv:3\n  given hp = 77.125\n" in result.stdout
    assert "reference: fight by rule 3 (npc.tgen:9)" in result.stdout
    assert "generated: flee by rule 1 (npc.tgen:7)" in result.stdout


def test_recorded_lists_are_compared_and_shown(cli, monkeypatch):
    Path("npc.tgen").write_text(
        "brain Npc\nrecord Unit:\n  id: int\ninput foes: Unit[2]\nstate seen: int = 0\naction go\n"
        "decide: go then seen = sum(f.id for f in foes)\n"
    )
    sound = targets.render
    fault = (
        "\n_sound = decide\ndecide = lambda foes, **more: _sound([f for f in foes if f.id != 7654], **more)\n"
    )
    monkeypatch.setattr(
        targets, "render", lambda *a: {name: text + fault for name, text in sound(*a).items()}
    )
    Path("play.jsonl").write_text('{"foes": []}\n{"foes": [{"id": 1}, {"id": 2}, {"id": 7654}]}\n')
    result = cli("verify", "npc.tgen", "play.jsonl", "--to", "python")
    assert "DIFFERS in 1 decision" in result.stdout
    assert "given foes = [(id = 1), (id = 2), (id = 7654)], dt = 0" in result.stdout
    assert (
        "reference: go then seen = 7657" in result.stdout and "generated: go then seen = 3" in result.stdout
    )


def test_each_target_starts_from_a_recorded_memory(cli, toolchain):
    Path("npc.tgen").write_text(
        "brain Npc\nenum Side: left, right\nstate gold: int = 0\n"
        "action go(side: Side, speed: float), rest, win\n"
        "decide:\n  if gold * gold == 152399025 and elapsed * since(win) == 77.5 and streak == 4321:\n"
        "    if current == go: keep\n    choose every 9:\n      1e-30: win\n      1: rest\n  rest\n"
    )
    held = {"seed": 7, "gold": 12345, "elapsed": 2.5, "since_win": 31, "streak": 4321, "choice_1": "arm win"}
    moving = held | {"current": "go", "last_side": "right", "last_speed": 1.5, "gone": 1}
    rows = [
        {"_run": 1, "_dt": 0, "_memory": json.dumps(each)} for each in (held | {"current": "rest"}, moving)
    ]
    Path("play.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert "reaching 1 of 4 rules" in cli("verify", "npc.tgen", "--to", "python").stdout
    result = cli("verify", "npc.tgen", "play.jsonl")
    assert result.exit_code == 0 and "reaching 3 of 4 rules" in result.stdout, result.output


def test_a_target_of_the_project_that_has_no_runner_fails(cli, monkeypatch):
    monkeypatch.setattr("treegen.cli.verify.RUNNERS", [each for each in RUNNERS if each.target == "python"])
    Path("treegen.toml").write_text('rules = ["npc.tgen"]\n[build]\npython = "a"\njson = "b"\n')
    result = cli("verify")
    assert result.exit_code == 1 and "cannot run the json target" in result.stderr


def test_rows_that_no_game_could_pass_are_counted_out(cli):
    Path("npc.tgen").write_text(RULES.replace("hp < 10", "ammo < 10"))
    Path("play.csv").write_text("hp,ammo\n50,\n,2\n")
    result = cli("verify", "npc.tgen", "play.csv", "--to", "python")
    assert result.exit_code == 0
    assert "left out 1 row " in result.stderr


def test_a_table_past_the_limit_is_refused(cli, monkeypatch):
    monkeypatch.setattr("treegen.cli.verify._MOST_RECORDED_VALUES", 10)
    Path("play.csv").write_text("hp,ammo\n1,1\n2,2\n3,3\n")
    result = cli("verify", "npc.tgen", "play.csv")
    assert result.exit_code == 1 and "at most 2 rows" in result.stderr


def test_behaviour_json_can_be_verified(cli):
    cli("build", "npc.tgen", "--to", "json", "-o", ".")
    assert "No difference" in cli("verify", "npc.json", "--to", "python").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["gone.tgen"], 1, "gone.tgen"),
        (["npc.tgen", "gone.csv"], 1, "gone.csv"),
        (["npc.tgen", "--to", "c"], 2, "--to"),
    ],
)
def test_bad_input_gets_a_message(cli, arguments, status, message):
    result = cli("verify", *arguments)
    assert result.exit_code == status and message in result.stderr
