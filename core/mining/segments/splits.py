"""Scores the tests that can narrow a segment: `a = label`, `a <= number` and `a > number`."""

import enum
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, FloatArray, IndexArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.mining.segments.exact_sums import round_sums, split_into_limbs
from assoclab.core.progress import Progress

# Nominal attributes are counted together, up to this many cells, to save calls on small segments.
_CELLS_PER_BATCH = 1 << 16
# The relative error of a score whose total is added from three limbs or more is far below this.
_SCORE_TOLERANCE = 1e-12
_MAX_REDUCTION = 0.99


class Scoring(enum.Enum):
    AVERAGE = enum.auto()  # total / size, which is a probability for a nominal target
    DIRECT_SUM = enum.auto()
    RELATIVE_SUM = enum.auto()  # the total, over the average total of the attribute's labels


class Operator(enum.IntEnum):
    EQUAL = 0
    LESS_EQUAL = 1
    GREATER = 2


class Condition(NamedTuple):
    """A test of one attribute. A missing value fails it."""

    attribute: int
    operator: Operator
    value: float
    """A label's index or a number."""

    def select_rows(self, data: Dataset, rows: IndexArray) -> IndexArray:
        """Return those of `rows` that pass."""
        compare = (np.equal, np.less_equal, np.greater)[self.operator]
        return rows[compare(data.columns[self.attribute].to_array()[rows], self.value)]


class Split(NamedTuple):
    """A condition, and the figures of the rows of a segment that pass it."""

    condition: Condition
    score: float
    support: int
    size: int
    total: float
    expected_total: float = math.nan
    """For RELATIVE_SUM, the average total of the attribute's labels."""


@dataclass(frozen=True, kw_only=True)
class SegmentGoal:
    """What makes one segment better than another."""

    target: int
    label: int | None
    """The label of a nominal target, or None for a numeric one."""
    scoring: Scoring
    minimizes: bool
    min_improvement: float
    skips_first_labels: bool


