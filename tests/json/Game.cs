// Uses the C# runtime as a game would. See conftest.py for the commands.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Treegen.Runtime;

static class Game
{
    static readonly CultureInfo Plain = CultureInfo.InvariantCulture;
    static BrainFile brain;
    static BrainRunner player;

    static void Main(string[] args)
    {
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        Console.OutputEncoding = new System.Text.UTF8Encoding(false);
        foreach (string line in File.ReadAllText(args[0]).Split('\x1e'))
        {
            string[] words = line.Split('\x1f');
            if (words[0] == "load") Load(words[1], words.ElementAtOrDefault(2));
            if (words[0] == "try" && Load(words[1], null)) Try();
            if (words[0] == "decide") Decide(Numbers(words.Skip(1)));
            if (words[0] == "save") Console.Write(player.SaveMemory());
            if (words[0] == "restore" && words[1][0] == '{') Console.Write(string.Join(" ", player.LoadMemory(words[1])));
            else if (words[0] == "restore") Console.Write(player.TryLoadMemory(Numbers(words[1].Split(' '))) ? "" : "refused");
            if (words[0] == "sentry") Sentry();
            if (words[0] == "medic") Medic();
            Console.Write('\x1e');
        }
    }

    static double[] Numbers(System.Collections.Generic.IEnumerable<string> words) => words.Select(word => double.Parse(word, Plain)).ToArray();

    static void Say(string line) => Console.Write(line + "\n");

    static bool Load(string text, string expected)
    {
        if (!BrainFile.TryLoad(text, out brain, out string error, expected))
        {
            Console.Write("refused: " + error);
            return false;
        }
        var next = new BrainRunner(brain, 1);
        if (player != null)
        {
            var saved = new double[player.Brain.MemorySize];
            player.SaveMemory(saved);
            if (!next.TryLoadMemory(saved)) throw new InvalidOperationException("its own numbers were refused");
        }
        player = next;
        return true;
    }

    static void Try()
    {
        player.Restart(0);
        for (int input = 0; input < brain.Inputs.Count; input++) player.SetInput(input, 1);
        for (int list = 0; list < brain.Lists.Count; list++)
        {
            player.SetCount(list, 2);
            for (int at = 0; at < 2 * brain.Lists[list].Fields.Count; at++) player.SetField(list, at % 2, at / 2, 1);
        }
        for (int step = 0; step < 3; step++)
        {
            player.Decide(2);
            Console.Write((step > 0 ? " " : "") + player.Rule);
        }
    }

    static void Decide(double[] numbers)
    {
        for (int input = 1; input < numbers.Length; input++) player.SetInput(input - 1, numbers[input]);
        player.Decide((float)numbers[0]);
        Console.Write($"{player.Rule} {player.Label}");
        for (int index = 0; index < brain.Arguments.Count; index++)
        {
            double value = player.Argument(index);
            Console.Write(" " + (brain.Arguments[index].Members.FirstOrDefault(each => each.Number == value)?.Name ?? value.ToString("G17", Plain)));
        }
    }

    static void Medic()
    {
        int allies = brain.ListIndex("allies"), id = brain.FieldIndex(allies, "id"), hp = brain.FieldIndex(allies, "hp");
        void Fill(int count)
        {
            player.SetCount(allies, count);
            for (int item = 0; item < count; item++)
            {
                player.SetField(allies, item, id, 100 + item);
                player.SetField(allies, item, hp, 0.25f - item / 100f);
                player.SetField(allies, item, brain.FieldIndex(allies, "distance"), 1);
            }
        }
        void Show()
        {
            player.Decide(1);
            Say($"{player.Label} {player.Argument(0)} {player.State("potions")} {player.State("bark")}");
        }
        Fill(9);
        player.SetState("potions", 2);
        Show();
        player.SetInput(brain.InputIndex("mana"), 50);
        Show();
        Fill(2);
        player.Restart(5);
        Show();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int step = 0; step < 100; step++)
        {
            player.SetCount(allies, step % 9);
            if (step % 9 > 0) player.SetField(allies, 0, hp, 0.1f);
            player.SetState("potions", player.State("bark"));
            player.Decide(1);
        }
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Say($"{bytes} bytes");
    }

    static void Sentry()
    {
        var npc = new BrainRunner(brain, 7);
        void Show() => Say($"{npc.Label} {npc.Action} {brain.RuleFile(npc.Rule)}:{brain.RuleLine(npc.Rule)} {npc.Argument(brain.ArgumentIndex("rounds"))}");
        npc.SetInput(brain.InputIndex("health"), 80f);
        npc.SetInput(brain.InputIndex("ammo"), 5);
        npc.SetInput(brain.InputIndex("distance"), 3);
        npc.SetInput(brain.InputIndex("sees_player"), true);
        npc.Decide(0.1f);
        Show();
        npc.Decide(0.1f);
        Show();
        npc.SetParameter(brain.ParameterIndex("flee_below"), 90);
        npc.Decide(0.1f);
        Show();

        var saved = new double[brain.MemorySize];
        npc.SaveMemory(saved);
        var twin = new BrainRunner(brain, 8);
        Say($"{twin.TryLoadMemory(new double[saved.Length])} {twin.TryLoadMemory(saved.AsSpan(1))} {twin.TryLoadMemory(saved)}");
        npc.SetParameter(0, 25);
        npc.SetInput(brain.InputIndex("sees_player"), false);
        twin.SetInput(0, 80);
        int differences = 0, smokes = 0;
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int step = 0; step < 2000; step++)
        {
            if (npc.Decide(5) != twin.Decide(5)) differences++;
            smokes += npc.Action;
        }
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Say($"{differences} differences, {bytes} bytes, {(smokes > 0 ? "varied" : "constant")}");
    }
}
