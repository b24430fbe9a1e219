"""The view of an ArrayModel. It selects and copies whole rows, and leaves sorting to its owner."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemDelegate, QApplication, QMenu, QTableView

from assoclab.core.analysis.filtering import SortOrder
from assoclab.core.array_types import Int64Array
from assoclab.core.formats.cell_escaping import escape_cell
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.dialogs import show_error
from assoclab.gui.widgets.labels import format_menu_text
from assoclab.gui.widgets.tables.array_model import ArrayColumn, ArrayModel, ModelIndex
from assoclab.gui.widgets.tables.chip_delegate import CELL_MARGINS, ChipDelegate, get_line_height
from assoclab.gui.widgets.tables.chip_layout import count_chip_lines, measure_chips
from assoclab.gui.widgets.tables.list_table import ListTable

MAX_COPIED_CELLS = 250_000
_MAX_FITTED_COLUMNS = 60
_ROWS_PER_STATUS = 20
_SAMPLE_ROW_COUNT = 12
_FITTING_ROW_FRACTION = 0.85
_MAX_ROWS_FITTED_AT_ONCE = 100
_MAX_LINES_PER_ROW = 3
_MAX_FITTED_WIDTH = 260
_MIN_EXPANDING_WIDTH = 150
_CELL_PADDING = 14
_SORT_INDICATOR_WIDTH = 11
_WARNING_ICON_WIDTH = 18


class ArrayTable(ListTable):
    sorting_changed = Signal()
    current_source_index_changed = Signal(object)
    """The source index of the selected row, or None."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.array_model = ArrayModel(self)
        self.sorting: SortOrder | None = None
        self._placeholder_text = ""
        self._has_user_widths = False
        self._content_widths: dict[int, int] = {}
        """The width in pixels that the contents need, by column index."""
        self._fitted_rows: set[int] = set()
        """The rows whose heights suit the present column widths."""
        self._wrapped_rows: set[int] = set()
        """The rows that were made taller than one line. Qt keeps their heights when the model is reset."""
        self._copy_runner = JobRunner(self)
        self._chip_delegate = ChipDelegate(self, self.array_model)
        self.setModel(self.array_model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        # With the table's selection model, the header would iterate over every selected row on each repaint.
        header.setSelectionModel(QItemSelectionModel(self.array_model, self))
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionResized.connect(self._on_section_resized)
        header.sectionClicked.connect(self._sort_by_section)
        self.selectionModel().selectionChanged.connect(self._emit_current_changed)
        self.verticalScrollBar().valueChanged.connect(self._fit_row_heights)
        theme.get_notifier().text_size_changed.connect(self._fit_columns)

    def show_rows(self, columns: Sequence[ArrayColumn], source_indices: Int64Array) -> None:
        """Show `source_indices`. Widths set by the user persist while `columns` is the same object."""
        self._has_user_widths &= columns is self.array_model.columns
        widths = (
            [self.columnWidth(section) for section in range(len(columns))] if self._has_user_widths else []
        )
        # The model reset can trigger a resize, which must not use the widths of the old columns.
        self._content_widths = {}
        self._set_delegates(self.array_model.columns, self.itemDelegate())
        self._reset_row_heights()
        self.array_model.set_rows(columns, source_indices)
        self._fitted_rows.clear()
        self._set_delegates(columns, self._chip_delegate)
        self.scrollToTop()
        for section, width in enumerate(widths):
            self.setColumnWidth(section, width)
        if not self._has_user_widths:
            self._fit_columns()
        else:
            self._fit_row_heights()
        self._update_sort_indicator()

    def set_placeholder_text(self, message: str) -> None:
        """Set the text that is shown while the table has no rows."""
        self._placeholder_text = message
        self.setAccessibleDescription("" if len(self.array_model.source_indices) else message)
        self.viewport().update()

    def clear_rows(self, message: str = "") -> None:
        self._copy_runner.discard_job()
        self._content_widths = {}
        self._set_delegates(self.array_model.columns, self.itemDelegate())
        self.array_model.clear_rows()
        self.set_placeholder_text(message)

    @property
    def placeholder_text(self) -> str:
        """The placeholder text that is shown, or "" if the table has rows."""
        return "" if len(self.array_model.source_indices) else self._placeholder_text

    @property
    def current_source_index(self) -> int | None:
        """The source index of the current row if selected, else of the first selected row, else None."""
        selection, row = self.selectionModel().selection(), self.currentIndex().row()
        if selection.isEmpty():
            return None
        if not selection.contains(self.currentIndex()):
            row = selection.at(0).top()
        return int(self.array_model.source_indices[row])

    def select_source_index(self, source_index: int | None) -> None:
        """Select the row that shows `source_index` and scroll to it. Clear the selection if there is none."""
        if source_index == self.current_source_index:
            return
        if (row := self.array_model.find_row(source_index)) is None:
            self.clearSelection()
            return
        flags = QItemSelectionModel.SelectionFlag
        index = self.array_model.index(row, max(self.columnAt(0), 0))
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
        self.scrollTo(index)

    def get_selected_source_indices(self) -> Int64Array:
        is_selected = np.zeros(len(self.array_model.source_indices), bool)
        selection = self.selectionModel().selection()
        for range_index in range(selection.count()):
            is_selected[selection.at(range_index).top() : selection.at(range_index).bottom() + 1] = True
        return self.array_model.source_indices[is_selected]

    def copy_rows(self) -> None:
        """Copy the header and the selected rows as tab-separated text. With no selection, copy all rows."""
        columns, source_indices = self.array_model.columns, self.get_selected_source_indices()
        source_indices = source_indices if len(source_indices) else self.array_model.source_indices
        if len(source_indices) * len(columns) > MAX_COPIED_CELLS:
            show_error(self, f"At most {MAX_COPIED_CELLS:,} cells can be copied. Select fewer rows.")
            return
        self._copy_runner.start_job(
            lambda progress: _format_as_tsv(columns, source_indices, progress),
            QApplication.clipboard().setText,
        )

    def sort_by(self, column: ArrayColumn) -> None:
        """Sort by `column`, or reverse the order if it is the current sort column.

        The initial order is descending for numbers, and ascending for text and the row number.
        """
        if self.sorting and self.sorting.key == column.sort_key:
            self.sorting = SortOrder(column.sort_key, not self.sorting.descending)
        else:
            self.sorting = SortOrder(column.sort_key, column.is_numeric and column.sort_key != "number")
        self.sorting_changed.emit()

    def show_menu(self, point: QPoint, buttons: Sequence[QAbstractButton]) -> None:
        """Show a context menu that mirrors `buttons`, and "Sort by", because headers take no focus."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for button in buttons:
            menu.addAction(button.text(), button.click).setEnabled(button.isEnabled())
        sort_menu = menu.addMenu("Sort by")
        for column in self.array_model.columns:
            if column.sort_key:
                sort_menu.addAction(format_menu_text(column.title), partial(self.sort_by, column))
        sort_menu.setEnabled(not sort_menu.isEmpty())
        menu.popup(self.viewport().mapToGlobal(point))

    @override
    def scrollTo(
        self, index: ModelIndex, /, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        super().scrollTo(index, hint)
        # The rows above `index` may have become taller when they were scrolled into view.
        super().scrollTo(index, hint)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_rows()
        else:
            super().keyPressEvent(event)

    @override
    def keyboardSearch(self, search: str) -> None:
        """Do nothing. Qt's type-ahead search would format every row."""

    @override
    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if self.selectionModel().selection().contains(current):
            self._emit_current_changed()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.placeholder_text:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.get_colors().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(40, 0, -40, 0), flags, self.placeholder_text)

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width() and not self._has_user_widths:
            self._expand_columns()
        else:
            self._fit_row_heights()

    def _set_delegates(self, columns: Sequence[ArrayColumn], delegate: QAbstractItemDelegate) -> None:
        """Give `delegate` to each of `columns` that lists items."""
        for section, column in enumerate(columns):
            if column.get_item_names:
                self.setItemDelegateForColumn(section, delegate)

    def _on_section_resized(self) -> None:
        has_resize_cursor = self.horizontalHeader().cursor().shape() == Qt.CursorShape.SplitHCursor
        self._has_user_widths |= has_resize_cursor and bool(QApplication.mouseButtons())

    def _emit_current_changed(self) -> None:
        self.current_source_index_changed.emit(self.current_source_index)

    def _sort_by_section(self, section: int) -> None:
        if self.array_model.columns[section].sort_key:
            self.sort_by(self.array_model.columns[section])
        self._update_sort_indicator()

    def _update_sort_indicator(self) -> None:
        keys = [column.sort_key for column in self.array_model.columns]
        section = keys.index(self.sorting.key) if self.sorting and self.sorting.key in keys else -1
        descending = self.sorting and self.sorting.descending
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(section, order)

    def _fit_columns(self) -> None:
        """Size the columns from evenly spaced rows, and an expanding column also from the first rows."""
        source_indices, measure_width = self.array_model.source_indices, self.fontMetrics().horizontalAdvance
        spaced_sample = _sample_evenly(source_indices, _SAMPLE_ROW_COUNT).tolist()
        leading_sample = source_indices[:_SAMPLE_ROW_COUNT].tolist()
        self._content_widths = {}
        for section, column in enumerate(self.array_model.columns[:_MAX_FITTED_COLUMNS]):
            sample = leading_sample + spaced_sample if column.is_expanding else spaced_sample
            widths = sorted(self._measure_cell(column, index) for index in sample) or [0]
            # One long list of items must not take the width from the other expanding columns.
            cell_width = widths[int(_FITTING_ROW_FRACTION * len(widths)) if column.get_item_names else -1]
            header_width = (
                max(map(measure_width, column.header_text[:120].split("\n"))) + _SORT_INDICATOR_WIDTH
            )
            self._content_widths[section] = max(cell_width, header_width) + _CELL_PADDING
            self.setColumnWidth(section, min(self._content_widths[section], _MAX_FITTED_WIDTH))
        self._expand_columns()

    def _measure_cell(self, column: ArrayColumn, source_index: int) -> int:
        """Return the width in pixels of a cell's contents on one line."""
        if column.get_item_names:
            return measure_chips(column.get_item_names(source_index), self.fontMetrics())
        text_width = self.fontMetrics().horizontalAdvance(column.format_cell(source_index)[:120])
        return text_width + (_WARNING_ICON_WIDTH if column.get_warning else 0)

    def _expand_columns(self) -> None:
        """Divide the remaining width among the expanding columns, in proportion to their contents."""
        expanding_sections = {
            section: content_width
            for section, content_width in self._content_widths.items()
            if self.array_model.columns[section].is_expanding
        }
        fixed_width = self.horizontalHeader().length() - sum(map(self.columnWidth, expanding_sections))
        extra_width = max(
            self.viewport().width() - fixed_width - _MIN_EXPANDING_WIDTH * len(expanding_sections), 0
        )
        weights = {
            section: max(content_width - _MIN_EXPANDING_WIDTH, 20)
            for section, content_width in expanding_sections.items()
        }
        for section, weight in weights.items():
            self.setColumnWidth(section, _MIN_EXPANDING_WIDTH + extra_width * weight // sum(weights.values()))
        self._fitted_rows.clear()
        self._fit_row_heights()

    def _reset_row_heights(self) -> None:
        while self._wrapped_rows:
            self.setRowHeight(self._wrapped_rows.pop(), self.single_row_height)

    def _fit_row_heights(self) -> None:
        """Wrap the cells of the expanding columns onto more lines instead of eliding them.

        In a long table, only the rows near the viewport are fitted, and the last ones, on which the range of
        the scroll bar depends.
        """
        columns, source_indices = self.array_model.columns, self.array_model.source_indices
        sections = [section for section, column in enumerate(columns) if column.is_expanding]
        self.setWordWrap(bool(sections))
        all_rows = range(len(source_indices) if sections else 0)
        rows: Iterable[int] = all_rows
        if len(all_rows) > _MAX_ROWS_FITTED_AT_ONCE:
            page_size, top_row = self.viewport().height() // self.single_row_height + 1, self.rowAt(0)
            rows = {*all_rows[max(top_row - page_size, 0) : top_row + 2 * page_size], *all_rows[-page_size:]}
        has_chips = any(columns[section].get_item_names for section in sections)
        line_height = get_line_height(self.fontMetrics()) if has_chips else self.fontMetrics().lineSpacing()
        for row in [row for row in rows if row not in self._fitted_rows]:
            self._fitted_rows.add(row)
            line_count = max(self._count_lines(section, int(source_indices[row])) for section in sections)
            extra_height = (min(line_count, _MAX_LINES_PER_ROW) - 1) * line_height
            self.setRowHeight(row, self.single_row_height + extra_height)
            if extra_height:
                self._wrapped_rows.add(row)

    def _count_lines(self, section: int, source_index: int) -> int:
        """Return the number of lines that a cell needs at the present width of `section`."""
        column, metrics = self.array_model.columns[section], self.fontMetrics()
        if column.get_item_names:
            width = self.columnWidth(section) - CELL_MARGINS
            return count_chip_lines(column.get_item_names(source_index), metrics, width)
        bounds = QRect(0, 0, self.columnWidth(section) - _CELL_PADDING + 1, 0)
        text = column.format_cell(source_index)[:400]
        height = metrics.boundingRect(bounds, Qt.TextFlag.TextWordWrap, text).height()
        return max(1, round(height / metrics.lineSpacing()))


def _sample_evenly(source_indices: Int64Array, count: int) -> Int64Array:
    """Return at most `count` of `source_indices`, evenly spaced from the first to the last."""
    return source_indices[
        np.linspace(0, len(source_indices) - 1, min(len(source_indices), count)).astype(int)
    ]


def _format_as_tsv(columns: Sequence[ArrayColumn], source_indices: Int64Array, progress: Progress) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(escape_cell(column.title) for column in columns)
    for row_index, source_index in enumerate(source_indices.tolist()):
        if row_index % _ROWS_PER_STATUS == 0:
            progress.report_status("Copying", row_index / len(source_indices))
        writer.writerow(escape_cell(column.format_cell(source_index)) for column in columns)
    return text.getvalue()
