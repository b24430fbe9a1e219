"""Axis ticks whose labels fit the length of the axis."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

from assoclab.core.data.cell_text import format_value
from assoclab.core.data.column import Column

type Ticks = list[tuple[float, str]]
"""The coordinate and label of each tick."""

_LABEL_GAP = 6
_MIN_LABEL_WIDTH = 34
_MAX_MEASURED_LENGTH = 200


def compute_name_ticks(names: Sequence[str], width: float, font_metrics: QFontMetrics) -> Ticks:
    """Return ticks for `names` at 0, 1, 2... on an axis of `width` pixels, skipping some if they overlap."""
    slot_width = width / max(len(names), 1)
    max_width = max(
        (font_metrics.horizontalAdvance(name[:_MAX_MEASURED_LENGTH]) for name in names), default=0
    )
    step = 1
    # A measured width is rounded, and can be up to a pixel too small.
    if slot_width < min(max_width + 1, _MIN_LABEL_WIDTH) + _LABEL_GAP:
        label_spacing = min(max_width, 2 * _MIN_LABEL_WIDTH) + 2 * _LABEL_GAP
        step = math.ceil(label_spacing / max(slot_width, 1))
    # Label the middle name of every `step` names: pyqtgraph hides a label that extends past the axis.
    indices = range(step // 2, len(names) - (step - 1) // 2, step)
    label_width = slot_width * (step - 0.5 if step % 2 == 0 else step) - _LABEL_GAP
    return [(index, elide_label(names[index], label_width, font_metrics)) for index in indices]


def elide_label(name: str, width: float, font_metrics: QFontMetrics) -> str:
    """Return `name` elided in the middle to `width` pixels. Labels often have a common prefix."""
    if len(name) > 2 * _MAX_MEASURED_LENGTH:
        name = name[:_MAX_MEASURED_LENGTH] + name[-_MAX_MEASURED_LENGTH:]
    return font_metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, int(width))


def compute_date_ticks(column: Column, minimum: float, maximum: float, tick_count: int) -> Ticks:
    """Return `tick_count` evenly spaced date ticks. They avoid both ends, where a label would be clipped."""
    timestamps = np.linspace(minimum, maximum, 2 * max(tick_count, 1) + 1)[1::2]
    return [(timestamp, format_value(column, timestamp)) for timestamp in timestamps]
