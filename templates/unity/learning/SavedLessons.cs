/// <summary>
/// Lessons as bytes: a mark, the version, the brain's name, each column's name, kind and members, the lessons from
/// the oldest, and a CRC-32 of all that. Names are matched, so a save outlives additions to the brain.
/// </summary>
internal static class SavedLessons
{
    private const uint Mark = 0x534C4754;  // "TGLS"
    private const int Version = 1;

    internal static byte[] Write(Lessons lessons)
    {
        var stream = new MemoryStream();
        var writer = new BinaryWriter(stream);
        writer.Write(Mark);
        writer.Write(Version);
        writer.Write(lessons.Layout.Declared.Name);
        writer.Write(lessons.Inputs.Length);
        foreach (Column column in lessons.Inputs.Append(lessons.Result))
        {
            writer.Write(column.Name.Plain);
            writer.Write((byte)column.Kind);
            writer.Write(column.Members.Length);
            foreach (Member member in column.Members) writer.Write(member.Name.Plain);
        }
        writer.Write(lessons.Count);
        for (int age = 0; age < lessons.Count; age++)
        {
            int slot = lessons.Slot(age);
            for (int input = 0; input < lessons.Inputs.Length; input++) writer.Write(lessons.Value(slot, input));
            writer.Write(lessons.Results[slot]);
        }
        writer.Write(Checksum(stream.GetBuffer(), (int)stream.Length));
        return stream.ToArray();
    }

    /// <summary>A row for each lesson: its inputs, and then its result.</summary>
    internal static List<double[]> Read(byte[] saved, Layout layout)
    {
        var reader = new BinaryReader(new MemoryStream(saved ?? Array.Empty<byte>()));
        Need(saved?.Length >= 12 && reader.ReadUInt32() == Mark, "this is not a learner's save");
        int version = reader.ReadInt32(), end = saved.Length - sizeof(uint);
        Need(version == Version, $"the save has format version {version}, and this game reads version {Version}");
        Need(BinaryPrimitives.ReadUInt32LittleEndian(saved.AsSpan(end)) == Checksum(saved, end), "the save is damaged or cut short");
        try
        {
            List<double[]> rows = ReadRows(reader, layout);
            Need(reader.BaseStream.Position == end, "the save is damaged");
            return rows;
        }
        catch (IOException)
        {
            throw new FormatException("the save is damaged");
        }
    }

    private static List<double[]> ReadRows(BinaryReader reader, Layout layout)
    {
        Column[] inputs = layout.Inputs;
        string brain = reader.ReadString();
        var columns = new List<SavedColumn>();
        for (int left = reader.ReadInt32(); left > 0; left--)
        {
            string name = reader.ReadString();
            int position = Array.FindIndex(inputs, input => input.Name.Plain == name);
            Need(position >= 0, $"the save has the input '{name}', which this brain lacks");
            columns.Add(new SavedColumn(reader, inputs[position], position));
        }
        // With the same inputs, it may be this brain under an earlier name.
        Need(brain == layout.Declared.Name || columns.Count == inputs.Length, $"the save is of the brain '{brain}', which has other inputs");
        reader.ReadString();
        columns.Add(new SavedColumn(reader, layout.Result, inputs.Length));

        int count = reader.ReadInt32();
        Need(count >= 0 && count <= Key.Slots, "the save is damaged");
        var rows = new List<double[]>();
        while (rows.Count < count)
        {
            double[] row = Enumerable.Repeat(double.NaN, inputs.Length + 1).ToArray();
            foreach (SavedColumn column in columns) row[column.Position] = column.Read(reader.ReadDouble());
            Need(double.IsFinite(row[inputs.Length]), "the save is damaged");
            rows.Add(row);
        }
        return rows;
    }

    private static void Need(bool holds, string message)
    {
        if (!holds) throw new FormatException(message);
    }

    private static uint Checksum(byte[] bytes, int length)
    {
        uint sum = uint.MaxValue;
        for (int index = 0; index < length; index++)
        {
            sum ^= bytes[index];
            for (int bit = 0; bit < 8; bit++) sum = sum >> 1 ^ (sum & 1) * 0xEDB88320;
        }
        return ~sum;
    }

    private sealed class SavedColumn
    {
        internal readonly int Position;
        private readonly Column column;
        private readonly List<(string Name, int Position)> members = new List<(string, int)>();

        internal SavedColumn(BinaryReader reader, Column column, int position)
        {
            this.column = column;
            Position = position;
            Need(reader.ReadByte() == (byte)column.Kind, $"'{column.Name.Plain}' has another type in the save");
            for (int left = reader.ReadInt32(); left > 0; left--)
            {
                string name = reader.ReadString();
                members.Add((name, Array.FindIndex(column.Members, member => member.Name.Plain == name)));
            }
        }

        internal double Read(double value)
        {
            if (double.IsNaN(value)) return value;
            int choices = column.Kind == Kind.Bool ? 2 : members.Count;
            bool fits = column.Kind == Kind.Float ? value == (float)value
                : value == (int)value && (column.Kind == Kind.Int || value >= 0 && value < choices);
            Need(fits, "the save is damaged");
            if (column.Kind != Kind.Category) return value;
            (string name, int position) = members[(int)value];
            if (position < 0) throw new FormatException($"the save has '{name}' for '{column.Name.Plain}', which this brain lacks");
            return position;
        }
    }
}
