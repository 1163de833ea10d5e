import json
import subprocess
import sys
from pathlib import Path
from threading import Event

import pytest

from treegen.check.check import check
from treegen.check.proving import solver
from treegen.check.proving.circuit import Circuit
from treegen.check.proving.terms import Bounds
from treegen.language import parse

PATIENT = 3600  # seconds, so that no answer depends on the speed of the machine
HEAD = """brain Npc
enum Noise: quiet, steps, shot = 7
input hp: float in 0..100
input x: float
input y: float
input range: float?
input ammo: int
input near: bool
input noise: Noise
param limit: float in 0..50 = 25
action idle
action flee
action hide
action wind_up
action strike
"""


def rules(*lines, extra=""):
    return HEAD + "decide:\n" + "".join(f"    {line}\n" for line in (*lines, "idle")) + extra + "\n"


def findings(code, *lines, extra=""):
    return [each for each in check(parse(rules(*lines, extra=extra)), PATIENT).findings if each.code == code]


def verdict(claim, *lines):
    [result] = check(parse(rules(*lines, extra=claim)), PATIENT).claims
    return result


FIRST = HEAD.count("\n") + 2  # the line of the first rule


@pytest.mark.parametrize(
    ("lines", "shadows"),
    [
        (["if hp < 50: flee", "if near: strike", "if hp < 25: hide"], [0]),
        (["if hp < 50: flee", "if ammo > 3: strike", "if near: strike", "if hp < 9 or near: hide"], [0, 2]),
        (["if hp < 50: keep", "elif hp < 25: hide"], [0]),
        (["if ammo < 1: flee", "if ammo <= 0.5: hide"], [0]),
        (["if x <= 0.3: flee", "if x < 0.30000004: hide"], [0]),
        (["if x + y > 10: flee", "if x > 6 and y > 6: hide"], [0]),
        (["if hp < limit: flee", "if hp < 10 and limit > 20: hide"], [0]),
        (["if hp / 100 < 0.5: flee", "if hp < 40: hide"], [0]),
        (["if x > y: flee", "if x - y > 0: hide"], [0]),
        (["if noise != shot: flee", "if noise == steps: hide"], [0]),
        (["if hp > 100: hide"], []),
        (["if x > 1 and x < 1.0000001: hide"], []),
        (["if x + 1 < x: hide"], []),
        (["if current == hide: hide"], []),
        (["if near: flee", "if current == flee and since(flee) > 2 and elapsed < 1: hide"], []),
    ],
)
def test_a_dead_rule_is_reported_with_what_shadows_it(lines, shadows):
    dead = [each for each in findings("dead-rule", *lines) if "(hide)" in each.diagnostic.message]
    assert [each.diagnostic.span.line for each in dead] == [FIRST + len(lines) - 1]
    assert ("shadowed" in dead[0].diagnostic.message) == bool(shadows)
    if shadows:
        assert [span.line - FIRST for span, _ in dead[0].related] == shadows


@pytest.mark.parametrize(
    "lines",
    [
        ["if range < 5: flee", "if range >= 5: strike", "if near: hide"],
        ["if x - y < 5: flee", "if x - y >= 5: strike", "if near: hide"],
        ["if hp / hp > 0: flee", "if near: hide"],
        ["if x + 1 == x and x < 1e30 and x > 0: hide"],
        ["if hp < limit: flee", "if hp < 10: hide"],
        ["if hp < 50: keep", "if hp < 25: hide"],
        ["if x > 1 and x < 1.0000002: hide"],
        ["if ammo * 3 + 1 == 1234567: hide"],
        ["if ammo * 1.0 == 16777216 and ammo > 16777216: hide"],
    ],
)
def test_unknowns_rounding_params_and_first_decisions_keep_a_rule_alive(lines):
    report = check(parse(rules(*lines)), PATIENT)
    assert [each for each in report.findings if each.code != "unused"] == []


def test_a_rule_in_a_shared_tree_names_the_shadow_of_each_call():
    lines = ["if near:", "    if hp < 50: flee", "    cover", "if hp < 30: strike", "cover"]
    [dead] = findings("dead-rule", *lines, extra="tree cover:\n    if hp < 20: hide")
    assert sorted(span.line - FIRST for span, _ in dead.related) == [1, 3]


def test_samples_alone_reach_a_rule_that_needs_an_old_action():
    cooldowns = [f"if since({action}) < 9 and near: {action}" for action in ("hide", "wind_up", "strike")]
    lines = ["if ammo > 0: flee", "if current == flee and since(flee) > 60: strike", *cooldowns]
    found = check(parse(rules(*lines)), 0).findings
    assert [each for each in found if each.code != "unused"] == []


