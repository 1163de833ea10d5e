"""A timeline that breaks a claim or parts two brains, replayed in the interpreter and put into words."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from treegen import ir
from treegen.batch import Memory
from treegen.check.proving.timelines import Timeline
from treegen.check.proving.world import DT, World
from treegen.diagnostics import listing
from treegen.ir.notation import name_text, number_text
from treegen.reference.paths import Path, decision_text, one_row, shown, trace

_MOST_INPUTS_SHOWN = 64  # past this, those that a test would start with are left out


class Turn(NamedTuple):
    after: float  # seconds since the last one
    given: dict[str, str]  # what changed; at first, every input and the params that are not at their defaults
    paths: list[Path]  # one for each brain

    @property
    def given_text(self) -> str:
        return ", ".join(f"{name_text(name)} = {value}" for name, value in self.given.items())


@dataclass(frozen=True)
class Example:
    turns: list[Turn]
    seed: int | None  # None where nothing is left to chance
    is_abridged: bool

    def lines(self) -> list[str]:
        """The steps of a test block. Where brains part, the last `expect` is the first brain's."""
        lines = [f"# with the random seed {self.seed}"] if self.seed else []
        if self.is_abridged:
            lines.append("# inputs that are not given are as a test starts them")
        for turn in self.turns:
            if turn.after:
                lines.append(f"after {number_text(turn.after)}")
            if turn.given:
                lines.append(f"given {turn.given_text}")
            lines.append(f"expect {decision_text(turn.paths[0].decision)}")
        return lines

    def as_json(self) -> dict[str, Any]:
        turns = [
            {
                "after": number_text(turn.after),
                "given": turn.given,
                "decisions": [
                    {"result": decision_text(path.decision), "rule": path.rule.number} for path in turn.paths
                ],
            }
            for turn in self.turns
        ]
        return {"seed": self.seed, "timeline": turns}


def replayed(world: World, timeline: Timeline) -> Example:
    memories = [Memory.fresh(brain, timeline.seed) for brain in world.brains]
    defaults = [(p.name, world.code(p.default)) for brain in world.brains for p in brain.params]
    disputed = {name for name, value in defaults if value != dict(defaults)[name]}
    is_crowded = len(world.domains) > _MOST_INPUTS_SHOWN
    said = {
        name: _text(world, name, domain.usual)
        for name, domain in world.domains.items()
        if (name not in disputed if domain.is_param else is_crowded and (domain.members or not domain.usual))
    }
    turns: list[Turn] = []
    for row in timeline.values.tolist():
        values = dict(zip(world.domains, row, strict=True))
        dt = values.pop(DT, 0.0)
        texts = {name: _text(world, name, value) for name, value in values.items()}
        paths = [
            trace(brain, {n: c[0] for n, c in world.columns(brain, one_row(values)).items()}, memory, dt)
            for brain, memory in zip(world.brains, memories, strict=True)
        ]
        turns.append(
            Turn(
                dt if turns else 0.0,
                {name: text for name, text in texts.items() if said.get(name) != text},
                paths,
            )
        )
        said = texts
    return Example(turns, timeline.seed if any(brain.chooses for brain in world.brains) else None, is_crowded)


def assumptions(world: World) -> str:
    """The sentence that says what a proof takes on trust."""
    ranges = [
        f"{name_text(name)} in " + "..".join(_text(world, name, end) for end in domain.bounds[:2])
        for name, domain in world.domains.items()
        if any(getattr(brain.values.get(name), "range", None) for brain in world.brains)
    ]
    held = f"the declared ranges hold ({listing(ranges, 6)}), and " if ranges else ""
    return f"Assumed: {held}inputs without '?' are never unknown."


def _text(world: World, name: str, value: float) -> str:
    domain = world.domains[name]
    if isinstance(domain.type, ir.EnumType) and not math.isnan(value):
        return name_text(list(world.members)[int(value)])
    return shown(world.brains[0], domain.type, value)
