"""The grouped matrix: a partition of any number of rules into a few rows and columns.

Hahsler and Karpienko, "Visualizing association rules in hierarchical groups" (2017), cluster the premises by
their lift for each consequent. Here the consequents are grouped too, so that no rule is omitted.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.clustering import assign_centroids, fit_centroids
from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.analysis.filtering import compute_rule_column
from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.ordering import argsort_ranks_stably
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

_MAX_TRAINING_PREMISES = 5_000
_PREMISES_PER_BATCH = 20_000
_TYPICAL_ITEM_COUNT = 5


class SideGroup(NamedTuple):
    """The premises of one row, or the consequents of one column."""

    items: tuple[int, ...]
    """The side itself if `side_count` is 1. Otherwise the most over-represented items, in that order."""
    item_rule_counts: tuple[int, ...]
    """For each of `items`, the number of the group's rules that have it on this side."""
    item_count: int
    """The number of distinct items in the group's sides."""
    side_count: int
    rule_count: int


class Cell(NamedTuple):
    row: int
    column: int
    rule_indices: Int64Array


@dataclass(frozen=True, eq=False)
class RuleGroups:
    rule_indices: Int64Array
    rows: list[SideGroup]
    columns: list[SideGroup]
    row_ids: Int64Array
    """For each of `rule_indices`, an index into `rows`."""
    column_ids: Int64Array
    """For each of `rule_indices`, an index into `columns`."""

    def split_cells(self) -> list[Cell]:
        """Return the non-empty cells in row-major order. Each keeps the order of `rule_indices`."""
        cell_ids = self.row_ids * len(self.columns) + self.column_ids
        counts = np.bincount(cell_ids)
        parts = np.split(self.rule_indices[argsort_ranks_stably(cell_ids)], counts.cumsum()[:-1])
        return [
            Cell(*divmod(cell_id, len(self.columns)), part) for cell_id, part in enumerate(parts) if len(part)
        ]


def group_rules(
    rules: Rules, indices: Int64Array, max_rows: int, max_columns: int, progress: Progress
) -> RuleGroups:
    """Partition the rules `indices` (at least one) into at most `max_rows` rows and `max_columns` columns.

    If every premise and consequent fits, they are in order of first appearance. Otherwise the groups are in
    descending order of mean lift. With limits of 2 or more, two distinct sides are never the only group of
    their axis, so grouping a cell's rules repeatedly ends at single rules.
    """
    progress.report_status("Grouping the rules")
    premises = DistinctLists.from_lists(rules.premises.take(indices), progress)
    consequents = DistinctLists.from_lists(rules.consequents.take(indices), progress)
    lifts = np.nan_to_num(compute_rule_column(rules, "lift", indices), nan=1)
    column_labels = _group_consequents(consequents, rules.items.counts, max_columns)
    row_labels = _group_premises(premises, column_labels[consequents.ids], lifts, max_rows, progress)
    is_summary = len(premises.lists) > max_rows or len(consequents.lists) > max_columns
    scores = lifts if is_summary else None
    rows, row_ids = _describe_groups(premises, row_labels, scores, progress)
    columns, column_ids = _describe_groups(consequents, column_labels, scores, progress)
    return RuleGroups(indices, rows, columns, row_ids, column_ids)


def _group_consequents(consequents: DistinctLists, item_counts: Int64Array, max_count: int) -> Int64Array:
    """Return a label below `max_count` for each distinct consequent.

    If there are too many, those with the same rarest item share a label; items that are in every consequent
    are ignored. If there are still too many, the groups with the fewest rules share the last label.
    """
    lists = consequents.lists
    if len(lists) <= max_count:
        return np.arange(len(lists))
    ranks = item_counts.argsort(kind="stable").argsort()
    ranks[np.bincount(lists.flat, minlength=len(ranks)) == len(lists)] = len(ranks)
    rarest_ranks = np.minimum.reduceat(ranks[lists.flat], lists.starts[:-1])
    rule_counts = np.bincount(rarest_ranks[consequents.ids])
    return np.minimum((-rule_counts).argsort(kind="stable").argsort(), max_count - 1)[rarest_ranks]


