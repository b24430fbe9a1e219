"""Which rules are statistically significant, once the search that found them is allowed for.

A search reports the rules that look best, so a correction over those alone lets chance rules pass. The family
here is every rule that the items could form. Half of the error rate goes to the rules of 2 items, a quarter
to those of 3, and so on. A rule that is not in the list counts as having a p-value of 1.

References:
    Holm (1979), "A Simple Sequentially Rejective Multiple Test Procedure", section 3.
    Benjamini and Hochberg (1995), "Controlling the False Discovery Rate".
    Genovese, Roeder and Wasserman (2006), "False Discovery Control with p-Value Weighting".
    Webb (2008), "Layered Critical Values".
"""

import math
from collections import Counter
from typing import Literal

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray
from assoclab.core.errors import OptionError
from assoclab.core.fisher import compute_log_fisher_p
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

Correction = Literal["holm", "bh"]

CORRECTION_TITLES: dict[Correction, str] = {"holm": "Holm", "bh": "Benjamini-Hochberg"}
DEFAULT_ALPHA = 0.05


def find_significant_rules(
    rules: Rules,
    correction: Correction = "holm",
    alpha: float = DEFAULT_ALPHA,
    log_p_values: FloatArray | None = None,
) -> BoolArray:
    """Return, for each of `rules`, whether Fisher's exact test rejects independence after `correction`.

    `alpha` bounds the family-wise error rate for "holm", and the false discovery rate for "bh".
    `log_p_values` is `compute_log_p_values(rules)`, if the caller has it already.
    """
    if correction not in CORRECTION_TITLES:
        raise OptionError(f"correction must be 'holm' or 'bh', not {correction!r}.")
    if not 0 < alpha < 1:
        raise OptionError(f"alpha must be above 0 and below 1, not {alpha}.")
    if log_p_values is None:
        log_p_values = compute_log_p_values(rules, Progress())
    sizes = rules.premises.sizes + rules.consequents.sizes
    log_weights = _compute_log_weights(rules.items, int(sizes.max(initial=2)))[sizes]
    # ln(p / (weight × alpha)). Bonferroni's correction would pass the rules for which it is at most 0.
    scores = log_p_values - log_weights - math.log(alpha)
    order = scores.argsort()
    if correction == "holm":
        weights = np.exp(log_weights[order])
        remaining_weights = np.maximum(1 - (weights.cumsum() - weights), weights)
        passes = np.logical_and.accumulate(scores[order] <= -np.log(remaining_weights))
    else:
        passes = scores[order] <= np.log(np.arange(1, len(order) + 1))
    return scores <= scores[order[passes]].max(initial=-math.inf)


def compute_log_p_values(rules: Rules, progress: Progress) -> FloatArray:
    """Return the natural logarithm of `fisher_p` for each of `rules`."""
    return compute_log_fisher_p(
        rules.row_count, rules.premise_counts, rules.consequent_counts, rules.support_counts, progress
    )


def count_possible_rules(items: Items, max_size: int) -> list[int]:
    """Return the number of rules of each size from 0 to `max_size` that the occurring `items` can form.

    A rule has at most one item of each attribute, and at least one item on each side.
    """
    itemset_counts = [1] + [0] * max_size
    for label_count, attribute_count in Counter(_count_occurring_labels(items)).items():
        choices = [math.comb(attribute_count, size) * label_count**size for size in range(max_size + 1)]
        itemset_counts = [
            sum(choices[taken] * itemset_counts[size - taken] for taken in range(size + 1))
            for size in range(max_size + 1)
        ]
    return [count * max(2**size - 2, 0) for size, count in enumerate(itemset_counts)]


def _count_occurring_labels(items: Items) -> list[int]:
    """Return how many of its `items` occur in the data, for each attribute that has any."""
    return np.unique_counts(items.attributes[items.counts > 0]).counts.tolist()


def _compute_log_weights(items: Items, max_size: int) -> FloatArray:
    """Return, by size up to `max_size`, the logarithm of one rule's part of the error rate.

    The largest possible size gets as much as the size before it, so that the family's weights sum to 1.
    """
    max_exponent = max(len(_count_occurring_labels(items)) - 2, 0)
    return np.array(
        [
            -min(size - 1, max_exponent) * math.log(2) - math.log(max(rule_count, 1))
            for size, rule_count in enumerate(count_possible_rules(items, max_size))
        ]
    )
