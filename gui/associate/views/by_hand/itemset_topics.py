"""The topics about one itemset of the user's choice."""

from typing import override

from PySide6.QtWidgets import QLineEdit, QWidget

from assoclab.core.analysis.rule_selection import Itemset, RuleSelection
from assoclab.core.associators.base import ItemsetModel, RuleModel
from assoclab.core.explain.pages.closure import build_closure_page
from assoclab.core.explain.pages.generalized import VennFigure, build_generalized_page
from assoclab.core.explain.pages.itemset import build_itemset_page
from assoclab.core.explain.pages.itemset_rules import build_itemset_rules_page
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.thresholds import format_percentage, parse_fraction, recover_fraction
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.rule_field import GeneralizedItemsetField, RuleField
from assoclab.gui.associate.views.by_hand.topic import NO_ITEMS_MESSAGE, Topic, TopicGroup, make_message_page
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_row
lazy from assoclab.gui.associate.views.by_hand.set_charts import VennChart


class ItemsetFieldTopic(Topic):
    """A topic with a field for an itemset, which starts with the items of the selected rule."""

    group = TopicGroup.SUMMARIES
    model_type = ItemsetModel
    control_stretch = 2

    def create_field(self) -> RuleField:
        return RuleField("The itemset", two_sided=False)

    def make_itemset_page_builder(self, model: ItemsetModel, itemset: Itemset) -> PageBuilder:
        """Return the builder for `itemset`, which is not empty."""
        raise NotImplementedError

    @override
    def create_controls(self) -> None:
        self.field = self.create_field()
        self.field.changed.connect(self.changed)
        self.control_row = make_row(self.field, grow=self.field)
        self.setLayout(self.control_row)

    @override
    def clear_state(self) -> None:
        self.field.set_rule(None)

    @override
    def reset_controls(self) -> None:
        items, rule = self.itemset_model.items, self.rule_bar.field.rule
        rule = rule and rule.map_to_items(items)
        self.field.set_rule(RuleSelection(items, (), rule.itemset if rule else ()))

    @override
    def make_page_builder(self) -> PageBuilder:
        if itemset := self.field.rule and self.field.rule.itemset:
            return self.make_itemset_page_builder(self.itemset_model, itemset)
        return make_message_page(NO_ITEMS_MESSAGE)


class ItemsetTopic(ItemsetFieldTopic):
    title = "One itemset"
    question = "Is it closed, maximal or derivable?"

    @override
    def make_itemset_page_builder(self, model: ItemsetModel, itemset: Itemset) -> PageBuilder:
        return lambda start, progress: build_itemset_page(model, itemset, start, progress)


class ClosureTopic(ItemsetFieldTopic):
    title = "Closure"
    question = "What are t(X) and i(t(X))?"

    @override
    def make_itemset_page_builder(self, model: ItemsetModel, itemset: Itemset) -> PageBuilder:
        step_index = self.step_index
        return lambda start, progress: build_closure_page(model.items, itemset, step_index)


class ItemsetRulesTopic(ItemsetFieldTopic):
    title = "Rules of an itemset"
    question = "Which of its rules pass?"
    group = TopicGroup.RULES

    @override
    def create_controls(self) -> None:
        super().create_controls()
        self.confidence_edit = QLineEdit(maxLength=24)
        self.confidence_edit.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 10))
        set_accessible_text(self.confidence_edit, "Minimum confidence", "Such as 70%, 0.7 or 2/3.")
        self.confidence_edit.textEdited.connect(self.changed)
        self.control_row.addWidget(PlainLabel("Confidence"))
        self.control_row.addWidget(self.confidence_edit)

    @override
    def reset_controls(self) -> None:
        super().reset_controls()
        model, confidence = self.selection.get_model(RuleModel), Metric.CONFIDENCE.default_minimum
        if model and model.query.metric is Metric.CONFIDENCE:
            confidence = max(0.0, model.query.min_metric)
        self.confidence_edit.setText(format_percentage(recover_fraction(confidence)))

    @override
    def make_itemset_page_builder(self, model: ItemsetModel, itemset: Itemset) -> PageBuilder:
        confidence, step_index = _parse_confidence(self.confidence_edit.text()), self.step_index
        theme.set_role(self.confidence_edit, "invalid" if confidence is None else "")
        if confidence is None:
            return make_message_page("The confidence must be from 0 to 1, such as 70%, 0.7 or 2/3.")
        if len(itemset) < 2:
            return make_message_page("A rule needs at least two items. Choose more in the field above.")
        return lambda start, progress: build_itemset_rules_page(
            model, itemset, confidence, step_index, start, progress
        )


class GeneralizedItemsetTopic(ItemsetFieldTopic):
    title = "Generalized itemset"
    question = "How many rows have some items, but not others?"
    control_stretch = 1
    chart: VennChart | None = None

    @override
    def create_field(self) -> RuleField:
        return GeneralizedItemsetField("The generalized itemset", two_sided=True)

    @override
    def reset_controls(self) -> None:
        """Start with the rows that break the selected rule: its premise, and not its consequent."""
        items, rule = self.itemset_model.items, self.rule_bar.field.rule
        rule = (rule and rule.map_to_items(items)) or RuleSelection(items, ())
        self.field.set_rule(RuleSelection(items, rule.consequent[:1], rule.premise))

    @override
    def make_itemset_page_builder(self, model: ItemsetModel, itemset: Itemset) -> PageBuilder:
        assert self.field.rule
        negated_items, required_items = self.field.rule.premise, self.field.rule.consequent
        step_index = self.step_index
        return lambda start, progress: build_generalized_page(
            model.items, required_items, negated_items, step_index, progress
        )

    @override
    def show_figure(self, chart_data: object) -> QWidget | None:
        if not isinstance(chart_data, VennFigure):
            return None
        self.chart = self.chart or VennChart()
        description = f"A Venn diagram of {', '.join(chart_data.names)}, with the rows in each region."
        self.chart.show_sets(chart_data, chart_data.title, description)
        return self.chart


def _parse_confidence(text: str) -> float | None:
    """Return the value of `text`, or None unless it is a number from 0 to 1."""
    try:
        confidence = parse_fraction(text)
    except ValueError:
        return None
    return float(confidence) if confidence <= 1 else None
