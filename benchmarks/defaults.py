"""`treegen train` with no options, as a whole process, beside a script that cross-validates six sizes."""

import csv
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process, public_data

PEER = """
import sys, pandas
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
path, separator, task, target, *dropped = sys.argv[1:]
table = pandas.read_csv(path, sep=separator).drop(columns=dropped)
wanted = table.pop(target)
tree = DecisionTreeRegressor() if task == "regress" else DecisionTreeClassifier()
GridSearchCV(tree, {"max_leaf_nodes": [2, 4, 8, 16, 32, 64]}, cv=5).fit(pandas.get_dummies(table), wanted)
"""
BEYOND_THE_SUITE = [
    ("abalone.csv", "rings", "", ",", "regress"),
    ("wine_red.csv", "quality", "", ";"),
    ("titanic.csv", "Survived", "Name"),
    ("pacman_human_train.csv", "pacman_action", "nextScore"),
]


def _timed(
    path: Path, repeats: int, target: str, drop: str = "", separator: str = ",", task: str = "classify"
) -> Row:
    ours, theirs = best_times(
        process([*TREEGEN, "train", path, "--target", target, *["--drop", drop] * bool(drop)]),
        process([sys.executable, "-c", PEER, path, separator, task, target, *[drop] * bool(drop)]),
        repeats=repeats,
    )
    return Row(f"train, {path.stem}", ours, "pandas, scikit-learn", theirs, goal=2)


def _made_up(quick: bool) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    random = np.random.default_rng(fresh_seed())
    for rows, classes in [(800, 18)] + [(5000, 1000)] * (not quick):
        labels = random.permutation(rows) % classes
        yield (
            f"{rows} rows of {classes} classes",
            random.normal(size=(classes, 12))[labels] + random.normal(size=(rows, 12)) / 2,
            labels,
        )
    wide = random.normal(size=(2000, 300))
    yield "300 columns", wide, wide[:, 0] + wide[:, 1] * wide[:, 2] + random.normal(size=2000) / 2 > 0
    seen, frames = random.integers(0, 30, (2000, 10)), np.arange(2000).repeat(random.integers(2, 30, 2000))
    done = np.where(
        random.random(2000) < 0.4, random.integers(0, 4, 2000), seen[:, 0] // 15 * 2 + seen[:, 1] // 15
    )
    yield "repeated frames", seen[frames], done[frames]


def run(quick: bool) -> Iterator[Row]:
    repeats = 1 if quick else 3
    with tempfile.TemporaryDirectory() as folder:
        for title, inputs, labels in _made_up(quick):
            path = Path(folder, f"{title}.csv")
            pl.DataFrame(inputs.round(2)).with_columns(
                action=pl.Series([f"do{each}" for each in labels])
            ).write_csv(path)
            yield _timed(path, repeats, "action")
    if not quick and (data := public_data()):
        _, *suite = csv.reader((data / "suite.csv").read_text("utf-8").splitlines())
        for file, *details in (*suite, *BEYOND_THE_SUITE):
            yield _timed(data / file, repeats, *details)
