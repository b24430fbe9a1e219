"""Small datasets, and rules and itemsets enumerated by brute force."""

import random
from itertools import combinations

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Itemsets, Rules

SPECIAL_LABELS = {
    "=1+1": ("<b>x</b>", "a&b"),
    "日本語": ('say "hi"', "it's, so"),
    "<r>@risk": ("-2+3</r>", "line\nbreak\ttab"),
    "{=sum": ("%s}", "Ωμέγα"),
}
"""Attribute names and labels with characters that need escaping in some format."""


def make_dataset(labels, rows, relation="made"):
    """Return nominal data. `labels` maps each attribute name to its labels, and `rows` has label indices."""
    codes = np.array(rows).T
    attributes = [Attribute(name, "nominal", tuple(values)) for name, values in labels.items()]
    return Dataset(relation, tuple(map(Column.from_dense, attributes, codes, strict=True)), len(rows))


def make_random_dataset(seed, labels=None, row_count=30):
    """Return `row_count` random rows with missing values. `labels` is as for `make_dataset`."""
    rng = random.Random(seed)
    labels = labels or {name: ("x", "Y", "z")[: rng.randint(1, 3)] for name in ("d", "B", "c", "a", "E")}
    rows = [[rng.randrange(-1, len(values)) for values in labels.values()] for _ in range(row_count)]
    return make_dataset(labels, rows)


def enumerate_itemsets(data, min_count=2):
    """Return every itemset of up to 4 items that occurs in at least `min_count` rows."""
    items = Items.from_dataset(data)
    counts = {
        itemset: items.count_support(itemset)
        for size in range(1, 5)
        for itemset in combinations(range(len(items)), size)
    }
    frequent = [itemset for itemset, count in counts.items() if count >= min_count]
    return Itemsets(
        items, ItemLists.from_lists(frequent), np.array([counts[itemset] for itemset in frequent])
    )


def sample_rules(data, seed=0, fraction=0.7):
    """Return a random `fraction` of the rules over `enumerate_itemsets(data)`, in random order."""
    itemsets, rng = enumerate_itemsets(data), random.Random(seed)
    counts = {itemsets.members[index]: count for index, count in enumerate(itemsets.counts.tolist())}
    rules = [
        (premise, tuple(item for item in itemset if item not in premise), itemset)
        for itemset in counts
        for size in range(1, len(itemset))
        for premise in combinations(itemset, size)
    ]
    premises, consequents, unions = zip(*rng.sample(rules, int(len(rules) * fraction)), strict=True)
    count_arrays = (
        np.array([counts[itemset] for itemset in lists]) for lists in (premises, consequents, unions)
    )
    return Rules(
        itemsets.items, ItemLists.from_lists(premises), ItemLists.from_lists(consequents), *count_arrays
    )
