"""The JSON runtimes beside compiled C# and hand-written JavaScript, and behaviour JSON of large brains."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import treegen
from benchmarks import npcs
from benchmarks.measure import Row, best_times, fresh_seed
from tests.targets import large
from treegen import ir
from treegen.behaviour.reading import load
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.targets import Options, render
from treegen.targets.csharp.names import CSharpNames
from treegen.targets.json import JAVASCRIPT_FILE, file_name, to_json
from treegen.verify.toolchain import DOTNET, MONO, find

NPCS, LEAVES, INPUTS = 500, 100, 12
SENTRY = Path(__file__).parent.parent / "tests/json/samples/sentry.tgen"

# Side 0 is the runtime and side 1 the compiled brain. With "fill", each first copies in every input.
HARNESS = """
using System;
using System.Diagnostics;
using System.IO;
using Treegen.Runtime;
using Brain = Treegen.CLASS;

static class Program
{
    static BrainRunner[] npcs = new BrainRunner[NPCS];
    static Brain.Inputs[] inputs = new Brain.Inputs[NPCS];
    static float[][] rows = new float[NPCS][];
    static int[] ours = new int[NPCS], compiled = new int[NPCS];
    MEMORIES

    static void RunEach(bool fill)
    {
        for (int i = 0; i < NPCS; i++)
        {
            BrainRunner npc = npcs[i];
            if (fill) { float[] row = rows[i]; SETTERS }
            ours[i] = npc.Decide(0.1f);
        }
    }

    static void CompiledEach(bool fill)
    {
        for (int i = 0; i < NPCS; i++)
        {
            ref Brain.Inputs own = ref inputs[i];
            if (fill) { float[] row = rows[i]; FIELDS }
            compiled[i] = (int)Brain.Decide(in own REMEMBERING).Action;
        }
    }

    static void Main(string[] args)
    {
        BrainFile brain = BrainFile.Load(File.ReadAllText(args[0]));
        var reader = new BinaryReader(File.OpenRead(args[1]));
        for (int i = 0; i < NPCS; i++)
        {
            npcs[i] = new BrainRunner(brain);
            rows[i] = new float[brain.Inputs.Count];
            for (int j = 0; j < rows[i].Length; j++) rows[i][j] = reader.ReadSingle();
        }
        Action<bool>[] works = { RunEach, CompiledEach };
        foreach (bool fill in new[] { true, false })
        {
            long[] ticks = { long.MaxValue, long.MaxValue }, bytes = { 0, 0 };
            for (int round = 0; round < int.Parse(args[2]); round++)
                for (int side = 0; side < 2; side++)
                {
                    long start = Stopwatch.GetTimestamp(), before = GC.GetAllocatedBytesForCurrentThread();
                    for (int pass = 0; pass < 10; pass++) works[side](fill);
                    bytes[side] = GC.GetAllocatedBytesForCurrentThread() - before;
                    ticks[side] = Math.Min(ticks[side], Stopwatch.GetTimestamp() - start);
                }
            for (int i = 0; i < NPCS; i++)
                if (ours[i] != compiled[i]) throw new Exception("the two disagree on NPC " + i);
            Console.WriteLine($"{ticks[0]} {ticks[1]} {Stopwatch.Frequency * 10} {bytes[0]}");
        }
    }
}
"""


def run(quick: bool) -> Iterator[Row]:
    yield from _javascript(quick)
    rng = np.random.default_rng(fresh_seed())
    rows = rng.normal(size=(20_000, INPUTS)).astype(np.float32)
    table = {f"x{n}": rows[:, n] for n in range(INPUTS)}
    table["action"] = (rows @ rng.normal(size=(INPUTS, 6))).argmax(axis=1)
    learned = treegen.train(table, target="action", algorithm="cart", max_leaves=LEAVES, name="Npc").ir
    yield from _race(f"{LEAVES} leaves", learned, rows[:NPCS], quick)
    # Health, ammo, sees_player, distance and noise.
    yield from _race(
        "rules with memory", load_ir(SENTRY), rng.integers(0, [100, 9, 2, 20, 2], (NPCS, 5)), quick
    )

    for shape, size in ((large.leaves, 50_000), (large.flat_rules, 10_000), (large.shared_lets, 10_000)):
        size //= 10 if quick else 1
        brain = parse(shape(size)[0])
        text = to_json(brain)
        writing, reading = best_times(partial(to_json, brain), partial(load, text, "large.json"), repeats=2)
        work = f"{size:,} {shape.__name__.replace('_', ' ')}"
        yield Row(f"Write JSON, {work}", writing, note=f"{len(text) / 1e6:.1f} MB")
        yield Row(f"Load JSON in Python, {work}", reading)


def _javascript(quick):
    brain = load_ir(npcs.FOLDER / "sentry.tgen")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in render("json", brain, Options()).items():
            (folder / file).write_text(text, encoding="utf-8")
        npcs.sentry_timeline(20_000, fresh_seed()).tofile(folder / "timeline")
        files = [folder / JAVASCRIPT_FILE, folder / file_name(brain), folder / "timeline"]
        printed = find().run_node(npcs.FOLDER / "by_hand.js", [*files, 100 if quick else 500])
    by_hand, *ours = map(float, printed.split())
    for params, seconds in zip(("default params", "params passed"), ours, strict=True):
        title = f"JSON runtime in JavaScript, seven rules with memory, {params}"
        yield Row(title, seconds, "by hand", by_hand, 1 / 12)


def _harness(brain):
    names = CSharpNames(brain)
    fields = [
        f"own.{names.inputs[each.name]} = "
        + (
            f"row[{n}] == 1;"
            if each.type is ir.BOOL
            else f"({names.type(each.type, qualified=True)})row[{n}];"
        )
        for n, each in enumerate(brain.inputs)
    ]
    blanks = {
        "MEMORIES": "static Brain.Memory[] memories = new Brain.Memory[NPCS];" * brain.has_memory,
        "REMEMBERING": ", ref memories[i], 0.1f" * brain.has_memory,
        "NPCS": str(NPCS),
        "CLASS": names.class_name,
        "SETTERS": " ".join(f"npc.SetInput({n}, row[{n}]);" for n in range(len(fields))),
        "FIELDS": " ".join(fields).replace(f"({names.class_name}.", "(Brain."),
    }
    text = HARNESS
    for blank, filling in blanks.items():
        text = text.replace(blank, filling)
    return text


def _race(work, brain, rows, quick):
    toolchain = find()
    files = (
        render("csharp", brain, Options()) | render("json", brain, Options()) | {"Race.cs": _harness(brain)}
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in files.items():
            (folder / file).write_text(text, encoding="utf-8")
        rows.astype(np.float32).tofile(folder / "rows")
        program = toolchain.compile(folder.glob("*.cs"), folder / "race.exe")
        for runtime in (DOTNET, MONO):
            arguments = [folder / file_name(brain), folder / "rows", 1000 if quick else 6000]
            lines = toolchain.run(program, runtime, arguments).splitlines()
            for part, line in zip(("set inputs and decide", "decide only"), lines, strict=True):
                ticks, peer_ticks, per_second, allocated = map(int, line.split())
                title = f"JSON runtime on {runtime}, {NPCS} NPCs, {work}, {part}"
                yield Row(
                    title,
                    ticks / per_second,
                    "compiled C#",
                    peer_ticks / per_second,
                    1 / 4,
                    f"{allocated} bytes",
                )
