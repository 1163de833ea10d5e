"""Generated Python and C# carry a memory over to edited rules, and load what version 1 saved."""

import copy
import dataclasses
import json
import pickle
import sys
from pathlib import Path

import pytest

from tests.targets.generated import csharp_outputs, python_module, source

SAMPLES = Path(__file__).parent / "samples"
VETERAN = (SAMPLES / "veteran.tgen").read_text("utf-8")
VERSION_1 = json.loads((SAMPLES / "memory-version1.json").read_text("utf-8"))

HEAD = "brain A\ninput x: int\n"
COOLDOWNS = HEAD + "action a, b, c\ndecide:\n if since({}) > 9: {}\n if since({}) > 9: {}\n c\n"
CHOICE = HEAD + "action patrol, attack, smoke\ndecide:\n{} choose:\n  {}\n"
KEEPING = HEAD + "enum D: {}\naction {}\ndecide:\n if x == 1: {}\n keep\n idle\n"
BEFORE_KEEP = KEEPING.format("left, right", "idle, flee, go(d: D)", "go(d: right)")
STEPS = HEAD + "action a, b, c\ndecide:\n sequence:\n  {}\n c\n"
COUNTING = (
    HEAD + "enum M: {}\n{}\naction go(n: int, m: M)\ndecide: go(n: n, m: m) then n = n + 1, m = cross\n"
)
STATES = "state n: int = 5\nstate m: M = calm"

# The rules, the `x` of each decision by them, the edited rules, and what those decide next with x = 0.
EDITS = {
    "reordered timers": (COOLDOWNS.format(*"aabb"), [0], COOLDOWNS.format(*"bbaa"), ["b", "c"]),
    "an added timer": (COOLDOWNS.format(*"bbbb"), [0], COOLDOWNS.format(*"aabb"), ["a", "c"]),
    "swapped arms": (
        CHOICE.format("", "1000000: patrol\n  1: attack"),
        [0],
        CHOICE.format("", "1000000: attack\n  1: patrol"),
        ["patrol", "patrol"],
    ),
    "an added arm, and an earlier choose": (
        CHOICE.format("", "1000000: patrol\n  1: attack"),
        [0],
        CHOICE.format(" if x == 7:\n  choose:\n   1: smoke\n", "1000000: attack\n  1: pass\n  1: patrol")
        + " smoke\n",
        ["patrol"],
    ),
    "a removed arm": (CHOICE.format("", "1: patrol"), [0], CHOICE.format("", "1: attack"), ["attack"]),
    "an inserted member": (
        BEFORE_KEEP,
        [1],
        KEEPING.format("up, left, right", "go(d: D), idle, flee", "idle"),
        ["go right"],
    ),
    "a removed member": (BEFORE_KEEP, [1], KEEPING.format("up, left", "idle, go(d: D)", "idle"), ["idle up"]),
    "a removed action": (BEFORE_KEEP, [1], KEEPING.format("left, right", "a, b, c, idle", "idle"), ["idle"]),
    "an added keep": (
        BEFORE_KEEP.replace(" keep\n", " if elapsed > 9: flee\n"),
        [1],
        BEFORE_KEEP,
        ["go right"],
    ),
    "an inserted step": (
        STEPS.format("once: a\n  for 2: b"),
        [0, 0],
        STEPS.format("once: c\n  once: a\n  for 2: b"),
        ["b", "c"],
    ),
    "reordered states": (
        COUNTING.format("calm, cross", STATES),
        [0],
        COUNTING.format("sad, calm, cross", "state new: bool = true\nstate m: M = calm\nstate n: int = 0"),
        ["go 6 cross"],
    ),
}
SAVING = {"save": lambda memory: memory.save(), "asdict": dataclasses.asdict}


def words(decision):
    return " ".join(str(getattr(each, "label", each)) for each in (decision.action, *decision[2:]))


@pytest.mark.parametrize("saving", SAVING)
@pytest.mark.parametrize("edit", EDITS)
def test_python_keeps_what_still_has_a_meaning(edit, saving):
    before, played, after, expected = EDITS[edit]
    old, new = python_module(before), python_module(after)
    memory = old.Memory(seed=1)
    for x in played:
        old.decide(x, memory=memory, dt=1)
    memory = new.Memory(**json.loads(json.dumps(SAVING[saving](memory), allow_nan=False)))
    assert [words(new.decide(0, memory=memory, dt=1)) for _ in expected] == expected


def test_a_live_memory_outlasts_a_reload_or_says_what_to_do():
    before, _, after, _ = EDITS["an inserted member"]
    old = python_module(before)
    memory = old.Memory()
    old.decide(1, memory=memory, dt=1)
    assert words(python_module(after).decide(0, memory=memory, dt=1)) == "go right"
    assert memory.elapsed == 1
    with pytest.raises(TypeError, match=r"Memory\(\*\*memory.save\(\)\)"):
        python_module(COUNTING.format("calm, cross", STATES)).decide(0, memory=memory, dt=1)


def test_a_state_of_another_type_starts_fresh():
    old = python_module(COUNTING.format("calm, cross", STATES))
    new = python_module(HEAD + "state n: bool = true\nstate m: float = 2\naction a\ndecide: a\n")
    for saving in SAVING.values():
        memory = new.Memory(**saving(old.Memory()))
        assert (memory.n, memory.m) == (True, 2)


