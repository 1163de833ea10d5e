import csv
import io
import random
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegen.diagnostics import TreegenError
from treegen.tables import ReadOptions, delimited
from treegen.tables.cells import Source

CLEAN = """hp,gold,seen,terrain,action
10.5,1200,true,forest,flee
80.25,3,false,None,patrol
-0.4,,true,NA,patrol
5.75,7,false,,flee
1099.5,2500,true,forest,patrol
"""
EXPECTED = {
    "hp": ("float", [10.5, 80.25, -0.4, 5.75, 1099.5]),
    "gold": ("int", [1200, 3, None, 7, 2500]),
    "seen": ("bool", [True, False, True, False, True]),
    "terrain": ("category", ["forest", "None", "NA", None, "forest"]),
    "action": ("category", ["flee", "patrol", "patrol", "flee", "patrol"]),
}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SILENT = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("2500", "2.500").replace("1099", "1.099"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("1099.5", '"1,099.5"'),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200").replace("1099", "1 099"),
    "signs": CLEAN.replace("10.5", "+10.5").replace("-0.4", "−.4").replace(",7,", ",+7,"),
    "exponents": CLEAN.replace("10.5", "1.05E+01"),
    "full-width digits": CLEAN.replace("10.5", "１０．５"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "cr cr lf": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("flee\n", "flee\r"),
    "no final line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("flee\n", "flee\n\n  \n,,,,\n"),
    "padding": CLEAN.replace(",", " ,\xa0 "),
    "padded quotes": CLEAN.replace("forest", ' "forest" '),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on data": HEADER + BODY.replace("\n", ",\n"),
    "index column": "," + HEADER + "".join(f"{at},{row}" for at, row in enumerate(ROWS)),
    "saved index column": "Unnamed: 0," + HEADER + "".join(f"{at},{row}" for at, row in enumerate(ROWS)),
    "bool case": CLEAN.replace("true", "TRUE", 1).replace("false", "False"),
    "question marks": CLEAN.replace(",,", ",?,"),
    "zeros after a crash": CLEAN + "\0" * 100,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a bom": CLEAN.encode("utf-16-le"),
}
NOTICED = {
    "title": ("Guard log, day 1\n\n" + CLEAN, "t.csv:3: notice: took this line as the header"),
    "padded title": ("Guard log,,,,\n,,,,\n" + CLEAN, "t.csv:3:"),
    "title and decimal commas": ("Log, Tag 1\n" + GERMAN, "t.csv:2:"),
    "details": ("Version,2\nExported,2024\n" + CLEAN, "t.csv:3:"),
    "sep line": ("sep=;\n" + GERMAN, "t.csv:2:"),
    "code fence": ("```csv\n" + CLEAN + "```\n", "t.csv:8: notice: skipped 1 row marked"),
    "units": (HEADER + "%,coins,,,\n" + BODY, "t.csv:2: notice: skipped a second header row"),
    "dashes for units": (HEADER + "-,-,,,\n" + BODY, "t.csv:2: notice: skipped a second header row"),
    "types": (HEADER + "血,金,见,地,动\nfloat,int,bool,string,string\n" + BODY, "(lines 2, 3)"),
    "repeated header": (
        CLEAN.replace("5.75", "\ufeff" + HEADER + "5.75"),
        "t.csv:5: notice: skipped 1 row repeating",
    ),
    "too many cells": (
        CLEAN.replace("5.75", "1,2,true,a,b,,c\n5.75"),
        "t.csv:5: notice: 1 row has more cells",
    ),
    "cut line": (CLEAN + "3.5,1", "t.csv:7: notice: skipped 1 row: the last line is cut short"),
    "cut word": (CLEAN + "3.5,1,true,forest,pat", "cut short"),
    "cut quote": (CLEAN + '3.5,1,true,forest,"patrol', "cut short"),
    "cut character": ((CLEAN + "3.5,1,true,森林").encode()[:-1], "cut short"),
    "category case": (
        CLEAN.replace("NA,patrol", "NA,Patrol"),
        "t.csv:4: notice: in column 'action', read 'Patrol' as 'patrol'",
    ),
    "unnamed notes": (CLEAN.replace("\n", ",\n").replace("flee,", "flee,odd", 1), "left out column 6"),
}


@pytest.mark.parametrize("variant", SILENT)
def test_reads_as_the_clean_file(read, contents, said, variant):
    table = read(SILENT[variant])
    assert (contents(table), said(table)) == (EXPECTED, "")


@pytest.mark.parametrize("variant", NOTICED)
def test_reads_as_the_clean_file_and_says_what_it_did(read, contents, said, variant):
    text, notice = NOTICED[variant]
    table = read(text)
    assert contents(table) == EXPECTED
    assert notice in said(table)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["巡逻", "逃跑"]),
        ("shift-jis", ["待機", "逃げる"]),
        ("cp1252", ["Wüste", "forêt"]),
        ("gbk", ["是", "否"]),
        ("gbk", ["距离", "状态"]),
        ("shift-jis", ["高", "低"]),
        ("cp1252", ["café", "santé"]),
        ("big5", ["四處巡邏", "發動攻擊"]),
        ("cp1251", ["атака", "бежать"]),
    ],
)
def test_legacy_encodings_are_guessed_with_a_notice(read, said, encoding, words):
    text = "hp,action\n" + "".join(f"2.5,{word}\n" for word in words)
    table = read(text.encode(encoding))
    assert list(table.columns["action"].categories[-2:]) == words
    assert "--encoding" in said(table)
    assert not read(text.encode(encoding), encoding=encoding).notices


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "t.csv: error: this table is empty"),
        ("\n ,\n", {}, "this table is empty"),
        (BODY, {}, "t.csv:1: error: this table has no header"),
        ("hp,act\n1,5,a\n2,5,b\n", {}, "t.csv:2: error: 2 rows have more cells than the header's 2"),
        ("hp,act,hp\n1,a,2\n", {}, "columns 1, 3 are each named 'hp'"),
        (
            CLEAN + "action,terrain,seen,gold,hp\n",
            {},
            "t.csv:7: error: a second header row names other columns",
        ),
        ('gold,act\n5,a\n"1,200",b\n', {}, "t.csv:3: error: '1,200' in column 'gold' may be a fraction"),
        ("gold;act\n5;a\n1.200;b\n", {}, "--decimal"),
        ("a,b\n1,森林\n".encode("gbk"), {"encoding": "utf-8"}, "t.csv:2: error: this line is not utf-8 text"),
        (CLEAN, {"encoding": "hex"}, "no text encoding 'hex'"),
        (CLEAN, {"separator": "ab"}, "one ASCII character"),
        (CLEAN, {"header_row": 99}, "line 99"),
        (CLEAN, {"data_row": 1}, "must come after the header"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text table"),
        (b"PK\x03\x04 not really", {}, "cannot read this file as a workbook"),
        (b"PAR1\0\0\0", {}, "cannot read this file as Parquet"),
        ("a," * 10_000 + "a\n", {}, "the limit is 10,000 columns"),
        ("a,b\n" + "1,2\n" * 5000 + "," * 9000, {}, "t.csv:5002: error: this line has 9,001 cells"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals_name_the_cause(read, text, options, message):
    with pytest.raises(TreegenError) as refusal:
        read(text, **options)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ('gold,act\n5,a\n"1,200",b\n', {"decimal": "."}, {"gold": [5, 1200], "act": ["a", "b"]}),
        ("gold;act\n5;a\n1,200;b\n", {"decimal": ","}, {"gold": [5, 1.2], "act": ["a", "b"]}),
        ("hp\n1,5\n2,5\n", {"separator": "semicolon"}, {"hp": [1.5, 2.5]}),
        ("3,7\n1,2\n", {"header_row": 1}, {"3": [1], "7": [2]}),
        ("0,1,y\n1.5,2,a\n", {}, {"0": [1.5], "1": [2], "y": ["a"]}),
        ("a,b\nx,y\nz,w\n", {"data_row": 3}, {"a": ["z"], "b": ["w"]}),
        ("血,动\nhp,act\n1,a\n2,b\n", {"target": "act"}, {"hp": [1, 2], "act": ["a", "b"]}),
        ("a,b\nstring,enum\nx,y\n", {}, {"a": ["x"], "b": ["y"]}),
        ("a,b\nNA,NA\n1,2\n", {}, {"a": [None, 1], "b": [None, 2]}),
        ("a,b\noops,x\n1,x\n2,y\n3,x\n", {}, {"a": [None, 1, 2, 3], "b": ["x", "x", "y", "x"]}),
        ("a,b,\nx,y,n\nx,y,m\nx,z,k\n", {}, {"a": ["x"] * 3, "b": ["y", "y", "z"]}),
        ("a,b\n5more,z\n5more,x\n2,y\n3,x\n", {}, {"a": ["5more", "5more", "2", "3"], "b": list("zxyx")}),
        ("Guards,day one\n\nhp,act\n1,a\n2,b\n", {}, {"hp": [1, 2], "act": ["a", "b"]}),
        ("| a | b |\n|---|---|\n| 1 | x |\n| 2 | y |\n", {}, {"a": [1, 2], "b": ["x", "y"]}),
        ("# hp,x\n1,2\n", {}, {"hp": [1], "x": [2]}),
        ('hp\n1\n""\n\n3\n', {}, {"hp": [1, None, 3]}),
        ("a,b\n5more,z\n2,y\n3,y\n", {}, {"a": ["5more", "2", "3"], "b": list("zyy")}),
        ("a,b\n", {}, {"a": [], "b": []}),
        ("a,b,a\n1,2,3\n", {"drop": ["a"]}, {"b": [2]}),
        (
            'a,b\n5" gun,1\n"Big" one,2\n "x, y",3\n',
            {},
            {"a": ['5" gun', '"Big" one', "x, y"], "b": [1, 2, 3]},
        ),
        ('a,b\n"open,1\nx,2\n', {}, {"a": ['"open', "x"], "b": [1, 2]}),
        ('a,b\r"x\ry",1\r', {}, {"a": ["x\ry"], "b": [1]}),
        (
            'a,b\n"1,2",1.234\n"3,4",2.345\n',
            {"categorical": ["a"], "decimal": "."},
            {"a": ["1,2", "3,4"], "b": [1.234, 2.345]},
        ),
        ("t,Pos (x,y),a\n0,(5.2, 0.3),k\n", {}, {"t": [0], "Pos_x": [5.2], "Pos_y": [0.3], "a": ["k"]}),
        ("at,a\n(1.0, 2.0, 3.0),k\n", {}, {"at_x": [1], "at_y": [2], "at_z": [3], "a": ["k"]}),
        ("a,b\n1,run_away\n2,run_away\n3,run_away\n", {}, {"a": [1, 2, 3], "b": ["run_away"] * 3}),
        ("a,b\n1,run_away\n2,run_away\n3,run", {}, {"a": [1, 2, 3], "b": ["run_away", "run_away", "run"]}),
    ],
)
def test_small_layouts(read, contents, text, options, expected):
    assert {name: cells for name, (_, cells) in contents(read(text, **options)).items()} == expected


