"""WEKA's FPGrowth: its options, support schedule and report."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.associators.report import ReportChunk, Section
from assoclab.core.associators.report_lines import (
    METRIC_ABBREVIATIONS,
    ItemListField,
    TextField,
    format_decimals,
    format_integers,
    format_rule_numbers,
    iter_batches,
    join_fields,
)
from assoclab.core.associators.support_descent import (
    MIN_DELTA,
    CycleModel,
    DescentAssociator,
    SearchSpace,
    SupportSchedule,
    declare_metric_option,
    declare_min_metric_option,
    declare_support_option,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import describe_unknown_name
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.rules.query import RuleQuery, TieOrder
from assoclab.core.options import JAVA_INT_MAX, OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


@dataclass(frozen=True)
class FPGrowthSchedule(SupportSchedule):
    starts_at_full_support: ClassVar[bool] = True

    @override
    def iter_supports(self) -> Iterator[float]:
        support = self.min_support if self.has_single_cycle else 1.0
        while True:
            yield support
            if support == self.min_support:
                return
            support -= self.step
            if support < self.min_support:
                if support + self.step <= self.min_support:
                    return
                support = self.min_support

    @override
    def get_min_count(self, support: float) -> int:
        lower_bound_count = max(1, _compute_lower_bound_count(self.lower_bound, self.row_count))
        if support <= self.min_support:
            return lower_bound_count
        return max(math.ceil(support * self.row_count), lower_bound_count)


@dataclass(frozen=True)
class FPGrowth(DescentAssociator):
    """Finds association rules in basket data, where each attribute is one item that a row has or lacks.

    It takes attributes with one or two labels, and lowers the minimum support step by step until enough
    rules pass. The method is from Han, Pei and Yin (2000).
    """

    weka_name: ClassVar[str] = "weka.associations.FPGrowth"
    parses_dynamic_defaults: ClassVar[bool] = False
    supported_attributes_text: ClassVar[str] = "attributes with one or two labels"
    counts_all_rules: ClassVar[bool] = True
    restricting_options: ClassVar[tuple[str, ...]] = (
        "max_items",
        "upper_bound",
        "transactions_contain",
        "rules_contain",
    )
    size_option: ClassVar[str] = "max_items"
    generates_candidates: ClassVar[bool] = False
    breaks_ties_by_count: ClassVar[bool] = False
    tie_order_text: ClassVar[str] = (
        "Ties go to the rule with fewer items, then to the one with the more common items."
    )
    unused_item_reason: ClassVar[str] = "positiveIndex makes only one label of each attribute an item"

    positive_index: int = declare_option(
        2,
        flag="P",
        label="positiveIndex",
        minimum=1,
        maximum=2,
        help="Which label of a two-label attribute means that the item is present.",
    )
    max_items: int = declare_option(
        -1, flag="I", label="maxNumberOfItems", minimum=-1, help="The most items in a rule. -1 is no limit."
    )
    num_rules: int = declare_option(
        10, flag="N", label="numRulesToFind", minimum=1, help="How many rules to look for."
    )
    metric: Metric = declare_metric_option()
    min_metric: float = declare_min_metric_option()
    delta: float = declare_support_option(
        0.05,
        "D",
        "delta",
        "How far the support falls in each cycle. Above 1 it is a number of rows.",
        minimum=MIN_DELTA,
    )
    upper_bound: float = declare_support_option(
        1.0,
        "U",
        "upperBoundMinSupport",
        "Rules with more support than this are dropped. Above 1 it is a number of rows.",
        above=0,
    )
    lower_bound: float = declare_support_option(
        0.1,
        "M",
        "lowerBoundMinSupport",
        "The support never falls below this. Above 1 it is a number of rows.",
        minimum=0,
    )
    all_rules: bool = declare_option(
        False,
        flag="S",
        label="findAllRulesForSupportLevel",
        help="List every rule at the lower bound, in one cycle.",
    )
    transactions_contain: str = declare_option(
        "",
        flag="transactions",
        label="transactionsMustContain",
        value_type=OptionType.NAMES,
        help="Mine only the rows that hold these items: attribute names, separated by commas.",
    )
    rules_contain: str = declare_option(
        "",
        flag="rules",
        label="rulesMustContain",
        value_type=OptionType.NAMES,
        help="Keep only the rules that hold these items: attribute names, separated by commas.",
    )
    use_or: bool = declare_option(
        False,
        flag="use-or",
        label="useORForMustContainList",
        help="One of the listed items is enough, in both lists.",
    )

    @override
    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        return [
            index for index, attribute in enumerate(data.attributes) if len(attribute.labels) not in (1, 2)
        ]

    @override
    def suggest_alternative(self, data: Dataset) -> Associator | None:
        return None if Apriori().find_unsupported_attributes(data) else Apriori()

    @property
    @override
    def has_single_cycle(self) -> bool:
        return self.all_rules

    @override
    def get_schedule(self, row_count: int) -> FPGrowthSchedule:
        return FPGrowthSchedule(
            row_count=row_count,
            lower_bound=self.lower_bound,
            min_support=_convert_to_fraction(self.lower_bound, row_count),
            step=_convert_to_fraction(self.delta, row_count),
            max_count=_convert_to_count(self.upper_bound, row_count),
            has_single_cycle=self.has_single_cycle,
            rounds_up=True,
        )

    @override
    def build_search_space(self, data: Dataset, progress: Progress) -> SearchSpace:
        for option_name in ("transactions_contain", "rules_contain"):
            for name in _split_names(getattr(self, option_name)):
                if name not in data.indices_by_name:
                    hint = describe_unknown_name(name, data.indices_by_name, "attribute")
                    raise self.get_option(option_name).make_error("has an unknown name", f" {hint}")
        self.check_data(data)
        items = self._build_items(data)
        if required_items := _find_named_items(items, self.transactions_contain):
            match_counts = np.sum([items.get_row_mask([item]) for item in required_items], axis=0)
            rows = np.flatnonzero(match_counts >= (1 if self.use_or else len(required_items)))
            if not len(rows):
                raise self.get_option("transactions_contain").make_error("leaves no rows to mine")
            items = self._build_items(data.take_rows(rows))
        query = RuleQuery(
            self.metric,
            self.min_metric,
            JAVA_INT_MAX if self.all_rules else self.num_rules,
            self.get_schedule(len(items.data)).max_count,
            max_size=self.max_items if self.max_items > 0 else None,
            mentions=_find_named_items(items, self.rules_contain),
            matches_any_mention=self.use_or,
            tie_order=TieOrder.BY_ITEMSET,
        )
        return SearchSpace(items, query)

    @override
    def exclude_absent_labels(self, data: Dataset, absent_labels: Sequence[int | None]) -> Self | None:
        is_binary = all(len(attribute.labels) == 2 for attribute in data.attributes)
        if is_binary and set(absent_labels) in ({0}, {1}):
            return replace(self, positive_index=1 if absent_labels[0] else 2)
        return None

    @override
    def describe_itemset_listing(self, model: CycleModel) -> str:
        return "FPGrowth prints no itemsets, but the Itemsets view has it."

    @override
    def describe_option_effects(self, model: CycleModel) -> dict[str, str]:
        return {"transactions_contain": f"That left {format_count(model.schedule.row_count, 'row')}."}

    @override
    def iter_report(self, model: CycleModel) -> Iterator[ReportChunk]:
        rule_count = model.cycles[-1].rule_count
        if not rule_count:
            yield ReportChunk("No rules found!")
            return
        top_count = min(self.num_rules, rule_count)
        heading = f"FPGrowth found {rule_count} rules"
        heading += "\n" if self.all_rules else f" (displaying top {top_count})\n"
        if self.transactions_contain:
            heading += f"\nUsing only transactions that contain: {self.transactions_contain}"
        if self.rules_contain:
            heading += f"\nShowing only rules that contain: {self.rules_contain}"
        heading += "\n\n" if self.transactions_contain or self.rules_contain else "\n"
        yield ReportChunk(heading, Section.RULES)
        for indices, batch_slice in iter_batches(range(len(model.rules))):
            batch, names = model.rules.take(batch_slice), model.items.names
            text = join_fields(
                *format_rule_numbers(indices, top_count, ". ["),
                ItemListField(names, batch.premises, ", "),
                format_integers(batch.premise_counts, "]: ", " ==> ["),
                ItemListField(names, batch.consequents, ", "),
                format_integers(batch.support_counts, "]: ", "   "),
                *self._iter_metric_fields(batch),
            )
            yield ReportChunk(text, Section.RULES, indices)

    def _build_items(self, data: Dataset) -> Items:
        """Return the positive label of each attribute, by descending count and then descending name."""
        items = Items.from_dataset(data)
        is_only_label = np.bincount(items.attributes)[items.attributes] == 1
        items = items.take(is_only_label | (items.labels == self.positive_index - 1))
        # Java compares UTF-16 code units.
        names = [attribute.name.encode("utf-16-be", "surrogatepass") for attribute in data.attributes]
        keys = list(zip(items.counts.tolist(), names, strict=True))
        return items.take(np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=True)))

    def _iter_metric_fields(self, rules: Rules) -> Iterator[TextField]:
        """Yield the end of each rule's line, as in `conf:(1) <lift:(1.5)> lev:(0.17) conv:(1) `."""
        for metric in Metric:
            opening, closing = ("<", ">") if metric == self.metric else ("", "")
            line_end = "\n" if metric is Metric.CONVICTION else ""
            prefix = f"{opening}{METRIC_ABBREVIATIONS[metric]}:("
            yield format_decimals(rules.compute_metric(metric), prefix, f"){closing} {line_end}")


