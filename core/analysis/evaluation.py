"""Tests rules on rows that they were not mined from."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.filtering import compute_rule_column
from assoclab.core.analysis.item_matching import match_items
from assoclab.core.analysis.recount import find_used_items, recount_rules
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Associator
from assoclab.core.associators.pattern_table import NumberColumn, PatternTable, TextColumn
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.weights import check_unweighted
from assoclab.core.errors import DataError
from assoclab.core.filters import AllFilter, Discretize, Filter, MultiFilter, SupervisedDiscretize
from assoclab.core.filters.base import format_name_list
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

TEST_PREFIX = "test_"
"""Precedes the key of a column that is counted in the test rows."""
_EXPORTED_KEYS = "premise_count", "count", "support", "confidence", "lift", "fisher_p"
_SPLIT_SEED = 1


@dataclass(frozen=True, eq=False)
class RuleEvaluation:
    """The same rules in the same order, counted in the rows that they were mined from and in test rows."""

    mined: Rules
    tested: Rules

    @cached_property
    def absent_items_text(self) -> str:
        """A sentence that names the rules' items that are in no test row, or "" if there is none."""
        items, used_items = self.tested.items, find_used_items(self.tested)
        absent_items = used_items[items.counts[used_items] == 0].tolist()
        if not absent_items:
            return ""
        names = format_name_list(list(map(items.get_display_name, items.sort_naturally(absent_items))))
        total_text = format_count(len(used_items), "item")
        return f"The test rows lack {len(absent_items):,} of the rules' {total_text}: {names}."

    def format_summary(self) -> str:
        """Return sentences on how many rules apply in the test rows, and how they compare."""
        applies = self.tested.premise_counts > 0
        if not applies.any():
            return "No test row has the premise of any rule."
        before, after = (
            compute_rule_column(rules, "confidence")[applies].mean() for rules in (self.mined, self.tested)
        )
        positive_count = np.count_nonzero(ContingencyTable.from_rules(self.tested).determinant > 0)
        untested_count = int(np.count_nonzero(~applies))
        subject = (
            f"No test row has the premise of {format_count(untested_count, 'rule')}. The others'"
            if untested_count
            else "The"
        )
        return (
            f"{positive_count:,} of {format_count(len(applies), 'rule')} had a lift above 1 in the test. "
            f"{subject} mean confidence was {before:.1%} when mined, and {after:.1%} in the test."
        )

    def make_table(self, indices: Int64Array) -> PatternTable:
        """Return the rules at `indices` for export, with each figure beside its value in the test rows."""
        mined = self.mined

        def format_side(lists: ItemLists, rows: Int64Array) -> list[str]:
            return lists.take(indices[rows]).format_lists(mined.items.names, ", ")

        def get_names(lists: ItemLists, rows: Int64Array) -> list[list[str]]:
            return [[mined.items.names[item] for item in lists[index]] for index in indices[rows].tolist()]

        return PatternTable(
            noun="rule",
            data=mined.items.data,
            pattern_count=len(indices),
            text_columns=[
                TextColumn(key, key, partial(format_side, lists), partial(get_names, lists))
                for key, lists in (("premise", mined.premises), ("consequent", mined.consequents))
            ],
            number_columns=[
                NumberColumn(prefix + key, prefix + key, compute_rule_column(rules, key, indices))
                for key in _EXPORTED_KEYS
                for prefix, rules in (("", mined), (TEST_PREFIX, self.tested))
            ],
            row_queries=(),
        )


def evaluate_rules(rules: Rules, data: Dataset, progress: Progress) -> RuleEvaluation:
    """Count `rules` in the rows of `data`. Items are matched by name, and absent ones are logged."""
    check_unweighted(data)
    if not len(data):
        raise DataError("The other data has no rows in which to count the rules.")
    used_attributes = set(rules.items.attributes[find_used_items(rules)].tolist())
    items = match_items(rules.items, data, used_attributes, progress)
    evaluation = RuleEvaluation(rules, recount_rules(rules, items, progress))
    if evaluation.absent_items_text:
        progress.log_message(evaluation.absent_items_text)
    return evaluation


def repeat_run_filters(
    associator: Associator, run_data: Dataset, data: Dataset, progress: Progress
) -> Dataset:
    """Return `data` after the filters that `associator` applied to `run_data`, with names for indices."""
    if associator.get_filters():
        for data_filter in associator.with_names(run_data, progress).get_filters():
            data = omit_fitted_bins(data_filter).apply_to(data, progress)
    return data


def omit_fitted_bins(data_filter: Filter) -> Filter:
    """Return `data_filter` without the parts that choose bins from the data.

    Test rows must go into the rules' bins, whose bounds `match_items` reads from their labels.
    """
    if isinstance(data_filter, MultiFilter):
        return replace(data_filter, filters=tuple(map(omit_fitted_bins, data_filter.filters)))
    return AllFilter() if isinstance(data_filter, Discretize | SupervisedDiscretize) else data_filter


def split_rows(
    data: Dataset, test_percent: int, is_random: bool, progress: Progress
) -> tuple[Dataset, Dataset]:
    """Return the training rows and the test rows: `test_percent` of `data`, at random or else the last.

    The random choice is the same on every call. Raise DataError if either part would be empty.
    """
    training_count = len(data) - round(len(data) * test_percent / 100)
    if not 0 < training_count < len(data):
        raise DataError(f"{test_percent}% of {format_count(len(data), 'row')} leaves one part with no rows.")
    rows = np.random.default_rng(_SPLIT_SEED).permutation(len(data)) if is_random else np.arange(len(data))
    return (
        data.take_rows(np.sort(rows[:training_count]), progress),
        data.take_rows(np.sort(rows[training_count:]), progress),
    )
