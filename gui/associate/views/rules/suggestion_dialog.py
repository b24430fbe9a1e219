"""The dialog that lists what the rules suggest for a basket."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QDialog, QWidget

from assoclab.core.analysis.filtering import RuleFilter, RuleIndex
from assoclab.core.analysis.recommendation import Suggestions, suggest_items
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.rules.columns import make_quantity_column
from assoclab.gui.associate.views.shared.item_column import make_item_column
from assoclab.gui.associate.views.shared.item_picker import CONSEQUENT, PREMISE, ItemPicker, ItemSearchEdit
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row, resize_within_screen
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable

_PICKER_WIDTH_CHARACTERS = 50


def open_suggestion_dialog(parent: QWidget, selection: ResultSelectionModel) -> None:
    """Open the dialog for the visible rules. The basket starts as the selected rule's premise."""
    rule_index, selected_index = selection.rule_index, selection.selected_index
    assert rule_index
    basket = () if selected_index is None else rule_index.rules.premises[selected_index]
    # A folded pair is one row of the table, but suggests in both directions.
    rule_filter = replace(selection.combined_filter, fold_mirrors=False)
    open_dialog(SuggestionDialog(parent, rule_index, rule_filter, basket))


class SuggestionDialog(QDialog):
    def __init__(
        self, parent: QWidget, rule_index: RuleIndex, rule_filter: RuleFilter, basket: tuple[int, ...]
    ) -> None:
        """Only the rules that match `rule_filter` are used. The items of `basket` are checked at first."""
        super().__init__(parent.window())
        self.setWindowTitle("Suggest items for a basket")
        self._rule_index, self._rule_filter = rule_index, rule_filter
        self._runner = JobRunner(self)
        self.picker = ItemPicker(rule_index.rules.items, (), basket, ("", "In basket"))
        self.picker.hideColumn(PREMISE)
        self.search_edit = ItemSearchEdit(self.picker)
        self.basket_label = ElidedLabel(role="heading")
        self.table = ArrayTable("Suggested items")
        self.copy_button = make_button("Copy", self.table.copy_rows, tooltip="Copy the suggestions")
        source_text = "all rules" if rule_filter == RuleFilter() else "the rules that pass the filters"
        note = ElidedLabel(f"From {source_text}, except those with lift below 1.", role="muted")
        picker_panel = make_panel(make_column(self.search_edit, self.picker, grow=self.picker))
        picker_panel.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * _PICKER_WIDTH_CHARACTERS))
        suggestion_column = make_column(self.basket_label, self.table, grow=self.table)
        body = make_row(picker_panel, suggestion_column, grow=suggestion_column)
        clear_button = make_button("Empty the basket", self.picker.clear_items)
        footer = make_row(clear_button, note, self.copy_button, make_button("Close", self.reject), grow=note)
        self.setLayout(make_column(body, footer, grow=body, margin=theme.MARGIN))
        resize_within_screen(self, 1100, 560)
        self.picker.changed.connect(self._start_search)
        self._start_search()

    def _start_search(self) -> None:
        rule_index, rule_filter = self._rule_index, self._rule_filter
        rules, basket = rule_index.rules, self.picker.get_checked_items(CONSEQUENT)

        def find_suggestions(progress: Progress) -> Suggestions:
            return suggest_items(
                rules, basket, progress, rule_index.select_rules(rule_filter, None, progress)
            )

        self.basket_label.setText(f"Basket: {rules.items.format_itemset(basket) or 'empty'}")
        self.table.set_placeholder_text(
            "No rule suggests another item for this basket." if basket else "Tick the items in the basket."
        )
        self._runner.start_job(find_suggestions, self._show_suggestions)

    def _show_suggestions(self, suggestions: Suggestions) -> None:
        best_rules = suggestions.rules.take(suggestions.rule_indices)
        items = best_rules.items
        rule_columns = [
            make_item_column("Because of", "", items, best_rules.premises),
            *(make_quantity_column(best_rules, key) for key in ("confidence", "lift", "count")),
        ]
        columns = [
            ArrayColumn(
                "Suggested item",
                lambda index: items.get_display_name(int(suggestions.items[index])),
                is_expanding=True,
            ),
            *(replace(column, sort_key="") for column in rule_columns),
            ArrayColumn(
                "Rule no.",
                lambda index: str(suggestions.rule_indices[index] + 1),
                True,
                "The most confident rule that suggests the item. The figures are this rule's.",
            ),
        ]
        self.table.show_rows(columns, np.arange(len(suggestions)))
        self.copy_button.setEnabled(len(suggestions) > 0)
