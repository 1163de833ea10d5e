import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegen.diagnostics import TreegenError
from treegen.tables import read_table
from treegen.tables.frames import raw_column
from treegen.tables.numbers import DecimalMark, read_numbers

INF = float("inf")


def column_of(*cells):
    return "x,row\n" + "".join(f"{cell},{at}\n" for at, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "kind", "expected", "notice"),
    [
        ("1.0 2.0", "float", [1, 2], ""),
        ("0 1 0", "int", [0, 1, 0], ""),
        ("007 010", "int", [7, 10], ""),
        ("1 NaN 3", "int", [1, None, 3], ""),
        ("1 Infinity -inf ∞", "float", [1, INF, -INF, INF], ""),
        ("inf cav inf nan", "category", ["inf", "cav", "inf", "nan"], ""),
        ("? ?", "float", [None, None], ""),
        ("1 2 lots 4", "int", [1, 2, None, 4], "t.csv:4: notice: 'lots' in column 'x' is not a number"),
        ("1 NA NA #DIV/0!", "int", [1, None, None, None], "like 2 more such cells"),
        ("true false ture true", "bool", [True, False, None, True], "t.csv:4: notice: 'ture'"),
        ("true 0 1", "bool", [True, False, True], ""),
        ("yes no", "category", ["yes", "no"], ""),
        ("2 3 4 5more 2 3 4 5more", "category", ["2", "3", "4", "5more"] * 2, ""),
        ("1.5 2.5 a b", "category", ["1.5", "2.5", "a", "b"], "2 cells are not numbers, such as 'a'"),
        ("1米 2米 3.5米 - 4米 5米", "float", [1, 2, 3.5, None, 4, 5], "without the unit of '1米'"),
        ("$1 $2 $3 $4 $5", "int", [1, 2, 3, 4, 5], "without the unit of '$1'"),
        ("1P 2P 1P", "category", ["1P", "2P", "1P"], ""),
        ("1k 2k 3k 4k 5k", "category", ["1k", "2k", "3k", "4k", "5k"], "its numbers have units"),
        ("1s 2s 3s 4s 5ms", "category", ["1s", "2s", "3s", "4s", "5ms"], "its numbers have units"),
        ("2147483647 -2147483648", "int", [2**31 - 1, -(2**31)], ""),
        (
            "1 4519157822",
            "float",
            [1, 4519157822],
            "t.csv:3: notice: column 'x' has whole numbers past 32 bits",
        ),
        (
            "76561198000000001 ? 76561198000000002",
            "category",
            ["76561198000000001", None, "76561198000000002"],
            "too long",
        ),
        ("caf\u00e9 cafe\u0301", "category", ["café", "café"], ""),
        ("Flee flee flee.  flee", "category", ["flee"] * 4, "read 'Flee' as 'flee'"),
        ("k K k K", "category", ["k", "K", "k", "K"], "kept 'K' apart from 'k'"),
        ("y y y Y", "category", ["y"] * 4, "read 'Y' as 'y'"),
    ],
)
def test_types(read, contents, said, cells, kind, expected, notice):
    table = read(column_of(*cells.split()))
    assert contents(table)["x"] == (kind, expected)
    assert notice in said(table)
    assert bool(notice) == bool(table.notices)
    assert contents(read_table({"x": cells.split()})) == {"x": (kind, expected)}


def test_a_late_surprise_is_seen(read, contents):
    assert contents(read(column_of(*range(500), "1.0")))["x"][0] == "float"
    assert contents(read(column_of(*range(500), " 7 ")))["x"] == ("int", [*range(500), 7])


def test_a_list_column_does_not_make_fractions_into_thousands(read):
    with pytest.raises(TreegenError, match="--decimal"):
        read('cell,hp\n"1,2",1.234\n"3,4",2.345\n')


def test_case_is_kept_on_request_and_in_a_recorders_log(read):
    assert read("x\nrun\nRun\n", match_case=True).columns["x"].categories == ("run", "Run")
    assert read("_run,_dt,x\n0,0,run\n0,0.1,Run\n").columns["x"].categories == ("run", "Run")


def test_labels_keep_their_text(read):
    text = column_of("007", "7", "1.10", "1.1", "?", "7.0", " 7")
    for column in (read(text).columns["x"].as_category(), read(text, categorical=["X"]).columns["x"]):
        assert column.categories == ("007", "7", "1.10", "1.1")
        assert column.values.tolist() == [0, 1, 2, 3, -1, 1, 1]
    assert read(column_of("TRUE", "False")).columns["x"].as_category().categories == ("true", "false")


def test_dropped_columns_neither_block_nor_nag(read):
    table = read('id,gold,hp\n4519157822,"1,200",1\n2,3,2\n', drop=["ID", "gold"])
    assert (list(table.columns), table.notices) == (["hp"], ())


def test_columns_by_name(read):
    table = read("Sees Player,a,A\n1,2,3\n")
    assert [table.column(name).name for name in ("sees_player", "a", "A")] == ["Sees Player", "a", "A"]
    with pytest.raises(TreegenError, match="did you mean 'Sees Player'"):
        table.column("ses player")


def test_rows_with_no_target_are_counted(read, said):
    table = read("hp,act\n1,a\n2,\n3,?\n4,b\n").labelled("ACT")
    assert table.columns["hp"].values.tolist() == [1, 4]
    assert said(table) == "t.csv:3: notice: skipped 2 rows with no 'act'"
    for text, message in (("hp,act\n", "no rows"), ("hp,act\n1,\n", "no row has a value")):
        with pytest.raises(TreegenError, match=message):
            read(text).labelled("act")


def test_an_id_column_is_read_whatever_its_size(read):
    assert len(read(column_of(*(f"npc{at}" for at in range(5000)))).columns["x"].categories) == 5000


_CELLS = st.one_of(
    st.none(),
    st.integers(-(10**12), 10**12).map(str),
    st.floats(width=32).map(repr),
    st.sampled_from(["?", " 1", "1,5", "1,234", "1.234", "NA", "+.5", "5.", "1e3", "1_0", "0x1", ""]),
)


@given(st.lists(_CELLS, min_size=1, max_size=5), st.sampled_from(["", ".", ","]), st.booleans())
def test_the_quick_reading_of_numbers_agrees_with_the_full_one(cells, mark, flag):
    decimal = DecimalMark(mark, flag and bool(mark), flag, "fractions" if mark == "," else "unclear")
    raw = raw_column("x", pl.Series(cells, dtype=pl.String), decimal)
    if quick := raw.numbers():
        full = read_numbers(raw.texts(), decimal)
        np.testing.assert_array_equal(quick.values, full.values)
        assert (quick.kind, bool(quick.words), ()) == (full.kind, bool(full.words), full.ambiguous.texts)


def test_percentages_need_their_scale(read, contents):
    text = "hp\n5%\n10%\n45%\n50%\n100%\n"
    with pytest.raises(TreegenError, match=r"(?s)t.csv:2: error: '5%' in column 'hp'.*--percent 1"):
        read(text)
    assert contents(read(text, percent=1))["hp"] == ("float", [0.05, 0.1, 0.45, 0.5, 1])
    assert contents(read(text, percent=100))["hp"] == ("int", [5, 10, 45, 50, 100])


def test_invisible_marks_make_no_new_category(read):
    assert read("act\u200b,hp\nflee,1\nflee\u200b,2\n").columns["act"].categories == ("flee",)


def test_an_apostrophe_that_guards_a_formula_is_dropped(read):
    assert read("'@act,hp\n'=run,1\n'tis,2\n'-1,3\n").columns["@act"].categories == ("=run", "'tis", "'-1")
