"""Finds the rules with the highest confirmations, one size after another, on all cores."""

import math
import threading
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, Int32Array
from assoclab.core.errors import LimitError
from assoclab.core.mining.clauses.branch_and_bound import (
    CAN_GROW,
    DEPTH,
    EMITTED_COUNT,
    ClauseSpace,
    ClauseStack,
    search_clauses,
)
from assoclab.core.mining.clauses.literals import Literals, get_condition
from assoclab.core.mining.search.driver import WorkTracker, get_thread_count
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

MAX_CLAUSES = 500_000
# A call emits few rules if few values are requested, so that the threshold rises early.
_MIN_OUTPUT_CAPACITY = 32
_MAX_OUTPUT_CAPACITY = 4096
_MIN_WORK_FOR_THREADS = 1_000_000

type PathBatch = tuple[FloatArray, Int32Array]
"""The confirmations of some rules of one size, and their paths as in `ClauseStack.output_paths`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ClauseQuery:
    value_count: int | None
    """The number of distinct confirmations to list, or None for all."""
    min_confirmation: float
    min_frequency: float
    """The minimum fraction of the rows for each side's count."""
    max_noise: float
    """The maximum fraction of the rows that are counterexamples."""
    max_size: int
    is_allowed: BoolArray
    """Shape (term_count,)."""
    repeats_attributes: bool
    is_horn: bool
    removes_subsumed: bool
    removes_same_clause: bool


class TopValueCollector:
    """Retains every rule that has one of the `value_count` highest distinct confirmations."""

    def __init__(self, value_count: int | None, min_confirmation: float) -> None:
        self.threshold = min_confirmation
        self._value_count = value_count or MAX_CLAUSES + 1
        self._batches: list[PathBatch] = []
        self._rule_count = 0
        self._next_trim_count = min(self._value_count, MAX_CLAUSES + 1)
        self._has_overflowed = False
        """Whether rules were dropped for exceeding MAX_CLAUSES, and better values have not replaced them."""
        self._lock = threading.Lock()

    def add_rules(self, confirmations: FloatArray, paths: Int32Array) -> None:
        """Add a batch from any thread. Raise LimitError once the result is certain to exceed MAX_CLAUSES."""
        with self._lock:
            self._batches.append((confirmations, paths))
            self._rule_count += len(confirmations)
            if self._rule_count >= self._next_trim_count:
                self._trim_to_threshold()

    def get_batches(self) -> list[PathBatch]:
        """Return the retained rules. Raise LimitError if the result would exceed MAX_CLAUSES."""
        if self._batches:
            self._trim_to_threshold()
        if self._has_overflowed:
            raise _make_limit_error()
        return self._batches

    def _trim_to_threshold(self) -> None:
        values = np.concatenate([confirmations for confirmations, _ in self._batches])
        values = np.sort(values[values >= self.threshold])
        distinct = np.unique(values)
        if len(distinct) >= self._value_count:
            self.threshold, self._has_overflowed = float(distinct[-self._value_count]), False
        if np.count_nonzero(values >= self.threshold) > MAX_CLAUSES:
            if self._value_count > MAX_CLAUSES:
                raise _make_limit_error()
            # The search goes on above these rules, since better values may yet displace them.
            self.threshold, self._has_overflowed = math.nextafter(values[-MAX_CLAUSES - 1], math.inf), True
        masks = [confirmations >= self.threshold for confirmations, _ in self._batches]
        self._batches = [
            (confirmations[mask], paths[mask])
            for (confirmations, paths), mask in zip(self._batches, masks, strict=True)
            if mask.any()
        ]
        self._rule_count = sum(len(confirmations) for confirmations, _ in self._batches)
        self._next_trim_count = self._rule_count + self._rule_count // 4


def find_top_clauses(literals: Literals, query: ClauseQuery, progress: Progress) -> list[PathBatch]:
    """Return the non-redundant rules that meet `query`, in no fixed order.

    The search deepens iteratively, so that the short rules raise the threshold for the costly long ones.
    """
    progress.report_status("Indexing the labels")
    space, tracker = _build_space(literals, query, progress), WorkTracker(progress)
    collector = TopValueCollector(query.value_count, query.min_confirmation)
    capacity = min(max(query.value_count or _MAX_OUTPUT_CAPACITY, _MIN_OUTPUT_CAPACITY), _MAX_OUTPUT_CAPACITY)
    max_size = min(query.max_size, len(np.unique(space.groups)))
    # A term whose condition no row satisfies is a rule by itself, which subsumes every longer rule with it.
    has_rows = space.literal_counts[get_condition(np.arange(len(space.is_allowed)))] > 0
    is_combinable = space.is_allowed & (has_rows | (not query.removes_subsumed))
    has_both_sides = is_combinable.reshape(-1, 2).any(axis=0).all()
    for size in range(2, max_size + 1) if has_both_sides else ():
        search = _SizeSearch(space._replace(is_allowed=is_combinable), size, capacity, collector, tracker)
        if not search.run_threads():
            break
    # Rules of one term confirm nothing, so they come last, when the threshold usually excludes them.
    if max_size and collector.threshold <= 0:
        _SizeSearch(space, 1, capacity, collector, tracker).run_threads()
    return collector.get_batches()


