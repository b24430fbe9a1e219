"""Grows a tree of segments, greedily and depth first, as WEKA's HotSpot (Mark Hall, 2008) does."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assoclab.core.array_types import IndexArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError
from assoclab.core.mining.search.driver import WorkTracker
from assoclab.core.mining.segments.splits import Condition, Scoring, SegmentGoal, Split, SplitScorer
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

MAX_SEGMENTS = 5_000


class Segment(NamedTuple):
    """A node of the tree. Its rows pass the conditions of its ancestors and its own."""

    parent: int
    """An index into `SegmentTree.segments`. It is -1 for the root."""
    depth: int
    condition: Condition | None
    """None for the root."""
    score: float
    size: int
    total: float
    expected_total: float = math.nan


@dataclass(frozen=True, kw_only=True)
class TreeLimits:
    support: float
    """The minimum support: a fraction if it is below 1, and otherwise a count."""
    max_children: int
    max_depth: int | None
    retries_with_lower_support: bool
    uses_square_root_support: bool


@dataclass(frozen=True, eq=False, repr=False)
class SegmentTree:
    segments: tuple[Segment, ...]
    """In preorder, with the root first."""
    min_support: int
    """At the root."""
    support_fraction: float

    def list_conditions(self, index: int) -> list[Condition]:
        """Return the conditions on the path from the root to the segment at `index`."""
        conditions = []
        while (segment := self.segments[index]).condition:
            conditions.append(segment.condition)
            index = segment.parent
        return conditions[::-1]


class _PendingNode(NamedTuple):
    segment: Segment
    parent_rows: IndexArray
    last_conditions: dict[int, Condition]
    """The last condition on each attribute along the path. No two nodes have the same set of these."""
    min_support: int
    progress_share: float


def grow_tree(data: Dataset, goal: SegmentGoal, limits: TreeLimits, progress: Progress) -> SegmentTree:
    """Return the tree for `goal`. Raise LimitError above MAX_SEGMENTS."""
    scorer, tracker = SplitScorer(data, goal, progress), WorkTracker(progress)
    root = Segment(-1, 0, None, *scorer.measure_root())
    root_base = len(data) if goal.label is None else root.total
    fraction = limits.support
    if fraction >= 1:
        fraction = fraction / root_base if root_base else math.inf

    def compute_min_support(base: float) -> int:
        if limits.uses_square_root_support:
            return int(math.sqrt(base)) + 2
        return max(1, math.floor(fraction * base + 0.5)) if base else 1

    segments: list[Segment] = []
    signatures: set[frozenset[Condition]] = set()

    def take_children(node: _PendingNode, rows: IndexArray, min_support: int) -> list[_PendingNode]:
        children: list[_PendingNode] = []
        splits = scorer.find_splits(rows, node.segment.score, min_support)
        for split in _iter_best_first(splits, goal.minimizes):
            last_conditions = node.last_conditions | {split.condition.attribute: split.condition}
            if (signature := frozenset(last_conditions.values())) in signatures:
                continue
            signatures.add(signature)
            figures = split.score, split.size, split.total, split.expected_total
            segment = Segment(len(segments) - 1, node.segment.depth + 1, split.condition, *figures)
            children.append(_PendingNode(segment, rows, last_conditions, min_support, 0))
            if len(children) == limits.max_children:
                break
        return [child._replace(progress_share=node.progress_share / len(children)) for child in children]

    stack = [_PendingNode(root, np.arange(len(data)), {}, compute_min_support(root_base), 1)]
    finished_share = 0.0
    while stack:
        node = stack.pop()
        segments.append(segment := node.segment)
        children = []
        if limits.max_children and segment.depth != limits.max_depth:
            rows = (
                segment.condition.select_rows(data, node.parent_rows)
                if segment.condition
                else node.parent_rows
            )
            children = take_children(node, rows, node.min_support)
            if not children and limits.retries_with_lower_support:
                min_support = compute_min_support(len(rows) if goal.label is None else segment.total)
                if goal.scoring is Scoring.AVERAGE:
                    min_support = max(min_support, 2)
                children = take_children(node, rows, min_support)
        if len(signatures) > MAX_SEGMENTS:
            raise LimitError(
                f"These settings give over {MAX_SEGMENTS:,} segments, too many to list. Lower "
                "maxBranchingFactor (-M) or maxRuleLength (-length), or raise support (-S)."
            )
        stack += reversed(children)
        finished_share += 0 if children else node.progress_share
        tracker.status_text = f"Growing the tree: {format_count(len(signatures), 'segment')}"
        tracker.report_progress(min(1, finished_share))
    return SegmentTree(tuple(segments), compute_min_support(root_base), fraction)


def _iter_best_first(splits: Sequence[Split], minimizes: bool) -> Iterator[Split]:
    """Yield `splits` by best score, then largest support.

    Ties leave in the order of Java's PriorityQueue, as in WEKA. `heapq` sifts down in another way.
    """
    keys = [(split.score if minimizes else -split.score, -split.support) for split in splits]
    heap = list(range(len(splits)))
    for new_index in range(len(heap)):
        index = new_index
        while index and keys[heap[index]] < keys[heap[parent := (index - 1) // 2]]:
            heap[index], heap[parent], index = heap[parent], heap[index], parent
    while heap:
        yield splits[heap[0]]
        heap[0], index = heap[-1], 0
        heap.pop()
        while (child := 2 * index + 1) < len(heap):
            if child + 1 < len(heap) and keys[heap[child + 1]] < keys[heap[child]]:
                child += 1
            if not keys[heap[child]] < keys[heap[index]]:
                break
            heap[index], heap[child], index = heap[child], heap[index], child
