"""Lists, states, arguments and chance in the agent, by the compiled rules and by behaviour JSON."""

import csv
import json

import pytest

from treegen.language import parse
from treegen.targets.json import to_json


@pytest.fixture
def behaviour(examples, tmp_path):
    """The healer's JSON, after some replacements in its rules."""

    def build(**edits):
        rules = (examples / "healer.tgen").read_text("utf-8")
        for old, new in edits.values():
            assert old in rules
            rules = rules.replace(old, new)
        (tmp_path / "healer.json").write_text(to_json(parse(rules)), "utf-8")
        return tmp_path / "healer.json"

    return build


def test_a_new_target_is_a_new_decision_of_the_same_action(play):
    assert play("Retargeting") == ["action Heal", "target 7", "target 8"]


def test_each_life_draws_anew_and_follows_from_the_seed(play, behaviour):
    lives = play("Living", "compiled")
    assert len(set(lives)) == 3
    assert play("Living", behaviour()) == lives


@pytest.mark.parametrize("by_json", [False, True])
def test_the_game_and_the_inspector_see_the_states(play, behaviour, by_json):
    json = behaviour(reordered=("Bark: none, medic", "Bark: medic, none")) if by_json else "compiled"
    lines = play("Drinking", json)
    assert lines[:5] == ["True 2", "True 1", "True 0", "False 0", "Medic"]
    assert lines[5:8] == ["State: potions = 0", "State: panic = 0.0", "State: bark = medic"]


def test_a_new_npc_starts_with_the_states_of_its_json(play, behaviour):
    assert play("Drinking", behaviour(more=("0..3 = 3", "0..9 = 9")))[0] == "True 8"


def test_memory_outlives_an_edit_and_what_cannot_is_named(play, behaviour):
    assert play("Editing", behaviour(renamed=("panic", "fear"))) == [
        "log: With the new rules, these start fresh: fear",
        "log: With the new rules, these start fresh: panic",
        "0 2",
        "1 panic",
    ]


def test_lists_allocate_nothing(play, behaviour):
    assert play("AllocatingWithLists", behaviour()) == ["0"]


def test_a_recording_replays_exactly(game, toolchain, cli, behaviour, examples, tmp_path):
    toolchain.run(game, arguments=["RecordingAParty", tmp_path, behaviour()])
    (path,) = (tmp_path / "Recordings").iterdir()
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert len(rows) == 200
    assert [row["_run"] for row in rows[-2:]] == ["3: Mira the healer", "2: Mira the healer"]
    assert 3 < sum(bool(row["_memory"]) for row in rows) <= 7
    tuned = {"heal_below": 0.05, "piety": 40}
    assert [json.loads(row["_params"]) for row in rows if row["_params"]] == [{}, {}, tuned, tuned]
    assert all(bool(row["action.target"]) == (row["action"] in ("heal", "attack")) for row in rows)

    result = cli("predict", examples / "healer.tgen", path)
    replayed = list(csv.DictReader(result.stdout.splitlines()))
    assert len({row["action"] for row in rows}) >= 5
    assert [row["action"] for row in replayed] == [row["action"] for row in rows]
