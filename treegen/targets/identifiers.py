"""The one place that makes a user's name an identifier: split, set the case, escape, make unique."""

import re
import unicodedata
from collections.abc import Callable, Iterable

Style = Callable[[str], str]

_LONGEST = 200  # .NET allows a name 1,023 bytes
_LONGEST_FILE_STEM = 60  # file systems allow 255 bytes

# Signs that often are all that tells two labels apart: `-1` and `1`, `<=50K` and `>50K`, `$` and `$$`.
_SIGN_WORDS = {
    "<=": "at most",
    ">=": "at least",
    "<": "below",
    ">": "above",
    "+": "plus",
    "-": "minus",
    "$": "dollar",
    "%": "percent",
}
_SIGN = re.compile(r"[<>]=?|[+$%]|(?<!\w)-(?=\d)")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def pascal(name: str) -> str:
    """`sees_player` as `SeesPlayer`."""
    words = _words(name)
    if "_" in name and name.isupper():
        words = [word.lower() for word in words]
    # Without the underscore, `1.5` and `15` would be one name.
    parts = [
        ("_" if word[0].isdigit() and before[-1:].isdigit() else "") + word[0].upper() + word[1:]
        for before, word in zip(["", *words], words, strict=False)
    ]
    return _legal("".join(parts), "N")


def camel(name: str) -> str:
    """`sees_player` as `seesPlayer`."""
    text = pascal(name)
    return _legal(text[0].lower() + text[1:], "n")


def snake(name: str) -> str:
    """`TownGuard` as `town_guard`."""
    return _legal("_".join(_words(_CAMEL_HUMP.sub(" ", name))).lower(), "n")


def upper_snake(name: str) -> str:
    """`raiseAlarm` as `RAISE_ALARM`."""
    return _legal("_".join(_words(_CAMEL_HUMP.sub(" ", name))).upper(), "N")


def as_written(name: str) -> str:
    """The name itself where it is a public identifier already, and otherwise its snake case."""
    return name if not name.startswith("_") and _legal(name, "n") == name else snake(name)


def in_ascii(identifier: str) -> str:
    """For a language whose names hold nothing else: `体力` as `u4f53u529b`."""
    return "".join([char if char.isascii() else _escaped(char) for char in identifier])


def brain_stem(name: str) -> str:
    """`TownGuard` as `town_guard`, where a file may have that name on Windows and in a Unity package."""
    stem = file_stem(snake(name))
    return f"{stem}_brain" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d|package", stem) else stem


def file_stem(identifier: str) -> str:
    return identifier[:_LONGEST_FILE_STEM]


class Scope:
    """Identifiers that must all differ. A reserved word gains `_`, and a repeat `_2`, `_3` and so on."""

    def __init__(self, reserved: Iterable[str] = (), outer: "Scope | None" = None) -> None:
        self._reserved = frozenset(reserved)
        self._repeats: dict[str, int] = {}
        self._outer = outer

    def __contains__(self, identifier: str) -> bool:
        is_outer = self._outer is not None and identifier in self._outer
        return is_outer or identifier in self._repeats or identifier in self._reserved

    def inner(self, reserved: Iterable[str] = ()) -> "Scope":
        """For names that must not hide any of these."""
        return Scope(reserved, self)

    def claim(self, identifier: str) -> str:
        stem = identifier
        if identifier in self and identifier not in self._repeats:
            identifier += "_"
        while identifier in self:
            self._repeats[stem] = self._repeats.get(stem, 1) + 1
            identifier = f"{stem}_{self._repeats[stem]}"
        self._repeats[identifier] = 1
        return identifier

    def name_all(self, names: Iterable[str], style: Style) -> dict[str, str]:
        """An identifier for each name. Plain names choose first, so that an odd one never renames them."""
        wanted = {name: style(name) for name in names}
        by_right = sorted(wanted, key=lambda name: (wanted[name] != name, not name.isidentifier()))
        return wanted | {name: self.claim(wanted[name]) for name in by_right}


def _words(name: str) -> list[str]:
    text = _SIGN.sub(lambda sign: f" {_SIGN_WORDS[sign[0]]} ", unicodedata.normalize("NFKC", name))
    words = "".join([c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in text]).split()
    return words or [_escaped(char) for char in name] or ["unnamed"]


def _legal(text: str, prefix: str) -> str:
    if not text.isascii() or not text.isidentifier():
        # Python reads identifiers in this form, and a change of case can leave it.
        text = "".join([c if _is_portable(c) else _escaped(c) for c in unicodedata.normalize("NFKC", text)])
    text = text if text[:1].isidentifier() else prefix + text
    return unicodedata.normalize("NFKC", text)[:_LONGEST]


def _is_portable(char: str) -> bool:
    """Whether every compiler takes it: C# wants 16-bit characters, and old runtimes lack new ones."""
    kinds = ("Lu", "Ll", "Lo", "Lm", "Nd", "Mn", "Mc")
    return char == "_" or (
        char <= "\uffff"
        and unicodedata.ucd_3_2_0.category(char) in kinds
        and unicodedata.category(char)[0] == unicodedata.ucd_3_2_0.category(char)[0]
        and f"a{char}".isidentifier()
    )


def _escaped(char: str) -> str:
    return f"u{ord(char):04x}"
