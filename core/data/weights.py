"""Refuses weighted rows for mining, which counts rows."""

import numpy as np

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError


def count_weighted_rows(data: Dataset) -> int:
    """Return the number of rows whose weight is not 1."""
    return 0 if data.weights is None else int(np.count_nonzero(data.weights != 1))


def has_whole_weights(data: Dataset) -> bool:
    """Return whether every weight can be a number of repetitions."""
    return data.weights is None or bool(((data.weights >= 0) & (data.weights % 1 == 0)).all())


def describe_weighted_rows(data: Dataset) -> str:
    count = count_weighted_rows(data)
    subject = "1 row has a weight" if count == 1 else f"{count:,} rows have weights"
    return f"Mining counts every row once, and {subject} other than 1."


def check_unweighted(data: Dataset) -> None:
    """Raise DataError if a row of `data` has a weight other than 1, as WEKA's associators do."""
    if count_weighted_rows(data):
        repeat = "RepeatByWeight to repeat each row by its weight, or " if has_whole_weights(data) else ""
        raise DataError(
            f"{describe_weighted_rows(data)} Apply the filter {repeat}RemoveWeights to drop the weights."
        )
