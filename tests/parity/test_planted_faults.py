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
from treegen.verify.runners import CSHARP, CSHARP_JSON, JAVASCRIPT_JSON, PYTHON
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

# What is replaced, by what, and a part of the report.
IN_EVERY_TARGET = {
    "Threshold": (r"(?<![\d.])0\.30*\d*", "0.30000004", "hp = 0.300000"),
    "Whole": (r"\b1234\b", "1235", "ammo = 1235"),
    "Argument": (r"\b1\.75", "1.7500001", "speed: 1.7500001"),
    "Default": (r"\b7\.25", "7.2500005", "reach = 7.25"),
    "Label": (r'"fight"', '"Fight"', "generated: Fight"),
    "Field": (r"\b8642\b", "8643", "(id = 864"),
    "State": (r"\b9753\b", "9754", "then anger = 9754"),
    "Number": (r"\b41\b", "42", "as action number 42"),
}
IN_CODE = {"Period": (r"\b4\.0\b", "4.0000001", "dt = 4"), "Draw": ("0x85EBCA6B", "0x85EBCA6D", "with seed")}
FAULTS = {
    PYTHON: IN_EVERY_TARGET
    | IN_CODE
    | {
        "Zero": (r"(Decision\(Action.FLEE, 1)[^)]*", r"\1, -0.0", "speed: -0"),
        "Unrounded": (r"hp <=? 0\.3\d+", "hp <= 0.30000001192092896", "hp = 0.3000000"),
        "Throws": (r"\b1234\b", "1234 // 0", "throws ZeroDivisionError"),
    },
    CSHARP: IN_EVERY_TARGET | IN_CODE | {"Unknown": (r"([\w.]+) <= 0.3f", r"!(\1 > 0.3f)", "hp = unknown")},
    CSHARP_JSON: IN_EVERY_TARGET,
    JAVASCRIPT_JSON: IN_EVERY_TARGET | {"Draw": ("0x85ebca6b", "0x85ebca6d", "with seed")},
}


@pytest.fixture
def planted(monkeypatch, toolchain):
    """Compares one brain for each fault, and a sound one after them."""

    def run(runner, faults, rules=RULES):
        sound = targets.render

        def render(target, brain, options):
            files = sound(target, brain, options)
            if brain.name not in faults:
                return files
            old, new, *_ = faults[brain.name]
            changed = {name: re.sub(old, new, text) for name, text in files.items()}
            assert changed != files, f"the {target} target no longer has {old!r}"
            return changed

        monkeypatch.setattr(targets, "render", render)
        brains = [parse(rules.format(name=name)) for name in (*faults, "Sound")]
        # The first brain's copy of the C# runtime serves them all.
        batch = [make_probes(brain, random_rows=300) for brain in (brains[-1], *brains[:-1])]
        return compare(batch, toolchain, [runner])

    return run


@pytest.mark.parametrize("runner", FAULTS, ids=lambda runner: runner.name)
def test_each_fault_is_found_and_shown(runner, planted):
    sound, *faulty = planted(runner, FAULTS[runner])
    assert all(outcome.agrees for outcome in sound.outcomes if outcome.was_run), report(sound)
    for (name, (_, _, shown)), comparison in zip(FAULTS[runner].items(), faulty, strict=True):
        assert all(len(outcome.differences) for outcome in comparison.outcomes if outcome.was_run), name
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
    boxing = {"Boxing": (r"PassTime\(ref memory, dt\);", r"\g<0> GC.KeepAlive(new byte[memory.Seed & 7]);")}
    sound, faulty = planted(CSHARP, boxing)
    assert sound.outcomes[0].results.allocated == 0
    assert faulty.outcomes[0].results.allocated > len(faulty.probes)


@pytest.mark.parametrize(
    ("runner", "fault"),
    [
        (PYTHON, (r"\Z", "\nimport numpy\n", "No module named 'numpy'")),
        (CSHARP, (r"PassTime\(ref memory, dt\);", r"\g<0> int unused;", "CS0168")),
        (CSHARP, (r"\bnamespace (\w+)\s*\{([\s\S]*)\}", r"namespace \1;\2", "C# 9")),
    ],
    ids=["a dependency", "a warning", "C# 10"],
)
def test_code_that_does_not_load_is_a_failure(runner, fault, planted):
    _, faulty = planted(runner, {"Broken": fault})
    assert isinstance(faulty.outcomes[0].results, ProgramError)
    assert not faulty.outcomes[0].agrees
    assert "FAILED" in report(faulty) and fault[2] in report(faulty)