def test_the_game_reads_and_sets_states(monkeypatch):
    npc = python_module(COUNTING.format("calm, cross", STATES))
    monkeypatch.setitem(sys.modules, "npc", npc)
    memory = npc.Memory(n=40)
    memory.m = "cross"
    assert words(npc.decide(0, memory=memory, dt=1)) == "go 40 cross"
    assert (memory.n, memory.m) == (41, npc.M.CROSS)
    assert memory == copy.copy(memory) == pickle.loads(pickle.dumps(memory))
    assert dataclasses.replace(memory, m=npc.M.CALM).m is npc.M.CALM
    with pytest.raises(AttributeError):
        memory.nn = 1
    with pytest.raises(TypeError, match="no 'nn'"):
        npc.Memory(nn=1)


def test_a_state_may_be_named_like_a_part_of_the_memory():
    names = ("self", "labels", "save", "seed")
    npc = python_module(
        HEAD + "".join(f"state {each}: int = 0 next 7\n" for each in names) + "action a\ndecide: a\n"
    )
    memory = npc.Memory(seed=3)
    npc.decide(0, memory=memory, dt=1)
    assert (memory.self_, memory.labels_, memory.save_, memory.seed_, memory.seed) == (7, 7, 7, 7, 3)
    assert all(npc.Memory(**saving(memory)) == memory for saving in SAVING.values())


def test_odd_floats_survive_strict_json():
    npc = python_module("brain A\ninput x: float\naction go(x: float)\ndecide:\n keep\n go(x: x)\n")
    for x in ("inf", "-inf", "nan", "-0.0"):
        memory = npc.Memory()
        npc.decide(float(x), memory=memory, dt=1)
        memory = npc.Memory(**json.loads(json.dumps(memory.save(), allow_nan=False)))
        assert repr(npc.decide(1, memory=memory, dt=1).x) == x


@pytest.mark.parametrize("save", VERSION_1["saves"], ids=lambda save: save["after"])
def test_python_loads_version_1(save):
    npc, start = python_module(VETERAN), save["after"]
    memory = npc.Memory(**save["python"])
    made = [list(npc.decide(*row[:2], memory=memory, dt=row[2])) for row in VERSION_1["timeline"][start:]]
    assert made == VERSION_1["decisions"][start:]


def flattened(fields, path=""):
    for name, value in fields.items():
        yield from flattened(value, f"{path}{name}.") if isinstance(value, dict) else [(path + name, value)]


# As Unity loads a struct: each field that it still has, by its name.
LOADER = """
using System;
namespace Treegen { static class Loader {
    public static object Set(object owner, string path, double value)
    {
        string[] names = path.Split(new[] { '.' }, 2);
        var field = owner.GetType().GetField(names[0]);
        if (field == null) return owner;
        Type type = field.FieldType;
        field.SetValue(owner, names.Length > 1 ? Set(field.GetValue(owner), names[1], value)
            : type.IsEnum ? Enum.ToObject(type, (int)value) : Convert.ChangeType(value, type));
        return owner;
    }
    public static T Carried<T>(object old) where T : struct
    {
        object made = default(T);
        foreach (var field in old.GetType().GetFields())
            if (field.FieldType.IsPrimitive || field.FieldType.IsEnum)
                Set(made, field.Name, Convert.ToDouble(field.GetValue(old)));
            else
                foreach (var inner in field.FieldType.GetFields())
                    Set(made, field.Name + "." + inner.Name,
                        Convert.ToDouble(inner.GetValue(field.GetValue(old))));
        return (T)made;
    }
} }
"""


def test_csharp_loads_version_1(toolchain, tmp_path):
    rows = ", ".join(str(value) for row in VERSION_1["timeline"] for value in row)
    main = f"""double[] t = {{ {rows} }};
        void Play(object saved, int at) {{
            var m = (VeteranBrain.Memory)saved;
            for (at *= 3; at < t.Length; at += 3) {{
                var inputs = new VeteranBrain.Inputs {{
                    Danger = (int)t[at], Side = (VeteranBrain.Side)t[at + 1] }};
                var d = VeteranBrain.Decide(in inputs, ref m, (float)t[at + 2]);
                Console.WriteLine($"{{(int)d.Action}} {{d.Rule}} {{(int)d.To}}");
                Console.WriteLine((long)(d.Speed * 1048576.0));
            }}
        }}
        object o;"""
    expected = []
    for save in VERSION_1["saves"]:
        main += "o = new VeteranBrain.Memory();"
        main += "".join(
            f'Loader.Set(o, "{path}", {float(value)});' for path, value in flattened(save["csharp"])
        )
        main += f"Play(o, {save['after']});"
        for *numbers, speed in VERSION_1["decisions"][save["after"] :]:
            expected += map(str, [*numbers, int(speed * 2**20)])
    for printed in csharp_outputs(toolchain, tmp_path, [source(VETERAN, "csharp"), LOADER], main):
        assert printed == expected


def test_a_csharp_struct_keeps_timers_arms_and_steps(toolchain, tmp_path):
    edits = ["reordered timers", "an added timer", "swapped arms", "a removed arm", "an inserted step"]
    sources, main, expected = [LOADER], "", []
    for n, (before, played, after, decided) in enumerate(map(EDITS.get, edits)):
        sources += [source(before, "csharp", f"Old{n}"), source(after, "csharp", f"New{n}")]
        main += f"var old{n} = new Old{n}.ABrain.Memory(1);"
        main += f"Old{n}.ABrain.Decide(default, ref old{n}, 1);" * len(played)
        main += f"var new{n} = Loader.Carried<New{n}.ABrain.Memory>(old{n});"
        main += f"Console.WriteLine(New{n}.ABrain.Decide(default, ref new{n}, 1).Action);" * len(decided)
        expected += map(str.title, decided)
    for printed in csharp_outputs(toolchain, tmp_path, sources, main):
        assert printed == expected
