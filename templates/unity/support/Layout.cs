/// <summary>What the shared code knows of one brain. It never changes, so it may outlive a play.</summary>
public sealed class Layout
{
    public string InRules, FileStem, PlainHeader, FullHeader;
    internal readonly string InJson;
    internal readonly BrainFile Declared;
    internal readonly Column[] Inputs, Arguments;
    internal readonly Column Result;
    internal Tuple<string, BrainFile> LastLoaded;  // a crowd that shares one file parses it once

    /// <summary>It takes the actions in the trainer's order, and each name that rules or CSV spell otherwise.</summary>
    public Layout(string json, string result, string[] actions, Name[] odd)
    {
        (InJson, Declared) = (json, BrainFile.Load(json));
        Dictionary<string, Name> spellings = odd.ToDictionary(name => name.Plain);
        Name Spelt(string name) => spellings.TryGetValue(name, out Name found) ? found : new Name(name, name, name);
        Column Of(string name, string type, IEnumerable<BrainMember> members) => new Column(
            type switch { "float" => Kind.Float, "int" => Kind.Int, "bool" => Kind.Bool, _ => Kind.Category },
            Spelt(name), members.Select(member => new Member { Number = member.Number, Name = Spelt(member.Name) }).ToArray());
        Inputs = Declared.Inputs.Select(each => Of(each.Name, each.Type, each.Members)).ToArray();
        Arguments = Declared.Arguments.Select(each => Of(each.Name, each.Type, each.Members)).ToArray();
        Result = Of(result, actions.Length == 0 ? "float" : "", Declared.Actions.OrderBy(action => Array.IndexOf(actions, action.Name)));
    }
}

/// <summary>One decision as numbers: NaN is unknown, a bool is 0 or 1, and a member is its number.</summary>
public sealed class Row
{
    public readonly double[] Inputs, Params, Results;  // the action or value is first, and then the arguments
    internal readonly double[][] Lists;
    internal readonly int[] Counts;
    private readonly BrainList[] declared;

    internal Row(BrainFile brain)
    {
        (Inputs, Params, Results) = (new double[brain.Inputs.Count], new double[brain.Parameters.Count], new double[1 + brain.Arguments.Count]);
        (declared, Counts) = (brain.AllLists, new int[brain.Lists.Count]);
        Lists = Array.ConvertAll(declared, list => new double[list.Size * list.Fields.Count]);
    }

    /// <summary>Room for the fields of a list's items, one item after another.</summary>
    public double[] Items(int list, int count)
    {
        int size = (Counts[list] = count) * declared[list].Fields.Count;
        return Lists[list].Length < size ? Lists[list] = new double[2 * size] : Lists[list];
    }
}
