/// <summary>What the shared code knows of one brain.</summary>
public sealed class Layout
{
    public string Brain, FileStem, InRules, InJson;
    public Column[] Inputs;
    public Column Result;

    // A crowd that shares one file parses it once. An entry never changes, so it may outlive a play.
    internal Tuple<string, BrainFile> LastLoaded;
}

public enum Kind : byte { Float, Int, Bool, Category }

/// <summary>An input or the result. Its value is a double: NaN if unknown, and a category's position.</summary>
public sealed class Column
{
    internal readonly Kind Kind;
    internal readonly Name Name;
    internal readonly Member[] Members;
    private readonly Dictionary<int, int> positions = new Dictionary<int, int>();

    public Column(Kind kind, Name name, params Member[] members)
    {
        Kind = kind;
        Name = name;
        Members = members;
        foreach (Member member in members) positions.Add(member.Number, positions.Count);
    }

    /// <summary>The value for a number as the game passes it. One outside its enum is unknown.</summary>
    internal double Read(double number)
    {
        if (Kind != Kind.Category || double.IsNaN(number)) return number;
        int whole = (int)number;
        if ((uint)whole < (uint)Members.Length && Members[whole].Number == whole) return whole;
        return positions.TryGetValue(whole, out int position) ? position : double.NaN;
    }

    /// <summary>A known number or bool as text that reads back exactly, and as the same type.</summary>
    internal string Text(double value) =>
        Kind == Kind.Float ? FloatText((float)value)
        : Kind == Kind.Int ? ((int)value).ToString(CultureInfo.InvariantCulture)
        : value != 0 ? "true" : "false";

    internal static string FloatText(float value)
    {
        if (value == 0) return float.IsNegative(value) ? "-0.0" : "0.0";
        string text = Digits(value, "G6") ?? Digits(value, "G7") ?? Digits(value, "G8") ?? Digits(value, "G9");
        return char.IsDigit(text[text.Length - 1]) && !text.Contains(".") && !text.Contains("E") ? text + ".0" : text;
    }

    // Through a double, since Mono's own shortest form of a float does not always read back.
    private static string Digits(float value, string format)
    {
        string text = ((double)value).ToString(format, CultureInfo.InvariantCulture);
        return ((float)double.Parse(text, CultureInfo.InvariantCulture)).Equals(value) ? text : null;
    }
}

/// <summary>A name as its author wrote it, as a rule file spells it, and as a CSV cell.</summary>
public readonly struct Name
{
    internal readonly string Plain, InRules, InCsv;

    public Name(string plain, string inRules = null, string inCsv = null)
    {
        Plain = plain;
        InRules = inRules ?? plain;
        InCsv = inCsv ?? plain;
    }
}

public sealed class Member
{
    internal readonly int Number;
    internal readonly Name Name;

    public Member(int number, Name name)
    {
        Number = number;
        Name = name;
    }
}
