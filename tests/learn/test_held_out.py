"""The held-out figure and the size are not fooled by rows that are alike."""

import json
import pickle
from itertools import product

import numpy as np
import pytest

import treegen
from tests.learn.trees.problems import fits_exactly, labelled
from treegen.learn.trees import Settings, fit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def held_out(table, **options):
    brain = treegen.train(table, "act", report=True, **options)
    return brain, brain.report["held_out"]["method"], brain.report["held_out"]["scores"]["accuracy"]


def wandering(seed, stretches=300, jitter=0.0):
    """Each situation lasts a dozen frames. Half of the actions follow a rule, and the others are random."""
    random = np.random.default_rng(seed)
    x, y = random.integers(0, 100, (2, stretches))
    act = np.where(random.random(stretches) < 0.5, x // 50, random.integers(0, 4, stretches))
    frames = np.arange(stretches).repeat(12)
    return {"x": x[frames] + random.normal(size=len(frames)) * jitter, "y": y[frames], "act": act[frames]}


@pytest.mark.parametrize("jitter", [0, 0.01])
@pytest.mark.parametrize("algorithm", ["auto", "id3"])
def test_the_figure_on_a_log_is_that_of_fresh_play(jitter, algorithm):
    brain, method, accuracy = held_out(wandering(0, jitter=jitter), algorithm=algorithm)
    fresh = wandering(1, 3000, jitter)
    assert method == "stretches"
    assert accuracy == pytest.approx(np.mean(brain.predict(fresh) == fresh["act"]), abs=0.06)
    assert algorithm == "id3" or brain.leaves <= 4
    assert "stretches of rows" in brain.summary


def test_npcs_that_take_turns_are_found():
    logs = [wandering(seed, 30, 0.01) for seed in range(7)]
    brain, method, accuracy = held_out({name: np.ravel([log[name] for log in logs], "F") for name in logs[0]})
    assert (method, brain.leaves <= 4, accuracy < 0.75) == ("stretches", True, True)


def test_scattered_copies_stay_together():
    order = np.random.default_rng(0).permutation(3600)
    brain, method, accuracy = held_out({name: column[order] for name, column in wandering(0).items()})
    assert (method, brain.leaves <= 4, accuracy < 0.7) == ("copies", True, True)


def test_situations_that_recur_by_chance_are_no_copies():
    random = np.random.default_rng(0)
    x, y = random.integers(0, 5, (2, 600))
    assert held_out({"x": x, "y": y, "act": random.integers(0, 3, (5, 5))[x, y]})[1:] == ("rows", 1)


def test_a_table_sorted_by_label_comes_out_right():
    act = np.arange(300) // 60
    x, y = np.random.default_rng(0).random((2, 300))
    brain, _, accuracy = held_out({"x": act + x * 0.8, "y": y, "act": act})
    assert (brain.leaves, accuracy > 0.97) == (5, True)


@pytest.mark.parametrize("copies", [1, 4])
def test_a_complete_table_in_order_comes_out_right(copies):
    a, b, c = np.array(list(product(range(5), range(6), range(4)))).repeat(copies, axis=0).T
    act = np.where(a == 4, 2, (b > 2) & (c > 0))
    brain, method, accuracy = held_out({"a": a, "b": b, "c": c, "act": act})
    assert (method, brain.report["training"]["accuracy"], accuracy > 0.95) == ("rows", 1, True)


def test_the_size_does_not_depend_on_the_seed():
    random = np.random.default_rng(0)
    x = random.normal(size=(4, 500))[:, random.integers(0, 500, 700)]
    table = {"a": x[0], "b": x[1], "c": x[2], "act": np.digitize(x[0] + x[3], [-1, 0, 1])}
    [size] = {treegen.train(table, "act", seed=seed).leaves for seed in range(3)}
    assert 2 <= size <= 12


def test_a_large_tree_is_also_scored_at_smaller_sizes():
    x = np.random.default_rng(0).integers(0, 100, 3000)
    brain = treegen.train({"x": x, "act": x * 7 % 100 // 5}, "act", algorithm="id3", report=True)
    by_leaves = brain.report["held_out"]["by_leaves"]
    assert list(by_leaves) == [8, 16, 32, 64]
    assert sorted(by_leaves.values()) == list(by_leaves.values())
    assert by_leaves[64] == pytest.approx(0.65, abs=0.05)
    assert "% at 64" in brain.summary


def test_an_action_that_no_rule_decides_is_named_with_a_way_out(train):
    columns = {"gap": np.arange(180) % 60 + 0.5, "act": ["none"] * 180}
    columns["act"][0] = columns["act"][1] = columns["act"][60] = "jump"
    assert "--balanced" in train(columns, "--min-samples-leaf", 10).stderr
    assert "no rule decides" not in train(columns, "--balanced").stderr


def test_the_matrix_says_why_it_shows_an_action_that_the_rules_lack(train):
    columns = {"x": np.arange(20) % 2, "act": list("ab") * 10}
    flags = ("--algorithm", "cart", "--max-leaves", 1, "--folds", 3)
    report = json.loads(train(columns, *flags, "--format", "json").stdout)
    assert report["never_decided"] == ["a"]
    assert report["held_out"]["scores"]["precision"]["a"] is not None
    assert "The written rules never decide a." in train(columns, *flags).stderr


def test_other_processes_give_the_same_figure(train):
    log = {name: column[:1200] for name, column in wandering(0, jitter=0.01).items()}
    assert (
        json.loads(train(log, "--format", "json").stdout)["held_out"]["scores"]["accuracy"]
        == held_out(log)[2]
    )


def test_a_very_deep_tree_can_be_sent_between_processes():
    problem = labelled(np.arange(600) % 2, x=np.arange(600))
    assert fits_exactly(pickle.loads(pickle.dumps(fit(problem, Settings("id3")))), problem)
