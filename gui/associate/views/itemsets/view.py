"""The Itemsets view: the frequent itemsets, counted by kind and size, listed, and drawn as a lattice."""

from typing import override

from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QStackedWidget

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.exports import ITEMSET_FORMATS, export_patterns
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.itemsets.itemset_dialog import explain_itemset
from assoclab.gui.associate.views.itemsets.kind_counts import KIND_DESCRIPTIONS, KindCountTable
from assoclab.gui.associate.views.itemsets.lattice import Lattice, LatticeChart
from assoclab.gui.associate.views.itemsets.support_control import SupportControl
from assoclab.gui.associate.views.itemsets.table import ItemsetTable
from assoclab.gui.associate.views.shared.canvas import bind_selection_keys, wrap_in_scroll_area
from assoclab.gui.associate.views.shared.result_view import ResultView, format_visible_count, prompt_export
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.choice_bar import ChoiceBar
from assoclab.gui.widgets.labels import ElidedLabel, format_tooltip, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
from assoclab.gui.widgets.tables.rows_dialog import show_rows_with_items

_LIST_MODE = 0
"""The index of "List" in the mode bar."""


class ItemsetsView(ResultView):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(selection)
        self.selected_itemset: Itemset | None = None
        self._model: ItemsetModel | None = None
        """The displayed model. It is also None if the selected model has no frequent itemsets."""
        self._lattice_runner, self._count_runner = JobRunner(self), JobRunner(self)
        self._message = ""
        """Why there are no itemsets at a minimum count other than the run's."""
        self.support_control = SupportControl()
        self.infrequent_box, self.row_numbers_box = QCheckBox("Infrequent"), QCheckBox("Row numbers")
        self._has_user_choice = False
        """Whether the user has set `infrequent_box` for this result."""
        set_accessible_text(
            self.infrequent_box, "Infrequent", "Also draw the border of the frequent itemsets."
        )
        set_accessible_text(
            self.row_numbers_box, "Row numbers", "Show each itemset's rows in place of its count."
        )
        self.count_table, self.table, self.lattice_chart = KindCountTable(), ItemsetTable(), LatticeChart()
        self.mode_bar = ChoiceBar("Show as", ("List", "Lattice"))
        self.kind_box, self.size_box = QComboBox(), QComboBox()
        for index, (kind, description) in enumerate(KIND_DESCRIPTIONS.items()):
            self.kind_box.addItem(f"{kind.capitalize()} itemsets", kind)
            self.kind_box.setItemData(index, format_tooltip(description), Qt.ItemDataRole.ToolTipRole)
        self.size_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.search_edit = QLineEdit(placeholderText="Filter by text", clearButtonEnabled=True)
        self.label, self.summary_label = ElidedLabel(), ElidedLabel(role="muted")
        self.rows_button = make_button("Rows", self._show_rows, tooltip="The rows that hold this itemset")
        self.explain_button = make_button(
            "Explain", self._explain_itemset, tooltip="Its closure, and the bounds on its count"
        )
        self.stop_button = make_button("Stop", self._stop_jobs, tooltip="Stop counting and listing")
        self.copy_button = make_button(
            "Copy", self.table.copy_rows, tooltip="Copy the selected itemsets, or all that are shown"
        )
        self.export_button = make_button(
            "Export...", self._export_itemsets, tooltip="Save the itemsets that are shown"
        )
        self.save_button = make_button(
            "Save chart...", self.lattice_chart.open_save_dialog, tooltip="As PNG or SVG"
        )
        set_accessible_text(self.kind_box, "Kind of itemset")
        set_accessible_text(self.size_box, "Size")
        set_accessible_text(self.search_edit, "Filter by text", "Each word must be part of an item's name.")
        self._build_layout()
        self._connect_signals()

    @override
    def clear_state(self) -> None:
        self._clear_itemsets("")
        self._has_user_choice = False
        self.table.sorting = None
        self.search_edit.clear()

    @override
    def refresh_content(self) -> None:
        model = self.selection.get_model(ItemsetModel)
        self.support_control.setVisible(model is not None)
        if model:
            self.support_control.reset_controls(model)
        self.size_box.clear()
        # This runs on the main thread. A CycleModel has these counts from its last cycle, with no search.
        counts_by_size = model.count_itemsets("all", Progress()) if model else []
        self._show_model(model, counts_by_size, self.get_empty_message("itemsets"))

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self.count_table.resume_counting()
        super().showEvent(event)

    @override
    def hideEvent(self, event: QHideEvent) -> None:
        self.count_table.runner.discard_job()

    def _clear_itemsets(self, message: str) -> None:
        """Cancel the background jobs, release the itemsets and show `message` instead."""
        self._lattice_runner.discard_job()
        self._count_runner.discard_job()
        self._model, self._message = None, message
        self.count_table.show_counts(None, [])
        self.table.clear_itemsets(message)
        self.lattice_chart.show_message(message)
        self._select_itemset(None)

    def _show_model(self, model: ItemsetModel | None, counts_by_size: list[int], empty_message: str) -> None:
        self._model, self._message = model if counts_by_size else None, empty_message
        size = self.size_box.currentIndex()
        self.size_box.clear()
        self.size_box.addItems(["Any size", *(f"Size {size}" for size in range(1, len(counts_by_size) + 1))])
        self.size_box.setCurrentIndex(size if 0 < size <= len(counts_by_size) else 0)
        self.count_table.show_counts(self._model, counts_by_size)
        self.count_table.setVisible(bool(counts_by_size))
        self.count_table.resume_counting()
        self._list_itemsets()
        self._apply_mode()

    def _apply_min_count(self) -> None:
        """Count the itemsets of the run's items at the minimum count that the user chose."""
        run_model, min_count = self.selection.get_model(ItemsetModel), self.support_control.count_box.value()
        assert run_model
        model = run_model if min_count == run_model.min_count else _replace_min_count(run_model, min_count)
        empty_message = f"No itemset is in {min_count:,} or more rows."
        self._clear_itemsets("Counting the itemsets…")
        self._count_runner.start_job(
            lambda progress: model.count_itemsets("all", progress),
            lambda counts_by_size: self._show_model(model, counts_by_size, empty_message),
            on_error=lambda error: self._show_model(None, [], str(error)),
            on_cancelled=lambda: self._show_model(None, [], "Stopped. A higher minimum count is quicker."),
        )

    def _build_layout(self) -> None:
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(wrap_in_scroll_area(self.lattice_chart))
        self.stop_button.hide()
        controls_row = make_row(
            self.mode_bar,
            self.kind_box,
            self.size_box,
            self.search_edit,
            self.infrequent_box,
            self.row_numbers_box,
            grow=self.search_edit,
        )
        controls_row.addStretch()
        content_row = make_row(self.count_table, self._pages, grow=self._pages)
        selection_row = make_row(self.label, self.rows_button, self.explain_button, grow=self.label)
        action_buttons = self.stop_button, self.copy_button, self.export_button, self.save_button
        footer = make_row(self.summary_label, *action_buttons, grow=self.summary_label)
        self.setLayout(
            make_column(
                controls_row, self.support_control, content_row, selection_row, footer, grow=content_row
            )
        )

    def _connect_signals(self) -> None:
        self.selection.result_changed.connect(self.invalidate_content)
        self.mode_bar.changed.connect(self._apply_mode)
        self.support_control.changed.connect(self._apply_min_count)
        self.infrequent_box.clicked.connect(self._on_infrequent_box_clicked)
        self.row_numbers_box.toggled.connect(lambda: self._show_lattice(self.lattice_chart.lattice))
        self.kind_box.activated.connect(self._list_itemsets)
        self.size_box.currentIndexChanged.connect(self._apply_filter)
        self.search_edit.textChanged.connect(self._apply_filter)
        self.count_table.count_selected.connect(self._on_count_selected)
        self.table.changed.connect(self._select_table_itemset)
        self.table.current_source_index_changed.connect(self._select_table_itemset)
        self.table.activated.connect(self._explain_itemset)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_context_menu)
        self.lattice_chart.itemset_selected.connect(self._select_itemset)
        bind_selection_keys(self.lattice_chart, self.lattice_chart.move_selection, self._explain_itemset)
        for runner in self._cancellable_runners:
            runner.busy_changed.connect(self._update_stop_button)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search_edit.setFocus)

    def _list_itemsets(self) -> None:
        if model := self._model:
            self.table.list_itemsets(model, self.kind_box.currentData())
        else:
            self.table.clear_itemsets(self._message)
        self._apply_filter()

    def _apply_filter(self) -> None:
        size = max(self.size_box.currentIndex(), 0)
        self.table.set_filter(self.search_edit.text(), size)
        with QSignalBlocker(self.count_table):
            self.count_table.select_cell(self.kind_box.currentIndex(), size)

    def _on_count_selected(self, kind_index: int, size: int) -> None:
        kind_changed = kind_index != self.kind_box.currentIndex()
        self.kind_box.setCurrentIndex(kind_index)
        self.size_box.setCurrentIndex(size)
        if kind_changed or self.table.itemsets is None:
            self._list_itemsets()
        self.mode_bar.set_current_index(_LIST_MODE)

    def _apply_mode(self) -> None:
        """Show the table or the lattice, as the mode bar selects. The lattice is computed on first use."""
        model, is_list_mode = self._model, self.mode_bar.current_index == _LIST_MODE
        self._pages.setCurrentIndex(self.mode_bar.current_index)
        for control in (self.kind_box, self.size_box, self.search_edit):
            control.setEnabled(model is not None)
            control.setVisible(is_list_mode)
        self.infrequent_box.setVisible(not is_list_mode)
        self.row_numbers_box.setVisible(not is_list_mode)
        self.copy_button.setVisible(is_list_mode)
        self.export_button.setVisible(is_list_mode)
        self.save_button.setVisible(not is_list_mode)
        if not model:
            self.lattice_chart.show_message(self._message)
        elif not is_list_mode and not self.lattice_chart.lattice:
            self._lattice_runner.start_job(
                lambda progress: Lattice.from_model(model, progress),
                self._show_lattice,
                on_error=lambda error: self.lattice_chart.show_message(str(error)),
            )
        self._select_table_itemset()
        self._select_itemset(self.selected_itemset)

    def _on_infrequent_box_clicked(self) -> None:
        self._has_user_choice = True
        self._show_lattice(self.lattice_chart.lattice)

    def _show_lattice(self, lattice: Lattice | None) -> None:
        if lattice is None:
            return
        if not self._has_user_choice:
            self.infrequent_box.setChecked(bool(lattice.infrequent_counts) and not lattice.is_crowded)
        self.infrequent_box.setEnabled(bool(lattice.infrequent_counts))
        self.row_numbers_box.setEnabled(lattice.has_row_numbers)
        self.lattice_chart.show_lattice(
            lattice,
            includes_infrequent=self.infrequent_box.isChecked(),
            shows_rows=self.row_numbers_box.isChecked(),
        )
        self._select_itemset(self.selected_itemset)

    def _select_table_itemset(self) -> None:
        itemsets, index = self.table.itemsets, self.table.current_source_index
        if self.mode_bar.current_index == _LIST_MODE:
            self._select_itemset(None if itemsets is None or index is None else itemsets.members[index])

    def _select_itemset(self, itemset: Itemset | None) -> None:
        """Select `itemset`, and update the labels and buttons under the table."""
        model = self._model
        itemsets = self.table.itemsets
        visible_count = len(self.table.array_model.source_indices)
        self.selected_itemset = itemset
        self.lattice_chart.select_itemset(itemset)
        hint = (
            "Select an itemset to see its rows and its working."
            if visible_count or self.lattice_chart.lattice
            else ""
        )
        self.label.setText(model.items.format_itemset(itemset) if model and itemset else hint)
        for control in (self.rows_button, self.explain_button):
            control.setEnabled(itemset is not None)
        for control in (self.copy_button, self.export_button):
            control.setEnabled(visible_count > 0)
        self.save_button.setEnabled(self.lattice_chart.lattice is not None)
        summary = f"Frequent means in at least {format_count(model.min_count, 'row')}." if model else ""
        if model and model.class_index is not None:
            summary += " Sizes count the class label, so size 2 is the output's L(1)."
        if itemsets is not None and self.mode_bar.current_index == _LIST_MODE:
            summary = f"{format_visible_count(visible_count, len(itemsets), 'itemset')}. {summary}"
        self.summary_label.setText(summary)

    @property
    def _cancellable_runners(self) -> tuple[JobRunner, ...]:
        return self._count_runner, self.count_table.runner, self.table.list_runner

    def _update_stop_button(self) -> None:
        self.stop_button.setVisible(any(runner.is_busy for runner in self._cancellable_runners))

    def _stop_jobs(self) -> None:
        for runner in self._cancellable_runners:
            runner.cancel_job()

    def _show_rows(self) -> None:
        if (model := self._model) and self.selected_itemset:
            show_rows_with_items(self, model.items, self.selected_itemset)

    def _explain_itemset(self) -> None:
        if (model := self._model) and self.selected_itemset:
            explain_itemset(self, model, self.selected_itemset)

    def _show_context_menu(self, point: QPoint) -> None:
        self.table.show_menu(point, (self.explain_button, self.rows_button, self.copy_button))

    def _export_itemsets(self) -> None:
        itemsets, visible_indices = self.table.itemsets, self.table.array_model.source_indices
        assert itemsets
        prompt_export(
            self,
            "itemsets",
            ITEMSET_FORMATS,
            lambda path, progress: export_patterns(itemsets.take(visible_indices), path, progress),
        )


def _replace_min_count(model: ItemsetModel, min_count: int) -> ItemsetModel:
    """Return a model of the items of `model` at `min_count`, which has none of the run's stored results."""
    return ItemsetModel(
        associator=model.associator,
        data=model.data,
        items=model.items,
        min_count=min_count,
        max_size=model.max_size,
        class_index=model.class_index,
    )
