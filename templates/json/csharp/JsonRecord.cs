/// <summary>A JSON object. A field that is left out reads as empty, false or 0.</summary>
internal sealed class JsonRecord : SortedDictionary<string, object>
{
    private static readonly uint[] CrcTable = Enumerable.Range(0, 256)
        .Select(index => Enumerable.Range(0, 8).Aggregate((uint)index, (crc, _) => crc >> 1 ^ (crc & 1) * 0xEDB88320)).ToArray();

    internal JsonRecord() : base(StringComparer.Ordinal) { }

    internal static void Need(bool holds, string message)
    {
        if (!holds) throw new FormatException(message);
    }

    internal static uint Crc(uint crc, byte next) => crc >> 8 ^ CrcTable[(crc ^ next) & 255];

    internal T Get<T>(string key, T absent) => TryGetValue(key, out object found) ? As<T>(found, key) : absent;

    internal string Text(string key) => Get(key, "");

    internal int Integer(string key) => Whole(Get(key, 0.0));

    internal static int Whole(double number) =>
        number >= int.MinValue && number <= int.MaxValue && number % 1 == 0 ? (int)number : throw new FormatException("expected a whole number");

    internal T[] Items<T>(string key) => Array.ConvertAll(Get(key, Array.Empty<object>()), item => As<T>(item, key));

    internal T[] Each<T>(string key, Converter<JsonRecord, T> read) => Array.ConvertAll(Items<JsonRecord>(key), read);

    /// <summary>CRC-32 of the names and values of the fields that are not empty, a line each, in UTF-16.</summary>
    internal string Checksum()
    {
        uint crc = uint.MaxValue;
        void Add(object value)
        {
            if (value is object[] items) Array.ForEach(items, Add);
            else if (value is JsonRecord record)
                foreach (KeyValuePair<string, object> field in record)
                {
                    if (field.Key is "comment" or "$schema" or "checksum" || field.Value is "" or 0.0 or false or null or object[] { Length: 0 }) continue;
                    Add(field.Key);
                    Add(field.Value);
                }
            else
                foreach (char unit in (value is true ? "true" : Convert.ToString(value, CultureInfo.InvariantCulture)) + "\n")
                    crc = Crc(Crc(crc, (byte)(unit & 255)), (byte)(unit >> 8));
        }
        Add(this);
        return (~crc).ToString("x8");
    }

    private static T As<T>(object found, string key) => found is T value ? value : throw new FormatException($"'{key}' holds the wrong kind of value");
}

internal sealed class JsonParser
{
    private const int MaxLength = 128 << 20, MaxNesting = 32;

    private readonly StringBuilder builder = new StringBuilder();
    private string text;
    private int at, line = 1;

    internal static JsonRecord Parse(string text)
    {
        JsonRecord.Need(text.Length <= MaxLength, "behaviour JSON may have at most 128 MiB");
        var parser = new JsonParser { text = text.TrimStart('\uFEFF') };
        object value = parser.Value(0);
        parser.SkipSpace();
        if (parser.at < parser.text.Length) throw parser.Invalid();
        return value as JsonRecord ?? throw new FormatException("expected a JSON object");
    }

    private object Value(int nesting)
    {
        JsonRecord.Need(nesting <= MaxNesting, "this JSON is nested too deeply");
        if (Take('{')) return Record(nesting);
        if (Take('[')) return List(nesting);
        if (Take('"')) return Quoted();
        int start = at;
        while (at < text.Length && (char.IsLetterOrDigit(text[at]) || text[at] is '-' or '+' or '.')) at++;
        string word = text.Substring(start, at - start);
        if (word is "true" or "false" or "null") return word == "null" ? null : (object)(word == "true");
        return Numbers.TryParse(word, out double number) ? number : throw Invalid();
    }

    private JsonRecord Record(int nesting)
    {
        var record = new JsonRecord();
        if (Take('}')) return record;
        do
        {
            Expect('"');
            string key = Quoted();
            Expect(':');
            record[key] = Value(nesting + 1);
        }
        while (Take(','));
        Expect('}');
        return record;
    }

    private object[] List(int nesting)
    {
        var items = new List<object>();
        if (Take(']')) return Array.Empty<object>();
        do items.Add(Value(nesting + 1));
        while (Take(','));
        Expect(']');
        return items.ToArray();
    }

    private string Quoted()
    {
        builder.Clear();
        for (char letter = Next(); letter != '"'; letter = Next()) builder.Append(letter == '\\' ? Escaped() : letter);
        return builder.ToString();
    }

    private char Escaped()
    {
        int kind = "\"\\/bfnrtu".IndexOf(Next());
        if (kind < 0) throw Invalid();
        if (kind < 8) return "\"\\/\b\f\n\r\t"[kind];
        string digits = new string(new[] { Next(), Next(), Next(), Next() });
        return ushort.TryParse(digits, NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out ushort code) ? (char)code : throw Invalid();
    }

    private char Next() => at < text.Length && text[at] >= ' ' ? text[at++] : throw Invalid();

    private void Expect(char mark)
    {
        if (!Take(mark)) throw Invalid();
    }

    private bool Take(char mark)
    {
        SkipSpace();
        if (at == text.Length || text[at] != mark) return false;
        at++;
        return true;
    }

    private void SkipSpace()
    {
        for (; at < text.Length && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t'); at++)
            if (text[at] == '\n') line++;
    }

    private FormatException Invalid() => new FormatException($"line {line}: {(at == text.Length ? "the JSON is cut short" : "this is not valid JSON")}");
}

internal static class Numbers
{
    internal static readonly double NegativeZero = BitConverter.Int64BitsToDouble(long.MinValue);

    // The sign is put back by hand, since some runtimes read -0.0 as 0.
    internal static bool TryParse(string word, out double number)
    {
        int sign = word.Length > 0 && word[0] == '-' ? 1 : 0;
        const NumberStyles Unsigned = NumberStyles.AllowDecimalPoint | NumberStyles.AllowExponent;
        bool isNumber = double.TryParse(word.AsSpan(sign), Unsigned, CultureInfo.InvariantCulture, out number) && double.IsFinite(number);
        if (sign == 1) number = number == 0 ? NegativeZero : -number;
        return isNumber;
    }

    /// <summary>A constant of the program: an int, a 32-bit float, or the bits of any other number.</summary>
    internal static double Constant(string word)
    {
        if (word is "nan" or "inf" or "-inf") return word == "nan" ? double.NaN : word == "inf" ? double.PositiveInfinity : double.NegativeInfinity;
        if (word.StartsWith("0x", StringComparison.Ordinal) && long.TryParse(word.Substring(2), NumberStyles.AllowHexSpecifier, null, out long bits))
            return BitConverter.Int64BitsToDouble(bits);
        if (!TryParse(word, out double number)) throw new FormatException($"'{word}' is no slot or number");
        return word.IndexOf('.') < 0 && word.IndexOf('e') < 0 ? number : (double)(float)number;
    }
}
