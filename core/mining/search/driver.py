"""Runs the Eclat kernel on all cores, in calls that are short enough to report progress and to cancel."""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.jit.kernel import Kernel
from assoclab.core.mining.index.bitsets import count_words
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.search.eclat import search_itemsets
from assoclab.core.mining.search.estimate import SearchEstimate, estimate_itemset_count, estimate_node_sizes
from assoclab.core.mining.search.state import (
    COUNT_NODES,
    EMIT_ALL,
    EMIT_CLOSED,
    EMIT_MAXIMAL,
    EMITTED_COUNT,
    FINISHED,
    MAX_STACK_WORDS,
    NEEDS_RESIZE,
    STATUS,
    NodeBatch,
    SearchStack,
    get_required_words,
    grow_stack,
)
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_rough_duration

type NodeVisitor = Callable[[NodeBatch], None]
"""Receives the nodes that one thread emits. A batch is valid only until the visitor returns."""

NO_LIMIT = 2**31 - 1
"""The value of a size or count limit that is not set."""

# Work is measured in units of one intersected word. Either budget makes a call take a few milliseconds.
_COMPILED_BUDGET = 10_000_000
_INTERPRETED_BUDGET = 10_000
# Starting a thread takes 0.1 ms, so a search with less work than this stays on the calling thread.
_MIN_WORK_FOR_THREADS = 600_000
# An estimate takes about a thirtieth of this time.
_MIN_SECONDS_FOR_ESTIMATE = 0.3

_MAX_ESTIMATE_ERROR = 3
# The time before a kernel is compiled, and the wait for the compiler, say nothing of the search's speed.
_MAX_INTERPRETED_WORK = 3_000_000
_MAX_SECONDS_BETWEEN_REPORTS = 0.2
_REPORT_INTERVAL_SECONDS = 0.05
_LOCK_POLL_SECONDS = 0.02


def get_thread_count() -> int:
    """Return ASSOCLAB_THREADS if it is set, or else the number of cores that this process may use."""
    if (requested := os.environ.get("ASSOCLAB_THREADS", "")).isdecimal():
        return max(1, int(requested))
    return os.process_cpu_count() or 1


class WorkTracker:
    """Totals the work of one job, which decides when a compiled kernel is worth its loading time."""

    def __init__(self, progress: Progress, status_text: str = "Searching") -> None:
        self.progress = progress
        self.status_text = status_text
        self.work_done = 0
        self.merging_work = 0
        """The work of state merging, which is not part of `work_done`."""
        self.merging_credit = 0
        """The work that state merging may do before the search starts; see merging/race.py."""
        self.on_work_done: Callable[[], None] | None = None
        """Called by the threads of an ItemsetSearch between kernel calls. It may raise to end the search."""
        self.on_estimate: Callable[[SearchEstimate], None] | None = None
        """Called with each report of a long ItemsetSearch, by one thread at a time."""
        self._last_report_time = time.monotonic()

    def select_kernel[**P, R](
        self, kernel: Kernel[P, R], expected_work: int = 0
    ) -> tuple[Callable[P, R], int]:
        """Return the compiled or the interpreted form of `kernel`, and the work budget for one call of it."""
        self.progress.raise_if_cancelled()
        implementation = kernel.select_implementation(self.work_done + expected_work, self.progress)
        budget = _INTERPRETED_BUDGET if implementation == kernel.run_interpreted else _COMPILED_BUDGET
        return implementation, budget

    def report_progress(self, fraction: float) -> None:
        """Report `status_text` and `fraction`, at most once in _REPORT_INTERVAL_SECONDS."""
        if self.is_report_due:
            self._last_report_time = time.monotonic()
            self.progress.report_status(self.status_text, fraction)

    def report_estimate(self, estimate: SearchEstimate) -> None:
        """Report `status_text` with the time that remains, and pass `estimate` to `on_estimate`."""
        text, self._last_report_time = self.status_text, time.monotonic()
        if 0 < estimate.fraction < 1:
            text += f", {format_rough_duration(estimate.total_seconds - estimate.elapsed_seconds)} left"
        self.progress.report_status(text, estimate.fraction)
        if self.on_estimate:
            self.on_estimate(estimate)

    @property
    def is_report_due(self) -> bool:
        return time.monotonic() - self._last_report_time > _REPORT_INTERVAL_SECONDS


