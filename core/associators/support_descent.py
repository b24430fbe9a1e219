"""Support descent, the strategy of WEKA's Apriori and FPGrowth.

The minimum support falls in cycles, until one cycle has enough rules or the lower bound is reached. The
cycles are a contract on the output: one incremental search serves all of them.
"""

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self, override

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Associator, ItemsetModel, RuleModel
from assoclab.core.associators.report import ReportChunk, ReportCount, Section, truncate_report
from assoclab.core.associators.slow_runs import QuickSetting, SlowRunMonitor
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, LimitError
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.items import Items
from assoclab.core.mining.itemsets.search import count_class_itemsets_by_size, count_frequent_by_size
from assoclab.core.mining.itemsets.store import check_listing_limits
from assoclab.core.mining.itemsets.support_counts import count_supports
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import ItemsetKind, Itemsets, Rules
from assoclab.core.mining.rules.generation import generate_all_rules
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.rules.search import RuleSearch
from assoclab.core.mining.search.driver import WorkTracker
from assoclab.core.mining.search.projection import ProjectionCache
from assoclab.core.options import Option, OptionType, declare_option, format_percent_hint
from assoclab.core.progress import Progress, ProgressEvent
from assoclab.core.text_format import format_count

MIN_DELTA = 1e-5
"""Every cycle is stored and drawn, so their number must be bounded."""
# Enough for MIN_DELTA. Only a delta that is given in rows can exceed it.
_MAX_CYCLES = 110_000
# With more possible rules than this, counting those that pass would cost more than finding the best.
_MAX_POSSIBLE_RULES_TO_COUNT = 2000
_MAX_COUNTS_IN_LOG_LINE = 12
_MAX_LOGGED_CHARACTERS = 20_000
_EXACT_PRODUCT_DECIMALS = 6
_ROUND_SUPPORTS = sorted(
    {digits / 10**power for power in range(2, 7) for digits in range(10, 100, 5)} | {0.99}
)


class StopReason(enum.Enum):
    ENOUGH_RULES = enum.auto()
    LOWER_BOUND = enum.auto()
    NO_ROWS_LEFT = enum.auto()  # the next support would be less than one row
    SINGLE_CYCLE = enum.auto()  # all rules at the lower bound were requested
    CANCELLED = enum.auto()


class SupportOrigin(enum.Enum):
    """How a cycle's support was derived."""

    FULL = enum.auto()  # the initial support of 1
    STEP = enum.auto()  # the previous support (1 before the first cycle) minus the step
    LOWER_BOUND = enum.auto()  # the lower bound as it was given
    ROW_COUNT = enum.auto()  # a lower bound in rows, divided by the number of rows


class SupportLevel(NamedTuple):
    support: float
    min_count: int


@dataclass(frozen=True)
class Cycle(ProgressEvent):
    """The outcome of one support level. It is also sent to the progress listener when the cycle ends."""

    number: int
    support: float
    min_count: int
    itemset_counts: tuple[int, ...]
    """The sizes of L(1), L(2) and so on, which can exceed 64 bits. For class rules, L(k) has k items and a
    class label."""
    rule_count: int
    has_more_rules: bool
    """True if the search stopped counting, so that `rule_count` is a lower bound."""
    row_count: int
    """The number of rows that were mined."""

    def format_log_line(self, *, shows_number: bool = True) -> str:
        """Return this cycle's line in the run log, which starts with its number if `shows_number`."""
        shown_counts = self.itemset_counts[:_MAX_COUNTS_IN_LOG_LINE]
        itemsets = ", ".join(f"L({size}) {count:,}" for size, count in enumerate(shown_counts, 1))
        if len(self.itemset_counts) > _MAX_COUNTS_IN_LOG_LINE:
            itemsets += f" … L({len(self.itemset_counts)}), {sum(self.itemset_counts):,} in all"
        rules = (
            f"{self.rule_count:,} or more rules"
            if self.has_more_rules
            else format_count(self.rule_count, "rule")
        )
        support = f"support {format_decimal(self.support, 6)} ({self.min_count:,} of {self.row_count:,} rows)"
        prefix = f"Cycle {self.number}:" if shows_number else "Minimum"
        return f"{prefix} {support}; {itemsets or 'no large itemsets'}; {rules}"


