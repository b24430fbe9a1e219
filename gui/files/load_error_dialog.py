"""The dialog that shows why a file did not open, with the offending line and the possible actions."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from assoclab.core.errors import AssocLabError, DataError
from assoclab.gui import theme
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_WIDTH = 600


class LoadErrorDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        error: AssocLabError,
        on_skip_bad_rows: Callable[[], object] | None,
        on_change_options: Callable[[], object] | None,
    ) -> None:
        """Each callback adds a button; `on_skip_bad_rows` does so only if `error` has rows to skip."""
        super().__init__(parent)
        self.setWindowTitle("Cannot open the file")
        self.message = PlainLabel(truncate_text(str(error), 900), wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        heading = ElidedLabel(f"{truncate_text(path.name)} was not opened", role="heading")
        widgets: list[QWidget] = [heading, self.message]
        if isinstance(error, DataError) and error.text:
            widgets += [
                PlainLabel(f"Line {error.line}" if error.line else "In the file", role="muted"),
                _create_line_view(error.text),
            ]
        bad_row_count = error.bad_rows if isinstance(error, DataError) else 0
        action_buttons = []
        if bad_row_count and on_skip_bad_rows:
            widgets.append(
                PlainLabel("The other rows can be read. The file itself is not changed.", wrap=True)
            )
            rows_text = f"{bad_row_count:,} bad rows" if bad_row_count > 1 else "bad row"
            action_buttons.append(
                self._create_action_button(f"&Open without the {rows_text}", on_skip_bad_rows)
            )
        if on_change_options:
            action_buttons.append(self._create_action_button("Change how it is &read...", on_change_options))
        close_button = make_button("Close", self.reject)
        # Close is the default, so that a habitual Enter does not drop rows.
        close_button.setDefault(True)
        layout = make_column(
            *widgets, None, make_row(None, *action_buttons, close_button), margin=theme.MARGIN
        )
        self.setLayout(layout)
        self.resize(_WIDTH, layout.totalHeightForWidth(_WIDTH))
        close_button.setFocus()

    def _create_action_button(self, text: str, action: Callable[[], object]) -> QPushButton:
        def on_clicked() -> None:
            self.accept()
            action()

        action_button = make_button(text, on_clicked)
        action_button.setAutoDefault(True)
        return action_button


def _create_line_view(line: str) -> QPlainTextEdit:
    view = QPlainTextEdit(truncate_text(line, 2000), readOnly=True, tabChangesFocus=True)
    view.setFont(theme.get_monospace_font())
    view.setFixedHeight(view.fontMetrics().lineSpacing() * (2 if len(line) < 120 else 5) + 16)
    set_accessible_text(view, "The line at fault")
    return view
