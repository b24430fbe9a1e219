"""Brute-force reference implementations that follow the definitions, and random data to run them on."""

import math
from itertools import combinations

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules.query import TieOrder


def make_random_data(seed, row_count=None, attribute_count=None, max_labels=3):
    """Return skewed nominal data with missing values, sparse columns, and some constant or copied columns."""
    rng = np.random.default_rng(seed)
    row_count = row_count or int(rng.choice([1, 5, 12, 40, 64, 65, 200, 700]))
    columns = []
    for index in range(attribute_count or rng.integers(2, 8)):
        label_count = int(rng.integers(1, max_labels + 1))
        codes = rng.choice(label_count, row_count, p=rng.dirichlet(np.ones(label_count)))
        codes[rng.random(row_count) < rng.choice([0, 0, 0.1, 0.6, 0.9])] = -1
        if columns and rng.random() < 0.25:
            codes = np.minimum(columns[-1].to_array(), label_count - 1)
        attribute = Attribute(f"a{index}", "nominal", tuple("xyzuvw"[:label_count]))
        if rng.random() < 0.4:
            columns.append(
                Column.from_sparse(
                    attribute, row_count, np.arange(row_count), codes, int(rng.integers(-1, 1))
                )
            )
        else:
            columns.append(Column.from_dense(attribute, codes))
    return Dataset("random", tuple(columns), row_count)


def make_basket_data(baskets):
    """Return a dataset with one row per basket, and one sparse attribute per item, labelled "t"."""
    rows_by_item = {}
    for row, basket in enumerate(baskets):
        for item in set(basket):
            rows_by_item.setdefault(item, []).append(row)
    columns = (
        Column.from_sparse(Attribute(str(item), "nominal", ("t",)), len(baskets), rows, np.zeros(len(rows)))
        for item, rows in sorted(rows_by_item.items())
    )
    return Dataset("baskets", tuple(columns), len(baskets))


def find_frequent_itemsets(items, min_count):
    """Return {itemset: support count} for all frequent itemsets, including the empty one."""
    rows_by_item = [frozenset(items.get_rows(item).tolist()) for item in range(len(items))]
    counts, level = {}, {(): frozenset(range(len(items.data)))}
    while level:
        counts |= {itemset: len(itemset_rows) for itemset, itemset_rows in level.items()}
        level = {
            (*itemset, item): common_rows
            for itemset, itemset_rows in level.items()
            for item in range(itemset[-1] + 1 if itemset else 0, len(items))
            if len(common_rows := itemset_rows & rows_by_item[item]) >= min_count
        }
    return counts


def select_itemsets_of_kind(counts, kind):
    """Return the sorted (itemset, count) pairs of the non-empty itemsets in `counts` that are of `kind`."""
    max_superset_counts = {}
    for itemset, count in counts.items():
        for subset in combinations(itemset, len(itemset) - 1) if itemset else ():
            max_superset_counts[subset] = max(count, max_superset_counts.get(subset, 0))
    is_of_kind = {
        "all": lambda itemset: True,
        "closed": lambda itemset: max_superset_counts.get(itemset, 0) < counts[itemset],
        "maximal": lambda itemset: itemset not in max_superset_counts,
        "non-derivable": lambda itemset: len(set(compute_count_bounds(counts, itemset))) == 2,
    }[kind]
    selected = [itemset for itemset in counts if itemset and is_of_kind(itemset)]
    return [
        (itemset, counts[itemset])
        for itemset in sorted(selected, key=lambda itemset: (len(itemset), itemset))
    ]


def list_subsets(itemset):
    """Return all subsets of `itemset` by ascending size, from the empty set to `itemset` itself."""
    return [subset for size in range(len(itemset) + 1) for subset in combinations(itemset, size)]


def compute_count_bounds(counts, itemset):
    """Return the inclusion-exclusion (lower, upper) bounds on the count of `itemset`, from its subsets."""
    low, high = 0, math.inf
    for base in list_subsets(itemset):
        intermediate_subsets = [
            subset for subset in list_subsets(itemset) if set(base) <= set(subset) and subset != itemset
        ]
        total = sum(
            (-1) ** (len(itemset) - len(subset) + 1) * counts[subset] for subset in intermediate_subsets
        )
        low, high = (low, min(high, total)) if (len(itemset) - len(base)) % 2 else (max(low, total), high)
    return low, high


