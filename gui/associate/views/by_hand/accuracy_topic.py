"""The topic that works out PredictiveApriori's expected accuracy."""

from typing import override

from assoclab.core.associators.predictive_apriori import PredictiveModel
from assoclab.core.explain.pages.accuracy import build_accuracy_page
from assoclab.gui.associate.views.by_hand.topic import NO_RULE_MESSAGE, Topic, make_message_page
from assoclab.gui.associate.views.shared.document_view import PageBuilder


class AccuracyTopic(Topic):
    title = "Expected accuracy"
    question = "How accurate should this rule be on new rows?"
    model_type = PredictiveModel
    uses_rule_bar = True

    @override
    def make_page_builder(self) -> PageBuilder:
        model, rule = self.selection.get_model(PredictiveModel), self.rule_bar.rule
        assert model
        if not rule.is_rule:
            return make_message_page(NO_RULE_MESSAGE)
        return lambda start, progress: build_accuracy_page(model, rule, progress)
