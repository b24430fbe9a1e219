"""The interface between associators and their callers: `Associator.run` returns a `Model`.

To add an associator, write a module with a subclass of `Associator` and a subclass of `Model`, and list the
first in `registry.ASSOCIATORS`. The model's base classes state what it has: `RuleModel`, `ItemsetModel`,
both, `support_descent.CycleModel` (both, and cycles) or plain `Model`. Callers test for those base classes,
and never for an associator's class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.associators.report import ReportChunk, ReportCount, Section
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import DataScheme
from assoclab.core.data.weights import check_unweighted, count_weighted_rows
from assoclab.core.errors import DataError
from assoclab.core.mining.items import Items
from assoclab.core.mining.itemsets import search as itemset_search
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.patterns import ItemsetKind, Itemsets, Rules
from assoclab.core.mining.rules.query import RuleQuery
from assoclab.core.mining.rules.search import find_top_rules
from assoclab.core.options import JAVA_INT_MAX
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
lazy from assoclab.core.associators.registry import ASSOCIATORS
lazy from assoclab.core.filters import Filter

_MAX_ATTRIBUTES_IN_MESSAGE = 5
_CONVERSION_FILTERS = {
    "numeric": "Discretize",
    "date": "Discretize",
    "string": "StringToNominal",
    "nominal": "NominalToBinary -N -A",
}
_UNRESTRICTED_QUERY = RuleQuery(Metric.CONFIDENCE, 0.0, JAVA_INT_MAX)


@dataclass(frozen=True)
class Associator(DataScheme):
    """A mining algorithm with its options. A subclass sets `weka_name` and implements `run`."""

    noun: ClassVar[str] = "associator"
    supported_attributes_text: ClassVar[str] = "nominal attributes"
    """Completes "Mining needs ..." in the message of `check_data`."""

    @classmethod
    @override
    def get_members(cls) -> list[type[Self]]:
        members = (import_member() for import_member in ASSOCIATORS.values())
        return [member for member in members if issubclass(member, cls)]

    @classmethod
    @override
    def find_member(cls, name: str) -> type[Self]:
        """Return the associator named `name`. The others are imported only if there is none."""
        import_member = ASSOCIATORS.get(name.rpartition(".")[2].lower())
        if import_member and issubclass(member := import_member(), cls) and member.matches_name(name):
            return member
        return super().find_member(name)

    def run(self, data: Dataset, progress: Progress) -> Model:
        """Mine `data` and return the model.

        If `progress` is cancelled, either raise Cancelled or return a partial model that is `cancelled`.
        """
        raise NotImplementedError

    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        """Return the indices of the attributes of `data` that prevent a run."""
        return [index for index, attribute in enumerate(data.attributes) if attribute.type != "nominal"]

    def refuses_weights(self, data: Dataset) -> bool:
        """Return whether the row weights of `data` prevent a run."""
        return count_weighted_rows(data) > 0

    @property
    def refuses_missing_values(self) -> bool:
        """Whether `find_unsupported_attributes` includes the attributes that have missing values."""
        return False

    def describe_size_problem(self, data: Dataset) -> str:
        """Return a sentence on why `data` is too large for a run, or "" if it is not."""
        return ""

    def check_data(self, data: Dataset) -> None:
        """Raise DataError if `data` is empty, or has weighted rows or unsupported attributes."""
        check_unweighted(data)
        if not len(data):
            raise DataError("The data has no rows to mine.")
        if not data.columns:
            raise DataError("The data has no attributes with values to mine.")
        if size_problem := self.describe_size_problem(data):
            raise DataError(size_problem)
        unsupported = [data.attributes[index] for index in self.find_unsupported_attributes(data)]
        if not unsupported:
            return
        names = ", ".join(map(_format_name_and_type, unsupported[:_MAX_ATTRIBUTES_IN_MESSAGE]))
        if len(unsupported) > _MAX_ATTRIBUTES_IN_MESSAGE:
            names += f" and {len(unsupported) - _MAX_ATTRIBUTES_IN_MESSAGE} more"
        filters = dict.fromkeys(_CONVERSION_FILTERS[attribute.type] for attribute in unsupported)
        raise DataError(
            f"Mining needs {self.supported_attributes_text}, and cannot take {names}. "
            f"Apply the filter {' or '.join([*filters, 'Remove'])}."
        )

    def suggest_alternative(self, data: Dataset) -> Associator | None:
        """Return an associator to offer when this one does not support `data`, or None."""
        return None

    def get_model_type(self) -> type[Model]:
        """Return a base class of the model that `run` returns, so that an export can be checked first."""
        return RuleModel

    @property
    def target_rule_count(self) -> int | None:
        """The number of rules at which a run stops lowering its support, if there is one."""
        return None

    def get_filters(self) -> tuple[Filter, ...]:
        """Return the filters through which `run` passes the data before it is mined, in order."""
        return ()

    def replace_innermost(self, associator: Associator) -> Associator:
        """Return this configuration with `associator` in place of the one that mines, inside any wrappers."""
        return associator

    def format_text_after_run(self, data: Dataset) -> str:
        """Return the option string as WEKA prints it after a run on `data`, which can change an option."""
        return self.format_text()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """The outcome of a run. A subclass implements `outcome` and `iter_report`."""

    associator: Associator
    """The associator that made this model. It is never a wrapper such as FilteredAssociator."""
    data: Dataset
    """The input of `associator`, which is the output of any filters."""
    report_prefix: str = ""
    """The text that wrapping associators print before the model's own report."""

    @property
    def outcome(self) -> str:
        """A few words for the result list and the log, such as "10 rules"."""
        raise NotImplementedError

    @property
    def cancelled(self) -> bool:
        return False

    def iter_report(self) -> Iterator[ReportChunk]:
        """Yield the text that follows the heading "Associator model" and `report_prefix`."""
        raise NotImplementedError

    def get_report_counts(self, section: Section, index: int) -> Sequence[ReportCount]:
        """Return the row counts that the report prints for rule or itemset `index`, in printing order.

        The window links each of them to its rows. Only a model whose chunks have `indices` needs this.
        """
        return ()

    def without_listed_itemsets(self) -> Self:
        """Return a model with the same report, except that it has no chunk in Section.ITEMSETS."""
        return self


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RuleModel(Model):
    """A model that has association rules."""

    rules: Rules
    query: RuleQuery = _UNRESTRICTED_QUERY
    """The constraints that `rules` meet, and the metric that ranks them."""
    lower_bound_count: int = 1
    """The lowest support count that the associator's options allow."""

    @property
    @override
    def outcome(self) -> str:
        return format_count(len(self.rules), "rule")

    def get_rule_counts(self, index: int, names: Sequence[str]) -> Sequence[ReportCount]:
        """Return the two counts of WEKA's line for rule `index`, whose items are printed as `names`."""
        rules = self.rules
        premise, consequent = rules.premises[index], rules.consequents[index]
        premise_names, consequent_names = ([names[item] for item in side] for side in (premise, consequent))
        return (
            ReportCount([str(index + 1), *premise_names], int(rules.premise_counts[index]), premise),
            ReportCount(consequent_names, int(rules.support_counts[index]), premise + consequent),
        )

    def search_rules(self, query: RuleQuery, min_count: int, progress: Progress) -> Rules:
        """Return the best rules that meet `query` in at least `min_count` rows, from a new search."""
        return find_top_rules(self.rules.items, min_count, query, progress)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ItemsetModel(Model):
    """A model that has frequent itemsets. They are searched on request, since there can be billions."""

    items: Items
    """The items that were mined. `items.data` lacks any rows or attributes that options removed."""
    min_count: int
    max_size: int | None = None
    class_index: int | None = None
    """For class rules, the class attribute in `items.data`. Its labels are the last of `items`."""

    def list_itemsets(self, kind: ItemsetKind, progress: Progress) -> Itemsets:
        """Return the frequent itemsets of `kind`. For class rules, each has a class label and more."""
        class_items = find_class_items(self.items, self.class_index)
        if kind == "all" and class_items:
            return itemset_search.list_class_itemsets(self.items, class_items, self.min_count, progress)
        itemsets = itemset_search.list_itemsets(self.items, self.min_count, progress, kind, self.max_size)
        if not class_items:
            return itemsets
        last_items = itemsets.members.flat[itemsets.members.starts[1:] - 1]
        return itemsets.take((last_items >= class_items[0]) & (itemsets.members.sizes > 1))

    def count_itemsets(self, kind: ItemsetKind, progress: Progress) -> list[int]:
        """Return how many of `list_itemsets(kind)` have 1 item, 2 items, and so on, with any class label."""
        if find_class_items(self.items, self.class_index):
            return self.list_itemsets(kind, progress).count_by_size()
        return itemset_search.count_itemsets(self.items, self.min_count, progress, kind, self.max_size)


def find_class_items(items: Items, class_index: int | None) -> tuple[int, ...]:
    """Return the items that are labels of attribute `class_index`: none if that is None."""
    return tuple(np.flatnonzero(items.attributes == class_index).tolist())


def _format_name_and_type(attribute: Attribute) -> str:
    type_text = f"{len(attribute.labels)} labels" if attribute.type == "nominal" else attribute.type
    return f"'{attribute.name}' ({type_text})"
