import json
import os
import shutil

import pytest

from tests.memory.test_generated import EDITS, VERSION_1, VETERAN
from tests.targets.generated import COUNTING_PARTY, GAME_LOOP, GUARD, PARTY
from treegen.language import parse
from treegen.targets import Options, render
from treegen.verify.toolchain import ProgramError, execute


def written(folder, rules, target="js"):
    for name, text in render(target, parse(rules, "npc.tgen"), Options()).items():
        (folder / name).write_text(text, encoding="utf-8")


def printed(toolchain, folder, main):
    (folder / "main.mjs").write_text(main, encoding="utf-8")
    return toolchain.run_node(folder / "main.mjs").splitlines()


def test_the_game_loop(toolchain, examples, tmp_path, cli):
    cli("build", examples / "guard.tgen", "--to", "js", "-o", tmp_path)
    assert printed(toolchain, tmp_path, (examples / "loops/game.mjs").read_text()) == GAME_LOOP.splitlines()


def test_the_interface_and_its_errors(toolchain, tmp_path):
    written(tmp_path, GUARD)
    main = """
        import * as guard from "./guard.mjs";
        const memory = guard.newMemory(1);
        const d = guard.decide({ health: 48, ammo: 4, armed: true, noise: "footsteps" }, { memory, dt: 0.1 });
        console.log(d.action, d.number, d.arguments.speed, d.arguments.heard, guard.rule(d.rule).line);
        console.log(guard.decide([48], { memory, dt: 0.1, parameters: { flee_below: 49 } }).action);
        for (const [inputs, options] of [
            [{ helth: 1 }, { memory, dt: 1 }], [{ noise: "gunshots" }, { memory, dt: 1 }], [{}, { memory }],
            [{}, { memory, dt: 1, parameters: { flee_bellow: 1 } }], [{}, { memory, dt: 1, params: {} }],
        ]) try { guard.decide(inputs, options); } catch (failure) { console.log(failure.message); }
        console.log(memory.current, memory.elapsed);
    """
    assert printed(toolchain, tmp_path, main) == [
        "investigate 2 12 footsteps 24",
        "flee",
        "there is no input 'helth'",
        "Noise has no member 'gunshots'",
        "this brain needs { memory, dt }: see newMemory",
        "there is no parameter 'flee_bellow'",
        "there is no option 'params'",
        "flee 0",
    ]


def test_a_misspelt_field_is_refused_in_any_item(toolchain, tmp_path):
    written(tmp_path, PARTY)
    main = """
        import * as party from "./party.mjs";
        for (const allies of [[{ hp: 1, hq: 1 }], [{ hp: 1 }, { hq: 1 }], { hp: 1 }])
            try { party.decide({ allies }); } catch (failure) { console.log(failure.message); }
        console.log(party.decide({ allies: [{}, { hp: 1 }, { hp: null }] }).value);
    """
    refusals = ["there is no field 'hq'", "there is no field 'hq'", "a list must be an array"]
    assert printed(toolchain, tmp_path, main) == [*refusals, "1"]


def test_a_refused_list_leaves_the_memory_as_it_was(toolchain, tmp_path):
    written(tmp_path, COUNTING_PARTY)
    main = """
        import * as party from "./party.mjs";
        const memory = party.newMemory();
        try { party.decide({ allies: [{ hp: 1 }, { hq: 1 }] }, { memory, dt: 1 }); } catch {}
        console.log(memory.turns);
        memory.turns = 2.5;
        party.decide({}, { memory, dt: 1 });
        console.log(memory.turns);
    """
    assert printed(toolchain, tmp_path, main) == ["0", "3"]


def test_saves_of_the_json_runtime_of_version_1_go_on_as_they_did(toolchain, tmp_path):
    written(tmp_path, VETERAN)
    main = f"""
        import * as veteran from "./veteran.mjs";
        const {{ saves, timeline }} = {json.dumps(VERSION_1)};
        for (const {{ javascript: memory, after }} of saves)
            for (const [danger, side, dt] of timeline.slice(after)) {{
                const d = veteran.decide([danger, side], {{ memory, dt }});
                console.log(JSON.stringify([d.number, d.rule, d.arguments.speed]));
            }}
    """
    expected = [each for save in VERSION_1["saves"] for each in VERSION_1["decisions"][save["after"] :]]
    answers = [*map(json.loads, printed(toolchain, tmp_path, main))]
    assert answers == [[action, rule, speed] for action, rule, _, speed in expected]


def test_a_memory_keeps_what_still_has_a_meaning(toolchain, tmp_path):
    main, expected = "let memory, d;", []
    for n, (before, played, after, decided) in enumerate(EDITS.values()):
        written(tmp_path, before.replace("brain A", f"brain Old{n}"))
        written(tmp_path, after.replace("brain A", f"brain New{n}"))
        main += f'import * as old{n} from "./old{n}.mjs"; import * as new{n} from "./new{n}.mjs";'
        main += f"memory = old{n}.newMemory(1);"
        main += "".join(f"old{n}.decide([{x}], {{ memory, dt: 1 }});" for x in played)
        deciding = f"d = new{n}.decide([0], {{ memory, dt: 1 }});"
        main += (deciding + "console.log(d.action, ...Object.values(d.arguments));") * len(decided)
        expected += decided
    assert printed(toolchain, tmp_path, main) == expected


@pytest.mark.skipif(not (os.environ.get("CI") or shutil.which("tsc")), reason="needs TypeScript's tsc")
def test_typescript_checks_a_caller(examples, tmp_path):
    written(tmp_path, (examples / "healer.tgen").read_text("utf-8"))
    caller = """
        import * as healer from "./healer.mjs";
        const memory = healer.newMemory(1), ally: healer.Unit = { id: 7, hp: 0.2 };
        const inputs = { allies: [ally], foes: [], mana: 3, in_cover: true };
        const d = healer.decide(inputs, { memory, dt: 0.1, parameters: { piety: 2 } });
        export const told: number = d.action === "heal" && memory.bark === "medic" ? d.arguments.target : 0;
    """
    command = [shutil.which("tsc"), "--strict", "--noEmit", "--module", "nodenext", tmp_path / "caller.mts"]
    (tmp_path / "caller.mts").write_text(caller)
    execute(command)
    (tmp_path / "caller.mts").write_text(caller.replace('"heal"', '"heel"').replace("mana", "manna"))
    with pytest.raises(ProgramError, match=r"(?s)'mana' is missing.*heel"):
        execute(command)


def test_a_list_that_is_unknown_is_empty(toolchain, tmp_path):
    written(tmp_path, PARTY)
    main = """
        import { decide } from "./party.mjs";
        for (const allies of [undefined, null, NaN, [{ hp: 1 }]]) console.log(decide({ allies }).value);
    """
    assert printed(toolchain, tmp_path, main) == ["0", "0", "0", "1"]
