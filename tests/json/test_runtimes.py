"""What the runtimes do besides deciding, which the parity tests cover."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.json.mutations import FAULTS, SAMPLE, mutants
from tests.parity.agreement import agreed, rows
from tests.targets import large
from treegen import batch as interpreter
from treegen.behaviour.reading import load
from treegen.diagnostics import TreegenError
from treegen.language import parse
from treegen.targets import Options, render
from treegen.targets.json import (
    CSHARP_FILE,
    JAVASCRIPT_FILE,
    declarations_json,
    javascript_runtime,
    to_json,
)
from treegen.verify.toolchain import DOTNET, MONO

HERE = Path(__file__).parent
NODE = "Node"
SENTRY = load(SAMPLE, "sentry.json")


@pytest.fixture(scope="module")
def game(toolchain, tmp_path_factory):
    """Every .cs file of one output folder is compiled, as Unity would."""
    folder = tmp_path_factory.mktemp("game")
    for target in ("csharp", "json"):
        for name, text in render(target, SENTRY, Options("My.Game")).items():
            (folder / name).write_text(text, encoding="utf-8")
    toolchain.compile(
        [folder / CSHARP_FILE], folder / "strict.dll", ["-nullable+", f'-doc:"{folder / "doc.xml"}"']
    )
    program = toolchain.compile([*folder.glob("*.cs"), HERE / "Game.cs"], folder / "game.exe", ["-checked+"])

    def run(runtime, mode, texts, *more):
        (folder / "texts").write_bytes("\x1e".join(texts).encode())
        if runtime == NODE:
            return toolchain.run_node(HERE / "game.js", [mode, folder / "texts", folder / JAVASCRIPT_FILE])
        return toolchain.run(program, runtime, [mode, folder / "texts", *more])

    return run


@pytest.fixture(params=[DOTNET, MONO, NODE])
def runtime(request, toolchain):
    if request.param not in (*toolchain.runtimes, NODE):
        pytest.skip(toolchain.obstacle(request.param))
    return request.param


@pytest.fixture(scope="module")
def fuzzed():
    return {text: expected_rules(text) for text in mutants(600, seed=1000)}


def outcomes(game, runtime, texts, *more):
    return game(runtime, "load", texts, *more).split("\x1e")[:-1]


def expected_rules(text):
    """The rules of three decisions with every input at 1, or None for a file that Python refuses."""
    try:
        brain = load(text, "npc.json")
    except TreegenError:
        return None
    columns = {each.name: np.ones(3) for each in brain.inputs}
    return " ".join(map(str, interpreter.replay(brain, columns, 3, np.zeros(3, int), np.full(3, 2.0)).rule))


def test_a_damaged_file_is_refused(game, runtime):
    found = dict(zip(FAULTS, outcomes(game, runtime, [text for text, _ in FAULTS.values()]), strict=True))
    assert [fault for fault, outcome in found.items() if not outcome.startswith("refused: ")] == []
    assert "version 2" in found["newer"]
    assert "cycle" in found["tree calls itself"]
    assert ("lets[0]" if runtime == NODE else "line ") in found["index too high"]


def test_a_mutant_never_crashes_and_a_valid_one_decides_as_in_python(game, runtime, fuzzed):
    for expected, outcome in zip(fuzzed.values(), outcomes(game, runtime, fuzzed), strict=True):
        assert expected in (None, outcome)


@pytest.fixture(scope="module")
def extremes():
    nested = "".join(" " * n + "if x > 0:\n" for n in range(1, 41)) + " " * 41
    trees = "".join(f"tree t{n}:\n{nested}t{n + 1}\n" for n in range(120))
    deep = f"brain Deep\ninput x: int\naction a\ndecide:\n t0\n a\n{trees}tree t120:\n a\n"
    shared = (shape(200)[0] for shape in (large.deep_blocks, large.shared_lets, large.shared_trees))
    return {(text := to_json(parse(rules))): expected_rules(text) for rules in (deep, *shared)}


def test_deep_and_shared_rules_neither_overflow_nor_explode(game, runtime, extremes):
    assert outcomes(game, runtime, extremes) == list(extremes.values())


def test_a_sum_that_falls_between_floats_is_rounded_before_it_is_compared(toolchain):
    """The C# runtime folds the rounding into the constant, so ties must go to the even float on each side."""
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
        assert game(runtime, "play", [SAMPLE]).splitlines() == [
            "raise_alarm 4 combat.tgen:3 0",
            "attack 3 combat.tgen:5 3",
            "flee 9 sentry.tgen:28 0",
            "False False True",
            "0 differences, 0 bytes, varied",
        ]


def test_csharp_can_require_the_declarations_that_a_game_was_compiled_with(game, tmp_path):
    (tmp_path / "expected").write_text(declarations_json(SENTRY), encoding="utf-8")
    edits = [
        ('"value": 25.0', '"value": 30.0'),
        ('"name": "ammo"', '"name": "shells"'),
        ('"number": 7', '"number": 2'),
        ('"number": 9', '"number": 5'),
        ('"name": "speed"', '"name": "pace"'),
    ]
    retuned, *others = outcomes(
        game, DOTNET, [SAMPLE.replace(*edit) for edit in edits], tmp_path / "expected"
    )
    assert retuned == expected_rules(SAMPLE)
    assert others[0] == "refused: the file has input 'shells: int' where the game expects input 'ammo: int'"
    for outcome, cause in zip(others[1:], ("gunshot = 2", "flee = 5", "pace"), strict=True):
        assert cause in outcome


def test_the_javascript_api(game):
    played = json.loads(game(NODE, "play", [SAMPLE]))
    assert played["attack"]["action"] == "attack"
    assert played["attack"]["arguments"] == {"speed": 0, "cause": "quiet", "rounds": 3, "aimed": True}
    assert played["flee"] == {"file": "sentry.tgen", "line": 28, "text": "flee"}
    assert played["timelines"][0] == played["timelines"][1]
    assert set(played["timelines"][0]) == {"patrol", "抽烟"}

    visits, memory = [], interpreter.Memory.fresh(SENTRY, 7)
    values = {"health": 80, "ammo": 5, "sees_player": 1, "distance": 3, "noise": 0}
    columns = {name: np.array([value], float) for name, value in values.items()}
    interpreter.decide(SENTRY, columns, 1, memory, 0.1)
    interpreter.decide(
        SENTRY, columns, 1, memory, 0.1, lambda statement, part, _: visits.append((statement, part))
    )
    assert [(SENTRY.statements[step["statement"]], step["part"]) for step in played["path"]] == visits


def test_the_javascript_can_stand_inside_a_page():
    assert "</script" not in javascript_runtime().lower()
    assert "<!--" not in javascript_runtime()
