internal enum SavedKind { Number, Bool, Name, Age }

/// <summary>What was saved for one slot. A name stands as its key, and an unknown is the number NaN.</summary>
internal struct Saved
{
    internal SavedKind Kind;
    internal double Value;
    internal double? Age;  // of the arm or step that it names

    internal Saved(double value, SavedKind kind = SavedKind.Number, double? age = null) => (Value, Kind, Age) = (value, kind, age);
}

/// <summary>The forms of a saved memory. Slots go by name, so what still has a meaning outlasts an edit to the rules.</summary>
internal static class SavedMemory
{
    // As numbers, a memory is this mark, and then each slot's key, kind and value.
    private const double Mark = -2;

    internal static int Size(int slots) => 1 + 3 * slots;

    internal static void ToNumbers(BrainVariable[] slots, double[] values, Span<double> memory)
    {
        memory.Slice(0, Size(slots.Length))[0] = Mark;
        for (int index = 0; index < slots.Length; index++)
        {
            Saved saved = Of(slots[index], values[slots[index].Slot]);
            (memory[Size(index)], memory[Size(index) + 1], memory[Size(index) + 2]) = (slots[index].Key, (double)saved.Kind, saved.Value);
        }
    }

    internal static Dictionary<int, Saved> FromNumbers(ReadOnlySpan<double> memory)
    {
        if (memory.Length % 3 != 1 || memory[0] != Mark) return null;
        var saved = new Dictionary<int, Saved>();
        for (int at = 1; at < memory.Length; at += 3)
        {
            if (!(memory[at] >= 1 && memory[at] <= int.MaxValue) || memory[at + 1] is not (0 or 1 or 2 or 3)) return null;
            bool ages = at + 3 < memory.Length && memory[at + 4] == (double)SavedKind.Age;
            saved[(int)memory[at]] = new Saved(memory[at + 2], (SavedKind)(int)memory[at + 1], ages ? memory[at + 5] : (double?)null);
        }
        return saved;
    }

    internal static string ToJson(BrainVariable[] slots, double[] values)
    {
        static string Quoted(string text) =>
            "\"" + string.Concat(text.Select(unit => unit is < ' ' or '"' or '\\' ? "\\u" + ((int)unit).ToString("x4") : unit.ToString())) + "\"";
        static string Written(BrainVariable slot, double x) =>
            double.IsNaN(x) ? "null"
            : slot.Members.Count > 0 ? Quoted(slot.MemberNumbered(x)?.Name ?? "")
            : slot.Type == "bool" ? (x == 1 ? "true" : "false")
            : double.IsInfinity(x) ? (x > 0 ? "\"inf\"" : "\"-inf\"")
            : x == 0 && 1 / x < 0 ? "\"-0\"" : x.ToString("G17", CultureInfo.InvariantCulture);
        return "{" + string.Join(",", slots.Select(slot => Quoted(slot.Name) + ":" + Written(slot, values[slot.Slot]))) + "}";
    }

    internal static Dictionary<int, Saved> FromJson(string json)
    {
        JsonRecord record = JsonParser.Parse(json);
        var saved = new Dictionary<int, Saved>();
        foreach (KeyValuePair<string, object> field in record)
        {
            double? age = record.TryGetValue(field.Key + "_age", out object found) ? found is "inf" ? double.PositiveInfinity : found as double? : null;
            if (field.Value is string name) saved[Key(field.Key)] = new Saved(Key(name), SavedKind.Name, age);
            if (field.Value is bool flag) saved[Key(field.Key)] = new Saved(flag ? 1 : 0, SavedKind.Bool);
            if (field.Value is double or null) saved[Key(field.Key)] = new Saved(field.Value as double? ?? double.NaN);
        }
        return saved;
    }

