"""The page and the drawing, in headless Chromium."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from tests.strategies import random_brain
from tests.views.samples import GUARD, HOSTILE, balanced, named_with, random_columns, random_evidence
from treegen.api.showing import FORMATS, Picture, picture_of, svg
from treegen.batch import Memory
from treegen.language import parse
from treegen.reference.paths import decision_text, trace
from treegen.views.pictures.view import view_of

PROBES = Path(__file__).with_name("probes.js").read_text(encoding="utf-8")


def probe(page, name, argument=None):
    return page.evaluate(f"(argument) => ({PROBES}).{name}(argument)", argument)


def page_of(text):
    return FORMATS[".html"](picture_of(parse(text)))


def with_rows(brain, seed):
    return Picture(view_of(brain, random_evidence(brain, seed)[0]))


def as_html(*drawings):
    return '<meta charset="utf-8">' + "".join(drawings)


def test_controls_and_time_follow_the_interpreter(visit):
    page, brain = visit(page_of(GUARD)), parse(GUARD)
    values, memory, dt = {"health": 50, "ammo": 5, "distance": 12}, Memory.fresh(brain, 0), 0
    moves = [
        ({}, lambda: None),
        ({"noise": 2}, page.get_by_label("gunshot").check),
        ({"noise": 0}, page.get_by_label("quiet").check),
        ({"sees_player": 1}, page.get_by_label("true").check),
        ({}, lambda: None),
        ({"distance": math.nan}, page.get_by_label("unknown").check),
        ({"health": 20}, lambda: page.get_by_role("slider", name="health").fill("20")),
        ({"health": 44.5}, lambda: page.get_by_role("spinbutton", name="health").fill("44.5")),
        (
            {"health": 60, "flee_below": 70},
            lambda: (page.fill("#value-0-number", "60"), page.fill("#value-5-number", "70")),
        ),
    ]
    page.fill("#dt", "0.5")
    seen = set()
    for changed, move in moves:
        move()
        values |= changed
        path = trace(brain, values, memory, dt)
        assert page.text_content("#decision") == decision_text(path.decision)
        assert page.text_content("#place") == f"rule {path.rule.number}, <rules>:{path.rule.span.line}"
        seen.add(path.rule.number)
        page.click("#step")
        dt = 0.5
    assert len(seen) >= 6
    page.click("#restart")
    assert page.locator("#timeline span").count() == 1


@pytest.mark.parametrize("seed", range(14))
def test_the_lit_path_is_the_interpreters(visit, seed):
    brain = random_brain(seed)
    page = visit(FORMATS[".html"](picture_of(brain)))
    columns, memory = random_columns(brain, 6, np.random.default_rng(seed)), Memory.fresh(brain, 0)
    positions = {id(statement): position for position, statement in enumerate(brain.statements)}
    for row in range(6):
        values = {name: float(column[row]) for name, column in columns.items()}
        probe(page, "setControls", [None if math.isnan(value) else value for value in values.values()])
        path = trace(brain, values, memory, min(row, 1))
        asked = dict.fromkeys(positions[id(step.statement)] for step in path.steps)
        assert probe(page, "litPath") == {"rule": path.rule.number, "statements": list(asked)}
        page.evaluate("document.getElementById('step')?.click()")


def test_a_control_shows_what_its_values_would_decide(visit):
    page = visit(page_of(GUARD))
    stops = re.findall(r"#\w{6}", page.get_by_role("slider", name="health").get_attribute("style"))
    colours = picture_of(parse(GUARD)).view.colours
    assert stops == [colours.of("flee")] * 24 + [colours.of("patrol")] * 76


def test_the_page_lays_out_as_the_drawing_does(visit):
    picture = with_rows(parse(GUARD), 0)
    on_page, in_drawing = (
        [float(number) for number in re.findall(r"-?[\d.]+(?:e-\d+)?", probe(visit(text), "geometry"))]
        for text in (FORMATS[".html"](picture), as_html(FORMATS[".svg"](picture)))
    )
    assert len(on_page) > 300
    assert on_page == pytest.approx(in_drawing, abs=0.06)


def test_a_large_brain_opens_folded_and_shows_its_path(visit):
    page = visit(page_of(balanced(2000)))
    nodes = page.locator(".node")
    folded = nodes.count()
    assert folded < 60
    page.fill("#value-0-number", "1234")
    assert (page.text_content("#decision"), page.get_attribute(".decides", "data-rule")) == ("a2", "1235")
    leaf, canvas = (page.locator(each).bounding_box() for each in (".decides .card", "#canvas"))
    assert all(
        0 < leaf[axis] - canvas[axis] < canvas[size] for axis, size in (("x", "width"), ("y", "height"))
    )
    page.click("#fit")
    page.locator(".folded:not(.lit) .toggle").first.click()
    assert folded + 5 < nodes.count() < folded + 20
    page.click(".start .toggle")
    assert nodes.count() == 1


def test_a_long_list_opens_folded_even_where_the_path_runs_through_all_of_it(visit):
    rules = "".join(f"    if x == {n}: a\n" for n in range(300))
    page = visit(page_of(f"brain B\ninput x: int\naction a\ndecide:\n{rules}    a\n"))
    assert page.locator(".node").count() < 60
    page.click("#place")
    assert page.get_attribute(".decides.found", "data-rule") == "300"


def test_dragging_pans_and_the_wheel_zooms(visit):
    page = visit(page_of(GUARD))
    card, count = page.locator(".start .card"), page.locator(".node").count()
    before = card.bounding_box()
    page.mouse.move(before["x"] + 10, before["y"] + 10)
    page.mouse.down()
    page.mouse.move(before["x"] + 110, before["y"] + 60, steps=3)
    page.mouse.up()
    after = card.bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((100, 50), abs=1)
    assert page.locator(".node").count() == count
    page.dispatch_event("#canvas", "wheel", {"deltaY": -300})
    assert card.bounding_box()["width"] > 1.5 * before["width"]


def test_the_report(cli, visit):
    cli("show", "ranger.tgen", "--data", "ranger.csv", "--target", "did", "-o", "page.html")
    page = visit(Path("page.html").read_text(encoding="utf-8"))
    assert page.text_content("#score") == "66.7%"
    assert page.locator("#confusion td").all_text_contents() == list("100120011")
    assert sorted(page.locator(".bar span:first-child").all_text_contents()) == ["armed", "gap"]
    assert page.locator("#unreached button").all_text_contents() == ["runrule 3, ranger.tgen:11"]
    page.click("#unreached button")
    assert page.get_attribute(".found", "data-rule") == "3"


@pytest.mark.parametrize("first", range(3))
def test_labels_stay_text_on_the_page(cli, visit, first):
    names = HOSTILE[first:][:8]
    cells = ['"' + name.replace('"', '""') + '"' for name in names]
    Path("a.tgen").write_text(named_with(names), encoding="utf-8")
    rows = [f"{cells[0]},{cells[1]}", *(f"{cell},{cell}" for cell in cells[1:])]
    Path("a.csv").write_text("\n".join(rows), encoding="utf-8")
    assert cli("show", "a.tgen", "--data", "a.csv", "--target", names[1], "-o", "a.html").exit_code == 0
    page = visit(Path("a.html").read_text(encoding="utf-8"))
    for position, name in enumerate(names):
        probe(page, "setControls", [position])
        assert page.text_content("#decision") == name
    assert page.title() == page.text_content("h1") == names[0]
    assert page.locator(".choices label").all_text_contents() == names
    assert page.locator("#confusion th[scope=row]").all_text_contents() == names
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_no_label_overlaps_or_clips(visit):
    long = [
        "W" * 300,
        "撤退" * 40,
        "мягкий шаг к укрытию",
        "😀🙂",
        "سرعة",
        "i" * 50,
        "敵を追いかける",
        "공격",
    ]
    brains = [parse(GUARD), parse(named_with(HOSTILE)), parse(named_with(long)), *map(random_brain, range(8))]
    drawings = [each for brain in brains for each in (svg(brain), FORMATS[".svg"](with_rows(brain, 1)))]
    assert probe(visit(as_html(*drawings)), "misplaced") == []


def test_chinese_and_latin_labels_fit_even_where_a_viewer_does_not_pin_their_width(visit):
    names = ["investigate_the_noise", "WARN ALL GUARDS", "Überfall", "撤退" * 40, "攻击 player"]
    page = visit(as_html(re.sub(r' textLength="[\d.]+"', "", svg(parse(named_with(names))))))
    assert probe(page, "misplaced") == []
    page.evaluate("document.querySelector('svg').setAttribute('letter-spacing', 3)")
    assert probe(page, "misplaced")
