/// <summary>The part of an NPC that is the same for every brain: its pace, its history and its behaviour JSON.</summary>
public abstract class Mind
{
    private const int HistoryLength = 12;

    private readonly Layout layout;
    private readonly Entry[] history = new Entry[HistoryLength];
    private int newest;
    private double clock, waited, owed;
    private bool hasStarted;
    protected readonly uint Seed;

    protected Mind(Layout layout, uint seed) => (this.layout, Seed) = (layout, seed);

    /// <summary>Whether behaviour JSON runs in place of the compiled rules.</summary>
    public bool RunsJson => Runner != null;

    /// <summary>Why the last Load was refused, or null if it was not.</summary>
    public string Error { get; private set; }

    /// <summary>Whether the last decision's result differs from the one before. The first always does.</summary>
    public bool Changed { get; private set; }

    protected BrainRunner Runner { get; private set; }

    /// <summary>Runs behaviour JSON from now on. If it is refused, Error says why and the old behaviour stays.</summary>
    public bool Load(string json)
    {
        Tuple<string, BrainFile> loaded = layout.LastLoaded;
        if (loaded == null || loaded.Item1 != json)
        {
            if (!BrainFile.TryLoad(json, out BrainFile file, out string error, layout.InJson))
            {
                Error = error;
                return false;
            }
            layout.LastLoaded = loaded = Tuple.Create(json, file);
        }
        Error = null;
        var runner = new BrainRunner(loaded.Item2, Seed);
        if (Runner != null)
        {
            var memory = new double[Runner.Brain.MemorySize];
            Runner.SaveMemory(memory);
            runner.TryLoadMemory(memory);
        }
        Runner = runner;
        return true;
    }

    /// <summary>Goes back to the compiled rules.</summary>
    public void Unload()
    {
        if (Runner != null) ForgetCompiledMemory();
        Runner = null;
        Error = null;
    }

    /// <summary>Starts a new life, as for an NPC from a pool. It keeps its seed, params and behaviour.</summary>
    public virtual void Restart()
    {
        ForgetCompiledMemory();
        if (Runner != null) Runner = new BrainRunner(Runner.Brain, Seed);
        Array.Clear(history, 0, HistoryLength);
        clock = waited = 0;
        Changed = hasStarted = false;
    }

    /// <summary>Lets a frame pass, and says whether to decide in it. At a rate of 0 it always does.</summary>
    /// <param name="frameSeconds">The length of the frame.</param>
    /// <param name="perSecond">The decisions wanted each second.</param>
    /// <param name="dt">The seconds to pass to Decide.</param>
    public bool IsDue(float frameSeconds, float perSecond, out float dt)
    {
        double seconds = frameSeconds > 0 && !float.IsInfinity(frameSeconds) ? frameSeconds : 0;
        waited += seconds;
        owed += perSecond > 0 && seconds * perSecond < 1 ? seconds * perSecond : 1;
        dt = (float)waited;
        if (hasStarted && owed < 1) return false;
        // The seed sets the phase, so that a crowd born in one frame does not think in one frame.
        owed = hasStarted ? owed - 1 : unchecked(Seed * 0x9E3779B9) / 4294967296.0;
        hasStarted = true;
        waited = 0;
        return true;
    }

    /// <summary>The last decisions, newest first. A run of decisions by one rule is one line.</summary>
    public IEnumerable<string> History()
    {
        for (int age = 0; age < HistoryLength; age++)
        {
            Entry entry = history[(newest + HistoryLength - age) % HistoryLength];
            if (entry.Times == 0) yield break;
            string result = entry.Label ?? Column.FloatText((float)entry.Result);
            string place = entry.File == "" ? "" : $", {entry.File}:{entry.Line}";
            yield return FormattableString.Invariant($"{entry.Since:F2} s  {result}  x{entry.Times}  (rule {entry.Rule}{place})");
        }
    }

    protected abstract void ForgetCompiledMemory();

    protected void Note(float dt, double result, string label, int rule, string compiledFile, int compiledLine)
    {
        if (dt > 0) clock += dt;
        string file = Runner?.Brain.RuleFile(rule) ?? compiledFile;
        int line = Runner?.Brain.RuleLine(rule) ?? compiledLine;
        Entry last = history[newest];
        Changed = last.Times == 0 || !last.Result.Equals(result);
        if (Changed || last.Rule != rule || last.Line != line || last.File != file)
        {
            newest = (newest + 1) % HistoryLength;
            history[newest] = new Entry { Since = clock, Result = result, Label = label, Rule = rule, File = file, Line = line };
        }
        history[newest].Times++;
    }

    private struct Entry
    {
        internal double Since, Result;
        internal string Label, File;
        internal int Rule, Line;
        internal long Times;
    }
}
