"""The runtimes carry a memory over to edited rules, and load what version 1 and generated code saved."""

import json

import pytest

from tests.json.conftest import NODE
from tests.memory.test_generated import EDITS, HEAD, KEEPING, VERSION_1, VETERAN
from tests.targets.generated import python_module
from treegen import ir
from treegen.language import parse
from treegen.targets.json import to_json

PINNED = KEEPING.format("left, right", "idle = 0, flee = 1, attack = 2", "flee")
MORE_EDITS = {
    "reordered pins": (
        PINNED,
        [1],
        KEEPING.format("left", "idle = 0, attack = 2, flee = 1", "idle"),
        ["flee"],
    ),
    "a removed pin": (PINNED, [1], KEEPING.format("left", "flee = 1, idle = 0", "idle"), ["flee"]),
    "a state of another type": (
        HEAD + "state n: float = 2.5\nstate m: bool = true\naction a\ndecide: a\n",
        [0],
        HEAD + "state n: int = 7\nstate m: int = 8\naction a(n: int, m: int)\ndecide: a(n: n, m: m)\n",
        ["a 2 8"],
    ),
}


def loading(rules):
    return ("load", to_json(parse(rules)))


@pytest.mark.parametrize("edit", EDITS | MORE_EDITS)
def test_what_still_has_a_meaning_is_kept(game, runtime, edit):
    """JavaScript passes the old object itself. C# goes through numbers, and then through JSON."""
    before, played, after, expected = (EDITS | MORE_EDITS)[edit]
    playing, going_on = [("decide", 1, x) for x in played], [("decide", 1, 0)] * len(expected)
    lines = game(runtime, [loading(before), *playing, ("save",), loading(after), *going_on])
    again = game(runtime, [loading(after), ("restore", lines[len(played) + 1]), *going_on])
    for answers in (lines, again):
        assert [line.split(" ", 1)[1] for line in answers[-len(expected) :]] == expected


def test_the_word_that_lua_saves_for_an_unknown_is_read(game, runtime):
    rules = HEAD + "action a(f: float)\ndecide:\n    keep\n    a(f: 1)\n"
    saved = json.dumps({"seed": 0, "current": "a", "elapsed": 1, "last_f": "nan"})
    lines = game(runtime, [loading(rules), ("restore", saved), ("decide", 1, 0)])
    assert lines[-1].lower() == "1 a nan"


def test_csharp_names_the_slots_that_started_fresh(game, toolchain):
    before, _, after, _ = EDITS["an added timer"]
    saved = game(NODE, [loading(before), ("decide", 1, 0), ("save",)])[-1]
    for runtime in toolchain.runtimes:
        assert game(runtime, [loading(after), ("restore", saved)])[-1] == "since_a"


def test_saves_of_version_1_go_on_as_they_did(game, runtime):
    numbers, commands, expected = parse(VETERAN).numbers, [loading(VETERAN)], []
    for save in VERSION_1["saves"]:
        commands.append(
            ("restore", json.dumps(save["javascript"]) if runtime == NODE else save["csharp_runtime"])
        )
        commands += [("decide", dt, *inputs) for *inputs, dt in VERSION_1["timeline"][save["after"] :]]
        expected += VERSION_1["decisions"][save["after"] :]
    answers = [line.split() for line in game(runtime, commands) if line]
    assert [
        [numbers[ir.ACTION][action], int(rule), numbers[ir.EnumType("Side")][side], float(speed)]
        for rule, action, side, speed in answers
    ] == expected


def test_csharp_refuses_a_save_of_version_1_for_other_rules(game, toolchain):
    restoring = ("restore", VERSION_1["saves"][1]["csharp_runtime"])
    other = loading(VETERAN.replace("patrol, smoke", "smoke, patrol"))
    assert game(toolchain.runtimes[0], [other, restoring])[-1] == "refused"


def test_a_save_is_the_same_as_generated_pythons(game, runtime):
    npc, timeline = python_module(VETERAN), VERSION_1["timeline"]
    memory, expected = npc.Memory(1), []
    for danger, side, dt in timeline:
        npc.decide(danger, side, memory=memory, dt=dt)
        expected.append(memory.save())
    steps = [each for *inputs, dt in timeline for each in (("decide", dt, *inputs), ("save",))]
    assert [*map(json.loads, game(runtime, [loading(VETERAN), *steps])[2::2])] == expected


def test_odd_floats_survive_strict_json(game, runtime):
    rules = loading("brain A\ninput x: float\naction go(x: float)\ndecide:\n keep\n go(x: x * 0.5)\n")
    for word in ("inf", "-inf", None, "-0"):
        saved = {"seed": 4, "current": "go", "elapsed": 0, "last_x": word}
        again = game(runtime, [rules, ("restore", json.dumps(saved)), ("decide", 0, 1), ("save",)])[-1]
        assert json.loads(again, parse_constant=pytest.fail) == saved
