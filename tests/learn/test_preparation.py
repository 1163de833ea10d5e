"""Derived inputs, bins, groups, weights, and the honesty of the held-out estimate."""

import json

import numpy as np
import pytest

import treegen
from treegen import ir
from treegen.cli.progress import ProgressLine
from treegen.diagnostics import display_width
from treegen.learn import fitting
from treegen.tables import Column


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def fits(monkeypatch):
    """The problem and the settings of each fit."""
    calls, fit = [], fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda *given: calls.append(given[:2]) or fit(*given))
    return calls


def held_out(result):
    return json.loads(result.stdout)["held_out"]


def test_a_derived_value_is_a_let_over_raw_inputs(train, predict, random):
    hp, full = random.integers(1, 100, (2, 300))
    columns = {"hp": hp, "max hp": hp + full, "act": np.where(hp / (hp + full) < 0.25, "flee", "fight")}
    flags = ("--derive", "share = hp / `max hp`", "--derive", "percent = 100 * share", "--drop", "max hp")
    result = train(columns, *flags, "--folds", 0)
    assert "let share = hp / `max hp`" in result.text
    assert len(result.brain.rules) == 2
    assert predict("npc.tgen", columns) == list(columns["act"])


def test_bin_edges():
    column = Column("x", "float", np.array([0, 1, 2, 3, 4, 5, 6, 7, 100, np.nan]))
    assert fitting.bin_edges(column, 4, "quantile") == [2, 4, 6]
    assert fitting.bin_edges(column, 4, "width") == [25, 50, 75]
    assert fitting.bin_edges(Column("x", "int", np.array([0] * 9 + [3])), 4, "quantile") == [3]


def test_rules_cut_only_at_the_edges_of_bins(train, predict):
    x = np.arange(101.0)
    train({"x": x + 0.5, "act": np.where(x < 47, "a", "b")}, "--bins", 4, "--binning", "width")
    assert predict("npc.tgen", {"x": [48, 50.4, 50.5]}) == ["a", "a", "b"]


@pytest.mark.filterwarnings("ignore:.*(no split|no rule)")
def test_each_fold_bins_and_fits_its_own_rows_alone(fits):
    x = np.array([*range(19), 1000.0])
    treegen.train({"x": x, "act": x > 9}, "act", bins=2, binning="width", report=True, keep="x")
    assert [problem.size for problem, _ in fits] == [20, 16, 16, 16, 16, 16]
    for problem, settings in fits:
        seen = problem.features[0].values
        assert settings.cuts == {0: [(seen.min() + seen.max()) / 2]}


def test_a_large_table_takes_one_further_fit_and_the_api_none_unless_asked(fits, random):
    x = random.random(8000)
    table = {"x": x, "act": x > 0.5}
    assert treegen.train(table, "act", algorithm="cart", max_depth=1).report is None
    assert len(fits) == 1
    report = treegen.train(table, "act", algorithm="cart", max_depth=1, report=True).report
    assert len(fits) == 3
    assert report["held_out"]["scores"]["rows"] == 1600


def test_noise_is_not_reported_as_skill(train, random):
    columns = {**{f"x{n}": random.random(300) for n in range(5)}, "act": random.integers(0, 2, 300)}
    report = json.loads(train(columns, "--algorithm", "id3", "--format", "json").stdout)
    assert report["training"]["accuracy"] > 0.95
    assert report["held_out"]["scores"]["accuracy"] < 0.6


@pytest.mark.parametrize(
    ("column", "flags"), [("_run", ()), ("_run", ("--group", "_run")), ("match", ("--group", "match"))]
)
def test_near_copies_are_held_out_together(train, random, column, flags):
    match = random.permutation(300) // 5
    columns = {
        "x": random.random(60)[match] + random.random(300) / 1e4,
        "act": random.integers(0, 2, 60)[match],
    }
    common = ("--algorithm", "id3", "--format", "json")
    assert held_out(train(columns, *common))["scores"]["accuracy"] > 0.9
    result = train({**columns, column: match}, *common, *flags)
    low, high = held_out(result)["scores"]["interval"]
    assert held_out(result)["group"] == column
    assert low < 0.55 and high - low > 0.18
    assert [each.name for each in result.brain.inputs] == ["x"]


