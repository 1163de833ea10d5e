import tracemalloc
from datetime import timedelta
from enum import Enum

import numpy as np
import pandas as pd
import polars as pl
import pytest

import treegen
from treegen.cli.train import command
from treegen.learn import fitting

X = [1, 2, 3, 1] * 5
Move = Enum("Move", ["LEFT", "RIGHT"])


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "labels",
    [
        [7, -3, 100, 7],
        ["b", "a", "c", "b"],
        [True, False, False, True],
        ["2", "10", "1", "2"],
        [1.0, 2.0, 3.0, 1.0],
    ],
)
def test_labels_come_back_as_they_went_in(kind, labels):
    table = kind({"x": X, "act": labels * 5})
    predicted = treegen.train(table, target="act").predict(table).tolist()
    assert predicted == labels * 5
    assert type(predicted[0]) is type(labels[0])


def test_rows_with_no_label_are_skipped_with_a_warning():
    with pytest.warns(UserWarning, match="skipped 5 rows") as caught:
        brain = treegen.train({"x": X, "act": [None, Move.RIGHT, Move.LEFT, Move.LEFT] * 5}, "act")
    assert caught[0].filename == __file__
    assert brain.predict({"x": [2, 3]}).tolist() == [Move.RIGHT, Move.LEFT]


def test_gaps_are_found_in_views_of_a_matrix():
    matrix = np.array([[1, np.nan], [2, 5]] * 4)
    brain = treegen.train({"a": matrix[:, 0], "b": matrix[:, 1], "act": ["x", "y"] * 4}, "act")
    assert [each.optional for each in brain.ir.inputs] == [False, True]


def test_the_api_writes_what_the_command_does(train, tmp_path):
    text = train({"x": X, "y": X[::-1], "act": list("abca") * 5}, "--derive", "z = x * 2", "--drop", "y").text
    output = tmp_path / "api" / "npc.tgen"
    brain = treegen.train(
        "data.csv", "act", derive={"z": "x * 2"}, drop="y", output=output, to="python", report=True
    )
    assert output.read_text(encoding="utf-8") == text
    assert text.endswith(brain.to_source())
    assert output.with_suffix(".py").exists()
    assert "Held-out accuracy 100.0%" in brain.summary


def test_keywords_mirror_the_flags():
    from dataclasses import fields
    from inspect import signature

    from treegen.tables import ReadOptions

    keywords = {*signature(treegen.train).parameters, *(field.name for field in fields(ReadOptions))}
    assert {option.name for option in command.params} - keywords == {"data", "format"}


@pytest.mark.parametrize("keywords", [{"algorithm": "c50"}, {"max_leaves": 2.5}, {"to": "python"}])
def test_wrong_keywords_are_named(keywords):
    with pytest.raises(treegen.TreegenError, match=next(iter(keywords)).replace("_", "-")):
        treegen.train({"x": X, "act": X}, "act", **keywords)


def test_a_callers_columns_reach_the_learner_uncopied(monkeypatch):
    matrix = np.random.default_rng(0).random((50_000, 40), np.float32)
    table = {f"x{at}": matrix[:, at] for at in range(40)} | {"act": (matrix[:, 0] > 0.5).astype(int)}
    treegen.train({"x": X, "act": list("abca") * 5}, "act")  # so that imports are not counted
    peaks, fit = [], fitting.fit

    def measured(*given):
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        return fit(*given)

    monkeypatch.setattr(fitting, "fit", measured)
    tracemalloc.start()
    treegen.train(table, "act", algorithm="cart", max_leaves=2)
    assert peaks[0] < matrix.nbytes / 3


def test_frames_with_numbered_columns_and_durations():
    seconds, act = [1, 2, 30, 40] * 3, [7, 7, 9, 9] * 3
    waits = [timedelta(seconds=each) for each in seconds]
    for frame, target, drop in (
        (pd.DataFrame({0: waits, 1: act, 2: act}), 1, 2),
        (pl.LazyFrame({"0": waits, "1": act, "2": act}), "1", "2"),
    ):
        brain = treegen.train(frame, target, drop=drop)
        assert brain.predict({"0": [1.5, 35]}).tolist() == [7, 9]
