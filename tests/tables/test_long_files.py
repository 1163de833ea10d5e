"""A long file takes quicker ways, which must give what a short one gives."""

import json
import random
import subprocess
import sys
from unittest.mock import Mock

import pytest

from treegen.diagnostics import TreegenError
from treegen.tables import delimited, json_files, sources

_chance = random.Random(1)
ROWS = [f"{_chance.random() * 90:.4f},{at:03},{at % 3 * 1.5},{_chance.choice('ab')}\n" for at in range(400)]
TOP = "hp,id,step,act\n" + "".join(ROWS)
LATE = [
    "",
    "\n\n",
    "1.5,2,0.0,a",
    "1.5,2",
    "1.5,2\n1.5,2,0.0,a\n",
    "1.5,2,0.0,a,b\n",
    ",,,\n\n1.5,,,b\n",
    "oops,2,0.0,a\n",
    "1.5,2.5,0.0,a\n",
    "nan,?,inf,a\n",
    '1.5,2,0.0,"a\nb"\n1.5,x,0.0,a\n',
    '1.5,2,0.0,"a\nb"\n1.5,2,0.0,a\n',
    '1.5,2,0.0,5" gun\n',
    "1.5,76561198000000001,0.0,a\n",
    "hp,id,step,act\n1.5,2,0.0,a\n",
    "\nx,y,z,w\n1,2,3,4\n",
    "#1.5,2,0.0,a\n",
    "1.5,2,0.0,\udcff\n",
    "oops,x,0.0,a\n1.5,2.5,0.0,a\n",
    "1.5,2,0.0,c\n",
    "\0\0\0\n1.5,2,0.0,a\0\n",
    "\ufeffhp,id,step,act\n1.5,2,0.0,a\n",
    "Total,79800,598.5,\n",
    "END\n",
    '1.5,"1,600",0.0,a\n',
    "1.5,2.5",
]


@pytest.fixture
def outcome(read, contents, said):
    def outcome(data, name="t.csv"):
        try:
            table = read(data, name, encoding="utf-8")
        except TreegenError as refusal:
            return refusal.diagnostics[-1]
        spellings = [column.texts().texts for column in table.columns.values() if name == "t.csv"]
        return contents(table), said(table), table.place(table.size - 1), spellings

    return outcome


@pytest.mark.parametrize("late", LATE)
@pytest.mark.parametrize("style", [{}, {10: "\r\n"}, {44: ";", 46: ","}], ids=["plain", "crlf", "german"])
def test_text(outcome, monkeypatch, late, style):
    data = ("Log\n\n" + TOP + late).translate(style).encode(errors="surrogateescape")
    short = outcome(data)
    monkeypatch.setattr(delimited, "_LONG_TEXT", 0)
    monkeypatch.setattr(delimited, "_split_typed", whole := Mock(wraps=delimited._split_typed))
    assert outcome(data) == short
    assert whole.called


@pytest.mark.parametrize(
    "late", ["1,TRUE", "1,tr", "1,\n", "1, true\n", "1,0\n", "1,ture\n", "1,?\n", "hp,seen\n"]
)
def test_bools(outcome, monkeypatch, late):
    data = "hp,seen\n" + "1,true\n2,False\n" * 200 + late
    short = outcome(data)
    monkeypatch.setattr(delimited, "_LONG_TEXT", 0)
    assert outcome(data) == short


@pytest.mark.parametrize(
    "late", ["", '\n{"hp": 1e999}', '{"hp": "x", "new": [1, 2]}', '{"at": null}', '{"hp": 1']
)
def test_json_lines(outcome, monkeypatch, late):
    rows = ({"hp": at / 4, "at": {"x": at}, "obs": [at / 2, 0.5], "seen": at > 3} for at in range(9))
    data = "".join(json.dumps(row) + "\n" for row in rows) + late
    short = outcome(data, "t.jsonl")
    monkeypatch.setattr(json_files, "_LONG_JSON", 0)
    assert outcome(data, "t.jsonl") == short


@pytest.mark.parametrize(
    "data",
    [
        "hp;gold\n" + "12,5;7\n" * 300 + "12,5;1.797\n",
        "hp\tgold\n" + "12\t7\n" * 300 + "12\t14,15\n",
        "hp,gold,note\n" + "12,7\n" * 300,
    ],
    ids=["thousands", "list", "unfilled"],
)
def test_what_the_top_does_not_show(outcome, monkeypatch, data):
    short = outcome(data)
    monkeypatch.setattr(delimited, "_LONG_TEXT", 0)
    assert outcome(data) == short


def test_a_file_that_is_read_in_pieces(outcome, monkeypatch):
    whole = outcome(TOP)
    monkeypatch.setattr(sources, "_PIECE", 1000)
    assert outcome(TOP) == whole


def test_a_processor_that_polars_cannot_use(tmp_path):
    (tmp_path / "polars.py").write_text(
        "import warnings\nwarnings.warn('Missing required CPU features.', RuntimeWarning)"
    )
    program = (
        "import sys; sys.path.insert(0, sys.argv[1]); import treegen.tables as t; t.read_table(sys.argv[2])"
    )
    done = subprocess.run([sys.executable, "-c", program, tmp_path, __file__], capture_output=True, text=True)
    assert 'pip install "polars[rtcompat]"' in done.stderr
