"""`treegen.imitate` and `brain.policy()`, on a game that needs no library."""

import pickle
from enum import Enum

import numpy as np
import pytest

import treegen

QUICK = {"rounds": 2, "episodes": 3, "max_leaves": 6, "progress": lambda stage, share: None}
Push = Enum("Push", {"LEFT": -1, "RIGHT": 1})


class Balance:
    """A stick that falls unless it is pushed back. It reuses its observation, as some games do."""

    def __init__(self, force=float, length=100):
        self.force, self.length, self.seeds = force, length, []

    def reset(self, seed):
        self.seeds.append(seed)
        self.state, self.steps = np.random.default_rng(seed).uniform(-0.3, 0.3, 2), 0
        return self.state, {}

    def step(self, action):
        self.state[1] += 0.1 * (self.state[0] + self.force(action))
        self.state[0] += 0.1 * self.state[1]
        self.steps += 1
        return self.state, 1 - abs(self.state[0]), abs(self.state[0]) > 1, self.steps == self.length, {}


def lean(state):
    return 3 * state[0] + state[1]


@pytest.mark.parametrize(
    ("expert", "force"),
    [
        (lambda state: -1 if lean(state) > 0 else 1, float),
        (lambda state: "a" if lean(state) > 0 else "A", {"a": -1, "A": 1}.get),
        (lambda state: Push.LEFT if lean(state) > 0 else Push.RIGHT, lambda push: push.value),
        (lambda state: -float(lean(state)), float),
        (lambda state: np.array([-lean(state)], np.float32), lambda action: action[0]),
        (lambda state: np.array([[-3 * state[0], -state[1]]]), lambda action: action[0].sum()),
    ],
)
def test_the_brain_plays_and_answers_as_the_expert_does(expert, force):
    env = Balance(force)
    brain = treegen.imitate(env, expert, ["angle", "spin"], **QUICK)
    assert brain.report["mean_return"] > 0.97 * brain.report["expert_return"] > 80
    assert [each.name for each in brain.ir.inputs] == ["angle", "spin"]
    state = np.array([0.1, 0.05])
    given, wanted = (
        pickle.loads(pickle.dumps(brain)).policy()(state) if force is float else brain.policy()(state),
        expert(state),
    )
    assert type(given) is type(wanted)
    assert given == (pytest.approx(wanted, abs=0.01) if isinstance(wanted, float | np.ndarray) else wanted)
    assert getattr(given, "dtype", None) == getattr(wanted, "dtype", None)


def test_the_best_round_is_kept_when_later_ones_are_worse():
    stages = []

    def tiring(state):
        is_tired = any(stage.startswith("round 2") for stage in stages)
        return -1 if (lean(state) > 0) != is_tired else 1

    env = Balance()
    brain = treegen.imitate(
        env, tiring, rounds=6, episodes=3, max_leaves=2, progress=lambda stage, _: stages.append(stage)
    )
    assert brain.report["kept"] <= 3
    assert brain.report["mean_return"] > 80 > brain.report["rounds"][-1]["mean_return"]
    assert env.seeds[-1] not in env.seeds[:-12]


def test_the_seed_fixes_the_brain():
    first, second = (
        treegen.imitate(Balance(), lambda state: -lean(state), seed=3, **QUICK) for _ in range(2)
    )
    assert first.summary == second.summary and first.to_source() == second.to_source()


def test_an_episode_that_never_ends_is_stopped():
    with pytest.warns(UserWarning, match="did not end in 150 steps"):
        treegen.imitate(Balance(length=None), lambda state: -lean(state), max_steps=150, **QUICK)


@pytest.mark.parametrize(
    ("expert", "options", "said"),
    [
        (lambda state: None, {}, "the expert returned None"),
        (lambda state: np.nan, {}, "a finite number"),
        (lambda state: {"push": 1}, {}, "must return a label"),
        (lambda state: (np.zeros(2), None), {}, "must hold finite numbers"),
        (lambda state: np.zeros(1 + (state[0] > 0)), {}, "but its first action had the shape"),
        (lambda state: 0, {"names": ["angle"]}, "2 values for the 1 names"),
        (lambda state: 0, {"names": ["x", "x"]}, "must be different"),
        (lambda state: 0, {"rounds": 0}, "rounds must be"),
    ],
)
def test_mistakes_are_named(expert, options, said):
    with pytest.raises(treegen.TreegenError, match=said):
        treegen.imitate(Balance(np.sum), expert, **(QUICK | options))


def test_an_action_that_does_not_fit_the_action_space_is_refused():
    env = Balance()
    env.action_space = type("Box", (), {"shape": (2,)})
    with pytest.raises(treegen.TreegenError, match=r"action space has the shape \(2,\)"):
        treegen.imitate(env, lambda state: np.zeros(3), **QUICK)


def test_an_observation_of_the_wrong_length_is_refused():
    act = treegen.train({"x": [1, 9] * 4, "act": [3, 7] * 4}, "act").policy()
    assert (act([1]), act(np.float32(9))) == (3, 7)
    with pytest.raises(treegen.TreegenError, match="2 values for 1 input"):
        act([1, 2])
