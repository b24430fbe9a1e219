"""A table of the itemsets of one kind, which are listed on demand."""

from PySide6.QtCore import Signal

from assoclab.core.analysis.filtering import select_itemsets
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.errors import AssocLabError
from assoclab.core.mining.patterns import ItemsetKind, Itemsets
from assoclab.gui.associate.views.shared.fixed_point import choose_decimal_count, format_fixed_point
from assoclab.gui.associate.views.shared.item_column import make_item_column
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable


class ItemsetTable(ArrayTable):
    """Holds one kind at a time, because each kind can have millions of itemsets."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Itemsets")
        self.itemsets: Itemsets | None = None
        self.list_runner = JobRunner(self)
        self._filter_runner = JobRunner(self)
        self._columns: list[ArrayColumn] = []
        self._filter_text, self._filter_size = "", 0
        self.sorting_changed.connect(self._apply_filter)

    def clear_itemsets(self, message: str = "") -> None:
        """Cancel the background jobs, release the itemsets and show `message` instead."""
        self.list_runner.discard_job()
        self._filter_runner.discard_job()
        self.itemsets, self._columns = None, []
        self.clear_rows(message)
        self.changed.emit()

    def list_itemsets(self, model: ItemsetModel, kind: ItemsetKind) -> None:
        self.clear_itemsets("Listing the itemsets…")
        self.list_runner.start_job(
            lambda progress: model.list_itemsets(kind, progress),
            self._on_listed,
            on_error=lambda error: self._on_list_failed(error, kind),
            on_cancelled=lambda: self.clear_itemsets("Stopped. Choose a kind to list it."),
        )

    def set_filter(self, text: str, size: int) -> None:
        """Show only the itemsets that match `text` and have `size` items. A `size` of 0 matches any size."""
        self._filter_text, self._filter_size = text, size
        self._apply_filter()

    def _on_list_failed(self, error: AssocLabError, kind: ItemsetKind) -> None:
        hint = "\n\nThe closed and maximal itemsets are often far fewer." if kind == "all" else ""
        self.clear_itemsets(f"{error}{hint}")

    def _on_listed(self, itemsets: Itemsets) -> None:
        self.itemsets, row_count = itemsets, len(itemsets.items.data)
        decimal_count = choose_decimal_count(itemsets.counts[:: len(itemsets) // 200 + 1] / row_count)
        self._columns = [
            make_item_column("Itemset", "itemset", itemsets.items, itemsets.members),
            ArrayColumn(
                "Size", lambda index: str(len(itemsets.members[index])), True, "How many items", "size"
            ),
            ArrayColumn(
                "Count", lambda index: str(itemsets.counts[index]), True, "The rows that hold it", "count"
            ),
            ArrayColumn(
                "Support",
                lambda index: format_fixed_point(itemsets.counts[index] / row_count, decimal_count),
                True,
                "Their share",
                "support",
            ),
        ]
        self._apply_filter()

    def _apply_filter(self) -> None:
        itemsets = self.itemsets
        text = self._filter_text
        size = self._filter_size or None
        sorting = self.sorting
        if itemsets is not None:
            self._filter_runner.start_job(
                lambda progress: select_itemsets(itemsets, text, size, sorting, progress),
                self._show_indices,
            )

    def _show_indices(self, indices: Int64Array) -> None:
        selected_index = self.current_source_index
        self.show_rows(self._columns, indices)
        self.select_source_index(selected_index)
        self.scrollToTop()
        self.set_placeholder_text("No itemset of this kind has that size and text.")
        self.changed.emit()
