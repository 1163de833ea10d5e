"""`check` and `diff` on states, lists, utility and sequences."""

import subprocess
import sys
from pathlib import Path

import pytest

from treegen.check.check import check
from treegen.check.claims import settle_claim
from treegen.check.diff import compare
from treegen.check.proving import execution
from treegen.check.proving.prover import Prover
from treegen.check.proving.world import World, planned
from treegen.check.testing import run_tests
from treegen.language import parse

PATIENT = 3600  # seconds, so that no answer depends on the speed of the machine
HEAD = """brain Boss
enum Phase: calm, angry, dying
record Unit:
    id: int
    hp: float in 0..1
    range: float? in 0..100
input allies: Unit[4]
input hp: int in 1..440
input max_hp: int in 1..440
input hit: bool
input ally: int?
input seen: bool?
input mood: Phase?
param limit: float in 0..1 = 0.3
state phase: Phase = calm
state rages: int = 0
state hits: int = 0
state heat: float in 0..1 = 0
action idle, rage, flee, heal(target: int), shout(loud: bool), pose(like: Phase)
let share(a: int, b: int) = a / b
"""
FIRST = HEAD.count("\n") + 2  # the line of the first rule
PHASES = [
    "if phase == calm and hp < 50: rage then phase = angry, rages = rages + 1",
    "if phase == angry and hp < 10: flee then phase = dying",
]
COUNTING = ["if hits >= 30: rage then hits = 0", "if hit: flee then hits = hits + 1"]
WEAKEST = ["pick a in allies where a.hp < limit lowest a.hp: heal(target: a.id)"]
COMBO = ["sequence:", "    once: rage", "    until hit: flee"]
UTILITY = ["best:", "    1 - hp / 440: flee", "    0.5 when hit: rage", "    0.25: idle"]


def rules(*lines, extra="", head=HEAD):
    return head + "decide:\n" + "".join(f"    {line}\n" for line in (*lines, "idle")) + extra + "\n"


def findings(*lines, extra=""):
    return [
        each for each in check(parse(rules(*lines, extra=extra)), PATIENT).findings if each.code != "unused"
    ]


def verdict(claim, *lines, head=HEAD, seconds=PATIENT):
    [result] = check(parse(rules(*lines, extra=claim, head=head)), seconds).claims
    return result


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("never rage when rages >= 1", PHASES),
        ("never flee when rages != 1", PHASES),
        ("never idle when rages > 1", PHASES),
        ("never idle when hits > 29", COUNTING),
        ("never rage when hits > 30", COUNTING),
        ("never flee when hits % 2 == 1", ["if hits < 9: flee then hits = hits + 2"]),
        ("never idle when streak > 2 and current == rage", ["if streak < 2 or current != rage: rage"]),
        (
            "never flee when heat > 0.6",
            ["if heat > 0.5: rage then heat = 0", "if hit: flee then heat = heat + dt"],
        ),
        ("never flee when hit", ["if since(hit) > 2: flee"]),
        ("never heal when count(a in allies where a.hp < limit) == 0", WEAKEST),
        ("never idle when min(a.hp for a in allies) < limit", WEAKEST),
        ("never heal when count(a in allies) < 3", ["pick a in allies where index(a) == 2: heal(target: 1)"]),
        ("never rage when current == rage", COMBO),
        ("never flee when current is unknown", COMBO),
        ("never flee when hit and hp > 220", UTILITY),
        (
            "never rage when current == rage",
            ["choose every 0:", "    hp when current != rage: rage", "    1: flee"],
        ),
        ("never idle when hp * 2 < max_hp", ["if hp / max_hp < 0.5: flee"]),
        ("never flee when hp * 2 >= max_hp", ["if share(hp, max_hp) < 0.5: flee"]),
        ("never flee when hp > 29", ["if hp // 10 < 3: flee"]),
        ("never flee when hp > 26", ["if floor(sqrt(hp)) <= 4: flee"]),
    ],
)
def test_a_true_claim_is_proved(claim, lines):
    assert verdict(claim, *lines).status == "proved"


