"""What the runtimes do besides deciding, which the parity tests cover."""

import json

import numpy as np
import pytest

from tests.json.conftest import NODE
from tests.json.mutations import FAULTS, SAMPLES, VERSION_1, VERSION_2, forgeries, mutants
from tests.parity.agreement import agreed, rows
from tests.targets import large
from treegen import ir, reference
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.targets import Options, render
from treegen.targets.json import declarations_json, javascript_runtime, to_json
from treegen.verify.toolchain import DOTNET

SENTRY, MEDIC = load_ir(SAMPLES / "sentry.tgen"), load_ir(SAMPLES / "medic.tgen")


def tried(game, runtime, texts):
    return game(runtime, [("try", text) for text in texts])


def expected_rules(brain):
    memory, values = reference.Memory(), {each.name: 1 for each in brain.inputs}
    values |= {
        name: [{each.name: 1 for each in record.fields}] * 2 for name, record in brain.record_of.items()
    }
    return " ".join(str(reference.decide(brain, values, memory, 2).rule) for _ in range(3))


def test_the_sample_runs_in_any_layout_and_version_1_names_the_command(game, runtime):
    tidied = json.dumps(json.loads(VERSION_2) | {"lets": [], "comment": ""}, sort_keys=True, indent="\t")
    *decided, old = tried(game, runtime, [VERSION_2, "\ufeff" + tidied.replace("\n", "\r\n"), VERSION_1])
    assert decided == [expected_rules(MEDIC)] * 2
    assert "version 1" in old and "treegen build FILE.json --to json" in old


def test_a_damaged_file_is_refused(game, runtime):
    outcomes = tried(game, runtime, [text for text, _ in FAULTS.values()])
    for (fault, (_, cause)), outcome in zip(FAULTS.items(), outcomes, strict=True):
        assert outcome.startswith("refused: ") and cause in outcome, fault


def test_a_mutant_is_refused_or_decides_as_before(game, runtime):
    outcomes = tried(game, runtime, mutants(VERSION_2, 300))
    assert {each for each in outcomes if not each.startswith("refused: ")} == {expected_rules(MEDIC)}


def test_a_mutant_with_a_right_checksum_neither_hangs_nor_crashes(game, runtime):
    outcomes = tried(game, runtime, forgeries(600))
    assert 100 < sum(each.startswith("refused: ") for each in outcomes) < 550


def test_deep_and_shared_rules_neither_overflow_nor_explode(game, runtime):
    nested = "".join(" " * n + "if x > 0:\n" for n in range(1, 41)) + " " * 41
    trees = "".join(f"tree t{n}:\n{nested}t{n + 1}\n" for n in range(120))
    deep = f"brain Deep\ninput x: int\naction a\ndecide:\n t0\n a\n{trees}tree t120:\n a\n"
    shared = (shape(200)[0] for shape in (large.deep_blocks, large.shared_lets, large.shared_trees))
    brains = [*map(parse, (deep, *shared))]
    assert tried(game, runtime, map(to_json, brains)) == [*map(expected_rules, brains)]


def test_every_built_in_function_has_its_instructions(game, runtime):
    calls = " + ".join(f"{name}({', '.join('x' * each.arity)})" for name, each in ir.FUNCTIONS.items())
    brain = parse(f"brain A\ninput x: float\nreturns float\ndecide: return {calls}\n")
    assert tried(game, runtime, [to_json(brain)]) == ["1 1 1"]


