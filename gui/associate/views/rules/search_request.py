"""A request for the best rules that contain given items. The run's options do not affect it."""

import math
from dataclasses import dataclass

from assoclab.core.analysis.measures import METRIC_MEASURES
from assoclab.core.associators.base import RuleModel
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
from assoclab.gui.widgets.labels import truncate_text

_MIN_COUNT_FRACTION = 0.1


@dataclass(frozen=True)
class RuleSearchRequest:
    premise: tuple[int, ...] = ()
    consequent: tuple[int, ...] = ()
    whole_consequent: bool = True
    """Whether a rule's consequent must equal `consequent`, and not merely contain it."""
    limit: int = 20
    metric: Metric = Metric.CONFIDENCE
    min_count: int = 1

    def find_rules(self, model: RuleModel, progress: Progress) -> Rules:
        """Search the data of `model`, and return the best `limit` rules that meet this request."""
        query = RuleQuery(
            self.metric,
            -math.inf,
            self.limit,
            premise=self.premise,
            consequent=self.consequent,
            is_exact_consequent=self.whole_consequent,
        )
        return model.search_rules(query, self.min_count, progress)

    def format_constraints(self, items: Items) -> str:
        """Return the constraints as a phrase that follows the word "rules": "with ... in the premise"."""
        premise_text, consequent_text = (
            truncate_text(items.format_itemset(side), 120) for side in (self.premise, self.consequent)
        )
        clauses = [f"{premise_text} in the premise"] if premise_text else []
        if consequent_text:
            clauses.append(
                f"the consequent {consequent_text}"
                if self.whole_consequent
                else f"{consequent_text} in the consequent"
            )
        return f"with {' and '.join(clauses)}, in at least {format_count(self.min_count, 'row')}"

    @property
    def metric_title(self) -> str:
        return METRIC_MEASURES[self.metric].title


def suggest_min_count(model: RuleModel, matching_row_count: int) -> int:
    """Return the default minimum count for a search for items that occur in `matching_row_count` rows.

    It is the run's lower bound, reduced for rare items, about which that bound would leave few rules.
    """
    scaled_count = max(2, math.ceil(matching_row_count * _MIN_COUNT_FRACTION))
    return max(1, min(model.lower_bound_count, scaled_count, matching_row_count))
