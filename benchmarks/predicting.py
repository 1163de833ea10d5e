"""`brain.predict` beside scikit-learn's `predict` on the same tree, and the replay of timelines."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import treegen
from benchmarks import npcs
from benchmarks.measure import Row, best_times, fresh_seed
from benchmarks.npcs import by_hand

INPUTS = [f"x{position}" for position in range(40)]


def run(quick: bool) -> Iterator[Row]:
    chance = np.random.default_rng(fresh_seed())
    sizes = (60_000,) if quick else (60_000, 1_000_000)
    matrix = chance.random((sizes[-1], len(INPUTS)), np.float32)
    labels = (matrix[:, :8] @ chance.normal(size=8) + np.sin(6 * matrix[:, 9])).round().astype(int)
    for leaves in (16, 100, 256):
        model = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(matrix[:20_000], labels[:20_000])
        named = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0)
        named.fit(pd.DataFrame(matrix[:20_000], columns=INPUTS), labels[:20_000])
        for size in sizes:
            work = f"`predict`, {leaves} leaves, {size:,} rows"
            columns = {name: matrix[:size, position].copy() for position, name in enumerate(INPUTS)}
            note = "float32 columns; the peer gets a float32 matrix"
            yield _beside(model, columns, matrix[:size], work, note)
            frame = pd.DataFrame(columns, dtype=np.float64)
            yield _beside(named, frame, frame, work, "one pandas frame for both")
    yield from map(_timeline, (2_000,) if quick else (2_000, 200_000))


def _beside(model: DecisionTreeClassifier, ours: object, theirs: object, work: str, note: str) -> Row:
    brain = treegen.from_sklearn(model, INPUTS)
    assert np.array_equal(brain.predict(ours), model.predict(theirs))
    seconds, peer_seconds = best_times(
        partial(brain.predict, ours), partial(model.predict, theirs), repeats=7
    )
    return Row(work, seconds, "scikit-learn", peer_seconds, 2, note)


def _timeline(size: int) -> Row:
    brain = treegen.load(npcs.FOLDER / "sentry.tgen")
    timeline = npcs.sentry_timeline(size, fresh_seed())
    rows = [(h, int(a), bool(s), d, int(n), dt) for h, a, s, d, n, dt in timeline.tolist()]
    names = [*(each.name for each in brain.ir.inputs), "_dt"]
    table = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True)) | {
        "_run": np.zeros(size, int)
    }

    table["noise"] = np.array(list(brain.ir.numbers[brain.ir.values["noise"].type]))[table["noise"]]

    def written() -> list[int]:
        decide = by_hand.Sentry().decide
        return [decide(h, a, s, d, n, dt) for h, a, s, d, n, dt in rows]

    labels = np.array(list(brain.ir.action_named))
    assert (brain.predict(table) == labels[written()]).mean() > 0.999
    seconds, peer_seconds = best_times(partial(brain.predict, table), written, repeats=7)
    work = f"`predict`, seven rules with memory, a timeline of {size:,} rows"
    return Row(work, seconds, "by hand", peer_seconds, 1 / 15)
