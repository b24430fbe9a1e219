"""Reconstruction of the candidates of one level of textbook Apriori: join, prune and count.

The mining engine generates no candidates. A depth-first search recovers them in report order: it visits each
large (k - 1)-itemset, and joins it with the later ones that differ only in their last item. Only the
requested page is stored, so a level with millions of candidates can be browsed.

Reference: Agrawal and Srikant (1994), "Fast Algorithms for Mining Association Rules", section 2.1.
"""

import enum
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.array_types import BoolArray, Int64Array
from assoclab.core.associators.support_descent import Cycle, CycleModel
from assoclab.core.errors import LimitError
from assoclab.core.jit.kernel import helper, kernel
from assoclab.core.mining.index.bitsets import count_intersection, count_words, intersect_bitsets, pack_bitset
from assoclab.core.progress import Progress

_MAX_BITSET_BYTES = 256 << 20
# The work of one kernel call, in bitset words. Cancellation is checked between calls.
_INTERPRETED_WORDS_PER_CALL = 5_000
_COMPILED_WORDS_PER_CALL = 10_000_000


class CandidateStatus(enum.IntEnum):
    LARGE = 0
    INFREQUENT = 1
    """Its count is below the minimum."""
    PRUNED = 2
    """One of its subsets is not large."""
    SAME_ATTRIBUTE = 3
    """It has two labels of one attribute."""


# The same values as plain integers, for the kernel.
_LARGE, _INFREQUENT, _PRUNED, _SAME_ATTRIBUTE = map(int, CandidateStatus)


@dataclass(frozen=True)
class Candidate:
    itemset: Itemset
    """For class rules, the last item is the class label, as it is in `subset`."""
    status: CandidateStatus
    count: int
    """The support count of `itemset`, or of `subset` if the candidate is pruned."""
    subset: Itemset = ()
    """For a pruned candidate, the subset that is not large."""


class _PageRequest(NamedTuple):
    """Up to `limit` of the candidates with a selected status, after the first `offset` of them."""

    status_mask: BoolArray
    """Shape (status count,): True for each selected status."""
    offset: int
    limit: int


class _JoinState(NamedTuple):
    """The state of the search, which the kernel resumes on each call. An item is an index into L(1)."""

    item_bitsets: Int64Array
    """Shape (item count, word count): the rows that contain each item."""
    item_attributes: Int64Array
    """Shape (item count,): the attribute index of each item."""
    min_count: int
    request: _PageRequest
    depth: Int64Array
    """Shape (1,): the index of the next item to select in `prefix`, or -1 when the search is complete."""
    prefix: Int64Array
    """Shape (k,): the items of the current candidate."""
    prefix_bitsets: Int64Array
    """Shape (k + 1, word count): entry `d` has the rows that contain `prefix[:d]`. Entry k is scratch."""
    extensions: Int64Array
    """Shape (k, item count): entry `d` lists the later items with which `prefix[:d]` is large."""
    extension_counts: Int64Array
    """Shape (k,): the length of each list in `extensions`."""
    next_extensions: Int64Array
    """Shape (k,): the index of the next item to visit in each list in `extensions`."""
    status_counts: Int64Array
    """Shape (status count,): how many of the candidates visited have each status."""
    match_count: Int64Array
    """Shape (1,): how many of the candidates visited have a selected status."""
    output: Int64Array
    """Shape (limit, k + 3): a candidate's items, status and count, and the index of the item that its
    infrequent subset omits."""


