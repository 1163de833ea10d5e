"""One NPC's inputs, params and memory, set from `name=value` texts or from a row of a table."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.batch import Columns, Memory, memory_after
from treegen.diagnostics import Diagnostic, caseless, did_you_mean, error, listing
from treegen.ir.notation import expression_text, name_text, number_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.reference.paths import shown, starting_values

Setting = ir.Ref | ir.Current | ir.Timer
_Meaning = TypeVar("_Meaning")

_BOOLS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "1": 1.0, "0": 0.0}
_UNKNOWN = dict.fromkeys(["unknown", "?", ""], math.nan)
_MOST_LISTED = 60


class Situation:
    def __init__(self, brain: ir.Brain, seed: int = 0) -> None:
        self.brain = brain
        self.values = starting_values(brain)
        self.memory = Memory.fresh(brain, seed % 2**32)
        self.given: set[Setting] = set()
        self.notices: list[Diagnostic] = []
        remembered: list[Setting] = [ir.Timer(action) for action in brain.timed_actions]
        if brain.has_memory:
            remembered[:0] = [ir.Timer(None)] if brain.returns_float else [ir.Current(), ir.Timer(None)]
        declared: tuple[ir.Input | ir.Param, ...] = (*brain.inputs, *brain.params)
        self.settings: dict[str, Setting] = {expression_text(each, brain): each for each in remembered}
        self.settings = {
            name_text(each.name): ir.Ref(each.name, each.type) for each in declared
        } | self.settings

    def replay(self, columns: Columns, rows: Array, dt: Array | None) -> None:
        """Takes the values of the last of some rows, and the memory that the others leave."""
        dt = np.zeros(rows[-1] + 1) if dt is None else dt
        self.memory = memory_after(self.brain, columns, rows[:-1], dt, self.memory)
        self.memory.pass_time(dt[rows[-1]])
        for name, column in columns.items():
            type, value = self.brain.values[name].type, float(column[rows[-1]])
            self.values[name] = to_float32(value) if type is ir.FLOAT else value
            self.given.add(ir.Ref(name, type))
        if len(rows) > 1:
            self.given.update(each for each in self.settings.values() if not isinstance(each, ir.Ref))

    def set_all(self, pairs: Iterable[str]) -> None:
        names = {
            name: setting for text, setting in self.settings.items() for name in _spellings(text, setting)
        }
        seen: set[Setting] = set()
        for pair in pairs:
            setting, text = self._split(pair, names)
            name = expression_text(setting, self.brain)
            if setting in seen:
                raise error(f"{name} is given twice")
            seen.add(setting)
            self._store(setting, self._number(name, setting, text))
        self.given |= seen

    def _split(self, pair: str, names: Mapping[str, Setting]) -> tuple[Setting, str]:
        cuts = [at for at, char in enumerate(pair) if char in "=＝"]
        for cut in cuts:  # a name may itself hold an equals sign
            if setting := _looked_up(pair[:cut], names):
                return setting, pair[cut + 1 :]
        name = (pair[: cuts[0]] if cuts else pair).strip()
        allowed = f"you can set {listing(self.settings, _MOST_LISTED) or 'nothing: this brain has no inputs'}"
        if not cuts:
            raise error(
                f"'{pair}' is not of the form name=value", hint=f"put no spaces around '='\n{allowed}"
            )
        if name in self.brain.values:
            raise error(f"'{name}' is a let, which the rules work out for themselves", hint=allowed)
        hint = "\n".join(filter(None, [did_you_mean(name, names), allowed]))
        raise error(f"{self.brain.name} has no input or param '{name}'", hint=hint)

    def _number(self, name: str, setting: Setting, text: str) -> float:
        declared = self.brain.values[setting.name] if isinstance(setting, ir.Ref) else None
        is_optional = isinstance(setting, ir.Current) or (
            isinstance(declared, ir.Input) and declared.optional
        )
        words = self._words(setting.type)
        number = _looked_up(text, words)
        if number is None and is_optional:
            number = _looked_up(text, _UNKNOWN)
        if number is None and setting.type in ir.NUMERIC:
            number = _parsed(text, setting)
        if number is None:
            allowed = f"it takes {self._allowed(setting)}" + (", or unknown" if is_optional else "")
            hint = "\n".join(filter(None, [did_you_mean(text, words), allowed]))
            raise error(f"{name} cannot be '{text}'", hint=hint)
        ends = declared.range if isinstance(declared, ir.Input | ir.Param) else None
        if ends and (number < ends[0] or number > ends[1]):
            message = f"{name} = {shown(self.brain, setting.type, number)} is outside its range"
            self.notices.append(
                Diagnostic(f"{message}, {'..'.join(map(number_text, ends))}", severity="notice")
            )
        return number

    def _words(self, type: ir.Type) -> Mapping[str, float]:
        if type is ir.BOOL:
            return _BOOLS
        numbers = self.brain.numbers.get(type, {})
        owner = type.name if isinstance(type, ir.EnumType) else "action"
        spelled = {text: numbers[name] for name in numbers for text in (name_text(name), f"{owner}.{name}")}
        return spelled | numbers

    def _allowed(self, setting: Setting) -> str:
        if isinstance(setting, ir.Timer):
            return "a number of seconds, from 0" + (", or inf for never" if setting.action else "")
        if setting.type in self.brain.numbers:
            return "one of " + listing(self.brain.numbers[setting.type], _MOST_LISTED)
        if setting.type is ir.INT:
            return f"a whole number from {INT_MIN} to {INT_MAX}"
        return "true or false" if setting.type is ir.BOOL else "a number such as 20 or 0.5"

    def _store(self, setting: Setting, number: float) -> None:
        if isinstance(setting, ir.Ref):
            self.values[setting.name] = float(number)
        elif isinstance(setting, ir.Current):
            numbers = [action.number for action in self.brain.actions]
            self.memory.current[0] = numbers.index(int(number)) if number in numbers else -1
        else:
            (self.memory.elapsed if setting.action is None else self.memory.since[setting.action])[0] = number


def _spellings(text: str, setting: Setting) -> list[str]:
    """Backticks and brackets mean something to a shell, so each name has a spelling without them."""
    if isinstance(setting, ir.Timer) and setting.action is not None:
        return [text, f"since({setting.action})", f"since.{setting.action}"]
    return [text, setting.name] if isinstance(setting, ir.Ref) else [text]


def _looked_up(text: str, meanings: Mapping[str, _Meaning]) -> _Meaning | None:
    """The exact word, or else the only one that differs just in letter case, width or padding."""
    if text in meanings:
        return meanings[text]
    alike = {meaning for word, meaning in meanings.items() if _folded(word) == _folded(text)}
    return alike.pop() if len(alike) == 1 else None


def _folded(text: str) -> str:
    return caseless(text).strip()


def _parsed(text: str, setting: Setting) -> float | None:
    with suppress(ValueError):
        number = float(_folded(text))
        if isinstance(setting, ir.Timer):
            return number if number >= 0 else None
        if setting.type is ir.INT:
            return number if number.is_integer() and INT_MIN <= number <= INT_MAX else None
        return to_float32(number) if math.isfinite(to_float32(number)) else None
    return None
