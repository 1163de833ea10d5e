internal enum Kind : byte { Float, Int, Bool, Category }

/// <summary>An input, an argument or the result. Its value is a double: NaN if unknown, and a category's position.</summary>
internal sealed class Column
{
    internal readonly Kind Kind;
    internal readonly Name Name;
    internal readonly Member[] Members;
    private readonly Dictionary<int, int> positions = new Dictionary<int, int>();

    internal Column(Kind kind, Name name, Member[] members)
    {
        (Kind, Name, Members) = (kind, name, members);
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

    /// <summary>Values by name, as a JSON object.</summary>
    internal static string Json(IEnumerable<(BrainVariable Variable, double Value)> values) =>
        "{" + string.Join(",", values.Select(each => JsonString(each.Variable.Name) + ":" + Json(each.Variable, each.Value))) + "}";

    internal static string Json(BrainVariable variable, double value) =>
        double.IsNaN(variable.Accept(value)) ? "null"
        : variable.Members.Count > 0 ? JsonString(variable.MemberNumbered(value).Name)
        : variable.Type == "bool" ? (value != 0 ? "true" : "false")
        : variable.Type == "int" ? ((int)value).ToString(CultureInfo.InvariantCulture)
        : double.IsInfinity(value) ? (value > 0 ? "\"inf\"" : "\"-inf\"") : FloatText((float)value);

    private static string JsonString(string text) =>
        "\"" + string.Concat(text.Select(unit => unit is < ' ' or '"' or '\\' ? "\\u" + ((int)unit).ToString("x4") : unit.ToString())) + "\"";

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

    public Name(string plain, string inRules, string inCsv) => (Plain, InRules, InCsv) = (plain, inRules, inCsv);
}

internal sealed class Member
{
    internal int Number;
    internal Name Name;
}
