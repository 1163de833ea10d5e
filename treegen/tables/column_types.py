"""Decides what each column holds. Every source and every command gets its types here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegen.arrays import Array
from treegen.diagnostics import counted, listing
from treegen.ir.numbers import INT_MAX, INT_MIN, LARGEST_EXACT_INT
from treegen.tables import numbers as written
from treegen.tables.cells import RawColumn, Source
from treegen.tables.names import folded, grouped, tidied
from treegen.tables.numbers import BOOLS, FEW_NUMBERS, TIME, Numbers, has_fractions, is_gap, is_rare
from treegen.tables.table import MAX_CATEGORIES, Column
from treegen.tables.texts import Texts, joined, quoted

_MOST_NUMBERED_CATEGORIES = 4  # `2, 3, 4, 5more` is plainly a set of categories
_MOST_SPELLINGS = 2 * MAX_CATEGORIES  # a column with more holds ids, names or dates
_WITH_UNIT = re.compile(r"\s*([$€£¥￥]?)\s?([-+]?\d[\d.,]*)\s?([%％$€£¥°]|[^\W\d]{1,3}|)\s*")
_VERSION = re.compile(r"(0|[1-9]\d*)([.,](0|[1-9]\d?))*")
_MULTIPLIERS = ("k", "K", "M", "w", "W", "千", "万", "萬", "亿")
_IDLE = ("none", "无")  # no value among numbers, but an action among numbered ones
_TRUTH = BOOLS | {"1": 1.0, "0": 0.0}
_KEEPING_WORDS = "--categorical keeps a column's words when training"


@dataclass
class ColumnReader:
    """Types one column over all the sources that it comes from."""

    name: str
    parts: Sequence[RawColumn]
    source: Source  # which places the rows that are left
    rows: Array | None = None  # those rows: a skipped one has no say in the type
    is_target: bool = False

    def inferred(self, wants_numbers: bool = False) -> Column:
        if any(raw.stored_as == "category" for raw in self.parts) or self._has_only_words():
            return self.categories()
        if (numbers := self._numbers()) is None:
            return self._bools() or self.categories()
        if times := self._times(numbers):
            return times
        if self._has_only_strays(numbers, "number"):
            if numbers.kind == "float" and not wants_numbers:
                self._refuse_versions(numbers.values)
            return self._numeric(numbers)
        return self._bools() or self._without_unit(numbers, wants_numbers) or self._explained(numbers)

    def labels(self) -> Column:
        """For a brain to match to its own names, which nothing guessed here may disturb."""
        if all(raw.stored_as == "number" for raw in self.parts) and (numbers := self._numbers()):
            return Column(self.name, numbers.kind, numbers.values, spelling=self._texts)
        return self.categories()

    def categories(self) -> Column:
        labels = self._texts().compacted().renamed(_label)
        if len(labels.texts) <= _MOST_SPELLINGS:
            labels = labels.without_twin_numbers()
            labels = labels if self.source.options.match_case else self._in_one_case(labels)
        return Column(self.name, "category", labels.codes, labels.texts, self._texts)

    def _note(self, message: str, row: int, hint: str = "") -> None:
        self.source.note(f"column '{self.name}' {message}", row, hint)

    def _kept(self, parts: Sequence[Texts]) -> Texts:
        texts = joined(parts) if len(parts) > 1 else parts[0]
        return texts if self.rows is None else texts.take(self.rows).compacted()

    def _texts(self) -> Texts:
        return self._kept([raw.texts() for raw in self.parts])

    def _has_only_words(self) -> bool:
        """Seen from the distinct texts, which spares a long column of labels the search for numbers."""
        texts = () if any(raw.numbers() for raw in self.parts) else self._texts().texts
        return bool(texts) and not any(map(_may_be_a_value, texts[:_MOST_SPELLINGS]))

    def _numbers(self) -> Numbers | None:
        """None where bools are mixed with other things."""
        parts = [raw.numbers() or written.read_numbers(raw.texts(), raw.decimal) for raw in self.parts]
        if len(parts) == 1 and self.rows is None:
            return parts[0]
        kinds, columns, *odd = zip(*parts, strict=True)
        if {"bool"} < set(kinds):
            return None
        every, kind = np.concatenate(columns), min(parts, key=lambda part: part.kind != "float").kind
        values = every if self.rows is None else every[self.rows]
        if kind == "float" and has_fractions(every) and not has_fractions(values):
            kind = written.read_numbers(self._texts(), self.parts[0].decimal).kind
        blanks = [Texts(np.broadcast_to(-1, len(each)), ()) for each in columns]
        filled = ([each or blank for each, blank in zip(some, blanks, strict=True)] for some in odd)
        return Numbers(kind, values, *(self._kept(some) if any(some) else some[0] for some in filled))

    def _times(self, numbers: Numbers) -> Column | None:
        """`1:10` and `0:01:10.5` are seconds."""
        if not any(TIME.fullmatch(word.strip()) for word in numbers.words.texts[:FEW_NUMBERS]):
            return None
        seconds = {word: _seconds(at) for word in numbers.words.texts if (at := TIME.fullmatch(word.strip()))}
        times = written.looked_up(numbers.words, seconds)
        values = np.fmax(numbers.values, times.values)
        if not self._has_only_strays(times._replace(values=values), "time"):
            return None
        row, word = numbers.words.only(seconds.__contains__).first()
        self._note(f"is read as seconds: {word} is {values[row]:g}", row, _KEEPING_WORDS)
        return self._numeric(Numbers("float" if has_fractions(values) else "int", values))

    def _refuse_versions(self, values: Array) -> None:
        """`1.1` and `1.10` are one number, but two versions. With commas they may be two cells of a map."""
        is_open = all(raw.stored_as == "text" and not raw.decimal.stated for raw in self.parts)
        if is_open and len(set(values[:: len(values) // 200 + 1].tolist())) <= FEW_NUMBERS:
            cells = self._texts().renamed(lambda text: None if is_gap(text) else text.strip())
            twins = cells.only(lambda text: re.search("[.,][123]0$", text) and text[:-1] in cells.texts)
            if twins and all(map(_VERSION.fullmatch, cells.texts)):
                row, text = twins.first()
                mark, noun = (",", "lists") if "," in text else (".", "versions")
                message = f"{text} and {text[:-2]}' in column '{self.name}' may be one number or two {noun}"
                hint = f"--categorical {self.name} keeps them apart, and --decimal {mark} makes them numbers"
                raise self.source.error(message, row, hint)

    def _numeric(self, numbers: Numbers) -> Column:
        kind, values, _, ambiguous = numbers
        if ambiguous:
            row, text = ambiguous.first()
            message = f"{text} in column '{self.name}' may be a fraction"
            hint = "say which mark starts a fraction, with --decimal . or --decimal ,"
            if re.search(r"[.,]\d{3}\b", text):
                message += " or a number of thousands"
            if "," in text:
                message += " or a list"
                hint += f"\nor keep lists as labels in training, with --categorical {self.name}"
            raise self.source.error(message, row, hint)
        if kind == "int" and len(values) and not np.can_cast(values.dtype, np.int32):
            least, most = np.fmin.reduce(values).item(), np.fmax.reduce(values).item()
            kind = "int" if least >= INT_MIN and most <= INT_MAX else "float"
            if least < INT_MIN or most > INT_MAX:
                row = int(((values < INT_MIN) | (values > INT_MAX)).argmax())
                if max(-least, most) >= LARGEST_EXACT_INT:
                    self._note("has whole numbers too long for a float, so holds labels", row)
                    return self.categories()
                self._note("has whole numbers past 32 bits, so it is a float of 7 digits", row)
        return Column(self.name, kind, values, spelling=self._texts)

    def _bools(self) -> Column | None:
        cells = self._texts()
        if len(cells.texts) > MAX_CATEGORIES or BOOLS.keys().isdisjoint(map(folded, cells.texts)):
            return None
        if not self._has_only_strays(bools := written.looked_up(cells, _TRUTH, key=folded), "bool"):
            return None
        values = bools.values if np.isnan(bools.values).any() else bools.values == 1
        return Column(self.name, "bool", values, spelling=self._texts)

    def _has_only_strays(self, numbers: Numbers, noun: str) -> bool:
        """Whether any words are just gaps in a column of values. If so, a notice says where they are."""
        if not numbers.words or not len(known := numbers.values[~np.isnan(numbers.values)]):
            return not numbers.words
        counts = numbers.words.counts()
        strays = [n for word, n in counts.items() if not is_gap(word) or (self.is_target and word in _IDLE)]
        if strays and not is_rare(sum(strays), len(known)):
            return False
        if strays and self.is_target:  # a rare action must not be lost
            most = np.clip(len(known) / 2, _MOST_NUMBERED_CATEGORIES, FEW_NUMBERS)
            if (max(strays) > 1 and not has_fractions(known)) or len(np.unique(known)) <= most:
                return False
        (row, word), more = numbers.words.first(), sum(counts.values()) - 1
        others = f", like {counted(more, 'more such cell')}" if more else ""
        message = f"{word} in column '{self.name}' is not a {noun}, so it is read as unknown{others}"
        hint = "--decimal , reads it as a fraction" if re.fullmatch(r"'\d+,\d+'", word) else _KEEPING_WORDS
        self.source.note(message, row, hint)
        return True

    def _without_unit(self, numbers: Numbers, wants_numbers: bool) -> Column | None:
        """Numbers that all have one unit, as `12 m` and `45%` do. A few, like `1P` and `2P`, are labels."""
        fit = all(_WITH_UNIT.fullmatch(word) or is_gap(word) for word in numbers.words.texts)
        if not (fit and np.isnan(numbers.values).all()):
            return None
        words = numbers.words.renamed(lambda word: None if is_gap(word) else word.strip())
        units = {_WITH_UNIT.sub(r"\1\3", word).replace("％", "%") for word in words.texts}
        numbers = written.read_numbers(
            words.renamed(lambda word: _WITH_UNIT.sub(r"\2", word)), self.parts[0].decimal
        )
        few = len(words.texts) <= _MOST_NUMBERED_CATEGORIES and not wants_numbers
        if few or len(units) != 1 or units.intersection(_MULTIPLIERS) or numbers.words:
            return None
        row, word = words.first()
        if units != {"%"}:
            self._note(f"is read as numbers, without the unit of {word}", row, _KEEPING_WORDS)
        elif self.source.options.percent is None:
            hint = "say which number 100% is, with --percent 1 or --percent 100"
            raise self.source.error(f"{word} in column '{self.name}' may be out of 1 or of 100", row, hint)
        elif self.source.options.percent == 1:
            numbers = numbers._replace(kind="float", values=numbers.values / 100)
        return self._numeric(numbers)

    def _explained(self, numbers: Numbers) -> Column:
        """Categories, with the reason where the column may have been meant as numbers."""
        words, few = numbers.words, _MOST_NUMBERED_CATEGORIES
        known, count = numbers.values[~np.isnan(numbers.values)], int((words.codes >= 0).sum())
        if len(known) >= count and (len(np.unique(known)) > few or has_fractions(known)):
            cause = counted(count, "cell is not a number", "cells are not numbers")
        elif len(words.texts) > few and all(map(_WITH_UNIT.fullmatch, words.texts)):
            cause = "its numbers have units that differ or multiply"
        elif all(re.match(r"\s*\[[-\d\]]", word) for word in words.texts):
            cause = "its lists of numbers differ in length"
        else:
            return self.categories()
        row, word = words.first()
        hint = "if it holds numbers, correct or empty those cells"
        self._note(f"is read as categories, since {cause}, such as {word}", row, hint)
        return self.categories()

    def _in_one_case(self, labels: Texts) -> Texts:
        """Each category under its commonest spelling."""
        if all(text.lower() in BOOLS for text in labels.texts):
            return labels.renamed(str.lower)
        twins = [group for group in grouped(labels.texts, folded).values() if len(group) > 1]
        counts = labels.counts() if twins else {}
        merged, apart = dict[str, str](), dict[str, str]()
        for group in twins:
            usual, *others = sorted(group, key=counts.__getitem__, reverse=True)
            for other in others:
                # Of one letter, such as `k` and `K` in chess, the case may be the meaning.
                is_apart = len(usual) == len(other) == 1 and not is_rare(counts[other], counts[usual])
                (apart if is_apart else merged)[other] = usual
        for pairs, message, hint in (
            (merged, "read {} as {}", "--match-case keeps them apart"),
            (apart, "kept {} apart from {}", "if they are one category, spell them alike"),
        ):
            if pairs:
                said = listing((message.format(*map(quoted, pair)) for pair in pairs.items()), 3)
                self.source.note(f"in column '{self.name}', {said}", labels.only(pairs.get).first()[0], hint)
        return labels.renamed(lambda text: merged.get(text, text))


def _label(text: str) -> str | None:
    return tidy if written.is_known(tidy := tidied(text)) else None


def _may_be_a_value(text: str) -> bool:
    return is_gap(text) or written.is_value(folded(text)) or bool(_WITH_UNIT.fullmatch(text)) or "[" in text


def _seconds(time: re.Match[str]) -> float:
    sign, *parts = time.groups("0")
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    clock, direction = 3600 * hours + 60 * minutes + seconds, -1 if sign else 1
    # Python's `-1 day, 23:59:50` is ten seconds before zero.
    return direction * 86400 * days + clock if days else direction * clock