def _split_names(names_text: str) -> list[str]:
    """Return the distinct names in the comma-separated `names_text`."""
    return list(dict.fromkeys(filter(None, map(str.strip, names_text.split(",")))))


def _find_named_items(items: Items, names_text: str) -> tuple[int, ...]:
    """Return the items of the attributes in `names_text`."""
    attributes = [items.data.indices_by_name[name] for name in _split_names(names_text)]
    return tuple(np.flatnonzero(np.isin(items.attributes, attributes)).tolist()) if attributes else ()


def _convert_to_fraction(value: float, row_count: int) -> float:
    """Return the support option `value`, which is a number of rows if above 1, as a fraction."""
    return value / row_count if value > 1 else value


def _compute_lower_bound_count(lower_bound: float, row_count: int) -> int:
    """Return the fewest rows whose support reaches `lower_bound`, which is a number of rows if above 1.

    WEKA takes the ceiling of a rounded product, so that 0.28 of 25 rows is 8. Comparing the quotient has no
    such error: 7 / 25 and 0.28 round to the same double.
    """
    count = _convert_to_count(lower_bound, row_count)
    if lower_bound > 1 or not row_count:
        return count
    return next(near for near in (count - 1, count, count + 1) if near / row_count >= lower_bound)


def _convert_to_count(value: float, row_count: int) -> int:
    """Return the support option `value`, which is a fraction if at most 1, as a number of rows."""
    return int(value) if value > 1 else math.ceil(value * row_count)
