"""Checks the results that a project file describes. Kernels do not check bounds, so a bad index would crash.

A model that is made of the classes below needs nothing here. One with its own index arrays adds a function.
"""

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import ItemsetModel, RuleModel
from assoclab.core.associators.hotspot import HotSpotModel
from assoclab.core.associators.predictive_apriori import PredictiveModel
from assoclab.core.associators.sequential_patterns import SequenceModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.associators.tertius import TertiusModel
from assoclab.core.data.column import MISSING
from assoclab.core.data.dataset import Dataset
from assoclab.core.formats.archive.datasets import (
    DATASET_VALIDATORS,
    are_ascending,
    are_valid_offsets,
    have_length,
    is_in_range,
)
from assoclab.core.formats.archive.tables import InvalidContentError, Validators, require
from assoclab.core.mining.clauses.literals import Literals
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.mining.predictive.accuracy import BIN_COUNT
from assoclab.core.mining.segments.splits import Operator
from assoclab.core.mining.sequences.database import SequentialPatterns

_UNKNOWN_ITEM = "a result has an item that its data lacks"
_WRONG_LENGTH = "the arrays of a result differ in length"
_WRONG_COUNT = "a result has an impossible count"
# `ItemLists.ids` size a table, and index the itemsets from which the lists were taken.
_MAX_LIST_ID = 2**26


def _validate_labels(data: Dataset, attributes: Int64Array, labels: Int64Array, min_label: int = 0) -> None:
    """Require each of `labels` to be `min_label` or more, and a label of its entry in `attributes`."""
    require(have_length(len(attributes), attributes, labels), _WRONG_LENGTH)
    require(is_in_range(attributes, 0, len(data.columns)), _UNKNOWN_ITEM)
    label_counts = np.array([len(attribute.labels) for attribute in data.attributes], np.int64)
    require(((labels >= min_label) & (labels < label_counts[attributes])).all(), _UNKNOWN_ITEM)


def _validate_items(items: Items) -> None:
    _validate_labels(items.data, items.attributes, items.labels)
    # The search sizes its arrays by `counts`, so they must be exact.
    used_items = items.drop_unused_columns()
    all_items = Items.from_dataset(used_items.data)
    indices = all_items.attributes.searchsorted(used_items.attributes) + items.labels
    require(np.array_equal(all_items.counts[indices], items.counts), _WRONG_COUNT)
    require(np.bincount(indices).max(initial=0) <= 1, "a result has an item twice")


def _validate_item_lists(lists: ItemLists) -> None:
    require(are_valid_offsets(lists.starts, lists.flat), _WRONG_LENGTH)
    require(have_length(len(lists), lists.ids), _WRONG_LENGTH)
    require(lists.ids is None or is_in_range(lists.ids, 0, _MAX_LIST_ID), _UNKNOWN_ITEM)


def _validate_members(lists: ItemLists, list_count: int, item_count: int) -> None:
    require(len(lists) == list_count, _WRONG_LENGTH)
    require(is_in_range(lists.flat, 0, item_count), _UNKNOWN_ITEM)


def _validate_sets(lists: ItemLists, list_count: int, items: Items) -> None:
    """Require `list_count` lists of `items`, each strictly ascending."""
    _validate_members(lists, list_count, len(items))
    require(are_ascending(lists.starts, lists.flat), "an itemset is out of order")


def _validate_counts(length: int, data: Dataset, *counts: Int64Array) -> None:
    require(have_length(length, *counts), _WRONG_LENGTH)
    require(all(is_in_range(array, 0, len(data) + 1) for array in counts), _WRONG_COUNT)


def _validate_itemsets(itemsets: Itemsets) -> None:
    _validate_sets(itemsets.members, len(itemsets), itemsets.items)
    _validate_counts(len(itemsets), itemsets.items.data, itemsets.counts)


def _validate_rules(rules: Rules) -> None:
    for side in (rules.premises, rules.consequents):
        _validate_sets(side, len(rules), rules.items)
    counts = rules.premise_counts, rules.consequent_counts, rules.support_counts
    _validate_counts(len(rules), rules.items.data, *counts)
    require(have_length(len(rules), rules.accuracies), _WRONG_LENGTH)


