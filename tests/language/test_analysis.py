from pathlib import Path

import pytest

from treegen import TreegenError, ir
from treegen.language import analyse, parse, parse_expression, print_brain
from treegen.language.formatter import format_rules
from treegen.reference import Memory, decide

HEALER = (Path(__file__).parents[2] / "examples" / "healer.tgen").read_text("utf-8")


def marked(span):
    return span.text[span.column - 1 :][: span.length]


def test_the_healer_reads_back_and_decides():
    brain = parse(HEALER)
    assert parse(print_brain(brain)) == brain
    assert format_rules(HEALER) == HEALER
    memory = Memory()
    assert decide(brain, {"allies": [{"id": 7, "hp": 0.2}]}, memory).action == "drink"
    assert memory.states["potions"] == 2


def test_the_healer_typed_with_a_chinese_input_method_is_the_same():
    doc, rules = HEALER.split("\n", 1)
    typed = rules.translate(str.maketrans("[]():,?", "【】（）：，？"))
    assert parse(f"{doc}\r\n{typed}") == parse(HEALER)
    assert format_rules(f"{doc}\n{typed}") == HEALER


def test_an_expression_spans_its_own_text():
    brain = parse(HEALER)
    text = "(mana + 1) * (2 - abs((mana))) > count(a in allies) and not (in_cover)"
    assert [marked(each.span) for each in ir.subexpressions(parse_expression(text, brain))] == [
        text,
        "(mana + 1) * (2 - abs((mana))) > count(a in allies)",
        "(mana + 1) * (2 - abs((mana)))",
        "mana + 1",
        "mana",
        "1",
        "2 - abs((mana))",
        "2",
        "abs((mana))",
        "mana",
        "count(a in allies)",
        "not (in_cover)",
        "in_cover",
    ]


def test_every_name_in_the_healer_is_tied_to_its_declaration():
    analysis = analyse(HEALER)
    declared = {each.symbol for each in analysis.mentions if each.declares}
    assert {each.symbol for each in analysis.mentions} == declared
    assert all(marked(each.span) == each.symbol.name for each in analysis.mentions)
    placed = {each.span[1:3] for each in analysis.mentions}
    names = [token for line in analysis.files[0].lines for token in line.tokens if token.type == "NAME"]
    left = {str(token) for token in names if token.span[1:3] not in placed}
    assert left == {"Healer", "float", "int", "bool", "dt", "count", "since", "pass"}
    assert sorted(each.kind for each in declared if each.name == "hp") == ["field", "parameter"]


def test_a_file_with_mistakes_gives_the_rest_of_its_brain():
    analysis = analyse(HEALER.replace("if panic > 0.8:", "if panic >:").replace("potions > 0", "potion > 0"))
    assert [marked(each.span) for each in analysis.diagnostics] == ["potion", ":"]
    assert analysis.brain.lets == parse(HEALER).lets
    assert analysis.brain.decide.body[-1].options[0].guard == parse(HEALER).decide.body[-1].options[0].guard


def with_files(text, **files):
    return parse(text, "main.tgen", lambda path: files[path])


BASE = "param p: float in 0..1 = 0.25\nreturns float\ndecide: return p\n"


def test_the_variant_in_the_file_that_includes_the_others_wins():
    files = {"base": BASE, "one": 'include "base"\nparam p = 0.5', "two": 'include "base"\nparam p = 0.75'}
    assert with_files('brain B\ninclude "one"', **files).params[0].default == ir.Literal(0.5, ir.FLOAT)
    both = 'brain B\nparam p = 1\ninclude "one"\ninclude "two"'
    assert with_files(both, **files).params[0].default == ir.Literal(1.0, ir.FLOAT)
    with pytest.raises(TreegenError, match="another default twice"):
        with_files('brain B\ninclude "one"\ninclude "two"', **files)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("param p = 2", "main.tgen:3:11: error: the default of 'p' is outside its range"),
        ("param p = true", "expected float, but found bool"),
        ("param p = 1\nparam p = 0", "main.tgen:4:7: error: 'p' is given another default twice"),
    ],
)
def test_a_variant_is_judged_where_it_stands(lines, message):
    with pytest.raises(TreegenError, match=message):
        with_files(f'brain B\ninclude "base"\n{lines}', base=BASE)
