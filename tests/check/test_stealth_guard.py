import re

import numpy as np
import pytest

from treegen.batch import replay
from treegen.project.loading import load_ir

FRAMES = 600  # a minute, at ten decisions a second
IN_A_FIGHT = {"health": 100, "light": 1, "exposure": 1, "ammo": 30, "distance": 5, "alarm_ringing": 1}


@pytest.fixture
def guard(examples):
    return examples / "stealth" / "guard.tgen"


def changes_of_action(brain, name, threshold, jitter, **others):
    starting = {each.name: brain.starting_value(each) for each in brain.inputs}
    columns = {key: np.full(FRAMES, value, float) for key, value in (starting | IN_A_FIGHT | others).items()}
    columns[name] = threshold + np.random.default_rng(0).uniform(-jitter, jitter, FRAMES)
    actions = replay(brain, columns, FRAMES, np.zeros(FRAMES, int), np.full(FRAMES, 0.1)).action
    return np.count_nonzero(np.diff(actions))


def without_memory(guard):
    """The guard with each condition on `current` made false."""
    texts = {
        file: re.sub(r"current (== \w+|in \(.*?\))", "false", file.read_text("utf-8"))
        for file in guard.parent.glob("*.tgen")
    }
    return load_ir(guard, texts)


@pytest.mark.parametrize(
    ("name", "start", "stop", "jitter", "others"),
    [
        ("health", 25, 45, 3, {}),
        ("exposure", 0.4, 0.2, 0.05, {}),
        ("light", 0.5, 0.25, 0.05, {"exposure": 0.8}),
        ("distance", 12, 15, 1, {}),
        ("noise_distance", 15, 18, 1, {"exposure": 0, "noise": 1}),
    ],
)
def test_it_does_not_flicker_where_a_bare_tree_does(guard, name, start, stop, jitter, others):
    """An action starts at one threshold and stops at another. It changes once, when the first is crossed."""
    brain = load_ir(guard)
    assert changes_of_action(brain, name, start, jitter, **others) <= 1
    assert changes_of_action(brain, name, np.repeat([start, stop], FRAMES // 2), jitter, **others) <= 2
    assert changes_of_action(without_memory(guard), name, start, jitter, **others) > 200


def test_its_tests_pass_and_its_claims_are_proved(cli, guard):
    tested, checked = cli("test", guard), cli("check", guard, "--timeout", 3600)
    assert (tested.exit_code, checked.exit_code, checked.stderr) == (0, 0, "")
    assert tested.stdout.endswith("passed, reaching every rule.\n")
    assert "warning" not in checked.stdout
    assert "7 claims proved" in checked.stdout
