from dataclasses import replace

import numpy as np
import pytest

from tests.learn.trees.problems import (
    as_brain,
    columns,
    fits_exactly,
    from_file,
    labelled,
    random_features,
    random_problem,
    rules_of,
)
from tests.learn.trees.slow_learner import SlowLearner
from treegen.learn.trees import Problem, Settings, fit
from treegen.learn.trees.splitter import EXACT_ROWS
from treegen.tables.table import Column

ALGORITHMS = ("id3", "c45", "cart", "auto")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(("classes", "criterion"), [(2, "gini"), (5, "gini"), (3, "entropy"), (0, None)])
def test_the_fast_learner_grows_the_tree_that_the_slow_one_does(seed, classes, criterion):
    problem = random_problem(seed, 70, classes)
    limits = [
        {"max_leaves": 9},
        {"max_depth": 4, "min_samples_leaf": 3},
        {"max_leaves": 70},
        {"max_leaves": 12, "min_samples_split": 9},
    ]
    settings = Settings("cart", criterion, **limits[seed // 3])
    tree, slow = fit(problem, settings), SlowLearner(problem, settings)
    fresh = random_features(np.random.default_rng(99), 400, 0.2)
    assert len(tree.leaves) == slow.root.leaves()
    assert tree.predict(fresh, 400) == pytest.approx(slow.predict(fresh, 400), abs=1e-5)


@pytest.mark.parametrize("classes", [0, 2, 5])
@pytest.mark.parametrize("seed", range(3))
def test_bins_give_a_tree_about_as_good_as_trying_every_threshold(seed, classes, monkeypatch):
    problem = random_problem(seed, 3000, classes)

    def impurity():
        return sum(
            leaf.weight * leaf.impurity for leaf in fit(problem, Settings("cart", max_leaves=12)).leaves
        )

    exact = impurity()
    monkeypatch.setattr("treegen.learn.trees.splitter.EXACT_ROWS", 0)
    assert impurity() == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize("criterion", ["entropy", "gini"])
def test_the_restaurant_is_the_textbook_tree(examples, criterion):
    tree = fit(from_file(examples / "restaurant.csv"), Settings("id3", criterion, max_leaves=8))
    assert rules_of(tree) == [
        "match Patrons:",
        "    Full:",
        "        match Hungry:",
        "            Yes:",
        "                match Type:",
        "                    Burger: Yes",
        "                    Italian: No",
        "                    Thai:",
        "                        match Friday:",
        "                            No: No",
        "                            Yes: Yes",
        "                    French: Yes",
        "            No: No",
        "    None: No",
        "    Some: Yes",
    ]
    assert len(as_brain(tree).rules) == 8


def test_the_trace_has_the_textbook_figures(examples):
    steps = []
    fit(from_file(examples / "restaurant.csv"), Settings("id3"), trace=steps.append)
    assert steps[0].candidates[4].score == pytest.approx(0.541, abs=5e-4)
    steps = []
    settings = Settings("id3", "gini", label_bins=(-1, -0.5, 0, 0.5, 1))
    tree = fit(from_file(examples / "creature.csv", numeric=True), settings, trace=steps.append)
    assert [step.impurity for step in steps] == pytest.approx([52 / 81, 12 / 25])
    assert [each.impurity for each in steps[0].candidates] == pytest.approx([4 / 15, 17 / 54, 5 / 9])
    assert [leaf.value for leaf in tree.leaves] == pytest.approx([-1, 0.1, -0.3, 0.4, 0, -4 / 9])


def test_gain_ratio_passes_over_a_column_that_names_each_row():
    labels = np.arange(40) // 20
    noisy = np.where(np.arange(40) == 0, 1, labels).astype(str)
    problem = labelled(labels, name=np.arange(40).astype(str), noisy=noisy, junk=np.arange(40) % 2)
    assert fit(problem, Settings("id3")).root.question.term.feature == 0
    assert fit(problem, Settings("c45")).root.question.term.feature == 1


@pytest.mark.parametrize("algorithm", ["c45", "cart", "auto"])
@pytest.mark.parametrize("numeric", [False, True])
def test_pruning_takes_away_what_noise_grew(algorithm, numeric):
    random = np.random.default_rng(0)
    x, junk = random.random((2, 600))
    problem = labelled((x > 0.5) ^ (random.random(600) < 0.05), x=x, junk=junk)
    if numeric:
        problem = Problem(problem.features, (x > 0.5) + random.normal(size=600) / 4)
    assert len(fit(problem, Settings("id3")).leaves) > 30
    assert 2 <= len(fit(problem, Settings(algorithm)).leaves) <= 6


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("size", [40, EXACT_ROWS + 40])
@pytest.mark.parametrize("low", [0.3, 1e-45, -3e38, 16777216, -np.inf, 3.4028235e38])
def test_neighbouring_floats_are_told_apart(algorithm, size, low):
    with np.errstate(over="ignore"):
        pair = np.array([low, np.nextafter(np.float32(low), np.float32("inf"))], np.float32)
    problem = labelled(np.arange(size) % 2, x=np.resize(pair, size))
    tree = fit(problem, Settings(algorithm))
    assert fits_exactly(tree, problem)
    assert np.isfinite(tree.root.question.value)


@pytest.mark.parametrize("algorithm", ["cart", "auto"])
@pytest.mark.parametrize("shape", [lambda u: u, lambda u: 1e4 + 50 * u, lambda u: np.exp(60 * u)])
def test_thresholds_inside_one_bin_are_found_exactly(algorithm, shape):
    u, junk = np.random.default_rng(1).random((2, 50_000))
    x = shape(u).astype(np.float32)
    labels = np.searchsorted(shape(np.array([0.3001, 0.3033, 0.3067, 0.9991])).astype(np.float32), x)
    problem = labelled(labels, junk=junk, x=x)
    tree = fit(problem, Settings(algorithm, max_leaves=12))
    assert fits_exactly(tree, problem)
    assert len(tree.leaves) == 5


@pytest.mark.parametrize("dtype", [np.bool_, np.int64, np.float32])
def test_a_value_that_is_rare_in_a_long_table_is_split_off(dtype):
    rare = np.isin(np.arange(60_000), [1, 2, 40_001])
    problem = labelled(rare, junk=np.random.default_rng(0).random(60_000), rare=rare.astype(dtype))
    assert fits_exactly(fit(problem, Settings("cart", max_leaves=2)), problem)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "problem",
    [
        labelled(["b"], x=[1.0]),
        labelled(["b", "b"], x=[1.0, 2.0]),
        labelled(["a", "b"]),
        labelled(["b", "a"] * 30, x=[1.0] * 60, kind=["k"] * 60, gaps=[np.nan] * 60),
        labelled(["a", "b", "a"], np.array([0, 2.5, 0]), x=[1, 2, 3]),
    ],
)
def test_with_nothing_to_learn_the_tree_is_a_leaf_and_a_tie_goes_to_the_last_label(algorithm, problem):
    (leaf,) = fit(problem, Settings(algorithm)).leaves
    assert problem.classes[int(leaf.value)] == "b"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_of_twin_columns_the_first_is_used(algorithm):
    x = np.arange(50.0)
    assert fit(labelled(x > 20, x=x, twin=x), Settings(algorithm)).importances().tolist() == [1, 0]


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_a_weight_is_as_so_many_copies_of_its_row(classes, scale):
    problem = random_problem(2, 300, classes)
    copies = replace(problem.take(np.arange(300).repeat(problem.weights)), weights=None)
    weighted = replace(problem, weights=problem.weights * scale)
    first, second = (fit(each, Settings("cart", max_leaves=10)) for each in (weighted, copies))
    assert first.predict(copies.features, copies.size) == pytest.approx(
        second.predict(copies.features, copies.size)
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_given_cuts_are_the_only_thresholds(algorithm):
    x, y = np.random.default_rng(0).random((2, 300))
    tree = fit(labelled(x > y, x=x, y=y), Settings(algorithm, cuts={0: [0.25, 0.625], 1: [0.375]}))
    used = {(node.question.term.features, node.question.value) for node in tree.root.walk() if node.question}
    assert used and used <= {((0,), 0.25), ((0,), 0.625), ((1,), 0.375)}


def test_a_thousand_categories_are_split_into_sets():
    random = np.random.default_rng(0)
    codes = random.integers(0, 1000, 8000)
    kinds = Column("kind", "category", codes, tuple(map(str, range(1000))))
    problem = Problem(
        (*columns(x=random.random(8000)), kinds), random.integers(0, 2, 1000)[codes], ("a", "b")
    )
    assert fits_exactly(fit(problem, Settings("cart", max_leaves=2)), problem)


def test_threads_change_nothing(monkeypatch):
    problem = random_problem(5, 200_000, 0)
    both = rules_of(fit(problem, Settings("cart", max_leaves=20)))
    monkeypatch.setattr("treegen.learn.trees.threads.THREADS", 1)
    assert rules_of(fit(problem, Settings("cart", max_leaves=20))) == both