class CandidateLevel:
    """The candidates for L(k) in one `cycle` of `model`."""

    def __init__(self, model: CycleModel, cycle: Cycle, k: int) -> None:
        assert k >= 1
        self.model, self.cycle, self.k = model, cycle, k
        self.status_counts: dict[CandidateStatus, int] | None = None
        """The number of candidates with each status. None until a search has visited them all."""
        is_class_item = model.items.attributes == model.class_index
        self._non_class_items = np.flatnonzero(~is_class_item)
        # Class rules take one search for each class label, which is appended to its candidates.
        self._suffixes: list[Itemset] = [(item,) for item in np.flatnonzero(is_class_item).tolist()] or [()]

    def count_by_status(self, progress: Progress) -> dict[CandidateStatus, int]:
        """Return the number of candidates with each status. The first call may visit every candidate."""
        if self.status_counts is None:
            self.list_candidates((), 0, 1, progress)
        assert self.status_counts is not None
        return self.status_counts

    def list_candidates(
        self, statuses: Collection[CandidateStatus], offset: int, limit: int, progress: Progress
    ) -> list[Candidate]:
        """Return up to `limit` of the candidates with one of `statuses`, after the first `offset` of them.

        Raises LimitError if the bitsets of the large items would take too much memory.
        """
        candidates: list[Candidate] = []
        status_counts = np.zeros(len(CandidateStatus), np.int64)
        status_mask = np.array([status in statuses for status in CandidateStatus])
        list_page = self._list_single_items if self.k == 1 else self._list_joins
        for suffix in self._suffixes:
            remaining_offset = max(0, int(offset - status_counts[status_mask].sum()))
            request = _PageRequest(status_mask, remaining_offset, limit - len(candidates))
            candidates += list_page(suffix, request, status_counts, progress)
            if len(candidates) == limit:
                return candidates
        self.status_counts = dict(zip(CandidateStatus, status_counts.tolist(), strict=True))
        return candidates

    def _count_items(self, suffix: Itemset) -> Int64Array:
        """Return the count of each non-class item in the rows that contain `suffix`."""
        items = self.model.items
        if not suffix or not len(self._non_class_items):
            return items.counts[self._non_class_items]
        return items.take(self._non_class_items).project_rows(items.get_rows(suffix[0])).counts

    def _list_single_items(
        self, suffix: Itemset, request: _PageRequest, status_counts: Int64Array, progress: Progress
    ) -> list[Candidate]:
        """Return the requested candidates for L(1), and add all of them to `status_counts`."""
        progress.raise_if_cancelled()
        counts = self._count_items(suffix)
        statuses = np.where(counts >= self.cycle.min_count, _LARGE, _INFREQUENT)
        status_counts += np.bincount(statuses, minlength=len(CandidateStatus))
        return [
            Candidate(
                (int(self._non_class_items[index]), *suffix),
                CandidateStatus(statuses[index]),
                int(counts[index]),
            )
            for index in np.flatnonzero(request.status_mask[statuses])[request.offset :][: request.limit]
        ]

    def _list_joins(
        self, suffix: Itemset, request: _PageRequest, status_counts: Int64Array, progress: Progress
    ) -> list[Candidate]:
        """Return the requested candidates for k > 1, and add those visited to `status_counts`."""
        items, k = self.model.items, self.k
        large_items = self._non_class_items[self._count_items(suffix) >= self.cycle.min_count]
        item_bitsets = self._build_bitsets(large_items, progress)
        state = _JoinState(
            item_bitsets=item_bitsets,
            item_attributes=items.attributes[large_items],
            min_count=self.cycle.min_count,
            request=request,
            depth=np.zeros(1, np.int64),
            prefix=np.zeros(k, np.int64),
            prefix_bitsets=np.tile(pack_bitset(items.get_row_mask(suffix)), (k + 1, 1)),
            extensions=np.tile(np.arange(len(large_items)), (k, 1)),
            extension_counts=np.full(k, len(large_items)),
            next_extensions=np.zeros(k, np.int64),
            status_counts=status_counts,
            match_count=np.zeros(1, np.int64),
            output=np.zeros((request.limit, k + 3), np.int64),
        )
        estimated_steps = (
            sum(self.cycle.itemset_counts[: k - 1]) * len(large_items) * (item_bitsets.shape[1] + 4)
        )
        visit_joins = _visit_joins.select_implementation(estimated_steps, progress)
        max_words = (
            _INTERPRETED_WORDS_PER_CALL
            if visit_joins == _visit_joins.run_interpreted
            else _COMPILED_WORDS_PER_CALL
        )
        while not _is_finished(state):
            progress.report_status(f"Working out the candidates for L({k})")
            visit_joins(state, max_words)
        records = state.output[: max(0, state.match_count[0] - request.offset)]
        return [
            _decode_candidate((*large_items[record[:k]].tolist(), *suffix), *record[k:].tolist())
            for record in records
        ]

    def _build_bitsets(self, large_items: Int64Array, progress: Progress) -> Int64Array:
        items = self.model.items
        word_count = count_words(len(items.data))
        if 8 * word_count * len(large_items) > _MAX_BITSET_BYTES:
            raise LimitError(
                f"There are {len(large_items):,} large items in {len(items.data):,} rows, too many to replay "
                "the candidates. Choose an earlier cycle, or run again with a higher support."
            )
        bitsets = np.empty((len(large_items), word_count), np.int64)
        for index, item in enumerate(large_items.tolist()):
            progress.raise_if_cancelled()
            bitsets[index] = pack_bitset(items.get_row_mask([item]))
        return bitsets


