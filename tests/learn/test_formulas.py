"""Formulas in leaves, weighted sums in tests, and learned arguments."""

import re
from pathlib import Path

import numpy as np
import pytest

import treegen


@pytest.fixture
def random():
    return np.random.default_rng(0)


def rules(brain):
    text = brain if isinstance(brain, str) else brain.to_source()
    return [line.split("  #")[0].strip() for line in text.split("decide:\n")[1].strip().splitlines()]


def steering(random, size=1500):
    angle, spin, junk = random.normal(size=(3, size)) * [[0.2], [1], [1]]
    return {"angle": angle, "spin": spin, "junk": junk, "by": np.clip(-10 * angle - 2 * spin, -2, 2)}


def test_a_clamped_formula_is_recovered(random):
    brain = treegen.train(steering(random), "by", report=True)
    assert rules(brain) == ["return clamp(-10 * angle - 2 * spin, -2, 2)"]
    assert brain.report["held_out"]["scores"]["rmse"] < 1e-3
    assert brain.report["importance"]["junk"] == 0 < brain.report["importance"]["angle"]


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_the_textbook_algorithms_keep_their_means(random, algorithm):
    assert "clamp" not in treegen.train(steering(random), "by", algorithm=algorithm, max_leaves=8).to_source()


def test_noisy_rows_give_round_weights_within_the_recorded_range(random):
    x, y = random.uniform(0, 10, (2, 2000))
    table = {"x": x, "y": y, "z": 3 * x - y / 2 + random.normal(size=2000)}
    brain = treegen.train(table, "z")
    assert re.fullmatch(r"return clamp\(3 \* x - 0\.5 \* y, -?[\d.]{1,4}, [\d.]{1,4}\)", *rules(brain))
    low, high = brain.predict({"x": [-1e6, 1e6], "y": [0, 0]})
    assert table["z"].min() <= low < high <= table["z"].max()


def test_each_regime_gets_its_own_formula(random):
    table = steering(random)
    table["by"] = np.where(table["junk"] < 0.5, table["by"], np.clip(table["spin"] + 1, -2, 2))
    assert sorted(line.split(": ")[1] for line in rules(treegen.train(table, "by"))) == [
        "return clamp(-10 * angle - 2 * spin, -2, 2)",
        "return clamp(spin + 1, -2, 2)",
    ]


def test_formulas_do_not_read_flags_or_columns_with_gaps(random):
    x, gappy = random.normal(size=(2, 600))
    flag = random.integers(0, 2, 600)
    table = {"x": x, "gappy": np.where(x > 2, np.nan, gappy), "flag": flag, "y": 5 * x + gappy + flag}
    brain = treegen.train(table, "y", max_leaves=4)
    assert "* x" in brain.to_source()
    assert not re.search(r"clamp\(.*(gappy|flag)", brain.to_source())
    assert np.isfinite(brain.predict(table)).all()


def test_a_weighted_sum_saves_leaves_unless_pairs_are_off(train, random):
    table = steering(random)
    table["act"] = np.where(table["spin"] + 4 * table["angle"] > 0, "left", "right")
    del table["by"]
    assert rules(train(table, "--folds", 0).text)[0] in (
        "if spin + 4 * angle < 0: right",
        "if spin + 4 * angle >= 0: left",
    )
    assert not re.search(r"if .* [-+*] ", train(table, "--folds", 0, "--no-pairs").text)


def test_a_pair_that_wins_little_is_not_used(random):
    a, b, noise = random.normal(size=(3, 1500))
    assert not re.search(
        r"if .* [-+*] ", treegen.train({"a": a, "b": b, "y": a + b / 4 + 2 * noise > 0}, "y").to_source()
    )