def test_a_sum_that_falls_between_floats_is_rounded_before_it_is_compared(toolchain):
    """The rounding is folded into the constant, so ties must go to the even float on each side."""
    constants = [0.3, 1.0, 1.0000001, 16777217, 16777219]
    constants += [-each for each in constants]
    tests = [f"a + b {op} {each}" for each in constants for op in ("<", "<=", "==", ">", ">=")]
    arms = "".join(f"  {n}:\n   if {test}: yes\n" for n, test in enumerate(tests))
    head = "brain Ties\ninput n: int\ninput a: float\ninput b: float\naction yes\naction no\n"
    brain = parse(f"{head}decide:\n match n:\n{arms} no\n")
    quarters = [quarter * nudge for quarter in range(-7, 8) for nudge in (1 - 2**-20, 1, 1 + 2**-20)]
    n, quarter = (grid.ravel() for grid in np.meshgrid(np.arange(len(tests)), quarters))
    a = np.float32(constants)[n // 5]
    agreed([rows(brain, n=n, a=a, b=np.spacing(a) * quarter / 4)], toolchain)


def test_the_csharp_api(game, toolchain):
    for runtime in toolchain.runtimes:
        played = game(runtime, [("load", to_json(SENTRY)), ("sentry",), ("load", VERSION_2), ("medic",)])
        assert "".join(played).splitlines() == [
            "raise_alarm 4 combat.tgen:3 0",
            "attack 3 combat.tgen:5 3",
            "flee 9 sentry.tgen:28 0",
            "False False True",
            "0 differences, 0 bytes, varied",
            "drink 0 1 0",
            "heal 108 1 3",
            "heal 101 3 3",
            "0 bytes",
        ]


def test_csharp_can_require_the_declarations_that_a_game_was_compiled_with(game):
    rules = (SAMPLES / "medic.tgen").read_text("utf-8")
    edits = {
        ("= 0.3", "= 0.4"): "",
        ("state bark", "state new: int = 1\nstate bark"): "",
        ("mana", "magic"): "the file has input 'magic: int' where the game expects input 'mana: int'",
        ("distance: float?", "distance: float"): "list 'allies of",
        ("medic = 3", "medic = 2"): "medic = 2",
        ("pray, rest", "rest, pray"): "rest = 3",
        ("target", "whom"): "whom",
    }
    loads = [("load", to_json(parse(rules.replace(*edit))), declarations_json(MEDIC)) for edit in edits]
    for outcome, cause in zip(game(DOTNET, loads), edits.values(), strict=True):
        assert cause in outcome and bool(outcome) == bool(cause)


def evaluated(game, *codes):
    return [*map(json.loads, game(NODE, [("load", VERSION_2), *(("evaluate", each) for each in codes)])[1:])]


def test_the_javascript_api(game):
    ally = "{ id: 7, hp: 0.1, distance: 2 }"
    healing = {"rule": 1, "action": "heal", "number": 0, "arguments": {"target": 7}}
    assert evaluated(
        game,
        f"memory.potions = 2, brain.decide({{ allies: [{ally}] }}, {{ memory, dt: 1 }}).action",
        "memory.potions",
        f"brain.decide([50, [{ally}]], {{ memory, dt: 1 }})",
        "memory.bark",
        f"brain.decide(new (class {{ get mana() {{ return 50 }} allies = [{ally}] }}), {{ memory, dt: 1 }})",
        f"brain.decide([50, [{ally}]], {{ memory, dt: 1, parameters: {{ heal_below: 0.05 }} }}).action",
        f"brain.decide([50, [{ally}]], {{ memory, dt: 1 }}).action",
        "brain.rule(2)",
        "Treegen.load(JSON.parse(JSON.stringify(brain.data))).name",
    ) == [
        "drink",
        1,
        healing,
        "medic",
        healing,
        "pray",
        "heal",
        {"file": "medic.tgen", "line": 28, "text": "drink then potions = potions - 1"},
        "Medic",
    ]


MISTAKES = {
    "{ manna: 1 }, { memory, dt: 1 }": "'manna' is not among the inputs: mana, allies, in cover",
    "[1, [], true, 4], { memory, dt: 1 }": "not among the inputs",
    "{ allies: [{ id: 1, hit: 1 }] }, { memory, dt: 1 }": "'hit' is not among the fields of allies",
    "{ allies: 3 }, { memory, dt: 1 }": "is a list",
    "{ allies: [null] }, { memory, dt: 1 }": "item 0",
    "{}, { memory, dt: 1, parameters: { heal_bellow: 1 } }": "'heal_bellow' is not among the params",
    "{}, { memory, dt: 1, parameters: { calls: 'medik' } }": "'medik'",
    "{}, { memory, dt: 1, params: {} }": "'params' is not among the options",
    "{}, { memory }": "dt",
    "{}, { dt: 1 }": "memory",
}


def test_a_misspelt_member_throws_in_javascript(game):
    rules = json.dumps(to_json(parse("brain B\nenum N: quiet, shot\ninput n: N\naction a\ndecide: a\n")))
    [error] = evaluated(game, f"Treegen.load({rules}).decide({{ n: 'shots' }})")
    assert error == "TypeError: 'n' cannot be 'shots': quiet, shot"


def test_a_mistake_in_javascript_throws_and_leaves_the_memory_alone(game):
    before, *errors, after = evaluated(
        game, "memory", *(f"brain.decide({each})" for each in MISTAKES), "memory"
    )
    assert before == after
    for error, cause in zip(errors, MISTAKES.values(), strict=True):
        assert error.startswith("TypeError: ") and cause in error


@pytest.mark.parametrize(
    ("kind", "opening"),
    [
        ("module", 'import Treegen from "./treegen-runtime.mjs";'),
        ("module", 'import * as Treegen from "./treegen-runtime.mjs";'),
        ("module", 'import "./treegen-runtime.js";'),
        ("commonjs", 'const Treegen = require("./treegen-runtime.js");'),
    ],
)
def test_the_javascript_loads_in_each_kind_of_project(toolchain, tmp_path, kind, opening):
    files = {
        "package.json": json.dumps({"type": kind}),
        "main.js": f"{opening} process.stdout.write(Treegen.load({VERSION_2}).name);",
    }
    for name, text in (render("json", MEDIC, Options()) | files).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert toolchain.run_node(tmp_path / "main.js", []) == "Medic"


def test_the_javascript_can_stand_inside_a_page():
    assert "</script" not in javascript_runtime().lower()
    assert "<!--" not in javascript_runtime()
