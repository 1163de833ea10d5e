/// <summary>A loaded brain. It never changes, so any number of NPCs and threads can share it.</summary>
public sealed class BrainFile
{
    private const int Version = 2, MaxListSize = 1000;

    internal readonly BrainVariable[] AllInputs, AllParameters, AllArguments, AllSlots;
    internal readonly BrainList[] AllLists;
    internal readonly BrainMember[] AllActions;
    internal readonly BrainVariable[][] ArgumentsOf;
    internal readonly Dictionary<int, string> Labels = new Dictionary<int, string>();
    internal readonly Dictionary<string, BrainVariable> States = new Dictionary<string, BrainVariable>();
    internal readonly string[] Version1Slots;
    internal readonly Machine Machine = new Machine();
    private readonly List<(string File, int Line, string Text)> rules = new List<(string, int, string)>();

    private BrainFile(string json)
    {
        JsonRecord document = JsonParser.Parse(json);
        JsonRecord.Need(document.ContainsKey("version"), "this is not behaviour JSON: it has no version");
        int version = document.Integer("version");
        JsonRecord.Need(version == Version, $"this is version {version} of behaviour JSON, and this runtime reads version {Version}: run 'treegen build FILE.json --to json' on it");
        JsonRecord.Need(document.Text("checksum") == document.Checksum(), "this file was changed or damaged after it was built: build it again from the rules");

        BrainMember[] MembersOf(JsonRecord record, string key) => record.Each(key, member => new BrainMember(member));
        var enums = new Dictionary<string, BrainMember[]>();
        foreach (JsonRecord each in document.Items<JsonRecord>("enums")) enums[each.Text("name")] = MembersOf(each, "members");
        BrainVariable Variable(JsonRecord record, int slot) => new BrainVariable(
            record, record.Text("role") == "current" ? AllActions : enums.TryGetValue(record.Text("type"), out var members) ? members : MembersOf(record, "members"), slot);
        BrainVariable[] Declared(JsonRecord owner, string key, string home) =>
            owner.Each(key, record => Variable(record, Machine.Declare(home, record.Text("name"), Numbers.Constant(record.Text("value")))));

        Name = document.Text("name");
        AllActions = MembersOf(document, "actions");
        AllInputs = Declared(document, "inputs", "input");  // first, so that an input's index is its slot
        AllParameters = Declared(document, "parameters", "param");
        AllSlots = Declared(document, "memory", "memory");
        ArgumentsOf = document.Each("actions", action => Declared(action, "arguments", "result"));
        AllArguments = ArgumentsOf.SelectMany(own => own).GroupBy(argument => argument.Name, (_, same) => same.First()).ToArray();
        AllLists = document.Each("lists", list => new BrainList(
            list, list.Each("fields", field => Variable(field, Machine.DeclareColumn(list.Text("name"), field.Text("name")))), Machine.DeclareList(list.Text("name"))));
        JsonRecord.Need(AllLists.All(list => list.Size >= 0 && list.Size <= MaxListSize), "a list's size is out of range");
        JsonRecord.Need(AllInputs.Select(input => input.Slot).SequenceEqual(Enumerable.Range(0, AllInputs.Length)), "an input is declared twice");
        foreach (BrainMember action in AllActions) Labels[action.Number] = action.Name;
        foreach (BrainVariable slot in AllSlots.Where(slot => slot.Role == "state")) States[slot.Owner] = slot;
        Version1Slots = document.Items<string>("version1Slots");
        Machine.Link(document.Items<JsonRecord>("routines"), ReadRules(document));
    }

    /// <summary>The brain's name.</summary>
    public string Name { get; }

    /// <summary>The inputs that are not lists, in declared order.</summary>
    public IReadOnlyList<BrainVariable> Inputs => AllInputs;

    /// <summary>The lists, in declared order.</summary>
    public IReadOnlyList<BrainList> Lists => AllLists;

    /// <summary>The params, in declared order.</summary>
    public IReadOnlyList<BrainVariable> Parameters => AllParameters;

    /// <summary>The actions, in declared order. A brain that returns a float has none.</summary>
    public IReadOnlyList<BrainMember> Actions => AllActions;

    /// <summary>The arguments of all actions, each once, in order of first appearance.</summary>
    public IReadOnlyList<BrainVariable> Arguments => AllArguments;

    /// <summary>The slots of an NPC's memory, states among them.</summary>
    public IReadOnlyList<BrainVariable> Slots => AllSlots;

