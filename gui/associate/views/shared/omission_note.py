"""One quiet line under a list of rules, when it is not the list of all rules at the typed thresholds."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.analysis.omitted_rules import describe_omission
from assoclab.core.associators.all_rules import AllRules
from assoclab.core.associators.base import Model
from assoclab.core.associators.support_descent import CycleModel
from assoclab.gui.widgets.labels import PlainLabel, format_tooltip
from assoclab.gui.widgets.layouts import make_button, make_row


class OmissionNote(QWidget):
    run_requested = Signal(object)
    """Carries the AllRules to run."""

    def __init__(self) -> None:
        super().__init__()
        self._associator: AllRules | None = None
        self.label = PlainLabel(role="muted", wrap=True)
        self.button = make_button("", lambda: self.run_requested.emit(self._associator), role="link")
        self.setLayout(make_row(self.label, self.button, grow=self.label))
        self.hide()

    def show_model(self, model: Model | None) -> None:
        """Show the note for `model`, or hide this widget if it needs none."""
        omission = describe_omission(model) if isinstance(model, CycleModel) else None
        self.label.setText(omission.text if omission else "")
        self._associator = associator = omission.associator if omission else None
        if associator:
            metric = (
                f"lift {associator.min_lift}"
                if associator.min_lift
                else f"confidence {associator.min_confidence}"
            )
            self.button.setText(f"Find all rules at support {associator.min_support}, {metric}")
            self.button.setToolTip(
                format_tooltip("Runs AllRules on the same data. This result stays in the list.")
            )
        self.button.setVisible(associator is not None)
        self.setVisible(omission is not None)
