"""AllRules: every rule at one exact support and confidence, as textbooks define the task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import ClassVar, Self, override
lazy import difflib

import numpy as np

from assoclab.core.associators.report import ReportChunk, Section
from assoclab.core.associators.report_lines import (
    ItemListField,
    format_decimals,
    format_integers,
    format_rule_numbers,
    iter_batches,
    iter_itemset_chunks,
    join_fields,
)
from assoclab.core.associators.support_descent import (
    CycleModel,
    DescentAssociator,
    SearchSpace,
    SupportSchedule,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.thresholds import (
    compute_float_threshold,
    compute_min_count,
    format_percentage,
    parse_fraction,
    recover_fraction,
)
from assoclab.core.options import JAVA_INT_MAX, Option, declare_option, format_percent_hint
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_ITEM_LIST_OPTIONS = "premise_contains", "consequent_contains", "premise_excludes", "consequent_excludes"


@dataclass(frozen=True)
class ExactSchedule(SupportSchedule):
    """One support, whose count is computed in exact arithmetic."""

    min_count: int
    starts_at_full_support: ClassVar[bool] = False
    is_exact: ClassVar[bool] = True

    @override
    def iter_supports(self) -> Iterator[float]:
        yield self.min_support

    @override
    def get_min_count(self, support: float) -> int:
        if support == self.min_support:
            return self.min_count
        return compute_min_count(recover_fraction(support), self.row_count)

    @override
    def get_exact_min_count(self, support: float) -> int:
        return self.get_min_count(support)


@dataclass(frozen=True)
class AllRules(DescentAssociator):
    """Finds every rule that has the minimum support and confidence, as in a textbook exercise.

    It takes any nominal data. The thresholds are exact: 60% of 4 rows needs 3 rows, and a confidence of 7/10
    passes 70%. The task is from Agrawal and Srikant (1994). WEKA has no such associator.
    """

    weka_name: ClassVar[str] = "assoclab.associations.AllRules"
    restricting_options: ClassVar[tuple[str, ...]] = (
        "min_lift",
        "max_size",
        "max_consequent_size",
        *_ITEM_LIST_OPTIONS,
    )
    lists_options_alphabetically: ClassVar[bool] = False
    support_option: ClassVar[str] = "min_support"
    metric_option: ClassVar[str] = "min_confidence"
    size_option: ClassVar[str] = "max_size"
    generates_candidates: ClassVar[bool] = True
    breaks_ties_by_count: ClassVar[bool] = True
    tie_order_text: ClassVar[str] = (
        "Ties go to the rule in more rows, then to the one with fewer items, then to the earlier items."
    )
    unused_item_reason: ClassVar[str] = "the options exclude it from both sides of a rule"
    num_rules = JAVA_INT_MAX
    metric = Metric.CONFIDENCE

    min_support: str = declare_option(
        "10%",
        flag="M",
        label="minSupport",
        help="Type a number of rows, or a part of them: 20%, 0.2 or 2/9.",
    )
    min_confidence: str = declare_option(
        "80%", flag="C", label="minConfidence", help="The lowest confidence to keep: 70%, 0.7 or 2/3."
    )
    min_lift: str = declare_option(
        "", flag="L", label="minLift", help="The lowest lift to keep. Leave it empty to keep any."
    )
    max_size: int = declare_option(
        -1, flag="max-size", label="maxSize", minimum=-1, help="The most items in a rule. -1 is no limit."
    )
    max_consequent_size: int = declare_option(
        -1,
        flag="max-consequent-size",
        label="maxConsequentSize",
        minimum=-1,
        help="The most items in a consequent. -1 is no limit.",
    )
    premise_contains: str = declare_option(
        "",
        flag="premise",
        label="premiseMustContain",
        help="Items that every premise must have, separated by commas: milk, or outlook=sunny.",
    )
    consequent_contains: str = declare_option(
        "", flag="consequent", label="consequentMustContain", help="Items that every consequent must have."
    )
    premise_excludes: str = declare_option(
        "",
        flag="not-premise",
        label="premiseMustNotContain",
        help="Items that no premise may have. An attribute's name stands for all of its labels.",
    )
    consequent_excludes: str = declare_option(
        "",
        flag="not-consequent",
        label="consequentMustNotContain",
        help="Items that no consequent may have. An attribute's name stands for all of its labels.",
    )
    zero_as_missing: bool = declare_option(
        False,
        flag="Z",
        label="treatZeroAsMissing",
        help="Ignore each attribute's first label, such as 'no' in {no, yes}.",
    )
    output_itemsets: bool = declare_option(
        False, flag="I", label="outputItemSets", help="List every frequent itemset with its count."
    )

    @override
    def __post_init__(self) -> None:
        support, confidence = self._parse_threshold("min_support"), self._parse_threshold("min_confidence")
        if not support:
            raise self.get_option("min_support").make_error("must be above 0")
        if support > (JAVA_INT_MAX if self._is_support_a_count else 1):
            problem = f"must be a whole number of rows, or a part of at most 100%, not {self.min_support}"
            raise self.get_option("min_support").make_error(problem)
        if confidence > 1:
            hint = "" if "%" in self.min_confidence else format_percent_hint(float(confidence))
            problem = f"must be at most 100%, not {self.min_confidence}"
            raise self.get_option("min_confidence").make_error(problem, hint)
        if self.min_lift.strip():
            self._parse_threshold("min_lift")
        if self.max_size in (0, 1):
            raise self.get_option("max_size").make_error("must be at least 2, or -1 for no limit")
        if self.max_consequent_size == 0:
            raise self.get_option("max_consequent_size").make_error("must be at least 1, or -1 for no limit")
        super().__post_init__()

    @property
    @override
    def lower_bound(self) -> float:  # type: ignore[override]
        return float(self._parse_threshold("min_support"))

    @property
    @override
    def min_metric(self) -> float:  # type: ignore[override]
        return float(self._parse_threshold("min_confidence"))

    @property
    @override
    def has_single_cycle(self) -> bool:
        return True

    @property
    @override
    def lists_itemsets(self) -> bool:
        return self.output_itemsets

    @override
    def with_thresholds(self, support: float | None, min_metric: float | None) -> Self:
        return replace(
            self,
            min_support=self.min_support if support is None else format_percentage(recover_fraction(support)),
            min_confidence=self.min_confidence
            if min_metric is None
            else format_percentage(recover_fraction(min_metric)),
        )

    @override
    def format_option_arguments(self, option: Option) -> list[str]:
        is_unset_limit = getattr(self, option.name) == -1
        return [] if is_unset_limit else super().format_option_arguments(option)

    @override
    def format_option_hint(self, option: Option, row_count: int) -> str:
        if option.name != "min_support" or not row_count:
            return ""
        min_count = self.get_schedule(row_count).min_count
        return f"That is at least {min_count:,} of {format_count(row_count, 'row')}."

    @override
    def get_schedule(self, row_count: int) -> ExactSchedule:
        support = self._parse_threshold("min_support") / (row_count if self._is_support_a_count else 1)
        return ExactSchedule(
            row_count=row_count,
            lower_bound=self.lower_bound,
            min_support=float(support),
            step=1.0,
            max_count=row_count,
            has_single_cycle=True,
            rounds_up=True,
            min_count=compute_min_count(support, row_count),
        )

    @override
    def build_search_space(self, data: Dataset, progress: Progress) -> SearchSpace:
        self.check_data(data)
        items = Items.from_dataset(data)
        if self.zero_as_missing:
            items = items.take(items.labels > 0)
        premise, consequent, not_premise, not_consequent = (
            self._find_items(items, name) for name in _ITEM_LIST_OPTIONS
        )
        for name, conflicts, problem in (
            ("premise_contains", premise & consequent, "the consequent must have too"),
            ("premise_contains", premise & not_premise, "is also excluded from the premise"),
            ("consequent_contains", consequent & not_consequent, "is also excluded from the consequent"),
        ):
            if conflicts:
                raise self.get_option(name).make_error(
                    f"has {items.format_itemset(conflicts)}, which {problem}"
                )
        order = items.display_ranks.argsort()
        order = order[~np.isin(order, list(not_premise & not_consequent))]

        def renumber_items(selected: set[int]) -> tuple[int, ...]:
            return tuple(np.flatnonzero(np.isin(order, list(selected))).tolist()) if selected else ()

        min_lift = self._parse_threshold("min_lift") if self.min_lift.strip() else None
        query = RuleQuery(
            Metric.CONFIDENCE,
            compute_float_threshold(self._parse_threshold("min_confidence"), len(data)),
            JAVA_INT_MAX,
            min_lift=compute_float_threshold(min_lift, len(data) ** 2) if min_lift else None,
            max_size=self.max_size if self.max_size > 0 else None,
            max_consequent_size=self.max_consequent_size if self.max_consequent_size > 0 else None,
            premise=renumber_items(premise),
            consequent=renumber_items(consequent),
            excluded_from_premise=renumber_items(not_premise),
            excluded_from_consequent=renumber_items(not_consequent),
        )
        return SearchSpace(items.take(order), query)

    @override
    def exclude_absent_labels(self, data: Dataset, absent_labels: Sequence[int | None]) -> Self | None:
        return replace(self, zero_as_missing=True) if set(absent_labels) == {0} else None

    @override
    def include_first_labels(self) -> Self:
        return replace(self, zero_as_missing=False)

    @override
    def describe_itemset_listing(self, model: CycleModel) -> str:
        return "The output lists it." if self.output_itemsets else "The Itemsets view lists it."

    @override
    def describe_option_effects(self, model: CycleModel) -> dict[str, str]:
        return {"min_support": self.format_option_hint(self.get_option("min_support"), len(model.data))}

    @override
    def get_report_names(self, items: Items) -> list[str]:
        return items.display_names

    @override
    def iter_report(self, model: CycleModel) -> Iterator[ReportChunk]:
        rules, names, sizes = model.rules, model.items.display_names, model.cycles[-1].itemset_counts
        support = f"{model.min_count} of {format_count(len(model.data), 'row').replace(',', '')}"
        if not self._is_support_a_count:
            support = f"{self.min_support.strip()} ({support})"
        lift = f"Minimum lift: {self.min_lift.strip()}\n" if self.min_lift.strip() else ""
        yield ReportChunk(
            f"\nAllRules\n========\n\nMinimum support: {support}\n"
            f"Minimum confidence: {self.min_confidence.strip()}\n{lift}\nFrequent itemsets: {sum(sizes)}\n"
        )
        start = 0
        for size, count in enumerate(sizes, 1):
            yield ReportChunk(f"Size of L({size}): {count}\n")
            if model.listed_itemsets:
                yield from iter_itemset_chunks(
                    model.listed_itemsets, range(start, start + count), names, ", "
                )
                yield ReportChunk("\n", Section.ITEMSETS)
            start += count
        yield ReportChunk(f"\nRules found: {len(rules)}\n\n", Section.RULES)
        for indices, batch_slice in iter_batches(range(len(rules))):
            batch = rules.take(batch_slice)
            text = join_fields(
                *format_rule_numbers(indices, max(10, len(rules) + 1), ". "),
                ItemListField(names, batch.premises, ", "),
                format_integers(batch.premise_counts, " (", ") ==> "),
                ItemListField(names, batch.consequents, ", "),
                format_integers(batch.support_counts, " (", ")"),
                format_decimals(batch.compute_metric(Metric.CONFIDENCE), "    confidence: "),
                format_decimals(batch.compute_metric(Metric.LIFT), "  lift: ", "\n"),
            )
            yield ReportChunk(text, Section.RULES, indices)

    @property
    def _is_support_a_count(self) -> bool:
        return self.min_support.strip().isdecimal()

    def _parse_threshold(self, option_name: str) -> Fraction:
        """Return the exact value of the option `option_name`. Raise OptionError if it is malformed."""
        text = getattr(self, option_name)
        try:
            return parse_fraction(text)
        except ValueError:
            hint = " Write decimals with a point." if "," in text else ""
            problem = f"must be a number such as 0.5, 50% or 1/2, not '{text}'"
            raise self.get_option(option_name).make_error(problem, hint) from None

    def _find_items(self, items: Items, option_name: str) -> set[int]:
        """Return the items that the option `option_name` lists. Raise OptionError for an unknown name.

        A name may contain commas, so the longest run of comma-separated parts that is a name is taken.
        """
        parts, selected = getattr(self, option_name).split(","), set[int]()
        if not "".join(parts).strip():
            return selected
        items_by_name = {name: [item] for name, item in items.indices_by_name.items()}
        if option_name.endswith("excludes"):
            for item, attribute in enumerate(items.attributes.tolist()):
                items_by_name.setdefault(items.data.attributes[attribute].name, []).append(item)
        max_part_count = 1 + max((name.count(",") for name in items_by_name), default=0)
        while parts:
            for end in range(min(len(parts), max_part_count), 0, -1):
                name = ",".join(parts[:end])
                if matches := items_by_name.get(name) or items_by_name.get(name.strip()):
                    selected.update(matches)
                    break
            else:
                if name := name.strip():
                    close_names = difflib.get_close_matches(name, items.display_names, n=1, cutoff=0.5)
                    hint = f" Did you mean {close_names[0]}?" if close_names else ""
                    raise self.get_option(option_name).make_error(f"has '{name}', which is not an item", hint)
            del parts[:end]
        return selected
