"""Arranges the items of a table cell as chips. If space is short, the items that identify the row remain."""

from collections.abc import Callable, Container, Sequence
from functools import cache, partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

CHIP_PADDING = 4
CHIP_GAP = 4
_MAX_NAME_LENGTH = 300
_MAX_CHIPS = 40
_MIN_ELIDED_CHARACTERS = 16
_ELISION_FACTOR = 0.85


class Chip(NamedTuple):
    text: str
    line: int
    x: int
    width: int
    is_overflow: bool = False
    """If True, the chip counts the omitted items."""


def count_chip_lines(names: Sequence[str], metrics: QFontMetrics, width: int) -> int:
    """Return the number of lines of `width` pixels that the whole chips of `names` need."""
    return _count_lines([_measure_chip(name, metrics) for name in names[:_MAX_CHIPS]], width)


def measure_chips(names: Sequence[str], metrics: QFontMetrics) -> int:
    """Return the width in pixels of the chips of `names` on one line."""
    return sum(_measure_chip(name, metrics) + CHIP_GAP for name in names[:_MAX_CHIPS])


def arrange_chips(
    names: Sequence[str],
    metrics: QFontMetrics,
    width: int,
    line_count: int,
    get_shared_names: Callable[[], Container[str]],
) -> list[Chip]:
    """Return chips for `names` that fit `line_count` lines of `width` pixels.

    The longest names are elided first. If that is not enough, names are replaced by one chip such as "+2",
    starting with `get_shared_names()`, which do not distinguish this cell from its neighbours.
    """
    width = max(width, CHIP_GAP)
    min_width = min(_MIN_ELIDED_CHARACTERS * metrics.averageCharWidth(), (width - CHIP_GAP) // 2)
    measure_chip = cache(partial(_measure_chip, metrics=metrics))

    def get_widths(texts: Sequence[str], max_width: int) -> list[int]:
        return [min(measure_chip(text), max_width) for text in texts]

    def is_fitting(texts: Sequence[str], max_width: int) -> bool:
        return _count_lines(get_widths(texts, max_width), width) <= line_count

    texts, has_overflow = list(names), len(names) > _MAX_CHIPS or not is_fitting(names, min_width)
    if has_overflow:
        shared_names = get_shared_names()
        ranked = sorted(range(len(names)), key=lambda index: names[index] in shared_names)
        for retained_count in range(min(len(names) - 1, _MAX_CHIPS), -1, -1):
            texts = [
                *(names[index] for index in sorted(ranked[:retained_count])),
                f"+{len(names) - retained_count}",
            ]
            if is_fitting(texts, min_width):
                break
    max_width = width
    while max_width > min_width and not is_fitting(texts, max_width):
        max_width = max(int(max_width * _ELISION_FACTOR), min_width)
    widths = get_widths(texts, max_width)
    return [
        Chip(
            text if chip_width == measure_chip(text) else _elide_name(text, metrics, chip_width),
            *position,
            chip_width,
            has_overflow and index == len(texts) - 1,
        )
        for index, (text, chip_width, position) in enumerate(
            zip(texts, widths, _wrap_chips(widths, width), strict=True)
        )
    ]


def _elide_name(name: str, metrics: QFontMetrics, chip_width: int) -> str:
    """Return `name` without its middle. Similar names tend to differ at the start or in the label."""
    return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, chip_width - 2 * CHIP_PADDING)


def _measure_chip(text: str, metrics: QFontMetrics) -> int:
    return metrics.horizontalAdvance(text[:_MAX_NAME_LENGTH]) + 2 * CHIP_PADDING


def _count_lines(widths: Sequence[int], line_width: int) -> int:
    return _wrap_chips(widths, line_width)[-1][0] + 1 if widths else 1


def _wrap_chips(widths: Sequence[int], line_width: int) -> list[tuple[int, int]]:
    """Return the line index and the x offset of each chip."""
    positions, line, x = [], 0, 0
    for width in widths:
        if x and x + width > line_width:
            line, x = line + 1, 0
        positions.append((line, x))
        x += width + CHIP_GAP
    return positions
