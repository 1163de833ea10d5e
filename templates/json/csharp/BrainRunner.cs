/// <summary>One NPC: its inputs, params, memory and last decision. Deciding allocates nothing.</summary>
public sealed class BrainRunner
{
    private readonly double[] values;
    private readonly double[][] columns;  // for each field of each list, its value in each item
    private readonly BrainVariable[] inputs;
    private readonly Machine machine;
    private readonly Node start;
    private readonly uint inputsBeforeAnEnum;
    private double turn;
    private bool remembersAction;

    /// <summary>A fresh NPC. Its params have their defaults, its lists are empty, and its other inputs are unknown, 0, false or the first member.</summary>
    public BrainRunner(BrainFile brain, uint seed = 0)
    {
        Brain = brain ?? throw new ArgumentNullException(nameof(brain));
        (machine, start, inputs, values) = (brain.Machine, brain.Machine.Start, brain.AllInputs, brain.Machine.Initial.ToArray());
        while (inputsBeforeAnEnum < inputs.Length && inputs[inputsBeforeAnEnum].Members.Count == 0) inputsBeforeAnEnum++;
        columns = new double[machine.ColumnCount][];
        foreach (BrainList list in brain.AllLists)
            foreach (BrainVariable field in list.Columns) columns[field.Slot] = new double[list.Size];
        values[machine.Seed] = seed;
    }

    /// <summary>The brain that this NPC runs.</summary>
    public BrainFile Brain { get; }

    /// <summary>The number of the rule that made the last decision, or 0 before the first.</summary>
    public int Rule { get; private set; }

    /// <summary>The number of the last decision's action, as in the compiled brain's enum.</summary>
    public int Action { get; private set; }

    /// <summary>The name of the last decision's action, or "" where there is none.</summary>
    public string Label => (Rule != 0 || remembersAction) && Brain.Labels.TryGetValue(Action, out string label) ? label : "";

    /// <summary>The last result of a brain that returns a float.</summary>
    public float Value => (float)values[machine.Result];

    /// <summary>An argument of the last decision: 0, false or the first member where its action has no such argument.</summary>
    public double Argument(int index) => values[Brain.AllArguments[index].Slot];

    /// <summary>Sets an input until it is set again. NaN is unknown, and an enum value is its member's number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SetInput(int index, double value) => values[index] = inputs[index].Accept(value);

    /// <summary>Sets an input from a whole number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SetInput(int index, long value) => SetInput(index, (double)value);

    /// <summary>Sets a float input.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SetInput(int index, float value)
    {
        if ((uint)index < inputsBeforeAnEnum) values[index] = (float)value;  // the cast makes runtimes that compute in 64 bits round
        else SetAnyInput(index, value);
    }

    /// <summary>Sets a bool input.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void SetInput(int index, bool value) => SetInput(index, value ? 1f : 0f);

    /// <summary>Sets how many items a list has. Those that it gains have their fields' defaults. It allocates only past the declared size.</summary>
    public void SetCount(int list, int count)
    {
        if (count < 0) throw new ArgumentOutOfRangeException(nameof(count));
        BrainList declared = Brain.AllLists[list];
        foreach (BrainVariable field in declared.Columns)
        {
            if (columns[field.Slot].Length < count) Array.Resize(ref columns[field.Slot], Math.Max(count, 2 * columns[field.Slot].Length));
            for (int item = (int)values[declared.Slot]; item < count; item++) columns[field.Slot][item] = field.Default;
        }
        values[declared.Slot] = count;
    }

    /// <summary>Sets a field of one item, as an input is set. Call <see cref="SetCount"/> first.</summary>
    public void SetField(int list, int item, int field, double value)
    {
        BrainList declared = Brain.AllLists[list];
        if (item >= values[declared.Slot]) throw new ArgumentOutOfRangeException(nameof(item), "call SetCount first");
        columns[declared.Columns[field].Slot][item] = declared.Columns[field].Accept(value);
    }

    /// <summary>Sets a bool field of one item.</summary>
    public void SetField(int list, int item, int field, bool value) => SetField(list, item, field, value ? 1.0 : 0.0);