class ItemsetSearch:
    """One search of `index` in one of the modes of state.py. `max_size` limits the prefix of a node."""

    def __init__(
        self,
        index: TransactionIndex,
        min_count: int,
        mode: int,
        tracker: WorkTracker,
        max_size: int | None = None,
    ) -> None:
        self.min_count = min_count
        """A visitor may raise this during the search."""
        self.max_near_misses = NO_LIMIT
        """In the mode EMIT_ALL, itemsets with more near misses may be skipped. A visitor may lower this."""
        self._index, self._mode, self._tracker = index, mode, tracker
        self._max_size = NO_LIMIT if max_size is None else max_size
        self._arrays = index.get_arrays(min_count, pairs_all_ranks=mode >= EMIT_CLOSED)
        # Universal items occur in every row. All other frequent items are roots.
        self._universal_count = index.count_frequent_items(max(index.row_count, min_count))
        self._root_count = len(self._arrays.counts) - self._universal_count
        self._root_counter = np.zeros(1, np.int64)
        self._max_itemset_size = len(self._arrays.counts)
        if len(self._arrays.rank_rows) and mode == COUNT_NODES:
            self._max_itemset_size = int(np.diff(self._arrays.row_starts).max())
        self._threads: list[threading.Thread] = []
        self._errors: list[BaseException] = []
        # The next two have one entry for each thread, which only that thread writes.
        self._histograms: dict[int, Int64Array] = {}
        self._visited_itemset_counts: dict[int, float] = {}
        self._start_work, self._last_update_time = tracker.work_done, time.monotonic()
        self._search_seconds = 0.0
        self._start_merging_work = tracker.merging_work
        self._next_estimate_seconds, self._estimated_min_count = _MIN_SECONDS_FOR_ESTIMATE, 0
        self._itemset_count: float | None = None
        self._estimate_lock = threading.Lock()
        # Memory must not grow with the thread count, so only the holder of this lock may have a large stack.
        self._large_stack_lock = threading.Lock()

    def count_nodes(self) -> dict[tuple[int, int], int]:
        """Run a search in the mode COUNT_NODES, and return {(prefix_size, optional_count): node_count}.

        The optional items of a node are its perfect extensions and free candidates: its prefix is frequent
        with any subset of them.
        """
        self._run_threads(lambda: lambda nodes: None)
        totals = {(0, self._universal_count): 1}
        for histogram in self._histograms.values():
            prefix_sizes, optional_counts = histogram.nonzero()
            keys = zip(prefix_sizes.tolist(), optional_counts.tolist(), strict=True)
            for key, node_count in zip(keys, histogram[prefix_sizes, optional_counts].tolist(), strict=True):
                totals[key] = totals.get(key, 0) + node_count
        return totals

    def visit_nodes(self, create_visitor: Callable[[], NodeVisitor]) -> None:
        """Run the search, and pass every node to a visitor, in no fixed order.

        `create_visitor` is called on the calling thread, once for each thread that searches.
        """
        visitor = create_visitor()
        if self._index.row_count >= self.min_count and not (self._mode == EMIT_MAXIMAL and self._root_count):
            visitor(self._create_empty_prefix_node())
        self._run_threads(create_visitor, visitor)

    def report_progress(self) -> None:
        """Report the completed fraction. Raise if the job is cancelled, or if any thread has failed."""
        tracker = self._tracker
        if self._errors:
            raise self._errors[0]
        tracker.progress.raise_if_cancelled()
        if tracker.on_work_done:
            tracker.on_work_done()
        if tracker.is_report_due and tracker.progress.has_listener and self._estimate_lock.acquire(False):
            try:
                self._report_estimate()
            finally:
                self._estimate_lock.release()

    def _report_estimate(self) -> None:
        """Report the finished fraction of the itemsets or, if their number is unknown, of the roots."""
        tracker, now = self._tracker, time.monotonic()
        if tracker.work_done > _MAX_INTERPRETED_WORK:
            self._search_seconds += min(now - self._last_update_time, _MAX_SECONDS_BETWEEN_REPORTS)
        seconds, self._last_update_time = self._search_seconds, now
        is_outdated = seconds >= self._next_estimate_seconds and self._estimated_min_count != self.min_count
        if is_outdated and self._mode in (COUNT_NODES, EMIT_ALL):
            self._next_estimate_seconds, self._estimated_min_count = 2 * seconds, self.min_count
            self._itemset_count = estimate_itemset_count(self._index, self.min_count, self._max_size)
        fraction = min(1, max(0, int(self._root_counter[0]) - 1) / max(1, self._root_count))
        if seconds < _MIN_SECONDS_FOR_ESTIMATE:
            tracker.report_progress(fraction)
            return
        if self._itemset_count:
            ratio = self._count_finished_itemsets() / self._itemset_count
            if ratio > _MAX_ESTIMATE_ERROR:
                self._itemset_count = None
            else:
                # The estimate can be too low, so the fraction only approaches 1.
                fraction = ratio / (1 + ratio**4) ** 0.25
        # State merging gives up within seconds, so its part of the time does not continue.
        work = 1 + tracker.work_done - self._start_work
        seconds *= work / (work + tracker.merging_work - self._start_merging_work)
        tracker.report_estimate(SearchEstimate(fraction, seconds, self._itemset_count))

    def _count_finished_itemsets(self) -> float:
        itemset_count = math.fsum(list(self._visited_itemset_counts.values()))
        for histogram in [histogram.copy() for histogram in list(self._histograms.values())]:
            prefix_sizes, optional_counts = histogram.nonzero()
            node_sizes = estimate_node_sizes(prefix_sizes, optional_counts, self._max_size)
            itemset_count += float(histogram[prefix_sizes, optional_counts] @ node_sizes)
        return itemset_count

    def _create_empty_prefix_node(self) -> NodeBatch:
        return NodeBatch(
            starts=np.zeros(1, np.int64),
            prefix_sizes=np.zeros(1, np.int64),
            sizes=np.array([self._universal_count], np.int64),
            counts=np.array([self._index.row_count], np.int64),
            items=self._index.ranked_items[: self._universal_count].copy(),
        )

    def _run_threads(
        self, create_visitor: Callable[[], NodeVisitor], first_visitor: NodeVisitor | None = None
    ) -> None:
        """Search on the calling thread, wait for the threads that it starts, and raise the first error."""
        if not self._root_count or not self._max_size:
            return
        try:
            self._run_worker(first_visitor or create_visitor(), create_visitor)
            self._join_threads()
        except BaseException as interruption:
            # Ctrl-C during the join. The other threads stop only when they see a recorded error.
            self._record_error(interruption)
            self._join_threads()
        if self._errors:
            raise self._errors[0]

    def _record_error(self, error: BaseException) -> None:
        self._errors.append(error)
        if isinstance(error, KeyboardInterrupt):
            # A thread that is waiting for the compiler polls only `progress`.
            self._tracker.progress.cancel()

    def _join_threads(self) -> None:
        for thread in self._threads:
            thread.join()

    def _run_worker(
        self, visitor: NodeVisitor, create_visitor: Callable[[], NodeVisitor] | None = None
    ) -> None:
        """Run `_search_roots`, and record any exception before the large-stack lock is released."""
        with ExitStack() as exit_stack:
            try:
                self._search_roots(visitor, create_visitor, exit_stack)
            except BaseException as error:
                self._record_error(error)

    def _search_roots(
        self, visitor: NodeVisitor, create_visitor: Callable[[], NodeVisitor] | None, exit_stack: ExitStack
    ) -> None:
        """Call the kernel until no root is left.

        Only the first thread has `create_visitor`. It starts the others once the search proves to be long.
        """
        arrays, tracker = self._arrays, self._tracker
        stack = SearchStack.from_index(arrays, self._mode, self._universal_count, self._max_itemset_size)
        work_for_all_pairs = self._root_count**2 * count_words(arrays.row_count) // 2
        initial_work, has_large_stack = tracker.work_done, False
        has_bitsets_only = not len(arrays.rank_rows)
        # `get_ident` would not do, because the identifier of an ended thread can be reused.
        thread_key, visited_itemset_count = id(threading.current_thread()), 0.0
        while stack.registers[STATUS] != FINISHED:
            search, budget = tracker.select_kernel(search_itemsets, work_for_all_pairs)
            if create_visitor and budget == _COMPILED_BUDGET:
                budget = _MIN_WORK_FOR_THREADS
                if tracker.work_done - initial_work >= budget:
                    self._start_threads(create_visitor)
                    create_visitor = None
            limits = self.min_count, self._max_size, self.max_near_misses if has_bitsets_only else NO_LIMIT
            work = search(arrays, stack, self._root_counter, self._mode, *limits, budget)

            tracker.work_done += int(work)
            if stack.registers[EMITTED_COUNT]:
                visitor(nodes := self._get_emitted_nodes(stack))
                if self._mode == EMIT_ALL:
                    optional_counts = nodes.sizes - nodes.prefix_sizes
                    visited_itemset_count += estimate_node_sizes(
                        nodes.prefix_sizes, optional_counts, self._max_size
                    ).sum()
                    self._visited_itemset_counts[thread_key] = float(visited_itemset_count)
            if stack.registers[STATUS] == NEEDS_RESIZE:
                max_words_per_thread = MAX_STACK_WORDS // (get_thread_count() + 1)
                if not has_large_stack and get_required_words(stack) > max_words_per_thread:
                    self._acquire_large_stack_lock(exit_stack)
                    has_large_stack = True
                stack = grow_stack(stack, allocate_max_arena=has_large_stack)
            self._histograms[thread_key] = stack.node_histogram
            self.report_progress()

    def _acquire_large_stack_lock(self, exit_stack: ExitStack) -> None:
        while not self._large_stack_lock.acquire(timeout=_LOCK_POLL_SECONDS):
            self.report_progress()
        exit_stack.callback(self._large_stack_lock.release)

    def _start_threads(self, create_visitor: Callable[[], NodeVisitor]) -> None:
        unclaimed_root_count = self._root_count - int(self._root_counter[0])
        for _ in range(min(get_thread_count() - 1, unclaimed_root_count)):
            thread = threading.Thread(
                target=self._run_worker, args=(create_visitor(),), name="assoclab-search"
            )
            thread.start()
            self._threads.append(thread)

    def _get_emitted_nodes(self, stack: SearchStack) -> NodeBatch:
        """Return the valid part of `stack.output`, with its ranks converted to items."""
        output, node_count = stack.output, stack.registers[EMITTED_COUNT]
        starts, sizes = output.starts[:node_count], output.sizes[:node_count]
        items = self._index.ranked_items.take(output.items[: starts[-1] + sizes[-1]])
        return NodeBatch(starts, output.prefix_sizes[:node_count], sizes, output.counts[:node_count], items)
