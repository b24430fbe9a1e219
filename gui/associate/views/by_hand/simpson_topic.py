"""The Simpson's paradox topic: for one rule, for the Rules view's visible rules, or for pairs of items."""

from typing import override

import numpy as np
from PySide6.QtWidgets import QComboBox, QWidget

from assoclab.core.analysis.simpson import (
    RuleReversals,
    StratifiedTable,
    find_reversals,
    mine_item_pairs,
    rank_attributes,
)
from assoclab.core.explain.document import Document
from assoclab.core.explain.pages.reversals import build_item_pairs_page, build_reversals_page
from assoclab.core.explain.pages.simpson import (
    ITEM_PAIRS_ACTION,
    ItemPairsLink,
    StratificationLink,
    build_stratification_page,
)
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.by_hand.topic import NO_RULE_MESSAGE, Topic, make_message_page
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.widgets.layouts import make_row
lazy from assoclab.gui.associate.views.by_hand.group_chart import GroupChart

_STRONGEST_REVERSAL_CHOICE = "By the strongest reversal"
_SCOPES = _THIS_RULE, _VISIBLE_RULES, _ITEM_PAIRS = "This rule", "All shown rules", "Pairs of items"


class SimpsonTopic(Topic):
    title = "Simpson's paradox"
    question = "Does the rule still hold within groups?"

    @override
    def create_controls(self) -> None:
        self.chart: GroupChart | None = None
        self.scope_box = self.create_combo_box("Rules to check")
        self.group_by_box = self.create_combo_box("Group by")
        self.scope_box.addItems(_SCOPES)
        # Sizing to the contents measures every name, which is slow with thousands of attributes.
        self.group_by_box.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.group_by_box.setMinimumContentsLength(18)
        self.setLayout(make_row(self.scope_box, self.group_by_box))

    @property
    @override
    def uses_rule_bar(self) -> bool:
        return self.scope_box.currentText() == _THIS_RULE

    @property
    @override
    def uses_rule_list(self) -> bool:
        return self.scope_box.currentText() == _VISIBLE_RULES

    @override
    def clear_state(self) -> None:
        self._reversal_cache: dict[str, RuleReversals] = {}
        if self.chart:
            self.chart.show_table(None)

    @override
    def reset_controls(self) -> None:
        attributes = self.model.rules.items.data.attributes
        self.group_by_box.clear()
        self.group_by_box.addItems(
            [
                _STRONGEST_REVERSAL_CHOICE,
                *(f"By {truncate_text(attribute.name, 30)}" for attribute in attributes),
            ]
        )

    @override
    def accepts_link(self, target: object) -> bool:
        return isinstance(target, StratificationLink | ItemPairsLink)

    @override
    def open_link(self, target: object) -> None:
        if isinstance(target, StratificationLink):
            self.scope_box.setCurrentText(_THIS_RULE)
            self.group_by_box.setCurrentIndex(target.attribute_index + 1)
            self.rule_bar.set_rule(target.selection)
        else:
            self.scope_box.setCurrentText(_ITEM_PAIRS)

    @override
    def show_figure(self, chart_data: object) -> QWidget | None:
        if not isinstance(chart_data, StratifiedTable):
            return None
        self.chart = self.chart or GroupChart()
        self.chart.show_table(chart_data)
        return self.chart

    @override
    def make_page_builder(self) -> PageBuilder:
        self.group_by_box.setVisible(self.uses_rule_bar)
        if self.uses_rule_bar:
            return self._make_rule_page_builder()
        return self._make_rule_list_page_builder() if self.uses_rule_list else self._make_pairs_page_builder()

    def _make_rule_page_builder(self) -> PageBuilder:
        rule, selected_attribute = self.rule_bar.rule, self.group_by_box.currentIndex() - 1
        if not rule.is_rule:
            return make_message_page(NO_RULE_MESSAGE, ITEM_PAIRS_ACTION)
        rule_attributes = rule.items.attributes[list(rule.itemset)]
        if selected_attribute in rule_attributes:
            return make_message_page("That attribute is part of the rule. Group by another one.")
        other_attributes = np.setdiff1d(np.arange(len(rule.items.data.columns)), rule_attributes)
        if not len(other_attributes):
            return make_message_page(
                "The rule uses every attribute, so there is none left to group the rows by.",
                ITEM_PAIRS_ACTION,
            )

        def build_page(start: int, progress: Progress) -> Document:
            ranking = rank_attributes(rule, progress)
            attribute = selected_attribute
            if attribute < 0:
                # Group by the attribute with the strongest reversal or, if none has one, the first.
                reversing_attributes = ranking.attribute_indices
                attribute = int((reversing_attributes if len(reversing_attributes) else other_attributes)[0])
            return build_stratification_page(StratifiedTable.from_selection(rule, attribute), ranking, start)

        return build_page

    def _make_rule_list_page_builder(self) -> PageBuilder:
        rules = self.selection.rules
        visible_indices = self.selection.visible_indices
        cache = self._reversal_cache
        assert rules is not None

        def build_page(start: int, progress: Progress) -> Document:
            if _VISIBLE_RULES not in cache or cache[_VISIBLE_RULES].rule_indices is not visible_indices:
                cache[_VISIBLE_RULES] = find_reversals(rules, progress, visible_indices)
            return build_reversals_page(cache[_VISIBLE_RULES], start)

        return build_page

    def _make_pairs_page_builder(self) -> PageBuilder:
        items, cache = self.model.rules.items, self._reversal_cache

        def build_page(start: int, progress: Progress) -> Document:
            if _ITEM_PAIRS not in cache:
                cache[_ITEM_PAIRS] = find_reversals(mine_item_pairs(items, progress), progress)
            return build_item_pairs_page(cache[_ITEM_PAIRS], start)

        return build_page
