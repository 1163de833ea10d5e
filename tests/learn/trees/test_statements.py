from dataclasses import replace

import numpy as np
import pytest

from tests.learn.trees.problems import as_brain, decided, labelled, random_features, random_problem, rules_of
from treegen import ir
from treegen.language import parse, print_brain
from treegen.learn.trees import Settings, fit
from treegen.tables.table import Column


def awkward_features(tree):
    """Random values, unknowns, infinities, and values on and beside each threshold."""
    random = np.random.default_rng(7)
    limits = [getattr(node.question, "value", 0) for node in tree.root.walk()]
    floats = np.array(limits, np.float32)
    special = {
        "float": [
            *floats,
            *np.nextafter(floats, np.inf),
            *np.nextafter(floats, -np.inf),
            *[np.inf, -np.inf] * 9,
        ],
        "int": np.floor(limits)[:, None] + [-1, 0, 1],
    }
    for column in random_features(random, 4000, 0.2):
        if column.kind in special:
            column.values[random.choice(4000, 2000)] = random.choice(np.ravel(special[column.kind]), 2000)
        yield column


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
@pytest.mark.parametrize("seed", range(8))
def test_the_rules_decide_as_the_tree_predicts_and_keep_to_the_limits(algorithm, seed):
    most, depth, fewest = [(2, None, 1), (7, None, 1), (20, 3, 1), (12, None, 15)][seed // 2]
    settings = Settings(algorithm, max_leaves=most, max_depth=depth, min_samples_leaf=fewest)
    tree = fit(random_problem(seed, 400, [0, 2, 4][seed // 2 % 3]), settings)
    features = tuple(awkward_features(tree))
    for optional in (True, False):
        brain = parse(print_brain(as_brain(tree, optional, shared_enums=optional)))
        assert np.array_equal(decided(brain, features), tree.predict(features, 4000))
        assert 2 <= len(brain.rules) == len(tree.leaves) <= most
    assert all(leaf.count >= fewest for leaf in tree.leaves if leaf.count)
    level = [tree.root]
    for _ in range(depth or most):
        level = [child for node in level for child in node.children]
    assert not any(node.children for node in level)


@pytest.mark.parametrize(
    ("kind", "values", "labels", "first_line"),
    [
        ("int", [1, 2, 7, 8, 9], "aabbb", "if x < 5: a"),
        ("float", [1, 2, 7, 8, 9, np.nan], "aabbba", "if x >= 5: b"),
        ("float", [1, 2, 7, np.nan], "aaab", "if x is unknown: b"),
        ("int", [1, 2, 3, 4, 5], "aabaa", "if x == 3: b"),
        ("bool", [0, 1, 1], "abb", "if x: b"),
        ("bool", [0, 1, np.nan], "abb", "if x == false: a"),
        ("category", [0, 1, 2, 3, 4], "ababa", "if x in (q, s): b"),
        ("category", [0, 1, 2, -1], "abbb", "if x == p: a"),
    ],
)
def test_conditions_read_as_a_person_would_write_them(kind, values, labels, first_line):
    problem = replace(labelled(list(labels)), features=(Column("x", kind, np.array(values), tuple("pqrst")),))
    assert rules_of(fit(problem, Settings()))[0] == first_line


def test_a_sum_of_ints_past_32_bits_keeps_its_exact_threshold():
    a, b = 2**30 + np.random.default_rng(0).integers(0, 200, (2, 600))
    problem = labelled(a + b < 2**31 + 203, a=a, b=b)
    brain = parse(print_brain(as_brain(fit(problem, Settings()))))
    assert len(brain.rules) == 2
    assert np.array_equal(decided(brain, problem.features), problem.target)


def test_a_tree_a_thousand_deep_is_one_flat_chain():
    x = np.arange(1200)
    problem = labelled(x % 2, x=x)
    brain = as_brain(fit(problem, Settings("id3")))
    assert len(brain.decide.body[0].branches) == 1200
    assert np.array_equal(decided(brain, problem.features), problem.target)


def test_matches_stop_nesting_long_before_the_limit():
    size = 150
    problem = labelled(
        np.arange(2 * size) < size,
        **{f"c{at}": (np.arange(2 * size) == at).astype(str) for at in range(size)},
    )
    tree = fit(problem, Settings("id3"))
    brain = parse(print_brain(as_brain(tree)))
    random = np.random.default_rng(0)
    features = [
        replace(c, values=random.choice([-1, 0, 1], 900, p=[0.003, 0.994, 0.003])) for c in problem.features
    ]
    assert np.array_equal(decided(brain, features), tree.predict(features, 900))


def test_mixed_leaves_are_kept_apart_and_written_as_choose():
    near = np.arange(2000) < 1000
    labels = np.where(np.arange(2000) % 10 < np.where(near, 9, 6), "hit", "wait")
    assert rules_of(fit(labelled(labels, near=near), Settings())) == ["hit"]
    brain = as_brain(fit(labelled(labels, near=near), Settings(mixed_leaves=True)))
    assert [[option.weight.value for option in choose.options] for choose in brain.chooses] == [
        [90, 10],
        [60, 40],
    ]


def test_a_leaf_says_its_rows_and_is_called_pure_only_if_it_is():
    x = np.arange(2000)
    brain = as_brain(fit(labelled((x >= 1000) | (x == 5), x=x), Settings("cart", max_leaves=2)))
    assert [rule.note for rule in brain.rules] == ["1000 rows, 99%", "1000 rows, 100%"]
    assert all(isinstance(rule, ir.Act) for rule in brain.rules)
