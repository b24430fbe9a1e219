"""Warns, soon after its start, that a run may not finish, and finds settings that will."""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from assoclab.core.associators.base import Associator
from assoclab.core.mining.search.driver import NO_LIMIT, WorkTracker
from assoclab.core.mining.search.estimate import SearchEstimate, estimate_itemset_count
from assoclab.core.mining.search.projection import ProjectionCache
from assoclab.core.progress import LogMessage
from assoclab.core.text_format import format_rough_count, format_rough_duration

WARNING_DELAY_SECONDS = 1.2
MAX_QUIET_SECONDS = 20.0
"""A run that is expected to end sooner gets no warning."""
# State merging often overtakes a hopeless search within this work, which a busy machine may need seconds for.
_MIN_WORK = 400_000_000
_MAX_EARLY_SECONDS = 1.5
_WORK_PER_SECOND = 1e9
# The rules of so many itemsets can all be listed: at most 3**13 of any size, or 14 each of up to 4 items.
_MAX_QUICK_ITEMSETS = 5000
_MAX_QUICK_SHORT_ITEMSETS = 100_000


_SHORT_SIZES = 4, 3, 2


class QuickSetting(NamedTuple):
    """An associator that differs from that of a slow run in one option, and finishes."""

    associator: Associator
    title: str
    flag: str
    """The option as a command takes it."""

    @classmethod
    def from_option(cls, associator: Associator, option_name: str) -> Self:
        option = associator.get_option(option_name)
        arguments = associator.format_option_arguments(option)
        return cls(associator, f"Set {option.label} to {arguments[-1]}", " ".join(arguments))


@dataclass(frozen=True, kw_only=True)
class SlowRunWarning(LogMessage):
    """Sent at most once in a run. `text` is `summary` followed by the flags of `settings`."""

    summary: str
    settings: tuple[QuickSetting, ...]


class SlowRunMonitor:
    """Watches the searches of one run, whose minimum count can fall as far as `lowest_min_count`.

    `list_settings` returns the settings to offer.
    """

    def __init__(
        self,
        projections: ProjectionCache,
        lowest_min_count: int,
        max_size: int | None,
        list_settings: Callable[[SlowRunMonitor], Iterator[QuickSetting]],
        tracker: WorkTracker,
    ) -> None:
        self._projections, self._lowest_min_count = projections, lowest_min_count
        self._max_size = max_size or NO_LIMIT
        self._list_settings, self._tracker, self._progress = list_settings, tracker, tracker.progress
        self._next_check_time = time.monotonic() + WARNING_DELAY_SECONDS
        self._itemset_counts: dict[tuple[int, int], float | None] = {}

    def check_estimate(self, estimate: SearchEstimate, min_count: int) -> None:
        """Send a SlowRunWarning if `estimate`, of the search at `min_count`, shows that one is due."""
        is_early = self._tracker.work_done + self._tracker.merging_work < _MIN_WORK
        if time.monotonic() < self._next_check_time or (
            is_early and estimate.elapsed_seconds < _MAX_EARLY_SECONDS
        ):
            return
        self._next_check_time = math.inf
        if not (summary := self._describe_problem(estimate, min_count)):
            self._next_check_time = time.monotonic() + WARNING_DELAY_SECONDS / 4
            return
        settings = tuple(self._list_settings(self))
        if settings:
            advice = f"It finishes with {' or with '.join(setting.flag for setting in settings)}."
        else:
            summary, advice = f"{summary} Remove the attributes that hardly vary.", ""
        warning = SlowRunWarning(f"{summary} {advice}".rstrip(), summary=summary, settings=settings)
        self._progress.send_event(warning)

    def check_finished_cycles(self, min_count: int) -> None:
        """Call `check_estimate` if the cycles down to `min_count` were slow, though no single search was."""
        seconds = (self._tracker.work_done + self._tracker.merging_work) / _WORK_PER_SECOND
        if seconds > _MAX_EARLY_SECONDS:
            self.check_estimate(SearchEstimate(1, seconds, None), min_count)

    def find_quick_level(self, min_counts: Sequence[int]) -> int | None:
        """Return the index of the first of the ascending `min_counts` that has few itemsets, if any has."""
        index = bisect_left(min_counts, True, key=lambda count: self._is_quick(count, self._max_size))
        return index if index < len(min_counts) else None

    def find_quick_size(self) -> int | None:
        """Return a maximum size that leaves few itemsets at the lowest count, if there is one."""
        sizes = (size for size in _SHORT_SIZES if size < self._max_size)
        return next((size for size in sizes if self._is_quick(self._lowest_min_count, size)), None)

    def _is_quick(self, min_count: int, max_size: int) -> bool:
        itemset_count = self._estimate_itemset_count(min_count, max_size)
        max_itemset_count = (
            _MAX_QUICK_SHORT_ITEMSETS if max_size <= max(_SHORT_SIZES) else _MAX_QUICK_ITEMSETS
        )
        return itemset_count is not None and itemset_count <= max_itemset_count

    def _estimate_itemset_count(self, min_count: int, max_size: int) -> float | None:
        if (key := (min_count, max_size)) not in self._itemset_counts:
            self._progress.raise_if_cancelled()
            counts = [
                estimate_itemset_count(index, min_count, max_size)
                for index in self._projections.list_searched_indexes(min_count)
            ]
            self._itemset_counts[key] = None if None in counts else sum(filter(None, counts))
        return self._itemset_counts[key]

    def _describe_problem(self, estimate: SearchEstimate, min_count: int) -> str:
        """Return how long the run may take, or "" if it is within MAX_QUIET_SECONDS."""
        seconds = estimate.total_seconds
        if seconds > MAX_QUIET_SECONDS and estimate.fraction < 1:
            size = (
                f" through {format_rough_count(count)} itemsets" if (count := estimate.itemset_count) else ""
            )
            return (
                f"This run may take {format_rough_duration(seconds)} for the search{size} "
                f"in {min_count:,} or more rows."
            )
        if min_count > self._lowest_min_count and estimate.fraction:
            current_count = self._estimate_itemset_count(min_count, self._max_size)
            final_count = self._estimate_itemset_count(self._lowest_min_count, self._max_size)
            seconds *= final_count / current_count if final_count and current_count else 0
            if final_count and seconds > MAX_QUIET_SECONDS:
                return (
                    "Unless it finds enough rules sooner, this run may take "
                    f"{format_rough_duration(seconds)}: there are "
                    f"{format_rough_count(final_count)} itemsets at the lowest support."
                )
        return ""
