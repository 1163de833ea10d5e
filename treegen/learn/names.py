"""Makes the names that data does not supply, and numbers those that it does."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

# Generated code has types of these names, and an enum that took one would have to be renamed there.
_GENERATED_TYPES = frozenset({"Action", "Decision", "Inputs", "Memory", "Params"})
_LONGEST_MADE_NAME = 60


def words(name: str) -> list[str]:
    """`blueTotalGold`, `blue_total_gold` and `blue total gold` have the same three."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name))


def type_name(text: str, fallback: str) -> str:
    """`city_guard` as `CityGuard`."""
    name = "".join(word[0].upper() + word[1:] for word in words(text))[:_LONGEST_MADE_NAME]
    return name if name[:1].isalpha() else fallback + name


def enum_name(columns: Sequence[str], members: Sequence[str], taken: set[str]) -> str:
    """One that several columns share is named for what they have in common: `Dir` for `dir1` and `dir2`."""
    text = columns[0]
    if len(columns) > 1:
        first, *others = ([word.rstrip("0123456789") for word in words(column)] for column in columns)
        common = [word for word in first if len(word) > 1 and all(word in other for other in others)]
        if common or (len(members) <= 3 and all(member.isalpha() for member in members)):
            text = " ".join(common or members)
    name = type_name(text, "Kind")
    return unused_name(name + "Kind" if name in _GENERATED_TYPES else name, taken)


def unused_name(wanted: str, taken: set[str]) -> str:
    """`wanted`, or failing that `wanted2`, `wanted3` and so on. It is then taken too."""
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}{number}"
    taken.add(name)
    return name


def numbers_for(labels: Sequence[str], taken: Iterable[int] = ()) -> dict[str, int]:
    """A label that spells an integer has that number, since a game may pass or read the plain integer."""
    used, own = set(taken), {}
    for label in labels:
        if (number := integer_in(label)) is not None and number not in used:
            own[label] = number
            used.add(number)
    free = count(max(used, default=-1) + 1)
    return {label: own[label] if label in own else next(free) for label in labels}


def integer_in(label: str) -> int | None:
    """The 7 of `7`, `007` or `7.0`."""
    found = re.fullmatch(r"([+-]?[0-9]{1,9})(\.0)?", label)
    return int(found[1]) if found else None
