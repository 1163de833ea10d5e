"""Sheets saved in other formats, and tables that numpy, pandas and other tools write."""

import csv
import io
import json
import random

import numpy as np
import pandas as pd
import pytest

from treegen.diagnostics import TreegenError

NAMES = ["name", "hp", "gold"]
UNITS = [["orc", 10, 1], ["elf", 20, 2], ["imp", 40, 4], ["elk", 50, 8]]


@pytest.fixture(params=["csv", "json", "jsonl"])
def saved(request, read):
    """Reads rows under NAMES from each format that a sheet is exported to."""

    def saved(rows, **options):
        records, text = [dict(zip(NAMES, row, strict=True)) for row in rows], io.StringIO()
        csv.writer(text).writerows([NAMES, *rows])
        formats = {
            "csv": text.getvalue(),
            "json": json.dumps(records),
            "jsonl": "\n".join(map(json.dumps, records)),
        }
        return read(formats[request.param], f"t.{request.param}", **options)

    return saved


@pytest.mark.parametrize(
    ("rows", "notice"),
    [
        ([["string", "int", "int"], *UNITS], "second header row"),
        ([["名称", "血量", "金币"], ["string", "int", "int"], *UNITS], "more header rows"),
        ([*UNITS, ["Total", 120, 15]], "of totals"),
        ([["Total", 120, 15], *UNITS], "of totals"),
        ([*UNITS, ["mean", 30, 3.75], ["std", 18.3, 3.1]], "2 rows of totals"),
        ([*UNITS, ["Avg.", 30, "-"]], "of totals"),
        ([*UNITS[:2], ["Bosses", None, None], *UNITS[2:]], "1 marker row"),
        ([*UNITS[:2], ["#ogre", 5, 5], *UNITS[2:]], "marked with #"),
        ([*UNITS, ["END", None, None]], "1 marker row"),
    ],
)
def test_every_format_loses_the_same_rows(saved, contents, said, rows, notice):
    table = saved(rows)
    assert contents(table) == contents(saved(UNITS))
    assert notice in said(table)


def test_rows_below_an_end(saved):
    with pytest.raises(TreegenError, match=r"(?s)marks an end, but more rows follow.*--last-row"):
        saved([*UNITS[:3], ["END", None, None], UNITS[3]])
    assert saved([*UNITS[:3], ["END", None, None], UNITS[3]], last_row=9).size == 4


def test_costs_that_double_are_no_total(saved):
    table = saved([[name, 2**at, 10 * 2**at] for at, name in enumerate("abcdefghijkl")])
    assert (table.size, table.notices) == (12, ())


def test_random_clean_tables_are_read_whole(saved):
    chance = random.Random(4)
    for _ in range(100):
        names = chance.sample(["orc", "elf", "imp", "elk", "ogre", "wolf", "bat"], chance.randint(2, 7))
        size = chance.randint(5, 30)
        table = saved([[chance.choice(names), chance.randint(0, 50), chance.random()] for _ in range(size)])
        assert (table.size, table.notices) == (size, ())


def test_a_json_array_counts_its_rows_by_position(read, said):
    text = json.dumps([{"hp": hp} for hp in (1, 2, 3, "oops", 5)])
    assert "t.json[3]: notice: 'oops'" in said(read(text, "t.json"))
    assert read(text, "t.json", last_row=3).size == 3


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_savetxt(read, contents, delimiter):
    text = io.StringIO()
    np.savetxt(text, [[1.5, 2], [3, 4], [5, 6]], delimiter=delimiter, header=f"hp{delimiter}dist")
    assert contents(read(text.getvalue())) == {"hp": ("float", [1.5, 3, 5]), "dist": ("float", [2, 4, 6])}


def test_arrays_and_durations_that_pandas_prints(read, contents):
    arrays = [np.array([0.5, -1.25]), np.array([10.0, 2.0])]
    frame = pd.DataFrame({"obs": arrays, "alive": pd.to_timedelta([722, 90_000], "s")})
    assert contents(read(frame.to_csv())) == {
        "obs_0": ("float", [0.5, 10]),
        "obs_1": ("float", [-1.25, 2]),
        "alive": ("int", [722, 90_000]),
    }


def test_the_three_header_rows_of_orange(read, contents):
    text = "hp\tmood\tact\ncontinuous\tdiscrete\tdiscrete\n\t\tclass\n1\tcalm\tflee\n2\tmad\thit\n"
    assert contents(read(text, "t.tab"))["act"] == ("category", ["flee", "hit"])


@pytest.mark.parametrize("gap", ["\\N", "<nil>", "无", "暂无", "なし", "--:--"])
def test_more_ways_to_write_no_value(read, contents, gap):
    text = f"hp,act\n1,a\n{gap},b\n3,a\n{gap},b\n5,a\n"
    assert contents(read(text))["hp"] == ("int", [1, None, 3, None, 5])


def test_a_name_that_starts_with_a_number_sign(read):
    assert list(read("# of hits,act\n1,a\n2,b\n").columns) == ["# of hits", "act"]
