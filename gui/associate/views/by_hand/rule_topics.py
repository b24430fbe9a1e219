"""The topics that explain rules and itemsets, whether or not the run lists them."""

from typing import override

from assoclab.core.analysis.redundancy import find_redundant_rules
from assoclab.core.array_types import Int64Array
from assoclab.core.explain.document import Document
from assoclab.core.explain.pages.near_misses import MissReason, build_near_misses_page, list_miss_reasons
from assoclab.core.explain.pages.redundancy import build_redundancy_page
from assoclab.core.explain.pages.rule import build_rule_page
from assoclab.core.explain.pages.why_not import build_why_not_page
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.by_hand.topic import (
    NO_ITEMS_MESSAGE,
    NO_RULE_MESSAGE,
    CycleTopic,
    Topic,
    make_message_page,
)
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.layouts import make_row


class RuleTopic(Topic):
    title = "One rule"
    question = "What does this rule say, and how good is it?"
    uses_rule_bar = True

    @override
    def make_page_builder(self) -> PageBuilder:
        rule = self.rule_bar.rule
        return (
            (lambda start, progress: build_rule_page(rule))
            if rule.is_rule
            else make_message_page(NO_RULE_MESSAGE)
        )


class WhyNotTopic(CycleTopic):
    title = "Why not listed?"
    question = "Why is it not listed? Choose any rule, or tick one side for an itemset."
    uses_rule_bar = True

    @override
    def make_page_builder(self) -> PageBuilder:
        model, rule = self.model, self.rule_bar.rule
        if not rule.itemset:
            return make_message_page(NO_ITEMS_MESSAGE)
        return lambda start, progress: build_why_not_page(model, rule)


class NearMissesTopic(CycleTopic):
    title = "Near misses"
    question = "Which rules just missed?"

    @override
    def create_controls(self) -> None:
        self.miss_type_box = self.create_combo_box("How they missed")
        self.setLayout(make_row(self.miss_type_box))

    @override
    def reset_controls(self) -> None:
        self.miss_type_box.clear()
        self.miss_type_box.addItems([miss_type.value for miss_type in list_miss_reasons(self.model)])

    @override
    def make_page_builder(self) -> PageBuilder:
        model, miss_type = self.model, MissReason(self.miss_type_box.currentText())
        return lambda start, progress: build_near_misses_page(model, miss_type, start, progress)


class RedundantRulesTopic(Topic):
    title = "Redundant rules"
    question = "Which rules only restate another?"
    uses_rule_list = True

    @override
    def clear_state(self) -> None:
        self._redundancy_cache: dict[Rules, Int64Array] = {}

    @override
    def make_page_builder(self) -> PageBuilder:
        rules, cache = self.selection.rules, self._redundancy_cache
        assert rules is not None

        def build_page(start: int, progress: Progress) -> Document:
            if rules not in cache:
                cache[rules] = find_redundant_rules(rules, progress)
            return build_redundancy_page(rules, cache[rules], start)

        return build_page
