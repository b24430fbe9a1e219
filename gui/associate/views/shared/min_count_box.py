"""The spin box that tries another minimum count on a finished run."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from assoclab.core.associators.base import ItemsetModel
from assoclab.gui.associate.views.shared.number_box import create_number_box
from assoclab.gui.widgets.labels import set_accessible_text


def create_min_count_box() -> QSpinBox:
    box = create_number_box("Minimum count")
    set_accessible_text(
        box, "Minimum count", "The rows that a frequent itemset needs. Changing it does not change the run."
    )
    return box


def reset_min_count_box(box: QSpinBox, model: ItemsetModel) -> None:
    """Set `box` to the minimum count of `model`, without emitting a signal."""
    with QSignalBlocker(box):
        box.setMaximum(max(model.min_count, len(model.items.data)))
        box.setValue(model.min_count)