    /// <summary>Version 1 went by position, and opened with a hash of what the positions meant.</summary>
    internal static Dictionary<int, Saved> FromVersion1(ReadOnlySpan<double> memory, BrainFile brain)
    {
        string[][] slots = Array.ConvertAll(brain.Version1Slots, slot => slot.Split(' '));
        IEnumerable<string> meanings = brain.Actions.Select(action => action.ToString())
            .Concat(brain.Arguments.Select(argument => argument.Name + ":" + argument.Type)).Concat(slots.Select(words => string.Join(" ", words.Take(2))));
        uint hash = meanings.SelectMany(meaning => meaning + "\n").Aggregate(2166136261, (sum, unit) => unchecked((sum ^ unit) * 16777619));
        int at = 7 + brain.Arguments.Count;
        if (memory.Length != at + slots.Sum(words => words[0] == "since" ? 1 : 3) || memory[0] != hash) return null;
        if (!(memory[2] >= -1 && memory[2] < Math.Max(brain.Actions.Count, 1))) return null;

        int position = (int)memory[2];
        BrainMember action = brain.Actions.ElementAtOrDefault(position);
        var saved = new Dictionary<int, Saved>
        {
            [Key("seed")] = new Saved(memory[1]),
            [Key("has_decided")] = new Saved(position < 0 ? 0 : 1, SavedKind.Bool),
            [Key("current")] = action == null ? new Saved(double.NaN) : new Saved(action.Key, SavedKind.Name),
            [Key("elapsed")] = new Saved(memory[4]),
            [Key("last_value")] = new Saved(memory[6]),
        };
        for (int index = 0; index < brain.Arguments.Count; index++)
        {
            BrainVariable argument = brain.Arguments[index];
            bool isOwn = action != null && brain.ArgumentsOf[position].Any(own => own.Name == argument.Name);
            saved[Key("last_" + argument.Name)] = Of(argument, isOwn ? memory[7 + index] : argument.Default);
        }
        foreach (string[] words in slots)
        {
            int.TryParse(words.Last(), out int number);
            double first = memory[at];
            BrainVariable choice = brain.Slots.FirstOrDefault(slot => slot.Name == "choice_" + words.Last());
            if (words[0] == "since")
                saved[Key("since_" + brain.Actions.ElementAtOrDefault(number)?.Name)] = new Saved(double.IsInfinity(first) ? double.NaN : first);
            else if (first >= 0 && first < choice?.Members.Count && memory[at + 2] == memory[5])  // the last turn reached it
                saved[choice.Key] = new Saved(choice.Members[(int)first].Key, SavedKind.Name, memory[at + 1]);
            at += words[0] == "since" ? 1 : 3;
        }
        return saved;
    }

    /// <summary>Gives the slots that started fresh. Of those, the seed alone keeps its value.</summary>
    internal static List<string> Restore(BrainVariable[] slots, Dictionary<int, Saved> saved, double[] values)
    {
        static bool IsOfLastDecision(BrainVariable slot) => slot.Role is "has_decided" or "current" or "elapsed" or "streak" or "argument";
        Saved? Own(BrainVariable slot) => saved.TryGetValue(slot.Key, out Saved own) ? own : (Saved?)null;
        bool forgets = slots.Any(slot => IsOfLastDecision(slot) && slot.Members.Count > 0 && Own(slot)?.Kind == SavedKind.Name && Taken(slot, Own(slot)) == null);
        var fresh = new List<string>();
        Saved? held = null;
        foreach (BrainVariable slot in slots)
        {
            Saved? source = forgets && IsOfLastDecision(slot) ? null : Own(slot);
            // An age follows its part, which may have been held under any name.
            if (slot.Role == "age") source = held?.Age is double age ? new Saved(age) : held != null && double.IsNaN(held.Value.Value) ? source : null;
            if (slot.Role == "part")
                source = held = saved.Values.Cast<Saved?>().FirstOrDefault(each => each.Value.Kind == SavedKind.Name && Taken(slot, each) != null) ?? (Taken(slot, source) == null ? null : source);
            double? value = Taken(slot, source);
            if (value == null) fresh.Add(slot.Name);
            if (value != null || slot.Role != "seed") values[slot.Slot] = value ?? slot.Default;
        }
        return fresh;
    }

    /// <summary>A positive int that stands for a name.</summary>
    internal static int Key(string name) => (int)Math.Max(~Encoding.UTF8.GetBytes(name).Aggregate(uint.MaxValue, JsonRecord.Crc) >> 1, 1);

    private static Saved Of(BrainVariable slot, double value) =>
        slot.MemberNumbered(value) is BrainMember member ? new Saved(member.Key, SavedKind.Name)
        : new Saved(value, slot.Type == "bool" ? SavedKind.Bool : slot.Role == "age" ? SavedKind.Age : SavedKind.Number);

    // Null where what was saved is not of this slot's kind.
    private static double? Taken(BrainVariable slot, Saved? source)
    {
        if (source is not Saved saved || (saved.Kind == SavedKind.Bool) != (slot.Type == "bool")) return null;
        bool isNaN = saved.Kind == SavedKind.Name && slot.Members.Count == 0 && saved.Value == Key("nan");  // Lua has no null to save
        double x = isNaN ? double.NaN : saved.Value;
        if (double.IsNaN(x)) return double.IsNaN(slot.Default) || (slot.Role == "argument" && slot.Type == "float") ? x : (double?)null;
        if (slot.Members.Count > 0) return saved.Kind == SavedKind.Name ? slot.Members.FirstOrDefault(member => member.Key == x)?.Number : null;
        if (saved.Kind == SavedKind.Name) x = Numbers.Constant(new[] { "inf", "-inf", "-0" }.FirstOrDefault(word => Key(word) == saved.Value) ?? "nan");
        if (slot.Type == "int") return double.IsFinite(x) ? BrainRunner.Saturated(x) : (double?)null;
        return double.IsNaN(x) ? null : (double?)slot.Accept(x);
    }
}