def test_one_shadow_is_found_among_many_rules():
    lines = [f"if ammo == {n} and x + y > {n}: flee" for n in range(200)] + [
        "if ammo == 77 and x > 50 and y > 50: hide"
    ]
    [dead] = findings("dead-rule", *lines)
    assert [span.line - FIRST for span, _ in dead.related] == [77]


def test_conditions_that_never_vary_are_warned_of():
    lines = [
        "if hp <= 100 and near: flee",
        "if ammo < 5:",
        "    if ammo < 9: hide",
        "    if ammo > 7: strike",
    ]
    assert [each.diagnostic.message for each in findings("constant-condition", *lines)] == [
        "'hp <= 100' is always true",
        "'ammo < 9' is always true here",
    ]


def test_a_part_or_a_let_that_never_varies_is_warned_of_once():
    lines = ["if (x < 1 and x > 2) or near: flee", "if odd or y > 0: hide", "if hp > 100: strike"]
    found = findings(
        "constant-condition", *lines, extra="let odd = noise == quiet and noise == shot and near"
    )
    assert [each.diagnostic.message for each in found] == [
        "'x < 1 and x > 2' is always false",
        "'noise == quiet and noise == shot and near' is always false",
    ]


def test_a_shadowed_call_of_a_tree_that_is_in_use_is_warned_of(cli):
    lines = ["if hp < 50: flee", "if hp < 25: cover", "if near: cover"]
    Path("npc.tgen").write_text(rules(*lines, extra="tree cover:\n    hide"))
    result = cli("check", "npc.tgen", "--timeout", PATIENT)
    assert result.exit_code == 0
    assert f"warning: this call of cover is never reached: it is shadowed by line {FIRST}\n" in result.stdout
    assert "Checked 3 rules: 1 warning." in result.stdout


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            ["if x < 5:", "    if x > 7: hide"],
            f"the condition at line {FIRST + 1} is always false, given line {FIRST}",
        ),
        (["if current is unknown: keep"], f"there is no earlier decision to keep, given line {FIRST}"),
    ],
)
def test_a_rule_that_its_own_conditions_rule_out_says_which(lines, cause):
    [dead] = findings("dead-rule", *lines)
    assert dead.diagnostic.message.endswith(cause)


COMMITTED = ["if current == strike and elapsed < 1: keep", "if ammo > 0: strike"]
WIND_UP = [
    "if current == wind_up and elapsed < 1: keep",
    "if current == wind_up: strike",
    "if since(strike) > 5: wind_up",
]


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("never strike when ammo == 0", ["if ammo > 0: strike"]),
        ("never flee when hp >= 50", ["if hp < limit: flee"]),
        ("never strike when range is unknown", ["if range < 5: strike"]),
        ("never strike when ammo == 0 and elapsed >= 1", COMMITTED),
        ("never strike when since(strike) < 5", WIND_UP),
        ("never hide", ["if current == hide: keep", "if since(hide) < 3: hide"]),
        ("never hide when current is unknown", ["if elapsed > 1: hide"]),
        ("never flee", ["if hp > 1.4 and hp < 1.5 and hp * hp == 2: flee"]),
        ("never flee when ammo == 0", ["if hp / ammo < 0.25: flee"]),
        ("never flee when hp * 2 > 120", ["if hp + limit < 60: flee"]),
    ],
)
def test_a_true_claim_is_proved(claim, lines):
    assert verdict(claim, *lines).status == "proved"


@pytest.mark.parametrize(
    ("claim", "lines", "decisions"),
    [
        ("never strike when ammo == 0", COMMITTED, 2),
        ("never flee when hp >= 30", ["if hp < limit: flee"], 1),
        ("never strike when not range <= 5", ["if not range > 5: strike"], 1),
        ("never strike when since(strike) < 7", WIND_UP, 4),
        ("never flee when hp == 0", ["if 1 / hp < 0.25: flee"], 1),
        ("never hide when x <= y", ["if x >= y + 1: hide"], 1),
        ("never hide", ["if elapsed > 1e38: hide"], 2),
        ("never hide when ammo == 31337", ["if ammo > 5 and x == 0.1234 and current == idle: hide"], 2),
        (
            "never hide",
            ["if ammo * 7 == 86415 and near: flee", "if since(flee) == 2.75 and current != flee: hide"],
            3,
        ),
    ],
)
def test_a_broken_claim_comes_with_a_test_that_shows_it(cli, claim, lines, decisions):
    result = verdict(claim, *lines)
    steps = result.example.lines()
    assert len(result.example.turns) == decisions
    assert steps[-1] == f"expect {result.claim.action}"
    Path("npc.tgen").write_text(rules(*lines, extra="\n    ".join(['test "found":', *steps])))
    assert cli("test", "npc.tgen").exit_code == 0


def test_an_example_leaves_params_at_their_defaults_if_it_can():
    example = verdict("never hide", "if hp < limit: flee", "if near: hide").example
    assert example.turns[0].given.keys() == {"hp", "near"}


