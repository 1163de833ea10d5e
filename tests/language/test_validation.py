"""Brains that are put together in code, with faults that rule text cannot have."""

import math
from dataclasses import replace
from functools import reduce

import pytest

from tests.language.test_analysis import HEALER
from treegen import ir
from treegen.ir.validation import problems
from treegen.language import parse

BRAIN = parse(HEALER)
ONE, TRUE, REST = ir.Literal(1, ir.INT), ir.Literal(True, ir.BOOL), ir.Act("rest")
HP, MANA = ir.Field("a", "hp", ir.FLOAT), ir.Ref("mana", ir.INT)


def starting_with(*statements):
    trees = (ir.Tree(ir.DECIDE, (*statements, REST)), ir.Tree("reads", (ir.Pass(),)))
    return replace(BRAIN, trees=trees)


def reading(expr):
    return starting_with(ir.If((ir.Branch(ir.IsUnknown(expr), (REST,)),)))


def with_let(let):
    return replace(BRAIN, lets=(let, *BRAIN.lets))


def given(name, value):
    return replace(BRAIN, tests=(ir.Test("t", (ir.Given(((name, value),)),)),))


FAULTS = [
    ("no float 'mana'", reading(ir.Ref("mana", ir.FLOAT))),
    ("no float 'threat'", reading(ir.Ref("threat", ir.FLOAT))),
    ("no parameter 'hp'", reading(ir.Local("hp", ir.FLOAT))),
    ("no float 'a.hp'", reading(HP)),
    ("no item 'a'", reading(ir.Index("a"))),
    ("no list 'mana'", reading(ir.Fold("count", "a", "mana"))),
    ("only 'count'", reading(ir.Fold("sum", "a", "allies"))),
    ("'where' needs", reading(ir.Fold("count", "a", "allies", None, HP))),
    ("'if' needs", reading(ir.Conditional(ONE, ONE, ONE))),
    ("no function 'sin'", reading(ir.Apply("sin", (ONE,)))),
    ("no function 'min' of 1", reading(ir.Apply("min", (ONE,)))),
    ("no such function", reading(ir.LetCall("threat", (ONE,), ir.FLOAT))),
    ("no action 'fly'", reading(ir.Timer("fly"))),
    ("not a value of float", reading(ir.Literal(math.inf, ir.FLOAT))),
    ("not a value of Bark", reading(ir.Literal("woof", ir.EnumType("Bark")))),
    ("two or more", reading(ir.Logic("and", (TRUE,)))),
    ("that is the limit", reading(reduce(lambda expr, _: ir.Negate(expr), range(5000), MANA))),
    ("no bool 'outnumbered'", with_let(ir.Let("early", ir.Ref("outnumbered", ir.BOOL)))),
    ("no int 'mana'", with_let(ir.Let("f", MANA, (ir.Argument("mana", ir.INT),)))),
    ("no such function", with_let(ir.Let("f", ir.LetCall("f", (ONE,), ir.INT), (ir.Argument("x", ir.INT),)))),
    ("no type 'action'", with_let(ir.Let("f", ONE, (ir.Argument("x", ir.ACTION),)))),
    ("'allies' is declared twice", with_let(ir.Let("allies", ONE))),
    ("no state 'mana'", starting_with(ir.Keep(then=(ir.Assignment("mana", ONE),)))),
    ("a value for each argument", starting_with(ir.Act("heal"))),
    ("no tree 'gone'", starting_with(ir.Call("gone"))),
    ("block is empty", starting_with(ir.Pick("a", "allies", ()))),
    ("an order and a score", starting_with(ir.Pick("a", "allies", (REST,), order="lowest"))),
    ("'else' comes last", starting_with(ir.If((ir.Branch(None, (REST,)), ir.Branch(TRUE, (REST,)))))),
    ("does not list every value", starting_with(ir.Match(MANA, (ir.Arm((ONE,), (REST,)),), True))),
    ("has no arms", starting_with(ir.Best(()))),
    ("that is the limit", starting_with(reduce(lambda s, _: ir.Pick("a", "foes", (s,)), range(2000), REST))),
    ("no record 'Unit'", replace(BRAIN, records=())),
    ("has no place", replace(BRAIN, lists=BRAIN.lists[::-1])),
    (
        "'Bark' is declared twice",
        replace(BRAIN, records=(*BRAIN.records, replace(BRAIN.records[0], name="Bark"))),
    ),
    ("cannot be unknown", given("panic", None)),
    ("no list 'mana'", given("mana", ir.Items(()))),
    ("cannot give or expect 'age'", given("foes", ir.Items(((("age", ONE),),)))),
]


def test_the_frames_of_the_faults_are_sound():
    sound = [BRAIN, reading(MANA), with_let(ir.Let("f", ONE)), given("mana", ONE)]
    assert [problems(brain) for brain in sound] == [[]] * 4


@pytest.mark.parametrize(("message", "brain"), FAULTS, ids=[message for message, _ in FAULTS])
def test_a_fault_is_named(message, brain):
    assert message in problems(brain)[0].message
