"""The dialogs that preview how a table will be read, and let the user change the import options."""

from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QLayout, QStackedWidget, QWidget

from assoclab.core.errors import DataError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import format_import_plan
from assoclab.core.formats.tables.preview import Preview, build_preview
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.gui import theme
from assoclab.gui.files.alternatives_panel import AlternativesPanel
from assoclab.gui.files.import_form import ImportForm
from assoclab.gui.files.preview_tables import format_preview_size, show_cells, show_preview_data
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.banner import Banner
from assoclab.gui.widgets.labels import PlainLabel, truncate_text
from assoclab.gui.widgets.layouts import (
    make_button,
    make_column,
    make_panel,
    make_row,
    make_scroll_area,
    make_section,
    resize_within_screen,
)
from assoclab.gui.widgets.tables.array_table import ArrayTable

_FORM_WIDTH_IN_CHARACTERS = 46
_MAX_SHOWN_NOTES = 3


class PreviewDialog(QDialog):
    """The option form and the live preview of `file`. A subclass adds the input and lays them out."""

    options_accepted = Signal(object)
    """Emitted with the ImportOptions when the dialog is accepted."""

    def __init__(self, parent: QWidget, file: TableFile, options: ImportOptions | None) -> None:
        super().__init__(parent)
        self.file, self._runner = file, JobRunner(self)
        self._preview = self._selected_preview = Preview()
        self._is_accept_pending = False
        self.form = ImportForm(file.sheet_names, options or ImportOptions())
        self._requested_options = self.form.options
        """The options before one of two close readings is selected."""
        self.summary = PlainLabel(role="heading", wrap=True)
        self.banner = Banner(closable=False)
        self.result_table = ArrayTable("Preview of the data")
        self.result_table.setShowGrid(True)
        self.alternatives = AlternativesPanel()
        self.size_label = PlainLabel(role="muted")
        self.open_button = make_button("Open", self.accept)
        self.open_button.setDefault(True)
        self._reset_button = make_button(
            "Reset", self._reset_options, tooltip="Go back to the detected settings."
        )
        self._results = QStackedWidget()
        self._results.addWidget(self.result_table)
        self._results.addWidget(self.alternatives)
        self._output_section = make_section("As it will open", self._results)
        self._form_area = make_scroll_area(make_panel(make_column(self.form, None)))
        self._form_area.setFrameShape(QFrame.Shape.NoFrame)
        self._form_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._form_area.setFixedWidth(_FORM_WIDTH_IN_CHARACTERS * self.fontMetrics().horizontalAdvance("x"))

        self.form.changed.connect(self._on_form_changed)
        self.alternatives.selected.connect(self._select_alternative)
        self.result_table.clicked.connect(lambda index: self._select_column(index.column()))
        self.result_table.horizontalHeader().sectionClicked.connect(self._select_column)
        self.finished.connect(self._runner.discard_job)
        self.accepted.connect(self._emit_options)

    @override
    def accept(self) -> None:
        """Accept the dialog. If a preview is being built, wait for it, and accept only a clear reading."""
        self._is_accept_pending = self._runner.is_busy
        if not self._is_accept_pending and self.open_button.isEnabled():
            super().accept()

    def _emit_options(self) -> None:
        self.options_accepted.emit(self.form.options)

    def _build_layout(self, content: QLayout, *extra_buttons: QWidget) -> None:
        """Lay out `content` beside the form, between the summary and the buttons."""
        middle = make_row(self._form_area, content, grow=content)
        middle.setSpacing(2 * theme.SPACING)
        cancel_button = make_button("Cancel", self.reject)
        for secondary_button in (self._reset_button, cancel_button):
            secondary_button.setAutoDefault(True)
        buttons = make_row(
            *extra_buttons, self._reset_button, None, self.size_label, cancel_button, self.open_button
        )
        self.setLayout(make_column(self.summary, middle, buttons, grow=middle, margin=theme.MARGIN))
        resize_within_screen(self, 1040, 620)

    def _reset_options(self) -> None:
        self.form.options = ImportOptions()
        self.open_button.setFocus()
        self._on_form_changed()

    def _on_form_changed(self) -> None:
        self._requested_options = self.form.options
        self._update_preview()

    def _update_preview(self) -> None:
        file, options = self.file, self._requested_options
        self.form.options = options
        self._runner.start_job(
            lambda progress: build_preview(file, options, progress),
            self._show_preview,
            on_error=lambda error: self._show_preview(Preview(error=DataError(str(error)))),
        )

    def _show_preview(self, preview: Preview) -> None:
        self._preview, is_default = preview, self._requested_options == ImportOptions()
        self._reset_button.setEnabled(not is_default)
        self._results.setCurrentWidget(self.alternatives if preview.alternatives else self.result_table)
        show_preview_data(self.result_table, preview)
        if preview.alternatives:
            self.summary.setText("This can be read in two ways. Choose the one that looks right.")
            self.alternatives.show_alternatives(preview.alternatives)
            self._select_alternative(0)
        else:
            prefix = "This looks like" if is_default else "This will be read as"
            self.summary.setText(
                truncate_text(f"{prefix} {format_import_plan(preview.plan)}", 300)
                if preview.plan and preview.data is not None
                else "The data cannot be read this way."
            )
            self._show_reading(preview)
        was_accept_pending, self._is_accept_pending = self._is_accept_pending, False
        if was_accept_pending and not preview.alternatives:
            self.accept()

    def _select_alternative(self, index: int) -> None:
        alternative, preview = self._preview.alternatives[index]
        self.form.options = alternative.options
        self._show_reading(preview)

    def _show_reading(self, preview: Preview) -> None:
        """Show the details of the reading that Open will use."""
        self._selected_preview = preview
        self.form.show_preview(preview)
        self.open_button.setEnabled(preview.data is not None)
        self.size_label.setText(format_preview_size(preview))
        # The choice between two readings makes a warning about another reading redundant.
        redundant_note = (
            preview.plan.ambiguity_warning if preview.plan and self._preview.alternatives else None
        )
        notes = [note for note in preview.notes if note != redundant_note]
        if preview.error and preview.data is None:
            self.banner.show_message(truncate_text(str(preview.error), 400), tone="error")
        elif preview.error:
            text = (
                f"{truncate_text(str(preview.error), 400)} You will be asked whether to leave such rows out."
            )
            self.banner.show_message(text, tone="warning")
        elif notes:
            self.banner.show_message("\n".join(truncate_text(note, 200) for note in notes[:_MAX_SHOWN_NOTES]))
        else:
            self.banner.clear_message()

    def _select_column(self, attribute_index: int) -> None:
        plan, data = self._selected_preview.plan, self._selected_preview.data
        if plan and plan.layout == "table" and data is not None:
            self.form.select_column(data.attributes[attribute_index].name)


