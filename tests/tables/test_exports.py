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
        ([*UNITS[:2], ["Bosses"] * 3, *UNITS[2:]], "1 marker row"),
        ([*UNITS, ["END"] * 3], "1 marker row"),
    ],
)
def test_every_format_loses_the_same_rows(saved, contents, said, rows, notice):
    table = saved(rows)
    assert contents(table) == contents(saved(UNITS))
    assert notice in said(table)


def test_rows_below_an_end(saved):
    with pytest.raises(TreegenError, match=r"(?s)marks an end, but more rows follow.*--last-row"):
        saved([*UNITS[:3], ["END"] * 3, UNITS[3]])
    assert saved([*UNITS[:3], ["END"] * 3, UNITS[3]], last_row=9).size == 4


def test_a_mark_among_ids_above_an_end(saved, contents):
    rows = [[1, 10, 1], ["#3099", 5, 5], [2, 20, 2], [3, 40, 4], [4, 50, 8], ["END", None, None]]
    assert contents(saved(rows))["name"] == ("int", [1, 2, 3, 4])


@pytest.mark.parametrize(
    "rows",
    [
        [["no_name", "no_hp", "x"], *[["orc", "low", "y"], ["elf", "high", "x"]] * 9],
        [["#ccc", 1, 2], ["red", 3, 4], ["blue", 5, 9], ["#f00", 6, 7], ["tan", 2, 2]],
        [["Good", 1, 2], ["Average", 3, 4], ["Poor", 5, 9], ["Good", 6, 7], ["Average", 2, 2]],
        [["orc", 0, 1], ["elf", 2**70, 2]],
    ],
)
def test_odd_rows_that_are_data(saved, rows):
    assert saved(rows).size == len(rows)


@pytest.mark.parametrize("odd", [{"event": "end"}, {"event": "//Game/a", "hp": 1}, {"event": "#"}])
@pytest.mark.parametrize("at", [0, 3, 6])
def test_a_json_log_keeps_its_events(read, odd, at):
    rows = [{"event": "hit", "hp": hp, "ammo": 3} for hp in range(6)]
    rows.insert(at, odd)
    table = read("\n".join(map(json.dumps, rows)), "t.jsonl")
    assert (table.size, table.notices) == (7, ())


def test_json_keys_are_names_whatever_they_hold(read):
    table = read('{"# kills": "a", "kills": 1, "\\ud83d": 2}\n' * 2, "t.jsonl", header_row=1)
    assert (list(table.columns), table.size) == (["# kills", "kills", "?"], 2)


def test_thousands_of_columns_after_one_of_text(read):
    names = ",".join(f"pixel_{at}" for at in range(9000))
    assert len(read(f"act,{names}\nhit{',1' * 9000}\n").columns) == 9001


def test_thousands_typed_beside_number_cells(read, contents):
    book = io.BytesIO()
    pd.DataFrame({"hp": ["1,5", "2,25", "3,5"], "gold": [276, "2.247", 879]}).to_excel(book, index=False)
    assert contents(read(book.getvalue(), "t.xlsx"))["gold"] == ("int", [276, 2247, 879])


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


def test_json_numbers_ignore_the_decimal_mark_of_text(read, contents):
    text = '{"hp": 1.234, "dist": "1,5"}\n{"hp": 2, "dist": "2,5"}\n'
    expected = {"hp": ("float", [1.234, 2]), "dist": ("float", [1.5, 2.5])}
    assert contents(read(text, "t.jsonl")) == contents(read(text, "t.jsonl", decimal=",")) == expected


def test_negative_durations_as_python_prints_them(read, contents):
    text = 'left,act\n"-1 day, 23:59:50",a\n"2 days, 0:00:01",b\n-0:01:10,a\n'
    assert contents(read(text))["left"] == ("int", [-10, 172_801, -70])
