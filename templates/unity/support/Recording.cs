/// <summary>A CSV file of decisions. Each row reaches the operating system at once, so a crash loses none.</summary>
public abstract class Recording : IDisposable
{
    protected readonly Row Row;
    private readonly Layout layout;
    private readonly string folder;
    private readonly StringBuilder line = new StringBuilder();
    private StreamWriter file;
    private bool isFull, hasRows;  // a full file has the columns of memory, params and arguments too

    protected Recording(Layout layout, string folder)
    {
        (this.layout, this.folder, Row) = (layout, folder, new Row(layout.Declared));
        Directory.CreateDirectory(folder);
        Open(layout.PlainHeader);
    }

    /// <summary>The file being written.</summary>
    public string FilePath { get; private set; }

    internal bool IsClosed { get; private set; }

    internal int Runs { get; set; }

    /// <summary>Closes the file.</summary>
    public void Dispose()
    {
        IsClosed = true;
        file.Dispose();
    }

    protected void Write(float dt, int run, bool hasArguments) =>
        Write(Row, dt, run.ToString(CultureInfo.InvariantCulture), hasArguments);

    internal void Write(Row row, float dt, string run, bool needsFull, string memory = "", string parameters = "")
    {
        if (IsClosed) throw new ObjectDisposedException(FilePath);
        if (needsFull && !isFull)
        {
            file.Dispose();
            if (!hasRows) File.Delete(FilePath);
            Open(layout.FullHeader);
        }
        (isFull, hasRows) = (isFull || needsFull, true);
        line.Clear().Append(run).Append(',').Append(Column.FloatText(dt > 0 ? dt : 0));
        if (isFull) line.Append(',').Append(Quoted(memory)).Append(',').Append(Quoted(parameters));
        for (int input = 0; input < row.Inputs.Length; input++) Append(layout.Inputs[input], row.Inputs[input]);
        for (int list = 0; list < row.Lists.Length; list++)
        {
            BrainVariable[] fields = layout.Declared.AllLists[list].Columns;
            string Item(int item) => Column.Json(fields.Select((field, at) => (field, row.Lists[list][item * fields.Length + at])));
            line.Append(',').Append(Quoted("[" + string.Join(",", Enumerable.Range(0, row.Counts[list]).Select(Item)) + "]"));
        }
        int action = Array.FindIndex(layout.Declared.AllActions, each => each.Number == row.Results[0]);
        for (int at = 0; isFull && at < layout.Arguments.Length; at++)
        {
            bool isOwn = needsFull && action >= 0 && layout.Declared.ArgumentsOf[action].Any(own => own.Name == layout.Arguments[at].Name.Plain);
            Append(layout.Arguments[at], isOwn ? row.Results[1 + at] : double.NaN);
        }
        // Training skips a row with no result, but refuses a whole file with an infinite one.
        Append(layout.Result, double.IsFinite(row.Results[0]) ? row.Results[0] : double.NaN);
        file.Write(line.Append('\n').ToString());
    }

    private static string Quoted(string json) => json == "" ? "" : "\"" + json.Replace("\"", "\"\"") + "\"";

    private void Append(Column column, double number)
    {
        double value = column.Read(number);
        line.Append(',').Append(double.IsNaN(value) ? "" : column.Kind == Kind.Category ? column.Members[(int)value].Name.InCsv : column.Text(value));
    }

    private void Open(string header)
    {
        for (int number = 1; ; number++)
        {
            FilePath = Path.Combine(folder, layout.FileStem + "-" + number.ToString("D3", CultureInfo.InvariantCulture) + ".csv");
            try
            {
                // The byte order mark lets Excel show names in any script.
                var stream = new FileStream(FilePath, FileMode.CreateNew, FileAccess.Write, FileShare.Read);
                file = new StreamWriter(stream, new UTF8Encoding(encoderShouldEmitUTF8Identifier: true)) { AutoFlush = true };
                break;
            }
            catch (IOException) when (File.Exists(FilePath)) { }
        }
        file.Write(header + "\n");
    }
}
