"""One NPC's life, with its memory handed from target to target as a game would hand it."""

import dataclasses
import json

import pytest

from tests.targets.generated import python_module, source
from tests.targets.test_js import printed as node_prints
from tests.targets.test_js import written
from tests.targets.test_lua import printed as lua_prints
from treegen.verify.runners.lua import LUA

# Its states have the names that the argument and the timer would take.
HUNTER = """\
brain Hunter
enum 心情: 平静, 愤怒
input x: int
state last_target: int = -1
state since_shoot: float = 0.5
state 情绪: 心情 = 平静
action shoot(target: int), rest, roam, 逃跑
decide:
    if x > 0 and since(shoot) > 3: shoot(target: x) then last_target = x + 100, 情绪 = 愤怒
    if current == shoot and elapsed < 2: keep
    if x < 0: 逃跑 then since_shoot = since_shoot + last_target
    choose every 2:
        1: rest
        1: roam
"""
LIFE = [0, 0, 7, 8, 9, -1, 0, 0, 0, 5, 0, 0, -1, 0, 0, 0]
COUNTER = "brain {}\ninput x: int\nstate n: {} = 7\nreturns float\ndecide: return n then n = {}\n"


def in_python(saved, inputs):
    hunter = python_module(HUNTER)
    memory = hunter.Memory(**saved)
    return [hunter.decide(x, memory=memory, dt=1).action.label for x in inputs], memory.save()


def lua_table(saved):
    pairs = [(name, value) for name, value in saved.items() if value is not None]
    return "{" + ", ".join("[{}] = {}".format(*(quoted(each) for each in pair)) for pair in pairs) + "}"


def quoted(value):
    return json.dumps(value, ensure_ascii=False)


def test_a_state_keeps_its_own_name_in_a_saved_memory():
    _, saved = in_python({"seed": 1}, LIFE[:6])
    assert (saved["last_target"], saved["since_shoot"]) == (107, 107.5)
    _, again = in_python(saved, [])
    assert (again["last_target"], again["since_shoot"]) == (107, 107.5)


def test_a_life_goes_on_from_python_through_javascript_and_lua(toolchain, tmp_path):
    actions, saved = in_python({"seed": 1}, LIFE[:3])
    written(tmp_path, HUNTER)
    main = f"""
        import * as hunter from "./hunter.mjs";
        const memory = {quoted(saved)};
        for (const x of {LIFE[3:7]}) console.log(hunter.decide({{ x }}, {{ memory, dt: 1 }}).action);
        console.log(JSON.stringify(memory));
    """
    *more, text = node_prints(toolchain, tmp_path, main)
    main = f"""
        local hunter, memory = require("hunter"), {lua_table(json.loads(text))}
        for _, x in ipairs({{ {str(LIFE[7:11])[1:-1]} }}) do
            print(hunter.decide({{ x = x }}, memory, 1).action)
        end
        for name, value in pairs(hunter.save(memory)) do
            print(string.format(type(value) == "string" and '"%s": "%s"' or '"%s": %.17g', name, value))
        end
    """
    lines = lua_prints(toolchain, tmp_path, LUA.runtimes[0], main, hunter=HUNTER)
    last, saved = in_python(json.loads("{" + ",".join(lines[4:]) + "}"), LIFE[11:])
    assert ([*actions, *more, *lines[:4], *last], saved) == in_python({"seed": 1}, LIFE)


def test_the_module_and_the_json_runtime_take_turns_with_one_memory(toolchain, tmp_path):
    written(tmp_path, HUNTER)
    written(tmp_path, HUNTER, "json")
    main = f"""
        import {{ readFileSync }} from "node:fs";
        import * as hunter from "./hunter.mjs";
        import Treegen from "./treegen-runtime.mjs";
        const brains = [hunter, Treegen.load(readFileSync(new URL("hunter.json", import.meta.url), "utf8"))];
        const memory = hunter.newMemory(1);
        {LIFE}.forEach((x, at) => console.log(brains[at % 2].decide({{ x }}, {{ memory, dt: 1 }}).action));
        hunter.decide({{ x: 0 }}, {{ memory, dt: 1 }});
        for (const each of [memory, {{ ...memory }}]) console.log(JSON.stringify(each));
    """
    *actions, whole, spread = node_prints(toolchain, tmp_path, main)
    assert actions == in_python({"seed": 1}, LIFE)[0]
    assert json.loads(whole) == json.loads(spread) == in_python({"seed": 1}, [*LIFE, 0])[1]


@pytest.mark.parametrize(("held", "expected"), [("-2.5", "-2"), ("-3e9", "-2147483648"), ("2", "2")])
def test_a_float_state_that_became_an_int_is_saturated(held, expected, toolchain, tmp_path):
    old, new = COUNTER.format("Old", "float", held), COUNTER.format("New", "int", 0)
    module = python_module(new)
    assert module.Memory(n=float(held)).n == int(expected)
    written(tmp_path, old)
    written(tmp_path, new)
    main = """
        import * as before from "./old.mjs";
        import * as after from "./new.mjs";
        const options = { memory: before.newMemory(), dt: 1 };
        before.decide({}, options);
        console.log(after.decide({}, options).value);
    """
    assert node_prints(toolchain, tmp_path, main) == [expected]
    main = """
        local memory = require("old").new_memory()
        require("old").decide({}, memory, 1)
        print(string.format("%.0f", require("new").decide({}, memory, 1).value))
    """
    assert lua_prints(toolchain, tmp_path, LUA.runtimes[0], main, old=old, new=new) == [expected]


def test_a_python_memory_is_saved_by_its_own_rules_after_a_reload():
    hunter = python_module(HUNTER)
    memory = hunter.Memory()
    hunter.decide(7, memory=memory, dt=1)
    before = memory.save(), dataclasses.asdict(memory)
    edited = HUNTER.replace("action ", "state added: int = 1\naction first, ").replace(
        "平静, 愤怒", "愤怒, 平静"
    )
    exec(source(edited, "python"), hunter.__dict__)  # as importlib.reload does
    assert (memory.save(), dataclasses.asdict(memory)) == before
    loaded = hunter.Memory(**memory.save())
    assert (loaded.current.label, loaded.情绪.label, loaded.added) == ("shoot", "愤怒", 1)
