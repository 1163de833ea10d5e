"""Tables as games and their designers write them. samples/ has a made-up copy of each shape."""

import json
from pathlib import Path

import pytest
import xlsxwriter

from treegen.diagnostics import TreegenError
from treegen.tables import ReadOptions, read_table

SAMPLES = Path(__file__).parent / "samples"
PLAY = {"hp": "float", "dist": "float", "action": "category"}
XY = {"pos_x": "float", "pos_y": "float", "action": "category"}


@pytest.mark.parametrize(
    ("file", "target", "size", "kinds", "notice"),
    [
        ("two_tables.xlsx", "speed", 4, {"attack": "int"}, "xlsx:9: notice: skipped a second table of 3"),
        ("marked_headers.csv", "camera", 6, {"kind": "category"}, "(lines 2, 3)"),
        ("one_row.tsv", "Damage", 1, {"Id": "int", "Damage": "int", "Delay": "float"}, "(lines 3, 4)"),
        ("switched_off.csv", "role", 4, {"hull": "int"}, "csv:4: notice: skipped 2 rows marked with #"),
        ("id_list.xlsx", "tier", 6, {"unlock_ids": "int"}, "'14,15' in column 'unlock_ids' is not a number"),
        ("skipped_row.csv", "use", 7, {"price": "int"}, "(lines 2, 3)"),
        ("times.csv", "action", 10, {"time_left": "int"}, "read as seconds: '0:05' is 5"),
        ("times.xlsx", "action", 10, {"time_left": "int"}, "read as seconds"),
        ("word_among_labels.csv", "slot", 199, {"slot": "category"}, ""),
        ("godot_null.csv", "action", 30, PLAY, ""),
        ("vectors.jsonl", "action", 9, XY, ""),
        ("vectors_unreal.csv", "action", 9, {"Pos_x": "float", "Pos_y": "float", "Pos_z": "float"}, ""),
        ("vectors_comma.csv", "action", 9, XY, ""),
        ("number_list.jsonl", "action", 9, {"obs_0": "float", "obs_1": "float"}, ""),
        ("unsaved_formula.xlsx", "action", 9, PLAY, "9 formulas have no saved result"),
        ("play.arff", "action", 9, PLAY, ""),
        ("wrapped.json", "action", 3, PLAY, ""),
        ("leading_null.json", "gold", 3, {"exp": "int"}, ""),
        ("infinity.jsonl", "action", 2, {"dist": "float"}, ""),
        ("spaces.txt", "action", 9, PLAY, ""),
    ],
)
def test_samples(said, file, target, size, kinds, notice):
    table = read_table(SAMPLES / file, target=target)
    assert table.size == size
    assert {name: table.columns[name].kind for name in kinds} == kinds
    assert notice in said(table)
    assert bool(notice) == bool(table.notices)


@pytest.mark.parametrize(
    ("file", "message", "settled", "size"),
    [
        ("two_tables.csv", r"csv:32: error: a second header.*--last-row 31", {"last_row": 31}, 30),
        ("two_tables.csv", "--header-row 32", {"header_row": 32}, 30),
        ("versions.csv", "'1.10' and '1.1' .* or two versions.*--categorical", {"decimal": "."}, None),
        ("no_header.csv", "--no-header", {"no_header": True}, 4),
        ("decimal_commas.csv", "because decimal commas", None, None),
    ],
)
def test_samples_that_can_mean_two_things(file, message, settled, size):
    with pytest.raises(TreegenError, match="(?s)" + message):
        read_table(SAMPLES / file)
    if settled:
        assert size in (None, read_table(SAMPLES / file, ReadOptions(**settled)).size)


@pytest.fixture
def cells(read, contents):
    return lambda *given, **named: {name: each for name, (_, each) in contents(read(*given, **named)).items()}


