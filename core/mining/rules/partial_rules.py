"""The states of partial rules: how an item extends them, and an upper bound on their metric.

merging/states.py defines the terms. A partial rule has the live rows of each side and the counts below.
"""

from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, Int32Array, Int64Array
from assoclab.core.mining.items import Items
from assoclab.core.mining.merging.states import Words, build_row_layout, count_rows
from assoclab.core.mining.metrics import (
    CONFIDENCE,
    CONVICTION,
    CONVICTION_TOLERANCE,
    LEVERAGE,
    compute_metric,
)
from assoclab.core.mining.rules.constraints import (
    CONSEQUENT,
    OMITTED,
    PREMISE,
    RuleConstraints,
    is_significant,
    meets_min_lift,
)

# The rows of `RuleLayer.fields`.
SUPPORT_COUNT = 0
PREMISE_COUNT = 1
CONSEQUENT_COUNT = 2  # It equals the support count unless a constraint depends on it.
_HAS_PREMISE = 3
_CONSEQUENT_SIZE = 4  # At most 1 unless a constraint depends on it.
_MENTION_COUNT = 5  # At most `RuleConstraints.min_mentions`.
_LIMITED_SIZE = 6  # The number of items; 0 unless a constraint depends on it.
_FIELD_COUNT = 8  # 16 bits each, so that they fill two words.
_ROUNDING_TOLERANCE = 1e-9


class RuleLayer(NamedTuple):
    """Partial rules. The last axis of each array has one element per state."""

    fields: Int64Array
    premise_rows: Words
    consequent_rows: Words
    min_sizes: Int64Array
    """The fewest items of any partial rule that was merged into the state."""

    def take(self, indices: Int64Array) -> RuleLayer:
        return RuleLayer._make(array.take(indices, axis=-1) for array in self)

    def pack_keys(self) -> Words:
        """Return one column per state, such that states with equal columns can be merged."""
        fields = self.fields.view(np.uint64)
        packed = fields[:2] | fields[2:4] << 16 | fields[4:6] << 32 | fields[6:] << 48
        return np.vstack([packed, self.premise_rows, self.consequent_rows])


