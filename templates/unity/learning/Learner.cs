/// <summary>Keeps lessons, and grows from them the tree that `treegen train` would. Use one from one thread at a time.</summary>
public abstract class Learner
{
    /// <summary>How a category is split.</summary>
    public enum Algorithm
    {
        /// <summary>A branch for each member. One that no lesson had gets the answer of its parent.</summary>
        Id3,
        /// <summary>Two sets of members.</summary>
        Cart,
    }

    /// <summary>How a split is scored.</summary>
    public enum Criterion
    {
        /// <summary>Mse for rewards without LabelBins. Otherwise Entropy for Id3, and Gini for Cart.</summary>
        Default,
        /// <summary>The Gini index.</summary>
        Gini,
        /// <summary>Information gain.</summary>
        Entropy,
        /// <summary>Information gain over the split's own entropy.</summary>
        GainRatio,
        /// <summary>The squared error of rewards.</summary>
        Mse,
    }

    /// <summary>Read once, by the constructor. All but Capacity mean what the flags of `treegen train` do.</summary>
    [Serializable]
    public sealed class Settings
    {
        /// <summary>How many lessons are kept, from 1 to 4,096. The oldest is forgotten first.</summary>
        public int Capacity = 1000;
        /// <summary>The most questions on the way to an answer, from 0 to 32.</summary>
        public int MaxDepth = 6;
        /// <summary>A node with fewer lessons is not split.</summary>
        public int MinSamplesSplit = 2;
        /// <summary>No branch is made with fewer lessons.</summary>
        public int MinSamplesLeaf = 1;
        /// <summary>How a category is split.</summary>
        public Algorithm Algorithm = Algorithm.Id3;
        /// <summary>How a split is scored.</summary>
        public Criterion Criterion = Criterion.Default;
        /// <summary>Optional: the rising edges of buckets by which rewards are scored. A leaf still gives their mean.</summary>
        public float[] LabelBins;
    }

    private readonly Lessons lessons;
    private readonly LearnedTree tree;
    protected readonly double[] Row;

    protected Learner(Layout layout, Settings settings)
    {
        Row = new double[layout.Inputs.Length];
        settings ??= new Settings();
        float[] edges = settings.LabelBins?.Length > 0 ? (float[])settings.LabelBins.Clone() : null;
        Criterion criterion = Checked(settings, edges, layout.Result.Kind == Kind.Category);
        lessons = new Lessons(layout, settings.Capacity, edges);
        Scorer scorer = criterion == Criterion.Mse ? new SquaredError(lessons)
            : criterion == Criterion.Gini ? new Gini(lessons) : (Scorer)new Entropy(lessons);
        var splitter = new Splitter(lessons, scorer, settings, byRatio: criterion == Criterion.GainRatio);
        tree = new LearnedTree(lessons, scorer, splitter, settings);
    }

    /// <summary>How many lessons it remembers.</summary>
    public int Count => lessons.Count;

    /// <summary>Whether it has a tree of its own. Until then the brain's rules are its instinct.</summary>
    public bool HasLearned => tree.Size > 0;

    /// <summary>Grows a new tree from the lessons. It allocates nothing.</summary>
    public void Retrain() => tree.Grow();

    /// <summary>Forgets every lesson, and goes back to instinct.</summary>
    public void Forget()
    {
        lessons.Clear();
        tree.Grow();
    }

    /// <summary>The tree as a rule file, or "" while it has none.</summary>
    public string ToRules() => HasLearned ? new RuleWriter(tree, lessons).Write() : "";

    /// <summary>The lessons, for a saved game.</summary>
    public byte[] Save() => SavedLessons.Write(lessons);

    /// <summary>Replaces the lessons by saved ones, and retrains.</summary>
    /// <exception cref="FormatException">The save is refused, and nothing has changed.</exception>
    public void Load(byte[] saved)
    {
        List<double[]> rows = SavedLessons.Read(saved, lessons.Layout);
        lessons.Clear();
        foreach (double[] row in rows) lessons.Add(row, row[row.Length - 1]);
        tree.Grow();
    }

    /// <summary>Like <see cref="Load"/>, but gives the reason for a refusal instead of throwing it.</summary>
    public bool TryLoad(byte[] saved, out string error)
    {
        error = null;
        try
        {
            Load(saved);
        }
        catch (FormatException refusal)
        {
            error = refusal.Message;
        }
        return error == null;
    }

    protected void LearnRow(double feedback)
    {
        double result = lessons.Result.Read(feedback);
        if (!double.IsFinite(result))
            throw new ArgumentOutOfRangeException(nameof(feedback), "It must be a finite reward, or one of the brain's actions.");
        for (int input = 0; input < Row.Length; input++) Row[input] = lessons.Inputs[input].Read(Row[input]);
        lessons.Add(Row, result);
    }

    protected double PredictRow()
    {
        double value = tree.Predict(Row);
        return lessons.Result.Kind == Kind.Category ? lessons.Result.Members[(int)value].Number : value;
    }

    private static Criterion Checked(Settings settings, float[] edges, bool hasActions)
    {
        static void Need(bool holds, string message)
        {
            if (!holds) throw new ArgumentException(message, nameof(settings));
        }
        Need(settings.Capacity >= 1 && settings.Capacity <= Key.Slots, "Capacity must be from 1 to 4,096.");
        Need(settings.MaxDepth >= 0 && settings.MaxDepth <= 32, "MaxDepth must be from 0 to 32.");
        Need(settings.MinSamplesSplit >= 2, "MinSamplesSplit must be at least 2.");
        Need(settings.MinSamplesLeaf >= 1, "MinSamplesLeaf must be at least 1.");
        Need(Enum.IsDefined(typeof(Algorithm), settings.Algorithm), "There is no such Algorithm.");
        Need(Enum.IsDefined(typeof(Criterion), settings.Criterion), "There is no such Criterion.");
        if (edges != null)
        {
            Need(!hasActions, "LabelBins is for rewards, and this brain chooses an action.");
            bool rises = edges.All(float.IsFinite) && edges.Zip(edges.Skip(1), (low, high) => low < high).All(holds => holds);
            Need(rises && edges.Length >= 3 && edges.Length <= Key.Labels, "LabelBins takes three or more rising edges.");
        }
        bool hasClasses = hasActions || edges != null;
        if (settings.Criterion == Criterion.Default)
            return !hasClasses ? Criterion.Mse : settings.Algorithm == Algorithm.Id3 ? Criterion.Entropy : Criterion.Gini;
        Need(hasClasses == (settings.Criterion != Criterion.Mse), "Mse scores plain rewards, and the others actions or LabelBins.");
        return settings.Criterion;
    }
}
