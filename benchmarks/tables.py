"""Reading each table format, and `predict` from a file, beside pandas at its fastest."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process
from treegen.tables import read_table

_RULES = """brain Guard
enum Noise: quiet, footsteps, gunshot
input f0: float
input i0: int
input seen: bool
input noise: Noise
action patrol
action attack
action flee
decide:
    if f0 < 25: flee
    if seen and i0 > 0: attack
    if noise == gunshot: flee
    patrol
"""
_PANDAS_PREDICT = """
import sys, numpy as np, pandas as pd
t = pd.read_csv(sys.argv[1], usecols=["f0", "i0", "seen", "noise"], engine="pyarrow")
rule = np.select([t.f0 < 25, t.seen & (t.i0 > 0), t.noise == "gunshot"], [0, 1, 2], 3)
actions = np.array(["flee", "attack", "flee", "patrol"])[rule]
pd.DataFrame({"action": actions, "rule": rule + 1}).to_csv(sys.stdout, index=False)
"""
_READ = "import sys; from treegen.tables import read_table; read_table(sys.argv[1])"
_PANDAS_READ = "import sys, pandas; pandas.read_csv(sys.argv[1], engine='pyarrow')"
_ROWS_PER_WORKBOOK_ROW = 10  # pandas takes minutes to write a workbook of the full size


def run(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 50_000 if quick else 1_000_000):
            yield from _rows(_play_log(rows), Path(folder), repeats=2 if quick else 5)


def _play_log(rows: int) -> pd.DataFrame:
    chance = np.random.default_rng(fresh_seed())
    return pd.DataFrame(
        {
            **{f"f{at}": chance.uniform(0, 100, rows).round(4) for at in range(10)},
            **{f"i{at}": chance.integers(0, 500, rows) for at in range(7)},
            "seen": chance.random(rows) < 0.3,
            "noise": chance.choice(["quiet", "footsteps", "gunshot"], rows),
            "action": chance.choice(["巡逻", "攻击", "逃跑"], rows),
        }
    )


def _rows(log: pd.DataFrame, folder: Path, repeats: int) -> Iterator[Row]:
    def row(
        work: str,
        size: int,
        ours: Callable[[], object],
        theirs: Callable[[], object],
        goal: float | None = None,
    ) -> Row:
        mine, peer = best_times(ours, theirs, repeats=repeats)
        return Row(f"{work}, {size:,} x {log.shape[1]}", mine, "pandas", peer, goal)

    for name, file, settings in (
        ("CSV", "log.csv", {}),
        ("CSV with ; and decimal commas", "german.csv", {"sep": ";", "decimal": ","}),
        ("TSV in GBK", "log.tsv", {"sep": "\t", "encoding": "gbk"}),
    ):
        log.to_csv(path := folder / file, index=False, **settings)
        peer = partial(pd.read_csv, path, engine="pyarrow", **settings)
        goal = 1 if name == "CSV" and len(log) >= 1_000_000 else None
        yield row(f"read {name}", len(log), partial(read_table, path), peer, goal)

    log.to_parquet(path := folder / "log.parquet")
    yield row("read Parquet", len(log), partial(read_table, path), partial(pd.read_parquet, path))
    log.to_json(path := folder / "log.jsonl", orient="records", lines=True)
    yield row("read JSON Lines", len(log), partial(read_table, path), partial(pd.read_json, path, lines=True))
    sheet = log.head(max(len(log) // _ROWS_PER_WORKBOOK_ROW, 1000))
    sheet.to_excel(path := folder / "log.xlsx", index=False, engine="xlsxwriter")
    yield row(
        "read xlsx", len(sheet), partial(read_table, path), partial(pd.read_excel, path, engine="calamine")
    )

    table, rules = folder / "log.csv", folder / "guard.tgen"
    rules.write_text(_RULES, encoding="utf-8")
    ours, theirs = (process([sys.executable, "-c", code, table]) for code in (_READ, _PANDAS_READ))
    yield row("read CSV, whole process", len(log), ours, theirs)
    ours, theirs = (
        process([*TREEGEN, "predict", rules, table]),
        process([sys.executable, "-c", _PANDAS_PREDICT, table]),
    )
    yield row("predict from CSV, whole process", len(log), ours, theirs)