@pytest.mark.parametrize(
    ("claim", "lines", "decisions"),
    [
        ("never flee", PHASES, 2),
        ("never rage", COUNTING, 31),
        ("never rage when rages >= 1", [*PHASES, "if hit: idle then phase = calm"], 3),
        ("never flee", ["if heat > 0.5: flee"], 1),
        ("never heal when count(a in allies where a.range is unknown) == 3", WEAKEST, 1),
        ("never flee", ["if sum(a.id for a in allies) == 1234 and count(a in allies) == 4: flee"], 1),
        ("never flee", ["if count(a in allies) == 2: flee"], 1),
        ("never flee", ["if dt > 3 and current is unknown: flee"], 1),
        ("never rage when current is known", COMBO, 3),
        ("never flee when hit and hp >= 220", UTILITY, 1),
    ],
)
def test_a_broken_claim_comes_with_a_test_that_shows_it(claim, lines, decisions):
    example = verdict(claim, *lines).example
    assert len(example.turns) == decisions
    pasted = parse(rules(*lines, extra="\n    ".join(['test "found":', *example.lines()])))
    assert run_tests(pasted).failures == []


def test_a_claim_that_needs_too_long_a_history_is_not_proved():
    lines = ["if hits >= 100000: rage", "if hit: flee then hits = hits + 1"]
    assert verdict("never rage", *lines, seconds=1).status == "not proved"


def test_loops_too_long_to_unroll_prove_nothing_false(monkeypatch):
    monkeypatch.setattr(execution, "_MOST_REPEATS", 3)
    lines = [
        "pick a in allies lowest a.hp:",
        "    if hit and sum(b.id * 7 for b in allies) == 86415 + a.id: flee",
    ]
    prover = Prover(World([planned(parse(rules(*lines, extra="never flee when not hit\nnever flee")))]))
    sure, unsure = settle_claim(prover, 0, PATIENT), settle_claim(prover, 1, 0.5)
    assert (sure.status, unsure.status != "proved") == ("proved", True)


def test_a_function_that_the_prover_does_not_know_proves_nothing(tmp_path):
    claims = "never flee when not hit\nnever flee when hp > 9\nnever flee when hp < 3"
    (tmp_path / "npc.tgen").write_text(rules("if hit and cube(hp) > 1000: flee", extra=claims))
    script = """
from treegen import ir
ir.FUNCTIONS["cube"] = ir.Function(1, "float", lambda x: x * x * x, "")
from treegen.cli import main
main()
"""
    command = [sys.executable, "-c", script, "check", tmp_path / "npc.tgen", "--timeout", str(PATIENT)]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert ": proved: never flee when not hit" in printed
    assert "broken: never flee when hp > 9" in printed
    assert "not proved: never flee when hp < 3" in printed
    assert "can never fire" not in printed


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        ("never flee when hp is unknown", "put '?' after the type"),
        ("never flee when hp > 440", "ranges"),
        ("never flee when count(a in allies) > 4", "ranges"),
        ("never flee when hp + max_hp < hp", "ranges"),
    ],
)
def test_a_claim_whose_condition_cannot_hold_is_an_error(claim, hint):
    [(code, diagnostic, _)] = findings("if hit: flee", extra=claim)
    assert (code, diagnostic.severity, hint in diagnostic.hint) == ("empty-claim", "error", True)


@pytest.mark.parametrize(
    ("line", "passed"),
    [
        ("heal(target: ally)", "target: 0"),
        ("heal(target: ally + 1)", "target: 0"),
        ("heal(target: 100 // (hp - 77))", "target: 0"),
        ("heal(target: max(a.id for a in allies))", "target: 0"),
        ("shout(loud: seen)", "loud: false"),
        ("pose(like: mood)", "like: calm"),
        ("pick a in allies: heal(target: floor(a.range))", "target: 0"),
        ("heal(target: ally if ally is known else 0)", None),
        ("if ally > 0: heal(target: ally)", None),
        ("heal(target: 100 // hp)", None),
        ("shout(loud: seen == true)", None),
        ("if count(a in allies) > 0: heal(target: max(a.id for a in allies))", None),
        ("pick a in allies lowest a.range: heal(target: floor(a.range))", None),
    ],
)
def test_an_unknown_must_not_reach_an_argument_that_cannot_hold_one(line, passed):
    found = findings("if hit:", "    " + line)
    assert [(each.code, each.diagnostic.span.line) for each in found] == [
        ("unknown-argument", FIRST + 1)
    ] * bool(passed)
    assert all(
        each.diagnostic.message.endswith(passed) and "expect" in each.diagnostic.hint for each in found
    )


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        (["if heat > 1: flee"], ["dead-rule"]),
        (["if heat > 0.5: flee"], []),
        (["if rages > 1: heal(target: 1)", *PHASES], ["state-only-rule"]),
        (["if hits > 29: heal(target: 1)", *COUNTING[1:]], []),
        (["pick a in allies where a.hp > 1: flee"], ["dead-rule"]),
        (["pick a in allies where a.hp < 0.5:", "    if a.hp > 0.7: flee"], ["dead-rule"]),
        (["pick a in allies where a.hp <= 1 and hit: flee"], ["constant-condition"]),
        (["pick a in allies where index(a) < 2: flee"], []),
        (["pick a in allies: flee", "pick a in allies lowest a.hp: rage"], ["dead-rule"]),
        (["if hit:", "    best:", "        limit: flee", "        2: rage"], ["dead-rule"]),
        (["sequence:", "    until false: pass", "    for 2: rage"], ["dead-rule"]),
        (["choose every 0:", "    1 when current != flee: flee", "    1 when current != rage: rage"], []),
        (["best:", "    hp: flee", "    max_hp: rage"], []),
        (["sequence:", "    until false: flee"], []),
        (["if hp < 5: flee", "if hp >= 5: rage"], ["constant-condition", "dead-rule"]),
        (["choose:", "    1: flee", "    1: pass"], ["stuck-choose"]),
        (["choose every 3:", "    1: flee", "    1: pass"], []),
        (["choose:", "    1 when hit: flee", "    1: pass"], []),
        (["if hit: rage", "choose:", "    1: flee", "    1: pass"], []),
    ],
)
def test_findings_about_rules(lines, codes):
    assert [each.code for each in findings(*lines)] == codes