def test_short_rows_are_padded_and_counted(read, contents, said):
    table = read("a,b,c\n1,2\n3,4,5\n6,7\n8,9")
    assert contents(table)["c"] == ("int", [None, 5, None, None])
    assert "t.csv:2: notice: 3 rows have fewer cells" in said(table)


def test_a_row_knows_its_line(read):
    table = read('title\n\na,b\n"two\nlines",1\n\nx,\ny,3\n')
    assert [table.place(row).line for row in range(3)] == [4, 7, 8]
    assert str(table.labelled("B").take(table.labelled("b").columns["b"].values > 2).place(0)) == "t.csv:8"


@given(
    st.lists(st.lists(st.text('ab ,;"\n', max_size=4), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;"),
)
def test_cells_are_those_that_a_csv_writer_wrote(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    with patch.object(delimited, "find_layout"), patch.object(delimited, "read_rows") as read_rows:
        delimited.read_text(text.getvalue().encode(), Source(ReadOptions(separator=separator), []))
    grid = read_rows.call_args.args[0]
    assert [[cell or "" for cell in row] for row in grid.frame.rows()] == rows
    assert grid.widths.tolist() == [3] * len(rows)


def test_damaged_files_give_a_table_or_a_message(read):
    chance, outcomes = random.Random(1), set()
    for _ in range(300):
        data = bytearray(chance.choice([CLEAN, GERMAN, 'a,b\n(1, 2),"x"\n', '{"a": 1}\n{"a": 2}\n']).encode())
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(data) + 1)
            data[at : at + chance.choice([0, 1, 9, 200])] = chance.choice(
                [b"", *(bytes([b]) for b in b'",;\n\r(.0 \xe9')]
            )
        try:
            table = read(bytes(data))
            assert all(len(column.values) == table.size for column in table.columns.values())
            outcomes.add("table")
        except TreegenError as refusal:
            assert "t.csv" in str(refusal)
            outcomes.add("message")
    assert outcomes == {"table", "message"}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "攻击 逃跑 巡逻 血量 距离 敌人 动作 速度 红 高 有 无"),
        ("shift-jis", "待機 逃げる 攻撃 体力 距離 はい 回復 敵 森 スライム"),
        ("cp1252", "Wüste forêt santé Größe daño acción château niño poção don\u2019t"),
    ],
)
def test_words_that_repeat_show_the_encoding(read, encoding, words):
    text = "hp,action\r\n" + "".join(f"{hp},{word}\r\n" for hp in range(30) for word in words.split())
    assert read(text.encode(encoding)).columns["action"].categories == tuple(words.split())


