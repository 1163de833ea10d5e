/// <summary>Writes a learned tree as rules that decide exactly as it predicts.</summary>
internal sealed class RuleWriter
{
    private const string Indent = "    ";

    private readonly LearnedTree tree;
    private readonly Lessons lessons;
    private readonly StringBuilder text = new StringBuilder();

    internal RuleWriter(LearnedTree tree, Lessons lessons)
    {
        this.tree = tree;
        this.lessons = lessons;
    }

    internal string Write()
    {
        text.Append(lessons.Layout.InRules);
        Body("", "decide", tree.Nodes[0]);
        return text.ToString();
    }

    private void Body(string indent, string head, Node node)
    {
        text.Append(indent).Append(head).Append(':');
        if (node.Branches == 0)
        {
            Leaf(node);
            return;
        }
        text.Append('\n');
        if (lessons.Inputs[node.Input].Kind == Kind.Category) Match(indent + Indent, node);
        else If(indent + Indent, node);
    }

    private void Leaf(Node node)
    {
        Column result = lessons.Result;
        text.Append(' ').Append(result.Kind == Kind.Category ? result.Members[(int)node.Value].Name.InRules : "return " + result.Text(node.Value));
        text.Append(node.Rows == 0 ? "  # no lessons\n" : node.Rows == 1 ? "  # 1 lesson\n" : $"  # {node.Rows} lessons\n");
    }

    // An unknown fails every comparison, so its branch comes last.
    private void If(string indent, Node node)
    {
        string word = "if ";
        do
        {
            Body(indent, word + Condition(node), Child(node, 1 - node.UnknownBranch));
            node = Child(node, node.UnknownBranch);
            word = "elif ";
        }
        while (node.Branches > 0 && lessons.Inputs[node.Input].Kind != Kind.Category);
        Body(indent, "else", node);
    }

    private string Condition(Node node)
    {
        Column input = lessons.Inputs[node.Input];
        string name = input.Name.InRules;
        bool asksForLow = node.UnknownBranch == 1;
        if (double.IsInfinity(node.Threshold)) return name + " is known";
        if (input.Kind == Kind.Bool) return asksForLow ? name + " == false" : name;
        string sign = asksForLow ? (node.IsStrict ? "<" : "<=") : node.IsStrict ? ">=" : ">";
        return $"{name} {sign} {input.Text(node.Threshold)}";
    }

    private void Match(string indent, Node node)
    {
        Column input = lessons.Inputs[node.Input];
        text.Append(indent).Append("match ").Append(input.Name.InRules).Append(":\n");
        foreach (var arm in Enumerable.Range(0, input.Members.Length).GroupBy(member => tree.BranchOf(in node, member)))
            if (arm.Key != node.UnknownBranch)
                Body(indent + Indent, string.Join(", ", arm.Select(member => input.Members[member].Name.InRules)), Child(node, arm.Key));
        Body(indent + Indent, "else", Child(node, node.UnknownBranch));
    }

    private Node Child(Node node, int branch) =>
        branch == Node.NoBranch ? new Node { Value = node.Value } : tree.Nodes[node.FirstChild + branch];
}
