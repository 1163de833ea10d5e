"""One colour for each action in every format, and a ramp for numbers."""

import colorsys
from collections.abc import Iterable, Sequence

from treegen import ir

INK, FAINT_INK, LINE, PAPER, NEUTRAL = "#1d2433", "#626c80", "#b9c1d0", "#ffffff", "#8690a3"
WASH, FAINT_LINE = "#f1f3f8", "#dfe3eb"

# The first two stay apart in every common kind of colour blindness, since many brains have only two.
_PALETTE = (
    *("#3b7dd8", "#f08a2c", "#2fa37a", "#9467d6", "#d9b019", "#e0525f"),
    *("#27aec4", "#d868b0", "#85ab32", "#a2714b", "#4d55a8", "#52797f"),
)
_RAMP = ("#5a48b0", "#3b7dd8", "#27a8a4", "#7dbb42", "#e8b420")
_GOLDEN_RATIO = 0.618034


class Colours:
    """A recorded label has the colour of the action of the same name."""

    def __init__(self, brain: ir.Brain, labels: Sequence[float | str]) -> None:
        names = dict.fromkeys([*brain.action_named, *(each for each in labels if isinstance(each, str))])
        self._named = {name: _distinct(position) for position, name in enumerate(names)}
        numbers = [*_constant_results(brain), *(each for each in labels if not isinstance(each, str))]
        self._low, self._high = min(numbers, default=0.0), max(numbers, default=0.0)

    def of(self, result: float | str) -> str:
        if isinstance(result, str):
            return self._named[result]
        share = (result - self._low) / (self._high - self._low) if self._high > self._low else 0.25
        place = share * (len(_RAMP) - 1)
        stop = min(int(place), len(_RAMP) - 2)
        return blend(_RAMP[stop], _RAMP[stop + 1], place - stop)


def tint(colour: str) -> str:
    """Pale enough to write on."""
    return blend(colour, PAPER, 0.84)


def blend(first: str, second: str, share: float) -> str:
    return _hex(a + (b - a) * share for a, b in zip(channels(first), channels(second), strict=True))


def channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _hex(values: Iterable[float]) -> str:
    return "#" + bytes(map(round, values)).hex()


def _distinct(position: int) -> str:
    if position < len(_PALETTE):
        return _PALETTE[position]
    hue, lightness = position * _GOLDEN_RATIO % 1, 0.4 + position % 3 * 0.1
    return _hex(255 * channel for channel in colorsys.hls_to_rgb(hue, lightness, 0.55))


def _constant_results(brain: ir.Brain) -> list[float]:
    values = (rule.value for rule in brain.rules if isinstance(rule, ir.Return))
    return [brain.number_of(value) for value in values if isinstance(value, ir.Literal)]
