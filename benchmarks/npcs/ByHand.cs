// The NPCs of this folder as a programmer would write them in C#, and a race against the generated code.
using System;
using System.Diagnostics;
using System.IO;
using Treegen;
using Act = Treegen.SentryBrain.Action;

struct Senses
{
    public float Health, Distance;
    public int Ammo, Noise;
    public bool SeesPlayer;
}

struct Unit
{
    public int Id;
    public float Hp, Distance;
}

sealed class Sentry
{
    public float FleeBelow = 25, WeaponRange = 12, Speed;
    Act current = (Act)(-1);
    double elapsed, sinceAlarm = double.PositiveInfinity;

    public Act Decide(in Senses senses, float dt)
    {
        elapsed += dt;
        sinceAlarm += dt;
        Act action;
        if (senses.Health < FleeBelow || (current == Act.Flee && senses.Health < 45)) action = Act.Flee;
        else if (senses.SeesPlayer)
        {
            if (sinceAlarm > 30) { action = Act.RaiseAlarm; sinceAlarm = 0; }
            else if (senses.Ammo > 0 && senses.Distance <= WeaponRange) action = Act.Attack;
            else action = Act.Chase;
        }
        else if (current == Act.Investigate && elapsed < 3) action = Act.Investigate;
        else if (senses.Noise != 0) { action = Act.Investigate; Speed = 2.5f; }
        else action = Act.Patrol;
        if (action != current) { current = action; elapsed = 0; }
        return action;
    }
}

static class Program
{
    const int Items = 32;

    static int Medic(ReadOnlySpan<Unit> allies, float healBelow)
    {
        int target = -1;
        float nearest = float.PositiveInfinity;
        for (int i = 0; i < allies.Length; i++)
            if (allies[i].Hp < healBelow && allies[i].Distance < nearest) { target = i; nearest = allies[i].Distance; }
        return target < 0 ? 0 : allies[target].Id;
    }

    static int Archer(ReadOnlySpan<Unit> foes)
    {
        int target = -1;
        float highest = float.NegativeInfinity;
        for (int i = 0; i < foes.Length; i++)
        {
            float score = foes[i].Hp / (1 + foes[i].Distance);
            if (score > highest) { target = i; highest = score; }
        }
        return target < 0 ? 0 : foes[target].Id;
    }

    static float[] Floats(string file)
    {
        byte[] bytes = File.ReadAllBytes(file);
        var floats = new float[bytes.Length / 4];
        Buffer.BlockCopy(bytes, 0, floats, 0, bytes.Length);
        return floats;
    }

    // The two take turns, and each fills in its results, which must nearly all agree.
    static void Race(string name, int count, int rounds, Action<int[]> generated, Action<int[]> byHand)
    {
        Action<int[]>[] sides = { generated, byHand };
        int[][] results = { new int[count], new int[count] };
        long[] ticks = { long.MaxValue, long.MaxValue };
        long bytes = 0;
        for (int round = 0; round < rounds; round++)
            for (int side = 0; side < 2; side++)
            {
                long start = Stopwatch.GetTimestamp(), before = GC.GetAllocatedBytesForCurrentThread();
                sides[side](results[side]);
                ticks[side] = Math.Min(ticks[side], Stopwatch.GetTimestamp() - start);
                if (side == 0) bytes = GC.GetAllocatedBytesForCurrentThread() - before;
            }
        int differences = 0;
        for (int i = 0; i < count; i++) differences += results[0][i] == results[1][i] ? 0 : 1;
        if (differences > count / 1000) throw new Exception($"{name}: {differences} decisions differ");
        Console.WriteLine($"{name} {ticks[0]} {ticks[1]} {Stopwatch.Frequency * count} {bytes}");
    }

    static void Main(string[] args)
    {
        float[] timeline = Floats(args[0]), lists = Floats(args[1]);
        int rounds = int.Parse(args[2]), rows = timeline.Length / 6, count = lists.Length / 3 / Items;
        var inputs = new SentryBrain.Inputs[rows];
        var senses = new Senses[rows];
        var dt = new float[rows];
        for (int i = 0, at = 0; i < rows; i++, at += 6)
        {
            Senses s = senses[i] = new Senses
            {
                Health = timeline[at], Ammo = (int)timeline[at + 1], SeesPlayer = timeline[at + 2] == 1,
                Distance = timeline[at + 3], Noise = (int)timeline[at + 4],
            };
            inputs[i] = new SentryBrain.Inputs
            {
                Health = s.Health, Ammo = s.Ammo, SeesPlayer = s.SeesPlayer,
                Distance = s.Distance, Noise = (SentryBrain.Noise)s.Noise,
            };
            dt[i] = timeline[at + 5];
        }
        Race("sentry", rows, rounds, results =>
        {
            var memory = new SentryBrain.Memory(1);
            var parameters = SentryBrain.Params.Default;
            for (int i = 0; i < results.Length; i++)
                results[i] = (int)SentryBrain.Decide(in inputs[i], in parameters, ref memory, dt[i]).Action;
        }, results =>
        {
            var sentry = new Sentry();
            for (int i = 0; i < results.Length; i++) results[i] = (int)sentry.Decide(in senses[i], dt[i]);
        });

        var units = new Unit[count * Items];
        var allies = new MedicBrain.Unit[units.Length];
        var foes = new ArcherBrain.Unit[units.Length];
        for (int i = 0; i < units.Length; i++)
        {
            Unit u = units[i] = new Unit { Id = (int)lists[3 * i], Hp = lists[3 * i + 1], Distance = lists[3 * i + 2] };
            allies[i] = new MedicBrain.Unit { Id = u.Id, Hp = u.Hp, Distance = u.Distance };
            foes[i] = new ArcherBrain.Unit { Id = u.Id, Hp = u.Hp, Distance = u.Distance };
        }
        Race("medic", count, rounds, results =>
        {
            for (int i = 0; i < results.Length; i++)
                results[i] = MedicBrain.Decide(default, new ReadOnlySpan<MedicBrain.Unit>(allies, i * Items, Items)).Target;
        }, results =>
        {
            for (int i = 0; i < results.Length; i++) results[i] = Medic(new ReadOnlySpan<Unit>(units, i * Items, Items), 0.6f);
        });
        Race("archer", count, rounds, results =>
        {
            for (int i = 0; i < results.Length; i++)
                results[i] = ArcherBrain.Decide(default, new ReadOnlySpan<ArcherBrain.Unit>(foes, i * Items, Items)).Target;
        }, results =>
        {
            for (int i = 0; i < results.Length; i++) results[i] = Archer(new ReadOnlySpan<Unit>(units, i * Items, Items));
        });
    }
}