def test_the_assumptions_name_list_sizes_and_states():
    said = check(parse(rules(*PHASES, *WEAKEST)), PATIENT).assumptions
    assert "no list has more items than declared (allies 4)" in said
    assert "the game sets no state that the rules change (phase, rages)" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PHASES, PHASES[::-1]),
        (COUNTING, ["if hits > 29: rage then hits = 0", "if hit: flee then hits = 1 + hits"]),
        (PHASES, [PHASES[0].replace("rages + 1", "1"), PHASES[1]]),
        (["pick a in allies where a.hp < 0.5: flee"], ["if count(a in allies where a.hp < 0.5) > 0: flee"]),
        (
            ["pick a in allies lowest a.hp: heal(target: a.id)"],
            ["pick b in allies highest -b.hp: heal(target: b.id)"],
        ),
        (["if 1 / (0 // -3) > 0: flee"], ["if true: flee"]),
        (["best:", "    1 when hit: flee", "    0: pass"], ["if hit: flee"]),
        (["if hp < 9: flee", *COMBO], ["if hp <= 8: flee", *COMBO]),
        (
            ["choose every 0:", "    1: flee", "    1: flee", "    2: pass"],
            ["choose every 0:", "    1: flee", "    1: pass"],
        ),
    ],
)
def test_rewrites_are_proved_alike(old, new):
    assert compare(parse(rules(*old)), parse(rules(*new)), PATIENT).alike


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (COUNTING, [COUNTING[0].replace("30", "31"), COUNTING[1]], "old: rage then hits = 0\n"),
        (["if hit: flee then heat = 1"], ["if hit: flee then heat = 0.5"], "new: flee then heat = 0.5\n"),
        (WEAKEST, [WEAKEST[0].replace("lowest", "highest")], "allies = [(id: "),
        (["pick a in allies: flee"], ["pick a in allies lowest a.range: flee"], "range: unknown"),
        (COMBO, [*COMBO[:2], "    until hit for 5: flee"], "after "),
    ],
)
def test_a_difference_is_shown(cli, old, new, shown):
    Path("old.tgen").write_text(rules(*old))
    Path("new.tgen").write_text(rules(*new))
    result = cli("diff", "old.tgen", "new.tgen", "--timeout", PATIENT)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (1, "The brains differ.")
    assert shown in result.stdout


@pytest.mark.parametrize(
    ("edit", "is_alike"),
    [
        (("Unit[4]", "Unit[6]"), True),
        (("calm, angry, dying", "dying, angry, calm"), True),
        (("phase: Phase = calm", "phase: Phase = angry"), False),
        (("heat: float in 0..1 = 0", "heat: float in 0..1 = 1"), False),
        (("hp: float in 0..1", "hp: bool"), False),
    ],
)
def test_changed_declarations(edit, is_alike):
    lines = [*PHASES, "if heat > 0.5: flee", "pick a in allies: heal(target: a.id)"]
    comparison = compare(parse(rules(*lines)), parse(rules(*lines, head=HEAD.replace(*edit))), PATIENT)
    assert (comparison.alike, comparison.alike_anywhere) == (is_alike, False)