def test_several_files_are_one_table(cli, write, predict):
    first = write({"x": [1, 2] * 3, "act": ["a", "b"] * 3}, "one.csv")
    second = write({"act": ["c", "b"] * 3, "x": [3, 2] * 3}, "two.csv")
    assert "Read 12 rows" in cli("train", first, second, "--target", "act", "-o", "n.tgen").stderr
    assert predict("n.tgen", {"x": [1, 2, 3]}) == ["a", "b", "c"]


def test_weights_and_balance_outvote_the_common_action(train, predict):
    columns = {"x": [0] * 170 + [1] * 30, "act": ["walk"] * 190 + ["jump"] * 10}
    train(columns)
    assert predict("npc.tgen", {"x": [0, 1]}) == ["walk", "walk"]
    train(columns, "--balanced")
    assert predict("npc.tgen", {"x": [0, 1]}) == ["walk", "jump"]
    for name in ("w", "_dt"):
        weighted = {**columns, "_run": range(200), name: [1] * 190 + [5] * 10}
        assert len(train(weighted, "--weight", name).brain.inputs) == 1
        assert predict("npc.tgen", {"x": [0, 1]}) == ["walk", "jump"]


def test_choose_imitates_a_mix(train):
    brain = train({"x": [0] * 100 + [1] * 100, "act": ["a"] * 170 + ["b"] * 30}, "--choose").brain
    [choice] = brain.chooses
    assert [(option.weight.value, option.body[0].action) for option in choice.options] == [
        (70, "a"),
        (30, "b"),
    ]
    assert ir.Act in map(type, brain.rules)


def test_the_table_by_criterion_and_depth(train, random):
    a, b = random.integers(0, 2, (2, 80))
    result = train({"a": a, "b": b, "act": a & b}, "--compare", "--max-depth", 2, "--report", "r.json")
    with open("r.json", encoding="utf-8") as file:
        trials = json.load(file)["comparison"]
    assert {(each["criterion"], each["depth"], each["score"] == 1) for each in trials} == {
        (criterion, depth, depth == 2) for criterion in ("gini", "entropy", "gain-ratio") for depth in (1, 2)
    }
    assert ["2", "100.0%", "100.0%", "100.0%"] in [line.split() for line in result.stderr.splitlines()]


def test_the_report_aligns_with_chinese_text(train):
    result = train({"体力": [1, 9] * 5, "act": ["逃跑", "go"] * 5})
    matrix = [line for line in result.stderr.splitlines() if "|" in line]
    assert len(matrix) == 3
    assert len({display_width(line) for line in matrix}) == 1


def test_labels_cannot_command_the_terminal(train):
    assert "\x1b" not in train({"x": [1, 9] * 5, "act": ["\x1b]0;title\x07", "go"] * 5}).stderr


def test_progress_shows_only_on_long_runs(capsys):
    now = [0.0]
    progress = ProgressLine(lambda: now[0])
    for now[0], share in ((1, 0.1), (3, 0.3), (4, 0.4), (9, 0.9)):
        progress("growing", share)
    assert capsys.readouterr().err == "growing (30%)\ngrowing (90%)\n"


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (("--drop", "MATCH", "--group", "match"), 0, "keeping each match whole"),
        (("--drop", "ACT"), 1, "'act' is the target"),
        (("--drop", "hp,match"), 1, "repeat the option for each column"),
        (("--derive", "share = hp / Max HP"), 1, "write this column's name as `Max HP`"),
        (("--derive", "比例＝hp / `Max HP`", "--drop", "hp"), 0, "(derived)"),
    ],
)
def test_columns_as_people_name_them(train, flags, status, said):
    log = {"hp": [1, 9] * 4, "Max HP": [10] * 8, "match": [1, 1, 2, 2] * 2, "act": ["flee", "fight"] * 4}
    assert said in train(log, *flags, status=status).stderr


def test_the_score_comes_after_the_rules_and_the_notices(cli, write):
    log = write({"id": range(8), "hp": [1, 9] * 4, "act": ["flee", "fight"] * 4})
    shown = cli("train", log, "--target", "act").output
    order = ["Read 8 rows", "notice: left out", "decide:", "Held-out accuracy"]
    assert sorted(order, key=shown.index) == order
