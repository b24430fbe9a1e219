"""The dialog that selects attributes by a regular expression."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRegularExpression
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_ok_cancel_buttons

_MAX_PREVIEW_NAMES = 12


class PatternDialog(QDialog):
    """Previews the `names` that match. OK passes their indices to `on_accepted`."""

    def __init__(
        self, parent: QWidget, names: Sequence[str], on_accepted: Callable[[list[int]], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Pattern")
        self.setMinimumWidth(460)
        self._names = names
        self._matching_indices: list[int] = []
        self.field = QLineEdit()
        set_accessible_text(self.field, "Pattern")
        self.preview_label = ElidedLabel()
        buttons, self.ok_button = make_ok_cancel_buttons(self)
        prompt = PlainLabel("Tick the attributes whose whole name matches a regular expression.")
        example = PlainLabel("For example, .*milk.* or age|income", role="muted")
        self.setLayout(
            make_column(prompt, example, self.field, self.preview_label, buttons, margin=theme.MARGIN)
        )
        self.field.textChanged.connect(self._update_matches)
        self.accepted.connect(lambda: on_accepted(self._matching_indices))
        self._update_matches("")

    def _update_matches(self, text: str) -> None:
        # LIMIT_MATCH bounds catastrophic backtracking. Python's `re` has no such limit, and would hang.
        options = QRegularExpression.PatternOption.UseUnicodePropertiesOption
        pattern = QRegularExpression(
            f"(*LIMIT_MATCH=10000){QRegularExpression.anchoredPattern(text)}", options
        )
        is_valid = pattern.isValid()
        names = self._names if is_valid and text else ()
        self._matching_indices = [index for index, name in enumerate(names) if pattern.match(name).hasMatch()]
        self.ok_button.setEnabled(bool(self._matching_indices))
        theme.set_role(self.field, "" if is_valid else "invalid")
        theme.set_role(self.preview_label, "" if is_valid else "error")
        if not is_valid:
            self.preview_label.setText(f"Not a regular expression: {pattern.errorString()}.")
        elif self._matching_indices:
            preview = ", ".join(self._names[index] for index in self._matching_indices[:_MAX_PREVIEW_NAMES])
            self.preview_label.setText(f"{format_count(len(self._matching_indices), 'attribute')}: {preview}")
        else:
            self.preview_label.setText("No name matches." if text else "")
