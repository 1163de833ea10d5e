import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from treegen.diagnostics import TreegenError
from treegen.tables import ReadOptions, read_table

COLUMNS = {
    "hp": [0.1, None, 2e-10],
    "ammo": [1, None, 3],
    "seen": [True, None, False],
    "terrain": ["None", None, "森林"],
}
EXPECTED = dict(
    zip(COLUMNS, zip(("float", "int", "bool", "category"), COLUMNS.values(), strict=True), strict=True)
)
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    return path


@pytest.mark.parametrize(
    "source",
    [
        COLUMNS,
        RECORDS,
        {name: np.array(values, object) for name, values in COLUMNS.items()},
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS, dtype=object),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS).cast({"terrain": pl.Categorical}),
    ],
    ids=lambda source: type(source).__name__,
)
def test_data_in_memory(contents, source):
    assert contents(read_table(source)) == EXPECTED


def test_parquet_and_json_lines(read, contents, tmp_path):
    pl.DataFrame(COLUMNS).write_parquet(tmp_path / "t.parquet")
    assert contents(read_table(tmp_path / "t.parquet")) == EXPECTED
    assert contents(read("".join(json.dumps(record) + "\r\n" for record in RECORDS), "t.log")) == EXPECTED


def test_json_lines_as_loggers_write_them(read, contents, said):
    table = read(
        '{"at": {"x": 1}, "hp": 1}\n\n{"hp": "2", "at": {"x": 2}, "late": "a"}\n{"hp": 3, "at', "t.jsonl"
    )
    assert contents(table) == {
        "at_x": ("int", [1, 2]),
        "hp": ("int", [1, 2]),
        "late": ("category", [None, "a"]),
    }
    assert "t.jsonl:4: notice: skipped 1 row" in said(table)
    assert table.place(1).line == 3
    with pytest.raises(TreegenError, match=r"t\.jsonl:2:7: error: this is not valid JSON"):
        read('{"a": 1}\n{"a": oops}\n{"a": 1}\n', "t.jsonl")
    assert list(read('{"a": 1, "path": [1, 2]}\n', "t.jsonl", drop=["path"]).columns) == ["a"]


def test_a_nested_value_never_replaces_a_column_of_its_name(read):
    text = '{"p": {"x": 1}, "p_x": 5, "a": "u"}\n{"p": {"x": 2}, "p_x": 7, "a": "v"}\n'
    with pytest.raises(TreegenError, match="p_x"):
        read(text, "t.jsonl")
    assert list(read(text, "t.jsonl", drop=["p_x"]).columns) == ["a"]


def test_workbooks(contents, said, tmp_path):
    rows = [[], ["Guards"], [*COLUMNS, "n"], *([*record.values(), 1] for record in RECORDS)]
    path = workbook(tmp_path / "t.xlsx", Empty=[], Play=rows, Other=[["a", "b"], [1.234, "1,5"]])
    table = read_table(path, drop=["n"])
    assert contents(table) == EXPECTED
    assert table.place(0).line == 4
    assert "--sheet picks another: Empty, Other" in said(table)
    for sheet in ("other", "3", 3):
        assert contents(read_table(path, ReadOptions(sheet=sheet)))["a"] == ("float", [1.234])
    with pytest.raises(TreegenError, match="did you mean 'Play'"):
        read_table(path, ReadOptions(sheet="Plai"))
    with pytest.raises(TreegenError, match=r"(?s)--sheet.*no column 'c'"):
        read_table(path, target="c")
    assert list(read_table(path, target="b").columns) == ["a", "b"]
    with pytest.raises(TreegenError, match="empty"):
        read_table(path, ReadOptions(sheet="Empty"))


def test_numbers_typed_as_text_beside_true_numbers(contents, tmp_path):
    path = workbook(tmp_path / "t.xlsx", Play=[["a", "b", "c"], ["1,5", "1.200", 1.234], ["2,25", "3", 2]])
    assert [cells for _, cells in contents(read_table(path)).values()] == [[1.5, 2.25], [1200, 3], [1.234, 2]]


