"""Groups the rows of a column, and counts the groups by class, for the Preprocess charts."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import FloatArray
from assoclab.core.data.cell_text import format_value
from assoclab.core.data.column import MISSING, Column
from assoclab.core.data.summary import sum_label_weights, sum_weights_by_code

MISSING_NAME = "(missing)"
# Above this magnitude, the width of an axis or its square overflows.
MAX_PLOTTED_MAGNITUDE = 1e150
_MAX_INTEGER_GROUPS = 12


@dataclass(frozen=True)
class Groups:
    codes: NDArray[np.int16]
    """The group of each row, or MISSING."""
    names: tuple[str, ...]
    edges: FloatArray | None = None
    """For intervals: group g is [edges[g], edges[g + 1])."""
    merged_count: int = 0
    """The number of rare labels that are merged into the last group."""


@dataclass(frozen=True)
class Distribution:
    column: Column
    names: tuple[str, ...]
    edges: FloatArray | None
    omitted_count: int
    """The number of rare labels that have no bar."""
    class_names: tuple[str, ...]
    """Empty if there is no class attribute."""
    counts: FloatArray
    """Shape (bar count, class count + 1). The last column counts the rows that have no class."""


def group_values(column: Column, max_groups: int) -> Groups:
    """Return the groups of `column`.

    For labels, these are the `max_groups` most frequent in declared order, and one group for the others.
    For numbers, they are single integers if the range is small, and otherwise up to about `max_groups`
    intervals.
    """
    return (
        _group_labels(column, max_groups) if column.attribute.is_coded else _group_numbers(column, max_groups)
    )


def compute_distribution(
    column: Column, classes: Groups | None, weights: FloatArray | None, max_groups: int
) -> Distribution:
    """Return the total weight of each group of `column` in each of `classes`. See `group_values`."""
    bars = group_values(column, max_groups)
    if len(column.attribute.labels) == 1 and column.count_missing():
        # Add a bar for the rows without the item. A single bar would always fill the chart.
        bars = Groups((bars.codes == MISSING).astype(np.int16), (*bars.names, MISSING_NAME))
    class_names = classes.names if classes else ()
    column_count = len(class_names) + 1
    cell_indices = (bars.codes.astype(np.intp) + 1) * column_count
    if classes:
        cell_indices += classes.codes + 1
    # Row 0 counts the missing values and is dropped. Column 0 counts the missing classes and is moved last.
    cell_count = (len(bars.names) + 1) * column_count
    counts = sum_weights_by_code(cell_indices, weights, cell_count).reshape(-1, column_count)
    bar_count = len(bars.names) - bool(bars.merged_count)
    counts = np.roll(counts[1 : bar_count + 1], -1, axis=1)
    return Distribution(column, bars.names[:bar_count], bars.edges, bars.merged_count, class_names, counts)


def _group_labels(column: Column, max_groups: int) -> Groups:
    if len(column.texts) <= max_groups:
        return Groups(column.to_array().astype(np.int16), column.texts)
    retained_codes = np.sort(np.argsort(-sum_label_weights(column, None), kind="stable")[:max_groups])
    group_by_code = np.full(len(column.texts) + 1, max_groups, np.int16)
    group_by_code[retained_codes], group_by_code[MISSING] = np.arange(max_groups), MISSING
    merged_count = len(column.texts) - max_groups
    names = (*(column.texts[code] for code in retained_codes), f"({merged_count:,} more)")
    return Groups(group_by_code[column.to_array()], names, merged_count=merged_count)


def _group_numbers(column: Column, max_groups: int) -> Groups:
    values = column.to_array()
    is_plottable = np.abs(values) < MAX_PLOTTED_MAGNITUDE
    codes = np.full(len(values), MISSING, np.int16)
    values = values[is_plottable]
    if not len(values):
        return Groups(codes, (), np.zeros(1))
    minimum, maximum = float(values.min()), float(values.max())
    bin_count = min(max_groups, max(4, round(2 * len(values) ** (1 / 3))))
    is_integer = column.attribute.type == "numeric" and bool((values == np.floor(values)).all())
    if is_integer and maximum - minimum < max(bin_count, _MAX_INTEGER_GROUPS) and abs(maximum) < 1e12:
        codes[is_plottable] = values - minimum
        return Groups(codes, tuple(map(str, range(int(minimum), int(maximum) + 1))))
    if column.attribute.type == "date":
        edges = np.linspace(minimum, max(maximum, minimum + 1), bin_count + 1 if minimum < maximum else 2)
    else:
        edges = _compute_round_edges(minimum, maximum, bin_count, is_integer=is_integer)
    bin_indices = np.zeros(len(values), np.int16)
    for edge in edges[1:-1]:
        bin_indices += values >= edge
    codes[is_plottable] = bin_indices
    names = tuple(
        f"{format_value(column, low)} to {format_value(column, high)}" for low, high in pairwise(edges)
    )
    return Groups(codes, names, edges)


def _compute_round_edges(minimum: float, maximum: float, bin_count: int, *, is_integer: bool) -> FloatArray:
    """Return the edges of about `bin_count` intervals that cover [`minimum`, `maximum`].

    The step is 1, 2 or 5 times a power of ten, and large enough for the edges to be distinct floats.
    """
    min_step = max((maximum - minimum) / bin_count or 1, abs(maximum) * 1e-12, 1 if is_integer else 1e-150)
    exponent = math.floor(math.log10(min_step))
    mantissa = next(mantissa for mantissa in (1, 2, 5, 10) if mantissa * 10.0**exponent >= min_step)

    def get_edge(step_index: int) -> float:
        # Parse from text, so that the edge 0.3 equals the value 0.3 in a file exactly.
        return float(f"{step_index * mantissa}e{exponent}")

    first, last = (math.floor(bound / get_edge(1)) for bound in (minimum, maximum))
    edges = np.array([get_edge(step_index) for step_index in range(first - 1, last + 3)])
    return edges[edges.searchsorted(minimum, "right") - 1 : edges.searchsorted(maximum, "right") + 1]
