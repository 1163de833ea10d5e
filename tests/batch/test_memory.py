import numpy as np
import pytest

from treegen.batch import replay
from treegen.language import parse


def timeline(rules, xs, dt=1.0, seed=0):
    brain = parse(f"brain B\ninput x: float\naction a, b, go(speed: float)\ndecide:\n{rules}")
    size = len(xs)
    return replay(
        brain, {"x": np.array(xs, float)}, size, np.zeros(size, int), np.broadcast_to(dt, size), seed
    )


def test_elapsed_is_zero_at_first_and_restarts_only_on_a_change():
    made = timeline(" if x > 0: a\n go(speed: elapsed)", [0, 0, 0, 1, 0, 0], [5, 1, 2, 1, 4, 8])
    assert list(made.arguments["speed"]) == [0, 1, 3, 0, 4, 8]


def test_a_negative_or_unknown_dt_is_zero():
    assert list(timeline(" go(speed: elapsed)", [0] * 4, [0, 1, -5, np.nan]).arguments["speed"]) == [
        0,
        1,
        1,
        1,
    ]


def test_keep_repeats_the_arguments_and_does_not_restart_since():
    made = timeline(" if x == 0: keep\n go(speed: min(since(go), 99))", [0, 0, 0, 1, 0])
    assert list(made.rule) == [2, 1, 1, 2, 1]
    assert list(made.action) == [2] * 5
    assert list(made.arguments["speed"]) == [99, 99, 99, 3, 3]


def test_timers_are_right_after_a_thousand_hours():
    made = timeline(" go(speed: elapsed - 3600000)", [0] * 4, [0, 3_600_000, 1 / 64, 1 / 64])
    assert list(made.arguments["speed"][2:]) == [1 / 64, 2 / 64]


def fractions(seed, count):
    """The documented generator, in plain integers."""
    for step in range(1, count + 1):
        bits = (seed + step * 0x9E3779B9) % 2**32
        bits = (bits ^ bits >> 16) * 0x85EBCA6B % 2**32
        bits = (bits ^ bits >> 13) * 0xC2B2AE35 % 2**32
        yield (bits ^ bits >> 16) / 2**32


@pytest.mark.parametrize(
    ("header", "held_for"), [("choose every 0", 1), ("choose every 4", 4), ("choose", 200)]
)
def test_choose_draws_the_documented_numbers_at_its_period(header, held_for):
    made = timeline(f" {header}:\n  3: a\n  1: b", [0] * 200, seed=7)
    picks = [int(fraction >= 0.75) for fraction in fractions(7, 200 // held_for)]
    assert list(made.action) == list(np.repeat(picks, held_for))


def test_choose_draws_again_after_a_decision_that_did_not_reach_it():
    made = timeline(" if x > 0: go(speed: 0)\n choose:\n  1: a\n  1: b", [0, 0, 1] * 30)
    picks = [int(fraction >= 0.5) for fraction in fractions(0, 30)]
    assert list(made.action[0::3]) == list(made.action[1::3]) == picks


def test_a_loaded_memory_replaces_that_of_its_run_by_name():
    brain = parse("brain B\nstate n: int = 0 next n + 1\nreturns float\ndecide: return n\n")
    memories = {2: {"seed": 1, "elapsed": 0, "n": 50, "gone": 3}}
    made = replay(brain, {}, 5, np.array([0, 1, 0, 1, 0]), memories=memories)
    assert made.value.tolist() == [0, 0, 50, 1, 51]
