internal enum Op
{
    Within, Less, AtMost, Equal, Add, Add2, Add3, Add4, Subtract, Multiply, Divide, Round, Loop, Next, Field, Call, Invoke, Return, Decide, Choice, Stop,
    Min, Max, FloorDivide, Modulo, Negate, Abs, Floor, Sqrt, Saturate, Draw, Skip,
}

/// <summary>One instruction. A, B and C are its slots. It leads to Next, or to Other where a test fails.</summary>
internal sealed class Node
{
    internal Op Op;
    internal int A, B, C;
    internal double Low, High;
    internal Node Next, Other;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    internal Node Sum(double[] v)
    {
        Node next = Next;  // first, since a load may have to wait for the stores before it
        v[A] = v[B] + v[C];
        return next;
    }
}

/// <summary>A file's routines, linked to run on one array of numbers. Jumps go forward and calls go back, so they always end.</summary>
internal sealed class Machine
{
    private const double MostSteps = 1e10;

    // The operands: a slot, a distance to jump or to the next statement, a routine, or a list with perhaps one of its fields.
    private static readonly Dictionary<string, (Op Op, string Kinds)> Instructions = new Dictionary<string, (Op, string)>
    {
        ["<"] = (Op.Less, "ssjj"), ["<="] = (Op.AtMost, "ssjj"), ["=="] = (Op.Equal, "ssjj"), [">"] = (Op.Less, "ssjj"), [">="] = (Op.AtMost, "ssjj"),
        ["set"] = (Op.Add, "ss"), ["round"] = (Op.Round, "ss"), ["+"] = (Op.Add, "sss"), ["-"] = (Op.Subtract, "sss"),
        ["*"] = (Op.Multiply, "sss"), ["/"] = (Op.Divide, "sss"), ["min"] = (Op.Min, "sss"), ["max"] = (Op.Max, "sss"),
        ["floor_divide"] = (Op.FloorDivide, "sss"), ["modulo"] = (Op.Modulo, "sss"), ["negate"] = (Op.Negate, "ss"), ["abs"] = (Op.Abs, "ss"),
        ["floor"] = (Op.Floor, "ss"), ["sqrt"] = (Op.Sqrt, "ss"), ["saturate"] = (Op.Saturate, "ss"), ["draw"] = (Op.Draw, "s"),
        ["loop"] = (Op.Loop, "sl"), ["next"] = (Op.Next, ""), ["field"] = (Op.Field, "sslf"), ["call"] = (Op.Call, "r"), ["invoke"] = (Op.Invoke, "r"),
        ["decide"] = (Op.Decide, "ds"), ["skip"] = (Op.Skip, "j"),
        // These trace a decision, which only the JavaScript runtime does.
        ["visit"] = (Op.Skip, "d"), ["enter"] = (Op.Skip, "ds"), ["scores"] = (Op.Skip, "s"), ["score"] = (Op.Skip, "ss"), ["weight"] = (Op.Skip, "ss"),
    };

    internal readonly List<double> Initial = new List<double>();
    internal readonly List<Node> Resumes = new List<Node>();  // where each call goes on
    internal int Dt, Action, Seed, Result, ColumnCount;
    internal Node Start, Finish;

    private readonly Dictionary<string, int> slots = new Dictionary<string, int>(), columns = new Dictionary<string, int>();
    private readonly Dictionary<string, (Node Start, int Back, double Steps)> routines = new Dictionary<string, (Node, int, double)>();
    private readonly HashSet<string> lists = new HashSet<string>();

    internal int Declare(string home, string name, double value) => Declare(home + "." + Escaped(name), value);

    internal int DeclareList(string name)
    {
        lists.Add("input." + Escaped(name));
        return Declare("input", name, 0);
    }

    internal int DeclareColumn(string list, string field) => columns[$"input.{Escaped(list)} {Escaped(field)}"] = ColumnCount++;

    internal void Link(JsonRecord[] records, List<int> rules)
    {
        (Dt, Action, Seed, Result) = (Declare("dt", 0), Declare("action", 0), Declare("memory.seed", 0), Declare("result.", 0));
        bool finishes = records.Any(record => record.Text("name") == "finish" && record.Items<string>("code").Length > 0);
        foreach (JsonRecord record in records) Link(record.Text("name"), record.Items<string>("code"), rules, finishes);
        JsonRecord.Need(routines.ContainsKey("decide") && routines.ContainsKey("finish"), "a routine is missing");
        (Start, Finish) = (routines["decide"].Start, routines["finish"].Start);
    }

