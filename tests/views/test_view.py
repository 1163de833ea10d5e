from collections import Counter, defaultdict

import numpy as np
import pytest

from tests.strategies import random_brain
from tests.views.samples import GUARD, HEALER, random_evidence
from treegen.api.showing import FORMATS, picture_of
from treegen.batch import decide
from treegen.language import parse
from treegen.views.pictures import terminal
from treegen.views.pictures.tally import Rows, gather
from treegen.views.pictures.view import view_of


def evidence_of(brain, columns, recorded, labels):
    size = len(recorded)
    rows = Rows(columns, "did", labels, np.array(recorded), np.ones(size, bool))
    return gather(brain, rows, lambda visit: decide(brain, columns, size, visit=visit))[0]


@pytest.mark.parametrize("seed", range(60))
def test_leaves_hold_the_rows_that_the_interpreter_gives_their_rule(seed):
    brain = random_brain(seed, small=seed % 2)
    evidence, decisions, recorded = random_evidence(brain, seed)
    view = view_of(brain, evidence)
    drawn = defaultdict(Counter)
    for node in view.nodes:
        if node.kind in ("result", "keep"):
            drawn[node.statement.number] += node.mix
        elif node.edges and node.kind != "call":
            assert sum((edge.mix for edge in node.edges), Counter()) == node.mix
    assert drawn == {
        rule.number: Counter(recorded[decisions.rule == rule.number].tolist()) for rule in brain.rules
    }
    assert all(render(picture_of(brain)._replace(view=view)) for render in FORMATS.values())
    assert terminal.render(view, colour=True)


def test_the_terminal_tree_has_every_statement():
    assert terminal.render(view_of(parse(HEALER))).splitlines()[1:] == [
        "├─ pick a in allies where a.hp < heal_below lowest a.hp",
        "│  └─ found",
        "│     ├─ if mana >= 30 → heal(target: a.id) then bark = medic",
        "│     ├─ else if potions > 0 → drink then potions = potions - 1",
        "│     └─ else → go to A",
        "├─ else (A) if panic > 0.8",
        "│  ├─ sequence",
        "│  │  ├─ 1. until in_cover → hide",
        "│  │  └─ 2. for 2 → pray",
        "│  └─ else → go to B",
        "├─ else (B) pick f in foes highest threat(f.hp, f.distance)",
        "│  └─ found → attack(target: f.id)",
        "└─ else choose every 0",
        "   ├─ piety when current != pray → pray",
        "   └─ 20 → best",
        "      ├─ 1 - mana / 100 when since(outnumbered) > 5 → rest",
        "      └─ 0.3 → follow",
    ]


def test_rows_that_fall_through_a_shared_tree_are_counted_at_each_call():
    brain = parse(
        "brain B\ninput x: int\naction a\naction b\ndecide:\n    if x < 4: odd\n    if x > 0: odd\n    b\n"
        "tree odd:\n    if x in (1, 3, 5): a\n"
    )
    view = view_of(brain, evidence_of(brain, {"x": np.arange(7)}, [0] * 7, ["a", "b"]))
    calls = [node for node in view.nodes if node.kind == "call"]
    assert [(call.mix.total(), call.edges[0].mix.total()) for call in calls] == [(4, 2), (4, 3)]


def test_a_tree_that_is_called_many_times_is_counted_at_each_call():
    calls = "".join(f"    if x == {n}: odd\n" for n in range(20))
    brain = parse(
        f"brain B\ninput x: int\naction a\naction b\ndecide:\n{calls}    b\n"
        "tree odd: listed\ntree listed:\n    if x in (1, 3, 15, 19): a\n"
    )
    view = view_of(brain, evidence_of(brain, {"x": np.arange(20)}, [0] * 20, ["a", "b"]))
    fallen = [node.edges[0].mix.total() for node in view.nodes if node.kind == "call"]
    assert fallen == [x not in (1, 3, 15, 19) for x in range(20)]


def test_a_histogram_holds_the_rows_that_its_condition_is_asked_of():
    brain = parse(
        "brain B\ninput x: int\naction a\ndecide:\n    if x < 2: a\n    elif x <= 4: a\n    else: a\n"
    )
    evidence = evidence_of(brain, {"x": np.array([0, 1, 2, 2, 4, 5])}, [0, 0, 0, 1, 1, 1], ["a", "b"])
    assert evidence.histograms[id(brain.decide.body[0]), 1] == (
        2,
        5,
        0.75,
        [{0: 1, 1: 1}, {}, {1: 1}, {1: 1}],
    )


def test_recorded_numbers_become_ranges_that_cover_every_row():
    brain = parse("brain B\nreturns float\ndecide:\n    return 1\n")
    evidence = evidence_of(brain, {}, np.arange(100.0), [])
    assert [label.text for label in evidence.labels] == [
        "0 to 18",
        "19 to 38",
        "39 to 58",
        "59 to 78",
        "79 to 99",
    ]
    assert evidence.total == {0: 19, 1: 20, 2: 20, 3: 20, 4: 21}


def test_trees_that_would_explode_if_inlined_are_drawn_once():
    trees = "".join(f"tree t{n}:\n    if x > {n}: t{n + 1}\n    t{n + 1}\n" for n in range(100))
    brain = parse(
        f"brain B\ninput x: int\naction a\ndecide:\n    t0\n    a\n{trees}tree t100:\n    if x == 0: a\n"
    )
    assert len(list(view_of(brain).nodes)) < 3 * len(brain.statements)


@pytest.mark.parametrize(
    "rule",
    ["    if x == {n}: a\n", "    if x > {n}:\n        if x == 1: a\n    else:\n        if x == 2: a\n"],
    ids=["a flat list", "each rule hanging from the last"],
)
def test_long_lists_grow_in_step_with_the_rules(rule):
    def sizes(count):
        rules = "".join(rule.format(n=n) for n in range(count))
        picture = picture_of(parse(f"brain B\ninput x: int\naction a\ndecide:\n{rules}    a\n"))
        return np.array([len(terminal.render(picture.view)), len(FORMATS[".svg"](picture))])

    assert (sizes(750) < 3.5 * sizes(250)).all()


def test_each_action_has_one_colour_of_its_own():
    view = view_of(parse(GUARD))
    pairs = {(node.statement.action, view.colour(node)) for node in view.nodes if node.kind == "result"}
    assert len(pairs) == len(dict(pairs)) == len({colour for _, colour in pairs}) == 6