class SplitScorer:
    """A segment's *total* is the sum of the target, which is 1 or 0 for a nominal one.

    Its *size* is its rows, less those in which a numeric target is missing. Its *support* is its total for a
    nominal target, and otherwise its size.
    """

    def __init__(self, data: Dataset, goal: SegmentGoal, progress: Progress) -> None:
        self._data, self._goal, self._progress = data, goal, progress
        self._sign = -1 if goal.minimizes else 1
        values = data.columns[goal.target].to_array()
        self._is_known: BoolArray | None = None
        if goal.label is not None:
            values = (values == goal.label).astype(np.float64)
        elif (is_missing := np.isnan(values)).any():
            values, self._is_known = np.where(is_missing, 0, values), ~is_missing
        with np.errstate(over="ignore"):
            if not np.isfinite(np.abs(values).sum()):
                raise DataError(f"The sum of '{data.attributes[goal.target].name}' is not a finite number.")
        self._limbs = split_into_limbs(values)
        others = [
            (index, attribute) for index, attribute in enumerate(data.attributes) if index != goal.target
        ]
        self._nominal_indices = [index for index, attribute in others if len(attribute.labels) > 1]
        self._numeric_indices = [
            index
            for index, attribute in others
            if attribute.type == "numeric" and goal.scoring is Scoring.AVERAGE
        ]

    def measure_root(self) -> tuple[float, int, float]:
        """Return the score, size and total of all rows."""
        size = len(self._data) if self._is_known is None else int(np.count_nonzero(self._is_known))
        total = math.fsum(self._limbs.sum(axis=1))
        return total / size if size and self._goal.scoring is Scoring.AVERAGE else total, size, total

    def find_splits(self, rows: IndexArray, parent_score: float, min_support: int) -> list[Split]:
        """Return the splits of the segment `rows` that pass, by attribute and then by label."""
        goal = self._goal
        if goal.label is not None and parent_score == 1 and not goal.minimizes and goal.min_improvement > 0:
            return []
        limbs = self._limbs.take(rows, axis=1)
        is_known = None if self._is_known is None else self._is_known[rows]
        splits: list[Split] = []
        with np.errstate(all="ignore"):
            batch_size = max(1, _CELLS_PER_BATCH // len(rows))
            for indices in batched(self._nominal_indices, batch_size, strict=False):
                self._progress.raise_if_cancelled()
                splits += self._iter_nominal_splits(indices, rows, limbs, is_known, parent_score, min_support)
            for index in self._numeric_indices:
                self._progress.raise_if_cancelled()
                split = self._find_numeric_split(index, rows, limbs, is_known, min_support)
                if split and self._is_improvement(np.float64(split.score), parent_score):
                    splits.append(split)
        return sorted(splits, key=lambda split: split.condition.attribute)

    def _is_improvement(self, scores: Any, parent_score: float) -> Any:
        gains = parent_score - scores if self._goal.minimizes else scores - parent_score
        return gains / abs(parent_score) >= self._goal.min_improvement

    def _iter_nominal_splits(
        self,
        indices: tuple[int, ...],
        rows: IndexArray,
        limbs: FloatArray,
        is_known: BoolArray | None,
        parent_score: float,
        min_support: int,
    ) -> Iterator[Split]:
        """Yield the passing splits of the attributes at `indices`, from one histogram of all their labels."""
        goal, columns = self._goal, [self._data.columns[index] for index in indices]
        # Each attribute has a bin for its missing values, and then one for each label.
        starts = np.cumsum([0, *(len(column.texts) + 1 for column in columns)])
        bins = np.array([column.to_array().take(rows) for column in columns], np.intp)
        bins += starts[:-1, None] + 1

        def sum_by_bin(weights: NDArray[Any] | None) -> NDArray[Any]:
            weights = None if weights is None else np.broadcast_to(weights, bins.shape).ravel()
            return np.bincount(bins.ravel(), weights, starts[-1])

        sizes, totals = sum_by_bin(is_known), round_sums(np.array([sum_by_bin(limb) for limb in limbs]))
        supports = sizes if goal.label is None else totals
        is_offered = supports >= min_support
        is_offered[starts[:-1]] = False
        if goal.skips_first_labels:
            is_offered[starts[:-1] + 1] = False
        expected_totals = np.full(len(totals), math.nan)
        if goal.scoring is Scoring.AVERAGE:
            scores = totals / sizes
            is_offered &= self._is_improvement(scores, parent_score)
        elif goal.scoring is Scoring.DIRECT_SUM:
            scores = totals
            is_offered &= totals > 0
        else:
            for start, end in pairwise(starts.tolist()):
                label_totals = totals[start + 1 + goal.skips_first_labels : end]
                expected_totals[start:end] = math.fsum(label_totals.tolist()) / (end - start - 1)
            ratios, min_ratio = totals / expected_totals, 1 + goal.min_improvement
            if goal.minimizes:
                ratios = np.where(totals == 0, 0, expected_totals / totals)
                min_ratio = 1 / (1 - (goal.min_improvement if goal.min_improvement < 1 else _MAX_REDUCTION))
            scores = self._sign * ratios
            is_offered &= (ratios >= 1) & (ratios > min_ratio)
        offered = np.flatnonzero(is_offered)
        owners = starts.searchsorted(offered, "right") - 1
        figures = (values[offered].tolist() for values in (scores, supports, sizes, totals, expected_totals))
        for owner, label, score, support, size, total, expected_total in zip(
            owners.tolist(), (offered - starts[owners] - 1).tolist(), *figures, strict=True
        ):
            condition = Condition(indices[owner], Operator.EQUAL, label)
            yield Split(condition, score, int(support), int(size), total, expected_total)

    def _find_numeric_split(
        self, index: int, rows: IndexArray, limbs: FloatArray, is_known: BoolArray | None, min_support: int
    ) -> Split | None:
        """Return the best split of the numeric attribute at `index` that has `min_support`, or None."""
        values = self._data.columns[index].to_array().take(rows)
        # NaN sorts last.
        order = values.argsort()[: len(values) - np.count_nonzero(np.isnan(values))]
        if len(order) <= min_support:
            return None
        values = values.take(order)
        last_indices = np.flatnonzero(np.append(values[1:] != values[:-1], True))
        sizes = last_indices + 1 if is_known is None else is_known.take(order).cumsum()[last_indices]
        if sizes[-1] <= min_support:
            return None
        sums = limbs.take(order, axis=1).cumsum(axis=1).take(last_indices, axis=1)
        splits = []
        for operator, side_sizes, side_sums in (
            (Operator.LESS_EQUAL, sizes, sums),
            (Operator.GREATER, sizes[-1] - sizes, sums[:, -1:] - sums),
        ):
            totals = side_sums.sum(axis=0)
            supports = side_sizes if self._goal.label is None else totals
            gains = np.where(supports >= min_support, self._sign * totals / side_sizes, -math.inf)
            if (max_gain := gains.max()) == -math.inf:
                continue
            # Only the thresholds that may be the best get an exact total.
            finalists = np.flatnonzero(gains >= max_gain - abs(max_gain) * _SCORE_TOLERANCE)
            totals = round_sums(side_sums[:, finalists])
            scores = totals / side_sizes[finalists]
            is_best = self._sign * scores == (self._sign * scores).max()
            winner = np.where(is_best, supports[finalists], -1).argmax()
            best = finalists[winner]
            condition = Condition(index, operator, float(values[last_indices[best]]) + 0.0)
            score, total = float(scores[winner]), float(totals[winner])
            splits.append(Split(condition, score, int(supports[best]), int(side_sizes[best]), total))
        return max(
            splits,
            key=lambda split: (self._sign * split.score, split.support, -split.condition.value),
            default=None,
        )
