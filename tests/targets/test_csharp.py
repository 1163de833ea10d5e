import random
from xml.etree import ElementTree

import pytest

from tests.targets.generated import GUARD, csharp_outputs, source
from treegen.diagnostics import TreegenError
from treegen.targets.csharp import declarations

# Each line would draw a warning or an error if it were written plainly.
CONSTANT = """\
brain Math
enum Action: a, b
enum System: c
enum Span: d
input math: int
input Default: Action
input ToString: bool
action go(rule: System, unused: float)
action stop
let never_read = math + 1
let only_tested = ToString
tree uncalled: stop
decide:
    if false: stop
    if 1 > 2 or math != math or ToString != ToString or only_tested is unknown: stop
    if math > 9999999999 or abs(math) < 0 or 1 / 0 < 0: stop
    if Default != Default: stop
    if true: stop
    stop
    go(rule: c, unused: 1)
"""
UNITY_NAMES = "class Object {} class Random {} class Math {} namespace Treegen { class Action {} }"


def test_the_public_interface(toolchain, tmp_path):
    main = """
        var inputs = GuardBrain.Inputs.Default;
        Console.WriteLine($"{inputs.Ammo.HasValue} {inputs.Noise} {GuardBrain.Params.Default.Alarming}");
        inputs = new GuardBrain.Inputs { Health = 48f, Ammo = 4, Armed = true };
        inputs.Noise = GuardBrain.Noise.Footsteps;
        GuardBrain.Memory memory = default;
        var d = GuardBrain.Decide(in inputs, ref memory, 0.1f);
        Console.WriteLine($"{GuardBrain.Label(d.Action)} {d.Speed} {GuardBrain.Label(d.Heard)}");
        Console.WriteLine($"{GuardBrain.RuleFile(d.Rule)}:{GuardBrain.RuleLine(d.Rule)}");
        Console.WriteLine(GuardBrain.RuleLine(99));

        var tuned = GuardBrain.Params.Default;
        tuned.FleeBelow = 49f;
        var memories = new[] { memory, new GuardBrain.Memory(7) };
        var decisions = new GuardBrain.Decision[2];
        GuardBrain.Decide(new[] { inputs, inputs }, memories, 1f, decisions);
        Console.WriteLine($"{decisions[0].Rule} {decisions[0].Speed} {decisions[1].Rule} {memories[1].Seed}");
        d = GuardBrain.Decide(in inputs, in tuned, ref memory, 0.1f);
        Console.WriteLine($"{(int)d.Action} {d.Rule} {d.Heard}");
        try { GuardBrain.Decide(new[] { inputs }, memories, 1f, default); }
        catch (ArgumentException) { Console.WriteLine(memories[0].Elapsed); }

        Console.WriteLine(MathBrain.Decide(new MathBrain.Inputs()).Rule);
    """
    sources = [source(GUARD, "csharp"), source(CONSTANT, "csharp"), UNITY_NAMES]
    options = [f'-doc:"{tmp_path / "doc.xml"}"', "-nowarn:1591", "-checked+"]
    expected = "False Quiet Gunshot investigate 12 footsteps npc.tgen:24 0 3 12 4 7 -7 1 Quiet 1 6"
    for printed in csharp_outputs(toolchain, tmp_path, sources, main, options):
        assert " ".join(printed) == expected
    docs = [each.text.strip() for each in ElementTree.parse(tmp_path / "doc.xml").iter("summary")]
    assert {'Watches C:\\Users & "<doors>".', "Flees under this.", "Walks over."} <= set(docs)
    assert "// Staying alive comes first." in sources[0]


def bushy_rules(seed):
    """A tree with every kind of test that a batch is sorted by, and some that it is not."""
    pick = random.Random(seed).choice

    def block(depth):
        pad, at = " " * (8 - depth), pick(range(-3, 4))
        if not depth:
            return pad + pick(["a", "b(n: 1)", "b(n: 2)", "b(n: i)"]) + "\n"
        op = pick(["<", "<=", ">", ">=", "==", "!="])
        plain = [f"f {op} {at}", f"f {op} {at} or f is unknown", f"not (i {op} {at})", f"i {op} {at}.5"]
        named = ["yes", "yes == false", "yes != true", "e == q", "e != p", "e not in (p, r)"]
        test = pick([*plain, *plain, *named, *(["f + i > 0", "f < limit"] if depth < 4 else [])])
        return (
            f"{pad}if {test}:\n{block(depth - 1)}"
            + pick([f"{pad} a\n"] * 1 + [""]) * (depth > 1)
            + (f"{pad}t\n" * (depth == 2) + "".join(line[1:] for line in block(depth - 1).splitlines(True)))
        )

    head = "enum E: p, q, r\ninput f: float?\ninput i: int?\ninput yes: bool?\ninput e: E\n"
    tail = "param limit: float = 1\naction a\naction b(n: int)\ntree t:\n if i == 3: a\n"
    return f"brain B{seed}\n{head}{tail}decide:\n{block(7)}"


