"""Reads the `name=value` texts of a command line into a situation."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TypeVar

from treegen import ir
from treegen.diagnostics import Diagnostic, caseless, did_you_mean, error, listing
from treegen.ir.notation import name_text, number_text
from treegen.ir.numbers import INT_MAX, INT_MIN, to_float32
from treegen.reference.paths import shown
from treegen.views.explain.situation import Setting, Situation

_Meaning = TypeVar("_Meaning")

_BOOLS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "1": 1.0, "0": 0.0}
_UNKNOWN = dict.fromkeys(["unknown", "?", "", "null"], math.nan)
_MOST_LISTED, _MOST_ITEMS = 60, 1000
_FIELD = re.compile(r"(?P<list>.+?)(?:\[(?P<at>\d{1,9})\]|\.(?P<bare>\d{1,9}))\.(?P<field>.+)")
_ITEM = re.compile(r"[({]([^(){}]*)[)}]")


def set_pairs(situation: Situation, pairs: Iterable[str]) -> None:
    reader = _Reader(situation)
    given: dict[str, tuple[Setting, float]] = {}
    for pair in pairs:
        for setting, text in reader.read(pair):
            if setting.name in given:
                raise error(f"{setting.name} is given twice")
            given[setting.name] = setting, reader.number(setting, text)
    order = {setting.name: position for position, setting in enumerate(reader.settings)}
    for name in sorted(given, key=lambda name: order.get(name, -1)):
        setting, number = given[name]
        setting.store(number)
    situation.given |= given.keys()


class _Reader:
    def __init__(self, situation: Situation) -> None:
        self.situation, self.brain = situation, situation.brain
        self.settings = situation.settings()
        self.named = {name: each for each in self.settings for name in (each.name, *each.spellings)}
        self.lists = {text: name for name in self.brain.record_of for text in (name_text(name), name)}

    def read(self, pair: str) -> list[tuple[Setting, str]]:
        cuts = [at for at, char in enumerate(pair) if char in "=＝"]
        for cut in cuts:  # a name may itself hold an equals sign
            name, text = pair[:cut], pair[cut + 1 :]
            if setting := _looked_up(name, self.named):
                return [(setting, text)]
            if whole := _looked_up(name, self.lists):
                return list(self._items(whole, text))
            if (found := _FIELD.fullmatch(name)) and (owner := _looked_up(found["list"], self.lists)):
                return [(self._field(owner, int(found["at"] or found["bare"]), found["field"]), text)]
        names = [*map(name_text, self.brain.record_of), *(each.name for each in self.settings)]
        allowed = f"you can set {listing(names, _MOST_LISTED) or 'nothing: this brain has no inputs'}"
        if not cuts:
            hint = f"put no spaces around '='\n{allowed}"
            raise error(f"'{pair}' is not of the form name=value", hint=hint)
        name = pair[: cuts[0]].strip()
        if name in self.brain.values:
            raise error(f"'{name}' is a let, which the rules work out for themselves", hint=allowed)
        hint = "\n".join(filter(None, [did_you_mean(name, [*self.named, *self.lists]), allowed]))
        raise error(f"{self.brain.name} has no input, param or state '{name}'", hint=hint)

    def _items(self, name: str, written: str) -> Iterator[tuple[Setting, str]]:
        """A list as a test gives it, or as JSON."""
        text = written.translate(str.maketrans("（），：", "(),:"))
        items = [
            [each.partition(":") for each in item.split(",") if each.strip()] for item in _ITEM.findall(text)
        ]
        is_whole = re.fullmatch(r"\s*\[[\s,]*\]\s*", _ITEM.sub("", text))
        if not is_whole or not all(colon for item in items for _, colon, _ in item):
            field = self.brain.record_of[name].fields[0].name
            hint = f'write "{name}=[({field}: 1), ({field}: 2)]", or set one field with {name}.0.{field}=1'
            raise error(f"{name} cannot be '{written}'", hint=hint)
        self.situation.values[name] = [{} for _ in items]
        for position, item in enumerate(items):
            for field, _, value in item:
                yield self._field(name, position, field.strip(' "')), value.strip(' "')

    def _field(self, list: str, position: int, name: str) -> Setting:
        record = self.brain.record_of[list]
        fields = {text: each for each in record.fields for text in (name_text(each.name), each.name)}
        if not (field := _looked_up(name, fields)):
            hint = did_you_mean(name, fields) or f"it has {listing(each.name for each in record.fields)}"
            raise error(f"{record.name} has no field '{name}'", hint=hint)
        if position >= _MOST_ITEMS:
            raise error(f"a list on the command line has at most {_MOST_ITEMS:,} items")
        return self.situation.item_field(list, position, field)

    def number(self, setting: Setting, text: str) -> float:
        words = self._words(setting.type)
        number = _looked_up(text, words)
        # A game may pass an unknown for any input, with `?` or without.
        declared = self.brain.values[setting.read.name] if isinstance(setting.read, ir.Ref) else None
        may_be_unknown = not (setting.limits or isinstance(declared, ir.Param | ir.State))
        if number is None and may_be_unknown:
            number = _looked_up(text, _UNKNOWN)
        if number is None and setting.type in ir.NUMERIC:
            number = _parsed(text, setting)
        if number is None:
            allowed = f"it takes {self._allowed(setting)}" + (", or unknown" if may_be_unknown else "")
            hint = "\n".join(filter(None, [did_you_mean(text, words), allowed]))
            raise error(f"{setting.name} cannot be '{text}'", hint=hint)
        if (ends := setting.range) and (number < ends[0] or number > ends[1]):
            message = f"{setting.name} = {shown(self.brain, setting.type, number)} is outside its range"
            self.situation.notices.append(
                Diagnostic(f"{message}, {'..'.join(map(number_text, ends))}", severity="notice")
            )
        return float(number)

    def _words(self, type: ir.Type) -> Mapping[str, float]:
        if type is ir.BOOL:
            return _BOOLS
        numbers = self.brain.numbers.get(type, {})
        owner = type.name if isinstance(type, ir.EnumType) else "action"
        spelled = {text: numbers[name] for name in numbers for text in (name_text(name), f"{owner}.{name}")}
        return spelled | numbers

    def _allowed(self, setting: Setting) -> str:
        if setting.is_seconds:
            return "a number of seconds, from 0" + (", or inf for never" if _may_be_never(setting) else "")
        if setting.type in self.brain.numbers:
            return "one of " + listing(self.brain.numbers[setting.type], _MOST_LISTED)
        if setting.type is ir.INT:
            low, high = setting.limits or (INT_MIN, INT_MAX)
            return f"a whole number from {low} to {min(high, INT_MAX)}"
        return "true or false" if setting.type is ir.BOOL else "a number such as 20 or 0.5"


def _may_be_never(setting: Setting) -> bool:
    return isinstance(setting.read, ir.Since) or (
        isinstance(setting.read, ir.Timer) and setting.read.action is not None
    )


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
        low, high = setting.limits or (-math.inf, math.inf)
        if not low <= number <= high:
            return None
        if setting.type is ir.INT:
            return number if number.is_integer() and INT_MIN <= number <= INT_MAX else None
        return to_float32(number) if math.isfinite(to_float32(number)) or _may_be_never(setting) else None
    return None
