/// <summary>The part of an NPC that is the same for every brain: its pace, its history and its recording.</summary>
public abstract class Mind : Memories
{
    private const int HistoryLength = 12;

    protected readonly Row Row;
    protected readonly double[] LastResults;
    private readonly uint seed;
    private readonly Entry[] history = new Entry[HistoryLength];
    private int newest;
    private uint lives;
    private double clock, waited, owed;
    private bool hasStarted;
    private Recording runsIn;
    private string run, memoryBefore, memoryAfter, recordedParams;

    protected Mind(Layout layout, uint seed) : base(layout)
    {
        (this.seed, Row) = (seed, new Row(layout.Declared));
        LastResults = new double[Row.Results.Length];
        Forget(seed);
    }

    /// <summary>What a recording calls this NPC, after the number of its run.</summary>
    public string Name { get; set; }

    /// <summary>Whether the last decision's action or value differs from the one before. The first always does.</summary>
    public bool Changed { get; private set; }

    /// <summary>Like Changed, but the arguments count too.</summary>
    public bool DecisionChanged { get; private set; }

    protected internal Recording Recording { get; set; }

    protected int LastRule { get; private set; }

    /// <summary>Starts a new life, as for an NPC from a pool. Its random choices are new, yet follow from its seed.</summary>
    public void Restart()
    {
        // Draws step through seeds by a constant, so the seeds of two lives are scattered rather than added.
        uint mixed = unchecked((seed ^ ++lives * 0x85EBCA6B) * 0xC2B2AE35);
        Forget(mixed ^ mixed >> 16);
        Array.Clear(history, 0, HistoryLength);
        Array.Clear(LastResults, 0, LastResults.Length);
        (clock, waited, LastRule, runsIn) = (0, 0, 0, null);
        Changed = DecisionChanged = hasStarted = false;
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
        owed = hasStarted ? owed - 1 : unchecked(seed * 0x9E3779B9) / 4294967296.0;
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
            string result = Layout.Declared.Labels.TryGetValue((int)entry.Result, out string label) ? label : Column.FloatText((float)entry.Result);
            string place = entry.File == "" ? "" : $", {entry.File}:{entry.Line}";
            yield return FormattableString.Invariant($"{entry.Since:F2} s  {result}  x{entry.Times}  (rule {entry.Rule}{place})");
        }
    }

    protected void Prepare(bool isTuned)
    {
        BrainVariable[] parameters = (Runner?.Brain ?? Layout.Declared).AllParameters;
        for (int at = 0; !isTuned && at < parameters.Length; at++) Row.Params[at] = parameters[at].Default;
        if (Recording?.IsClosed == true) Recording = null;
        if (Recording != null) memoryBefore = SaveMemory();
    }

    protected int DecideByJson(float dt)
    {
        BrainRunner runner = Holder();
        for (int at = 0; at < Row.Inputs.Length; at++) runner.SetInput(at, Row.Inputs[at]);
        for (int at = 0; at < Row.Params.Length; at++) runner.SetParameter(at, Row.Params[at]);
        for (int list = 0; list < Row.Lists.Length; list++)
        {
            int width = Layout.Declared.AllLists[list].Columns.Length;
            runner.SetCount(list, Row.Counts[list]);
            for (int at = 0; at < Row.Counts[list] * width; at++) runner.SetField(list, at / width, at % width, Row.Lists[list][at]);
        }
        int action = runner.Decide(dt);
        Row.Results[0] = Layout.Result.Kind == Kind.Category ? action : (double)runner.Value;
        for (int at = 1; at < Row.Results.Length; at++) Row.Results[at] = runner.Argument(at - 1);
        CopyBack(runner);
        return runner.Rule;
    }

    protected void Note(float dt, int rule, string compiledFile, int compiledLine)
    {
        if (dt > 0) clock += dt;
        string file = Runner?.Brain.RuleFile(rule) ?? compiledFile;
        int line = Runner?.Brain.RuleLine(rule) ?? compiledLine;
        DecisionChanged = Changed = LastRule == 0 || !LastResults[0].Equals(Row.Results[0]);
        for (int at = 0; at < LastResults.Length; at++)
            (DecisionChanged, LastResults[at]) = (DecisionChanged || !LastResults[at].Equals(Row.Results[at]), Row.Results[at]);
        if (Changed || LastRule != rule || history[newest].Line != line || history[newest].File != file)
        {
            newest = (newest + 1) % HistoryLength;
            history[newest] = new Entry { Since = clock, Result = Row.Results[0], Rule = rule, File = file, Line = line };
        }
        history[newest].Times++;
        LastRule = rule;
        if (Recording != null) Record(dt);
    }

    // Memory and params are written only where a replay could not work them out from the run's last row.
    private void Record(float dt)
    {
        if (runsIn != Recording)
        {
            string name = string.Concat((Name ?? Layout.Declared.Name).Where(unit => char.IsLetterOrDigit(unit) || " _()".Contains(unit)));
            (runsIn, run, memoryAfter, recordedParams) = (Recording, $"{++Recording.Runs}: {name}".Trim(), "{}", "");
        }
        BrainVariable[] parameters = (Runner?.Brain ?? Layout.Declared).AllParameters;
        var changed = parameters.Zip(Row.Params, (each, value) => (each, value)).Where(it => Column.Json(it.each, it.value) != Column.Json(it.each, it.each.Default));
        string tuned = parameters.Length == 0 ? "" : Column.Json(changed);
        Recording.Write(Row, dt, run, true, memoryBefore == memoryAfter ? "" : memoryBefore, tuned == recordedParams ? "" : tuned);
        (memoryAfter, recordedParams) = (SaveMemory(), tuned);
    }

    private struct Entry
    {
        internal double Since, Result;
        internal string File;
        internal int Rule, Line;
        internal long Times;
    }
}