    /// <summary>Sets a param for this NPC. An enum value is its member's number.</summary>
    public void SetParameter(int index, double value) => Set(Brain.AllParameters[index], value);

    /// <summary>Sets a bool param for this NPC.</summary>
    public void SetParameter(int index, bool value) => SetParameter(index, value ? 1.0 : 0.0);

    /// <summary>A state's value. A bool is 0 or 1, and an enum value is its member's number.</summary>
    public double State(string name) => values[StateNamed(name).Slot];

    /// <summary>Sets a state. An unknown changes nothing.</summary>
    public void SetState(string name, double value)
    {
        BrainVariable state = StateNamed(name);
        if (!double.IsNaN(state.Accept(value))) Set(state, state.Type == "int" ? Saturated(value) : value);
    }

    /// <summary>Sets a bool state.</summary>
    public void SetState(string name, bool value) => SetState(name, value ? 1.0 : 0.0);

    /// <summary>One of <see cref="BrainFile.Slots"/> as a number, where NaN is unknown.</summary>
    public double Slot(int index) => values[Brain.AllSlots[index].Slot];

    /// <summary>Sets one of <see cref="BrainFile.Slots"/>.</summary>
    public void SetSlot(int index, double value) => Set(Brain.AllSlots[index], value);

    /// <summary>Starts a new life: the memory is fresh, and the inputs and params stay.</summary>
    public void Restart(uint seed)
    {
        foreach (BrainVariable slot in Brain.AllSlots) values[slot.Slot] = slot.Default;
        foreach (BrainVariable argument in Brain.AllArguments) values[argument.Slot] = argument.Default;
        (values[machine.Seed], values[machine.Result], Rule, remembersAction, Action) = (seed, 0, 0, false, 0);
    }

    /// <summary>The memory as a JSON object, which every runtime and all generated code can load.</summary>
    public string SaveMemory() => SavedMemory.ToJson(Brain.AllSlots, values);

    /// <summary>Copies out the memory, which takes <see cref="BrainFile.MemorySize"/> numbers.</summary>
    public void SaveMemory(Span<double> memory) => SavedMemory.ToNumbers(Brain.AllSlots, values, memory);

    /// <summary>Takes a memory that any rules saved as JSON. Gives the slots that found nothing of theirs in it, and started fresh.</summary>
    /// <exception cref="FormatException">It is not a JSON object.</exception>
    public IReadOnlyList<string> LoadMemory(string json) => Load(SavedMemory.FromJson(json));

    /// <summary>Takes a memory that any rules saved as numbers. If they are not one, nothing changes.</summary>
    public bool TryLoadMemory(ReadOnlySpan<double> memory)
    {
        Dictionary<int, Saved> saved = SavedMemory.FromNumbers(memory) ?? SavedMemory.FromVersion1(memory, Brain);
        if (saved != null) Load(saved);
        return saved != null;
    }

