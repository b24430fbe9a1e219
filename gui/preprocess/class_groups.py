"""Groups rows by class for the charts, and assigns a color to each class."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QColor

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.distribution import (
    MISSING_NAME,
    Distribution,
    Groups,
    compute_distribution,
    group_values,
)
from assoclab.gui import theme

_MAX_BARS = 100
_MAX_BINS = 40
_MAX_CLASSES = 20
_MAX_CLASS_BINS = 5


def group_by_class(data: Dataset, class_index: int | None) -> Groups | None:
    """Return the rows grouped by the attribute at `class_index`, binned if numeric, or None."""
    if class_index is None:
        return None
    column = data.columns[class_index]
    return group_values(column, _MAX_CLASSES if column.attribute.is_coded else _MAX_CLASS_BINS)


def count_by_class(
    data: Dataset, attribute_indices: Iterable[int], class_index: int | None
) -> list[Distribution]:
    """Return the distribution of each attribute in `attribute_indices`, split by class."""
    classes = group_by_class(data, class_index)
    return [
        compute_distribution(
            column, classes, data.weights, _MAX_BARS if column.attribute.is_coded else _MAX_BINS
        )
        for column in (data.columns[index] for index in attribute_indices)
    ]


def get_class_colors(class_names: Sequence[str]) -> list[tuple[str, QColor]]:
    """Return a (name, color) pair for each of `class_names`, and a last one for a missing class.

    With no classes, return one unnamed color.
    """
    if not class_names:
        return [("", theme.get_series_color(0))]
    entries = [(name, theme.get_series_color(index)) for index, name in enumerate(class_names)]
    return [*entries, (MISSING_NAME, QColor(theme.get_colors().border))]


def get_class_legend(class_names: Sequence[str], has_missing: bool) -> list[tuple[str, QColor]]:
    """Return the legend entries for `class_names`, including the missing class only if `has_missing`."""
    return get_class_colors(class_names)[: len(class_names) + has_missing] if class_names else []
