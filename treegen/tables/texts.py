"""A column of text as its distinct texts and a code for each row, so that each text is looked at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, count
from typing import Any, NamedTuple

import numpy as np

from treegen.arrays import Array

EARLY_ROWS = 4096  # enough to meet every category of most columns
_LONGEST_QUOTE = 40


class Texts(NamedTuple):
    codes: Array  # positions in `texts`, or -1 for an empty cell
    texts: tuple[str, ...]

    def __bool__(self) -> bool:
        return bool(self.texts)

    def spread(self, by_text: Sequence[Any] | Array, empty: Any = np.nan, dtype: type = np.float64) -> Array:
        """Each row's value, given one for each text and one for an empty cell."""
        return np.array([*by_text, empty], dtype).take(self.codes)

    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]
        return dict(zip(self.texts, counts.tolist(), strict=True))

    def first(self) -> tuple[int, str]:
        """The first row that has a text, and that text as a message shows it."""
        row = int((self.codes >= 0).argmax())
        return row, quoted(self.texts[self.codes[row]])

    def take(self, rows: Array) -> "Texts":
        return Texts(self.codes[rows], self.texts)

    def renamed(self, rename: Callable[[str], str | None]) -> "Texts":
        """Texts that get the same name become one, and those that get None become empty."""
        names = tuple(map(rename, self.texts))
        return self if names == self.texts else texts_by_code(self.codes, names)

    def only(self, test: Callable[[str], object]) -> "Texts":
        return self.renamed(lambda text: text if test(text) else None)

    def compacted(self) -> "Texts":
        """Only the texts that some row has, in order of first appearance."""
        size = len(self.codes)
        first = np.full(len(self.texts) + 1, size)
        for rows in (min(size, EARLY_ROWS), size):
            if size in first[:-1]:
                np.minimum.at(first, self.codes[:rows], np.arange(rows))
        order = np.argsort(first[:-1])
        texts = tuple(self.texts[at] for at in order[first[order] < size].tolist())
        return self if texts == self.texts else Texts(self.spread(np.argsort(order), -1, np.int32), texts)

    def without_twin_numbers(self) -> "Texts":
        """`1.0` and `+1` join `1` where that is present too. `01` and `1.10` may be codes, and stay."""
        plain = {text: text.removeprefix("+").removesuffix(".0") for text in self.texts}
        return self.renamed(lambda text: plain[text] if plain[text] in plain else text)


NO_TEXTS = Texts(np.empty(0, np.int32), ())


def texts_by_code(codes: Array, texts: Iterable[str | None]) -> Texts:
    """The texts may repeat, and None is an empty cell."""
    positions, distinct = factorized([*texts, None])
    return Texts(positions.take(codes), distinct)


def factorized(cells: Sequence[Hashable]) -> tuple[Array, tuple[Any, ...]]:
    """Each cell's position among the distinct cells, or -1 for None, and those."""
    positions: defaultdict[Hashable, int] = defaultdict(count().__next__, {None: -1})
    return np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells)), tuple(positions)[1:]


def joined(parts: Sequence[Texts]) -> Texts:
    starts = accumulate((len(part.texts) for part in parts[:-1]), initial=0)
    codes = [part.codes + start * (part.codes >= 0) for part, start in zip(parts, starts, strict=True)]
    return texts_by_code(np.concatenate(codes), (text for part in parts for text in part.texts))


def texts_of_numbers(kind: str, values: Array) -> Texts:
    if values.dtype.kind in "biu" and len(values) and values.min() >= 0 and values.max() < EARLY_ROWS:
        distinct, codes = np.arange(int(values.max()) + 1), values.astype(np.intp, copy=False)  # no sort
    else:
        distinct, codes = np.unique(values, return_inverse=True)
    type = {"bool": bool, "int": int}.get(kind, str)
    return texts_by_code(codes, (str(type(n)).lower() if n == n else None for n in distinct)).compacted()


def quoted(text: str) -> str:
    """A cell for a message: short, and with control characters spelled out."""
    text = text.strip()
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
