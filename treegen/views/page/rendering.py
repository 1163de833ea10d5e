"""The page as one file, which needs no network."""

import json
from collections.abc import Sequence

from treegen import ir
from treegen.targets.json import javascript_runtime, to_json
from treegen.targets.templating import render_template, static_file
from treegen.views.page.controls import controls, situations
from treegen.views.page.kinds import Json, kind_of, kinds, named
from treegen.views.page.reasons import Reasons
from treegen.views.page.report import Report, matrix_labels, unreached_rules, worst_rules
from treegen.views.pictures import colours, layout
from treegen.views.pictures.svg import line_style
from treegen.views.pictures.text import FONTS, visible
from treegen.views.pictures.view import View

_SCRIPTS = (
    *("values", "deciding", "lives", "recording", "drawing", "viewport", "tree"),
    *("controls", "why", "timeline", "copying", "page"),
)
# Cards are drawn in light colours, and the page's theme stands in for each of these.
_THEMED = {
    "ink": colours.INK,
    "faint": colours.FAINT_INK,
    "wire": colours.LINE,
    "line": colours.FAINT_LINE,
    "wash": colours.WASH,
    "paper": colours.PAPER,
}


def render(
    view: View, report: Report | None = None, batches: Sequence[Json] = (), version: str | None = None
) -> str:
    """A page with a `version` is served, and asks its server for what has changed since."""
    brain, reasons = view.brain, Reasons(view)
    model = {
        "nodes": _nodes(view),
        "gaps": [layout.GAP, layout.SECTION_GAP],
        "kinds": kinds(brain),
        "controls": controls(brain, report.spreads if report else {}),
        "situations": situations(brain),
        "actions": [_action(view, action) for action in brain.actions],
        "readings": reasons.readings,
        "statements": reasons.statements,
        "lets": reasons.lets,
        "memory": reasons.memory,
    }
    return render_template(
        "page/page.html.jinja",
        view=view,
        name=visible(brain.name),
        visible=visible,
        draws=any(map(_draws, brain.statements)),
        has_lets=bool(reasons.lets),
        has_memory=bool(reasons.memory or brain.states),
        is_replay=bool(batches),
        report=report,
        matrix_labels=matrix_labels(view),
        worst=worst_rules(view, report) if report else [],
        unreached=unreached_rules(view) if report else [],
        fonts=FONTS,
        themed=_THEMED,
        style=static_file("page/page.css"),
        data={
            "behaviour": _inside_script(to_json(reasons.brain, all_lets=True)),
            "model": _inside_script(as_json(model)),
            "recorded": _inside_script(as_json(batches)),
        },
        scripts=[javascript_runtime(), *(static_file(f"page/{name}.js") for name in _SCRIPTS)],
        version=version,
        follower=static_file("page/following.js"),
    )


def waiting_page(version: str) -> str:
    """Shows the server's error until there is a picture."""
    return render_template(
        "page/waiting.html.jinja",
        fonts=FONTS,
        style=static_file("page/page.css"),
        version=version,
        follower=static_file("page/following.js"),
    )


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _inside_script(json_text: str) -> str:
    """These two are the only ways in which text can end a script element or change how it is read."""
    return json_text.replace("</", "<\\/").replace("<!", "\\u003c!")


def _draws(statement: ir.Statement) -> bool:
    return isinstance(statement, ir.Choose) or (
        isinstance(statement, ir.Pick) and statement.order == "weighted"
    )


def _action(view: View, action: ir.Action) -> Json:
    arguments = [named(each.name) | {"kind": kind_of(view.brain, each.type)} for each in action.arguments]
    return named(action.name) | {"colour": view.colours.of(action.name), "arguments": arguments}


def _nodes(view: View) -> list[Json]:
    boxes = layout.lay_out(view)
    positions = {box.node: position for position, box in enumerate(boxes)}
    records = []
    for box in boxes:
        node = box.node
        record: Json = {
            "kind": node.kind,
            "text": node.text,
            "markup": box.markup,
            "x": box.x,
            "width": box.card.width,
            "height": box.height,
            "statement": view.brain.id_of(node.statement) if node.statement else None,
            "branch": node.branch,
        }
        if box.parent:
            record |= {
                "parent": positions[box.parent.node],
                "rungGap": box.is_rung and box.rung_gap,
                "part": box.part,
                "wire": box.wire,
                "lineStyle": line_style(view, box),
            }
        if node.target:
            record["target"] = positions[node.target]
        if isinstance(node.statement, ir.Rule):
            record |= {"rule": node.statement.number, "colour": view.colour(node)}
        records.append(record)
    return records
