"""Generated Python and C# beside m2cgen's code for the same scikit-learn tree, with the argmax it needs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import m2cgen
import numpy as np
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import treegen
from benchmarks.measure import Row, best_times, fresh_seed
from treegen.targets import Options, render
from treegen.verify.toolchain import DOTNET, MONO, find

PEER = "m2cgen"
PYTHON_ROWS, UNRELATED, LEAVES, INPUTS, ACTIONS = 20_000, 100_000, 100, 12, 6

# Both sides take turns, and the first round is long enough for the JIT to reach its final tier.
HARNESS = """
using System;
using System.Diagnostics;
using System.IO;
using Brain = Treegen.NpcBrain;

static class Program
{
    static int Peer(double[] row)
    {
        double[] scores = ML.Model.Score(row);
        int best = 0;
        for (int i = 1; i < scores.Length; i++)
            if (scores[i] > scores[best]) best = i;
        return best;
    }

    static void PeerEach(double[][] rows, int[] results)
    {
        for (int i = 0; i < rows.Length; i++) results[i] = Peer(rows[i]);
    }

    static void OursEach(Brain.Inputs[] rows, int[] results)
    {
        for (int i = 0; i < rows.Length; i++) results[i] = (int)Brain.Decide(in rows[i]).Action;
    }

    static void Main(string[] args)
    {
        int count = int.Parse(args[1]), rounds = int.Parse(args[2]), passes = 200000 / count;
        bool batch = args[3] == "batch";
        var reader = new BinaryReader(File.OpenRead(args[0]));
        var rows = new double[count][];
        var inputs = new Brain.Inputs[count];
        for (int i = 0; i < count; i++)
        {
            double[] row = rows[i] = new double[INPUTS];
            for (int j = 0; j < row.Length; j++) row[j] = reader.ReadSingle();
            inputs[i] = new Brain.Inputs { FIELDS };
        }
        int[] theirs = new int[count], ours = new int[count];
        var decisions = new Brain.Decision[count];
        Action[] works =
        {
            batch ? () => Brain.Decide(inputs, decisions) : (Action)(() => OursEach(inputs, ours)),
            () => PeerEach(rows, theirs),
        };
        long[] ticks = { long.MaxValue, long.MaxValue }, bytes = { 0, 0 };
        for (int round = 0; round < rounds; round++)
            for (int side = 0; side < 2; side++)
            {
                long start = Stopwatch.GetTimestamp(), before = GC.GetAllocatedBytesForCurrentThread();
                for (int pass = 0; pass < passes; pass++) works[side]();
                bytes[side] = (GC.GetAllocatedBytesForCurrentThread() - before) / (passes * count);
                ticks[side] = Math.Min(ticks[side], Stopwatch.GetTimestamp() - start);
            }
        for (int i = 0; i < count; i++)
            if (theirs[i] != (batch ? (int)decisions[i].Action : ours[i]))
                throw new Exception("the two disagree on row " + i);
        Console.WriteLine($"{ticks[0]} {ticks[1]} {Stopwatch.Frequency * passes} {bytes[0]} {bytes[1]}");
    }
}
"""


def learned_tree():
    """A scikit-learn tree as a brain, that tree, and rows to decide."""
    seed = fresh_seed()
    rows, labels = make_classification(
        UNRELATED, INPUTS, n_informative=INPUTS, n_redundant=0, n_classes=ACTIONS, random_state=seed
    )
    rows = rows.astype(np.float32)
    model = DecisionTreeClassifier(max_leaf_nodes=LEAVES, random_state=seed).fit(
        rows[:20_000], labels[:20_000]
    )
    return treegen.from_sklearn(model, [f"x{n}" for n in range(INPUTS)], name="Npc"), model, rows


def run(quick: bool) -> Iterator[Row]:
    learned, model, rows = learned_tree()
    yield _python(learned.ir, model, rows[:PYTHON_ROWS].tolist(), quick)
    yield from _csharp(learned.ir, model, rows, quick)


def _python(brain, model, rows, quick):
    ours, theirs = {}, {}
    exec(*render("python", brain, Options()).values(), ours)
    exec(m2cgen.export_to_python(model), theirs)
    decide, score = ours["decide"], theirs["score"]

    def our_actions():
        return [decide(*row).action for row in rows]

    def their_actions():
        return [(scores := score(row)).index(max(scores)) for row in rows]

    if our_actions() != their_actions():
        raise RuntimeError("the generated Python and m2cgen's disagree")
    seconds, peer_seconds = best_times(our_actions, their_actions, repeats=5 if quick else 30)
    return Row(f"Generated Python, {len(rows):,} inputs, {LEAVES} leaves", seconds, PEER, peer_seconds, 2)


def _csharp(brain, model, rows, quick):
    toolchain = find()
    fields = ", ".join(f"X{n} = (float)row[{n}]" for n in range(INPUTS))
    sources = render("csharp", brain, Options()) | {
        "Peer.cs": m2cgen.export_to_c_sharp(model),
        "Program.cs": HARNESS.replace("INPUTS", str(INPUTS)).replace("FIELDS", fields),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in sources.items():
            (folder / file).write_text(text, encoding="utf-8")
        rows.tofile(folder / "rows")
        program = toolchain.compile([folder / file for file in sources], folder / "race.exe")
        for runtime in (DOTNET, MONO):
            for work, count, call, goal in (
                ("500 inputs again and again", 500, "each", 3),
                (f"{UNRELATED:,} unrelated inputs", UNRELATED, "each", 2),
                (f"batch of {UNRELATED:,} unrelated inputs", UNRELATED, "batch", 2),
            ):
                printed = toolchain.run(
                    program, runtime, [folder / "rows", count, 60 if quick else 200, call]
                )
                ticks, peer_ticks, per_second, allocated, peer_allocated = map(int, printed.split())
                note = f"{allocated} bytes a decision, against {peer_allocated}"
                title = f"Generated C# on {runtime}, {work}"
                yield Row(title, ticks / per_second, PEER, peer_ticks / per_second, goal, note)
