"""The dialog that edits the options of any scheme."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import override

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFrame, QTextBrowser, QWidget

from assoclab.core.errors import DataError, OptionError
from assoclab.core.filters import Filter
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.formats.os_errors import format_os_error
from assoclab.core.options import OptionType, Scheme
from assoclab.gui import theme
from assoclab.gui.widgets.dialogs import choose_file_to_open, choose_file_to_save, open_side_window
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import (
    make_button,
    make_column,
    make_ok_cancel_buttons,
    make_row,
    make_scroll_area,
    resize_within_screen,
)
from assoclab.gui.widgets.schemes.form import OptionForm
from assoclab.gui.workspace import Workspace

_NAME_FILTERS = "Options (*.txt);;All files (*)"
_MAX_FILE_LENGTH = 1_000_000
_MAX_STATUS_LENGTH = 330
_WIDTH = 780
# Their editors add rows to the form.
_GROWING_OPTION_TYPES = (OptionType.SCHEMES, OptionType.CONDITIONS)


class PropertyDialog(QDialog):
    """Edits a copy of `scheme`. See `OptionForm` for `upstream_filters`."""

    scheme_accepted = Signal(object)
    """The edited Scheme, after OK."""

    def __init__(
        self, parent: QWidget, scheme: Scheme, workspace: Workspace, upstream_filters: Sequence[Filter] = ()
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{scheme.get_short_name()} properties")
        self._scheme_type = type(scheme)
        self.form = OptionForm(scheme, workspace, upstream_filters)
        self._scroll_area = make_scroll_area(self.form)
        self.status_label = PlainLabel(wrap=True)
        """Shows the current option string, or the validation error."""
        self.status_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.status_label.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.open_button = make_button("Open...", self._choose_and_open, tooltip="Read options from a file")
        self.save_button = make_button(
            "Save...", self._choose_and_save, tooltip="Write these options to a file"
        )
        self.defaults_button = make_button("Defaults", lambda: self.form.show_scheme(self._scheme_type()))
        buttons, self.ok_button = make_ok_cancel_buttons(self)
        footer = make_row(self.open_button, self.save_button, self.defaults_button, None, buttons)
        items = self._make_about_card(), self._scroll_area, self.status_label, footer
        self.setLayout(make_column(*items, grow=self._scroll_area, margin=theme.MARGIN))
        self.form.validated.connect(self._update_status)
        self._update_status()
        resize_within_screen(self, theme.scale_with_text(_WIDTH), 0)
        self._fit_to_contents()
        # Focus by Tab also selects the text of a field.
        next(iter(self.form.editors.values()), self.ok_button).setFocus(Qt.FocusReason.TabFocusReason)

    @override
    def accept(self) -> None:
        if self.form.scheme is not None:
            super().accept()
            self.scheme_accepted.emit(self.form.scheme)

    def _make_about_card(self) -> QFrame:
        card = QFrame()
        set_accessible_text(card, "About")
        theme.set_role(card, "card")
        self.more_button = make_button("More", self._show_option_help, tooltip="What each option does")
        text_layout = make_column(
            PlainLabel(self._scheme_type.weka_name, role="heading"),
            PlainLabel(self._scheme_type.get_description()[0], wrap=True),
        )
        text_layout.setSpacing(2)
        card.setLayout(make_row(text_layout, self.more_button, grow=text_layout, margin=theme.SPACING))
        return card

    def _fit_to_contents(self) -> None:
        """Increase the height to show every row of the form, up to the height of the screen."""
        layout = self.layout()
        assert layout
        self.form.ensurePolished()
        extra_height = layout.totalHeightForWidth(self.width()) - self._scroll_area.sizeHint().height()
        form_height = max(
            self.form.heightForWidth(self.width() - 2 * theme.MARGIN), self.form.minimumSizeHint().height()
        )
        resize_within_screen(
            self, self.width(), max(self.height(), extra_height + form_height + theme.SPACING)
        )

    def _update_status(self) -> None:
        scheme = self.form.scheme
        text = scheme.format_short_text() if scheme else self.form.error_message
        self.status_label.setText(truncate_text(text, _MAX_STATUS_LENGTH))
        theme.set_role(self.status_label, "muted" if scheme else "error")
        self.ok_button.setEnabled(scheme is not None)
        self.save_button.setEnabled(scheme is not None)
        if any(option.value_type in _GROWING_OPTION_TYPES for option in self._scheme_type.get_options()):
            QTimer.singleShot(0, self, self._fit_to_contents)

    def _show_option_help(self) -> None:
        paragraphs = [f"<p>{escape(paragraph)}</p>" for paragraph in self._scheme_type.get_description()]
        for editor in self.form.editors.values():
            option = editor.option
            paragraphs.append(f"<p><b>{option.label}</b> (-{option.flag})<br>{escape(option.help)}</p>")
        page = QTextBrowser()
        page.setHtml("".join(paragraphs))
        set_accessible_text(page, "Information")
        window = open_side_window(self, f"About {self._scheme_type.get_short_name()}", page)
        resize_within_screen(window, 520, 560)

    def _choose_and_open(self) -> None:
        choose_file_to_open(self, "Open options", _NAME_FILTERS, self._load_options)

    def _choose_and_save(self) -> None:
        default_name = f"{self._scheme_type.get_short_name()}.txt"
        choose_file_to_save(self, "Save options", default_name, _NAME_FILTERS, self._save_options)

    def _load_options(self, path: Path) -> None:
        name = self._scheme_type.get_short_name()
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                scheme = self._scheme_type.from_text(file.read(_MAX_FILE_LENGTH))
        except OSError as error:
            raise DataError(f"Cannot read {path.name}: {format_os_error(error, path)}.") from error
        except OptionError as error:
            reason = f" {error}" if error.option_name else ""
            raise DataError(f"{path.name} does not hold options for {name}.{reason}") from error
        self.form.show_scheme(scheme)

    def _save_options(self, path: Path) -> None:
        assert self.form.scheme
        with atomic_write(path) as temporary_path:
            temporary_path.write_text(self.form.scheme.format_text().strip() + "\n", encoding="utf-8")