class RuleSpace:
    """The rules that meet `constraints` and `min_count`, from the required items and `optional_items`."""

    def __init__(
        self, items: Items, optional_items: Int32Array, constraints: RuleConstraints, min_count: int
    ) -> None:
        self.constraints, self.row_count, self._min_count = constraints, len(items.data), min_count
        optional_items = optional_items[np.argsort(items.counts[optional_items], kind="stable")]
        self.items = np.concatenate([constraints.required_items, optional_items])
        """The items in deciding order."""

        self._roles = np.r_[constraints.required_roles, constraints.item_roles[optional_items] | OMITTED]
        self._layout = build_row_layout(items, self.items)
        self._tracks_consequent = (
            constraints.metric != CONFIDENCE or constraints.min_lift > 0 or constraints.min_chi_squared > 0
        )

    def create_first_layer(self) -> RuleLayer:
        fields, rows = np.zeros((_FIELD_COUNT, 1), np.int64), self._layout.live_rows[0]
        fields[[SUPPORT_COUNT, PREMISE_COUNT, CONSEQUENT_COUNT]] = self.row_count
        return RuleLayer(fields, rows, rows, np.zeros(1, np.int64))

    def count_rows_with_items(self, is_member: BoolArray) -> Int64Array:
        """Return the support count of each itemset in `is_member`, of shape (itemset_count, item_count)."""
        removed_rows = np.zeros((len(self._layout.live_rows[0]), len(is_member)), np.uint64)
        for item_rows, has_item in zip(self._layout.item_rows, is_member.T, strict=True):
            removed_rows[:, has_item] |= self._layout.live_rows[0] & ~item_rows
        return self.row_count - count_rows(removed_rows)

    def list_roles(self, depth: int) -> list[int]:
        return [role for role in (OMITTED, PREMISE, CONSEQUENT) if self._roles[depth] & role]

    def assign_role(self, layer: RuleLayer, depth: int, role: int) -> tuple[RuleLayer, Int64Array]:
        """Return the states that follow from `layer` if item `depth` has `role`, and their parents."""
        constraints, live_rows = self.constraints, self._layout.live_rows[depth + 1]
        parents = np.arange(len(layer.min_sizes))
        if role != OMITTED:
            removed_rows = ~self._layout.item_rows[depth, : len(layer.premise_rows)]
            removed_counts = count_rows(layer.premise_rows & layer.consequent_rows & removed_rows)
            is_allowed = layer.fields[SUPPORT_COUNT] - removed_counts >= self._min_count
            is_allowed &= layer.min_sizes < constraints.max_size
            if role == CONSEQUENT:
                is_allowed &= layer.fields[_CONSEQUENT_SIZE] < constraints.max_consequent_size
            parents = np.flatnonzero(is_allowed)
            layer = layer.take(parents)
            layer.fields[SUPPORT_COUNT] -= removed_counts[parents]
            self._add_item(layer, depth, role, removed_rows)
        premise_rows = layer.premise_rows[: len(live_rows)] & live_rows
        consequent_rows = layer.consequent_rows[: len(live_rows)] & live_rows
        if not self._tracks_consequent:
            consequent_rows &= premise_rows
            layer.fields[CONSEQUENT_COUNT] = layer.fields[SUPPORT_COUNT]
        return RuleLayer(layer.fields, premise_rows, consequent_rows, layer.min_sizes), parents

    def _add_item(self, layer: RuleLayer, depth: int, role: int, removed_rows: Words) -> None:
        """Update all of `layer` but its support counts in place."""
        constraints, fields = self.constraints, layer.fields
        side_rows = layer.premise_rows if role == PREMISE else layer.consequent_rows
        fields[PREMISE_COUNT if role == PREMISE else CONSEQUENT_COUNT] -= count_rows(side_rows & removed_rows)
        side_rows &= ~removed_rows
        layer.min_sizes[:] += 1
        if role == PREMISE:
            fields[_HAS_PREMISE] = 1
        elif constraints.max_consequent_size < len(self.items):
            fields[_CONSEQUENT_SIZE] += 1
        else:
            fields[_CONSEQUENT_SIZE] = 1
        if constraints.is_mention[self.items[depth]]:
            fields[_MENTION_COUNT] = np.minimum(fields[_MENTION_COUNT] + 1, constraints.min_mentions)
        fields[_LIMITED_SIZE] += constraints.max_size < len(self.items)

    def compute_bounds(self, layer: RuleLayer, depth: int) -> FloatArray:
        """Return an upper bound on the metric of the completions of each state, after `depth` items.

        It is -inf if no completion is within the maximum support count, and exact after the last item.
        """
        metric, max_count = self.constraints.metric, self.constraints.max_count
        support_counts, shared_rows = layer.fields[SUPPORT_COUNT], layer.premise_rows & layer.consequent_rows
        # The rows that match one side only, and that no later item removes.
        premise_only = layer.fields[PREMISE_COUNT] - support_counts
        premise_only -= count_rows(layer.premise_rows ^ shared_rows)
        consequent_only = layer.fields[CONSEQUENT_COUNT] - support_counts
        consequent_only -= count_rows(layer.consequent_rows ^ shared_rows)

        def maximize_metric(removable_rows: Words, highest: Int64Array) -> FloatArray:
            lowest = np.maximum(support_counts - count_rows(removable_rows), self._min_count)
            values = self._maximize_over_support(premise_only, consequent_only, lowest, highest)
            return np.where(lowest <= highest, values, -np.inf)

        bounds = maximize_metric(shared_rows, np.minimum(support_counts, max_count))
        if metric == CONFIDENCE or depth == len(self.items):
            return bounds
        # A shared row raises the metric only by leaving both sides, which takes two items. The exception is
        # a conviction below 1.
        twice_live_rows = self._layout.twice_live_rows[depth, : len(shared_rows)]
        tight_bounds = maximize_metric(shared_rows & twice_live_rows, support_counts) + _ROUNDING_TOLERANCE
        if metric == CONVICTION:
            bounds += CONVICTION_TOLERANCE * (self._min_count == 1)
            tight_bounds = np.maximum(tight_bounds, 1)
        return np.minimum(bounds, tight_bounds)

    def _maximize_over_support(
        self, premise_only: Int64Array, consequent_only: Int64Array, lowest: Int64Array, highest: Int64Array
    ) -> FloatArray:
        """Return the highest metric for a support count from `lowest` to `highest`. It has one peak."""
        metric, row_count = self.constraints.metric, self.row_count

        def evaluate_metric(counts: Int64Array) -> FloatArray:
            counts = np.minimum(np.maximum(counts, lowest), highest)
            return compute_metric(metric, row_count, counts + premise_only, counts + consequent_only, counts)

        if metric == CONFIDENCE:
            return evaluate_metric(highest)
        if metric in (LEVERAGE, CONVICTION):
            peaks = (row_count - premise_only - consequent_only) >> 1
        else:
            peaks = np.sqrt(premise_only * consequent_only).astype(np.int64)
        return np.maximum(evaluate_metric(peaks), evaluate_metric(peaks + 1))

    def mark_accepted(self, layer: RuleLayer, values: FloatArray) -> BoolArray:
        """Return which states of the last `layer`, whose metric is `values`, meet the other constraints."""
        constraints, fields = self.constraints, layer.fields
        is_accepted = (fields[_HAS_PREMISE] > 0) & (fields[_CONSEQUENT_SIZE] > 0)
        is_accepted &= fields[_MENTION_COUNT] >= constraints.min_mentions
        is_accepted &= values < constraints.metric_upper_bound
        if constraints.min_lift > 0 or constraints.min_chi_squared > 0:
            is_accepted[is_accepted] = [
                meets_min_lift(constraints, self.row_count, *counts)
                and is_significant(constraints, self.row_count, *counts)
                for counts in fields[[PREMISE_COUNT, CONSEQUENT_COUNT, SUPPORT_COUNT]].T[is_accepted].tolist()
            ]
        return is_accepted
