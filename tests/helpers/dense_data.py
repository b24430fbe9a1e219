"""Seeded data in which nearly every row has nearly every item."""

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset


def make_dense_data(seed, row_count, attribute_count, max_absent_fraction=0.2):
    """Return binary attributes whose second label is common. Some lack it where the previous one does."""
    rng, columns = np.random.default_rng(seed), []
    is_absent = np.zeros(row_count, bool)
    for index in range(attribute_count):
        is_inherited = is_absent & (rng.random(row_count) < rng.choice([0, 0, 0.5, 0.9]))
        is_absent = is_inherited | (rng.random(row_count) < max_absent_fraction * rng.random() ** 2)
        columns.append(Column.from_dense(Attribute(f"a{index}", "nominal", ("f", "t")), 1 - is_absent))
    return Dataset("dense", tuple(columns), row_count)