def _decode_candidate(itemset: Itemset, status: int, count: int, omitted_index: int) -> Candidate:
    subset = itemset[:omitted_index] + itemset[omitted_index + 1 :] if status == _PRUNED else ()
    return Candidate(itemset, CandidateStatus(status), count, subset)


@helper
def _is_finished(state: _JoinState) -> bool:
    """Return True if the search is complete or the requested page is full."""
    return state.depth[0] < 0 or state.match_count[0] >= state.request.offset + state.request.limit


@kernel
def _visit_joins(state: _JoinState, max_words: int) -> None:
    """Continue the search until it is finished, or has read about `max_words` bitset words."""
    k, words_read = len(state.prefix), 0
    while words_read < max_words and not _is_finished(state):
        depth = state.depth[0]
        index, end = state.next_extensions[depth], state.extension_counts[depth]
        if end - index < k - depth:  # Too few extensions remain to complete a candidate.
            state.depth[0] -= 1
            continue
        state.next_extensions[depth] += 1
        state.prefix[depth] = state.extensions[depth, index]
        bitset = state.prefix_bitsets[depth + 1]
        intersect_bitsets(bitset, state.prefix_bitsets[depth], state.item_bitsets[state.prefix[depth]])
        bitsets_read, extension_count = end - index, 0
        for item in state.extensions[depth, index + 1 : end]:
            count = count_intersection(bitset, state.item_bitsets[item])
            if depth == k - 2:
                state.prefix[k - 1] = item
                bitsets_read += _classify_candidate(state, count)
            elif count >= state.min_count:
                state.extensions[depth + 1, extension_count] = item
                extension_count += 1
        if depth < k - 2:
            state.depth[0] = depth + 1
            state.next_extensions[depth + 1], state.extension_counts[depth + 1] = 0, extension_count
        words_read += bitsets_read * (len(bitset) + 8)


@helper
def _classify_candidate(state: _JoinState, count: int) -> int:
    """Record the status of `state.prefix`, whose support is `count`. Return the number of bitsets read."""
    prefix, k = state.prefix, len(state.prefix)
    status, bitsets_read, omitted_index = _LARGE, 0, 0
    if state.item_attributes[prefix[k - 1]] == state.item_attributes[prefix[k - 2]]:
        status = _SAME_ATTRIBUTE
    elif count < state.min_count:
        # Only an infrequent candidate can have an infrequent subset. The subsets that omit one of the last
        # two items are the ones that were joined, so they are large.
        status, omitted_index, scratch = _INFREQUENT, k - 2, state.prefix_bitsets[k]
        while omitted_index > 0 and status == _INFREQUENT:
            omitted_index -= 1
            subset_count = intersect_bitsets(
                scratch, state.prefix_bitsets[omitted_index], state.item_bitsets[prefix[k - 1]]
            )
            for index in range(omitted_index + 1, k - 1):
                subset_count = intersect_bitsets(scratch, scratch, state.item_bitsets[prefix[index]])
            bitsets_read += k - omitted_index
            if subset_count < state.min_count:
                status, count = _PRUNED, subset_count
    state.status_counts[status] += 1
    if state.request.status_mask[status]:
        output, row = state.output, state.match_count[0] - state.request.offset
        state.match_count[0] += 1
        if 0 <= row < len(output):
            for index in range(k):
                output[row, index] = prefix[index]
            output[row, k], output[row, k + 1], output[row, k + 2] = status, count, omitted_index
    return bitsets_read
