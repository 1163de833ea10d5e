import csv
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from treegen.diagnostics import TreegenError
from treegen.ir.limits import MAX_LIST_ITEMS
from treegen.language import parse
from treegen.tables import bind, read_table
from treegen.tables.sources import FileBytes

BRAIN = parse("""\
brain Medic
enum Role: tank, archer
record Unit:
    hp: float
    role: Role
    distance: float?
    unread: int
input allies: Unit[4]
input foes: Unit[4]
input mana: int
action heal
action rest
decide:
    pick a in allies where a.role == tank and a.hp < mana lowest a.distance: heal
    rest
""")
ROWS = [
    {"mana": 1, "allies": [{"hp": 0.5, "role": "archer", "distance": 2.0}, {"hp": 1.0, "role": "tank"}]},
    {"mana": 2, "allies": []},
    {"mana": 3, "allies": [{"role": "tank", "hp": 0.25, "distance": None, "name": "Bo"}]},
]
NAN = np.nan
EXPECTED = {
    "mana": [1, 2, 3],
    "allies": [2, 0, 1],
    "allies.hp": [[0.5, 1], [NAN, NAN], [0.25, NAN]],
    "allies.role": [[1, 0], [NAN, NAN], [0, NAN]],
    "allies.distance": [[2, NAN], [NAN, NAN], [NAN, NAN]],
}
CELLS = [["mana", "allies"], *([row["mana"], json.dumps(row["allies"])] for row in ROWS)]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return FileBytes("t.csv", text.getvalue().encode())


def as_workbook():
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(CELLS):
            sheet.write_row(at, 0, row)
    return FileBytes("t.xlsx", data.getvalue())


SOURCES = {
    "records": ROWS,
    "columns": {name: [row[name] for row in ROWS] for name in ROWS[0]},
    "pandas": pd.DataFrame(ROWS),
    "polars": pl.DataFrame(ROWS),
    "json lines": FileBytes("t.jsonl", "\n".join(map(json.dumps, ROWS)).encode()),
    "json": FileBytes("t.json", json.dumps({"Items": ROWS}).encode()),
    "csv": as_csv(CELLS),
    "csv from pandas": FileBytes("t.csv", pd.DataFrame(ROWS).to_csv().encode()),
    "unquoted tsv": FileBytes("t.tsv", "".join(f"{a}\t{b}\n" for a, b in CELLS).encode()),
    "workbook": as_workbook(),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("knowing", [{"brain": BRAIN}, {}], ids=["brain", "schema"])
def test_every_source_gives_the_same_items(source, knowing):
    table = read_table(SOURCES[source], **knowing)
    columns, notices = bind(table, BRAIN)
    np.testing.assert_equal({name: column.tolist() for name, column in columns.items()}, EXPECTED)
    assert (notices, table.notices) == ([], ())
    assert bind(table.take(np.array([2, 1])), BRAIN)[0]["allies.hp"][0].tolist() == [0.25]


def test_training_leaves_a_list_out(cli, tmp_path):
    (tmp_path / "t.csv").write_bytes(as_csv([[*CELLS[0], "hp"], *([*row, 5] for row in CELLS[1:])]).data)
    assert list(read_table(as_csv(CELLS), target="mana").columns) == ["mana"]
    assert "left out column 'allies', which holds lists" in cli("train", "t.csv", "--target", "mana").stderr
    with pytest.raises(TreegenError, match="'allies' holds lists"):
        read_table(as_csv(CELLS), target="allies").column("allies")


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("5", "the list in column 'allies' is not an array of objects: '5'"),
        ('[{"hp": 1', "is not an array of objects"),
        ('[{"hp": 1, "role": "tank"}, 7]', "item 2 in column 'allies' is not an object"),
        ('[{"role": "tank"}]', "item 1 in column 'allies' has no field 'hp'"),
        (
            '[{"hp": 1, "role": "tank", "distnce": 3}]',
            "no field 'distance'\n  hint: is 'distnce' a misspelling",
        ),
        ('[{"hp": "low", "role": "tank"}]', "'hp' is a float, but column 'allies.hp' has 'low'"),
        (json.dumps([{}] * (MAX_LIST_ITEMS + 1)), "has 1,001 items: the limit is 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_cell_is_located(cell, message):
    with pytest.raises(TreegenError) as refusal:
        bind(read_table(as_csv([CELLS[0], [1, ""], [2, cell]]), brain=BRAIN), BRAIN)
    assert str(refusal.value).startswith("t.csv:3: error: ")
    assert message in str(refusal.value)


def test_a_nested_field_never_replaces_one_of_its_name():
    brain = parse(
        "brain B\nrecord Unit:\n    at_x: int\ninput foes: Unit[4]\naction hit\naction rest\n"
        "decide:\n    pick f in foes where f.at_x > 0: hit\n    rest\n"
    )
    assert bind(read_table([{"foes": [{"at": {"x": 1}}]}], brain=brain), brain)[0]["foes.at_x"] == [[1]]
    with pytest.raises(TreegenError, match="item 1 in column 'foes' has both a nested and a flat 'at_x'"):
        bind(read_table([{"foes": [{"at": {"x": 1}, "at_x": 2}]}], brain=brain), brain)


def test_a_list_that_the_rules_read_needs_a_column():
    with pytest.raises(TreegenError, match=r"(?s)no column for the input 'allies'.*did you mean 'alies'"):
        read_table({"mana": [1], "alies": [[]]}, brain=BRAIN)


def test_a_recordings_own_columns_are_kept_aside():
    rows = [
        ["_run", "_dt", "_params", "hp", "action"],
        ["07", 0, '{"a": 1, "b": 2}', 1, "x"],
        ["07", 1, "", 2, ""],
    ]
    table = read_table(as_csv(rows), target="action")
    assert list(table.columns) == ["hp", "action"]
    extras = table.labelled("action").extras
    assert {name: column.texts().texts for name, column in extras.items()} == {
        "_params": ('{"a": 1, "b": 2}',),
        "_run": ("07",),
    }
    assert list(read_table({"_hp": [1]}).columns) == ["_hp"]
