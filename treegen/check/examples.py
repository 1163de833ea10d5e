"""A timeline that breaks a claim or parts two brains, replayed in the reference and put into words."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from treegen import core, ir
from treegen.check.proving.timelines import Timeline
from treegen.check.proving.world import DT, Place, Side, World
from treegen.check.testing import state_text, then_text
from treegen.diagnostics import listing
from treegen.ir.notation import name_text, number_text
from treegen.reference import Memory
from treegen.reference.paths import MOST_PATH_LINES, Path, shown, trace

_MOST_INPUTS_SHOWN = 64  # past this, those that a test would start with are left out
_MOST_LISTED = 6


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
            lines.append(f"expect {turn.paths[0].result}")
        return lines

    def hint(self, alone: str, in_turns: str) -> str:
        """The steps and the last path, under the heading that suits their number."""
        path = self.turns[-1].paths[0].lines(MOST_PATH_LINES)
        sections = (
            [in_turns if self.turns[1:] else alone, *self.lines()],
            ["the path of that decision:", *path],
        )
        return "\n".join(map("\n  ".join, sections))

    def outcomes(self, states: Iterable[str]) -> list[str]:
        """Each brain's last decision, with those of some states that the brains leave unlike."""
        paths = self.turns[-1].paths
        unlike = [name for name in states if len({state_text(path, name) for path in paths}) > 1]
        return [path.result + then_text({name: state_text(path, name) for name in unlike}) for path in paths]

    def as_json(self) -> dict[str, Any]:
        turns = [
            {
                "after": number_text(turn.after),
                "given": turn.given,
                "decisions": [{"result": path.result, "rule": path.rule.number} for path in turn.paths],
            }
            for turn in self.turns
        ]
        return {"seed": self.seed, "timeline": turns}


def replayed(world: World, timeline: Timeline, brains: Sequence[ir.Brain] = ()) -> Example:
    """`brains` may stand in for the world's own, if they are given the same things."""
    brains = brains or [side.brain for side in world.sides]
    memories = [Memory(timeline.seed) for _ in brains]
    is_crowded = sum(place.item < 0 for place in world.domains) > _MOST_INPUTS_SHOWN
    said = {}
    for place, domain in world.domains.items():
        declared = [(side, each) for side in world.sides if place.item < 0 and (each := side.declared(place))]
        starts = {shown(side.brain, each.type, side.brain.starting_value(each)) for side, each in declared}
        if len(starts) == 1 and (domain.is_setting or is_crowded):
            [said[place.name]] = starts
    turns: list[Turn] = []
    for row in timeline.values.tolist():
        given = dict(zip(world.domains, row, strict=True))
        dt, texts = given.pop(DT, 0.0), _texts(world, given)
        paths = []
        for side, brain, memory in zip(world.sides, brains, memories, strict=True):
            values = _values(side, given)
            memory.states |= {name: values[name] for name in values if name in side.states}
            paths.append(trace(brain, values, memory, dt))
        turns.append(Turn(dt, {name: text for name, text in texts.items() if said.get(name) != text}, paths))
        said = texts
    return Example(turns, timeline.seed if world.draws else None, is_crowded)


def assumptions(world: World) -> str:
    """What a proof takes on trust."""
    ranges, sizes = dict[str, None](), []
    for place, domain in world.domains.items():
        if domain.type is core.LIST:
            sizes.append(f"{name_text(place.name)} {domain.bounds.high:,.0f}")
        elif any((declared := side.declared(place)) and declared.range for side in world.sides):
            name = ".".join(map(name_text, filter(None, (place.name, place.field))))
            ranges[f"{name} in " + "..".join(_text(world, place, end) for end in domain.bounds[:2])] = None
    taken = [f"the declared ranges hold ({listing(ranges, _MOST_LISTED)}), "] if ranges else []
    taken += [f"no list has more items than declared ({listing(sizes, _MOST_LISTED)}), "] if sizes else []
    text = f"Assumed: {''.join(taken)}{'and ' if taken else ''}inputs without '?' are never unknown."
    if states := listing(map(name_text, world.changed_states), _MOST_LISTED):
        text += f" Proofs also assume that the game sets no state that the rules change ({states})."
    return text


def _values(side: Side, given: Mapping[Place, float]) -> dict[str, Any]:
    """As the reference takes them."""
    values: dict[str, Any] = {}
    for place, code in given.items():
        if declared := side.declared(place):
            number = float(side.numbers(declared.type, np.array(code)))
            if place.item < 0:
                values[place.name] = number
            elif place.item < len(values[place.name]):
                values[place.name][place.item][place.field] = number
        elif place.item < 0 and place.name in side.brain.record_of:
            values[place.name] = [{} for _ in range(int(code))]
    return values


def _texts(world: World, given: Mapping[Place, float]) -> dict[str, str]:
    texts, items = {}, dict[str, list[list[str]]]()
    for place, value in given.items():
        if world.domains[place].type is core.LIST:
            items[place.name] = [[] for _ in range(int(value))]
        elif place.item < 0:
            texts[place.name] = _text(world, place, value)
        elif place.item < len(items[place.name]):
            items[place.name][place.item].append(f"{name_text(place.field)}: {_text(world, place, value)}")
    for name, listed in items.items():
        texts[name] = "[" + ", ".join(f"({', '.join(fields)})" for fields in listed) + "]"
    return texts


def _text(world: World, place: Place, value: float) -> str:
    type = world.domains[place].type
    if isinstance(type, ir.EnumType) and not math.isnan(value):
        return name_text(list(world.members)[int(value)])
    assert not isinstance(type, core.Machine)
    return shown(world.sides[0].brain, type, value)
