"""One offline page on which a designer tries a brain. It decides with the runtime that web games use."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from treegen import ir
from treegen.ir.notation import statement_text
from treegen.targets.json import javascript_runtime, to_json
from treegen.targets.templating import render_template, static_file
from treegen.views.pictures import layout
from treegen.views.pictures.controls import Spread, controls
from treegen.views.pictures.svg import line_style
from treegen.views.pictures.text import FONTS, visible
from treegen.views.pictures.view import View

if TYPE_CHECKING:
    from treegen.learn.scores import Scores

_SCRIPTS = ("drawing", "viewport", "panel", "page")
_MOST_LABELS_IN_THE_MATRIX = 30


class Report(NamedTuple):
    """What a table says about the brain as a whole."""

    scores: Scores
    importance: Mapping[str, float]
    spreads: Mapping[str, Spread]


def render(view: View, report: Report | None = None) -> str:
    brain = view.brain
    every_control = controls(brain, report.spreads if report else {})
    model = {
        "nodes": _nodes(view),
        "gaps": [layout.GAP, layout.SECTION_GAP],
        "actions": [[name, visible(name), view.colours.of(name)] for name in brain.action_named],
    }
    return render_template(
        "pictures/page.html.jinja",
        view=view,
        name=visible(brain.name),
        visible=visible,
        inputs=every_control[: len(brain.inputs)],
        params=every_control[len(brain.inputs) :],
        report=report,
        matrix_labels=_matrix_labels(view),
        unreached=_unreached(view),
        fonts=FONTS,
        style=static_file("pictures/page.css"),
        scripts=[javascript_runtime(), *(static_file(f"pictures/{name}.js") for name in _SCRIPTS)],
        behaviour=_inside_script(to_json(brain)),
        model=_inside_script(json.dumps(model, ensure_ascii=False, separators=(",", ":"))),
    )


def _inside_script(json_text: str) -> str:
    """These two are the only ways in which text can end a script element or change how it is read."""
    return json_text.replace("</", "<\\/").replace("<!", "\\u003c!")


def _nodes(view: View) -> list[dict[str, object]]:
    boxes = layout.lay_out(view)
    positions = {box.node: position for position, box in enumerate(boxes)}
    statements = {id(statement): position for position, statement in enumerate(view.brain.statements)}
    records = []
    for box in boxes:
        node = box.node
        record: dict[str, object] = {
            "kind": node.kind,
            "markup": box.markup,
            "x": box.x,
            "width": box.card.width,
            "height": box.height,
            "statement": statements.get(id(node.statement)),
        }
        if box.parent:
            record |= {
                "parent": positions[box.parent.node],
                "rungGap": box.is_rung and box.rung_gap,
                "part": box.part,
            }
            record |= {"wire": box.wire, "lineStyle": line_style(view, box)}
        if node.target:
            record["target"] = positions[node.target]
        if isinstance(node.statement, ir.Rule):
            record |= {"rule": node.statement.number, "colour": view.colour(node)}
        records.append(record)
    return records


def _matrix_labels(view: View) -> list[int]:
    """Positions of the labels in the confusion matrix: all of them, or else the commonest."""
    if view.evidence is None or view.brain.returns_float:
        return []
    total = view.evidence.total
    by_rows = sorted(range(len(view.evidence.labels)), key=lambda label: -total[label])
    return sorted(by_rows[:_MOST_LABELS_IN_THE_MATRIX])


def _unreached(view: View) -> list[tuple[int, str, str]]:
    if view.evidence is None:
        return []
    return [
        (rule.number, statement_text(rule, view.brain), view.place(rule.span))
        for rule in view.brain.rules
        if not view.evidence.mixes.get((id(rule), -1))
    ]
