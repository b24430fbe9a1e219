"""The dialog in which transactions are typed or pasted. They go through the same reader as a file."""

from typing import override

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.preview import Preview
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.gui import theme
from assoclab.gui.files.import_dialog import PreviewDialog
from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_row, make_section

_RELATION = "transactions"
_EXAMPLE = "T1  bread, milk\nT2  bread, eggs, tea\nT3  milk, tea"


class PasteDialog(PreviewDialog):
    def __init__(self, parent: QWidget, text: str = "", options: ImportOptions | None = None) -> None:
        """`text` is selected at first, so that pasting replaces it."""
        super().__init__(parent, TableFile.from_text(text, _RELATION), options)
        self.setWindowTitle("Type or paste transactions")
        self.text_edit = QPlainTextEdit(tabChangesFocus=True, placeholderText=_EXAMPLE)
        self.text_edit.setPlainText(text)
        self.text_edit.setFont(theme.get_monospace_font())
        self.text_edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        set_accessible_text(self.text_edit, "Transactions")
        self.options_box = QCheckBox("Show o&ptions")
        set_accessible_text(self.options_box, "Show options", "Change how the text is read.")
        self.form.hide_encoding()
        input_section = make_section("Your transactions", self.text_edit)
        panes = make_row(input_section, self._output_section)
        panes.setSpacing(2 * theme.SPACING)
        panes.setStretchFactor(input_section, 2)
        panes.setStretchFactor(self._output_section, 3)
        # The banner is below, so that the text does not move while it is typed.
        self._build_layout(make_column(panes, self.banner, grow=panes), self.options_box)
        for widget in (self._form_area, self._reset_button):
            widget.hide()
            self.options_box.toggled.connect(widget.setVisible)
        self.options_box.setChecked(self.form.options != ImportOptions())
        self.open_button.setToolTip("Ctrl+Enter")
        for keys in ("Ctrl+Return", "Ctrl+Enter"):
            QShortcut(QKeySequence(keys), self).activated.connect(self.accept)
        self.text_edit.textChanged.connect(self._on_text_changed)
        self._show_preview(Preview())
        self._on_text_changed()
        self.text_edit.selectAll()
        self.text_edit.setFocus()

    def _on_text_changed(self) -> None:
        self.file = TableFile.from_text(self.text_edit.toPlainText(), _RELATION)
        self._update_preview()

    @override
    def _show_preview(self, preview: Preview) -> None:
        is_blank = not (preview.rows or preview.error) or not self.text_edit.toPlainText().strip()
        super()._show_preview(Preview() if is_blank else preview)
        if is_blank:
            self.summary.setText("Type or paste one transaction on each line, with or without ids.")
            self.result_table.clear_rows("The transactions appear here as you type.")
