"""Lists what delimited text cannot store of a Dataset, so that the user is told before it is written."""

import re
from collections import defaultdict

import numpy as np

from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_list

# A number with a leading zero is read as a label.
_NUMBER = re.compile(r"[+-]?(?!0\d)(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_MAX_LISTED_NAMES = 3


def list_text_losses(data: Dataset, is_basket_layout: bool, progress: Progress) -> list[str]:
    """Return a noun phrase for each property of `data` that the reopened file would not have."""
    names_by_loss = defaultdict(list)
    for column in data.columns:
        progress.raise_if_cancelled()
        if column.attribute.weight != 1:
            names_by_loss["the weight of"].append(column.attribute.name)
        if loss := _find_basket_loss(column) if is_basket_layout else _find_table_loss(column):
            names_by_loss[loss].append(column.attribute.name)
    losses = [f"{loss} {_format_names(names)}" for loss, names in names_by_loss.items()]
    return losses if data.weights is None else ["the weights of the rows", *losses]


def _find_basket_loss(column: Column) -> str | None:
    """Return what is lost of `column` in baskets, which store only the items that are present."""
    if column.attribute.type != "nominal":
        return "the type of"
    if len(column.texts) != 1:
        return "the declared labels of"
    return None if column.count_labels()[0] else "the unused item"


def _find_table_loss(column: Column) -> str | None:
    """Return what is lost of `column` in a table, whose types and labels are inferred from its rows."""
    if column.attribute.type == "numeric":
        return None
    if column.attribute.type != "nominal" or _reads_as_numbers(column.texts):
        return "the type of"
    if not all(column.count_labels()):
        return "the unused labels of"
    if not all(label and label == label.strip() for label in column.texts):
        return "the empty or padded labels of"
    # In order of first appearance, no code exceeds the largest code before it by more than 1.
    if len(column.texts) > 1 and np.diff(np.maximum.accumulate(column.to_array()), prepend=-1).max() > 1:
        return "the label order of"
    return None


def _reads_as_numbers(labels: tuple[str, ...]) -> bool:
    return all(map(_NUMBER.fullmatch, labels)) and len(set(map(float, labels))) == len(labels)


def _format_names(names: list[str]) -> str:
    phrases = [f"'{name}'" for name in names[:_MAX_LISTED_NAMES]]
    if len(names) > _MAX_LISTED_NAMES:
        phrases.append(f"{len(names) - _MAX_LISTED_NAMES:,} more")
    return format_list(phrases)
