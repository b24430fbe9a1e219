"""The results of a search, itemsets and rules, stored column by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Self, override

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.metrics import Metric, compute_metric
lazy from assoclab.core.fisher import compute_fisher_p

# Not a `type` statement, because callers list its values with `get_args`.
ItemsetKind = Literal["all", "closed", "maximal", "non-derivable"]
type NamedItemset = tuple[tuple[str, ...], int]
type NamedRule = tuple[tuple[str, ...], tuple[str, ...], int]


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """A list of itemsets. A search sorts them by size, and then lexicographically by item."""

    items: Items
    members: ItemLists
    """The items of each itemset."""
    counts: Int64Array
    """The support count of each itemset."""

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[NamedItemset]:
        """Yield each itemset's item names and support count."""
        return zip(self.members.iter_name_tuples(self.items.names), self.counts.tolist(), strict=True)

    @override
    def __repr__(self) -> str:
        return f"<{len(self)} itemsets>"

    def take(self, selector: NDArray[Any] | slice) -> Self:
        """Return the itemsets that `selector` selects: indices, a mask or a slice."""
        return type(self)(self.items, self.members.take(selector), self.counts[selector])

    def count_by_size(self) -> list[int]:
        """Return the number of itemsets of size 1, of size 2, and so on."""
        return np.bincount(self.members.sizes)[1:].tolist()

    def to_dict(self) -> dict[str, Any]:
        """Return the itemsets as named columns, which `pandas.DataFrame` accepts."""
        return _format_columns(self)

    def get_item_columns(self) -> dict[str, ItemLists]:
        return {"itemset": self.members}

    def compute_number_columns(self) -> dict[str, NDArray[Any]]:
        return {
            "size": self.members.sizes,
            "count": self.counts,
            "support": self.counts / len(self.items.data),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    """A list of association rules. A search puts the best rule first."""

    items: Items
    premises: ItemLists
    consequents: ItemLists
    premise_counts: Int64Array
    """For each rule, the number of rows that match its premise."""
    consequent_counts: Int64Array
    """For each rule, the number of rows that match its consequent."""
    support_counts: Int64Array
    """For each rule, the number of rows that match both sides."""
    accuracies: FloatArray | None = None
    """For each rule, its expected accuracy on new rows, if the associator estimates one."""

    @classmethod
    def create_empty(cls, items: Items) -> Self:
        counts = np.zeros(0, np.int64)
        return cls(items, ItemLists.from_lists([]), ItemLists.from_lists([]), counts, counts, counts)

    @property
    def row_count(self) -> int:
        """The number of rows that were mined."""
        return len(self.items.data)

    def __len__(self) -> int:
        return len(self.support_counts)

    def __iter__(self) -> Iterator[NamedRule]:
        """Yield each rule's premise, consequent and support count, with the items as names."""
        names = self.items.names
        sides = self.premises.iter_name_tuples(names), self.consequents.iter_name_tuples(names)
        return zip(*sides, self.support_counts.tolist(), strict=True)

    @override
    def __repr__(self) -> str:
        return f"<{len(self)} rules>"

    def take(self, selector: NDArray[Any] | slice) -> Self:
        """Return the rules that `selector` selects: indices, a mask or a slice."""
        sides = self.premises.take(selector), self.consequents.take(selector)
        return type(self)(
            self.items,
            *sides,
            self.premise_counts[selector],
            self.consequent_counts[selector],
            self.support_counts[selector],
            None if self.accuracies is None else self.accuracies[selector],
        )

    def compute_metric(self, metric: Metric) -> FloatArray:
        """Return the value of `metric` for each rule."""
        # A side can match no row in other data than the rules were mined from.
        with np.errstate(divide="ignore", invalid="ignore"):
            return compute_metric(
                metric, self.row_count, self.premise_counts, self.consequent_counts, self.support_counts
            )

    def format_rule(self, index: int) -> str:
        """Return the rule at `index` for display, such as "a=x, b=y ==> c=z" or "bread ==> milk"."""
        sides = self.premises[index], self.consequents[index]
        return " ==> ".join(map(self.items.format_itemset, sides))

    def to_dict(self) -> dict[str, Any]:
        """Return the rules as named columns, which `pandas.DataFrame` accepts."""
        return _format_columns(self)

    def get_item_columns(self) -> dict[str, ItemLists]:
        return {"premise": self.premises, "consequent": self.consequents}

    def compute_number_columns(self) -> dict[str, NDArray[Any]]:
        return {
            "premise_count": self.premise_counts,
            "consequent_count": self.consequent_counts,
            "count": self.support_counts,
            "support": self.support_counts / self.row_count,
            "confidence": self.compute_metric(Metric.CONFIDENCE),
            "lift": self.compute_metric(Metric.LIFT),
            "leverage": self.compute_metric(Metric.LEVERAGE),
            "weka_conviction": self.compute_metric(Metric.CONVICTION),
            "fisher_p": compute_fisher_p(
                self.row_count, self.premise_counts, self.consequent_counts, self.support_counts
            ),
            **({} if self.accuracies is None else {"accuracy": self.accuracies}),
        }


def _format_columns(patterns: Itemsets | Rules) -> dict[str, Any]:
    """Return the columns of `patterns`, with each list of items as one string."""
    names = patterns.items.names
    texts = {key: lists.format_lists(names, ", ") for key, lists in patterns.get_item_columns().items()}
    return {**texts, **patterns.compute_number_columns()}
