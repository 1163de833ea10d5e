"""The small charts inside cards."""

from collections import defaultdict

from treegen.views.pictures.colours import FAINT_INK, INK, LINE
from treegen.views.pictures.flow import Mix
from treegen.views.pictures.shapes import Font, Piece, rectangle, text
from treegen.views.pictures.view import Histogram, View

_LEAST_MIX_WIDTH, _LEAST_CHART_WIDTH, _TALLEST_BAR = 96, 140, 40
_AXIS = Font(10, FAINT_INK)


def mix_bar(view: View, mix: Mix, least_width: float) -> Piece:
    across = max(least_width, _LEAST_MIX_WIDTH)
    parts, x, scale = [], 0.0, across / mix.total()
    for label in sorted(mix):
        parts.append(rectangle(x, 2, mix[label] * scale, 8, view.label(label)[1]))
        x += mix[label] * scale
    return Piece(across, 12, "".join(parts))


def histogram_chart(view: View, histogram: Histogram, least_width: float) -> Piece:
    low, high, cut, bars = histogram
    across, base = max(least_width, _LEAST_CHART_WIDTH), _TALLEST_BAR + 4
    step, scale = across / len(bars), _TALLEST_BAR / max(bar.total() for bar in bars)
    outlines = defaultdict[int, str](str)
    for position, bar in enumerate(bars):
        x, y = (position + 0.08) * step, float(base)
        for label in sorted(bar):
            rise = bar[label] * scale
            outlines[label] += f"M{x:.1f} {y:.1f}v-{rise:.1f}h{0.84 * step:.1f}v{rise:.1f}z"
            y -= rise
    first, last = _rounded(low), _rounded(high)
    parts = [
        *(f'<path d="{boxes}" fill="{view.label(label)[1]}"/>' for label, boxes in outlines.items()),
        f'<path d="M0 {base + 0.5}h{across:.1f}" stroke="{LINE}"/>',
        f'<path d="M{across * cut:.1f} 2V{base + 3}" stroke="{INK}" stroke-width="1.5"/>',
        text(first, 0, base + 10, _AXIS),
        text(last, across - _AXIS.width(last), base + 10, _AXIS),
    ]
    return Piece(across, base + 14, "".join(parts))


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number:.3g}"