    /// <summary>Rules are numbered from 1 to this.</summary>
    public int RuleCount => rules.Count;

    /// <summary>How many numbers one NPC's memory takes.</summary>
    public int MemorySize => SavedMemory.Size(AllSlots.Length);

    /// <summary>Loads behaviour JSON.</summary>
    /// <param name="json">The file's text.</param>
    /// <param name="expected">Optional: behaviour JSON whose inputs, params and actions the file must share.</param>
    /// <exception cref="FormatException">It is damaged, of another version, or not as expected.</exception>
    public static BrainFile Load(string json, string expected = null)
    {
        var brain = new BrainFile(json ?? "");
        if (expected == null) return brain;
        var other = new BrainFile(expected);
        Require("input", brain.AllInputs, other.AllInputs);
        Require("list", brain.AllLists, other.AllLists);
        Require("param", brain.AllParameters, other.AllParameters);
        Require("action", brain.AllActions, other.AllActions);
        Require("argument", brain.AllArguments, other.AllArguments);
        return brain;
    }

    /// <summary>Like <see cref="Load"/>, but gives the reason for a refusal instead of throwing it.</summary>
    public static bool TryLoad(string json, out BrainFile brain, out string error, string expected = null)
    {
        try
        {
            (brain, error) = (Load(json, expected), null);
        }
        catch (FormatException refusal)
        {
            (brain, error) = (null, refusal.Message);
        }
        return brain != null;
    }

    /// <summary>An input's position. Look it up once, not for each decision.</summary>
    public int InputIndex(string name) => IndexOf(AllInputs.Select(each => each.Name), name, "input");

    /// <summary>A list's position among the lists.</summary>
    public int ListIndex(string name) => IndexOf(AllLists.Select(each => each.Name), name, "list");

    /// <summary>A field's position in the items of a list.</summary>
    public int FieldIndex(int list, string name) => IndexOf(AllLists[list].Columns.Select(each => each.Name), name, "field");

    /// <summary>A param's position.</summary>
    public int ParameterIndex(string name) => IndexOf(AllParameters.Select(each => each.Name), name, "param");

    /// <summary>An argument's position.</summary>
    public int ArgumentIndex(string name) => IndexOf(AllArguments.Select(each => each.Name), name, "argument");

    /// <summary>The rule file that a rule came from, or "" where there is no such rule.</summary>
    public string RuleFile(int rule) => Rule(rule).File;

    /// <summary>A rule's line in its file, or 0 where there is no such rule.</summary>
    public int RuleLine(int rule) => Rule(rule).Line;

    /// <summary>A rule as it was written, or "" where there is no such rule.</summary>
    public string RuleText(int rule) => Rule(rule).Text;

    internal ArgumentException Lacks(string kind, string name) => new ArgumentException($"{Name} has no {kind} '{name}'", nameof(name));

    private (string File, int Line, string Text) Rule(int rule) => rule >= 1 && rule <= rules.Count ? rules[rule - 1] : ("", 0, "");

    private int IndexOf(IEnumerable<string> names, string name, string kind) =>
        names.ToList().IndexOf(name) is int index and >= 0 ? index : throw Lacks(kind, name);

    // Gives each statement's rule number, which is 0 for one that is not a rule.
    private List<int> ReadRules(JsonRecord document)
    {
        string[] rows = document.Items<string>("statements"), files = document.Items<string>("files");
        double[] lines = document.Items<double>("lines"), lineFiles = document.Items<double>("lineFiles");
        var numbers = new List<int>();
        for (int row = 0; row < rows.Length; row++)
        {
            int At(double[] list) => JsonRecord.Whole(list.ElementAtOrDefault(row));
            bool isRule = rows[row].StartsWith("rule ", StringComparison.Ordinal);
            if (isRule) rules.Add((files.ElementAtOrDefault(At(lineFiles)) ?? "", At(lines), rows[row].Substring("rule ".Length)));
            if (!rows[row].StartsWith("part ", StringComparison.Ordinal)) numbers.Add(isRule ? rules.Count : 0);
        }
        return numbers;
    }

    private static void Require(string kind, object[] found, object[] expected)
    {
        for (int index = 0; index < Math.Max(found.Length, expected.Length); index++)
        {
            string Describe(object[] list) => index < list.Length ? $"{kind} '{list[index]}'" : $"no further {kind}";
            JsonRecord.Need(Describe(found) == Describe(expected), $"the file has {Describe(found)} where the game expects {Describe(expected)}");
        }
    }
}
