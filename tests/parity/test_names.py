"""Every awkward name in every position at once, where each must stay distinct from the others."""

from dataclasses import replace

import numpy as np

from tests.awkward import DOCS, NAMES
from tests.parity.agreement import agreed, answers, rows
from treegen import ir
from treegen.ir.validation import problems
from treegen.language import parse
from treegen.verify.probes import make_probes

ONE = ir.Literal(1, ir.INT)
GROUP = 50
OWN_NAMES = [
    *("class", "json", "enum", "typing", "math", "CON", "体力", "2nd hp", "😀", "../up", "a\u2028b", "_"),
    *("System", "Treegen", "Action", "Inputs", "Default", "Value", "Decide", "treegen-runtime", "long" * 70),
]


def when(condition, *body):
    return ir.If((ir.Branch(condition, body),))


def everywhere(title, names, role):
    """Each name is an enum, a member, an argument and, as `role` says, a value and a statement."""
    enum_names = [name for name in names if name not in ("float", "int", "bool")]
    members = tuple(ir.Member(name, number) for number, name in enumerate(names))
    kinds = [ir.EnumType(enum_names[at % len(enum_names)]) for at in range(len(names))]
    pick = ir.Ref("the pick", ir.INT)
    conditions = [ir.Compare("==", pick, ir.Literal(at, ir.INT)) for at in range(len(names))]
    docs = [DOCS[at % len(DOCS)] for at in range(len(names))]
    declared = list(zip(names, kinds, conditions, docs, strict=True))
    inputs = [ir.Input(name, kind, doc=doc) for name, kind, _, doc in declared if role == "input"]
    params = [
        ir.Param(n, kind, ir.Literal(n, kind), doc=doc) for n, kind, _, doc in declared if role == "param"
    ]
    lets = [ir.Let(name, ir.Literal(name, kind), doc=doc) for name, kind, _, doc in declared if role == "let"]
    actions, trees, body = [], [], []
    for number, (name, kind, condition, doc) in enumerate(declared):
        action = f"do {number}" if role == "let" else name
        actions.append(ir.Action(action, number, (ir.Argument(name, kind),), doc=doc))
        rested = ir.Compare(">", ir.Timer(action), ONE)
        rule = when(ir.Logic("and", (condition, rested)), ir.Act(action, (ir.Ref(name, kind),), doc=doc))
        trees += [ir.Tree(name, (rule,), doc=doc)] * (role == "let")
        body.append(ir.Call(name) if role == "let" else rule)
    brain = ir.Brain(
        title,
        (*trees, ir.Tree(ir.DECIDE, (*body, ir.Keep(), ir.Act("the rest")))),
        tuple(ir.Enum(name, members) for name in enum_names),
        (ir.Input(pick.name, ir.INT), *inputs),
        tuple(params),
        (*actions, ir.Action("the rest", -1)),
        tuple(lets),
        doc="\n".join(DOCS),
    )
    assert problems(brain) == []
    return ir.numbered(brain)


def test_awkward_names_are_legal_and_distinct_in_every_position(toolchain):
    groups = [NAMES[max(end - GROUP, 0) : end] for end in range(len(NAMES), 0, -GROUP)]
    cases = [(names, role) for names in groups for role in ("input", "param", "let")]
    batch = []
    for names, role in cases:
        brain = everywhere("Npc", names, role)
        each_rule = rows(brain, **{"the pick": range(len(names))})
        each_rule.values[:, 1:] = np.random.default_rng(0).integers(
            len(names), size=each_rule.values[:, 1:].shape
        )
        batch.append(each_rule)
    for (names, role), comparison in zip(cases, agreed(batch, toolchain), strict=True):
        assert answers(comparison) == ([f"do {n}" for n in range(len(names))] if role == "let" else names)


def test_a_brain_may_share_its_name_with_its_parts_or_the_platform(toolchain):
    made = [everywhere(name, [name, f"{name}Brain", f"{name}_brain"], "input") for name in OWN_NAMES]
    comparisons = agreed([make_probes(brain, random_rows=50) for brain in made], toolchain)
    for name, comparison in zip(OWN_NAMES, comparisons, strict=True):
        assert name in answers(comparison)


def test_line_breaks_in_a_file_name_or_a_comment_stay_text(toolchain):
    brain = parse("brain Npc\naction go\ndecide: go\n", 'C:\\Users\\n"e\u2028w\n*/.tgen')
    rule = replace(brain.rules[0], doc="a\u2028b\x85c\u2029d\re", note="coding: x\u2028raise\\")
    brain = replace(brain, doc=rule.doc, trees=(replace(brain.decide, body=(rule,)),))
    (comparison,) = agreed([rows(brain, dt=[0])], toolchain)
    assert answers(comparison) == ["go"]
