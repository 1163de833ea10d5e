"""The check can fail: a small fault in the text of each target is found, and shown with its input."""

import re
from dataclasses import replace

import pytest

from treegen import targets
from treegen.core.expressions import Expressions
from treegen.core.statements import Statements
from treegen.language import parse
from treegen.verify.comparison import compare
from treegen.verify.probes import make_probes
from treegen.verify.report import report
from treegen.verify.runners import CSHARP, JAVASCRIPT_JSON, LUA, PYTHON, RUNNERS
from treegen.verify.toolchain import ProgramError

RULES = """
brain {name}
input hp: float
input ammo: int?
record Unit:
    id: int
input foes: Unit[3]
param reach: float = 7.25
state anger: int = 0
action flee(speed: float)
action fight
action idle = 41
decide:
    if hp <= 0.3: flee(speed: 0.0)
    if ammo > 1234 and hp < reach: fight
    pick f in foes where f.id == 8642: fight then anger = 9753
    choose every 4:
        1: idle
        1: flee(speed: 1.75)
"""

LOWERED = """
brain Npc
record Unit:
    hp: float
input foes: Unit[3]
input luck: float
state hits: int in 0..3 = 0
returns float
decide:
    if luck * 3 > 0.7: return 0 then hits = hits + 1
    pick f in foes lowest f.hp: return index(f)
    return -1
"""

# What is replaced, by what, and a part of the report. With these, a target is made from other rules.
IN_THE_RULES = {
    "Threshold": (r"0\.3", "0.30000004", "hp = 0.300000"),
    "Whole": ("1234", "1235", "ammo = 1235"),
    "Argument": (r"1\.75", "1.7500001", "speed: 1.7500001"),
    "Zero": (r"speed: 0\.0", "speed: -0.0", "speed: -0"),
    "Default": (r"7\.25", "7.2500005", "reach = 7.25"),
    "Label": ("fight", "Fight", "generated: Fight"),
    "Field": ("8642", "8643", "(id = 864"),
    "State": ("9753", "9754", "then anger = 9754"),
    "Number": ("41", "42", "as action number 42"),
    "Period": ("every 4", "every 4.0000005", "with seed"),
    "Unknown": (r"hp <= 0\.3", "not (hp > 0.3)", "hp = unknown"),
}
DRAW = {"Draw": ("(?i)0x85EBCA6B", "0x85EBCA6D", "with seed")}
IN_THE_CODE = {
    PYTHON: DRAW
    | {
        "Unrounded": (r"hp <=? 0\.3\d+", "hp <= 0.30000001192092896", "hp = 0.3000000"),
        "Throws": (r"\b1234\b", "1234 // 0", "throws ZeroDivisionError"),
    },
    CSHARP: DRAW,
    JAVASCRIPT_JSON: DRAW,
}
A_STATEMENT = r"memory\.Elapsed = 0(\.0)?;"


@pytest.fixture
def planted(monkeypatch, toolchain):
    """Compares a sound brain, and then one for each fault."""

    def run(runner, faults, rules=RULES):
        sound = targets.render

        def render(target, brain, options):
            if brain.name not in faults:
                return sound(target, brain, options)
            old, new, *_ = faults[brain.name]
            if brain.name in IN_THE_RULES:
                return sound(target, parse(re.sub(old, new, rules).format(name=brain.name)), options)
            files = sound(target, brain, options)
            changed = {name: re.sub(old, new, text) for name, text in files.items()}
            assert changed != files, f"the {target} target no longer has {old!r}"
            return changed

        monkeypatch.setattr(targets, "render", render)
        probes = make_probes(parse(rules.format(name="Sound")), random_rows=300)
        faulty = [replace(probes, brain=parse(rules.format(name=name))) for name in faults]
        return compare([probes, *faulty], toolchain, [runner._replace(runtimes=runner.runtimes[:1])])

    return run


@pytest.mark.parametrize("runner", RUNNERS, ids=lambda runner: runner.name)
def test_each_fault_is_found_and_shown(runner, planted):
    faults = IN_THE_RULES | IN_THE_CODE.get(runner, {})
    if runner is LUA:
        del faults["Number"]  # its actions are names alone
    sound, *faulty = planted(runner, faults)
    assert sound.outcomes[0].agrees, report(sound)
    for (name, (_, _, shown)), comparison in zip(faults.items(), faulty, strict=True):
        assert len(comparison.outcomes[0].differences), name
        assert "DIFFERS" in report(comparison) and shown in report(comparison), report(comparison)


def last_of_equals_wins(monkeypatch):
    sound = Statements._compete
    monkeypatch.setattr(Statements, "_compete", lambda *given: sound(*given[:-1], given[-1].rstrip("=")))


def states_are_not_clamped(monkeypatch):
    sound = Statements.store
    monkeypatch.setattr(
        Statements, "store", lambda self, state, e: sound(self, replace(state, range=None), e)
    )


def nothing_is_rounded(monkeypatch):
    monkeypatch.setattr(Expressions, "rounded", Expressions.exact)


@pytest.mark.parametrize("plant", [last_of_equals_wins, states_are_not_clamped, nothing_is_rounded])
def test_a_fault_in_the_lowering_is_found_though_every_target_shares_it(plant, monkeypatch, toolchain):
    plant(monkeypatch)
    brain = parse(LOWERED)
    (comparison,) = compare([make_probes(brain, random_rows=300)], toolchain, [PYTHON, JAVASCRIPT_JSON])
    python, javascript = (outcome.differences.tolist() for outcome in comparison.outcomes)
    assert python == javascript != []


def test_a_fault_in_the_large_batch_alone_is_found(planted):
    chain = "".join(f"  if hp < {at}: return {at}\n" for at in range(30))
    rules = f"brain {{name}}\ninput hp: float\nreturns float\ndecide:\n{chain}  return -1\n"
    sound, faulty = planted(CSHARP, {"Batch": ("< bound", "<= bound")}, rules)
    assert sound.outcomes[0].agrees
    assert "is not the single call's" in report(faulty)


def test_an_allocation_is_counted(planted):
    boxing = {"Boxing": (A_STATEMENT, r"\g<0> GC.KeepAlive(new byte[memory.Seed & 7]);")}
    sound, faulty = planted(CSHARP, boxing)
    assert sound.outcomes[0].results.allocated == 0
    assert faulty.outcomes[0].results.allocated > 0


@pytest.mark.parametrize(
    ("runner", "fault"),
    [
        (PYTHON, (r"\Z", "\nimport numpy\n", "No module named 'numpy'")),
        (CSHARP, (A_STATEMENT, r"\g<0> int unused;", "CS0168")),
        (CSHARP, (r"\bnamespace (\w+)\s*\{([\s\S]*)\}", r"namespace \1;\2", "C# 9")),
    ],
    ids=["a dependency", "a warning", "C# 10"],
)
def test_code_that_does_not_load_is_a_failure(runner, fault, planted):
    _, faulty = planted(runner, {"Broken": fault})
    assert isinstance(faulty.outcomes[0].results, ProgramError)
    assert not faulty.outcomes[0].agrees
    assert "FAILED" in report(faulty) and fault[2] in report(faulty)
