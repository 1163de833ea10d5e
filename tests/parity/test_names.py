"""Every awkward name in every position at once, where each must stay distinct from the others."""

from dataclasses import replace
from itertools import cycle, product

import numpy as np

from tests.awkward import DOCS, NAMES
from tests.parity.agreement import BATCHES, agreed, answers, rows
from treegen import ir
from treegen.ir.validation import problems
from treegen.language import parse
from treegen.verify.probes import make_probes

ONE = ir.Literal(1, ir.INT)
GROUPS = [NAMES[max(end - 50, 0) : end] for end in range(len(NAMES), 0, -50)]
OWN_NAMES = [
    *("class", "json", "enum", "typing", "math", "CON", "体力", "2nd hp", "😀", "../up", "a\u2028b", "_"),
    *("System", "Treegen", "Action", "Inputs", "Default", "Value", "Decide", "treegen-runtime", "long" * 70),
]


def with_roles(*roles):
    """Each group of names takes one role, and in the longer run every role."""
    if BATCHES > 1:
        return list(product(GROUPS, roles))
    return list(zip(GROUPS, cycle(roles), strict=False))


def when(condition, *body):
    return ir.If((ir.Branch(condition, body),))


def everywhere(title, names, role):
    """Each name is an enum, a member, an argument and, as `role` says, a value and a statement."""
    enum_names = [name for name in names if name not in ("float", "int", "bool")]
    members = tuple(ir.Member(name, number) for number, name in enumerate(names))
    kinds = [ir.EnumType(enum_names[at % len(enum_names)]) for at in range(len(names))]
    # The first enum has every member, and the others only the first and those of their own values.
    enums = [
        ir.Enum(name, tuple(m for m in members if not (at and m.number) or kinds[m.number].name == name))
        for at, name in enumerate(enum_names)
    ]
    pick = ir.Ref("the pick", ir.INT)
    conditions = [ir.Compare("==", pick, ir.Literal(at, ir.INT)) for at in range(len(names))]
    docs = [DOCS[at % len(DOCS)] for at in range(len(names))]
    declared = list(zip(names, kinds, conditions, docs, strict=True))
    inputs = [ir.Input(name, kind, doc=doc) for name, kind, _, doc in declared if role == "input"]
    params = [
        ir.Param(n, kind, ir.Literal(n, kind), doc=doc) for n, kind, _, doc in declared if role == "param"
    ]
    lets = [ir.Let(name, ir.Literal(name, kind), doc=doc) for name, kind, _, doc in declared if role == "let"]
    states = [
        ir.State(n, kind, ir.Literal(n, kind), next=ir.Literal(names[0], kind), doc=doc)
        for n, kind, _, doc in declared
        if role == "state"
    ]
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
        tuple(enums),
        (ir.Input(pick.name, ir.INT), *inputs),
        tuple(params),
        (*actions, ir.Action("the rest", -1)),
        tuple(lets),
        states=tuple(states),
        doc="\n".join(DOCS),
    )
    assert problems(brain) == []
    return ir.numbered(brain)


def in_lists(title, names, role):
    """Each name is a record and a field and, as `role` says, a list, an item, a function or a parameter."""
    pick = ir.Ref("the pick", ir.INT)
    records, lists, lets, body = [], [], [], []
    for at, name in enumerate(names):
        listed, item, function, parameter = (
            name if role == each else f"{each} {at}" for each in ("list", "item", "function", "parameter")
        )
        doc = DOCS[at % len(DOCS)]
        fields = {name: ir.FLOAT, names[at - 1]: ir.INT}
        fields = tuple(ir.Input(field, type, optional=True, doc=doc) for field, type in fields.items())
        records.append(ir.Record(f"{name} " if name in ("float", "int", "bool") else name, fields, doc=doc))
        lists.append(ir.ListInput(listed, records[-1].name, 2, at + 1, doc=doc))
        field = ir.Field(item, name, fields[0].type)
        total = ir.Arithmetic("+", ir.Local(parameter, ir.FLOAT), ir.Fold("sum", item, listed, field))
        lets.append(ir.Let(function, total, (ir.Argument(parameter, ir.FLOAT),), doc=doc))
        value = ir.Arithmetic("+", ir.LetCall(function, (field,), ir.FLOAT), ir.Index(item))
        picked = ir.Pick(item, listed, (ir.Return(value),), None, "highest", field)
        body.append(when(ir.Compare("==", pick, ir.Literal(at, ir.INT)), picked))
    trees = (ir.Tree(ir.DECIDE, (*body, ir.Return(ONE))),)
    inputs = (ir.Input(pick.name, ir.INT),)
    brain = ir.Brain(title, trees, (), inputs, lets=tuple(lets), records=tuple(records), lists=tuple(lists))
    assert problems(brain) == []
    return ir.numbered(brain)


def with_two_items(brain):
    """Row n asks for list n, whose items are n + 1 and n + 2."""
    count = len(brain.lists)
    columns = {"the pick": range(count)}
    for at, each in enumerate(brain.lists):
        columns[each.name] = 2 * (np.arange(count) == at)
        columns[f"{each.name}.{brain.record_of[each.name].fields[0].name}"] = [[at + 1, at + 2]] * count
    return rows(brain, **columns)


def test_awkward_names_are_legal_and_distinct_around_lists(toolchain):
    made = [
        in_lists("Npc", names, role) for names, role in with_roles("list", "item", "function", "parameter")
    ]
    made += [in_lists(name, [name, f"{name}Brain", f"{name}_brain"], "list") for name in OWN_NAMES]
    for brain, comparison in zip(made, agreed(list(map(with_two_items, made)), toolchain), strict=True):
        assert answers(comparison) == [3 * at + 6 for at in range(len(brain.lists))]


def test_awkward_names_are_legal_and_distinct_in_every_position(toolchain):
    cases = with_roles("input", "param", "let", "state")
    batch = []
    for names, role in cases:
        brain = everywhere("Npc", names, role)
        each_rule = rows(brain, **{"the pick": range(len(names))})
        numbers = np.arange(each_rule.values.shape[1] - 1)
        each_rule.values[:, 1:] = numbers * np.random.default_rng(0).integers(
            2, size=(len(names), len(numbers))
        )
        batch.append(each_rule)
    for (names, role), comparison in zip(cases, agreed(batch, toolchain), strict=True):
        assert answers(comparison) == ([f"do {n}" for n in range(len(names))] if role == "let" else names)


def test_a_brain_may_share_its_name_with_its_parts_or_the_platform(toolchain):
    made = [everywhere(name, [name, f"{name}Brain", f"{name}_brain"], "input") for name in OWN_NAMES]
    comparisons = agreed([make_probes(brain, random_rows=50, rounds=4) for brain in made], toolchain)
    for name, comparison in zip(OWN_NAMES, comparisons, strict=True):
        assert name in answers(comparison)


def test_line_breaks_in_a_file_name_or_a_comment_stay_text(toolchain):
    brain = parse("brain Npc\naction go\ndecide: go\n", 'C:\\Users\\n"e\u2028w\n*/.tgen')
    rule = replace(brain.rules[0], doc="a\u2028b\x85c\u2029d\re", note="coding: x\u2028raise\\")
    brain = replace(brain, doc=rule.doc, trees=(replace(brain.decide, body=(rule,)),))
    (comparison,) = agreed([rows(brain, dt=[0])], toolchain)
    assert answers(comparison) == ["go"]