@dataclass(frozen=True)
class SupportSchedule(ABC):
    """The supports that an associator tries on `row_count` rows, in WEKA's floating-point arithmetic."""

    row_count: int
    lower_bound: float
    """The value of the option, from which `min_support` is derived."""
    min_support: float
    step: float
    """The fraction by which the support falls in each cycle."""
    max_count: int
    """The upper bound on a rule's support count."""
    has_single_cycle: bool
    rounds_up: bool
    """Whether support times `row_count` is rounded up. Otherwise it is rounded to the nearest integer."""
    starts_at_full_support: ClassVar[bool]
    """Whether the first support is 1. Otherwise it is one step lower."""
    is_exact: ClassVar[bool] = False
    """Whether the only support is the one that the user typed, with none of WEKA's rounding."""

    @abstractmethod
    def iter_supports(self) -> Iterator[float]:
        """Yield every support that a run would try if it never found enough rules."""

    @abstractmethod
    def get_min_count(self, support: float) -> int:
        """Return the number of rows that an itemset needs to be large at `support`."""

    def get_stop_reason(self, last_support: float) -> StopReason:
        """Return why the schedule has no support after `last_support`."""
        return StopReason.SINGLE_CYCLE if self.has_single_cycle else StopReason.LOWER_BOUND

    @property
    def lower_bound_count(self) -> int:
        return self.get_min_count(self.min_support)

    def list_levels(self) -> list[SupportLevel]:
        """Return each of `iter_supports` with its count. Raise LimitError if there are too many."""
        supports = list(islice(self.iter_supports(), _MAX_CYCLES + 1))
        if len(supports) > _MAX_CYCLES:
            raise LimitError(f"These settings give over {_MAX_CYCLES:,} cycles. Raise delta (-D).", "delta")
        return [SupportLevel(support, self.get_min_count(support)) for support in supports]

    def get_exact_product(self, support: float) -> Fraction:
        """Return `support` times `row_count`, rounded so that the error of repeated subtraction is gone."""
        return round(Fraction(support) * self.row_count, _EXACT_PRODUCT_DECIMALS)

    def get_exact_min_count(self, support: float) -> int:
        """Return the count that exact arithmetic gives for `support`. `get_min_count` can differ by one."""
        product = self.get_exact_product(support)
        return max(1, math.ceil(product) if self.rounds_up else math.floor(product + Fraction(1, 2)))

    def classify_support(self, support: float, previous_support: float | None) -> SupportOrigin:
        """Return how `support` follows from `previous_support`, which is None in the first cycle."""
        if previous_support is None and support == 1 and self.starts_at_full_support:
            return SupportOrigin.FULL
        stepped = (1.0 if previous_support is None else previous_support) - self.step
        if math.isclose(stepped, support, abs_tol=1e-9) and not self.has_single_cycle:
            return SupportOrigin.STEP
        return SupportOrigin.LOWER_BOUND if self.min_support == self.lower_bound else SupportOrigin.ROW_COUNT


class SearchSpace(NamedTuple):
    """What an associator's options select from the data, and which rules they accept."""

    items: Items
    query: RuleQuery
    class_index: int | None = None


def declare_metric_option() -> Any:
    return declare_option(Metric.CONFIDENCE, flag="T", label="metricType", help="What ranks the rules.")


def declare_min_metric_option() -> Any:
    return declare_option(
        0.9,
        flag="C",
        label="minMetric",
        value_type=OptionType.FRACTION,
        dynamic_default=lambda associator: associator.metric.default_minimum,
        help="A rule is kept when its metric is at least this.",
    )


def declare_support_option(default: float, flag: str, label: str, help: str, **limits: Any) -> Any:
    return declare_option(default, flag=flag, label=label, help=help, value_type=OptionType.SUPPORT, **limits)


