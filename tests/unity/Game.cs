// Uses the kit of samples/scout.tgen as a game would. The first argument names the scene to play.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Treegen;
using UnityEngine;
using static System.Console;
using Act = Treegen.ScoutBrain.Action;
using Ground = Treegen.ScoutBrain.Ground;
using Inspector = Treegen.ScoutKit.Inspector;
using Watcher = Treegen.ScoutKit.Watcher;
using Inputs = Treegen.ScoutBrain.Inputs;

static partial class Game
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    static void Main(string[] args)
    {
        OutputEncoding = new System.Text.UTF8Encoding(false);
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        typeof(Game).GetMethod(args[0], Any).Invoke(null, args.Skip(1).ToArray<object>());
    }

    static Inputs Sample(int i) => new Inputs
    {
        Health = i * 37 % 101,
        Distance = i % 5 == 0 ? float.NaN : i * 13 % 29 / 10f,
        Ammo = i % 7 == 0 ? null : i % 4,
        SeenLately = i % 3 > 0,
        Ground = i % 11 == 0 ? null : new[] { Ground.Grass, Ground.MudDeep, Ground.Lava, Ground.雪, (Ground)99 }[i / 2 % 5],
    };

    static Act Instinct(int i)
    {
        ScoutBrain.Memory memory = default;
        return ScoutBrain.Decide(Sample(i), ref memory, 0).Action;
    }

    static ScoutAgent Agent()
    {
        var agent = new ScoutAgent { Seed = 1 };
        agent.Inputs.Health = 50;
        agent.ActionChanged.AddListener(action => WriteLine("now " + ScoutBrain.Label(action)));
        return agent;
    }

    static void Frames(ScoutAgent agent, int count, float seconds = 1 / 64f)
    {
        Time.DeltaForTests = seconds;
        while (count-- > 0) typeof(ScoutAgent).GetMethod("Update", Any).Invoke(agent, null);
    }

    static void Rates()
    {
        foreach (float rate in new[] { 0, 4, 10, 1000 })
        {
            var agent = new ScoutAgent { DecisionsPerSecond = rate, Seed = 3 };
            int decisions = 0;
            agent.Sensing.AddListener(() => decisions++);
            agent.Inputs.Health = 50;
            Frames(agent, 640);
            WriteLine(FormattableString.Invariant($"{decisions} {agent.Mind.Memory.Elapsed}"));
        }
    }

    static void Inspecting()
    {
        ScoutAgent agent = Agent();
        agent.DecisionsPerSecond = 0;
        Frames(agent, 32);
        agent.Tuning = ScriptableObject.CreateInstance<ScoutTuning>();
        agent.Tuning.FleeBelow = 60;
        Frames(agent, 16);
        agent.Tuning = null;
        Frames(agent, 64);
        new Inspector { target = agent }.OnInspectorGUI();
    }

    static void Pausing()
    {
        ScoutAgent agent = Agent();
        agent.DecisionsPerSecond = 0;
        Frames(agent, 1);
        agent.Inputs.Health = 1;
        Frames(agent, 5, seconds: 0);
        WriteLine("resumed");
        Frames(agent, 1);
    }

    // An agent that has fled keeps fleeing for a second, unless it starts afresh.
    static void StartingAfresh(string how, string json)
    {
        ScoutAgent agent = Agent();
        if (json != "compiled") agent.BehaviourJson = new TextAsset(File.ReadAllText(json));
        agent.Inputs.Health = 1;
        Frames(agent, 8);
        if (how == "restart") agent.Mind.Restart();
        else typeof(ScoutAgent).BaseType.GetMethods(Any).Single(each => each.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))).Invoke(null, null);
        WriteLine("rule " + agent.Decision.Rule);
        agent.Inputs.Health = 50;
        Frames(agent, 1);
        WriteLine(string.Join("|", agent.Mind.History().Append("JSON " + agent.Mind.RunsJson)));
    }

    static void Sliders()
    {
        foreach (FieldInfo field in typeof(ScoutTuning).GetFields())
        {
            var range = field.GetCustomAttribute<RangeAttribute>();
            string tip = field.GetCustomAttribute<TooltipAttribute>()?.tooltip;
            WriteLine($"{field.Name}={field.GetValue(new ScoutTuning())} {range?.min}..{range?.max} {tip}".Trim());
        }
    }

    static void Reloading(string folder)
    {
        ScoutAgent agent = Agent();
        Frames(agent, 8);
        agent.BehaviourJson = new TextAsset("") { name = "scout" };
        foreach (string path in Directory.GetFiles(folder).OrderBy(path => path, StringComparer.Ordinal))
        {
            WriteLine("> " + Path.GetFileName(path));
            agent.BehaviourJson.TextForTests = File.ReadAllText(path);
            typeof(Watcher).GetMethod("OnPostprocessAllAssets", Any).Invoke(null, new object[4]);
            Frames(agent, 8);
            WriteLine(ScoutBrain.Label(agent.Decision.Action) + " by rule " + agent.Decision.Rule);
        }
        WriteLine("> none");
        agent.BehaviourJson = null;
        Frames(agent, 8);
    }

    static void Recording(string folder)
    {
        // Never disposed, as in a crash.
        var recorder = new ScoutRecorder(folder);
        for (int i = 0; i < 60; i++) recorder.Record(Sample(i), Instinct(i), 0.1f, run: i % 2);
    }

    static void RecordingFloats(string folder, string bits)
    {
        using var recorder = new ScoutRecorder(folder);
        foreach (string line in File.ReadLines(bits))
            recorder.Record(new Inputs { Health = BitConverter.Int32BitsToSingle(int.Parse(line)) }, Act.Patrol, float.NaN);
    }

    static ScoutLearner Taught(int lessons, ScoutLearner.Settings settings = null)
    {
        var learner = new ScoutLearner(settings);
        for (int i = 0; i < lessons; i++) learner.Feedback(Sample(i), Instinct(i));
        learner.Retrain();
        return learner;
    }

    static void Instincts()
    {
        ScoutLearner learner = Taught(0);
        var hurt = new Inputs { Health = 10 };
        void Show() => WriteLine($"{learner.Predict(in hurt)} {learner.Count} {learner.HasLearned} {learner.ToRules() != ""}");
        Show();
        learner.Params.FleeBelow = 5;
        Show();
        learner.Feedback(in hurt, Act.HitRunNow);
        Show();
        learner.Retrain();
        Show();
        learner.Forget();
        Show();
    }

    static void Misuse()
    {
        ScoutLearner learner = Taught(5);
        Action[] mistakes =
        {
            () => learner.Feedback(default, (Act)1),
            () => new CreatureLearner().Feedback(default, float.NaN),
            () => new CreatureLearner().Feedback(default, float.PositiveInfinity),
            () => new ScoutLearner(new ScoutLearner.Settings { Capacity = 4097 }),
            () => new ScoutLearner(new ScoutLearner.Settings { MaxDepth = -1 }),
            () => new ScoutLearner(new ScoutLearner.Settings { Criterion = ScoutLearner.Criterion.Mse }),
            () => new CreatureLearner(new CreatureLearner.Settings { Criterion = CreatureLearner.Criterion.Gini }),
            () => new CreatureLearner(new CreatureLearner.Settings { LabelBins = new[] { 0f, 2f, 1f } }),
        };
        foreach (Action mistake in mistakes)
            try { mistake(); }
            catch (ArgumentException refusal) { WriteLine(refusal.ParamName); }
        WriteLine(learner.Count);
    }

    static void Saving(string path) => File.WriteAllBytes(path, Taught(20).Save());

    static void Printing(string path) => File.WriteAllText(path, Taught(20).ToRules());

    static void Loading(string folder)
    {
        foreach (string path in Directory.GetFiles(folder).OrderBy(path => path, StringComparer.Ordinal))
        {
            ScoutLearner learner = Taught(7);
            string State() => learner.ToRules() + Convert.ToBase64String(learner.Save());
            string before = State();
            bool loaded = learner.TryLoad(File.ReadAllBytes(path), out string error);
            WriteLine(loaded ? $"{learner.Count} lessons, {learner.ToRules() == Taught(20).ToRules()}" : State() == before ? error : "LOST");
        }
    }

    static void Allocating(string json)
    {
        Inputs[] samples = Enumerable.Range(0, 300).Select(Sample).ToArray();
        var cart = new ScoutLearner.Settings { Algorithm = ScoutLearner.Algorithm.Cart, Criterion = ScoutLearner.Criterion.GainRatio };
        ScoutLearner[] learners = { Taught(3), Taught(3, cart) };
        ScoutAgent[] agents = { new ScoutAgent(), new ScoutAgent { BehaviourJson = new TextAsset(File.ReadAllText(json)) } };
        var creature = new CreatureLearner();
        Act[] acts = { Act.Patrol, Act.Flee, Act.HitRunNow };
        void Play(int lessons)
        {
            for (int i = 0; i < lessons; i++)
            {
                foreach (ScoutLearner learner in learners)
                {
                    learner.Feedback(in samples[i % 300], acts[i / 5 % 3]);
                    if (i % 50 == 49) learner.Retrain();
                    learner.Predict(in samples[i % 299]);
                }
                var seen = new CreatureBrain.Inputs { Tribe = (CreatureBrain.Tribe)(i % 5) };
                creature.Feedback(in seen, i % 7);
                if (i % 50 == 49) creature.Retrain();
                creature.Predict(in seen);
                foreach (ScoutAgent agent in agents)
                {
                    agent.Inputs = samples[i % 300];
                    agent.Tick(0.1f);
                }
            }
        }
        Play(100);
        long start = GC.GetAllocatedBytesForCurrentThread();
        Play(1500);
        WriteLine(GC.GetAllocatedBytesForCurrentThread() - start);
    }
}