AB = {"a": [1, 2], "b": ["x", "y"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b\n1,x\n2,y\n\nBosses\nname,hp,gold\norc,5,6\n", AB),
        ("a,b\n1,x\n2,y\n\nweight,kind\n5,big\n6,small\n", AB),
        ("a,b\np,x\nq,y\n\nname,kind,home\norc,big,cave\n", {"a": ["p", "q"], "b": ["x", "y"]}),
        ("a,b\n1,x\n2,y\n3,y\n\nItems\n\ncost,name\n\n5,axe\n", {"a": [1, 2, 3], "b": list("xyy")}),
        ("a,b\nstring,string\nThe kind,Its name\np,x\n", {"a": ["p"], "b": ["x"]}),
        ("a,b\n号,伤\n1,2\n", {"a": [1], "b": [2]}),
        ("a,b\n#old,1\np,2\n#old,3\nq,4\n", {"a": ["p", "q"], "b": [2, 4]}),
        ("a,b\n1,(0.4)\n" + "1,2\n" * 3, {"a": [1] * 4, "b": [None, 2, 2, 2]}),
        ("% c\r@relation r\r@attribute a real\r@data\r1\r", {"a": [1]}),
        ("a,b\n1,x\n\n2,y\n", AB),
        ("a,b\n1,x\n\nlots,x\n2,y\n3,y\n", {"a": [1, None, 2, 3], "b": list("xxyy")}),
        ("a,b\nn,t\n1,x\na,b\nn,t\n" + "2,y\n" * 5, {"a": [1] + [2] * 5, "b": list("xyyyyy")}),
        ("##,名,字\n##var,a,b\n##type,int,string\n,1,x\n##,9,z\n,2,y\n", AB),
        ("a,b\n1,x\n#7,z\n// 8,z\n# a remark\n2,y\n", AB),
        ("a,b\nint,string\nCount,Name of it\n1,x\n2,y\n", AB),
        ("a,b\n名,字\nstring,string\np,x\n", {"a": ["p"], "b": ["x"]}),
        ("a,b\n#ff0000,1\nred,2\n", {"a": ["#ff0000", "red"], "b": [1, 2]}),
        ("a,b\n#1,1\n#2,2\n", {"a": ["#1", "#2"], "b": [1, 2]}),
        ("a,b\n#,1\n.,2\n#,3\n", {"a": list("#.#"), "b": [1, 2, 3]}),
        ("a,b\n1,x\n#N/A,y\n", {"a": [1, None], "b": ["x", "y"]}),
        ("#,b\n1,x\n2,y\n", {"#": [1, 2], "b": ["x", "y"]}),
        ("  a   b\n  1   x\n  2   y  \n", AB),
        ('a b\n1,5 "x y"\n2,5 z\n', {"a": [1.5, 2.5], "b": ["x y", "z"]}),
        ("next action\nrun away\nstand still\n", {"next action": ["run away", "stand still"]}),
        ("a;b\n1;x,p,q\n2;y,p,q\n", {"a": [1, 2], "b": ["x,p,q", "y,p,q"]}),
        ("a,b\n1,x|p|q\n2,y|p|q\n", {"a": [1, 2], "b": ["x|p|q", "y|p|q"]}),
        ("a, b\n1, x\n2, y\n", AB),
        ("t\n1:10\n-0:02.5\n1:00:00\n-\n7\n", {"t": [70, -2.5, 3600, None, 7]}),
        ("t\n1：10\n0：05\n", {"t": [70, 5]}),
        ("a\n1\n[Object:null]\n<Freed Object>\n-nan(ind)\n", {"a": [1, None, None, None]}),
        ("p,a\n(NaN, 2.0),1\n<1.5, 3>,2\n", {"p_x": [None, 1.5], "p_y": [2, 3], "a": [1, 2]}),
        ('{"o": [1]}\n{"o": [2]}\n', {"o_0": [1, 2]}),
        ("@relation r\n@attribute a real\n@attribute b string\n@data\n1\t007\n2\t7\n",
         {"a": [1, 2], "b": ["007", "7"]}),
        ("a,b\n" + "p,x\nq,y\n" * 2 + "\nitem,kind\naxe,big\n", {"a": list("pqpq"), "b": list("xyxy")}),
        ("ratio\n16:9\n16:10\n4:3\n", {"ratio": ["16:9", "16:10", "4:3"]}),
        ("a,b\n1,<null>\n2,y\n", {"a": [1, 2], "b": [None, "y"]}),
        ("p\n0.5\n0.50\n1.05\n", {"p": [0.5, 0.5, 1.05]}),
        ("x,y,b\n(1.5, 2.5),k\n", {"x": [1.5], "y": [2.5], "b": ["k"]}),
        ("% c\n@RELATION r\n@attribute 'a' real\n@attribute b {x, y}\n@DATA\n1,'x' % c\n%\n2, y\n", AB),
        ("@relation r\n@attribute a {1,2}\n@attribute b string\n@data\n1,'it\\'s, \"so\"'\n2,?\n",
         {"a": ["1", "2"], "b": ['it\'s, "so"', None]}),
        ('{"version": 1, "data": {"rows": [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]}}', AB),
        ('{"a": [1, 2], "b": ["x", "y"]}', AB),
        ('{"orc": {"a": 1, "b": "x"}, "elf": {"a": 2, "b": "y"}}', AB),
        ('{\n"a": 1,\n"b": "x"\n},\n{\n"a": 2,\n"b": "y"\n}\n', AB),
        ('{"a": -1e99999}\n{"a": Infinity}\n', {"a": [float("-inf"), float("inf")]}),
    ],
)  # fmt: skip
def test_layouts(cells, text, expected):
    assert cells(text, categorical=["b"] * ("\n\n" in text)) == expected