class DescentAssociator(Associator):
    """An associator that mines by support descent.

    This class is not a dataclass, so that each subclass can declare the six options below in WEKA's order.
    """

    num_rules: int
    metric: Metric
    min_metric: float
    delta: float
    upper_bound: float
    lower_bound: float

    counts_all_rules: ClassVar[bool] = False
    """Whether the report needs the exact number of rules that pass, and not only the best `num_rules`."""
    restricting_options: ClassVar[tuple[str, ...]]
    """The options that can each remove every rule, apart from `min_metric` and `lower_bound`."""
    support_option: ClassVar[str] = "lower_bound"
    metric_option: ClassVar[str] = "min_metric"
    """The names of the options from which `lower_bound` and `min_metric` come."""
    size_option: ClassVar[str | None] = None
    """The name of the option that limits the number of items in a rule, if there is one."""
    generates_candidates: ClassVar[bool]
    """Whether the published algorithm works level by level, with candidate itemsets."""
    breaks_ties_by_count: ClassVar[bool]
    tie_order_text: ClassVar[str]
    """A sentence on the order of rules whose metric is equal."""
    unused_item_reason: ClassVar[str]
    """A clause on why a label of the data can be missing from the model's items."""

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.metric in (Metric.CONFIDENCE, Metric.LEVERAGE) and self.min_metric > 1:
            problem = f"cannot be {self.min_metric:.15g}: {self.metric.name.lower()} is never above 1"
            raise self.get_option("min_metric").make_error(problem, format_percent_hint(self.min_metric))

    @override
    def run(self, data: Dataset, progress: Progress) -> CycleModel:
        """Mine `data`. If `progress` is cancelled, return the finished cycles and no rules."""
        return _Descent(self, data, progress).run_cycles()

    @property
    @override
    def target_rule_count(self) -> int | None:
        return None if self.has_single_cycle else self.num_rules

    @override
    def format_option_hint(self, option: Option, row_count: int) -> str:
        if option.value_type is not OptionType.SUPPORT or not row_count:
            return ""
        schedule = self.get_schedule(row_count)
        rows = {
            "lower_bound": f"{schedule.lower_bound_count:,}",
            "upper_bound": f"{min(schedule.max_count, row_count):,}",
            "delta": f"{round(self.delta if self.delta > 1 else self.delta * row_count, 2):,.10g}",
        }[option.name]
        return f"{getattr(self, option.name):g} is {rows} of {row_count:,} rows."

    # What a subclass contributes to a run.

    @property
    def has_single_cycle(self) -> bool:
        """Whether the options ask for all rules at the lower bound."""
        raise NotImplementedError

    @property
    def lists_itemsets(self) -> bool:
        """Whether the report lists the large itemsets of the last cycle."""
        return False

    @property
    def logs_every_cycle(self) -> bool:
        """Whether the model is written to the log after each cycle."""
        return False

    def get_schedule(self, row_count: int) -> SupportSchedule:
        raise NotImplementedError

    def build_search_space(self, data: Dataset, progress: Progress) -> SearchSpace:
        """Return the items and the query for `data`. Raise an AssocLabError if it cannot be mined."""
        raise NotImplementedError

    def iter_report(self, model: CycleModel) -> Iterator[ReportChunk]:
        """Yield the report of `model`, which is not cancelled."""
        raise NotImplementedError

    def get_report_names(self, items: Items) -> list[str]:
        """Return the name that the report prints for each of `items`."""
        return items.names

    # What a subclass contributes to the suggestions and the By hand pages.

    @property
    def support_label(self) -> str:
        return self.get_option(self.support_option).label

    @property
    def metric_label(self) -> str:
        return self.get_option(self.metric_option).label

    def with_thresholds(self, support: float | None, min_metric: float | None) -> Self:
        """Return a copy with the fraction `support` as its lower bound, and `min_metric`. None keeps one."""
        return self.with_options(
            lower_bound=self.lower_bound if support is None else support,
            min_metric=self.min_metric if min_metric is None else min_metric,
        )

    def get_class_index(self, data: Dataset) -> int | None:
        """Return the index of the class attribute in `data`, or None unless class rules are mined."""
        return None

    def exclude_absent_labels(self, data: Dataset, absent_labels: Sequence[int | None]) -> Self | None:
        """Return a copy whose options ignore exactly label `absent_labels[i]` of each attribute `i`.

        Return None if no option does that. An entry is None for an attribute that has no such label.
        """
        raise NotImplementedError

    def include_first_labels(self) -> Self:
        """Return a copy without any option that ignores the first label of every attribute."""
        return self

    def describe_itemset_listing(self, model: CycleModel) -> str:
        """Return a sentence on whether the report of `model` lists a given large itemset."""
        raise NotImplementedError

    def describe_option_effects(self, model: CycleModel) -> dict[str, str]:
        """Return a sentence on the effect in `model` of each option that only this subclass has, by name."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CycleModel(RuleModel, ItemsetModel):
    """The model of a support descent: its cycles, and the rules and itemsets of the last one.

    If it was cancelled before the first cycle ended, `min_count` is more than the number of rows.
    """

    associator: DescentAssociator
    schedule: SupportSchedule
    cycles: tuple[Cycle, ...]
    stop_reason: StopReason
    listed_itemsets: Itemsets | None = None
    """The last cycle's itemsets, if the report lists them."""
    listed_premise_counts: Int64Array | None = None
    """For class rules, the count of each listed itemset without its class label."""

    @property
    def max_count(self) -> int:
        return self.schedule.max_count

    @property
    @override
    def cancelled(self) -> bool:
        return self.stop_reason is StopReason.CANCELLED

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        return self.associator.iter_report(self)

    @override
    def get_report_counts(self, section: Section, index: int) -> Sequence[ReportCount]:
        names = self.associator.get_report_names(self.items)

        def get_names(itemset: tuple[int, ...]) -> list[str]:
            return [names[item] for item in itemset]

        if section is Section.RULES:
            return self.get_rule_counts(index, names)
        assert self.listed_itemsets is not None
        itemset, count = self.listed_itemsets.members[index], int(self.listed_itemsets.counts[index])
        if self.listed_premise_counts is None:
            return (ReportCount(get_names(itemset), count, itemset),)
        premise, class_label = itemset[:-1], self.items.labels[itemset[-1]]
        return (
            ReportCount(get_names(premise), int(self.listed_premise_counts[index]), premise),
            ReportCount([str(class_label)], count, itemset, line_offset=1),
        )

    @override
    def without_listed_itemsets(self) -> Self:
        return replace(self, listed_itemsets=None, listed_premise_counts=None)

    @override
    def list_itemsets(self, kind: ItemsetKind, progress: Progress) -> Itemsets:
        if kind == "all" and self.listed_itemsets:
            return self.listed_itemsets
        return super().list_itemsets(kind, progress)

    @override
    def count_itemsets(self, kind: ItemsetKind, progress: Progress) -> list[int]:
        if kind != "all":
            return super().count_itemsets(kind, progress)
        counts = list(self.cycles[-1].itemset_counts) if self.cycles else []
        return [0, *counts] if self.query.class_items and counts else counts


