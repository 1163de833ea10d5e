"""The page and the drawing, in headless Chromium."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from tests.strategies import random_brain
from tests.views.samples import GUARD, HEALER, HOSTILE, balanced, named_with, random_evidence, random_values
from treegen import ir
from treegen.api.showing import FORMATS, Picture, picture_of, svg
from treegen.check.testing import run_tests
from treegen.language import parse
from treegen.reference import Memory
from treegen.reference.paths import trace
from treegen.views.pictures.view import view_of

PROBES = Path(__file__).with_name("probes.js").read_text(encoding="utf-8")
LONG_LIST = (
    "brain B\ninput x: int in 0..140\naction a\ndecide:\n"
    + "".join(f"    if x == {n}: a\n" for n in range(140))
    + "    a\n"
)


def probe(page, name, argument=None):
    return page.evaluate(f"(argument) => ({PROBES}).{name}(argument)", argument)


def page_of(text):
    return FORMATS[".html"](picture_of(parse(text)))


def with_rows(brain, seed):
    return Picture(view_of(brain, random_evidence(brain, seed)[0]))


def as_html(*drawings):
    return '<meta charset="utf-8">' + "".join(drawings)


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def enter(page, name, text):
    field(page, name).fill(text)
    field(page, name).press("Enter")


def copied(page, button):
    page.click(button)
    text = page.input_value("#copied")
    page.keyboard.press("Escape")
    return text


def test_controls_and_time_follow_the_reference(visit):
    page, brain = visit(page_of(GUARD)), parse(GUARD)
    values, memory, dt = {}, Memory(), 0
    typed = {"health": 50, "ammo": 5, "distance": 12}
    moves = [
        ({}, lambda: None),
        (typed, lambda: [field(page, name).fill(str(value)) for name, value in typed.items()]),
        ({"noise": 2}, page.get_by_label("gunshot").check),
        ({"noise": 0}, page.get_by_role("radio", name="quiet").check),
        ({"sees_player": 1}, page.get_by_label("true").check),
        ({}, lambda: None),
        ({"distance": math.nan}, page.get_by_role("checkbox").check),
        ({"health": 20}, lambda: page.get_by_role("slider", name="health").fill("20")),
        ({"health": 44.5}, lambda: field(page, "health").fill("４４.５")),
        (
            {"health": 60, "flee_below": 70},
            lambda: (enter(page, "health", "60"), enter(page, "flee_below", "70")),
        ),
    ]
    page.fill("#dt", "0.5")
    seen = set()
    for changed, move in moves:
        move()
        values |= changed
        path = trace(brain, values, memory, dt)
        assert page.text_content("#decision") == path.result
        assert page.text_content("#place") == f"rule {path.rule.number}, <rules>:{path.rule.span.line}"
        seen.add(path.rule.number)
        page.click("#step")
        dt = 0.5
    assert len(seen) >= 6
    page.click("#restart")
    assert (page.locator("#stretches button").count(), field(page, "health").input_value()) == (1, "60")


@pytest.mark.parametrize("seed", range(14))
def test_the_lit_path_and_the_reasons_are_the_references(visit, seed):
    brain, random, memory = random_brain(seed), np.random.default_rng(seed), Memory()
    page = visit(FORMATS[".html"](picture_of(brain)))
    for row in range(5):
        values = random_values(brain, random)
        given = [
            values[each.name]
            if isinstance(each, ir.Input)
            else [[*item.values()] for item in values[each.name]]
            for each in brain.all_inputs
        ]
        probe(page, "setInputs", given)
        path = trace(brain, values, memory, min(row, 1))
        drawn = (event.statement for event in path.events if not isinstance(event.statement, ir.Pass))
        assert probe(page, "litPath") == {"rule": path.rule.number, "statements": [*map(brain.id_of, drawn)]}
        for (text, depth, held, remark, readings), step in zip(probe(page, "steps"), path.steps, strict=True):
            assert (text, depth, held, remark[:5]) == (step.text, step.depth, step.held, step.remark[:5])
            expected = dict(step.values)
            assert all(
                value == expected[name] or float(value) == float(expected[name]) for name, value in readings
            )
            assert {name for name in expected if "(" not in name} <= dict(readings).keys()
        page.evaluate("document.getElementById('step')?.click()")


def test_a_list_a_state_and_each_candidates_score(visit):
    page = visit(page_of(HEALER))
    for position, (id, hp) in enumerate([("7", "0.25"), ("8", "0.125")]):
        page.get_by_label("Add an item to allies").click()
        enter(page, f"allies[{position}].id", id)
        enter(page, f"allies[{position}].hp", hp)
    assert page.text_content("#decision") == "drink"
    assert page.locator("#steps i").all_text_contents() == ["score 0.25", "score 0.125"]
    page.click("#step")
    assert field(page, "potions").input_value() == "2"
    enter(page, "potions", "0")
    assert page.text_content("#decision") == "rest"
    enter(page, "mana", "50")
    page.get_by_label("Remove allies[1]").click()
    assert page.text_content("#decision") == "heal(target: 7)"
    assert "barknone → medic" in page.locator("#memory li").all_text_contents()
    with_test = parse(HEALER + copied(page, "#copy-test"))
    assert (len(with_test.tests), run_tests(with_test).failures) == (2, [])


def test_each_let_has_its_formula_and_value(visit):
    page = visit(page_of(GUARD))
    assert page.locator("#lets li > *").all_text_contents() == [
        "hurt",
        "true",
        "health < flee_below or (current == flee and health < 45)",
    ]
    assert page.locator("#key li").all_text_contents() == list(parse(GUARD).action_named)


def test_a_test_can_be_loaded(visit):
    page = visit(page_of(HEALER))
    page.select_option("#situations", "drinks when out of mana")
    assert (page.text_content("#decision"), field(page, "potions").input_value()) == ("drink", "1")


def test_changes_are_marked_copied_and_kept_in_the_address(visit):
    page = visit(page_of(GUARD))
    enter(page, "flee_below", "30.5")
    enter(page, "health", "10")
    page.click("#step")
    enter(page, "health", "40")
    page.wait_for_function("decodeURIComponent(location.hash).includes('40')")
    page.reload()
    assert page.text_content("#decision") == "flee"  # only because it fled before
    assert page.locator(".changed .name").all_text_contents() == ["health", "flee_below"]
    assert copied(page, "#copy-params") == "param flee_below: float = 30.5\n"
    test = copied(page, "#copy-test")
    assert (test.count("expect flee"), run_tests(parse(GUARD + test)).failures) == (2, [])
    page.get_by_label("Change back to 25").click()
    assert page.is_disabled("#copy-params")


def test_the_seed_agrees_with_its_field_after_going_back(visit):
    page, brain = visit(page_of(GUARD)), parse(GUARD)
    seed = next(n for n in range(99) if trace(brain, {"health": 90}, Memory(n)).result == "smoke")
    enter(page, "health", "90")
    page.fill("#seed", str(seed))
    page.press("#seed", "Enter")
    visit("<p>Elsewhere</p>").go_back()
    assert (page.input_value("#seed"), page.text_content("#decision")) == (str(seed), "smoke")


def test_a_half_typed_value_does_not_enter_the_memory(visit):
    page = visit(page_of(GUARD))
    enter(page, "health", "90")
    page.click("#play")
    field(page, "health").fill("4")
    page.evaluate("step()")
    field(page, "health").press("0")
    page.evaluate("step()")
    field(page, "health").press("Enter")
    assert field(page, "health").input_value() == "40"
    assert "flee" not in page.text_content("#stretches") + page.text_content("#decision")


@pytest.mark.parametrize(
    ("name", "text", "needs"), [("health", "", "a number"), ("ammo", "2.5", "a whole number")]
)
def test_a_value_of_the_wrong_kind_gets_a_message(visit, name, text, needs):
    page = visit(page_of(GUARD))
    enter(page, name, text)
    assert page.inner_text("#remark").startswith(f"{name} needs {needs}")
    enter(page, name, "3")
    assert page.is_hidden("#remark")


def test_a_control_shows_what_its_values_would_decide(visit):
    page = visit(page_of(GUARD))
    stops = re.findall(r"#\w{6}", page.get_attribute("#value-0 [type=range][style]", "style"))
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
    assert nodes.count() < 60
    enter(page, "x", "1234")
    assert (page.text_content("#decision"), page.get_attribute(".node.decides", "data-rule")) == (
        "a2",
        "1235",
    )
    assert probe(page, "showsDecision")
    page.click("#fit")
    folded = nodes.count()
    page.locator(".folded:not(.lit) .toggle").first.click()
    assert folded + 5 < nodes.count() < folded + 20


def test_the_deciding_card_stays_in_view_in_a_long_list(visit):
    page = visit(page_of(LONG_LIST))
    moves = [
        *(lambda x=x: page.get_by_role("slider", name="x").fill(x) for x in ("120", "3", "140", "70")),
        *(lambda id=id: page.click(id) for id in ("#zoom-in", "#zoom-in", "#zoom-out", "#unfold")),
        lambda: page.locator(".node.if.lit text").nth(-2).click(),
        lambda: page.dispatch_event(".node.start", "click"),
        lambda: page.click("#fold"),
        lambda: (page.set_viewport_size({"width": 950, "height": 400}), page.screenshot()),
    ]
    for number, move in enumerate(moves):
        move()
        assert probe(page, "showsDecision"), number


def test_search_finds_cards_through_lets_and_unfolds_them(visit):
    page = visit(page_of(GUARD))
    page.click("#fold")
    page.keyboard.press("/")
    page.keyboard.type("CURRENT")
    assert (page.text_content("#matches"), page.get_attribute(".found", "aria-label")) == ("1 of 3", "hurt")
    page.keyboard.press("Enter")
    assert page.get_attribute(".found", "aria-label") == "current == investigate and elapsed < 3"


def test_the_keyboard_alone_reaches_the_tree_and_moves_in_it(visit):
    page = visit(page_of(GUARD))
    for key in ("Tab", "Enter", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.get_attribute(".found", "aria-label") == "hurt"
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    assert page.locator(".node").count() == 3


def test_on_a_phone_the_decision_stays_on_screen_and_two_fingers_zoom(chromium, tmp_path):
    page = chromium.new_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    (tmp_path / "x.html").write_text(page_of(GUARD), encoding="utf-8")
    page.goto((tmp_path / "x.html").as_uri())
    assert probe(page, "showsDecision")
    before, touches = page.locator(".start .card").bounding_box(), page.context.new_cdp_session(page)
    for type, reach in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60)):
        points = [{"x": 180 + sign * reach, "y": 250, "id": sign + 1} for sign in (-1, 1)]
        touches.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": points})
    touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert page.locator(".start .card").bounding_box()["width"] == pytest.approx(
        2 * before["width"], rel=0.05
    )
    page.get_by_role("slider", name="flee_below").scroll_into_view_if_needed()
    assert 0 <= page.locator("#decision").bounding_box()["y"] < 100
    assert page.evaluate("[scrollY > 0, document.documentElement.scrollWidth]") == [True, 375]


def test_the_dark_theme_reaches_the_cards(visit):
    page = visit(page_of(GUARD))

    def fills():
        parts = ("card", "text")
        return [
            page.locator(f".node.if .{part}, .node.if {part}").last.evaluate(
                "(e) => getComputedStyle(e).fill"
            )
            for part in parts
        ]

    light = fills()
    page.click("#theme")
    dark = fills()
    page.click("#theme")
    assert [int(re.search(r"\d+", each)[0]) > 128 for each in light + dark] == [True, False, False, True]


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
    assert page.locator("#unreached button").all_text_contents() == ["run rule 3, ranger.tgen:11"]
    page.click("#unreached button")
    assert page.get_attribute(".found", "data-rule") == "3"
    assert page.locator("#worst b").all_text_contents() == ["1 of 3", "1 of 2"]
    page.click("#worst button")
    assert page.get_attribute(".found", "data-rule") == "1"


def test_figures_are_hidden_while_a_param_is_changed(cli, visit):
    rules = Path("ranger.tgen").read_text().replace("gap < 5", "gap < near") + "param near: float = 5\n"
    Path("ranger.tgen").write_text(rules)
    cli("show", "ranger.tgen", "--data", "ranger.csv", "--target", "did", "-o", "page.html")
    page = visit(Path("page.html").read_text(encoding="utf-8"))
    figures = page.locator("#score, #confusion, #worst, g.counted").locator("visible=true")
    shown = figures.count()
    enter(page, "near", "8")
    assert (figures.count(), page.is_visible("#stale-note")) == (0, True)
    enter(page, "near", "5")
    assert figures.count() == shown > 5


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
        probe(page, "setInputs", [position])
        assert page.text_content("#decision") == name
    assert page.title() == page.text_content("h1") == names[0]
    assert page.locator(".choices label:visible").all_text_contents() == names
    assert page.locator("#confusion th[scope=row]").all_text_contents() == names
    assert page.eval_on_selector("#side", "(side) => side.scrollWidth <= side.clientWidth")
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