@pytest.mark.parametrize(
    ("vector", "axes"),
    [
        ("(1.5, -2)", "xy"),
        ("Vector2(1.5, -2)", "xy"),
        ("<1.5, -2>", "xy"),
        ("float2(1.5f, -2f)", "xy"),
        ("(1,5, -2,0)", "xy"),
        ("(1,5; -2)", "xy"),
        ("(X=1.500000,Y=-2.000000)", "xy"),
        ("P=1.5 R=-2", "pr"),
        ("{X:1.5 Y:-2}", "xy"),
        ('{"x": 1.5, "y": -2}', "xy"),
        ("[1.5,-2]", "01"),
        ("[ 1.5 -2. ]", "01"),
    ],
)
def test_vectors_in_every_format(cells, contents, tmp_path, vector, axes):
    expected = {f"at_{axes[0]}": [1.5, None], f"at_{axes[1]}": [-2, None], "n": [1, 2]}
    quoted = '"' + vector.replace('"', '""') + '"'
    assert cells(f"at,n\n{quoted},1\n<null>,2\n") == expected
    assert cells(f"at\tn\n{vector}\t1\n\t2\n") == expected
    rows = [{"at": vector, "n": 1}, {"at": None, "n": 2}]
    assert cells(json.dumps(rows), "t.json") == expected
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["at", "n"], [vector, 1], [None, 2]]):
            sheet.write_row(at, 0, row)
    for source in (rows, tmp_path / "t.xlsx"):
        assert {name: each for name, (_, each) in contents(read_table(source)).items()} == expected


@pytest.mark.parametrize("second", ["weight,kind\n5,big\n6,small\n", "kind,weight\nbig,5\nsmall,6\n"])
def test_a_second_table_with_nothing_in_common_and_no_blank_row(read, second):
    text = "hp,action\n" + "1,flee\n2,hit\n" * 4 + second
    with pytest.raises(TreegenError, match=r"t\.csv:10: error: a second header"):
        read(text)
    assert read(text, last_row=9).size == 8


def test_versions_beside_whole_and_longer_ones(read):
    with pytest.raises(TreegenError, match="two versions"):
        read("v\n1.1\n1.10\n2\n1.2.1\n")


def test_vectors_that_differ(read, cells, said):
    table = read("at;n\n" + "(1, 2);1\n" * 5 + "(1, 2, 3);1\n")
    assert "t.csv:7: notice: '(1, 2, 3)' in column 'at_x' is not a number" in said(table)
    assert "differ in length" in said(read("at;n\n[1, 2];1\n[1];2\n[1, 2, 3];3\n"))
    assert cells("at;n\n(X=1,Y=2);1\n(Y=1,X=2);2\n")["at"] == ["(X=1,Y=2)", "(Y=1,X=2)"]


