import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import treegen
from tests.learn.trees.problems import as_brain, columns, decided, fits_exactly, from_file, labelled, rules_of
from treegen.language import parse, print_brain
from treegen.learn.trees import Problem, Settings, fit, make_folds


def situations(seed, size):
    random = np.random.default_rng(seed)
    return {
        "health": random.uniform(0, 100, size),
        "distance": random.uniform(0, 40, size),
        "ammo": random.integers(0, 12, size),
        "sees": random.random(size) < 0.5,
        "noise": random.choice(["quiet", "steps", "shot"], size),
        "junk": random.normal(size=size),
    }


def nested(health, distance, ammo, sees, noise, junk):
    rules = [health < 25, sees & (ammo < 3), sees & (distance < 12.5), sees, noise == "quiet"]
    return np.select(rules, ["flee", "reload", "attack", "chase", "patrol"], "search")


def listed(health, distance, ammo, sees, noise, junk):
    rules = [(health < 30) & (distance < 5), sees & (ammo > 0) & (distance < 15), health < 60, ammo < 3]
    return np.select(rules, ["flee", "attack", "heal", "reload"], "patrol")


def recorded(brain, seed, size):
    log, random = situations(seed, size), np.random.default_rng(seed + 100)
    actions = brain(**log)
    return labelled(
        np.where(random.random(size) < 0.05, random.choice(np.unique(actions), size), actions), **log
    )


@pytest.mark.parametrize(("seed", "size"), [(0, 3000), (1, 3000), (2, 60_000)])
def test_a_brain_is_recovered_from_scrambled_play(seed, size):
    assert rules_of(fit(recorded(nested, seed, size), Settings())) == [
        "if health < 25: flee",
        "elif not sees:",
        "    if noise == quiet: patrol",
        "    else: search",
        "elif ammo < 3: reload",
        "elif distance < 12.5: attack",
        "else: chase",
    ]


@pytest.mark.parametrize("seed", range(2))
def test_a_priority_list_is_recovered_without_repeating_itself(seed):
    tree = fit(recorded(listed, seed, 6000), Settings())
    brain, fresh = parse(print_brain(as_brain(tree))), situations(9, 20_000)
    assert len(brain.rules) == 5
    assert np.mean(np.array(tree.classes)[decided(brain, columns(**fresh))] == listed(**fresh)) > 0.997
    fresh["health"][::3] = fresh["distance"][::4] = np.nan
    assert np.array_equal(decided(brain, columns(**fresh)), tree.predict(columns(**fresh), 20_000))
    assert tree.importances()[-1] == 0 < tree.importances()[:4].min()


@pytest.mark.parametrize("seed", range(3))
def test_a_comparison_that_decides_few_rows_is_found(seed):
    def outmatched(health, junk, distance, ammo, **_):
        return np.select([(health < junk) & (distance < 5), health < 60, ammo < 3], ["a", "b", "c"], "d")

    log, random = situations(seed, 2000), np.random.default_rng(seed)
    log["junk"] = random.permutation(log["health"])
    actions = np.where(random.random(2000) < 0.05, random.choice(list("abcd"), 2000), outmatched(**log))
    assert "health < junk" in "\n".join(rules_of(fit(labelled(actions, **log), Settings())))


def test_a_steep_sum_among_other_rules_is_fitted_exactly():
    a, b, c, d, e = np.random.default_rng(0).normal(size=(5, 6000))
    lean, lift = a + 2 * b - 4 * c, d + e
    actions = np.select([lift > np.abs(lean), lean > 0.5, lean < -0.5], ["up", "left", "right"], "rest")
    values = {"a": a, "b": b, "c": c, "d": d, "e": e}
    tree = fit(labelled(actions, **values), Settings(max_leaves=8))
    assert np.mean(np.array(tree.classes)[tree.predict(columns(**values), 6000)] == actions) > 0.98


def test_with_a_limit_on_leaves_each_has_one_comparison():
    brain = as_brain(fit(recorded(listed, 0, 3000), Settings(max_leaves=16)), optional=False)
    assert print_brain(brain).count("if ") == len(brain.rules) - 1


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (lambda a, b, i, j: a < b, {"if a < b: True", "if a >= b: False"}),
        (lambda a, b, i, j: a - b < 30, {"if a - b >= 30: False"}),
        (lambda a, b, i, j: a + b < 50, {"if a + b < 50: True"}),
        (lambda a, b, i, j: i == j, {"if i == j: True"}),
    ],
)
def test_two_inputs_are_compared(rule, expected):
    random = np.random.default_rng(0)
    values = dict(
        zip("abij", [*random.uniform(0, 100, (2, 800)), *random.integers(0, 6, (2, 800))], strict=True)
    )
    first, _ = rules_of(fit(labelled(rule(**values), **values), Settings()))
    assert first in expected


