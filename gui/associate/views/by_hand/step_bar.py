"""The controls that move through the steps of an algorithm."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row


class StepBar(QWidget):
    step_changed = Signal(int)
    """Carries the index of the step that the user selected."""

    def __init__(self) -> None:
        super().__init__()
        self.slider = slider = QSlider(Qt.Orientation.Horizontal)
        set_accessible_text(slider, "Step", "Drag, or press the arrow keys, to move through the steps.")
        self.first_button = make_button("First", lambda: slider.setValue(0))
        self.back_button = make_button("Back", lambda: slider.setValue(slider.value() - 1))
        self.forward_button = make_button("Forward", lambda: slider.setValue(slider.value() + 1))
        self.last_button = make_button("Last", lambda: slider.setValue(slider.maximum()))
        self.label = PlainLabel(role="muted")
        buttons = self.first_button, self.back_button, self.forward_button, self.last_button
        self.setLayout(make_row(*buttons, slider, self.label, grow=slider))
        slider.valueChanged.connect(self._update_controls)
        slider.valueChanged.connect(self.step_changed)

    def show_step(self, step_index: int, step_count: int) -> None:
        """Set the position without emitting `step_changed`."""
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, step_count - 1)
            self.slider.setValue(step_index)
        max_text = f"Step {step_count:,} of {step_count:,} "
        self.label.setMinimumWidth(self.fontMetrics().horizontalAdvance(max_text))
        self._update_controls()

    def _update_controls(self) -> None:
        step_index, last_index = self.slider.value(), self.slider.maximum()
        self.label.setText(f"Step {step_index + 1:,} of {last_index + 1:,}")
        for buttons, is_enabled in (
            ((self.first_button, self.back_button), step_index > 0),
            ((self.forward_button, self.last_button), step_index < last_index),
        ):
            for button in buttons:
                if button.hasFocus() and not is_enabled:
                    self.slider.setFocus()
                button.setEnabled(is_enabled)
