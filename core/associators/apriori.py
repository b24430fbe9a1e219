"""WEKA's Apriori: its options, support schedule and report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import find_class_items
from assoclab.core.associators.report import ReportChunk, Section
from assoclab.core.associators.report_lines import (
    METRIC_ABBREVIATIONS,
    ItemListField,
    TextField,
    format_decimals,
    format_integers,
    format_rule_numbers,
    iter_batches,
    iter_itemset_chunks,
    join_fields,
)
from assoclab.core.associators.support_descent import (
    MIN_DELTA,
    CycleModel,
    DescentAssociator,
    SearchSpace,
    StopReason,
    SupportSchedule,
    declare_metric_option,
    declare_min_metric_option,
    declare_support_option,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.mining.rules.query import RuleQuery, TieOrder
from assoclab.core.options import JAVA_INT_MAX, OptionType, declare_option
from assoclab.core.progress import Progress

_DELIMITED_COLUMNS = "Number,Premise,Premise Support,Consequence,Consequence Support,Confidence"


@dataclass(frozen=True)
class AprioriSchedule(SupportSchedule):
    starts_at_full_support: ClassVar[bool] = False

    @override
    def iter_supports(self) -> Iterator[float]:
        support = self.min_support if self.has_single_cycle else max(1.0 - self.step, self.min_support)
        while True:
            yield support
            support = self.get_next_support(support)
            if self.min_support - support >= 1e-6 or round(support * self.row_count) < 1:
                return

    def get_next_support(self, support: float) -> float:
        """Return `support` minus one step. The step that would cross `min_support` stops at it first."""
        # Repeated subtraction, not 1 - k * step: WEKA's row counts depend on the accumulated error.
        stepped = support - self.step
        return stepped if support == self.min_support or stepped > self.min_support else self.min_support

    @override
    def get_min_count(self, support: float) -> int:
        product = support * self.row_count
        if self.rounds_up and product % 1:
            # For class rules WEKA rounds twice, and in single precision.
            return math.floor(float(np.float32(product + 0.5)) + 0.5)
        return max(1, int(product + 0.5))

    @override
    def get_stop_reason(self, last_support: float) -> StopReason:
        is_at_lower_bound = last_support <= self.min_support and self.lower_bound * self.row_count >= 1
        if is_at_lower_bound or self.has_single_cycle:
            return super().get_stop_reason(last_support)
        return StopReason.NO_ROWS_LEFT


@dataclass(frozen=True)
class Apriori(DescentAssociator):
    """Finds association rules in nominal data.

    It lowers the minimum support step by step, until enough rules pass the minimum metric or the lower
    bound is reached. The method is from Agrawal and Srikant (1994); class rules are from Liu, Hsu and Ma
    (1998).
    """

    weka_name: ClassVar[str] = "weka.associations.Apriori"
    restricting_options: ClassVar[tuple[str, ...]] = "upper_bound", "significance"
    generates_candidates: ClassVar[bool] = True
    breaks_ties_by_count: ClassVar[bool] = True
    tie_order_text: ClassVar[str] = (
        "Ties go to the rule in more rows, then to the one with fewer items, then to the earlier items."
    )
    unused_item_reason: ClassVar[str] = "treatZeroAsMissing (-Z) sets aside each attribute's first label"

    output_itemsets: bool = declare_option(
        False, flag="I", label="outputItemSets", help="List every large itemset with its count."
    )
    remove_missing_columns: bool = declare_option(
        False, flag="R", label="removeAllMissingCols", help="First drop the attributes that have no values."
    )
    num_rules: int = declare_option(
        10, flag="N", label="numRules", minimum=1, help="How many rules to look for."
    )
    metric: Metric = declare_metric_option()
    min_metric: float = declare_min_metric_option()
    delta: float = declare_support_option(
        0.05, "D", "delta", "How far the support falls in each cycle.", minimum=MIN_DELTA, maximum=1
    )
    upper_bound: float = declare_support_option(
        1.0, "U", "upperBoundMinSupport", "Rules with more support than this are dropped.", above=0, maximum=1
    )
    lower_bound: float = declare_support_option(
        0.1, "M", "lowerBoundMinSupport", "The support never falls below this.", minimum=0, maximum=1
    )
    significance: float = declare_option(
        -1.0,
        flag="S",
        label="significanceLevel",
        value_type=OptionType.FRACTION,
        maximum=1,
        help="Keep a rule only if its chi-squared p-value is at most this. -1 turns the test off.",
    )
    class_rules: bool = declare_option(
        False, flag="A", label="car", help="Find class rules: those whose consequent is one class label."
    )
    verbose: bool = declare_option(
        False, flag="V", label="verbose", help="Write the model to the run log after every cycle."
    )
    zero_as_missing: bool = declare_option(
        False,
        flag="Z",
        label="treatZeroAsMissing",
        help="Ignore each attribute's first label, such as 'no' in {no, yes}.",
    )
    class_index: int | str = declare_option(
        -1,
        flag="c",
        label="classIndex",
        value_type=OptionType.ATTRIBUTE,
        minimum=-1,
        named_values={"first": 1, "last": -1},
        help="The class attribute for class rules: a name, or a number from 1. -1 is the last.",
    )
    delimiters: str = declare_option(
        "",
        flag="B",
        label="toStringDelimiters",
        help="Two characters, put between the fields and between the items of the rule list.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.significance < 0 and self.significance != -1:
            raise self.get_option("significance").make_error("must be between 0 and 1, or -1 for no test")
        if self.class_rules and self.metric != Metric.CONFIDENCE:
            raise OptionError("Class rules (car, -A) can only be ranked by confidence.", "metric")
        if self.class_rules and self.class_index == 0:
            raise self.get_option("class_index").make_error("counts from 1, or is -1 for the last attribute")
        if len(self.delimiters) not in (0, 2):
            raise self.get_option("delimiters").make_error("must be exactly two characters")

    @override
    def run(self, data: Dataset, progress: Progress) -> CycleModel:
        model = super().run(data, progress)
        if not model.cancelled and _has_report(model):
            self._log_support_difference(model, progress)
        return model

    @property
    @override
    def has_single_cycle(self) -> bool:
        return self.class_rules and self.num_rules == JAVA_INT_MAX

    @property
    @override
    def lists_itemsets(self) -> bool:
        return self.output_itemsets

    @property
    @override
    def logs_every_cycle(self) -> bool:
        return self.verbose

    @override
    def get_schedule(self, row_count: int) -> AprioriSchedule:
        return AprioriSchedule(
            row_count=row_count,
            lower_bound=self.lower_bound,
            min_support=self.lower_bound if self.lower_bound * row_count >= 1 else 1 / row_count,
            step=self.delta,
            max_count=int(self.upper_bound * row_count + 0.5),
            has_single_cycle=self.has_single_cycle,
            rounds_up=self.class_rules,
        )

    @override
    def get_indexed_data(self, data: Dataset) -> Dataset:
        if not self.remove_missing_columns:
            return data
        return data.with_columns(column for column in data.columns if column.count_missing() < len(data))

    @override
    def build_search_space(self, data: Dataset, progress: Progress) -> SearchSpace:
        data = self.get_indexed_data(data)
        self.check_data(data)
        items, class_index = Items.from_dataset(data), self.get_class_index(data)
        is_used = items.labels >= (1 if self.zero_as_missing else 0)
        if class_index is None:
            items = items.take(is_used)
        else:
            is_class = items.attributes == class_index
            items = items.take(np.r_[np.flatnonzero(is_used & ~is_class), np.flatnonzero(is_class)])
        query = RuleQuery(
            self.metric,
            self.min_metric,
            self.num_rules,
            self.get_schedule(len(data)).max_count,
            significance=None if self.significance == -1 else self.significance,
            class_items=find_class_items(items, class_index),
            tie_order=TieOrder.BY_COUNT_AND_CLASS if self.class_rules else TieOrder.BY_COUNT,
        )
        return SearchSpace(items, query, class_index)

    @override
    def get_class_index(self, data: Dataset) -> int | None:
        return self.resolve_attribute("class_index", data) if self.class_rules else None

    @override
    def exclude_absent_labels(self, data: Dataset, absent_labels: Sequence[int | None]) -> Self | None:
        return replace(self, zero_as_missing=True) if set(absent_labels) == {0} else None

    @override
    def include_first_labels(self) -> Self:
        return replace(self, zero_as_missing=False)

    @override
    def describe_itemset_listing(self, model: CycleModel) -> str:
        if not _has_report(model):
            return "The output lists nothing when there is no L(2), but the Itemsets view has it."
        if model.listed_itemsets:
            return "The output lists it."
        return "Tick outputItemSets to have the output list it."

    @override
    def describe_option_effects(self, model: CycleModel) -> dict[str, str]:
        class_effect = "Not used, since car is off."
        if model.class_index is not None:
            class_effect = f"Here: {model.items.data.attributes[model.class_index].name}."
        significance_effect = "Here it is off." if self.significance == -1 else ""
        return {"significance": significance_effect, "class_index": class_effect}

    @override
    def format_text_after_run(self, data: Dataset) -> str:
        if not self.remove_missing_columns or self.upper_bound != 1:
            return self.format_text()
        # With -R, WEKA lowers the upper bound to the support of the most frequent label. That drops no rule.
        return replace(self, upper_bound=int(Items.from_dataset(data).counts.max()) / len(data)).format_text()

    @override
    def iter_report(self, model: CycleModel) -> Iterator[ReportChunk]:
        if not _has_report(model):
            yield ReportChunk("\nNo large itemsets and rules found!\n")
            return
        significance = (
            "" if self.significance == -1 else f"Significance level: {format_decimal(self.significance)}\n"
        )
        yield ReportChunk(
            f"\nApriori\n=======\n\nMinimum support: {self._format_last_support(model)}\n"
            f"Minimum metric <{self.metric.name.lower()}>: {format_decimal(self.min_metric)}\n{significance}"
            f"Number of cycles performed: {len(model.cycles)}\n\nGenerated sets of large itemsets:\n"
        )
        start = 0
        for size, count in enumerate(model.cycles[-1].itemset_counts, 1):
            yield ReportChunk(f"\nSize of set of large itemsets L({size}): {count}\n")
            if itemsets := model.listed_itemsets:
                yield ReportChunk(f"\nLarge Itemsets L({size}):\n", Section.ITEMSETS)
                indices = range(start, start + count)
                if model.listed_premise_counts is None:
                    yield from iter_itemset_chunks(itemsets, indices)
                else:
                    yield from _iter_class_itemset_chunks(itemsets, model.listed_premise_counts, indices)
            start += count
        yield ReportChunk("\nBest rules found:\n\n", Section.RULES)
        yield from self._iter_rule_chunks(model.rules)

    def _log_support_difference(self, model: CycleModel, progress: Progress) -> None:
        """Log the "Minimum support" that WEKA prints for `model`, if it is not the one that was used."""
        weka_support = self._compute_weka_printed_support(model)
        weka_text = _format_support(weka_support, int(weka_support * model.schedule.row_count + 0.5))
        if weka_text != (used_text := self._format_last_support(model)):
            progress.log_message(
                f"The last cycle used a minimum support of {used_text}; "
                f"WEKA mines with the same, but prints {weka_text}.",
                is_routine=True,
            )

    def _compute_weka_printed_support(self, model: CycleModel) -> float:
        """Return the support that WEKA prints: it steps down once too often, then adds the step back."""
        schedule = self.get_schedule(model.schedule.row_count)
        return schedule.get_next_support(model.cycles[-1].support) + self.delta

    def _format_last_support(self, model: CycleModel) -> str:
        """Return the last cycle's support. WEKA's value is used if it differs only by rounding error."""
        support, weka_support = model.cycles[-1].support, self._compute_weka_printed_support(model)
        return _format_support(
            weka_support if abs(weka_support - support) < 1e-9 else support, model.min_count
        )

    def _iter_rule_chunks(self, rules: Rules) -> Iterator[ReportChunk]:
        if self.delimiters:
            more_columns = "" if self.class_rules else ",Lift,Leverage,LeverageT,Conviction"
            yield ReportChunk(f"{_DELIMITED_COLUMNS}{more_columns}\n", Section.RULES)
        field_separator, item_separator = tuple(self.delimiters or "  ")
        number_suffix, arrow = (field_separator, field_separator) if self.delimiters else (". ", " ==> ")
        iter_metric_fields = self._iter_delimited_metrics if self.delimiters else self._iter_labelled_metrics
        for indices, batch_slice in iter_batches(range(len(rules))):
            batch, names = rules.take(batch_slice), rules.items.names
            text = join_fields(
                *format_rule_numbers(indices, self.num_rules, number_suffix),
                ItemListField(names, batch.premises, item_separator),
                format_integers(batch.premise_counts, field_separator, arrow),
                ItemListField(names, batch.consequents, item_separator),
                format_integers(batch.support_counts, field_separator),
                *iter_metric_fields(batch),
            )
            yield ReportChunk(text, Section.RULES, indices)

    def _iter_labelled_metrics(self, rules: Rules) -> Iterator[TextField]:
        """Yield the end of each rule's line, as in `<conf:(1)> lift:(1.6) lev:(0.19) [4] conv:(4.5)`."""
        if self.class_rules:
            yield format_decimals(rules.compute_metric(Metric.CONFIDENCE), "    conf:(", ")\n")
            return
        for metric in Metric:
            if metric is Metric.CONFIDENCE:
                prefix = "    <" if metric == self.metric else "    "
            else:
                prefix = " < " if metric == self.metric else " "
            prefix += f"{METRIC_ABBREVIATIONS[metric]}:("
            suffix = (">" if metric == self.metric else "") + ("\n" if metric is Metric.CONVICTION else "")
            if metric is Metric.LEVERAGE:
                yield format_decimals(rules.compute_metric(metric), prefix, ") [")
                yield _format_leverage_in_rows(rules, "", f"]{suffix}")
            else:
                yield format_decimals(rules.compute_metric(metric), prefix, f"){suffix}")

    def _iter_delimited_metrics(self, rules: Rules) -> Iterator[TextField]:
        """Yield the end of each rule's line under toStringDelimiters, as in `;1;1.6;0.19;4;4.5`."""
        separator = self.delimiters[0]
        metrics = [Metric.CONFIDENCE] if self.class_rules else list(Metric)
        for metric in metrics:
            yield format_decimals(
                rules.compute_metric(metric), separator, "\n" if metric is metrics[-1] else ""
            )
            if metric is Metric.LEVERAGE:
                yield _format_leverage_in_rows(rules, separator, "")


