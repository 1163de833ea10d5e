"""The slots of a memory, and the one scheme by which every runtime carries a memory over to edited rules.

A saved memory is a flat JSON object. Each slot stands under its name. An action, a member, an arm or a step
stands as its own name, an unknown as null, and the infinities and -0 as "inf", "-inf" and "-0". Lua, whose
tables hold no null, writes NaN as "nan". Where only numbers can be saved, a name is its `key`.

To load one:

1. Each slot takes what was saved under its name. A `part` slot takes whichever saved part is among its own
   members, wherever that was held, and its `age` comes with it.
2. A slot for which nothing of its kind was saved starts fresh, and what no slot takes is dropped. An int
   takes any finite number, saturated, since a script may have stored one such as 0.5 in a state.
3. A slot whose saved name is no longer a member starts fresh. If it is `current` or an argument, so do all
   the slots of `LAST_DECISION`, which mean nothing without it.
"""

import math
import re
import zlib
from collections import Counter
from collections.abc import Container
from itertools import accumulate, count, islice

from treegen import ir
from treegen.core import nodes as core
from treegen.core.building import FALSE, ZERO, constant
from treegen.core.nodes import DOUBLE, Constant, MemorySlot
from treegen.ir.notation import expression_text, statement_text

LAST_DECISION: tuple[core.Role, ...] = ("has_decided", "current", "elapsed", "streak", "argument")

_STATEMENTS_IN_A_NAME = 3
_LONGEST_WORDS = 40


def key(name: str) -> int:
    """A positive 32-bit int that stands for a name."""
    return zlib.crc32(name.encode("utf-8")) >> 1 or 1


class MemorySlots:
    def __init__(self, brain: ir.Brain, reads: frozenset[ir.Ref | ir.Remembered]) -> None:
        self.all: dict[str, MemorySlot] = {}
        self.enums: dict[core.Type, dict[str, int]] = {}
        self._state_names = {state.name for state in brain.states}
        self.seed = self._add("seed", "seed", ZERO, doc="The state of this NPC's random numbers.")
        self.last = (
            self._add("has_decided", "has_decided", FALSE)
            if brain.returns_float
            else self._add("current", "current", Constant(None, ir.ACTION))
        )
        self.elapsed = self._add("elapsed", "elapsed", ZERO)
        self.streak = self._add("streak", "streak", ZERO) if ir.Streak() in reads else None
        # They are held even where no rule keeps them, since an edit may add one that does.
        self.arguments = {
            name: self._add(f"last_{name or 'value'}", "argument", constant(brain.blank(type)), owner=name)
            for name, type in brain.results.items()
        }
        actions = [ir.Timer(action.name) for action in brain.actions if ir.Timer(action.name) in reads]
        texts = {read: expression_text(read.condition, brain) for read in reads if isinstance(read, ir.Since)}
        never = Constant(None, DOUBLE)
        self.since: dict[ir.Timer | ir.Since, MemorySlot] = {
            timer: self._add(f"since_{timer.action}", "since", never) for timer in actions
        }
        for read in sorted(texts, key=texts.__getitem__):
            name, doc = _words(read.condition, texts[read]), f"since({texts[read]})"
            self.since[read] = self._add(f"since_{name}", "since", never, doc=doc)
        self.parts: dict[int, MemorySlot] = {}  # by the statement's id
        self.ages: dict[int, MemorySlot] = {}
        self._add_held(brain)
        self.states = {
            state.name: self._add(
                state.name, "state", constant(state.default), owner=state.name, doc=state.doc
            )
            for state in brain.states
        }

    def _add(
        self,
        name: str,
        role: core.Role,
        initial: Constant,
        *,
        owner: str = "",
        doc: str = "",
        statement: ir.Choose | ir.Sequence | None = None,
    ) -> MemorySlot:
        # Games reach a state by its name. Only the slots that the runtimes know by name go before it.
        gives_way = role in ("streak", "argument", "since")
        name = _unused(name, self.all, self._state_names if gives_way else ())
        optional = initial.value is None
        self.all[name] = MemorySlot(
            name,
            initial.type,
            "memory",
            optional,
            doc,
            role=role,
            initial=initial,
            owner=owner,
            statement=statement,
        )
        return self.all[name]

    def _add_held(self, brain: ir.Brain) -> None:
        holders = [each for each in brain.statements if isinstance(each, ir.Choose | ir.Sequence)]
        choices, sequences = count(1), count(1)
        for statement, names in zip(holders, _part_names(brain, holders), strict=True):
            if isinstance(statement, ir.Choose):
                name, is_timed = f"choice_{next(choices)}", statement.period is not None
                if isinstance(statement.period, ir.Literal) and statement.period.value == 0:
                    continue
            else:
                name, is_timed = f"sequence_{next(sequences)}", any(step.seconds for step in statement.steps)
            type = ir.EnumType(_unused(name, brain.enum_named))
            self.enums[type] = _keys(names)
            part = self._add(name, "part", Constant(None, type), statement=statement)
            self.parts[brain.id_of(statement)] = part
            if is_timed:
                self.ages[brain.id_of(statement)] = self._add(
                    f"{part.name}_age", "age", ZERO, owner=part.name
                )


