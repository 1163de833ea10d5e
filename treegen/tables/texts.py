"""A column of text as its distinct texts and a code for each row, so that each text is looked at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, count
from typing import Any

import numpy as np

from treegen.arrays import Array

_EARLY_ROWS = 4096  # enough to meet every category of most columns
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Texts:
    codes: Array  # positions in `texts`, or -1 for an empty cell
    texts: tuple[str, ...]

    def spread(self, by_text: Sequence[Any] | Array, empty: Any, dtype: type = np.float64) -> Array:
        """Each row's value, given one for each text and one for an empty cell."""
        values: Array = np.append(np.asarray(by_text, dtype), dtype(empty)).take(self.codes)
        return values

    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def first(self, among: Sequence[bool] | None = None) -> tuple[int, str]:
        """The first row that has a text, or one of some texts, and that text as a message shows it."""
        row = int((self.codes >= 0 if among is None else self.spread(among, False, np.bool_)).argmax())
        return row, quoted(self.texts[self.codes[row]])

    def take(self, rows: Array) -> Texts:
        return Texts(self.codes[rows], self.texts)

    def renamed(self, rename: Callable[[str], str | None]) -> Texts:
        """Texts that get the same name become one, and those that get None become empty."""
        names = tuple(map(rename, self.texts))
        return self if names == self.texts else texts_by_code(self.codes, names)

    def only(self, wanted: Sequence[bool]) -> Texts | None:
        """Some of the texts, with the other cells empty, or None if there are none."""
        if not any(wanted):
            return None
        return self.renamed({text: text for text in compress(self.texts, wanted)}.get)

    def compacted(self) -> Texts:
        """Only the texts that some row has, in order of first appearance."""
        size = len(self.codes)
        first = np.full(len(self.texts) + 1, size)
        for rows in (min(size, _EARLY_ROWS), size):
            np.minimum.at(first, self.codes[:rows], np.arange(rows))
            if (first[:-1] < size).all():
                break
        order = np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < size)]
        positions = np.full(len(self.texts), -1)
        positions[order] = np.arange(len(order))
        return Texts(self.spread(positions, -1, np.int32), tuple(self.texts[at] for at in order.tolist()))

    def without_twin_numbers(self) -> Texts:
        """`1.0` and `+1` join `1` where that is present too. `01` and `1.10` may be codes, and stay."""
        present = set(self.texts)
        return self.renamed(
            lambda text: plain if (plain := text.removeprefix("+").removesuffix(".0")) in present else text
        )


def texts_of(cells: Iterable[str | None]) -> Texts:
    codes, distinct = factorized(list(cells))
    return Texts(codes, tuple(distinct))


def texts_by_code(codes: Array, texts: Iterable[str | None]) -> Texts:
    """The texts may repeat, and None is an empty cell."""
    named = texts_of(texts)
    return Texts(np.append(named.codes, np.int32(-1)).take(codes), named.texts)


def factorized(cells: Sequence[Hashable]) -> tuple[Array, list[Any]]:
    """Each cell's position among the distinct cells, or -1 for None, and those."""
    positions: defaultdict[Hashable, int] = defaultdict(count().__next__, {None: -1})
    return np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), list(positions)[1:]


def joined(parts: Sequence[Texts]) -> Texts:
    if len(parts) == 1:
        return parts[0]
    starts = accumulate((len(part.texts) for part in parts), initial=0)
    codes = [
        np.where(part.codes < 0, -1, part.codes + start) for part, start in zip(parts, starts, strict=False)
    ]
    return texts_by_code(np.concatenate(codes), (text for part in parts for text in part.texts))


def texts_of_numbers(values: Array, kind: str) -> Texts:
    if values.dtype.kind in "biu" and len(values) and values.min() >= 0 and values.max() < _EARLY_ROWS:
        distinct, codes = np.arange(int(values.max()) + 1), values.astype(np.intp, copy=False)  # no sort
    else:
        distinct, codes = np.unique(values, return_inverse=True)

    def text(number: Any) -> str | None:
        if number != number:
            return None
        if kind == "bool":
            return "true" if number else "false"
        return str(int(number)) if kind == "int" else str(number)

    return texts_by_code(codes, map(text, distinct)).compacted()


def quoted(text: str) -> str:
    """A cell for a message: short, and with control characters spelled out."""
    text = text.strip()
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