def find_accepted_rules(items, min_count, query):
    """Return every rule that `query` accepts, best first, in the form of `convert_rules_to_tuples`."""
    counts, row_count, ranked = find_frequent_itemsets(items, min_count), len(items.data), []
    for itemset, support_count in counts.items():
        for premise in list_subsets(itemset)[1:-1]:
            consequent = tuple(item for item in itemset if item not in premise)
            premise_count, consequent_count = counts[premise], counts[consequent]
            rule_counts = premise_count, consequent_count, support_count
            value = _compute_metric(query.metric, row_count, *rule_counts)
            has_lift = support_count * row_count / (premise_count * consequent_count) >= (query.min_lift or 0)
            if has_lift and _is_accepted(
                query, premise, consequent, value, _compute_p_value(row_count, *rule_counts), support_count
            ):
                sort_key = _get_sort_key(query, itemset, consequent, value, support_count)
                ranked.append((sort_key, (premise, consequent, *rule_counts)))
    return [rule for _, rule in sorted(ranked)]


def convert_rules_to_tuples(rules):
    """Return (premise, consequent, premise_count, consequent_count, support_count) for each of `rules`."""
    columns = zip(
        rules.premise_counts.tolist(),
        rules.consequent_counts.tolist(),
        rules.support_counts.tolist(),
        strict=True,
    )
    return [(rules.premises[i], rules.consequents[i], *counts) for i, counts in enumerate(columns)]


def _compute_metric(metric, row_count, premise_count, consequent_count, support_count):
    confidence, consequent_support = support_count / premise_count, consequent_count / row_count
    lift = confidence / consequent_support
    leverage = support_count / row_count - (premise_count / row_count) * consequent_support
    conviction = (premise_count * (row_count - consequent_count) / row_count) / (
        premise_count - support_count + 1
    )
    return (confidence, lift, leverage, conviction)[metric]


def _compute_p_value(row_count, premise_count, consequent_count, support_count):
    margin_product = (
        premise_count * consequent_count * (row_count - premise_count) * (row_count - consequent_count)
    )
    if not margin_product:
        return 1
    chi_squared = (
        row_count * (row_count * support_count - premise_count * consequent_count) ** 2 / margin_product
    )
    return math.erfc(math.sqrt(chi_squared / 2))


def _is_accepted(query, premise, consequent, value, p_value, support_count):
    mentioned = [item in premise + consequent for item in query.mentions]
    return (
        value >= query.min_metric
        and (query.metric_upper_bound is None or value < query.metric_upper_bound)
        and (query.max_count is None or support_count <= query.max_count)
        and (query.significance is None or p_value <= query.significance)
        and len(premise + consequent) <= (query.max_size or math.inf)
        and len(consequent) <= (query.max_consequent_size or math.inf)
        and set(query.excluded_from_premise).isdisjoint(premise)
        and set(query.excluded_from_consequent).isdisjoint(consequent)
        and set(query.premise) <= set(premise)
        and set(query.consequent) <= set(consequent)
        and not (query.is_exact_consequent and query.consequent and set(consequent) != set(query.consequent))
        and (not query.class_items or (len(consequent) == 1 and consequent[0] in query.class_items))
        and (not mentioned or (any if query.matches_any_mention else all)(mentioned))
    )


def _get_sort_key(query, itemset, consequent, value, support_count):
    premise_mask = sum(1 << index for index, item in enumerate(itemset) if item not in consequent)
    by_consequent = (
        query.tie_order is TieOrder.BY_COUNT
        and query.metric == Metric.CONFIDENCE
        and query.significance is None
    )
    return (
        -value,
        0 if query.tie_order is TieOrder.BY_ITEMSET else -support_count,
        len(itemset),
        (itemset[0], itemset[-1], *itemset) if query.tie_order is TieOrder.BY_COUNT_AND_CLASS else itemset,
        (len(consequent), consequent) if by_consequent else premise_mask,
    )
