"""A color scale for a rule quantity, with a few discrete bands so that the legend can state each range."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from PySide6.QtGui import QColor

from assoclab.core.analysis.measures import format_measure
from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.gui import theme

# Samples of viridis, which is color-blind-safe. The highest band has the most contrast with the background.
_LIGHT_THEME_COLORS = ("#e0c81f", "#6cc24a", "#22a884", "#2a788e", "#440154")
_DARK_THEME_COLORS = ("#5b5fae", "#2f87a0", "#25ac82", "#8bd646", "#fde725")
_BAND_COUNT = len(_LIGHT_THEME_COLORS)
_MIN_RELATIVE_STEP = 0.025
"""Values must differ by this fraction of their magnitude to be one color apart."""
_MIN_P_VALUE = 1e-300
_ROUNDING_TOLERANCE = 1e-9
UNDEFINED_BAND = -1
"""The band of a NaN value."""


@dataclass(frozen=True)
class ColorScale:
    title: str
    edges: tuple[float, ...]
    """The boundaries between the bands, in ascending order. Each belongs to the larger values."""
    labels: tuple[str, ...]
    """The label of each band."""
    color_span: int
    """The number of palette steps from the lowest band to the highest."""
    has_undefined: bool
    is_p_value: bool
    """If True, the highest band has the smallest values."""

    @classmethod
    def from_values(cls, title: str, values: FloatArray, *, is_p_value: bool = False) -> Self:
        """Return a scale for `values`, with one band for each value if there are few and none are close.

        Otherwise the edges have at most two significant digits. Nearly equal values share a band, and a
        narrow range uses only part of the palette.
        """
        is_undefined = np.isnan(values)
        distinct = np.unique(_remove_noise(values[~is_undefined], is_p_value))
        if len(distinct) <= _BAND_COUNT and all(_count_steps(*pair) for pair in pairwise(distinct)):
            edges = distinct[1:].tolist()
            labels = [_format_value(value) for value in distinct]
        elif edges := _compute_edges(distinct):
            texts = [_format_value(edge) for edge in edges]
            ranges = (f"{low} to {high}" for low, high in pairwise(texts))
            labels = [f"under {texts[0]}", *ranges, f"{texts[-1]} and up"]
        else:
            labels = [" to ".join(dict.fromkeys(map(_format_value, distinct[[0, -1]])))]
        color_span = max(_count_steps(distinct[0], distinct[-1]), len(edges)) if edges else 0
        band_labels = tuple(reversed(labels) if is_p_value else labels)
        return cls(title, tuple(edges), band_labels, color_span, bool(is_undefined.any()), is_p_value)

    def assign_bands(self, values: FloatArray) -> Int64Array:
        """Return the band index of each of `values`."""
        bands = np.searchsorted(self.edges, _remove_noise(values, self.is_p_value), "right")
        return np.where(
            np.isnan(values), UNDEFINED_BAND, len(self.edges) - bands if self.is_p_value else bands
        )

    def get_color(self, band: int) -> QColor:
        if band == UNDEFINED_BAND:
            return QColor(theme.get_colors().disabled)
        color_index = (_BAND_COUNT - self.color_span) // 2 + round(
            band * self.color_span / max(len(self.edges), 1)
        )
        return QColor((_DARK_THEME_COLORS if theme.get_colors().dark else _LIGHT_THEME_COLORS)[color_index])

    def get_legend_entries(self) -> list[tuple[str, QColor]]:
        entries = [(label, self.get_color(band)) for band, label in enumerate(self.labels)]
        return [*entries, ("n/a", self.get_color(UNDEFINED_BAND))] if self.has_undefined else entries


def _remove_noise(values: FloatArray, is_p_value: bool) -> FloatArray:
    """Return `values` rounded to 12 decimals. P-values are only cut off, because tiny ones are meaningful."""
    return np.where(values < _MIN_P_VALUE, 0, values) if is_p_value else values.round(12)


def _count_steps(low: float, high: float) -> int:
    """Return how many palette steps apart `low` and `high` may be, where `low` < `high`."""
    if np.isinf(low) or np.isinf(high):
        return _BAND_COUNT - 1
    return min(int((high - low) / max(abs(low), abs(high)) / _MIN_RELATIVE_STEP), _BAND_COUNT - 1)


def _compute_edges(distinct: FloatArray) -> list[float]:
    """Return round edges for the sorted values `distinct`, which leave no band empty.

    They are quantiles of the values' distinct two-digit prefixes, so that neither an outlier nor a mass of
    nearly equal values takes up the scale. They are rounded to one digit if that loses no band.
    """
    levels = np.unique(_truncate_to_two_digits(distinct))
    count = min(len(levels), _BAND_COUNT)
    quantiles = levels[np.arange(1, count) * len(levels) // count]
    candidates = (
        _drop_redundant_edges([float(f"{edge:.{digits}g}") for edge in quantiles], distinct)
        for digits in (1, 2)
    )
    return max(candidates, key=len)


def _truncate_to_two_digits(values: FloatArray) -> FloatArray:
    """Return `values` rounded down to two significant digits."""
    magnitudes = np.where(np.isfinite(values) & (values != 0), abs(values), 1)
    units = 10 ** (np.floor(np.log10(magnitudes)) - 1)
    truncated: FloatArray = np.floor(values / units + _ROUNDING_TOLERANCE) * units
    return truncated


def _drop_redundant_edges(edges: list[float], distinct: FloatArray) -> list[float]:
    """Return `edges` without those next to an empty band, or between two bands of nearly equal values."""
    retained: list[float] = []
    start = 0
    offsets = [*distinct.searchsorted(edges).tolist(), len(distinct)]
    for edge, (middle, end) in zip(edges, pairwise(offsets), strict=True):
        if start < middle < end and _count_steps(distinct[start], distinct[end - 1]):
            retained.append(edge)
            start = middle
    return retained


def _format_value(value: float) -> str:
    """Return `value` with at most three significant digits, or as a whole number if it has more."""
    if not np.isfinite(value):
        return format_measure(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def get_text_color(background: QColor) -> QColor:
    """Return near-black or white, whichever is legible on `background`."""
    is_light = 0.3 * background.red() + 0.59 * background.green() + 0.11 * background.blue() > 130
    return QColor("#101418" if is_light else "#ffffff")
