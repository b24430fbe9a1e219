"""HotSpot by its definition: every test is tried on the rows one by one."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from assoclab.core.associators.hotspot import HotSpot
from assoclab.core.data.dataset import Dataset

_COMPARISONS = {"=": operator.eq, "<=": operator.le, ">": operator.gt}

type Condition = tuple[str, str, Any]


class Offer(NamedTuple):
    condition: Condition
    rows: list[int]
    score: float
    support: float


def _divide_floats(dividend: float, divisor: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.float64(dividend) / divisor)


class HotSpotOracle:
    """The target is the last attribute and, if that is nominal, its first label."""

    def __init__(self, data: Dataset, options: HotSpot) -> None:
        *self._attributes, target = data.attributes
        self._options, self._labels = options, target.labels
        self._values = {attribute.name: data.values(attribute.name) for attribute in data.attributes}
        self._targets = self._values[target.name]
        self._uses_sum = not target.labels and (options.uses_sum or options.uses_direct_sum)
        self._sign = -1 if options.minimizes else 1
        self._signatures: list[dict[str, Condition]] = []
        self._segments: list[tuple[list[Condition], float, int, float]] = []

    def list_segments(self) -> list[tuple[list[Condition], float, int, float]]:
        """Return the conditions, score, size and total of each segment, in the order of the tree."""
        rows = list(range(len(self._targets)))
        size, total, _ = self._measure_rows(rows)
        score = total if self._uses_sum else total / size if size else 0
        self._expand_node([], rows, score, self._compute_min_support(rows))
        return self._segments

    def _measure_rows(self, rows: list[int]) -> tuple[int, float, float]:
        """Return the size, total and support of `rows`."""
        if self._labels:
            total = sum(self._targets[row] == self._labels[0] for row in rows)
            return len(rows), total, total
        known = [self._targets[row] for row in rows if self._targets[row] is not None]
        return len(known), math.fsum(known), len(known)

    def _compute_min_support(self, rows: list[int]) -> int:
        root_base, base = (
            self._measure_rows(selected)[1] if self._labels else len(selected)
            for selected in (list(range(len(self._targets))), rows)
        )
        if self._uses_sum and self._options.uses_heuristic_support:
            return int(math.sqrt(base)) + 2
        if not base:
            return 1
        support = float(self._options.support)
        return max(1, math.floor((support if support < 1 else support / root_base) * base + 0.5))

    def _expand_node(self, path: list[Condition], rows: list[int], score: float, min_support: int) -> None:
        self._segments.append((path, score, *self._measure_rows(rows)[:2]))
        if len(path) == self._options.max_length:
            return
        children = self._take_children(path, self._list_offers(rows, score, min_support))
        if not children and self._options.forces_max_length:
            min_support = max(self._compute_min_support(rows), 1 if self._uses_sum else 2)
            children = self._take_children(path, self._list_offers(rows, score, min_support))
        for child in children:
            self._expand_node([*path, child.condition], child.rows, child.score, min_support)

    def _get_rank(self, offer: Offer) -> tuple[float, float]:
        return self._sign * offer.score, offer.support

    def _take_children(self, path: list[Condition], offers: list[Offer]) -> list[Offer]:
        heap: list[Offer] = []
        for offer in offers:
            index = len(heap)
            heap.append(offer)
            while index and self._get_rank(offer) > self._get_rank(heap[(index - 1) // 2]):
                heap[index], heap[(index - 1) // 2] = heap[(index - 1) // 2], offer
                index = (index - 1) // 2
        children: list[Offer] = []
        while heap and len(children) < self._options.max_children:
            best, heap, index = heap[0], [heap[-1], *heap[1:]][:-1], 0
            while family := [i for i in (index, 2 * index + 1, 2 * index + 2) if i < len(heap)]:
                if (top := max(family, key=lambda i: self._get_rank(heap[i]))) == index:
                    break
                heap[index], heap[top], index = heap[top], heap[index], top
            signature = {condition[0]: condition for condition in [*path, best.condition]}
            if signature not in self._signatures:
                self._signatures.append(signature)
                children.append(best)
        return children

    def _make_offer(self, rows: list[int], condition: Condition) -> Offer:
        name, symbol, limit = condition
        values = self._values[name]
        rows = [row for row in rows if values[row] is not None and _COMPARISONS[symbol](values[row], limit)]
        size, total, support = self._measure_rows(rows)
        return Offer(condition, rows, total if self._uses_sum else _divide_floats(total, size), support)

    def _list_offers(self, rows: list[int], parent_score: float, min_support: int) -> list[Offer]:
        passing: list[Offer] = []
        for attribute in self._attributes:
            name, values, offers = attribute.name, self._values[attribute.name], []
            known_rows = [row for row in rows if values[row] is not None]
            if len(attribute.labels) > 1:
                labels = attribute.labels[self._options.skips_first_labels :]
                offers = [self._make_offer(rows, (name, "=", label)) for label in labels]
            elif (
                not attribute.labels
                and not self._uses_sum
                and self._measure_rows(known_rows)[0] > min_support
            ):
                limits = sorted({values[row] for row in known_rows})
                offers = [self._make_offer(rows, (name, symbol, x)) for x in limits for symbol in ("<=", ">")]
                offers = [offer for offer in offers if offer.support >= min_support]
                offers = sorted(offers, key=self._get_rank, reverse=True)[:1]
            expected_total = _divide_floats(math.fsum(offer.score for offer in offers), len(attribute.labels))
            for offer in offers:
                score = self._compute_passing_score(offer.score, parent_score, expected_total)
                if offer.support >= min_support and score is not None:
                    passing.append(offer._replace(score=score))
        return passing

    def _compute_passing_score(
        self, score: float, parent_score: float, expected_total: float
    ) -> float | None:
        improvement = self._options.min_improvement
        if not self._uses_sum:
            gain = _divide_floats(self._sign * (score - parent_score), abs(parent_score))
            return score if gain >= improvement else None
        if self._options.uses_direct_sum:
            return score if score > 0 else None
        if not self._options.minimizes:
            ratio = _divide_floats(score, expected_total)
            return ratio if ratio >= 1 and ratio > 1 + improvement else None
        ratio = expected_total / score if score else 0
        return (
            -ratio if ratio >= 1 and ratio > 1 / (1 - (0.99 if improvement >= 1 else improvement)) else None
        )
