/// <summary>A CSV file of decisions. Each row reaches the operating system at once, so a crash loses none.</summary>
public abstract class Recording : IDisposable
{
    private readonly Column[] columns;
    private readonly StreamWriter file;
    private readonly StringBuilder line = new StringBuilder();
    protected readonly double[] Row;

    protected Recording(Layout layout, string folder)
    {
        columns = layout.Inputs.Append(layout.Result).ToArray();
        Row = new double[columns.Length];
        Directory.CreateDirectory(folder);
        for (int number = 1; file == null; number++)
        {
            FilePath = Path.Combine(folder, layout.FileStem + "-" + number.ToString("D3", CultureInfo.InvariantCulture) + ".csv");
            file = CreateUnlessTaken(FilePath);
        }
        line.Append("_run,_dt");
        foreach (Column column in columns) line.Append(',').Append(column.Name.InCsv);
        WriteLine();
    }

    /// <summary>The file being written.</summary>
    public string FilePath { get; }

    /// <summary>Closes the file.</summary>
    public void Dispose() => file.Dispose();

    protected void WriteRow(double result, float dt, int run)
    {
        // Training skips a row with no result, but refuses a whole file with an infinite one.
        Row[Row.Length - 1] = double.IsFinite(result) ? result : double.NaN;
        line.Clear().Append(run.ToString(CultureInfo.InvariantCulture)).Append(',').Append(Column.FloatText(dt > 0 ? dt : 0));
        for (int index = 0; index < columns.Length; index++)
        {
            Column column = columns[index];
            double value = column.Read(Row[index]);
            line.Append(',');
            if (!double.IsNaN(value))
                line.Append(column.Kind == Kind.Category ? column.Members[(int)value].Name.InCsv : column.Text(value));
        }
        WriteLine();
    }

    private void WriteLine()
    {
        file.Write(line.Append('\n').ToString());
        file.Flush();
    }

    private static StreamWriter CreateUnlessTaken(string path)
    {
        try
        {
            // The byte order mark lets Excel show names in any script.
            var stream = new FileStream(path, FileMode.CreateNew, FileAccess.Write, FileShare.Read);
            return new StreamWriter(stream, new UTF8Encoding(encoderShouldEmitUTF8Identifier: true));
        }
        catch (IOException) when (File.Exists(path))
        {
            return null;
        }
    }
}
