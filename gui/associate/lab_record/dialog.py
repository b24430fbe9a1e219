"""The dialog in which the user fills in, previews and saves the lab record."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import override

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from assoclab.core.explain.printout import Printout
from assoclab.core.lab_record.settings import RecordedRun, RecordSection, RecordSettings, get_data_name
from assoclab.core.lab_record.writer import (
    SectionCache,
    build_lab_record,
    describe_run,
    format_default_title,
    select_runs,
)
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.associate.lab_record.backend import RecordBackend
from assoclab.gui.printing.dialog import PrintDialog
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, format_tooltip, set_accessible_text
from assoclab.gui.widgets.layouts import make_column, make_panel

_SECTIONS = tuple(RecordSection)
_MAX_VISIBLE_RUNS = 4
# The default height of a row clips its check box.
_ROW_PADDING = 4


class LabRecordDialog(PrintDialog):
    settings_edited = Signal(object)
    """Carries the new RecordSettings."""

    def __init__(self, parent: QWidget, settings: RecordSettings, runs: Sequence[RecordedRun]) -> None:
        super().__init__(parent, "Lab record", RecordBackend())
        self._settings, self._runs = settings, runs
        self._cache: SectionCache = {}
        self.title_field = _create_line_field("Title", settings.title)
        self.name_field = _create_line_field("Name", settings.student_name)
        self.roll_number_field = _create_line_field("Roll number", settings.roll_number)
        self.date_field = _create_line_field("Date", settings.date)
        self.date_field.setPlaceholderText(datetime.date.today().isoformat())
        self.question_field = _create_text_field("Question", settings.question, line_count=3)
        selected_runs = select_runs(settings, runs)
        self.run_list = _create_check_list(
            "Runs",
            [(f"{index}. {describe_run(run)}", run in selected_runs) for index, run in enumerate(runs, 1)],
        )
        self.section_list = _create_check_list(
            "Sections", [(section.heading, section in settings.sections) for section in _SECTIONS]
        )
        self.full_output_box = QCheckBox("Do not shorten the output")
        self.full_output_box.setChecked(settings.has_full_output)
        self._comment_label = ElidedLabel(role="heading")
        self.comment_field = _create_text_field("Comment", "", line_count=4)
        self.comment_field.setPlaceholderText("Select a section above, and write under it here.")
        self._show_comment()
        self._update_hints()
        self.set_form(self._build_form())
        self._connect_signals()
        self.name_field.setFocus()

    @override
    def make_printout_builder(self) -> Callable[[Progress], Printout]:
        settings, runs, backend, cache = self._settings, self._runs, self.backend, self._cache
        return lambda progress: build_lab_record(settings, runs, progress, backend, cache)

    @override
    def get_file_stem(self) -> str:
        return f"{get_data_name(select_runs(self._settings, self._runs)[0].result.data)[:60]} lab record"

    @property
    def _current_section(self) -> RecordSection:
        return _SECTIONS[max(0, self.section_list.currentRow())]

    def _build_form(self) -> QWidget:
        fields = QFormLayout(verticalSpacing=theme.SPACING // 2)
        fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for field in (*self._line_fields, self.question_field, self.run_list):
            fields.addRow(field.accessibleName(), field)
        visible_run_count = min(len(self._runs), _MAX_VISIBLE_RUNS)
        row_height = self.run_list.sizeHintForRow(0)
        self.run_list.setFixedHeight(visible_run_count * row_height + theme.SPACING)
        sections_label = PlainLabel("Sections", role="heading")
        return make_panel(
            make_column(
                fields,
                sections_label,
                self.section_list,
                self._comment_label,
                self.comment_field,
                self.full_output_box,
                grow=self.section_list,
            )
        )

    @property
    def _line_fields(self) -> tuple[QLineEdit, ...]:
        return self.title_field, self.name_field, self.roll_number_field, self.date_field

    def _connect_signals(self) -> None:
        for field in self._line_fields:
            field.textChanged.connect(self._read_form)
        self.question_field.textChanged.connect(self._read_form)
        self.run_list.itemChanged.connect(self._on_run_toggled)
        self.section_list.itemChanged.connect(self._read_form)
        self.section_list.currentRowChanged.connect(self._show_comment)
        self.full_output_box.toggled.connect(self._read_form)
        self.comment_field.textChanged.connect(self._on_comment_edited)

    def _on_run_toggled(self, item: QListWidgetItem) -> None:
        """Read the form. A record needs a run, so the last checked `item` stays checked."""
        if not _get_checked_rows(self.run_list):
            item.setCheckState(Qt.CheckState.Checked)
        self._read_form()

    def _show_comment(self) -> None:
        section = self._current_section
        self._comment_label.setText(f"Your comment under “{section.heading}”")
        self.comment_field.setAccessibleDescription(self._comment_label.text())
        with QSignalBlocker(self.comment_field):
            self.comment_field.setPlainText(dict(self._settings.comments).get(section, ""))

    def _on_comment_edited(self) -> None:
        """Store the comment, and include its section so that the comment is printed."""
        section, text = self._current_section, self.comment_field.toPlainText()
        comments = dict(self._settings.comments) | {section: text}
        self._settings = replace(
            self._settings, comments=tuple((key, comments[key]) for key in _SECTIONS if comments.get(key))
        )
        if text:
            self.section_list.item(_SECTIONS.index(section)).setCheckState(Qt.CheckState.Checked)
        self._read_form()

    def _read_form(self) -> None:
        self._settings = replace(
            self._settings,
            title=self.title_field.text(),
            student_name=self.name_field.text(),
            roll_number=self.roll_number_field.text(),
            date=self.date_field.text(),
            question=self.question_field.toPlainText(),
            run_indices=tuple(_get_checked_rows(self.run_list)),
            sections=tuple(_SECTIONS[row] for row in _get_checked_rows(self.section_list)),
            has_full_output=self.full_output_box.isChecked(),
        )
        self._update_hints()
        self.settings_edited.emit(self._settings)
        self.update_preview()

    def _update_hints(self) -> None:
        """Show the default title, and mark the sections that have a comment."""
        self.title_field.setPlaceholderText(format_default_title(select_runs(self._settings, self._runs)))
        comments = dict(self._settings.comments)
        with QSignalBlocker(self.section_list):
            for row, section in enumerate(_SECTIONS):
                suffix = " (with your comment)" if section in comments else ""
                self.section_list.item(row).setText(section.heading + suffix)


def _create_line_field(name: str, text: str) -> QLineEdit:
    field = QLineEdit(text)
    set_accessible_text(field, name)
    return field


def _create_text_field(name: str, text: str, line_count: int) -> QPlainTextEdit:
    field = QPlainTextEdit(tabChangesFocus=True)
    field.setPlainText(text)
    field.setFixedHeight(line_count * field.fontMetrics().lineSpacing() + theme.MARGIN)
    set_accessible_text(field, name)
    return field


def _create_check_list(name: str, entries: Sequence[tuple[str, bool]]) -> QListWidget:
    """Return a list with a check box for each of `entries`, which are (text, is_checked) pairs."""
    check_list = QListWidget()
    check_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    for text, is_checked in entries:
        item = QListWidgetItem(" ".join(text.split()), check_list)
        item.setSizeHint(QSize(0, check_list.fontMetrics().height() + _ROW_PADDING))
        item.setToolTip(format_tooltip(text))
        item.setCheckState(Qt.CheckState.Checked if is_checked else Qt.CheckState.Unchecked)
    check_list.setCurrentRow(next((row for row, (_, is_checked) in enumerate(entries) if is_checked), 0))
    set_accessible_text(check_list, name)
    return check_list


def _get_checked_rows(check_list: QListWidget) -> list[int]:
    rows = range(check_list.count())
    return [row for row in rows if check_list.item(row).checkState() is Qt.CheckState.Checked]
