import pytest

from tests.targets.generated import python_module
from treegen import core, ir
from treegen.core.lowering import lower
from treegen.ir.functions import Function
from treegen.language import parse
from treegen.targets import TARGETS, Options, render

HEAD = "brain A\nrecord U:\n hp: float\ninput units: U[4]\n"
HEAD += "let near(r: float) = count(u in units where u.hp < r)\nreturns float\n"


def loops_in_loops(program):
    bodies = [each.body for each in (*program.routines.values(), *program.functions.values())]
    loops = [each for body in bodies for each in core.walk(body) if isinstance(each, core.Loop)]
    inside = [each for loop in loops for each in core.walk(loop.body)]
    exprs = core.subexpressions(*(expr for each in inside for expr in core.evaluated_by(each)))
    return sum(isinstance(each, core.Loop | core.Call) for each in (*inside, *exprs))


@pytest.mark.parametrize(
    ("score", "repeated"),
    [
        ("a.hp - min(u.hp for u in units)", 0),
        ("a.hp * near(2)", 0),
        ("sum(a.hp for a in units)", 0),
        ("near(a.hp)", 1),
        ("count(u in units where u.hp < a.hp + max(v.hp for v in units))", 1),
    ],
)
def test_only_a_fold_that_uses_the_item_is_repeated(score, repeated):
    brain = parse(f"{HEAD}decide:\n pick a in units lowest {score}: return a.hp\n return 0\n")
    assert loops_in_loops(lower(brain)) == repeated


def test_a_let_is_not_worked_out_before_a_rule_needs_it():
    npc = python_module(
        f"{HEAD}input x: int\nlet many = near(1) > 2\n"
        "decide:\n if x > 0: return 1\n if many: return 2\n return 3\n"
    )

    class Unreadable(list):
        def __iter__(self):
            raise LookupError

    assert npc.decide(Unreadable(), 1).value == 1
    with pytest.raises(LookupError):
        npc.decide(Unreadable(), 0)


@pytest.mark.parametrize("target", [each for each in TARGETS if each != "json"])
def test_a_built_in_that_a_target_lacks_is_never_miscompiled(target, monkeypatch):
    monkeypatch.setitem(ir.FUNCTIONS, "cube", Function(1, "float", lambda x: x**3, ""))
    body = (ir.Return(ir.Apply("cube", (ir.Literal(2, ir.INT),))),)
    brain = ir.numbered(ir.Brain("A", (ir.Tree(ir.DECIDE, body),)))
    with pytest.raises(KeyError, match=r"[cC]ube"):
        render(target, brain, Options())
