"""Typed access to the objects of a JSON document, with errors that give the line and column."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

from treegen.diagnostics import Span, TreegenError, did_you_mean, error
from treegen.ir import limits
from treegen.ir.numbers import INT_MAX, INT_MIN

_Item = TypeVar("_Item")
_Path = tuple[str | int, ...]
_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
}
_KINDS: dict[str, type] = {  # every other field is a list
    **dict.fromkeys(("comment", "$schema", "name", "doc", "type", "op", "text", "note"), str),
    **dict.fromkeys(("version", "file", "line", "number", "depth", "index", "count"), int),
    **dict.fromkeys(("optional", "otherwise"), bool),
    "value": float,
}
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
# Empty ones take 25 times their size in memory. No brain has more, since `{"op": "+"}` is its shortest.
_MOST_CONTAINERS = limits.MAX_JSON_BYTES // 12
_LONGEST_EXCERPT = 10_000


class Record:
    """One object. A field that is left out reads as empty, false or 0, as it does in Unity's JsonUtility."""

    __slots__ = ("fields", "path", "source")

    def __init__(self, fields: dict[str, Any], path: _Path, source: Span) -> None:
        self.fields = fields
        self.path = path
        self.source = source  # the file's name and its whole text

    @classmethod
    def parse(cls, text: str, file: str) -> Record:
        start = Span(file, 1, 1)
        if len(text) > limits.MAX_JSON_BYTES:
            raise error(
                f"behaviour JSON may have at most {limits.MAX_JSON_BYTES >> 20} MiB: that is the limit", start
            )
        if text.count("{") + text.count("[") > _MOST_CONTAINERS:
            raise error(
                f"behaviour JSON may have at most {_MOST_CONTAINERS:,} objects and lists: that is the limit",
                start,
            )
        source = Span(file, text=text.removeprefix("\ufeff"))
        try:
            fields = json.loads(source.text)
        except json.JSONDecodeError as failure:
            cause = failure.msg.removesuffix(" at").removesuffix(" starting")
            raise error(
                f"this is not valid JSON: {cause}",
                _span_at(source, failure.pos),
                "build it again from the rules",
            ) from None
        except RecursionError:
            raise error("this is not behaviour JSON: it is nested too deeply", start) from None
        except ValueError:
            raise error("this is not behaviour JSON: a number has too many digits", start) from None
        if not isinstance(fields, dict) or "version" not in fields:
            raise error(
                "this is not behaviour JSON: it has no version", start, "'treegen build --to json' writes it"
            )
        return cls(fields, (), source)

    def only(self, keys: frozenset[str]) -> None:
        """Checks each field's kind. Others are refused, since a misspelt one would read as left out."""
        for key, value in self.fields.items():
            if key not in keys:
                hint = did_you_mean(key[:40], sorted(keys))
                raise self.error(f"there is no field {key[:40]!r} here", key, hint)
            kind = _KINDS.get(key, list)
            if type(value) is not kind or kind is float or (type(value) is str and not value.isascii()):
                self.fields[key] = value = self._checked(value, kind, key)
            if kind is int and not INT_MIN <= value <= INT_MAX:
                raise self.error(f"'{key}' does not fit in 32 bits", key)

    def get(self, key: str, kind: type[_Item]) -> _Item:
        value = self.fields[key] if key in self.fields else kind()
        return value if type(value) is kind else self._checked(value, kind, key)

    def items(self, key: str, kind: type[_Item]) -> list[_Item]:
        return [self._checked(item, kind, key) for item in self.get(key, list)]

    def records(self, key: str, keys: frozenset[str] | Mapping[str, frozenset[str]]) -> list[Record]:
        """The objects of a list. Their fields may depend on their `op`."""
        found = []
        for position, item in enumerate(self.get(key, list)):
            if type(item) is not dict:
                raise self.error(f"expected objects in '{key}'", key)
            record = Record(item, (*self.path, key, position), self.source)
            own_keys = keys if isinstance(keys, frozenset) else keys.get(record.get("op", str))
            if own_keys is None:
                raise record.error(f"'op' must be one of {', '.join(keys)}", "op")
            record.only(own_keys)
            found.append(record)
        return found

    def pick(self, choices: Sequence[_Item], what: str, key: str = "index") -> _Item:
        index = self.get(key, int)
        if not 0 <= index < len(choices):
            raise self.error(f"there is no {what} at index {index}", key)
        return choices[index]

    def name(self) -> str:
        name = self.get("name", str)
        if not 0 < len(name) <= limits.MAX_NAME_LENGTH:
            raise self.error(f"a name must have from 1 to {limits.MAX_NAME_LENGTH:,} characters", "name")
        return name

    def error(self, message: str, key: str | None = None, hint: str = "") -> TreegenError:
        return error(message, self.span(key), hint)

    def span(self, key: str | None = None) -> Span:
        """Found only when an error needs it, by stepping over the values that come before."""
        text = self.source.text
        position = _skip_gap(text, 0)
        with suppress(RecursionError):  # a value that was only just shallow enough to parse
            for step in (*self.path, key) if key in self.fields else self.path:
                position = _child_position(text, position, step)
        return _span_at(self.source, position)

    def _checked(self, value: Any, kind: type[_Item], key: str) -> _Item:
        given = type(value)
        if given is int or given is float:
            # An int stays exact where a float would do, and some writers give every number a ".0".
            if abs(value) < 1e308 and (kind is float or (kind is int and value == int(value))):
                return cast(_Item, int(value) if kind is int else value)
        elif given is kind:
            if given is str and not value.isascii() and re.search("[\ud800-\udfff]", value):
                raise self.error(f"'{key}' holds half of a character", key)
            return cast(_Item, value)
        raise self.error(f"expected {_WORDS[kind]} in '{key}'", key)


def keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _skip_gap(text: str, start: int) -> int:
    gap = _BETWEEN_VALUES.match(text, start)
    return gap.end() if gap else start


def _child_position(text: str, parent: int, wanted: str | int | None) -> int:
    decode = json.JSONDecoder().raw_decode
    position, index = _skip_gap(text, parent + 1), 0
    while text[parent] in "[{" and text[position] not in "]}":
        here: object = index
        if text[parent] == "{":
            here, position = decode(text, position)
            position = _skip_gap(text, position)
        if here == wanted:
            return position
        position, index = _skip_gap(text, decode(text, position)[1]), index + 1
    return parent


def _span_at(source: Span, position: int) -> Span:
    text = source.text
    start = text.rfind("\n", 0, position) + 1
    line = (
        text[start : start + _LONGEST_EXCERPT].partition("\n")[0]
        if position - start < _LONGEST_EXCERPT
        else ""
    )
    return Span(source.file, text.count("\n", 0, start) + 1, position - start + 1, text=line)
