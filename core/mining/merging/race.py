"""Chooses between the depth-first search and state merging, by running both until one finishes.

Which is faster cannot be told in advance, and either can be so by a factor of millions. They are interleaved
by work done, not by time. Both give the same result.
"""

import threading
from collections.abc import Callable

from assoclab.core.mining.merging.states import Steps
from assoclab.core.mining.search.driver import WorkTracker

SEARCH_HEAD_START = 30_000_000
"""A search with less work than this, which is about 20 ms, never starts state merging."""
# The work that state merging gets for each unit of the search's work. Once the search is long enough to repay
# an estimate of the number of itemsets, it is proportional to that estimate, within the bounds.
_FIRST_WORK_RATIO, _MIN_WORK_RATIO, _MAX_WORK_RATIO = 1 / 16, 1 / 100, 8
_ITEMSETS_FOR_EQUAL_WORK = 2e9
_MIN_WORK_FOR_ESTIMATE = 120_000_000
_CREDIT_GROWTH = 8
_MAX_CREDIT = 400_000_000


class _MergingFinishedError(Exception):
    """Ends the threads of a search whose result is no longer needed."""


class _Race[T]:
    def __init__(
        self, tracker: WorkTracker, steps: Steps[T], estimate_size: Callable[[], float | None]
    ) -> None:
        self.result: T | None = None
        self._tracker, self._steps, self._estimate_size = tracker, steps, estimate_size
        self._start_work = self._credited_work = tracker.work_done + SEARCH_HEAD_START
        self._credit: float = tracker.merging_credit
        self._work_ratio: float | None = None
        self._is_running, self._lock = True, threading.Lock()

    def advance_merging(self) -> None:
        """Run steps until they have used their credit. Any thread of the search may call this."""
        if not self._is_running or not self._lock.acquire(blocking=False):
            return
        try:
            self._add_credit()
            while self._is_running and self._credit > 0:
                self._tracker.progress.raise_if_cancelled()
                work = next(self._steps)
                self._credit -= work
                self._tracker.merging_work += work
        except StopIteration as stop:
            self.result, self._is_running = stop.value, False
            if self.result is not None:
                raise _MergingFinishedError from None
        finally:
            self._lock.release()

    def _add_credit(self) -> None:
        """Add the credit for the work that the search has done since the last call."""
        work_done = max(self._tracker.work_done, self._credited_work)
        new_credit = (work_done - self._credited_work) * (self._work_ratio or _FIRST_WORK_RATIO)
        self._credit += new_credit if self._work_ratio is None else min(new_credit, _MAX_CREDIT / 4)
        self._credited_work = work_done
        if self._work_ratio is None and work_done - self._start_work >= _MIN_WORK_FOR_ESTIMATE:
            ratio = (self._estimate_size() or 0) / _ITEMSETS_FOR_EQUAL_WORK
            self._work_ratio = min(max(ratio, _MIN_WORK_RATIO), _MAX_WORK_RATIO)


def run_race[T](
    tracker: WorkTracker,
    run_search: Callable[[], T],
    steps: Steps[T],
    estimate_size: Callable[[], float | None],
) -> T:
    """Return the result of `run_search` or of `steps`, whichever finishes first.

    `estimate_size` returns about how many itemsets the search covers, or None if that is unknown. If `steps`
    wins, it starts first in the next race of `tracker`, which is on similar data.
    """
    race, initial_merging_work = _Race(tracker, steps, estimate_size), tracker.merging_work
    tracker.on_work_done = race.advance_merging
    try:
        race.advance_merging()
        result = run_search()
    except _MergingFinishedError:
        assert race.result is not None
        credit = _CREDIT_GROWTH * (tracker.merging_work - initial_merging_work)
        tracker.merging_credit = min(_MAX_CREDIT, max(credit, tracker.merging_credit))
        return race.result
    finally:
        tracker.on_work_done = None
    tracker.merging_credit = 0
    return result