@pytest.mark.parametrize("words", ["巡逻 攻击", "巡逻 攻击 逃跑"])
def test_gbk_is_likelier_than_big5(read, words):
    text = "hp,action\n" + "".join(f"2.5,{word}\n" for word in words.split() * 15)
    assert read(text.encode("gbk")).columns["action"].categories == tuple(words.split())


def test_too_few_characters_ask_for_the_encoding(read):
    data = ("hp,action\n" + "1,敌人\n2,高\n" * 6).encode("gbk")
    with pytest.raises(TreegenError, match=r"(?s)too few words.*--encoding"):
        read(data)
    assert read(data, encoding="gbk").columns["action"].categories == ("敌人", "高")


def test_a_first_utf8_character_far_down(read):
    table = read("hp,terrain\n" + "1.5,forest\n2.5,desert_plain\n" * 10_000 + "2.5,森林\n")
    assert (table.columns["terrain"].categories[-1], table.notices) == ("森林", ())


def test_a_first_legacy_character_far_down_asks_for_the_encoding(read):
    with pytest.raises(TreegenError, match=r"(?s)t\.csv:30002: error.*--encoding"):
        read(("hp,action\n" + "1.5,idle\n" * 30_000 + "2.5,巡逻\n").encode("gbk"))


@pytest.mark.parametrize("row", ['"(1.0, -2.5, 3.0)",a', "(1.0, -2.5, 3.0);a"])
def test_a_vector_in_one_cell(read, contents, row):
    text = f"at{row[-2]}act\n{row}\n{row.replace('1.0', '4.0')}\n"
    parts = {name: cells for name, (_, cells) in contents(read(text)).items()}
    assert parts == {"at_x": [1, 4], "at_y": [-2.5, -2.5], "at_z": [3, 3], "act": ["a", "a"]}
    assert read(text, target="at").columns["at"].categories[0] == "(1.0, -2.5, 3.0)"


def test_a_first_row_that_recurs_among_the_data_is_no_second_header(read):
    assert read("level,act\n" + ("boss,flee\n" + "1,hit\n2,hit\n" * 10) * 2).size == 42
    assert read(("level,act\n等级,行为\n" + "1,hit\n2,hit\n" * 10) * 2).columns["act"].categories[0] == "hit"
