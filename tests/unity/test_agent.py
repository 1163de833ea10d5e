import json

import pytest

from tests.unity.kits import SAMPLES
from treegen.language import parse
from treegen.targets.json import to_json

RULES = (SAMPLES / "scout.tgen").read_text("utf-8")


def test_it_decides_at_the_chosen_rate_and_loses_no_time(play):
    for line, rate in zip(play("Rates"), [64, 4, 10, 64], strict=True):
        decisions, elapsed = map(float, line.split())
        assert decisions == pytest.approx(10 * rate, abs=1)
        assert 10 - 1 / rate - 2 / 64 <= elapsed <= 10


def test_events_tuning_and_the_inspector(play):
    assert play("Inspecting") == [
        "now patrol",
        "now =flee",
        "now patrol",
        "Last decisions: by the compiled rules",
        "[None] 1.52 s  patrol  x16  (rule 4, scout.tgen:26)",
        "0.77 s  =flee  x48  (rule 2, scout.tgen:24)",
        "0.52 s  =flee  x16  (rule 1, scout.tgen:23)",
        "0.02 s  patrol  x32  (rule 4, scout.tgen:26)",
    ]


def test_a_paused_game_decides_nothing(play):
    assert play("Pausing") == ["now patrol", "resumed", "now =flee"]


@pytest.mark.parametrize("how", ["restart", "new play"])
@pytest.mark.parametrize("by_json", [False, True])
def test_a_new_life_or_play_forgets_the_last_and_keeps_the_behaviour(play, tmp_path, how, by_json):
    (tmp_path / "scout.json").write_text(to_json(parse(RULES, "scout.tgen")), "utf-8")
    assert play("StartingAfresh", how, tmp_path / "scout.json" if by_json else "compiled") == [
        "now =flee",
        "rule 0",
        "now patrol",
        f"0.02 s  patrol  x1  (rule 4, scout.tgen:26)|JSON {by_json}",
    ]


def test_params_have_sliders_and_tooltips(play):
    assert play("Sliders") == [
        "FleeBelow=25 0..100 Runs away below this.",
        'Says "help" & <hides>.',
        "Reset_=2 1..5",
        "Avoids=雪 ..",
    ]


def test_reloading_keeps_memory_and_outlives_bad_files(play, tmp_path):
    timid = to_json(parse(RULES.replace("= 25", "= 75").replace("elapsed < 1", "elapsed < 100")))

    files = {
        "a": timid,
        "b version": json.dumps(json.loads(timid) | {"version": 3}),
        "c inputs": to_json(parse(RULES.replace("ammo", "arrows"))),
        "d edited": timid.replace("75", "76"),
        "f cut short": timid[:-40],
        "g": to_json(parse(RULES.replace("elapsed < 1", "elapsed < 100"))),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    start, first, *refusals, mended, compiled = "\n".join(play("Reloading", tmp_path)).split("\n> ")
    assert (start, first) == ("now patrol", "a\nnow =flee\n=flee by rule 1")
    for refusal, cause in zip(refusals, ["version", "'arrows: int?'", "changed or damaged", ""], strict=True):
        _, message, decision = refusal.splitlines()
        assert message.startswith("error: scout was refused, so the old behaviour stays: ")
        assert cause in message
        assert decision == "=flee by rule 1"
    assert (mended, compiled) == ("g\n=flee by rule 2", "none")


def test_neither_deciding_nor_learning_allocates(play, tmp_path):
    (tmp_path / "scout.json").write_text(to_json(parse(RULES)), "utf-8")
    assert play("Allocating", tmp_path / "scout.json") == ["0"]
