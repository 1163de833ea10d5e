// Scenes for the kit of examples/healer.tgen, which has lists, states, arguments and chance.
using System;
using System.IO;
using Treegen;
using UnityEngine;
using static System.Console;
using Unit = Treegen.HealerBrain.Unit;

static partial class Game
{
    static HealerAgent Healer(string json = "compiled")
    {
        var agent = new HealerAgent { Seed = 12345, DecisionsPerSecond = 0, name = "=Mira, \"the\" healer" };
        if (json != "compiled") agent.BehaviourJson = new TextAsset(File.ReadAllText(json));
        return agent;
    }

    static void Sense(HealerAgent agent, int step)
    {
        agent.Inputs.Mana = step * 37 % 101;
        agent.Allies.Clear();
        agent.Foes.Clear();
        for (int id = 0; id < step % 5 * 3; id++) agent.Allies.Add(new Unit { Id = id, Hp = (id * 7 + step) % 40 / 10f });
        if (step % 6 == 0) agent.Foes.Add(new Unit { Id = 9, Hp = 1, Distance = step % 12 == 0 ? float.NaN : 0.1f });
    }

    static void Retargeting()
    {
        HealerAgent agent = Healer();
        agent.ActionChanged.AddListener(action => WriteLine("action " + action));
        agent.DecisionChanged.AddListener(decision => WriteLine("target " + decision.Target));
        agent.Inputs.Mana = 50;
        foreach (int id in new[] { 7, 7, 8 })
        {
            agent.Allies.Insert(0, new Unit { Id = id, Hp = 0.1f });
            agent.Tick(1);
        }
    }

    static void Living(string json)
    {
        HealerAgent agent = Healer(json);
        for (int life = 0; life < 3; life++)
        {
            for (int step = 0; step < 200; step++)
            {
                agent.Tick(1);
                Write((int)agent.Decision.Action);
            }
            WriteLine();
            agent.Mind.Restart();
        }
    }

    static void Drinking(string json)
    {
        HealerAgent agent = Healer(json);
        agent.Allies.Add(new Unit { Hp = 0.1f });
        foreach (int? refill in new int?[] { null, null, 1, null })
        {
            if (refill != null) agent.Mind.Memory.Potions = refill.Value;
            agent.Tick(1);
            WriteLine($"{agent.Decision.Action == HealerBrain.Action.Drink} {agent.Mind.Memory.Potions}");
        }
        agent.Inputs.Mana = 50;
        agent.Tick(1);
        WriteLine(agent.Mind.Memory.Bark);
        new Treegen.ScoutKit.Inspector { target = agent }.OnInspectorGUI();
    }

    static void Editing(string json)
    {
        HealerAgent agent = Healer();
        agent.Allies.Add(new Unit { Hp = 0.1f });
        agent.Tick(1);
        agent.BehaviourJson = new TextAsset(File.ReadAllText(json));
        agent.Tick(1);
        string saved = agent.Mind.SaveMemory();
        agent.BehaviourJson = null;
        agent.Tick(1);
        WriteLine(FormattableString.Invariant($"{agent.Mind.Memory.Potions} {agent.Mind.Memory.Elapsed}"));
        agent.Mind.LoadMemory(saved);
        WriteLine($"{agent.Mind.Memory.Potions} {string.Join(" ", agent.Mind.StartedFresh)}");
    }

    // Two NPCs share a file, which starts in mid-life. The game tunes one and sets a state of the other.
    static void RecordingAParty(string folder, string json)
    {
        Application.FolderForTests = folder;
        HealerAgent[] party = { Healer(), Healer(json) };
        party[1].Seed = 6;
        for (int step = 0; step < 120; step++)
        {
            if (step == 50) party[0].Mind.Params = new HealerBrain.Params { Piety = 40, HealBelow = 0.05f };
            if (step % 25 == 0) party[1].Mind.Memory.Potions = 2;
            if (step == 90) party[0].Mind.Restart();
            if (step == 110) Application.QuitForTests();
            foreach (HealerAgent agent in party)
            {
                agent.Record = step >= 10;
                Sense(agent, step);
                agent.Tick(0.1f);
            }
        }
    }

    static void RecordingATeacher(string folder)
    {
        using var recorder = new ScoutRecorder(folder);
        ScoutBrain.Memory memory = default;
        for (int i = 0; i < 400; i++) recorder.Record(Sample(i), ScoutBrain.Decide(Sample(i), ref memory, 2), 2);
    }

    static void RecordingMoreLater(string folder)
    {
        using var recorder = new ScoutRecorder(folder);
        recorder.Record(Sample(1), Instinct(1), 1);
        new ScoutMind { Recorder = recorder }.Decide(Sample(2), 1);
        recorder.Record(Sample(3), Instinct(3), 1);
    }

    static void AllocatingWithLists(string json)
    {
        HealerAgent[] agents = { Healer(), Healer(json) };
        void Play()
        {
            for (int step = 0; step < 300; step++)
                foreach (HealerAgent agent in agents)
                {
                    Sense(agent, step);
                    agent.Mind.Memory.Potions = step % 3;
                    agent.Tick(0.1f);
                }
        }
        Play();
        long start = GC.GetAllocatedBytesForCurrentThread();
        Play();
        WriteLine(GC.GetAllocatedBytesForCurrentThread() - start);
    }
}