def test_the_restaurant_is_learned_exactly_and_without_coincidences(examples):
    problem = from_file(examples / "restaurant.csv")
    tree = fit(problem, Settings())
    assert fits_exactly(tree, problem)
    assert len(tree.leaves) <= 6
    assert all(not node.question.term.others for node in tree.root.walk() if node.question)


@pytest.mark.parametrize("bits", [2, 3, 5])
@pytest.mark.parametrize("rule", [lambda ones, bits: ones % 2, lambda ones, bits: 2 * ones > bits])
def test_a_truth_table_is_learned_exactly(bits, rule):
    table = np.array(list(product([False, True], repeat=bits)))
    problem = labelled(rule(table.sum(axis=1), bits), **{f"b{at}": table[:, at] for at in range(bits)})
    assert fits_exactly(fit(problem, Settings()), problem)


def test_the_search_finds_what_greed_misses():
    values = dict(zip("abcdef", np.random.default_rng(0).uniform(0, 10, (6, 1500)), strict=True))
    problem = labelled((values["b"] < 5) ^ (values["e"] < 5), **values)
    assert not fits_exactly(fit(problem, Settings("cart", max_leaves=4)), problem)
    assert fits_exactly(fit(problem, Settings(max_leaves=4)), problem)


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_next_to_no_rules(seed):
    labels = np.random.default_rng(seed + 50).random(1000) < 0.4
    assert len(fit(labelled(labels, **situations(seed, 1000)), Settings()).leaves) <= 2


def test_numbers_are_learned_with_round_thresholds_and_values():
    log = situations(0, 3000)
    target = np.select([log["health"] < 25, log["distance"] < 10], [-2, 7.5], 3)
    noise = np.random.default_rng(1).normal(size=3000) / 4
    tree = fit(Problem(columns(**log), target + noise), Settings())
    assert {node.question.value for node in tree.root.walk() if node.question} == {25, 10}
    values = sorted(leaf.value for leaf in tree.leaves)
    assert values == pytest.approx([-2, 3, 7.5], abs=0.03)
    assert values == pytest.approx(np.round(values, 3), abs=1e-6)


def test_an_outlier_gets_no_leaf_of_its_own():
    log, random = situations(0, 1000), np.random.default_rng(1)
    target = 3 * log["sees"] + random.normal(size=1000)
    target[log["junk"].argmax()] += 12
    assert min(leaf.count for leaf in fit(Problem(columns(**log), target), Settings()).leaves) >= 5


def test_a_bool_is_asked_in_place_of_the_threshold_behind_it():
    log = situations(0, 3000)
    problem = recorded(nested, 0, 3000)
    problem = replace(problem, features=columns(hurt=log["health"] < 25, **log))
    assert rules_of(fit(problem, Settings()))[0] == "if hurt: flee"


def test_near_copies_within_groups_do_not_pass_for_a_pattern():
    random = np.random.default_rng(0)
    match = random.permutation(1800) // 30
    features = columns(x=random.random(60)[match] + random.normal(size=1800) / 1e4)
    target = (random.random(60) < 0.3)[match].astype(int)
    assert len(fit(Problem(features, target, ("a", "b")), Settings()).leaves) > 10
    assert len(fit(Problem(features, target, ("a", "b"), groups=match), Settings()).leaves) <= 3


def test_folds_hold_each_row_out_once_with_groups_whole_or_classes_spread():
    labels, groups = np.arange(100) < 10, np.arange(100) // 7
    folds = make_folds(labelled(labels), 5)
    assert [labels[held].sum() for _, held in folds] == [2] * 5
    grouped = make_folds(Problem((), labels, groups=groups), 5)
    assert not any(set(groups[train]) & set(groups[held]) for train, held in grouped)
    for each in (folds, grouped):
        assert sorted(np.concatenate([held for _, held in each])) == list(range(100))
    assert make_folds(Problem((), labels, groups=groups * 0), 5) == []


@pytest.mark.parametrize("seed", range(6))
def test_a_threshold_is_still_round_where_the_roundest_would_starve_a_leaf(seed):
    random = np.random.default_rng(seed)
    x = random.permutation(20_000)[:300] / 1000
    y = np.sin(x / 2) + random.normal(size=300) / 2
    brain = treegen.train({"x": x, "y": y}, target="y", keep="x", min_samples_leaf=40, max_leaves=7)
    assert brain.leaves > 2
    assert not re.search(r"x [<>]=? \d+\.\d{4}", brain.to_source())