def test_a_column_of_zeros_and_ones_is_a_flag(random):
    y, leg = random.uniform(0, 2, 1000), random.integers(0, 2, 1000).astype(float)
    source = treegen.train({"y": y, "leg": leg, "act": y + leg >= 1.5}, "act").to_source()
    assert re.search(r"if leg [=!]= 0", source)
    assert " + " not in source


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_several_targets_are_one_action_with_arguments(random, algorithm):
    table = steering(random)
    table["gas"] = np.where(table["junk"] < 0, 100.5, 300.0)
    brain = treegen.train(table, ["by", "gas"], algorithm=algorithm, max_leaves=12, report=True)
    assert "action act(by: float, gas: float)" in brain.to_source()
    assert [each.name for each in brain.ir.inputs] == ["angle", "spin", "junk"]
    assert brain.leaves == 2 if algorithm == "auto" else brain.leaves == 12
    scores = brain.report["held_out"]["arguments"]
    assert min(scores["by"]["r2"], scores["gas"]["r2"]) > (0.98 if algorithm == "auto" else 0.6)
    assert "Held-out gas: RMSE" in brain.summary
    first = [table[name][0] for name in ("angle", "spin", "junk")]
    assert np.array_equal(brain.policy()(first), brain.predict(table)[0])


@pytest.fixture
def play(random):
    hp, distance = random.uniform(0, 100, (2, 900)).round(1)
    ally, loud = random.integers(0, 50, 900), random.random(900) < 0.5
    act = np.select([hp < 30, distance < 40], ["heal", "chase"], "patrol")
    return {
        "hp": hp,
        "distance": distance,
        "ally": ally,
        "loud": loud,
        "act": act,
        "target": np.where(act == "heal", ally, ""),
        "speed": np.where(act == "chase", distance / 10 + 1, ""),
        "gait": np.where(act == "patrol", np.where(loud, "run", "walk"), ""),
    }


LEARNED = [
    "chase(speed: clamp(0.1 * distance + 1",
    "heal(target: ally)",
    "patrol(gait: run)",
    "patrol(gait: walk)",
]


def test_arguments_are_learned_from_the_columns_of_their_names(train, play):
    Path("schema.tgen").write_text(
        "enum Gait: walk = 3, run = 1\n"
        "input hp: float\ninput distance: float\ninput ally: int\ninput loud: bool\n"
        "action heal(target: int), chase(speed: float, shout: bool), patrol(gait: Gait)\n"
    )
    result = train(play, "--schema", "schema.tgen")
    assert (len(result.brain.rules), all(each in result.text for each in LEARNED)) == (4, True)
    assert "no shout is recorded for chase" in result.stderr
    assert "Held-out gait: accuracy 100.0%" in result.stderr
    assert len(train(play, "--schema", "schema.tgen", "--max-leaves", 3).brain.rules) == 3


def test_further_targets_are_arguments_of_the_actions_that_have_them(train, play):
    flags = [each for name in ("act", "target", "speed", "gait") for each in ("--target", name)]
    result = train(play, *flags)
    assert all(each in result.text for each in (*LEARNED, "heal(target: int)", "patrol(gait: Gait)"))
    assert train(play, *flags).text == result.text
    assert "the arguments of 'patrol' have changed" in train(play, *flags[:-2], "--drop", "gait").stderr


def test_an_int_argument_is_rounded(random):
    x = random.uniform(0, 50, 600)
    table = {"x": x, "count": np.rint(2 * x).astype(int), "size": x / 2}
    brain = treegen.train(table, ["count", "size"])
    assert "count: floor(clamp(2 * x" in brain.to_source()
    assert np.mean(brain.predict(table)[:, 0] == table["count"]) > 0.97


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (("--target", "hp", "--target", "hp"), 2, "each --target must be another column"),
        (("--target", "hp", "--target", "sped"), 1, "did you mean 'speed'"),
        (("--target", "hp", "--target", "speed", "--drop", "speed"), 1, "'speed' is the target"),
        (("--target", "act", "--target", "speed", "--task", "regress"), 1, "holds text"),
    ],
)
def test_mistakes_in_targets(train, play, flags, status, said):
    assert said in train(play, *flags, status=status).stderr


def test_a_recorders_argument_columns_are_never_inputs(train, play):
    recorded = {f"act.{name}" if name in ("target", "speed", "gait") else name: play[name] for name in play}
    result = train(recorded | {"act.unused": [""] * 900})
    assert [each.name for each in result.brain.inputs] == ["hp", "distance", "ally", "loud"]
    assert all(each in result.text for each in LEARNED)


def test_eval_scores_an_argument(random):
    table = steering(random, 300)
    brain = treegen.parse("brain B\ninput spin: float\naction turn(by: float)\ndecide: turn(by: -spin)")
    assert treegen.evaluate(brain, table, "by")["mae"] == pytest.approx(
        np.abs(table["by"] + table["spin"]).mean()
    )