def _group_premises(
    premises: DistinctLists, column_ids: Int64Array, lifts: FloatArray, max_count: int, progress: Progress
) -> Int64Array:
    """Return a label below `max_count` for each distinct premise. `column_ids` and `lifts` are per rule.

    A premise's vector holds its highest lift in each column, or 1 (independence) where it has no rule.
    """
    premise_count, column_count = len(premises.lists), int(column_ids.max()) + 1
    if premise_count <= max_count:
        return np.arange(premise_count)
    # Single precision halves the memory, and makes lifts that differ by a rounding error equal.
    max_lifts = np.zeros(premise_count * column_count, np.float32)
    np.maximum.at(max_lifts, premises.ids * column_count + column_ids, lifts.astype(np.float32))
    max_lifts[max_lifts == 0] = 1
    vectors = max_lifts.reshape(premise_count, column_count)
    sample = vectors[:: 1 + premise_count // _MAX_TRAINING_PREMISES]
    centroids = fit_centroids(sample.astype(np.float64), max_count, progress)
    labels = np.empty(premise_count, np.int64)
    for start in range(0, premise_count, _PREMISES_PER_BATCH):
        progress.raise_if_cancelled()
        batch = slice(start, start + _PREMISES_PER_BATCH)
        labels[batch] = assign_centroids(vectors[batch].astype(np.float64), centroids)
    for unused_label in np.flatnonzero(np.bincount(labels, minlength=max_count) == 0):
        progress.raise_if_cancelled()
        labels[_split_largest_group(premises.lists, labels)] = unused_label
    return labels


def _split_largest_group(lists: ItemLists, labels: Int64Array) -> Int64Array:
    """Return the indices of the largest group's `lists` that have the item which divides it most evenly.

    This separates premises that k-means cannot, because their vectors are equal.
    """
    indices = np.flatnonzero(labels == np.bincount(labels).argmax())
    members = lists.take(indices)
    counts = np.bincount(members.flat)
    is_divider = np.arange(len(counts)) == (counts * (len(members) - counts)).argmax()
    return indices[members.count_marked(is_divider) > 0]


def _describe_groups(
    sides: DistinctLists, labels: Int64Array, scores: FloatArray | None, progress: Progress
) -> tuple[list[SideGroup], Int64Array]:
    """Return the groups that `labels` assigns to the distinct `sides`, and each rule's index into them.

    The groups are in descending order of the mean of their rules' `scores`, or else of first appearance.
    """
    rule_labels = labels[sides.ids]
    rule_counts = np.bincount(rule_labels)
    if scores is None:
        order = np.unique(rule_labels, return_index=True)[1].argsort()
    else:
        order = (-(np.bincount(rule_labels, scores) / rule_counts).round(9)).argsort(kind="stable")
    lists, side_rule_counts = sides.lists, np.bincount(sides.ids)
    total_counts = np.bincount(lists.flat, side_rule_counts.repeat(lists.sizes))
    groups = []
    for label in order.tolist():
        progress.raise_if_cancelled()
        indices, rule_count = np.flatnonzero(labels == label), int(rule_counts[label])
        members = lists.take(indices)
        counts = np.bincount(members.flat, side_rule_counts[indices].repeat(members.sizes)).astype(np.int64)
        items = used_items = np.flatnonzero(counts)
        if len(members) > 1:
            # Each item's term in the Kullback-Leibler divergence of the group from all the rules.
            fractions = counts[items] / rule_count
            divergences = fractions * np.log(fractions * len(rule_labels) / total_counts[items])
            items = items[np.lexsort((-fractions, -divergences.round(9)))[:_TYPICAL_ITEM_COUNT]]
        groups.append(
            SideGroup(
                tuple(items.tolist()),
                tuple(counts[items].tolist()),
                len(used_items),
                len(members),
                rule_count,
            )
        )
    return groups, order.argsort()[rule_labels]