    /// <summary>Makes a decision, <paramref name="dt"/> seconds after the last, and returns its action's number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int Decide(float dt)
    {
        // A learned tree is all tests against constants and plain actions, and never leaves this method.
        Node node = PassRanges(start, values);
        if (node.Op != Op.Choice) return Run(node, dt);
        Rule = node.A;
        return Action = node.B;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Node PassRanges(Node node, double[] v)
    {
        while (node.Op == Op.Within)
        {
            double x = v[node.A];
            node = x <= node.High && x >= node.Low ? node.Next : node.Other;
        }
        return node;
    }

    private int Run(Node node, float dt)
    {
        double[] v = values;
        v[machine.Dt] = (float)dt;
        turn++;
        while (true)
        {
            node = PassRanges(node, v);
            switch (node.Op)
            {
                case Op.Less: node = v[node.A] < v[node.B] ? node.Next : node.Other; continue;
                case Op.AtMost: node = v[node.A] <= v[node.B] ? node.Next : node.Other; continue;
                case Op.Equal: node = v[node.A] == v[node.B] ? node.Next : node.Other; continue;
                // A run of sums goes through the switch once.
                case Op.Add4: node = node.Sum(v).Sum(v).Sum(v).Sum(v); continue;
                case Op.Add3: node = node.Sum(v).Sum(v).Sum(v); continue;
                case Op.Add2: node = node.Sum(v).Sum(v); continue;
                case Op.Add: node = node.Sum(v); continue;
                case Op.Subtract: v[node.A] = v[node.B] - v[node.C]; break;
                case Op.Multiply: v[node.A] = v[node.B] * v[node.C]; break;
                case Op.Divide: v[node.A] = v[node.B] / v[node.C]; break;
                case Op.Round: v[node.A] = (float)v[node.B]; break;
                case Op.Loop: v[node.C] = -1; break;
                case Op.Next:
                    if (!(++v[node.C] < v[node.B])) break;
                    v[node.A] = v[node.C];
                    node = node.Other;
                    continue;
                case Op.Field:
                    double[] column = columns[node.C];
                    v[node.A] = v[node.B] >= 0 && v[node.B] < column.Length ? column[(int)v[node.B]] : double.NaN;
                    break;
                case Op.Call or Op.Invoke:
                    if (node.Op == Op.Invoke && v[node.B + 1] == turn) break;  // it fell through, and would again
                    v[node.B + 1] = turn;
                    v[node.B] = node.C;
                    node = node.Other;
                    continue;
                case Op.Return: node = machine.Resumes[(int)v[node.A]]; break;
                case Op.Decide:
                    Rule = node.A;
                    Action = unchecked((int)(v[machine.Action] = v[node.B]));
                    node = machine.Finish;
                    continue;
                case Op.Choice:
                    Rule = node.A;
                    return Action = node.B;
                case Op.Stop: return Action;
                default: v[node.A] = Compute(node.Op, v[node.B], v[node.C]); break;
            }
            node = node.Next;
        }
    }

    private double Compute(Op op, double b, double c) => op switch
    {
        Op.Min => c < b || double.IsNaN(c) ? c : b,
        Op.Max => c > b || double.IsNaN(c) ? c : b,
        Op.FloorDivide => c == 0 ? double.NaN : Floor(b / c),
        Op.Modulo => c == 0 ? double.NaN : b - c * Floor(b / c),
        Op.Negate => -b,
        Op.Abs => Math.Abs(b),
        Op.Floor => Floor(b),
        Op.Sqrt => Math.Sqrt(b),
        Op.Saturate => Saturated(b),
        _ => Draw(),
    };

    private static double Floor(double x) => x == 0 ? 0 : Math.Floor(x);

    internal static double Saturated(double x) => double.IsNaN(x) ? 0 : (int)Math.Min(Math.Max(x, int.MinValue), int.MaxValue);

    // The next number in [0, 1): a Weyl sequence, mixed by MurmurHash3's finaliser.
    private double Draw()
    {
        unchecked
        {
            uint bits = (uint)(long)values[machine.Seed] + 0x9E3779B9;
            values[machine.Seed] = (long)bits;
            bits = (bits ^ (bits >> 16)) * 0x85EBCA6B;
            bits = (bits ^ (bits >> 13)) * 0xC2B2AE35;
            return (long)(bits ^ (bits >> 16)) / 4294967296.0;
        }
    }

    private void SetAnyInput(int index, float value) => SetInput(index, (double)(float)value);

    private void Set(BrainVariable variable, double value) => values[variable.Slot] = variable.Accept(value);

    private BrainVariable StateNamed(string name) => Brain.States.TryGetValue(name, out BrainVariable state) ? state : throw Brain.Lacks("state", name);

    // The last decision can be read as it could before the memory was saved, but for its rule.
    private List<string> Load(Dictionary<int, Saved> saved)
    {
        List<string> fresh = SavedMemory.Restore(Brain.AllSlots, saved, values);
        double current = double.NaN;
        foreach (BrainVariable argument in Brain.AllArguments) values[argument.Slot] = argument.Default;
        foreach (BrainVariable slot in Brain.AllSlots)
        {
            if (slot.Role == "current") current = values[slot.Slot];
            if (slot.Role == "argument") values[Array.Find(Brain.AllArguments, each => each.Name == slot.Owner)?.Slot ?? machine.Result] = values[slot.Slot];
        }
        (Rule, remembersAction, Action) = (0, !double.IsNaN(current), (int)Saturated(current));
        return fresh;
    }
}
