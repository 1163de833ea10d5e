"""Learning `current`, `elapsed` and `since`, judged by replay."""

import numpy as np
import pytest

import treegen
from benchmarks.guard import GUARD, recorded
from treegen.api.recording import recorded_memories
from treegen.batch import replay
from treegen.learn.timelines import Timeline
from treegen.tables import read_table


def agreement(brain, log):
    return np.mean(brain.predict(log) == log["act"])


def test_hysteresis_and_a_cooldown_are_recovered():
    brain = treegen.train(recorded(0), "act", memory=True)
    assert brain.leaves <= 8
    assert agreement(brain, recorded(1)) > 0.995
    assert "since(throw)" in brain.to_source() and "current" in brain.to_source()


@pytest.mark.filterwarnings("ignore:.*no rule decides")
def test_without_the_flag_the_report_says_that_it_would_help():
    log = recorded(0, runs=5)
    brain = treegen.train(log, "act", report=True, max_leaves=8)
    assert not brain.ir.has_memory
    assert "--memory would help" in brain.summary
    log["act"] = np.where(
        np.random.default_rng(0).random(2000) < 0.1, "c", np.where(log["health"] < 30, "a", "b")
    )
    assert "--memory" not in treegen.train(log, "act", report=True).summary
    assert not treegen.train(log, "act", memory=True).ir.has_memory


@pytest.mark.filterwarnings("ignore:.*no rule decides")
def test_noisy_sensors_do_not_teach_it_to_repeat_itself():
    log, fresh = recorded(0, runs=20, noise=0.15), recorded(1, runs=30, noise=0.15)
    brain = treegen.train(log, "act", memory=True, report=True, algorithm="cart", max_leaves=12)
    assert (
        agreement(brain, fresh)
        >= agreement(treegen.train(log, "act", algorithm="cart", max_leaves=12), fresh) - 0.01
    )
    assert brain.report["held_out"]["scores"]["accuracy"] == pytest.approx(agreement(brain, fresh), abs=0.06)
    assert brain.report["training"]["accuracy"] == pytest.approx(agreement(brain, log))


@pytest.mark.parametrize("word", ["elapsed", "since(a)", "since(b)"])
def test_the_columns_are_what_a_brain_would_remember(word):
    random = np.random.default_rng(0)
    log = {"x": random.random(300) < 0.2, "_run": random.integers(0, 4, 300), "_dt": random.random(300)}
    saved = ['{"current": "b", "elapsed": 2, "since_a": 7, "since_b": 0}', '{"since_a": null}', "{}"]
    log["_memory"] = [""] * 300
    for at, row in enumerate((0, 50, 100, 150, 200)):
        log["_memory"][row] = saved[at % 3]
    told = treegen.parse(
        "brain B\ninput x: bool\naction a(t: float), b(t: float)\n"
        f"decide:\n    if x: b(t: {word})\n    a(t: {word})"
    ).ir
    table = read_table(log)
    memories = recorded_memories(table)
    wanted = replay(told, {"x": log["x"] * 1.0}, 300, table.runs, table.dt, memories=memories).arguments["t"]
    columns = Timeline(table, np.arange(300), ("a", "b"), memories).columns(log["x"].astype(int))
    assert {each.name: each.values for each in columns}[word] == pytest.approx(wanted, rel=1e-6)


def test_a_memory_in_every_row_does_not_hand_the_replay_the_recorded_actions():
    act = np.random.default_rng(0).choice(["a", "b"], 60).repeat(20)
    log = {"x": np.random.default_rng(1).random(1200), "_run": np.arange(6).repeat(200), "act": act}
    log["_memory"] = [f'{{"current": "{each}"}}' for each in np.roll(act, 1)]
    with pytest.warns(UserWarning):
        brain = treegen.train(log, "act", memory=True, report=True, algorithm="cart", max_leaves=4)
    assert brain.report["held_out"]["scores"]["accuracy"] < 0.75


def test_a_policy_has_its_own_memory():
    first, second = GUARD.policy(), GUARD.policy()
    assert [first([90, 5], dt) for dt in (0, 1, 1, 1)] == ["throw", "attack", "attack", "throw"]
    assert second({"distance": 5, "health": 90}) == "throw"


def test_what_the_table_lacks_is_said(train):
    log = {"x": [0, 1, 1, 2, 1, 1] * 20, "act": list("aaabbb") * 20}
    result = train(log, "--memory")
    assert "no _dt column" in result.stderr and "Held-out accuracy 100.0%" in result.stderr
    assert "for a target of numbers" in train(log, "--memory", "--task", "regress", status=2).stderr
