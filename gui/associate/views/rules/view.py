"""The Rules view: a table of rules that can be sorted, filtered and exported."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import override

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QToolButton

from assoclab.core.analysis.filtering import RuleFilter, RuleIndex, SignificanceCondition
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.exports import RULE_FORMATS, export_patterns
from assoclab.core.exports.table import DEFAULT_MEASURE_KEYS
from assoclab.gui.associate.state.filter_text import describe_region
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.rules.columns import ColumnsDialog, load_column_keys, make_rule_columns
from assoclab.gui.associate.views.rules.conditions import (
    MAX_CONDITIONS,
    ConditionsPanel,
    ItemConditionRow,
    RangeConditionRow,
    SignificanceConditionRow,
)
from assoclab.gui.associate.views.rules.search_banner import RuleSearchBanner
from assoclab.gui.associate.views.shared.omission_note import OmissionNote
from assoclab.gui.associate.views.shared.result_view import ResultView, format_visible_count, prompt_export
from assoclab.gui.associate.views.shared.selected_rule_bar import SelectedRuleBar
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import ElidedLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_icon_button, make_panel, make_row
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable
lazy from assoclab.gui.associate.views.rules.evaluation_dialog import (
    choose_evaluation_file,
    open_holdout_dialog,
)
lazy from assoclab.gui.associate.views.rules.suggestion_dialog import open_suggestion_dialog

_SEARCH_TOOLTIP = (
    "Each word must be part of an item's name.\nWith ==> among the words, each must be on its side."
)
_REDUNDANT_TOOLTIP = (
    "A rule is redundant when another in this list has the same consequent, "
    "only some of its conditions, and at least its confidence."
)
_SIGNIFICANCE_HINT = "\nA rule that is not significant may still be real, but chance could explain it."
_MIRROR_TOOLTIP = "Of the two rules A ==> B and B ==> A, show only the more confident, with both confidences."


class RulesView(ResultView):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(selection)
        self._rule_index: RuleIndex | None = None
        """The index of the rules in the table. None while the view is empty or stale."""
        self._has_mirror_column = False
        self._index_runner = JobRunner(self)
        self.search_edit = QLineEdit(placeholderText="Filter by text", clearButtonEnabled=True)
        self.add_filter_button = _make_menu_button(
            "Add filter",
            {
                "By item": partial(self._add_item_filter, is_excluded=False),
                "Exclude item": partial(self._add_item_filter, is_excluded=True),
                "By size": partial(self._add_range_filter, "size"),
                "By measure": partial(self._add_range_filter, "lift"),
                "By significance": lambda: self.conditions_panel.add_row(SignificanceConditionRow()),
            },
        )
        self.hide_redundant_box = QCheckBox("Hide redundant rules")
        self.fold_mirrors_box = QCheckBox("Fold mirror pairs")
        self.search_banner = RuleSearchBanner(selection)
        self.find_button = make_button(
            "Find rules about...",
            self.search_banner.open_search_dialog,
            tooltip="Search the data for the best rules with chosen items",
        )
        self.conditions_panel = ConditionsPanel(previous_widget=self.find_button)
        self.region_label = ElidedLabel()
        self.clear_region_button = make_icon_button(
            "close", "Remove the plot's region", lambda: selection.set_region(())
        )
        self._region_panel = make_panel(
            make_row(self.region_label, self.clear_region_button, grow=self.region_label)
        )
        self.table = ArrayTable("Rules")
        self.selected_rule_bar = SelectedRuleBar(selection)
        self.omission_note = OmissionNote()
        self.omission_note.run_requested.connect(selection.run_requested)
        self.summary_label = ElidedLabel(role="muted")
        self.apply_button = _make_menu_button(
            "Apply rules",
            {
                "Test on held-out rows...": lambda: open_holdout_dialog(self, selection),
                "Test on another file...": lambda: choose_evaluation_file(self, selection),
                "Suggest items for a basket...": lambda: open_suggestion_dialog(self, selection),
            },
        )
        self.columns_button = make_button("Columns...", self._open_columns_dialog)
        self.copy_button = make_button(
            "Copy", self.table.copy_rows, tooltip="Copy the selected rules, or all that are shown"
        )
        self.export_button = make_button(
            "Export...", self._export_rules, tooltip="Save the rules that are shown, in this order"
        )
        set_accessible_text(self.search_edit, "Filter by text", _SEARCH_TOOLTIP)
        set_accessible_text(self.hide_redundant_box, "Hide redundant rules", _REDUNDANT_TOOLTIP)
        set_accessible_text(self.fold_mirrors_box, "Fold mirror pairs", _MIRROR_TOOLTIP)
        self._build_layout()
        self._connect_signals()

    @override
    def clear_state(self) -> None:
        self._index_runner.discard_job()
        self._rule_index = self.table.sorting = None
        self.table.clear_rows()
        self._reset_controls()

    @override
    def refresh_content(self) -> None:
        rules = self.selection.rules
        self.omission_note.show_model(None if self.selection.has_search_rules else self.selection.model)
        self.find_button.setEnabled(rules is not None)
        for control in (
            self.search_edit,
            self.add_filter_button,
            self.hide_redundant_box,
            self.fold_mirrors_box,
            self.columns_button,
        ):
            control.setEnabled(bool(rules))
        self._rule_index = self.selection.rule_index
        if self._rule_index:
            self._apply_filters()
            self._update_columns()
            self._index_runner.start_job(self._rule_index.build_caches, lambda _: self._update_summary())
        else:
            self.table.clear_rows(self.get_empty_message("rules"))
        self._update_summary()

    def _build_layout(self) -> None:
        filter_row = make_row(
            self.search_edit,
            self.add_filter_button,
            self.hide_redundant_box,
            self.fold_mirrors_box,
            self.find_button,
            grow=self.search_edit,
        )
        footer = make_row(
            self.summary_label,
            self.apply_button,
            self.columns_button,
            self.copy_button,
            self.export_button,
            grow=self.summary_label,
        )
        sections = (
            self.search_banner,
            filter_row,
            self.conditions_panel,
            self._region_panel,
            self.table,
            self.omission_note,
            self.selected_rule_bar,
            footer,
        )
        self.setLayout(make_column(*sections, grow=self.table))

    def _connect_signals(self) -> None:
        self.selection.result_changed.connect(self.invalidate_content)
        self.selection.rules_changed.connect(self.invalidate_content)
        self.selection.visible_rules_changed.connect(self._show_visible_rules)
        self.selection.filters_cleared.connect(self._reset_controls)
        self.selection.selected_rule_changed.connect(self._sync_table_selection)
        for signal in (
            self.search_edit.textChanged,
            self.hide_redundant_box.toggled,
            self.fold_mirrors_box.toggled,
            self.conditions_panel.changed,
        ):
            signal.connect(self._apply_filters)
        self.table.sorting_changed.connect(self._apply_filters)
        self.table.current_source_index_changed.connect(self.selection.select_rule)
        self.table.activated.connect(self.selected_rule_bar.request_explanation)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_context_menu)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search_edit.setFocus)

    def _reset_controls(self) -> None:
        self.search_edit.clear()
        self.conditions_panel.remove_all_rows()
        self.hide_redundant_box.setChecked(False)
        self.fold_mirrors_box.setChecked(False)

    def _add_item_filter(self, *, is_excluded: bool) -> None:
        if self._rule_index:
            self.conditions_panel.add_row(ItemConditionRow(self._rule_index.rules, is_excluded=is_excluded))

    def _add_range_filter(self, key: str) -> None:
        self.conditions_panel.add_row(RangeConditionRow(key, self.selection.rules))

    def _apply_filters(self) -> None:
        """Pass the state of the controls and the table's sort order to `selection`."""
        if not self._rule_index:
            return
        self.add_filter_button.setEnabled(len(self.conditions_panel.condition_rows) < MAX_CONDITIONS)
        rule_filter = RuleFilter(
            self.search_edit.text(),
            self.conditions_panel.conditions,
            self.hide_redundant_box.isChecked(),
            self.fold_mirrors_box.isChecked(),
        )
        self.selection.set_filter(rule_filter, self.table.sorting)

    def _show_visible_rules(self) -> None:
        if self._has_mirror_column != self.selection.rule_filter.fold_mirrors:
            self._update_columns()
        elif self._rule_index:
            self._show_columns(self.table.array_model.columns)
        self.table.scrollToTop()

    def _update_columns(self) -> None:
        if self._rule_index:
            is_folded = self.selection.rule_filter.fold_mirrors
            mirror_indices = self._rule_index.mirror_indices if is_folded else None
            self._has_mirror_column = mirror_indices is not None
            self._show_columns(make_rule_columns(self._rule_index.rules, load_column_keys(), mirror_indices))

    def _show_columns(self, columns: Sequence[ArrayColumn]) -> None:
        self.table.show_rows(columns, self.selection.visible_indices)
        is_tested = any(
            isinstance(condition, SignificanceCondition)
            for condition in self.selection.rule_filter.conditions
        )
        self.table.set_placeholder_text(
            "No rule passes the filters." + (_SIGNIFICANCE_HINT if is_tested else "")
        )
        self._sync_table_selection()

    def _sync_table_selection(self) -> None:
        if self.table.current_source_index != self.selection.selected_index:
            with QSignalBlocker(self.table):
                self.table.select_source_index(self.selection.selected_index)
        self._update_summary()

    def _update_summary(self) -> None:
        visible_count = len(self.table.array_model.source_indices)
        self.summary_label.setText(
            _format_summary(self._rule_index, visible_count, self.selection.selected_index)
            if self._rule_index
            else ""
        )
        self.region_label.setText(f"In the plot's region: {describe_region(self.selection.region)}")
        self._region_panel.setVisible(bool(self.selection.region))
        for button in (self.apply_button, self.copy_button, self.export_button):
            button.setEnabled(visible_count > 0)

    def _open_columns_dialog(self) -> None:
        dialog = ColumnsDialog(self)
        dialog.columns_changed.connect(self._update_columns)
        open_dialog(dialog)

    def _show_context_menu(self, point: QPoint) -> None:
        controls = (
            self.selected_rule_bar.explain_button,
            self.selected_rule_bar.matching_rows_button,
            self.selected_rule_bar.violating_rows_button,
            self.copy_button,
        )
        self.table.show_menu(point, (*controls, self.columns_button))

    def _export_rules(self) -> None:
        rules, visible_indices = self.selection.rules, self.selection.visible_indices
        keys = {*DEFAULT_MEASURE_KEYS, *load_column_keys()}
        assert rules
        measures = [key for key in MEASURES if key in keys]
        prompt_export(
            self,
            "rules",
            RULE_FORMATS,
            lambda path, progress: export_patterns(rules.take(visible_indices), path, progress, measures),
        )


def _make_menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> QToolButton:
    """Return a button that opens a menu. `actions` maps each entry's text to its callback."""
    button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setText(text)
    menu = QMenu(button)
    for action_text, callback in actions.items():
        menu.addAction(action_text, callback)
    button.setMenu(menu)
    return button


def _format_summary(rule_index: RuleIndex, visible_count: int, selected_index: int | None) -> str:
    """Return the rule counts as text, and whether the selected rule is misleading or redundant."""
    text = format_visible_count(visible_count, len(rule_index.rules), "rule")
    if rule_index.general_rule_indices is None:
        return text
    text += f", {np.count_nonzero(rule_index.general_rule_indices >= 0):,} redundant"
    if misleading_count := np.count_nonzero(rule_index.misleading_mask):
        text += f", {misleading_count:,} misleading (lift below 1)"
    if selected_index is None:
        return text
    if rule_index.misleading_mask[selected_index]:
        return f"{text}. Rule {selected_index + 1} misleads: press Explain."
    if (general_index := rule_index.general_rule_indices[selected_index]) >= 0:
        return f"{text}. Rule {selected_index + 1} restates rule {general_index + 1}."
    return text