class _Descent:
    """The state of one run of a DescentAssociator."""

    def __init__(self, associator: DescentAssociator, data: Dataset, progress: Progress) -> None:
        self._associator, self._data, self._progress = associator, data, progress
        self._items, self._query, self._class_index = associator.build_search_space(data, progress)
        self._schedule = associator.get_schedule(len(self._items.data))
        self._cycles: list[Cycle] = []

    def run_cycles(self) -> CycleModel:
        tracker = WorkTracker(self._progress)
        try:
            levels = self._schedule.list_levels()
            model = self._generate_rules(*levels) if self._schedule.is_exact else None
            return model or self._search_levels(levels, tracker)
        except Cancelled:
            return self._build_model(Rules.create_empty(self._items), StopReason.CANCELLED)
        finally:
            # The callback refers to `tracker`, and that reference cycle would retain the index and the data.
            tracker.on_estimate = None

    def _generate_rules(self, level: SupportLevel) -> CycleModel | None:
        """Return the model of the only `level` from a stored list of its itemsets, if that method suits."""
        generated = generate_all_rules(self._items, level.min_count, self._query, self._progress)
        if generated is None:
            return None
        itemsets, rules = generated
        cycle = Cycle(1, *level, tuple(itemsets.count_by_size()), len(rules), False, rules.row_count)
        self._cycles.append(cycle)
        self._progress.send_event(cycle)
        model = self._build_model(rules, StopReason.SINGLE_CYCLE)
        return replace(model, listed_itemsets=itemsets) if self._associator.lists_itemsets else model

    def _search_levels(self, levels: Sequence[SupportLevel], tracker: WorkTracker) -> CycleModel:
        query, progress, row_count = self._query, self._progress, self._schedule.row_count
        target_rule_count = self._associator.target_rule_count
        lowest_min_count = min(level.min_count for level in levels)
        projections = ProjectionCache(self._items, query.class_items, lowest_min_count, progress)
        search = RuleSearch(projections, query, tracker)
        monitor = SlowRunMonitor(
            projections, lowest_min_count, query.max_size, self._iter_quick_settings, tracker
        )
        tracker.on_estimate = lambda estimate: monitor.check_estimate(
            estimate, levels[len(self._cycles)].min_count
        )
        itemset_counts: tuple[int, ...] = ()
        previous_min_count, is_counting_rules = math.inf, True
        for number, (support, min_count) in enumerate(levels, 1):
            progress.raise_if_cancelled()
            if min_count > previous_min_count:
                # For class rules WEKA rounds twice, so that a lower support can need more rows.
                search, itemset_counts = RuleSearch(projections, query, tracker), ()
            if min_count != previous_min_count:
                previous_min_count, previous_itemset_counts = min_count, itemset_counts
                tracker.status_text = f"Cycle {number}: counting itemsets"
                progress.report_status(tracker.status_text)
                itemset_counts = self._count_itemsets(projections, min_count, tracker)
                # With no new itemset there can be no new rule.
                if itemset_counts != previous_itemset_counts:
                    tracker.status_text = f"Cycle {number}: finding rules"
                    is_counting_rules = self._should_count_rules(itemset_counts)
                    search.search_down_to(min_count, is_counting_rules)
            rule_count = search.accepted_count if is_counting_rules else len(search.collector)
            has_enough = target_rule_count is not None and rule_count >= target_rule_count
            has_more = has_enough and not is_counting_rules
            cycle = Cycle(number, support, min_count, itemset_counts, rule_count, has_more, row_count)
            self._cycles.append(cycle)
            progress.send_event(cycle)
            stop_reason = StopReason.ENOUGH_RULES if has_enough else self._schedule.get_stop_reason(support)
            if self._associator.logs_every_cycle and progress.has_listener:
                self._log_model(self._build_finished_model(search, stop_reason))
            if has_enough:
                break
            monitor.check_finished_cycles(min_count)
        return self._build_finished_model(search, stop_reason)

    def _iter_quick_settings(self, monitor: SlowRunMonitor) -> Iterator[QuickSetting]:
        """Yield settings with which the run finishes: a higher lower bound, and shorter rules."""
        associator, schedule = self._associator, self._schedule
        supports = [support for support in _ROUND_SUPPORTS if support > schedule.min_support]
        index = monitor.find_quick_level([max(1, int(support * schedule.row_count)) for support in supports])
        quick_supports = [] if index is None else [supports[index]]
        quick_supports += [round(cycle.support, 6) for cycle in self._cycles[-1:] if cycle.support < 1]
        if quick_supports:
            changed = associator.with_thresholds(min(quick_supports), None)
            yield QuickSetting.from_option(changed, associator.support_option)
        if associator.size_option and (max_size := monitor.find_quick_size()):
            changed = associator.with_options(**{associator.size_option: max_size})
            yield QuickSetting.from_option(changed, associator.size_option)

    def _should_count_rules(self, itemset_counts: tuple[int, ...]) -> bool:
        """Return whether to count every rule that passes: if the report needs it, or if that is cheap."""
        possible_rule_count = sum(count << size for size, count in enumerate(itemset_counts, 1))
        return self._associator.counts_all_rules or possible_rule_count <= _MAX_POSSIBLE_RULES_TO_COUNT

    def _count_itemsets(
        self, projections: ProjectionCache, min_count: int, tracker: WorkTracker
    ) -> tuple[int, ...]:
        if self._query.class_items:
            counts = count_class_itemsets_by_size(projections, min_count, tracker)
        else:
            counts = count_frequent_by_size(projections.full_index, min_count, tracker, self._query.max_size)
        if self._associator.lists_itemsets:
            check_listing_limits(
                counts, "Turn off outputItemSets (-I): the sizes and the rules need no list."
            )
        return tuple(counts)

    def _log_model(self, model: CycleModel) -> None:
        report = truncate_report(model.iter_report(), _MAX_LOGGED_CHARACTERS)
        text = (
            report.text.rstrip() if report.is_complete else f"{report.text}(The rest is left out of the log.)"
        )
        self._progress.log_message(text)

    def _build_finished_model(self, search: RuleSearch, stop_reason: StopReason) -> CycleModel:
        model = self._build_model(search.collector.get_top_rules(), stop_reason)
        if not self._associator.lists_itemsets:
            return model
        itemsets, premise_counts = model.list_itemsets("all", self._progress), None
        if self._query.class_items:
            premise_counts = count_supports(self._items, itemsets.members.split_last()[0], self._progress)
        return replace(model, listed_itemsets=itemsets, listed_premise_counts=premise_counts)

    def _build_model(self, rules: Rules, stop_reason: StopReason) -> CycleModel:
        return CycleModel(
            associator=self._associator,
            data=self._data,
            rules=rules,
            query=self._query,
            lower_bound_count=self._schedule.lower_bound_count,
            items=self._items,
            min_count=self._cycles[-1].min_count if self._cycles else self._schedule.row_count + 1,
            max_size=self._query.max_size,
            class_index=self._class_index,
            schedule=self._schedule,
            cycles=tuple(self._cycles),
            stop_reason=stop_reason,
        )