def test_a_row_with_no_target_sets_no_type(read, contents, said):
    table = read("hp,kind,act\n1,a,x\n2,b,y\nmean,all,\n1.5,all,\n", target="act")
    assert contents(table)["hp"] == ("int", [1, 2])
    assert table.columns["kind"].categories == ("a", "b")
    assert said(table) == "t.csv:4: notice: skipped 2 rows with no 'act'"


@pytest.mark.parametrize(
    ("usual", "word", "kind"),
    [
        ("0 1 2", "flee", "category"),
        ("true false", "flee", "category"),
        ("0 1", "none", "category"),
        ("0 1", "NA", "int"),
    ],
)
def test_a_rare_word_in_the_target_is_a_label(read, usual, word, kind):
    assert read("\n".join(["act", *usual.split() * 20, word, ""]), target="act").columns["act"].kind == kind


def test_a_few_commas_among_whole_numbers_may_be_lists(read, cells):
    text = 'ids,n\n11,1\n12,2\n"14,15",3\n13,4\n'
    with pytest.raises(TreegenError, match=r"t\.csv:4: error: '14,15' .* a fraction or a list"):
        read(text)
    assert cells(text, decimal=",")["ids"] == [11, 12, 14.15, 13]
    assert cells(text, decimal=".")["ids"] == [11, 12, None, 13]


def test_marked_rows_are_kept_on_request(cells):
    assert cells("a,b\n#x,1\ny,2\n", keep_marked=True)["a"] == ["#x", "y"]


def test_formulas_that_a_script_saved_as_zero(contents, said, tmp_path):
    for result, expected in ((0, None), (6, 6)):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["a", "b"])
            sheet.write(1, 0, 3)
            sheet.write_formula(1, 1, "=A2*2", value=result)
        table = read_table(tmp_path / "t.xlsx")
        assert contents(table)["b"][1] == [expected]
        assert ("no saved result" in said(table)) == (expected is None)


def test_one_of_several_json_lists(read, cells):
    text = '{"units": [{"hp": 1}], "items": [{"cost": 2}]}'
    with pytest.raises(TreegenError, match="--sheet picks one: units, items"):
        read(text, "t.json")
    assert cells(text, "t.json", sheet="units") == {"hp": [1]}
    assert cells(text, "t.json", target="cost") == {"cost": [2]}


SHOTS = "hat,close\nmask,close\ncoat,mid\nvest,mid\nboot,low\nsock,low\n"
UNITS = "name,hp,gold\norc,10,1\nelf,20,2\nimp,40,4\n"


@pytest.mark.parametrize(
    ("extra", "rows"),
    [
        ("物品,镜头", SHOTS),
        ("Kind of item,Camera to use", SHOTS),
        ("Item name,Camera", SHOTS),
        ("string,CameraShot", SHOTS),
        ("FName,enum:Shot\nWorn thing,Lens used", SHOTS),
        ("字符串,枚举\n物品,镜头\ncs,client", SHOTS),
        ("物品名称,使用的镜头", "帽子,近\n面具,近\n外套,中\n靴子,低\n"),
    ],
)
def test_header_rows_above_words_alone(read, said, extra, rows):
    table = read(f"item,camera\n{extra}\n{rows}", target="camera")
    assert table.size == rows.count("\n")
    assert "t.csv:2: notice: skipped" in said(table)


@pytest.mark.parametrize(
    "text",
    [
        UNITS + "Total,70,7\n",
        UNITS + "合计：,70,7\n",
        UNITS + "\nTotal,70,7\nAverage,23.3,2.3\n",
        UNITS + ",70,7\n",
        "id,hp,gold\n1,10,1\n2,20,2\n3,40,4\nSum,70,7\n",
        "name,hp,role\norc,10,tank\nelf,20,bow\nSubtotal,30,\nimp,40,bow\nSubtotal,40,\n",
    ],
)
def test_totals_are_no_data(read, cells, said, text):
    assert cells(text)["hp"] == [10, 20, 40]
    assert "of totals" in said(read(text))
    assert len(cells(text, keep_marked=True)["hp"]) > 3