def version_1_bounds(slot: MemorySlot) -> list[float]:
    """Version 1 held a `choose`'s roll, whose arm is the first with a greater bound. Else it is empty."""
    if not isinstance(slot.statement, ir.Choose):
        return []
    weights = [each.weight for each in slot.statement.options]
    values = [float(weight.value) for weight in weights if isinstance(weight, ir.Literal)]
    return [*accumulate(values[:-1]), math.inf] if len(values) == len(weights) else []


def _unused(name: str, *taken: Container[str]) -> str:
    while any(name in each for each in taken):
        name += "_"
    return name


def _words(condition: ir.Expr, text: str) -> str:
    if isinstance(condition, ir.Ref):
        return condition.name
    return "_".join(re.findall(r"\w+", text))[:_LONGEST_WORDS] + f"_{key(text) % 0x10000:04x}"


def _keys(names: list[str]) -> dict[str, int]:
    numbers: dict[int, str] = {}
    for name in names:
        number = key(name)
        while number in numbers:
            number = key(str(number))
        numbers[number] = name
    return {name: number for number, name in numbers.items()}


def _part_names(brain: ir.Brain, holders: list[ir.Choose | ir.Sequence]) -> list[list[str]]:
    """For each arm or step, the shortest of some descriptions that fits no other in the brain.

    None mentions a weight or a position, until nothing else tells two parts apart.
    """
    candidates = []
    for holder in holders:
        described = [_described(part.body, brain) for part in ir.parts(holder)]
        siblings = key(", ".join(sorted(outline for outline, _ in described)))
        word = "arm" if isinstance(holder, ir.Choose) else "step"
        candidates.append(
            [
                [f"{word} {outline}", f"{word} {text}", f"{word} {text} of {siblings:x}"]
                for outline, text in described
            ]
        )
    uses = Counter(name for holder in candidates for names in holder for name in set(names))
    repeats: Counter[str] = Counter()

    def chosen(names: list[str]) -> str:
        repeats[names[-1]] += 1
        return next((name for name in names if uses[name] == 1), f"{names[-1]} #{repeats[names[-1]]}")

    return [list(map(chosen, holder)) for holder in candidates]


def _described(body: ir.Block, brain: ir.Brain) -> tuple[str, str]:
    """What a body starts by doing: the actions alone, and the whole statements."""
    first = list(islice((each for each in ir.walk(body) if not ir.parts(each)), _STATEMENTS_IN_A_NAME))
    texts = [statement_text(each, brain) for each in first]
    outline = [
        each.action if isinstance(each, ir.Act) else text for each, text in zip(first, texts, strict=True)
    ]
    return " or ".join(outline), " or ".join(texts)