    private void Link(string name, string[] lines, List<int> rules, bool finishes)
    {
        Node[] nodes = Enumerable.Range(0, lines.Length + 1).Select(_ => new Node()).ToArray();
        var loops = new Stack<Node>();
        var constants = new Dictionary<Node, double>();  // what each `set` of one stores
        int back = Hidden(), statement = 0;
        Hidden();  // the turn in which it last ran
        double steps = 0;
        for (int at = 0; at < lines.Length; at++)
        {
            void Valid(bool holds)
            {
                if (!holds) throw new FormatException($"{name}: '{lines[at]}' is not a valid instruction");
            }
            string[] words = lines[at].Split(' ');
            Valid(Instructions.TryGetValue(words[0], out var instruction) && instruction.Kinds.Length == words.Length - 1);
            if (words[0] is ">" or ">=") (words[1], words[2]) = (words[2], words[1]);
            Node node = nodes[at];
            (node.Op, node.Next) = (instruction.Op, nodes[at + 1]);
            steps += Math.Pow(2, loops.Count);
            for (int index = 1; index < words.Length; index++)
            {
                string word = words[index];
                bool isInteger = int.TryParse(word, NumberStyles.AllowLeadingSign, CultureInfo.InvariantCulture, out int number);
                switch (instruction.Kinds[index - 1])
                {
                    case 's' or 'l':
                        Valid(instruction.Kinds[index - 1] == 's' || lists.Contains(word));
                        if (node.Op != Op.Skip) (index == 1 ? ref node.A : ref index == 2 ? ref node.B : ref node.C) = Operand(word);
                        break;
                    case 'f':
                        Valid(columns.TryGetValue(words[3] + " " + word, out node.C));
                        break;
                    case 'j':
                        Valid(isInteger && number >= 0 && number < lines.Length - at);
                        (index == 4 ? ref node.Other : ref node.Next) = nodes[at + 1 + number];
                        break;
                    case 'd':
                        Valid(isInteger && number >= -statement && number < rules.Count - statement);
                        node.A = rules[statement += number];
                        Valid(node.Op != Op.Decide || (node.A > 0 && (name == "decide" || name.StartsWith("tree.", StringComparison.Ordinal))));
                        break;
                    default:
                        Valid(routines.TryGetValue(word, out var callee) && word.StartsWith(node.Op == Op.Call ? "let." : "tree.", StringComparison.Ordinal));
                        (node.Other, node.B, node.C) = (callee.Start, callee.Back, Resumes.Count);
                        Resumes.Add(node);
                        steps += node.Op == Op.Call ? callee.Steps * Math.Pow(2, loops.Count) : 0;
                        break;
                }
            }
            // A list's slot is its length.
            Valid(node.Op is Op.Skip or Op.Less or Op.AtMost or Op.Equal or Op.Next || !words[1].StartsWith("input.", StringComparison.Ordinal));
            if (words[0] == "set") node.C = Operand("-0");  // adding it changes no number
            if (words[0] == "set" && IsConstant(words[2])) constants[node] = Initial[node.B];
            if (node.Op == Op.Loop) loops.Push(node);
            if (node.Op == Op.Next)
            {
                // A loop starts at its `next`, which counts in a slot that nothing else can change.
                Valid(loops.TryPop(out Node loop));
                (node.A, node.B, node.Other, loop.Next) = (loop.A, loop.B, loop.Next, node);
                node.C = loop.C = Hidden();
            }
            if (node.Op == Op.Decide && !finishes && IsConstant(words[2])) (node.Op, node.B) = (Op.Choice, JsonRecord.Whole(Initial[node.B]));
            // A decision passes its first ranges before it stores dt.
            if (node.Op is Op.Less or Op.AtMost or Op.Equal && node.A != Dt && node.B != Dt && (IsConstant(words[1]) || IsConstant(words[2])))
                MakeRange(node, IsConstant(words[2]));
        }
        JsonRecord.Need(loops.Count == 0 && steps <= MostSteps, $"{name}: its loops or calls go on too long");
        (nodes[lines.Length].Op, nodes[lines.Length].A) = (name is "decide" or "finish" ? Op.Stop : Op.Return, back);
        static Node Past(Node node)
        {
            while (node?.Op == Op.Skip) node = node.Next;
            return node;
        }
        foreach (Node node in Enumerable.Reverse(nodes))
        {
            (node.Next, node.Other) = (Past(node.Next), Past(node.Other));
            // A test of a constant that was just stored, as a let's often is, is settled here.
            if (constants.TryGetValue(node, out double x) && node.Next is { Op: Op.Within } test && test.A == node.A)
                node.Next = x <= test.High && x >= test.Low ? test.Next : test.Other;
            if (node.Op == Op.Add && node.Next.Op is >= Op.Add and <= Op.Add4) node.Op = node.Next.Op == Op.Add4 ? Op.Add4 : node.Next.Op + 1;
        }
        routines[name] = (Past(nodes[0]), back, steps);
    }

    // Each test against a constant becomes one kind of node, so a learned tree runs in one tight loop.
    private void MakeRange(Node test, bool isUpper)
    {
        double limit = Initial[isUpper ? test.B : test.A];
        if (test.Op == Op.Less) limit = isUpper ? -Above(-limit) : Above(limit);
        test.Low = isUpper && test.Op != Op.Equal ? double.NegativeInfinity : limit;
        test.High = !isUpper && test.Op != Op.Equal ? double.PositiveInfinity : limit;
        (test.Op, test.A) = (Op.Within, isUpper ? test.A : test.B);
    }

    private static double Above(double x) =>
        !(x < double.PositiveInfinity) ? double.NaN : x == 0 ? double.Epsilon : BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(x) + Math.Sign(x));

    private static bool IsConstant(string word) => word is "nan" or "inf" || word[0] is '-' or (>= '0' and <= '9');

    private static string Escaped(string name) => name.Replace("%", "%25").Replace(" ", "%20");

    private int Operand(string word) =>
        slots.TryGetValue(word, out int slot) ? slot : Declare(word, word.Length > 0 && word[0] is '$' or '%' ? double.NaN : Numbers.Constant(word));

    private int Declare(string word, double value)
    {
        if (slots.TryAdd(word, Initial.Count)) Initial.Add(value);
        return slots[word];
    }

    private int Hidden()
    {
        Initial.Add(double.NaN);
        return Initial.Count - 1;
    }
}