@pytest.mark.parametrize("arms", [("1: hide", "200: flee"), ("1e8: flee", "1: hide", "1e8: strike")])
def test_an_example_that_needs_luck_names_its_seed(arms):
    example = verdict("never hide", "choose:", *("    " + arm for arm in arms)).example
    assert example.lines()[0] == f"# with the random seed {example.seed}"


def test_out_of_time_is_not_proved(cli):
    Path("npc.tgen").write_text(rules("if x + y > 10: flee", extra="never flee when x < 4 and y < 4"))
    hurried, patient = (cli("check", "npc.tgen", "--timeout", seconds) for seconds in (0, PATIENT))
    assert (hurried.exit_code, patient.exit_code) == (1, 0)
    assert "not proved: never flee" in hurried.stdout
    assert ": proved: never flee" in patient.stdout


def test_a_solver_that_overruns_is_left_behind(monkeypatch):
    released = Event()
    monkeypatch.setattr(solver, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(solver._Session, "check", lambda *_: released.wait() and solver.Answer())
    circuit = Circuit()
    literal = circuit.at_most(circuit.variable(Bounds(0, 9)), 5)
    answer = solver.Solver(circuit).ask([literal], solver.Precision.REALS, solver.Deadline(0.05))
    released.set()
    assert answer == solver.Answer()


def test_ctrl_c_and_exit_do_not_wait_for_the_solver(tmp_path):
    """The stand-in for z3's search never ends, and asks for Ctrl-C once it has begun."""
    (tmp_path / "npc.tgen").write_text(rules("if x + y > 10: flee", extra="never flee when x < 4 and y < 4"))
    script = """
import _thread, signal, threading
from treegen.check.proving import solver
from treegen.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
check = solver._Session.check
def endless(*arguments):
    if threading.current_thread() is threading.main_thread():
        return check(*arguments)
    _thread.interrupt_main()
    threading.Event().wait()
solver._Session.check = endless
main()
"""
    command = [sys.executable, "-c", script, "check", tmp_path / "npc.tgen", "--timeout", str(PATIENT)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.strip()) == (1, "Aborted!")


def test_unused_declarations_fail_nothing_and_assumptions_are_stated(cli):
    Path("npc.tgen").write_text(rules("if hp < 5: flee", extra="tree spare:\n    hide"))
    result = cli("check", "npc.tgen")
    assert result.exit_code == 0
    for unused in ("input 'ammo'", "param 'limit'", "action 'strike'", "tree 'spare'"):
        assert f"notice: unused {unused}" in result.stderr
    assert "the declared ranges hold (hp in 0..100)" in result.stdout


def test_json_holds_findings_claims_and_parse_errors(cli):
    Path("npc.tgen").write_text(rules("if hp < 50: flee", "if hp < 25: hide", extra="never flee when near"))
    Path("bad.tgen").write_text(rules("if hpp < 50: flee"))
    results = [cli("check", file, "--format", "json") for file in ("npc.tgen", "bad.tgen", "none.tgen")]
    assert [result.exit_code for result in results] == [1, 1, 1]
    good, bad, missing = (json.loads(result.stdout) for result in results)
    [dead] = [each for each in good["diagnostics"] if each["code"] == "dead-rule"]
    assert (dead["file"], dead["line"], dead["related"][0]["line"]) == ("npc.tgen", FIRST + 1, FIRST)
    assert good["claims"][0]["example"]["timeline"][0]["given"]["near"] == "true"
    assert [(each["code"], each["line"], each["column"]) for each in bad["diagnostics"]] == [
        ("invalid", FIRST, 8)
    ]
    assert "cannot read" in missing["diagnostics"][0]["message"]


def test_shared_lets_and_trees_are_not_inlined():
    lets = ["let c0 = hp < 50", *(f"let c{n} = c{n - 1} and (c{n - 1} or near)" for n in range(1, 1500))]
    trees = [
        "tree t0:\n    if c1499: flee",
        *(f"tree t{n}:\n    t{n - 1}\n    t{n - 1}" for n in range(1, 100)),
    ]
    [dead] = findings("dead-rule", "t99", "if hp < 25: hide", extra="\n".join(lets + trees))
    assert "(hide)" in dead.diagnostic.message


def test_the_deepest_brain_is_checked():
    lines = [f"{' ' * depth}if x > {depth}:" for depth in range(126)] + [
        " " * 126 + "if " + "-(" * 45 + "x" + ")" * 45 + " > 0: hide"
    ]
    assert len(findings("dead-rule", *lines)) == 1


def test_z3_is_loaded_only_when_samples_leave_a_question(tmp_path):
    (tmp_path / "npc.tgen").write_text(rules("if hp < 50: flee"))
    command = [sys.executable, "-X", "importtime", "-m", "treegen", "check", tmp_path / "npc.tgen"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert " z3" not in imports
