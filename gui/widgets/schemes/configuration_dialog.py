"""The Enter configuration dialog, which parses a typed or pasted option string."""

from typing import override

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from assoclab.core.errors import OptionError
from assoclab.core.option_syntax import normalize_flag
from assoclab.core.options import Scheme
from assoclab.gui import theme
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_ok_cancel_buttons


class ConfigurationDialog(QDialog):
    """Reads a scheme of `family`. Options without a scheme name apply to the class of `current_scheme`."""

    scheme_accepted = Signal(object)
    """The parsed Scheme, after OK."""

    def __init__(self, parent: QWidget, family: type[Scheme], current_scheme: Scheme | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Enter configuration")
        self._family, self._current_scheme = family, current_scheme
        self.field = QLineEdit(
            current_scheme.format_text().strip() if current_scheme else "", maxLength=1_000_000
        )
        self.error_label = PlainLabel(role="error", wrap=True)
        self.error_label.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        buttons, self.ok_button = make_ok_cancel_buttons(self)
        prompt = PlainLabel(f"The {family.noun} and its options, as on WEKA's Scheme line:")
        set_accessible_text(self.field, "Configuration")
        self.setLayout(make_column(prompt, self.field, self.error_label, buttons, margin=theme.MARGIN))
        self.resize(680, self.sizeHint().height())
        self.field.selectAll()
        self.field.textChanged.connect(self._validate_text)
        self.ok_button.setEnabled(current_scheme is not None)

    @override
    def accept(self) -> None:
        if scheme := self._validate_text():
            super().accept()
            self.scheme_accepted.emit(scheme)

    def _validate_text(self) -> Scheme | None:
        """Return the parsed scheme, or show the parse error and return None."""
        scheme, error_message = None, ""
        try:
            scheme = self._parse_scheme(self.field.text().strip())
        except OptionError as error:
            error_message = str(error)
        self.error_label.setText(error_message)
        theme.set_role(self.field, "invalid" if error_message else "")
        self.ok_button.setEnabled(not error_message)
        return scheme

    def _parse_scheme(self, text: str) -> Scheme:
        if self._current_scheme and normalize_flag(text).startswith("-"):
            text = f"{self._current_scheme.weka_name} {text}"
        return self._family.from_text(text)
