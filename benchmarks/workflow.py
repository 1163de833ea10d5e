"""Whole commands as a user runs them, and what `treegen.train` adds to the learner."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import treegen
from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process, public_data
from treegen.learn.trees import Problem, Settings, fit
from treegen.tables import Column

PEER_TRAIN = """
import sys, m2cgen, pandas
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
games = pandas.read_csv(sys.argv[1]).drop(columns="gameId")
wins = games.pop("blueWins")
sizes = {"max_leaf_nodes": [2, 4, 8, 16, 32, 64]}
search = GridSearchCV(DecisionTreeClassifier(), sizes, cv=5).fit(games, wins)
with open(sys.argv[2], "w") as file:
    file.write(m2cgen.export_to_c_sharp(search.best_estimator_))
"""
PEER_EVAL = """
import pickle, sys, pandas
from sklearn.metrics import classification_report, confusion_matrix
with open(sys.argv[1], "rb") as file:
    model = pickle.load(file)
games = pandas.read_csv(sys.argv[2]).drop(columns="gameId")
wins = games.pop("blueWins")
decided = model.predict(games)
print(classification_report(wins, decided), confusion_matrix(wins, decided), model.feature_importances_)
"""


def run(quick: bool) -> Iterator[Row]:
    repeats = 2 if quick else 5
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _games(10_000).write_csv(folder / "made.csv")
        yield _train("10,000 made-up games", folder / "made.csv", folder, repeats)
        if data := public_data():
            yield _train("League of Legends", data / "high_diamond_ranked_10min.csv", folder, repeats)
        for rows in (1000, 100_000 if quick else 1_000_000):
            yield _eval(rows, folder, repeats)
    yield _overhead(100_000 if quick else 1_000_000, repeats)


def _games(rows: int) -> pl.DataFrame:
    random = np.random.default_rng(fresh_seed())
    lead = random.normal(size=rows)
    stats = {
        f"stat{at}": np.rint((lead * random.random() + random.normal(size=rows)) * 10 ** (at % 4)).astype(int)
        for at in range(38)
    }
    wins = (lead + random.normal(size=rows) > 0).astype(int)
    return pl.DataFrame({"gameId": random.permutation(rows) + 4 * 10**9, "blueWins": wins, **stats})


def _train(title: str, data: Path, folder: Path, repeats: int) -> Row:
    flags = ("--target", "blueWins", "--drop", "gameId", "-o", folder / "lol.tgen", "--to", "csharp")
    train = process([*TREEGEN, "train", data, *flags])

    def afresh() -> None:
        for name in ("lol.tgen", "LolBrain.cs"):
            (folder / name).unlink(missing_ok=True)
        train()

    ours, theirs = best_times(
        afresh, process([sys.executable, "-c", PEER_TRAIN, data, folder / "Peer.cs"]), repeats=repeats
    )
    peer = "pandas, scikit-learn (6 sizes, 5 folds), m2cgen"
    return Row(f"train, CSV to C#: {title}", ours, peer, theirs, goal=3, note="ours adds a held-out estimate")


def _eval(rows: int, folder: Path, repeats: int) -> Row:
    import pickle

    from sklearn.tree import DecisionTreeClassifier

    games = _games(rows)
    data, rules, pickled = (folder / name for name in ("games.csv", "model.tgen", "model.pickle"))
    games.write_csv(data)
    sample = games.head(5000)
    inputs = sample.drop("gameId", "blueWins")
    model = DecisionTreeClassifier(max_leaf_nodes=64).fit(inputs, sample["blueWins"])
    rules.write_text(treegen.from_sklearn(model, inputs.columns).to_source(), encoding="utf-8")
    pickled.write_bytes(pickle.dumps(model))
    ours, theirs = best_times(
        process([*TREEGEN, "eval", rules, data, "--target", "blueWins"]),
        process([sys.executable, "-c", PEER_EVAL, pickled, data]),
        repeats=repeats,
    )
    return Row(f"eval, {rows:,} rows, 64 leaves", ours, "pandas, scikit-learn", theirs, goal=2)


def _overhead(rows: int, repeats: int) -> Row:
    random = np.random.default_rng(fresh_seed())
    matrix = random.random((rows, 40), np.float32)
    inputs = {f"x{at}": column for at, column in enumerate(matrix.T)}
    target = (matrix[:, :5].sum(axis=1) + random.normal(0, 0.2, rows) > 2.5).astype(int)
    problem = Problem(tuple(Column(name, "float", each) for name, each in inputs.items()), target, ("0", "1"))
    ours, bare = best_times(
        lambda: treegen.train({**inputs, "y": target}, "y", algorithm="cart", max_leaves=256),
        lambda: fit(problem, Settings("cart", max_leaves=256)),
        repeats=repeats,
    )
    return Row(f"treegen.train, {rows:,} x 40, 256 leaves", ours, "our learner alone", bare)
