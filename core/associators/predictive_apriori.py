"""WEKA's PredictiveApriori: its options, the seed of its prior, and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, override

import numpy as np

from assoclab.core.array_types import FloatArray
from assoclab.core.associators.base import Associator, RuleModel, find_class_items
from assoclab.core.associators.report import ReportChunk, ReportCount, Section
from assoclab.core.associators.report_lines import (
    ItemListField,
    TextField,
    format_integers,
    format_rule_numbers,
    iter_batches,
    join_fields,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.java.numbers import format_decimal
from assoclab.core.java.random import compute_hash_code, draw_with_replacement
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.predictive.accuracy import ACCURACY_DECIMALS
from assoclab.core.mining.predictive.prior import estimate_prior
from assoclab.core.mining.predictive.search import MIN_SUPPORT_COUNT, add_accuracies, find_predictive_rules
from assoclab.core.mining.rules.query import RuleQuery, TieOrder
from assoclab.core.mining.search.driver import WorkTracker
from assoclab.core.mining.search.projection import ProjectionCache
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress

MAX_ATTRIBUTES = 1023
_LABEL_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "\\'\"%"}
    | {"\t": "\\t", "\n": "\\n", "\r": "\\r", "\x1e": "\\u001E"}
)


@dataclass(frozen=True)
class PredictiveApriori(Associator):
    """Finds the rules that should be most accurate on new rows, with no thresholds to choose.

    A rule's expected accuracy weighs its confidence against the number of rows behind it, so 40 of 41 can
    beat 3 of 3. A rule is left out if another, at least as accurate, concludes as much from fewer
    conditions. The method is from Scheffer (2001).
    """

    weka_name: ClassVar[str] = "weka.associations.PredictiveApriori"

    num_rules: int = declare_option(
        100, flag="N", label="numRules", minimum=1, help="How many rules to list."
    )
    class_rules: bool = declare_option(
        False, flag="A", label="car", help="Find class rules: those whose consequent is one class label."
    )
    class_index: int | str = declare_option(
        -1,
        flag="c",
        label="classIndex",
        value_type=OptionType.ATTRIBUTE,
        first_index=0,
        minimum=-1,
        named_values={"first": 0, "last": -1},
        help="The class attribute for class rules: its name, or its number counted from 0. -1 is the last.",
    )

    @override
    def run(self, data: Dataset, progress: Progress) -> PredictiveModel:
        self.check_data(data)
        # An index out of range is an error even without class rules, as in WEKA.
        selected_index = self.resolve_attribute("class_index", data)
        class_index = selected_index if self.class_rules else None
        items = Items.from_dataset(data)
        items = items.take(np.argsort(items.attributes == class_index, kind="stable"))
        class_items = find_class_items(items, class_index)
        query = RuleQuery(
            Metric.CONFIDENCE,
            0.0,
            self.num_rules,
            class_items=class_items,
            tie_order=TieOrder.BY_COUNT_AND_CLASS if class_items else TieOrder.BY_COUNT,
        )
        tracker = WorkTracker(progress, "Estimating the prior from random rules")
        projections = ProjectionCache(items, class_items, 1, progress)
        prior = estimate_prior(projections.full_index, compute_seed(data, progress), class_index, tracker)
        return PredictiveModel(
            associator=self,
            data=data,
            rules=find_predictive_rules(projections, prior, query, tracker),
            query=query,
            lower_bound_count=MIN_SUPPORT_COUNT,
            prior=prior,
        )

    @override
    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        """Return the attributes that have no labels to draw, which includes all that are not nominal."""
        return [index for index, attribute in enumerate(data.attributes) if not attribute.labels]

    @override
    def describe_size_problem(self, data: Dataset) -> str:
        if len(data.columns) <= MAX_ATTRIBUTES:
            return ""
        return (
            f"PredictiveApriori takes at most {MAX_ATTRIBUTES:,} attributes, and the data has "
            f"{len(data.columns):,}. Remove some, or choose another associator."
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PredictiveModel(RuleModel):
    """Rules that have `accuracies`, and the prior that gives them."""

    prior: FloatArray
    """Shape (BIN_COUNT,). The probability of each bin of confidence, before a rule's rows are counted."""

    @override
    def search_rules(self, query: RuleQuery, min_count: int, progress: Progress) -> Rules:
        return add_accuracies(super().search_rules(query, min_count, progress), self.prior, progress)

    @override
    def get_report_counts(self, section: Section, index: int) -> Sequence[ReportCount]:
        return self.get_rule_counts(index, self.rules.items.names)

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        if not len(self.rules):
            yield ReportChunk("\nNo large itemsets and rules found!\n")
            return
        yield ReportChunk(f"\nPredictiveApriori\n{'=' * 19}\n\n")
        yield ReportChunk("\nBest rules found:\n\n", Section.RULES)
        for indices, batch_slice in iter_batches(range(len(self.rules))):
            batch, names = self.rules.take(batch_slice), self.rules.items.names
            assert batch.accuracies is not None
            distinct, text_indices = np.unique(batch.accuracies, return_inverse=True)
            text = join_fields(
                # WEKA aligns the numbers for five more rules than were requested.
                *format_rule_numbers(indices, self.query.limit + 5, ". "),
                ItemListField(names, batch.premises, " "),
                format_integers(batch.premise_counts, " ", " ==> "),
                ItemListField(names, batch.consequents, " "),
                format_integers(batch.support_counts, " "),
                TextField(
                    [f"    acc:({format_accuracy(value)})\n" for value in distinct.tolist()], text_indices
                ),
            )
            yield ReportChunk(text, Section.RULES, indices)


def format_accuracy(accuracy: float) -> str:
    """Return `accuracy` as WEKA rounds it, with at most ACCURACY_DECIMALS decimals."""
    scale = 10**ACCURACY_DECIMALS
    return format_decimal(int(accuracy * scale + 0.5) / scale, ACCURACY_DECIMALS)


def compute_seed(data: Dataset, progress: Progress) -> int:
    """Return WEKA's seed for the prior: the hash code of one random row, as dense ARFF text."""
    row = int(draw_with_replacement(0, len(data), 1, progress)[0])
    labels = (column.decode_value(column.get_value(row)) for column in data.columns)
    return compute_hash_code(",".join("?" if label is None else _quote_label(str(label)) for label in labels))


def _quote_label(label: str) -> str:
    """Return `label` as WEKA 3.6 writes it in a row."""
    escaped = label.translate(_LABEL_ESCAPES)
    needs_quotes = escaped != label or label in ("", "?") or not set(label).isdisjoint(" ,{}")
    return f"'{escaped}'" if needs_quotes else label
