"""A table of the number of itemsets of each kind and size."""

from decimal import Decimal

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from assoclab.core.associators.base import ItemsetModel
from assoclab.core.errors import AssocLabError
from assoclab.core.mining.patterns import ItemsetKind
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import format_tooltip, set_accessible_text

KIND_DESCRIPTIONS: dict[ItemsetKind, str] = {
    "all": "Every frequent itemset.",
    "closed": "No superset has the same count.",
    "maximal": "No superset is frequent.",
    "non-derivable": "Its count does not follow from its subsets' counts.",
}
_SCIENTIFIC_NOTATION_THRESHOLD = 10**10


class KindCountTable(QTableWidget):
    """One column for each kind. Row 0 has the totals, and row k the number of itemsets of size k."""

    count_selected = Signal(int, int)
    """Carries the kind's index in `KIND_DESCRIPTIONS`, and the itemset size (0 for any size)."""

    def __init__(self) -> None:
        super().__init__(0, len(KIND_DESCRIPTIONS))
        self.runner = JobRunner(self)
        self._model: ItemsetModel | None = None
        self._pending_kinds: list[ItemsetKind] = []
        for column, (kind, description) in enumerate(KIND_DESCRIPTIONS.items()):
            header_item = QTableWidgetItem(kind.capitalize().replace("-", "-\n"))
            header_item.setToolTip(format_tooltip(description))
            self.setHorizontalHeaderItem(column, header_item)
        set_accessible_text(self, "Itemsets by kind and size")
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)
            header.setHighlightSections(False)
        theme.get_notifier().text_size_changed.connect(self._fit_contents)
        self.itemSelectionChanged.connect(self._emit_selected_cell)

    def show_counts(self, model: ItemsetModel | None, counts_by_size: list[int]) -> None:
        """Show `counts_by_size`, the frequent itemsets of `model`, and mark the other kinds as pending."""
        self.runner.discard_job()
        self._model, self._pending_kinds = model, list(KIND_DESCRIPTIONS)[1:] if counts_by_size else []
        self.setRowCount(0)
        if counts_by_size:
            self.setRowCount(len(counts_by_size) + 1)
            self.setVerticalHeaderLabels(
                ["Total", *(f"Size {size}" for size in range(1, len(counts_by_size) + 1))]
            )
            self._set_column("all", counts_by_size)

    def resume_counting(self) -> None:
        """Count the pending kinds in the background, one after another."""
        model = self._model
        if not model or not self._pending_kinds:
            return
        for pending_kind in self._pending_kinds:
            self._set_cell(0, pending_kind, "…", "Being counted")
        kind = self._pending_kinds[0]
        self.runner.start_job(
            lambda progress: model.count_itemsets(kind, progress),
            self._on_counted,
            on_error=self._on_count_failed,
            on_cancelled=self._on_count_cancelled,
        )

    def select_cell(self, kind_index: int, size: int) -> None:
        self.setCurrentCell(size, kind_index)

    def _fit_contents(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.resizeColumnsToContents()
        for column in range(len(KIND_DESCRIPTIONS)):
            self.setColumnWidth(column, self.columnWidth(column) + 6)
        content_width = self.horizontalHeader().length() + self.verticalHeader().sizeHint().width()
        self.setFixedWidth(
            content_width + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth()
        )

    def _on_counted(self, counts_by_size: list[int]) -> None:
        self._set_column(self._pending_kinds.pop(0), counts_by_size)
        self.resume_counting()

    def _on_count_failed(self, error: AssocLabError) -> None:
        self._set_cell(0, self._pending_kinds.pop(0), "too many", str(error))
        self._fit_contents()
        self.resume_counting()

    def _on_count_cancelled(self) -> None:
        for kind in self._pending_kinds:
            self._set_cell(0, kind, "stopped", "Counting goes on when this view is next opened.")
        self._fit_contents()

    def _set_column(self, kind: ItemsetKind, counts_by_size: list[int]) -> None:
        # The largest itemset of this kind can be smaller than the largest frequent one: pad with zeros.
        counts = [sum(counts_by_size), *counts_by_size, *[0] * self.rowCount()][: self.rowCount()]
        for row, count in enumerate(counts):
            text = f"{count:,}" if count < _SCIENTIFIC_NOTATION_THRESHOLD else f"{Decimal(count):.3g}"
            self._set_cell(row, kind, text, f"{count:,}. Click to list them.")
        self._fit_contents()

    def _set_cell(self, row: int, kind: ItemsetKind, text: str, tooltip: str) -> None:
        column = list(KIND_DESCRIPTIONS).index(kind)
        if (cell := self.item(row, column)) is None:
            self.setItem(row, column, cell := QTableWidgetItem())
        cell.setText(text)
        cell.setToolTip(format_tooltip(tooltip))
        cell.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        font = QFont()
        font.setBold(row == 0)
        cell.setFont(font)

    def _emit_selected_cell(self) -> None:
        for index in self.selectedIndexes():
            self.count_selected.emit(index.column(), index.row())
