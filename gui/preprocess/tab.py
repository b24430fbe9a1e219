"""The Preprocess tab. It lays out its sections, and updates them when the data changes."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from assoclab.core.data.basket_summary import is_basket_data
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import format_names
from assoclab.core.filters import Denormalize, Remove, SubsetByExpression
from assoclab.core.project.steps import Step
from assoclab.gui import settings, theme
from assoclab.gui.files.actions import FileActions
from assoclab.gui.preprocess.attribute_details import AttributeDetails
from assoclab.gui.preprocess.attribute_list import AttributeList
from assoclab.gui.preprocess.chart_panel import ChartPanel
from assoclab.gui.preprocess.detail_panel import DetailPanel
from assoclab.gui.preprocess.filter_row import FilterRow
from assoclab.gui.preprocess.summary_card import SummaryCard, format_number
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import format_tooltip
from assoclab.gui.widgets.layouts import (
    make_button,
    make_column,
    make_panel,
    make_row,
    make_scroll_area,
    make_section,
)
from assoclab.gui.widgets.tables.check_list import CHECK_COLUMN
from assoclab.gui.workspace import Workspace
lazy from assoclab.gui.preprocess.editor.dialog import EditDialog


class PreprocessTab(QWidget):
    def __init__(self, workspace: Workspace, files: FileActions) -> None:
        super().__init__()
        self._workspace, self._files = workspace, files
        self.open_button = make_button("Open file...", files.choose_and_open)
        self.undo_button = make_button("Undo", workspace.undo)
        self.redo_button = make_button("Redo", workspace.redo)
        self.edit_button = make_button("Edit...", self.edit_dataset, tooltip="See and change the rows")
        self.save_button = make_button("Save...", files.save)
        self.filter_row = FilterRow(workspace, lambda: self.chart_panel.class_box.attribute_index)
        self.keep_rows_button = make_button(
            "Keep rows...",
            lambda: self.filter_row.configure_and_apply(SubsetByExpression()),
            tooltip="Keep the rows that meet conditions",
        )
        self.make_baskets_button = make_button(
            "Make baskets...",
            lambda: self.filter_row.configure_and_apply(Denormalize()),
            tooltip="Group a table with one item on each row into baskets",
        )
        self.relation_card = SummaryCard(("Relation", "Attributes"), ("Instances", "Sum of weights"))
        self.attribute_list = AttributeList()
        self.details = AttributeDetails()
        self.chart_panel = ChartPanel()
        self._build_layout()
        self.attribute_list.current_index_changed.connect(self._show_attribute)
        self.attribute_list.table.clicked.connect(self._reveal_attribute)
        self.attribute_list.removal_requested.connect(self._remove_attributes)
        files.keep_rows_requested.connect(self.keep_rows_button.click)
        workspace.data_changed.connect(self._show_data)
        workspace.opened.connect(self._reset_selection)
        workspace.runner.busy_changed.connect(self._update_enabled_state)
        self._show_data()

    def edit_dataset(self) -> None:
        if self._workspace.data is not None and not self._workspace.runner.is_busy:
            self._open_editor(self._workspace.data, self._workspace.push_change)

    def create_dataset(self) -> None:
        def open_new_dataset(data: Dataset, _: Step) -> None:
            self._workspace.open_dataset(data, None, f"Typed in {data.relation}")

        self._files.confirm_discard(lambda: self._open_editor(Dataset("untitled", (), 0), open_new_dataset))

    def _open_editor(self, data: Dataset, on_accepted: Callable[[Dataset, Step], object]) -> None:
        dialog = EditDialog(self, data, on_accepted)
        dialog.transactions_pasted.connect(self._workspace.paste_requested)
        open_dialog(dialog)

    def _build_layout(self) -> None:
        buttons = (self.open_button, self.undo_button, self.redo_button, self.edit_button, self.save_button)
        for button in buttons:
            button.setMinimumWidth(96)
        relation_section = make_section("Current relation", self.relation_card)
        attribute_section = make_section("Attributes", self.attribute_list)
        right_splitter = QSplitter(Qt.Orientation.Vertical)
        right_splitter.addWidget(make_section("Selected attribute", self.details))
        right_splitter.addWidget(self.chart_panel)
        settings.persist_splitter_sizes(right_splitter, "preprocess-right", [240, 290])
        left_column = make_column(relation_section, attribute_section, grow=attribute_section)
        main_splitter = QSplitter()
        main_splitter.addWidget(make_panel(left_column))
        self.detail_panel = DetailPanel(right_splitter)
        main_splitter.addWidget(make_scroll_area(self.detail_panel))
        settings.persist_splitter_sizes(main_splitter, "preprocess", [560, 780])
        toolbar = make_row(*buttons, None, self.keep_rows_button, self.make_baskets_button)
        layout = make_column(toolbar, self.filter_row, main_splitter, grow=main_splitter, margin=theme.MARGIN)
        self.setLayout(layout)

    def _show_data(self) -> None:
        data = self._workspace.data
        self._update_enabled_state()
        if data is not None:
            counts = (len(data.columns), len(data), data.sum_of_weights)
            self.relation_card.show_values(data.relation, *map(format_number, counts))
            self.chart_panel.show_data(data)
            self.attribute_list.show_attributes(data.attributes)
            self.detail_panel.show_data(data)
            self.make_baskets_button.setVisible(not is_basket_data(data))

    def _reset_selection(self) -> None:
        self.chart_panel.select_default_class()
        self.attribute_list.search_field.clear()
        self.attribute_list.set_current_index(0)
        self.attribute_list.model.set_checked(())
        if (data := self._workspace.data) is not None:
            self.detail_panel.show_default_page(data)

    def _update_enabled_state(self) -> None:
        workspace = self._workspace
        has_data, is_busy = workspace.data is not None, workspace.runner.is_busy
        self.undo_button.setEnabled(workspace.can_undo)
        self.undo_button.setToolTip(
            format_tooltip(f"Undo: {workspace.steps[-1].sentence}" if workspace.can_undo else "")
        )
        self.redo_button.setEnabled(workspace.can_redo)
        for button in (self.edit_button, self.keep_rows_button, self.make_baskets_button):
            button.setEnabled(has_data and not is_busy)
        for widget in (self.save_button, self.attribute_list, self.details, self.chart_panel):
            widget.setEnabled(has_data)

    def _show_attribute(self, attribute_index: int) -> None:
        if (data := self._workspace.data) is not None:
            self.details.show_column(data.columns[attribute_index], data.weights)
            self.chart_panel.show_attribute(attribute_index)
            if self.attribute_list.table.hasFocus():
                self._reveal_attribute()

    def _reveal_attribute(self) -> None:
        """Leave the overview of baskets when the user selects an attribute, but not when one is ticked."""
        if self.attribute_list.table.currentIndex().column() != CHECK_COLUMN:
            self.detail_panel.show_attribute_page()

    def _remove_attributes(self, attribute_indices: list[int]) -> None:
        if not self._workspace.runner.is_busy:
            names = format_names(attribute_indices, self.attribute_list.model.names)
            self._workspace.apply_filter(Remove(attributes=names))
