import pytest

from tests.memory.test_generated import EDITS
from tests.targets.generated import COUNTING_PARTY, GAME_LOOP, GUARD, PARTY, source
from treegen.verify.runners.lua import LUA, run_lua

pytestmark = pytest.mark.parametrize("version", LUA.runtimes)


def printed(toolchain, folder, version, main, **modules):
    for name, rules in modules.items():
        (folder / f"{name}.lua").write_text(source(rules, "lua"), encoding="utf-8")
    (folder / "main.lua").write_text(f'package.path = ... .. "/?.lua"\n{main}', encoding="utf-8")
    return run_lua(toolchain, folder / "main.lua", version, []).splitlines()


def test_the_game_loop(version, toolchain, examples, tmp_path, cli):
    cli("build", examples / "guard.tgen", "--to", "lua", "-o", tmp_path)
    (tmp_path / "game.lua").write_text((examples / "loops/game.lua").read_text())
    assert run_lua(toolchain, tmp_path / "game.lua", version, []) == GAME_LOOP


def test_the_interface_and_its_errors(version, toolchain, tmp_path):
    main = """
        local guard = require("guard")
        local memory, params = guard.new_memory(1), guard.new_params({ alarming = "quiet" })
        local inputs = { health = 48, ammo = 4, armed = true, noise = "footsteps" }
        local d = guard.decide(inputs, memory, 0.1, params)
        print(string.format("%s %s %g %s:%d", d.action, d.heard, d.speed, guard.rule_source(d.rule)))
        params.flee_below = 49
        print(guard.decide({ health = 48 }, memory, 0.1, params).action)
        local function failure(...) print((select(2, pcall(...)):gsub("^.*:%d+: ", ""))) end
        failure(guard.decide, { helth = 1 }, memory, 1)
        failure(guard.decide, { noise = "gunshots" }, memory, 1)
        failure(guard.decide, { armed = 0 }, memory, 1)
        failure(guard.decide, {}, memory)
        failure(guard.decide, {}, memory, 1, { flee_bellow = 1 })
        print(memory.current .. " " .. string.format("%g", memory.elapsed))
    """
    assert printed(toolchain, tmp_path, version, main, guard=GUARD) == [
        "investigate footsteps 12 npc.tgen:24",
        "flee",
        "there is no input 'helth'",
        "Noise has no member 'gunshots'",
        "expected true, false or nil, but got 0",
        "this brain needs a memory and dt: see new_memory",
        "there is no param 'flee_bellow'",
        "flee 0",
    ]


def test_a_memory_keeps_what_still_has_a_meaning(version, toolchain, tmp_path):
    modules, main, expected = {}, "local memory, d\n", []
    for n, (before, played, after, decided) in enumerate(EDITS.values()):
        modules |= {f"old{n}": before, f"new{n}": after}
        main += f'memory = require("old{n}").new_memory(1)\n'
        main += "".join(f'require("old{n}").decide({{ x = {x} }}, memory, 1)\n' for x in played)
        deciding = f'd = require("new{n}").decide({{ x = 0 }}, memory, 1)\n'
        main += (deciding + 'print(table.concat({ d.action, d.d or d.n, d.m }, " "))\n') * len(decided)
        expected += decided
    assert printed(toolchain, tmp_path, version, main, **modules) == expected


def test_params_in_the_place_of_the_memory_are_refused(version, toolchain, tmp_path):
    main = """
        local party, inputs = require("party"), { allies = { { hp = 1 } } }
        print(string.format("%g", party.decide(inputs, nil, nil, { above = 2 }).value))
        print(string.format("%g", party.decide(inputs, party.new_memory(), 1).value))
        print((select(2, pcall(party.decide, inputs, party.new_params({ above = 2 }))):gsub("^.*:%d+: ", "")))
    """
    refusal = "params come fourth: decide(inputs, nil, nil, params)"
    assert printed(toolchain, tmp_path, version, main, party=PARTY) == ["0", "1", refusal]


def test_a_misspelt_field_is_refused_in_any_item(version, toolchain, tmp_path):
    main = """
        local party = require("party")
        for _, allies in ipairs({ { { hp = 1, hq = 1 } }, { { hp = 1 }, { hq = 1 } }, { {}, [7] = {} } }) do
            print((select(2, pcall(party.decide, { allies = allies })):gsub("^.*:%d+: ", "")))
        end
        print(string.format("%g", party.decide({ allies = { {}, { hp = 1 }, {} } }).value))
    """
    refusals = [*["there is no field 'hq'"] * 2, "a list must be an array, with no gaps or other keys"]
    assert printed(toolchain, tmp_path, version, main, party=PARTY) == [*refusals, "1"]


def test_a_refused_list_leaves_the_memory_as_it_was(version, toolchain, tmp_path):
    main = """
        local party = require("party")
        local memory = party.new_memory()
        pcall(party.decide, { allies = { { hp = 1 }, { hq = 1 } } }, memory, 1)
        print(string.format("%g", memory.turns))
        memory.turns = 2.5
        party.decide({}, memory, 1)
        print(string.format("%g", memory.turns))
    """
    assert printed(toolchain, tmp_path, version, main, party=COUNTING_PARTY) == ["0", "3"]


def test_a_seed_loses_its_fraction(version, toolchain, tmp_path):
    main = """
        local guard = require("guard")
        for _, seed in ipairs({ 5, 5.75 }) do
            local memory = guard.new_memory(seed)
            guard.decide({}, memory, 1)
            print(string.format("%.17g", memory.seed))
        end
    """
    assert printed(toolchain, tmp_path, version, main, guard=GUARD) == [str(5 + 0x9E3779B9)] * 2
