"""No word but those of `RESERVED_WORDS` is taken from users, and a brain's own name wins."""

from dataclasses import replace

import pytest

from treegen import ir
from treegen.language import parse, print_brain
from treegen.language.expressions import BUILT_IN_FUNCTIONS
from treegen.language.formatter import format_rules
from treegen.language.keywords import SOFT_WORDS

WORDS = sorted({*SOFT_WORDS, *BUILT_IN_FUNCTIONS, "dt", "streak", "pass"})

# `@` stands for the word. The first five use only what the first release had.
FIRST_SYNTAX = {
    "input and action": """
brain @
input @: float in 0..9
action @, other(@: float)
let twice = @ + @ - -@
decide:
    if @ > 1 and not @ in (2, 3) and @ is known: @
    elif since(@) > @ or current == @: other(@: @)
    match @:
        1: @
        else:
            @
    choose every 2:
        1: @
test "t":
    given @ = 1
    expect @
    expect other(@: 1)
never @ when @ > 2
""",
    "enum and member": """
brain B
enum @:
    @, x
enum Other: y
input e: @
action go(to: @)
let m = @
decide:
    match e:
        @: go(to: @)
    match e:
        @:
            go(to: @.@)
        x: go(to: m)
""",
    "tree and let": """
brain B
input x: float
action a
let early = @ and x > 0
let @ = min(x, abs(x)) > 1
decide:
    if @: @
    @
    a
tree @:
    if since(a) > 1 and early: a
""",
    "param": "brain B\nparam @: int = 1\nreturns float\ndecide: return @\n",
    "action beside a condition": """
brain B
input @: bool
action @
decide:
    if since(@) > 1 and @: @
    @
""",
}
WHOLE_SYNTAX = {
    "state and action": """
brain B
state @: int = 0 next @ if @ > 0 else @ // @
action @
decide:
    best:
        @: @ then @ = @
        @ when @ > @:
            keep then @ = @ % @
    choose every @:
        @ when @ > 0: @
    sequence:
        until @ > 0 for @: @
        for @: @ then @ = 1
        once: @
    @
test "t":
    given @ = 1
    expect @ then @ = 2
""",
    "record, field, list and item": """
brain B
record @:
    @: int
input @: @[2]
action a(x: int)
decide:
    pick @ in @ where @.@ > 0 lowest @.@: a(x: index(@))
    pick @ in @ weighted @.@: pass
    pick @ in @: a(x: count(@ in @ where @.@ > 1) + sum(@.@ for @ in @))
    a(x: 0)
test "t":
    given @ = [(@: 1)]
    expect a
""",
    "function and parameter": """
brain B
returns float
let early = @(1)
let @(@: float) = @ * 2
decide: return @(@(early))
""",
}


@pytest.mark.parametrize("position", [*FIRST_SYNTAX, *WHOLE_SYNTAX])
def test_each_word_is_a_name_like_any_other(position):
    rules = (FIRST_SYNTAX | WHOLE_SYNTAX)[position].lstrip()
    plain = repr(parse(rules.replace("@", "zq")))
    for word in WORDS:
        text = rules.replace("@", word)
        brain = parse(text)
        assert repr(brain) == plain.replace("zq", word), word
        assert parse(print_brain(brain)) == brain, word
        assert format_rules(text) == text


TAKEN = """brain B
record R:
    v: int
input items: R[2]
input dt: float
input flee: bool
enum Run: streak
action pass, flee
let floor(x: float) = .floor(x)
let since(x: float) = x
let index(x: float) = x
decide:
    if .dt + .streak > dt + .since(flee) + .since(action.flee): .pass
    pick a in items where .index(a) > index(floor(1)): pass
    flee
"""


def test_a_dot_reaches_a_built_in_word_that_the_brain_has_taken():
    brain = parse(TAKEN)
    flee = ir.Ref("flee", ir.BOOL)
    assert brain.reads >= {ir.Dt(), ir.Streak(), ir.Ref("dt", ir.FLOAT), ir.Since(flee), ir.Timer("flee")}
    assert [type(each) for each in brain.statements] == [ir.If, ir.Pass, ir.Pick, ir.Act, ir.Act]
    assert parse(print_brain(brain)) == brain
    assert format_rules(TAKEN) == TAKEN


@pytest.mark.parametrize(
    "value",
    [
        "quiet == Noise.quiet",
        "(Noise.loud if ok else Noise.quiet) == noise",
        "(Noise.loud if ok else quiet) == (Noise.loud if ok else Noise.quiet)",
        "Noise.loud == (Noise.loud if ok else noise)",
        "(1 if ok else 2) if (ok if ok else false) else 3 if ok else 4.5",
    ],
)
def test_members_and_conditional_values_print_so_that_they_read_back(value):
    brain = parse(
        "brain B\nenum Noise: quiet, loud\nenum Voice: quiet, loud\ninput noise: Noise\ninput ok: bool\n"
        f"action a\nlet f(quiet: Noise) = {value}\ndecide: a"
    )
    assert parse(print_brain(brain)) == brain


def test_docs_of_the_new_declarations_are_kept():
    brain = parse(
        "brain B\nreturns float\n## R.\nrecord R:\n    v: int  ## V.\n## L.\ninput l: R[1]\n## S.\n"
        "state s: int = 0\n## F.\nlet f(\n    x: int,  ## X.\n) = x\ndecide: return 1"
    )
    [record], [let] = brain.records, brain.lets
    documented = (record, *record.fields, *brain.lists, *brain.states, let, *let.parameters)
    assert [each.doc for each in documented] == ["R.", "V.", "L.", "S.", "F.", "X."]
    assert parse(print_brain(brain)) == brain != replace(brain, records=(replace(record, doc=""),))