def test_a_large_batch_decides_as_single_calls_do_and_allocates_nothing(toolchain, tmp_path):
    check = """{
        var random = new Random(1);
        var inputs = new B.Inputs[9001];
        for (int n = 0; n < inputs.Length; n++)
            inputs[n] = n % 11 == 0 ? new B.Inputs { I = n % 4, Yes = true } : new B.Inputs {
                F = n % 9 == 0 ? float.NaN : random.Next(-8, 9) / 2f,
                I = n % 7 == 0 ? null : (int?)random.Next(-4, 5),
                Yes = n % 5 == 0 ? null : (bool?)(random.Next(2) == 0),
                E = (B.E)random.Next(4) };
        var decisions = new B.Decision[inputs.Length];
        B.Decide(inputs, decisions);
        long before = GC.GetAllocatedBytesForCurrentThread();
        B.Decide(inputs, decisions);
        Console.WriteLine(GC.GetAllocatedBytesForCurrentThread() - before);
        int differences = 0;
        for (int n = 0; n < inputs.Length; n++)
        {
            var spelled = inputs[n];
            if (n % 11 == 0) spelled.F = float.NaN;
            if (!decisions[n].Equals(B.Decide(in inputs[n]))) differences++;
            if (!decisions[n].Equals(B.Decide(in spelled))) differences++;
        }
        Console.WriteLine(differences);
    }"""
    sources = [source(bushy_rules(seed), "csharp") for seed in range(8)]
    assert all("SortedBatch" in each for each in sources)
    main = "".join(check.replace("B.", f"B{seed}Brain.") for seed in range(8))
    for printed in csharp_outputs(toolchain, tmp_path, sources, main):
        assert printed == ["0"] * 16


def test_an_enum_keeps_its_name_beside_a_built_in_function(toolchain, tmp_path):
    rules = (
        "brain A\nenum Floor: ice\nenum Age: old\ninput x: float\nreturns float\ndecide: return floor(x)\n"
    )
    main = 'Console.WriteLine($"{ABrain.Floor.Ice} {ABrain.Age_.Old} {ABrain.Decide(default).Value}");'
    assert csharp_outputs(toolchain, tmp_path, [source(rules, "csharp")], main)[0] == ["Ice", "Old", "0"]


def test_namespaces():
    assert "namespace My.@event.游戏\n" in source(GUARD, "csharp", "My.event.游戏")
    for wrong in ("", "a..b", "a b", "1a", "a{}"):
        with pytest.raises(TreegenError, match="not a C# namespace"):
            source(GUARD, "csharp", wrong)


def test_more_members_than_a_runtime_loads_are_refused(monkeypatch):
    monkeypatch.setattr(declarations, "MOST_MEMBERS", 3)
    with pytest.raises(TreegenError, match="at most 3 inputs"):
        source(GUARD, "csharp")


OMITTING = """\
brain Guard
record Unit:
    distance: float?
input health: float
input distance: float?
input foes: Unit[2]
param a: float = 5
param b: int = 7
param c: bool = true
state potions: int = 3
action go(distance: float, b: int, c: bool, potions: int, nearest: float)
decide: go(distance: distance, b: b, c: c, potions: potions, nearest: min(f.distance for f in foes))
"""
SERIALISATION = """
namespace UnityEngine {
    interface ISerializationCallbackReceiver { void OnBeforeSerialize(); void OnAfterDeserialize(); }
    class SerializeField : System.Attribute {}
    class HideInInspector : System.Attribute {}
    namespace Serialization {
        class FormerlySerializedAsAttribute : System.Attribute {
            public string Name;
            public FormerlySerializedAsAttribute(string name) => Name = name;
        }
    }
}"""


def test_what_is_left_out_is_unknown_or_its_default(toolchain, tmp_path):
    main = """
        GuardBrain.Memory memory = default;
        void Show(GuardBrain.Inputs inputs, GuardBrain.Params tuned, GuardBrain.Unit foe)
        {
            var d = GuardBrain.Decide(in inputs, new[] { foe }, in tuned, ref memory, 0);
            Console.WriteLine($"{d.Distance} {d.B} {d.C} {d.Potions} {d.Nearest}");
        }
        Show(new GuardBrain.Inputs { Health = 100 }, new GuardBrain.Params { A = 1 }, default);
        Show(default, default, default);
        memory.Potions -= 3;
        Show(new GuardBrain.Inputs { Distance = 0 }, new GuardBrain.Params { B = 0, C = false },
            new GuardBrain.Unit { Distance = 0 });

        // Version 1 had plain fields, in which Unity saved A = 2, B = 0 and C = false.
        object loaded = default(GuardBrain.Params);
        foreach (var field in loaded.GetType().GetFields((System.Reflection.BindingFlags)36))
            foreach (object attribute in field.GetCustomAttributes(false))
                if ((attribute as UnityEngine.Serialization.FormerlySerializedAsAttribute)?.Name == "A")
                    field.SetValue(loaded, 2f);
        Console.WriteLine(((GuardBrain.Params)loaded).A);
        ((UnityEngine.ISerializationCallbackReceiver)loaded).OnAfterDeserialize();
        Console.WriteLine($"{((GuardBrain.Params)loaded).B} {((GuardBrain.Params)loaded).C}");
    """
    sources = [source(OMITTING, "csharp"), SERIALISATION]
    for printed in csharp_outputs(toolchain, tmp_path, sources, main, ["-define:UNITY_5_3_OR_NEWER"]):
        assert " ".join(printed) == "NaN 7 True 3 NaN NaN 7 True 3 NaN 0 0 False 0 0 2 0 False"