@pytest.mark.parametrize(
    "text",
    [
        "cover,hp\nnone,1\ntotal,2\nhalf,3\ntotal,4\n",
        "name,hp,role\nAnn,1,bow\nBo,2,tank\nMax,3,bow\n",
        UNITS + "ogre,70,8\n",
        "a,b,c\n0,0,x\n0,0,y\n0,0,x\n0,0,\n",
        "name,role\norc,tank\nogre,tank\nelf,bow\n\nlich,boss\nimp,bow\ntroll,tank\n",
    ],
)
def test_data_that_is_a_little_like_a_total_or_a_header(read, text):
    table = read(text)
    assert (table.size, table.notices) == (len(text.split()) - 1, ())


@pytest.mark.parametrize(
    ("text", "message", "settled", "size"),
    [
        (UNITS + "Max,40,4\n", "csv:5: error: this row may sum up.*--last-row 4", {"last_row": 4}, 3),
        (UNITS + "All,70,7\n", "csv:5: error: this row may sum up", {"last_row": 4}, 3),
        ("level,hp\n1,5\n2,6\n3,7\nMAX,9\n", "may sum up", {"keep_marked": True}, 4),
        (UNITS + "Max,40,4\n", "--keep-marked", {"keep_marked": True}, 4),
        (UNITS + "item,cost,weight\naxe,3,9\n", "csv:5: error: a second header", {"last_row": 4}, 3),
        ("name,hp\norc,1\nelf,2\nimp,3\nitem,cost\naxe,3\n", "csv:5: error: a second", {"last_row": 4}, 3),
        ("a,b\n" + SHOTS + "name,kind\naxe,big\n", "csv:8: error: a second header", {"last_row": 7}, 6),
        ("a,b\n" + SHOTS + "item,cost\naxe,3\n", "csv:8: error: a second header", {"last_row": 7}, 6),
        ("a,b\nworn,lens\n" + SHOTS * 2, "csv:2: error: .* second header row", {"data_row": 3}, 12),
        ("a,b\nworn,lens\n" + SHOTS * 2, "--data-row 2", {"data_row": 2}, 13),
    ],
)
def test_rows_that_can_mean_two_things(read, text, message, settled, size):
    with pytest.raises(TreegenError, match="(?s)" + message):
        read(text)
    assert read(text, **settled).size == size


def test_a_table_of_words_above_one_of_numbers(read):
    text = "a,b\np,q\nr,s\n\nitem,cost\naxe,3\nbow,4\nrod,5\n"
    with pytest.raises(TreegenError, match=r"(?s)header rows or data.*--data-row 2"):
        read(text, target="b")
    assert read(text, target="b", data_row=2, last_row=3).size == 2


def beside(column, other, separator=","):
    return f"x{separator}y\n" + "".join(f'"{cell}"{separator}{other}\n' for cell in column.split())


@pytest.mark.parametrize(
    ("column", "other", "separator"),
    [
        ("101 102,202 103 104", "1.5", ","),
        ("101,102 103,104,105 106", "1.5", "\t"),
        ("1001,1002 1003,1004 1005", "a", ";"),
        ("3,1 4,2 -5,7", "1.5", ","),
        ("3,1 4,2 5,7", "1.5", ";"),
        ("3,1 3,10 4,2", "a", ","),
        ("3,1 6,10 4,2", "a", ";"),
        ("3,1 3,10 4,2", "1,5", ";"),
        ("1,2 3,4 5,6 1,2,3", "a", ","),
    ],
)
def test_ids_and_map_cells_do_not_pass_for_numbers(read, cells, column, other, separator):
    text = beside(column, other, separator)
    with pytest.raises(TreegenError, match=r"(?s)column 'x' may be .* list.*--categorical x"):
        read(text)
    assert cells(text, categorical=["x"])["x"] == column.split()


