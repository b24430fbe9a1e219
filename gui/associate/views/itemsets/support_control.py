"""A slider and a spin box for the minimum count at which the Itemsets view searches."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from assoclab.core.associators.base import ItemsetModel
from assoclab.core.explain.document import format_percent
from assoclab.gui.associate.views.shared.min_count_box import create_min_count_box, reset_min_count_box
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row

# With more rows, the search starts when the slider is released, and not at each value that it passes.
_MAX_TRACKED_ROWS = 100


class SupportControl(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._run_min_count = self._row_count = 1
        self.count_box, self.slider = create_min_count_box(), QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        set_accessible_text(self.slider, "Minimum support", "Drag left to see the number of itemsets grow.")
        self._support_label = PlainLabel(role="muted")
        self._support_label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Support 100.0%"))
        self.reset_button = make_button(
            "As in the run",
            lambda: self.count_box.setValue(self._run_min_count),
            tooltip="The run's own count",
        )
        self.setLayout(
            make_row(self.count_box, self.slider, self._support_label, self.reset_button, grow=self.slider)
        )
        self.slider.valueChanged.connect(self.count_box.setValue)
        self.slider.sliderMoved.connect(self._show_support)
        self.count_box.valueChanged.connect(self._on_count_changed)

    def reset_controls(self, model: ItemsetModel) -> None:
        """Show the minimum count of `model`, without emitting `changed`."""
        self._run_min_count, self._row_count = model.min_count, max(1, len(model.items.data))
        reset_min_count_box(self.count_box, model)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(self.count_box.maximum())
            self.slider.setPageStep(max(1, self._row_count // 20))
            self.slider.setTracking(self._row_count <= _MAX_TRACKED_ROWS)
        self._update_controls()

    def _on_count_changed(self) -> None:
        self._update_controls()
        self.changed.emit()

    def _update_controls(self) -> None:
        min_count = self.count_box.value()
        with QSignalBlocker(self.slider):
            self.slider.setValue(min_count)
        self.reset_button.setEnabled(min_count != self._run_min_count)
        self._show_support(min_count)

    def _show_support(self, min_count: int) -> None:
        self._support_label.setText(f"Support {format_percent(min_count / self._row_count)}")
