"""One rule or itemset that the user has selected, whether or not a run found it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Rules

type Itemset = tuple[int, ...]
"""Indices into an `Items`."""


@dataclass(frozen=True)
class RuleSelection:
    """A rule over `items`, or an itemset if one side is empty."""

    items: Items
    premise: Itemset
    consequent: Itemset = ()

    @classmethod
    def from_rules(cls, rules: Rules, index: int) -> Self:
        return cls(rules.items, rules.premises[index], rules.consequents[index])

    @property
    def is_rule(self) -> bool:
        return bool(self.premise and self.consequent)

    @property
    def itemset(self) -> Itemset:
        """The items of both sides, in ascending order."""
        return tuple(sorted({*self.premise, *self.consequent}))

    @property
    def text(self) -> str:
        return " ==> ".join(
            format_itemset(self.items, side) for side in (self.premise, self.consequent) if side
        )

    @cached_property
    def rules(self) -> Rules:
        """A list of this one rule, with its counts in the data."""
        premises, consequents = (
            ItemLists.from_lists([sorted(self.premise)]),
            ItemLists.from_lists([sorted(self.consequent)]),
        )
        itemsets = self.premise, self.consequent, self.itemset
        counts = (np.array([self.items.count_support(itemset)]) for itemset in itemsets)
        return Rules(self.items, premises, consequents, *counts)

    @property
    def table(self) -> ContingencyTable:
        """The rule's contingency table, with scalar cells."""
        rules = self.rules
        return ContingencyTable.from_totals(
            rules.row_count, rules.premise_counts[0], rules.consequent_counts[0], rules.support_counts[0]
        )

    def map_item(self, item: int, target: Items) -> int | None:
        """Return the item of `target` with the attribute and label of `item`, or None if there is none."""
        matches = (target.attributes == self.items.attributes[item]) & (
            target.labels == self.items.labels[item]
        )
        return int(matches.argmax()) if matches.any() else None

    def map_to_items(self, target: Items) -> Self | None:
        """Return this selection over `target`, other items of the same data, or None if one is not there."""
        sides = []
        for side in (self.premise, self.consequent):
            target_items = [match for item in side if (match := self.map_item(item, target)) is not None]
            if len(target_items) < len(side):
                return None
            sides.append(tuple(sorted(target_items)))
        return type(self)(target, *sides)

    def find_rule_index(self, rules: Rules) -> int | None:
        """Return the index of this rule in `rules`, or None if it is not there."""
        if (selection := self.map_to_items(rules.items)) is None:
            return None
        indices = np.arange(len(rules))
        for lists, side in ((rules.premises, selection.premise), (rules.consequents, selection.consequent)):
            indices = indices[lists.sizes[indices] == len(side)]
            for offset, item in enumerate(side):
                indices = indices[lists.flat[lists.starts[indices] + offset] == item]
        return int(indices[0]) if len(indices) else None


def format_itemset(items: Items, itemset: Iterable[int]) -> str:
    """Return the display names of the items in `itemset`, separated by commas."""
    return items.format_itemset(itemset)


def include_all_labels(items: Items) -> Items:
    """Return an item for every label of `items.data`, including those that a run's options excluded."""
    label_count = sum(len(attribute.labels) for attribute in items.data.attributes)
    return items if len(items) == label_count else Items.from_dataset(items.data)
