/// <summary>An action, or a member of an enum.</summary>
public sealed class BrainMember
{
    internal readonly int Key;

    internal BrainMember(JsonRecord record) => (Name, Number, Key) = (record.Text("name"), record.Integer("number"), SavedMemory.Key(record.Text("name")));

    /// <summary>The name as the rules spell it.</summary>
    public string Name { get; }

    /// <summary>The number that stands for it.</summary>
    public int Number { get; }

    /// <summary>"name = number".</summary>
    public override string ToString() => Name + " = " + Number.ToString(CultureInfo.InvariantCulture);
}

/// <summary>An input, a field, a param, an argument or a slot of the memory.</summary>
public sealed class BrainVariable
{
    internal readonly string Role, Owner;
    internal readonly int Slot, Key;
    private readonly BrainMember[] sorted;
    private readonly double[] numbers;
    private readonly bool isFloat, isInStep;

    internal BrainVariable(JsonRecord record, BrainMember[] members, int slot)
    {
        (Name, Type, Role, Owner) = (record.Text("name"), record.Text("type"), record.Text("role"), record.Text("owner"));
        (IsOptional, Default, Members, Slot) = (record.Get("optional", false), Numbers.Constant(record.Text("value")), members, slot);
        Key = SavedMemory.Key(Name);
        sorted = members.OrderBy(member => member.Number).ToArray();
        numbers = Array.ConvertAll(sorted, member => (double)member.Number);
        isFloat = Type == "float";
        isInStep = numbers.Length > 0 && numbers[0] == 0 && numbers[numbers.Length - 1] == numbers.Length - 1;
    }

    /// <summary>The name as the rules spell it.</summary>
    public string Name { get; }

    /// <summary>"float", "int", "bool" or an enum's name. It is empty for the slots that treegen keeps for itself.</summary>
    public string Type { get; }

    /// <summary>Whether it is declared with "?".</summary>
    public bool IsOptional { get; }

    /// <summary>Its value until it is set.</summary>
    public double Default { get; }

    /// <summary>Its enum's members. Other types have none.</summary>
    public IReadOnlyList<BrainMember> Members { get; }

    /// <summary>Its declaration, such as "distance: float?".</summary>
    public override string ToString() => $"{Name}: {Type}{(IsOptional ? "?" : "")}{(Members.Count == 0 ? "" : $" ({string.Join(", ", Members)})")}";

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal double Accept(double value) => isFloat ? (double)(float)value : numbers.Length == 0 || Has(value) ? value : double.NaN;

    internal BrainMember MemberNumbered(double number) => Array.BinarySearch(numbers, number) is int at and >= 0 ? sorted[at] : null;

    private bool Has(double value) => isInStep ? value >= 0 && value < numbers.Length && value == (int)value : Array.BinarySearch(numbers, value) >= 0;
}

/// <summary>An input that is a list of records.</summary>
public sealed class BrainList
{
    internal readonly BrainVariable[] Columns;
    internal readonly int Slot;

    internal BrainList(JsonRecord record, BrainVariable[] fields, int slot) => (Name, Size, Columns, Slot) = (record.Text("name"), record.Integer("size"), fields, slot);

    /// <summary>The name as the rules spell it.</summary>
    public string Name { get; }

    /// <summary>Its declared size. A game may pass more items.</summary>
    public int Size { get; }

    /// <summary>The fields of each item, in declared order.</summary>
    public IReadOnlyList<BrainVariable> Fields => Columns;

    /// <summary>Its name and fields.</summary>
    public override string ToString() => $"{Name} of ({string.Join(", ", Fields)})";
}