class ImportDialog(PreviewDialog):
    """Previews a file, below its raw cells."""

    keep_rows_requested = Signal(object)
    """Emitted with the ImportOptions, in place of `options_accepted`, after "Keep some rows first..."."""

    def __init__(
        self, parent: QWidget, file: TableFile, preview: Preview, options: ImportOptions | None = None
    ) -> None:
        """`preview` is that of `file` as `options` read it. The default options infer everything."""
        super().__init__(parent, file, options)
        self.setWindowTitle(f"Open {file.path.name}")
        self.cell_table = ArrayTable("The top of the file")
        self.cell_table.setShowGrid(True)
        input_section = make_section("In the file", self.cell_table)
        tables = make_column(self.banner, input_section, self._output_section)
        tables.setStretchFactor(input_section, 2)
        tables.setStretchFactor(self._output_section, 3)
        self._is_keep_rows_pending = False
        self.keep_rows_button = make_button(
            "Keep some rows first...",
            self._accept_as_table,
            tooltip="Open every column as a table, and choose rows by conditions such as a country. "
            "Make baskets... then groups them.",
        )
        self.keep_rows_button.setAutoDefault(True)
        self._build_layout(tables, self.keep_rows_button)
        self._show_preview(preview)
        self.open_button.setFocus()

    def _accept_as_table(self) -> None:
        self.form.select_layout("table")
        self._is_keep_rows_pending = True
        self.accept()

    @override
    def _on_form_changed(self) -> None:
        self._is_keep_rows_pending = False
        super()._on_form_changed()

    @override
    def _emit_options(self) -> None:
        signal = self.keep_rows_requested if self._is_keep_rows_pending else self.options_accepted
        signal.emit(self.form.options)

    @override
    def _show_reading(self, preview: Preview) -> None:
        super()._show_reading(preview)
        show_cells(self.cell_table, preview.rows, "Row" if preview.sheet else "Line")
        plan = preview.plan
        self.keep_rows_button.setVisible(
            plan is not None and plan.layout == "long" and len(plan.column_names) > len(plan.transaction) + 1
        )