def test_json_arrays_and_pythons_nan(read, contents):
    assert contents(read(json.dumps(RECORDS, indent=1), "t.json")) == EXPECTED
    assert contents(read('{"a": NaN, "b": "a: NaN, b"}\r{"a": 1.5}', "t.jsonl")) == {
        "a": ("float", [None, 1.5]),
        "b": ("category", ["a: NaN, b", None]),
    }


def test_a_cell_merged_down_a_column_fills_its_rows(contents, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("C2", ["hp", 1, 2, 3])
        sheet.write("B2", "kind")
        sheet.merge_range("B3:B4", "orc")
    assert contents(read_table(tmp_path / "t.xlsx"))["kind"] == ("category", ["orc", "orc", None])


def test_arrays_are_not_copied_and_need_no_polars():
    program = """
import sys, numpy as np
from treegen.tables import read_table
matrix, ints = np.zeros((9, 3), np.float32), np.arange(9)
table = read_table({"a": matrix[:, 1], "b": ints, "c": np.array(["x"] * 9)})
assert np.shares_memory(table.columns["a"].values, matrix) and table.columns["b"].values is ints
assert "polars" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_long_string_arrays_are_exact_despite_hash_clashes(contents):
    words = np.char.add("w", np.random.default_rng(1).integers(0, 3000, 40_000).astype(str))
    column = read_table({"x": words[::2]})
    assert contents(column)["x"] == ("category", words[::2].tolist())
    assert column.columns["x"].categories == tuple(dict.fromkeys(words[::2].tolist()))


def test_long_ids_stay_exact(contents):
    ids = [2**60 + 1, 2**60 + 2]
    for source in (
        {"x": ids},
        {"x": np.array(ids)},
        pl.DataFrame({"x": [*ids, None]}),
        pd.DataFrame({"x": ids}, dtype="Int64"),
    ):
        assert read_table(source).columns["x"].categories == tuple(map(str, ids))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": [1], "b": [1, 2]}, "column 'b' has 2 values, but 'a' has 1"),
        ({"a": 1}, "must be a list"),
        (np.zeros((2, 2)), "a dict of columns by name"),
        ([], "no table"),
        ("missing.csv", "missing.csv: error: cannot read this file"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises(TreegenError, match=message):
        read_table(source)


def test_several_files_are_typed_together(contents, tmp_path):
    first, second = tmp_path / "a.csv", tmp_path / "b.csv"
    first.write_text("_run,_dt,hp,door\n7,0,1,02\n9,0.5,2,3\n7,0.25,3,3\n")
    second.write_text("DOOR;HP;_dt;_run\nmore;1,5;0,5;7\nmore;2;1;7\n")
    table = read_table([first, second])
    assert contents(table) == {
        "hp": ("float", [1, 2, 3, 1.5, 2]),
        "door": ("category", ["02", "3", "3", "more", "more"]),
    }
    assert (table.runs.tolist(), table.dt.tolist()) == ([0, 1, 0, 2, 2], [0, 0.5, 0.25, 0.5, 1])
    assert (table.place(4).file, table.place(4).line) == (str(second), 3)
    second.write_text("hp\n1\n")
    with pytest.raises(TreegenError, match=r"b\.csv: error: there is no column 'door' here"):
        read_table([first, second])
    assert read_table([first, second], drop=["door"]).runs.tolist() == [0, 1, 0, 2]


def test_public_tables(public_data):
    def kinds(name):
        return {name: column.kind for name, column in read_table(public_data / name).columns.items()}

    assert kinds("watermelon3_gbk.csv") | {"编号": "int"} == kinds("watermelon3.csv")
    assert kinds("car.csv")["doors"] == kinds("titanic.csv")["Ticket"] == "category"
    assert kinds("dev_player_states.csv")["timestamp"] == kinds("dev_vectors.csv")["Position_z"] == "float"
    assert kinds("dev_units_zh.csv")["def"] == kinds("dev_roles_zh.xlsx")["攻击"] == "int"
