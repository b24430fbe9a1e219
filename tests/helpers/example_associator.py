"""Two associators that are not part of the product. They show all that a new associator needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar, override

from assoclab.core.associators.base import Associator, Model, RuleModel
from assoclab.core.associators.registry import ASSOCIATORS
from assoclab.core.associators.report import ReportChunk, Section
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import Items
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.rules.search import find_top_rules
from assoclab.core.options import declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


@dataclass(frozen=True)
class MostFrequentLabel(Associator):
    """Finds the most frequent label of each attribute."""

    weka_name: ClassVar[str] = "example.MostFrequentLabel"

    min_count: int = declare_option(
        1, flag="M", label="minCount", minimum=1, help="The fewest rows for a label."
    )

    @override
    def run(self, data: Dataset, progress: Progress) -> LabelModel:
        self.check_data(data)
        labels = {}
        for column in data.columns:
            progress.raise_if_cancelled()
            counts = list(column.count_labels())
            if max(counts) >= self.min_count:
                labels[column.attribute.name] = column.attribute.labels[counts.index(max(counts))]
        return LabelModel(associator=self, data=data, labels=labels)


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelModel(Model):
    """A model with no rules, itemsets or cycles."""

    labels: dict[str, str]

    @property
    @override
    def outcome(self) -> str:
        return format_count(len(self.labels), "label")

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        yield ReportChunk("Most frequent labels:\n")
        yield ReportChunk("".join(f"{name}: {label}\n" for name, label in self.labels.items()))


@dataclass(frozen=True)
class SingleItemRules(Associator):
    """Finds the most confident rules that have one item on each side."""

    weka_name: ClassVar[str] = "example.SingleItemRules"

    num_rules: int = declare_option(5, flag="N", label="numRules", minimum=1, help="How many rules to find.")

    @override
    def run(self, data: Dataset, progress: Progress) -> SingleItemRuleModel:
        self.check_data(data)
        query = RuleQuery(Metric.CONFIDENCE, 0.0, self.num_rules, max_size=2)
        rules = find_top_rules(Items.from_dataset(data), 1, query, progress)
        return SingleItemRuleModel(associator=self, data=data, rules=rules, query=query)


class SingleItemRuleModel(RuleModel):
    """A model with rules, but no itemsets or cycles."""

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        indices = range(len(self.rules))
        yield ReportChunk("Single-item rules:\n", Section.RULES)
        yield ReportChunk(
            "".join(f"{self.rules.format_rule(index)}\n" for index in indices), Section.RULES, indices
        )


@contextmanager
def register_example_associators() -> Iterator[None]:
    """Add both associators to ASSOCIATORS within the context, as a line in registry.py would."""
    product_associators = ASSOCIATORS.copy()
    ASSOCIATORS.update(mostfrequentlabel=lambda: MostFrequentLabel, singleitemrules=lambda: SingleItemRules)
    try:
        yield
    finally:
        ASSOCIATORS.clear()
        ASSOCIATORS.update(product_associators)
