/// <summary>
/// One lesson's value of one input, packed to sort by that value with unknowns last. From the top, its bits
/// hold the value, the lesson's class and the lesson's slot, so a scan reads nothing else.
/// </summary>
internal static class Key
{
    internal const int SlotBits = 12, Slots = 1 << SlotBits, SlotMask = Slots - 1;
    internal const int Labels = 1 << 16, LabelMask = Labels - 1, ValueShift = SlotBits + 16;
    internal const long Unknown = 1L << (32 + ValueShift);

    internal static long Of(double value, Kind kind, int label, int slot)
    {
        long rest = (long)label << SlotBits | (long)slot;
        if (double.IsNaN(value)) return Unknown | rest;
        int order = kind == Kind.Float ? BitConverter.SingleToInt32Bits((float)value) : (int)value;
        if (kind == Kind.Float && order < 0) order = -(order & int.MaxValue);  // which also makes -0 and 0 one value
        return (long)order << ValueShift | rest;
    }

    /// <summary>The first position in a sorted range whose key is at least this one.</summary>
    internal static int Find(long[] keys, int start, int end, long key)
    {
        while (start < end)
        {
            int middle = (start + end) >> 1;
            if (keys[middle] < key) start = middle + 1;
            else end = middle;
        }
        return start;
    }

    internal static long[][] Lines(int count, int length)
    {
        var lines = new long[count][];
        for (int index = 0; index < count; index++) lines[index] = new long[length];
        return lines;
    }
}

/// <summary>A ring of lessons. Each input's keys are kept sorted as lessons come, so retraining never sorts.</summary>
internal sealed class Lessons
{
    internal readonly Column[] Inputs;
    internal readonly Column Result;
    internal readonly Layout Layout;
    internal readonly int Capacity, Classes;
    internal readonly int MostRuns;  // of one value in a category's line, and so the most branches of a split
    internal readonly double[] Results;
    internal readonly long[][] Lines;
    private readonly double[] values;
    private readonly float[] edges;
    private readonly int[] classSizes;
    private int next, classesInUse;

    internal Lessons(Layout layout, int capacity, float[] edges)
    {
        (Layout, Inputs, Result, Capacity) = (layout, layout.Inputs, layout.Result, capacity);
        this.edges = edges;
        Classes = edges != null ? edges.Length - 1 : Math.Max(Result.Members.Length, 1);
        MostRuns = Math.Min(Inputs.Select(input => input.Members.Length + 1).Append(2).Max(), capacity + 1);
        Results = new double[capacity];
        // A brain with no inputs still needs one line, which lists the lessons.
        Lines = Key.Lines(Math.Max(Inputs.Length, 1), capacity);
        values = new double[capacity * Lines.Length];
        classSizes = new int[Classes];
    }

    internal int Count { get; private set; }

    /// <summary>As the trainer counts them: every bucket, but only the actions that occur.</summary>
    internal int ClassesInUse => edges != null ? Classes : classesInUse;

    /// <summary>The slot of a lesson, counted from the oldest.</summary>
    internal int Slot(int age) => (next - Count + Capacity + age) % Capacity;

    internal double Value(int slot, int input) => values[slot * Lines.Length + input];

    internal void Clear()
    {
        Count = next = classesInUse = 0;
        Array.Clear(classSizes, 0, Classes);
    }

    internal void Add(double[] row, double result)
    {
        if (Count == Capacity) Remove(next);
        Results[next] = result;
        Array.Copy(row, 0, values, next * Lines.Length, Inputs.Length);
        int label = Label(result);
        for (int input = 0; input < Lines.Length; input++)
        {
            long key = KeyOf(next, input, label);
            int at = Key.Find(Lines[input], 0, Count, key);
            Array.Copy(Lines[input], at, Lines[input], at + 1, Count - at);
            Lines[input][at] = key;
        }
        if (classSizes[label]++ == 0) classesInUse++;
        Count++;
        next = (next + 1) % Capacity;
    }

    private void Remove(int slot)
    {
        int label = Label(Results[slot]);
        Count--;
        for (int input = 0; input < Lines.Length; input++)
        {
            int at = Key.Find(Lines[input], 0, Count, KeyOf(slot, input, label));
            Array.Copy(Lines[input], at + 1, Lines[input], at, Count - at);
        }
        if (--classSizes[label] == 0) classesInUse--;
    }

    private long KeyOf(int slot, int input, int label) =>
        Key.Of(Value(slot, input), input < Inputs.Length ? Inputs[input].Kind : Kind.Int, label, slot);

    private int Label(double result)
    {
        if (Result.Kind == Kind.Category) return (int)result;
        int bucket = 0;
        while (bucket < Classes - 1 && result >= edges[bucket + 1]) bucket++;
        return bucket;
    }
}
