"""Seeded synthetic datasets of any size, so that the benchmarks do not depend on the public ones alone."""

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset


def generate_nominal_table(row_count: int, attribute_count: int = 20, seed: int = 1) -> Dataset:
    """Return a table with 2 to 5 labels per attribute, skewed differently in each of 4 latent classes."""
    rng = np.random.default_rng(seed)
    latent_classes, columns = rng.integers(0, 4, row_count), []
    for index in range(attribute_count):
        label_count = int(rng.integers(2, 6))
        cumulative_probabilities = rng.dirichlet(np.full(label_count, 0.6), 4).cumsum(axis=1)[:, :-1]
        codes = (rng.random(row_count)[:, None] > cumulative_probabilities[latent_classes]).sum(axis=1)
        attribute = Attribute(f"a{index}", "nominal", tuple(f"v{code}" for code in range(label_count)))
        columns.append(Column.from_dense(attribute, codes))
    return Dataset(f"table-{row_count}", tuple(columns), row_count)


def generate_baskets(row_count: int, item_count: int = 5000, seed: int = 2) -> Dataset:
    """Return baskets of about 10 items: independent Zipf-distributed ones, and part of 1 of 300 patterns."""
    rng = np.random.default_rng(seed)
    probabilities = 1 / np.arange(5, item_count + 5)
    probabilities /= probabilities.sum()
    independent_rows = np.arange(row_count).repeat(rng.poisson(6, row_count))
    pattern_items = rng.choice(item_count, (300, 6), p=probabilities)[rng.integers(0, 300, row_count)]
    is_retained = rng.random(pattern_items.shape) < 0.7
    items = np.r_[rng.choice(item_count, len(independent_rows), p=probabilities), pattern_items[is_retained]]
    # Each (item, row) pair is packed into one key, to sort by item and drop duplicates.
    keys = np.sort(items * row_count + np.r_[independent_rows, is_retained.nonzero()[0]])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    rows_by_item = np.split(keys % row_count, keys.searchsorted(np.arange(1, item_count) * row_count))
    columns = (
        Column.from_sparse(Attribute(f"i{item}", "nominal", ("t",)), row_count, rows, np.zeros(len(rows)))
        for item, rows in enumerate(rows_by_item)
    )
    return Dataset(f"baskets-{row_count}", tuple(columns), row_count)