def _build_space(literals: Literals, query: ClauseQuery, progress: Progress) -> ClauseSpace:
    row_count, bitsets = len(literals.data), literals.build_bitsets(progress)
    literal_counts = np.bitwise_count(bitsets.view(np.uint64)).sum(axis=1, dtype=np.int64)
    counts = range(row_count + 1)
    min_side_count = bisect_left(counts, query.min_frequency, key=lambda count: count / row_count)
    term_counts = literal_counts[get_condition(np.arange(len(query.is_allowed)))]
    return ClauseSpace(
        row_count=row_count,
        bitsets=bitsets,
        literal_counts=literal_counts,
        is_allowed=query.is_allowed & (term_counts >= min_side_count),
        groups=np.arange(len(literals.attributes))
        if query.repeats_attributes
        else literals.attributes.copy(),
        min_side_count=min_side_count,
        max_counterexample_count=bisect_right(counts, query.max_noise, key=lambda count: count / row_count)
        - 1,
        is_horn=query.is_horn,
        removes_subsumed=query.removes_subsumed,
        removes_same_clause=query.removes_same_clause,
    )


class _SizeSearch:
    """The search for the rules with `size` terms. A kernel call emits up to `capacity` of them."""

    def __init__(
        self, space: ClauseSpace, size: int, capacity: int, collector: TopValueCollector, tracker: WorkTracker
    ) -> None:
        self._space, self._size, self._capacity = space, size, capacity
        self._collector, self._tracker = collector, tracker
        self._root_counter = np.zeros(1, np.int64)
        self._root_count = int(np.count_nonzero(space.is_allowed))
        self._has_failed = False
        tracker.status_text = f"Searching rules of {format_count(size, 'literal')}"

    def run_threads(self) -> bool:
        """Search, with more threads once that proves long. Return whether a larger size can have rules."""
        stacks = [ClauseStack.from_space(self._space, self._size, self._capacity)]
        self._search_roots(stacks[0], _MIN_WORK_FOR_THREADS)
        if stacks[0].registers[DEPTH] >= 0:
            for _ in range(get_thread_count() - 1):
                stacks.append(ClauseStack.from_space(self._space, self._size, self._capacity))
            with ThreadPoolExecutor(len(stacks), "assoclab-search") as pool:
                futures = [pool.submit(self._search_roots, stack) for stack in stacks[1:]]
                self._search_roots(stacks[0])
                for future in futures:
                    future.result()
        return any(stack.registers[CAN_GROW] for stack in stacks)

    def _search_roots(self, stack: ClauseStack, max_work: float = math.inf) -> None:
        """Call the kernel until `max_work` is done, no root is left, or another thread has failed."""
        tracker, collector = self._tracker, self._collector
        work_for_all_pairs = self._root_count**2 * self._space.bitsets.shape[1] // 2
        try:
            while stack.registers[DEPTH] >= 0 and max_work > 0 and not self._has_failed:
                search, budget = tracker.select_kernel(search_clauses, work_for_all_pairs)
                budget = int(min(budget, max_work))
                work = int(search(self._space, stack, self._root_counter, collector.threshold, budget))
                tracker.work_done += work
                max_work -= work
                if count := stack.registers[EMITTED_COUNT]:
                    paths = stack.output_paths[:count].astype(np.int32)
                    collector.add_rules(stack.output_confirmations[:count].copy(), paths)
                # A root is combined only with later terms, so the first roots take the most work.
                remaining = max(0, 1 - (int(self._root_counter[0]) - 1) / max(1, self._root_count))
                tracker.report_progress(1 - min(1, remaining) ** self._size)
        except BaseException:
            self._has_failed = True
            raise


def _make_limit_error() -> LimitError:
    return LimitError(
        f"These settings give over {MAX_CLAUSES:,} rules, which is more than can be listed. Lower "
        "confirmationValues (-K) or numberLiterals (-L), or raise confirmationThreshold (-C)."
    )