def _validate_rule_model(model: RuleModel) -> None:
    query, item_count = model.query, len(model.rules.items)
    required_items = *query.premise, *query.consequent, *query.mentions
    excluded_items = *query.excluded_from_premise, *query.excluded_from_consequent
    require(all(0 <= item < item_count for item in (*required_items, *excluded_items)), _UNKNOWN_ITEM)
    first_class_item = item_count - len(query.class_items)
    require(
        first_class_item >= 0 and query.class_items == tuple(range(first_class_item, item_count)),
        _UNKNOWN_ITEM,
    )
    require(model.lower_bound_count >= 0 and query.limit >= 0, _WRONG_COUNT)


def _validate_itemset_model(model: ItemsetModel) -> None:
    require(
        model.class_index is None or 0 <= model.class_index < len(model.items.data.columns), _UNKNOWN_ITEM
    )
    require(model.min_count >= 0 and (model.max_size or 0) >= 0, _WRONG_COUNT)


def _validate_cycle_model(model: CycleModel) -> None:
    # The views pass the items of a rule or a listed itemset to searches of `model.items`.
    for patterns in (model.rules, model.listed_itemsets):
        require(patterns is None or len(patterns.items) == len(model.items), _UNKNOWN_ITEM)
    require(have_length(len(model.listed_itemsets or ()), model.listed_premise_counts), _WRONG_LENGTH)


def _validate_predictive_model(model: PredictiveModel) -> None:
    require(have_length(BIN_COUNT, model.prior) and model.rules.accuracies is not None, _WRONG_LENGTH)


def _validate_literals(literals: Literals) -> None:
    _validate_labels(literals.data, literals.attributes, literals.labels, MISSING)
    require(have_length(len(literals.attributes), literals.is_binary), _WRONG_LENGTH)


def _validate_tertius_model(model: TertiusModel) -> None:
    rule_count = len(model.confirmations)
    for side in (model.bodies, model.heads):
        _validate_members(side, rule_count, len(model.literals))
    counts = model.body_counts, model.false_head_counts, model.counterexample_counts
    _validate_counts(rule_count, model.data, *counts)


def _validate_hotspot_model(model: HotSpotModel) -> None:
    attributes, segments = model.data.attributes, model.tree.segments
    problem = "a tree of segments is invalid"
    require(segments and segments[0].condition is None and 0 <= model.goal.target < len(attributes), problem)
    require(model.goal.label in (None, *range(len(attributes[model.goal.target].labels))), problem)
    for index, segment in enumerate(segments[1:], 1):
        if (condition := segment.condition) is None or not 0 <= condition.attribute < len(attributes):
            raise InvalidContentError(problem)
        label_count = len(attributes[condition.attribute].labels)
        require(condition.operator is not Operator.EQUAL or 0 <= condition.value < label_count, problem)
        require(0 <= segment.parent < index and segment.depth == segments[segment.parent].depth + 1, problem)


def _validate_sequential_patterns(patterns: SequentialPatterns) -> None:
    _validate_members(patterns.tokens, len(patterns), 2 * len(patterns.items))
    _validate_counts(len(patterns), patterns.items.data, patterns.counts)


def _validate_sequence_model(model: SequenceModel) -> None:
    require(0 <= model.id_index < len(model.data.columns), _UNKNOWN_ITEM)
    require(len(model.patterns.items.data) == len(model.data), _WRONG_LENGTH)


VALIDATORS: Validators = {
    **DATASET_VALIDATORS,
    Items: _validate_items,
    ItemLists: _validate_item_lists,
    Itemsets: _validate_itemsets,
    Rules: _validate_rules,
    RuleModel: _validate_rule_model,
    ItemsetModel: _validate_itemset_model,
    CycleModel: _validate_cycle_model,
    PredictiveModel: _validate_predictive_model,
    Literals: _validate_literals,
    TertiusModel: _validate_tertius_model,
    HotSpotModel: _validate_hotspot_model,
    SequentialPatterns: _validate_sequential_patterns,
    SequenceModel: _validate_sequence_model,
}