def _has_report(model: CycleModel) -> bool:
    """Return whether WEKA prints the model. With no L(2) and no rule, it prints one sentence instead."""
    return len(model.cycles[-1].itemset_counts) > 1 or len(model.rules) > 0


def _format_support(support: float, count: int) -> str:
    return f"{format_decimal(support)} ({count} instances)"


def _format_leverage_in_rows(rules: Rules, prefix: str, suffix: str) -> TextField:
    return format_integers(
        (rules.compute_metric(Metric.LEVERAGE) * rules.row_count).astype(np.int64), prefix, suffix
    )


def _iter_class_itemset_chunks(
    itemsets: Itemsets, premise_counts: Int64Array, indices: range
) -> Iterator[ReportChunk]:
    """Yield two lines for each itemset: its premise and count, then its class label's index and count."""
    for batch_indices, batch_slice in iter_batches(indices):
        batch = itemsets.take(batch_slice)
        premises, class_items = batch.members.split_last()
        text = join_fields(
            ItemListField(itemsets.items.names, premises, " "),
            format_integers(premise_counts[batch_slice], " ", "\n"),
            format_integers(itemsets.items.labels[class_items]),
            format_integers(batch.counts, "  ", "\n"),
        )
        yield ReportChunk(text, Section.ITEMSETS, batch_indices, lines_per_entry=2)