@pytest.mark.parametrize(
    ("column", "other", "options", "expected"),
    [
        ("800 1,200 15,000", "1.5", {}, [800, 1200, 15000]),
        ("800 120,000 250,500", "1.5", {}, [800, 120000, 250500]),
        ("101 102,202", "1.5", {"decimal": "."}, [101, 102202]),
        ("3,1 4,25 -5,7", "a", {}, [3.1, 4.25, -5.7]),
        ("3,10 4,25 5,70", "a", {}, [3.1, 4.25, 5.7]),
        ("3,1 3,10", "a", {"decimal": ","}, [3.1, 3.1]),
    ],
)
def test_commas_that_are_in_numbers(cells, column, other, options, expected):
    assert cells(beside(column, other), **options)["x"] == expected


@pytest.mark.parametrize(
    "text",
    [
        "act,hp,dist,\nflee,10,3\nflee,17,5,4\nhit,80,2\nhit,66,5,9\n",
        "act,hp,dist,\nflee,10,3,\nflee,17,5,4,\nhit,80,2,\nhit,66,5,9,\n",
        "hp,dist,act,note\n10,3,flee\n17,4,5,flee\n80,2,hit\n66,9,5,hit\n",
        "hp,dist,act,note\n10,3,flee,\n17,4,5,flee,\n80,2,hit,\n66,9,5,hit,\n",
        "hp,mood,act,note\n10,calm,flee\n17,5,calm,flee\n80,mad,hit\n66,5,mad,hit\n",
    ],
)
def test_a_spare_column_does_not_hide_split_numbers(read, said, text):
    with pytest.raises(TreegenError, match=r"(?s)t\.csv:3: error: .*decimal commas.*--decimal \."):
        read(text)
    assert read(text, decimal=".").size == 4
    table = read(text + (text.splitlines()[1] + "\n") * 50)
    assert table.size == 52
    assert "split some numbers in two: skipped" in said(table)


@pytest.mark.parametrize("text", ["hp,act,\n17,5,flee\n66,5,hit\n", "act,hp,note\nflee,10\nhit,17,5\n"])
def test_a_notice_names_decimal_commas_where_nothing_proves_them(read, said, text):
    assert "check whether decimal commas" in said(read(text))


def test_notes_on_some_rows_shift_nothing(cells):
    for last in ("note", ""):
        assert cells(f"hp,n,act,{last}\n1,2,flee\n3,4,hit,flee\n5,6,hit\n")["act"] == ["flee", "hit", "hit"]


def test_a_blank_among_aligned_columns(read, cells):
    text = "hp   dist  ammo\n10   1.5   3\n20         4\n30   2.5   5\n40   3.5   6\n"
    with pytest.raises(TreegenError, match=r"(?s)t\.csv:3: error: .*which are blank.*write \?"):
        read(text)
    assert cells(text.replace("20    ", "20   ?"))["dist"] == [1.5, None, 2.5, 3.5]


@pytest.mark.parametrize("rows", ["flee,1,2\nhit,3,4\n", "flee,a,b\nhit,c,d\n"])
@pytest.mark.parametrize(
    "marker", ["END,END,END", "<EOF>", "End of log,,", "===,===,===", "-- old,5,6", "--old,5,6", ";old,5,6"]
)
def test_markers_are_no_actions(read, said, rows, marker):
    text = f"act,x,y\n{rows * 3}{marker}\n"
    table = read(text)
    assert table.columns["act"].categories == ("flee", "hit")
    assert "t.csv:8: notice: skipped 1" in said(table)
    assert read(text, keep_marked=True).size == 7


def test_any_word_across_numbers_is_a_marker_but_a_known_one_is_data(cells):
    assert cells("a,b\n1,x\n1,x\nRESET,RESET\n2,y\n2,y\n")["b"] == list("xxyy")
    assert cells("a,b\n1,x\n--,y\n-2,y\n")["a"] == [1, None, -2]
    assert cells("state,next\nidle,run\nrun,end\nend,end\n")["state"] == ["idle", "run", "end"]
