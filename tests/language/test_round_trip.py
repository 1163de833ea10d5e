import pytest

from tests.strategies import random_brain
from treegen import ir
from treegen.language import parse, print_brain
from treegen.language.formatter import format_rules


@pytest.mark.parametrize("seed", range(100))
def test_printed_rules_parse_to_the_same_brain_and_are_formatted(seed):
    brain = random_brain(seed, awkward=seed % 2 == 0)
    text = print_brain(brain)
    assert parse(text) == brain
    assert format_rules(text) == text


def returned(expression):
    brain = parse(f"brain B\ninput a: float\ninput b: int\nreturns float\ndecide: return {expression}")
    return print_brain(brain).split("return ")[-1].strip()


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("9 - (4 - 1)", "9 - (4 - 1)"),
        ("(9 - 4) - 1", "9 - 4 - 1"),
        ("a + (b + 1)", "a + (b + 1)"),
        ("- -a", "-(-a)"),
        ("- -5", "5"),
        ("0.0000002", "2e-07"),
        ("5.0", "5.0"),
        ("7.038531e-26", "7.0385313e-26"),  # the shorter text is another float to a C# compiler
        ("0.30000001192092896", "0.3"),
        ("min(a, b, 3)", "min(min(a, b), 3)"),
    ],
)
def test_expressions_keep_their_order_and_their_numbers(typed, printed):
    assert returned(typed) == printed


def test_words_that_start_like_keywords_and_soft_keywords_are_names():
    brain = parse(
        "brain tree\nenum enum: test, known\ninput noticed: bool\ninput order: enum\ninput input: int\n"
        "input min: float\naction action, when, given, `if`\n"
        "decide:\n    if noticed or order == known: action\n    if min(min, input) > 1: given\n    `if`\n"
        "never when when noticed"
    )
    assert [each.name for each in brain.inputs] == ["noticed", "order", "input", "min"]
    assert [rule.action for rule in brain.rules] == ["action", "given", "if"]
    assert brain.claims[0].action == "when"


def test_a_bare_member_is_found_by_the_other_operand():
    brain = parse(
        "brain B\nenum Noise: quiet, loud\nenum Mood: calm, quiet\ninput noise: Noise\ninput loud: Noise\n"
        "input flee: bool\naction flee\nlet quiet = noise == quiet\nlet left = quiet == noise\n"
        "let clash = noise == loud\nlet settled = noise == Noise.loud\nlet fleeing = current == flee\n"
        "decide: flee"
    )
    noise = ir.EnumType("Noise")
    lets = {let.name: let.value for let in brain.lets}
    assert lets["quiet"].right == lets["left"].left == ir.Literal("quiet", noise)
    assert lets["clash"].right == ir.Ref("loud", noise)
    assert lets["settled"].right == ir.Literal("loud", noise)
    assert lets["fleeing"].right == ir.Literal("flee", ir.ACTION)


def test_numbers_follow_on_from_a_pin():
    brain = parse("brain B\nenum E: a, b = 7, c\naction x = 3\naction y\ndecide: x")
    assert brain.numbers == {ir.EnumType("E"): {"a": 0, "b": 7, "c": 8}, ir.ACTION: {"x": 3, "y": 4}}


def test_a_let_may_be_used_before_it_is_declared():
    brain = parse("brain B\nreturns float\nlet c = b + a\nlet a = 1\nlet b = a\ndecide: return c")
    assert [let.name for let in brain.lets] == ["a", "b", "c"]


def test_a_let_that_is_declared_later_does_not_hide_a_member_in_a_comparison():
    brain = parse("brain B\nreturns float\nenum E: x, y\nlet same = x == y\nlet x = 1\ndecide: return x")
    assert brain.lets[0].value.left == ir.Literal("x", ir.EnumType("E"))


def test_a_negative_zero_keeps_its_sign():
    brain = parse("brain B\nreturns float\nparam p: float = -0.0\ndecide: return 1 / p")
    assert repr(parse(print_brain(brain)).params[0].default.value) == "-0.0"


def test_docs_attach_to_what_follows_them_or_shares_their_line():
    brain = parse(
        "##### a banner\n## One.\n## Two.\nbrain B\ninput x: bool  ## C:\\Users\naction a\ndecide:\n"
        "    ## Why.\n    if x: a  # 3 rows\n    ## Otherwise.\n    else: a\n"
    )
    [statement] = brain.decide.body
    assert (brain.doc, brain.inputs[0].doc, statement.doc) == ("One.\nTwo.", "C:\\Users", "Why.")
    assert [(rule.doc, rule.note) for rule in brain.rules] == [("", "3 rows"), ("Otherwise.", "")]
