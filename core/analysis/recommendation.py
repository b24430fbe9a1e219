"""The items that a list of rules suggests for a basket.

Reference: Sarwar, Karypis, Konstan and Riedl (2000), "Analysis of Recommendation Algorithms for E-Commerce".
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, override

import numpy as np

from assoclab.core.analysis.filtering import find_misleading_rules
from assoclab.core.array_types import Int64Array
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress


@dataclass(frozen=True, eq=False, repr=False)
class Suggestions:
    """Suggested items, the best first. Every array has one element for each."""

    rules: Rules
    """All rules that were searched."""
    items: Int64Array
    """Indices into `rules.items`."""
    rule_indices: Int64Array
    """The best rule that suggests the item."""
    rule_counts: Int64Array
    """The number of rules that suggest the item."""

    def __len__(self) -> int:
        return len(self.items)

    @override
    def __repr__(self) -> str:
        return f"<{len(self)} suggestions>"

    def to_dict(self) -> dict[str, Any]:
        """Return each item with the figures of its best rule, as named columns."""
        best_rules = self.rules.take(self.rule_indices).to_dict()
        return {
            "item": [self.rules.items.get_name(item) for item in self.items.tolist()],
            **{key: best_rules[key] for key in ("confidence", "lift", "count", "premise")},
            "rule_count": self.rule_counts,
        }


def suggest_items(
    rules: Rules,
    basket: Iterable[int | str],
    progress: Progress | None = None,
    rule_indices: Int64Array | None = None,
) -> Suggestions:
    """Return the consequent items of the rules whose whole premise is in `basket` (item names or indices).

    They are ranked by their best rule's confidence, then its lift, then its support. A rule with lift below 1
    suggests nothing, and no item is suggested for an attribute that the basket has a value of.
    `rule_indices` restricts the search to those rules.
    """
    items = rules.items
    is_in_basket = np.zeros(len(items), bool)
    is_in_basket[list(items.get_indices(basket))] = True
    applies = rules.premises.count_marked(~is_in_basket) == 0
    indices = (
        np.flatnonzero(applies) if rule_indices is None else np.sort(rule_indices[applies[rule_indices]])
    )
    (progress or Progress()).raise_if_cancelled()
    applicable = rules.take(indices)
    counts = applicable.support_counts
    lifts = applicable.compute_metric(Metric.LIFT)
    order = np.lexsort((-counts, -lifts, -applicable.compute_metric(Metric.CONFIDENCE)))
    is_useful = (counts > 0) & ~find_misleading_rules(applicable)
    ranked_indices = indices[order[is_useful[order]]]
    consequents = rules.consequents.take(ranked_indices)
    is_new = ~np.isin(items.attributes, items.attributes[is_in_basket])[consequents.flat]
    suggested, first_offsets, rule_counts = np.unique(
        consequents.flat[is_new], return_index=True, return_counts=True
    )
    order = first_offsets.argsort()
    best_indices = ranked_indices.repeat(consequents.sizes)[is_new][first_offsets]
    return Suggestions(rules, suggested[order].astype(np.int64), best_indices[order], rule_counts[order])
