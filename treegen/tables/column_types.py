"""Decides what each column holds. Every source and every command gets its types here."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import Diagnostic, Span, counted, error, listing
from treegen.ir.numbers import INT_MAX, INT_MIN, LARGEST_EXACT_INT
from treegen.tables.cells import RawColumn
from treegen.tables.names import folded, grouped, tidied
from treegen.tables.numbers import (
    BOOLS,
    FEW_NUMBERS,
    TIME,
    UNKNOWN,
    Numbers,
    is_gap,
    is_number,
    is_rare,
    read_numbers,
)
from treegen.tables.table import MAX_CATEGORIES, Column, Kind, notice
from treegen.tables.texts import Texts, joined, quoted

_MOST_NUMBERED_CATEGORIES = 4  # `2, 3, 4, 5more` is plainly a set of categories
_WITH_UNIT = re.compile(r"([$€£¥￥]?)\s?([-+]?\d[\d.,]*)\s?([%％$€£¥°]|[^\W\d]{1,3}|)")
_VERSION = re.compile(r"(0|[1-9]\d*)(\.(0|[1-9]\d?))*")
_MULTIPLIERS = ("k", "K", "M", "w", "W", "千", "万", "萬", "亿")
_KEEPING_WORDS = "--categorical keeps a column's words when training"


@dataclass
class ColumnReader:
    """Types one column over all the sources that it comes from."""

    name: str
    parts: Sequence[RawColumn]
    place: Callable[[int], Span]
    match_case: bool
    percent: int | None = None
    rows: Array | None = None  # those that are left: a skipped row has no say in the type
    is_target: bool = False
    notices: list[Diagnostic] = field(default_factory=list)

    def inferred(self, wants_numbers: bool = False) -> Column:
        if any(raw.stored_as == "category" for raw in self.parts):
            return self.categories()
        numbers = None if self._has_only_words() else self._numbers()
        if numbers is None:
            return self._bools() or self.categories()
        if numbers.words and (times := self._times(numbers.words, numbers.values)):
            return times
        if numbers.words is None or self._are_strays(numbers.words, numbers.values, "number"):
            if numbers.kind == "float" and not wants_numbers:
                self._refuse_versions(numbers.values)
            return self._numeric(numbers)
        if column := self._bools() or self._without_unit(numbers.words, numbers.values, wants_numbers):
            return column
        self._explain_categories(numbers.words, numbers.values)
        return self.categories()

    def labels(self) -> Column:
        """For a brain to match to its own names, which nothing guessed here may disturb."""
        if all(raw.stored_as == "number" for raw in self.parts) and (numbers := self._numbers()):
            return Column(self.name, numbers.kind, numbers.values, spelling=self._texts)
        return self.categories()

    def categories(self) -> Column:
        cells = self._texts().compacted()
        labels = cells.renamed(lambda text: None if (tidy := tidied(text)) in UNKNOWN else tidy)
        if len(labels.texts) <= 2 * MAX_CATEGORIES:
            labels = labels.without_twin_numbers()
            if all(text.lower() in BOOLS for text in labels.texts) and not self.match_case:
                labels = labels.renamed(str.lower)
            labels = labels if self.match_case else self._in_one_case(labels)
        return Column(self.name, "category", labels.codes, labels.texts, self._texts)

    def _note(self, message: str, row: int, hint: str = "") -> None:
        self.notices.append(notice(message, self.place(row), hint))

    def _texts(self) -> Texts:
        texts = joined([raw.texts() for raw in self.parts])
        return texts if self.rows is None else texts.take(self.rows).compacted()

    def _has_only_words(self) -> bool:
        """Seen from the distinct texts, which spares a long column of labels the search for numbers."""
        texts = () if any(raw.numbers() for raw in self.parts) else self._texts().texts
        return bool(texts) and not any(
            is_gap(text) or is_number(text) or re.search(r"\d", text) for text in texts
        )

    def _numbers(self) -> Numbers | None:
        """None where bools are mixed with other things."""
        parts = [raw.numbers() or read_numbers(raw.texts(), raw.decimal) for raw in self.parts]
        if len(parts) == 1 and self.rows is None:
            return parts[0]
        kinds: set[Kind] = {part.kind for part in parts}
        if "bool" in kinds and len(kinds) > 1:
            return None
        rows = slice(None) if self.rows is None else self.rows
        every = np.concatenate([part.values for part in parts])
        values, kind = every[rows], "float" if "float" in kinds else kinds.pop()
        if kind == "float" and _has_fractions(every) and not _has_fractions(values):
            kind = read_numbers(self._texts(), self.parts[0].decimal).kind

        def together(some: list[Texts | None]) -> Texts | None:
            blanks = (Texts(np.full(len(part.values), -1), ()) for part in parts)
            texts = joined([each or blank for each, blank in zip(some, blanks, strict=True)])
            return left if (left := Texts(texts.codes[rows], texts.texts).compacted()).texts else None

        odd = ([part.words for part in parts], [part.ambiguous for part in parts])
        return Numbers(kind, values, *(together(some) if any(some) else None for some in odd))

    def _times(self, words: Texts, values: Array) -> Column | None:
        """`1:10` and `0:01:10.5` are seconds."""
        if not any(TIME.fullmatch(word.strip()) for word in words.texts[:FEW_NUMBERS]):
            return None
        seconds = {word: _seconds(time) for word in words.texts if (time := TIME.fullmatch(word.strip()))}
        values = np.fmax(values, words.spread([seconds.get(word, np.nan) for word in words.texts], np.nan))
        others = words.renamed(lambda word: None if word in seconds else word)
        if others.texts and not self._are_strays(others, values, "time"):
            return None
        row, word = words.first([word in seconds for word in words.texts])
        self._note(f"column '{self.name}' is read as seconds: {word} is {values[row]:g}", row, _KEEPING_WORDS)
        return self._numeric(Numbers("float" if _has_fractions(values) else "int", values))

    def _refuse_versions(self, values: Array) -> None:
        """`1.1` and `1.10` are one number, but two versions."""
        if any(raw.stored_as != "text" or raw.decimal.stated for raw in self.parts):
            return
        if len(np.unique(values[:: len(values) // 200 + 1])) > FEW_NUMBERS:
            return
        cells = self._texts().renamed(lambda text: None if is_gap(text) else text.strip())
        twins = [text.endswith((".10", ".20", ".30")) and text[:-1] in cells.texts for text in cells.texts]
        if any(twins) and all(map(_VERSION.fullmatch, cells.texts)):
            row, text = cells.first(twins)
            message = f"{text} and {text[:-2]}' in column '{self.name}' may be one number or two versions"
            hint = f"--categorical {self.name} keeps them apart, and --decimal . reads them as numbers"
            raise error(message, self.place(row), hint)

    def _numeric(self, numbers: Numbers) -> Column:
        if numbers.ambiguous:
            row, text = numbers.ambiguous.first()
            other = "a number of thousands" if re.search(r"[.,]\d{3}\b", text) else "a list"
            message = f"{text} in column '{self.name}' may be a fraction or {other}"
            hint = "say which mark starts a fraction, with --decimal . or --decimal ,"
            raise error(message, self.place(row), hint)
        column = Column(self.name, numbers.kind, numbers.values, spelling=self._texts)
        values = numbers.values
        if numbers.kind != "int" or not len(values) or np.can_cast(values.dtype, np.int32):
            return column
        least, most = np.fmin.reduce(values).item(), np.fmax.reduce(values).item()
        if least >= INT_MIN and most <= INT_MAX:
            return column
        if least != least:
            return replace(column, kind="float")
        row = int(((values < INT_MIN) | (values > INT_MAX)).argmax())
        if max(-least, most) >= LARGEST_EXACT_INT:
            self._note(f"column '{self.name}' has whole numbers too long for a float, so holds labels", row)
            return self.categories()
        self._note(f"column '{self.name}' has whole numbers past 32 bits, so it is a float of 7 digits", row)
        return replace(column, kind="float")

    def _bools(self) -> Column | None:
        cells = self._texts()
        if len(cells.texts) > MAX_CATEGORIES or BOOLS.keys().isdisjoint(map(folded, cells.texts)):
            return None
        truth = {**BOOLS, "1": 1.0, "0": 0.0}
        values = cells.spread([truth.get(folded(text), np.nan) for text in cells.texts], np.nan)
        words = cells.renamed(lambda text: None if folded(text) in truth or text.strip() in UNKNOWN else text)
        if words.texts and not self._are_strays(words, values, "bool"):
            return None
        values = values if np.isnan(values).any() else values == 1
        return Column(self.name, "bool", values, spelling=self._texts)

    def _are_strays(self, words: Texts, values: Array, kind: str) -> bool:
        """Whether some words are gaps in a column of values. If so, a notice says where they are."""
        known, counts = values[~np.isnan(values)], words.counts()
        is_label = [not is_gap(word) or (self.is_target and word == "none") for word in words.texts]
        strays = counts[is_label]
        if not len(known) or (len(strays) and not is_rare(strays.sum(), len(known))):
            return False
        if self.is_target and len(strays):  # a rare action must not be lost
            recurs = strays.max() > 1 and not _has_fractions(known)
            most = np.clip(len(known) / 2, _MOST_NUMBERED_CATEGORIES, FEW_NUMBERS)
            if recurs or len(np.unique(known)) <= most:
                return False
        row, word = words.first()
        others = f", like {counted(int(counts.sum()) - 1, 'more such cell')}" if counts.sum() > 1 else ""
        message = f"{word} in column '{self.name}' is not a {kind}, so it is read as unknown{others}"
        hint = "--decimal , reads it as a fraction" if re.fullmatch(r"'\d+,\d+'", word) else _KEEPING_WORDS
        self._note(message, row, hint)
        return True

    def _without_unit(self, words: Texts, values: Array, wants_numbers: bool) -> Column | None:
        """Numbers that all have one unit, as `12 m` and `45%` do. A few, like `1P` and `2P`, are labels."""
        first = next((word for word in words.texts if not is_gap(word)), "")
        if not (_WITH_UNIT.fullmatch(first.strip()) and np.isnan(values).all()):
            return None
        words = words.renamed(lambda word: None if is_gap(word) else word.strip())
        parts = {word: match for word in words.texts if (match := _WITH_UNIT.fullmatch(word))}
        unit, *others = {match[1] + match[3].replace("％", "%") for match in parts.values()}
        few = len(parts) <= _MOST_NUMBERED_CATEGORIES and not wants_numbers
        if few or others or unit in _MULTIPLIERS or len(parts) < len(words.texts):
            return None
        numbers = read_numbers(words.renamed(lambda word: parts[word][2]), self.parts[0].decimal)
        if numbers.words:
            return None
        row, word = words.first()
        if unit != "%":
            message = f"column '{self.name}' is read as numbers, without the unit of {word}"
            self._note(message, row, _KEEPING_WORDS)
        elif self.percent is None:
            hint = "say which number 100% is, with --percent 1 or --percent 100"
            raise error(f"{word} in column '{self.name}' may be out of 1 or of 100", self.place(row), hint)
        elif self.percent == 1:
            numbers = numbers._replace(kind="float", values=numbers.values / 100)
        return self._numeric(numbers)

    def _explain_categories(self, words: Texts, values: Array) -> None:
        """Says why a column that may have been meant as numbers is not."""
        known, count = values[~np.isnan(values)], int((words.codes >= 0).sum())
        many = len(words.texts) > _MOST_NUMBERED_CATEGORIES
        if len(known) >= count and (
            len(np.unique(known)) > _MOST_NUMBERED_CATEGORIES or _has_fractions(known)
        ):
            cause = counted(count, "cell is not a number", "cells are not numbers")
        elif many and all(_WITH_UNIT.fullmatch(word.strip()) for word in words.texts):
            cause = "its numbers have units that differ or multiply"
        elif all(re.match(r"\s*\[[-\d\]]", word) for word in words.texts):
            cause = "its lists of numbers differ in length"
        else:
            return
        row, word = words.first()
        message = f"column '{self.name}' is read as categories, since {cause}, such as {word}"
        self._note(message, row, "if it holds numbers, correct or empty those cells")

    def _in_one_case(self, labels: Texts) -> Texts:
        """Each category under its commonest spelling."""
        twins = [group for group in grouped(labels.texts, folded).values() if len(group) > 1]
        if not twins:
            return labels
        counts = dict(zip(labels.texts, labels.counts().tolist(), strict=True))
        merged, apart = {}, []
        for group in twins:
            usual = max(group, key=counts.__getitem__)
            for other in group:
                if other == usual:
                    continue
                # Of one letter, such as `k` and `K` in chess, the case may be the meaning.
                if len(usual) == len(other) == 1 and not is_rare(counts[other], counts[usual]):
                    apart.append((other, usual))
                else:
                    merged[other] = usual
        for pairs, message, hint in (
            (list(merged.items()), "read {} as {}", "--match-case keeps them apart"),
            (apart, "kept {} apart from {}", "if they are one category, spell them alike"),
        ):
            if pairs:
                row, _ = labels.first([text == pairs[0][0] for text in labels.texts])
                said = listing((message.format(*map(quoted, pair)) for pair in pairs), 3)
                self._note(f"in column '{self.name}', {said}", row, hint)
        return labels.renamed(lambda text: merged.get(text, text))


def _seconds(time: re.Match[str]) -> float:
    sign, hours, minutes, seconds = time.groups("0")
    return float(f"{sign}1") * (3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", ".")))


def _has_fractions(values: Array) -> bool:
    return bool((values > np.floor(values)).any())
