"""The data that each plot draws. It is computed on a worker thread, so it contains no widgets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from assoclab.core.analysis.filtering import compute_rule_column
from assoclab.core.analysis.item_graph import ItemGraph, build_item_graph
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.analysis.rule_groups import Cell, RuleGroups, group_rules
from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress
from assoclab.gui.associate.views.plots.color_scale import ColorScale
from assoclab.gui.associate.views.shared.quantities import format_quantity, get_quantity
from assoclab.gui.widgets.labels import truncate_text

MAX_POINTS = 3_000
_MAX_MATRIX_COLUMNS = 26
_GRID_COLUMNS, _GRID_ROWS = 150, 64
_BARYCENTER_ITERATIONS = 8

type _RuleSide = tuple[int, ...]


class ScatterKeys(NamedTuple):
    """The keys of the quantities that the scatter plot maps to its axes and its color."""

    x: str
    y: str
    color: str


class Bounds(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True, eq=False)
class ColorMappedRules:
    """The rules `rule_indices` of `rules`, each with its band in a color scale of the quantity `key`."""

    rules: Rules
    rule_indices: Int64Array
    key: str
    scale: ColorScale
    bands: Int64Array

    @classmethod
    def from_rules(cls, rules: Rules, indices: Int64Array, key: str) -> Self:
        values = compute_rule_column(rules, key, indices).astype(np.float64, copy=False)
        return cls.from_values(rules, indices, key, values)

    @classmethod
    def from_values(cls, rules: Rules, indices: Int64Array, key: str, values: FloatArray) -> Self:
        """Return the rules `indices`, colored by `values` of `key`. Each may represent a group of rules."""
        is_p_value = key in MEASURES and MEASURES[key].is_p_value
        scale = ColorScale.from_values(get_quantity(key).title, values, is_p_value=is_p_value)
        return cls(rules, indices, key, scale, scale.assign_bands(values))

    def format_tooltip(self, rule_index: int, keys: Sequence[str] = ()) -> str:
        """Return the text of rule `rule_index` with its support, confidence, `keys` and color quantity."""
        tooltip_keys = dict.fromkeys(("support", "confidence", *keys, self.key))
        values = ", ".join(
            f"{get_quantity(key).title} {format_quantity(self.rules, key, rule_index)}"
            for key in tooltip_keys
        )
        return f"{rule_index + 1}. {truncate_text(self.rules.format_rule(rule_index), 300)}\n{values}"


@dataclass(frozen=True, eq=False)
class ScatterData:
    """One point for each rule that has a finite value on both axes."""

    colored_rules: ColorMappedRules
    keys: ScatterKeys
    x: FloatArray
    y: FloatArray
    bounds: Bounds

    @classmethod
    def from_rules(cls, rules: Rules, indices: Int64Array, keys: ScatterKeys, progress: Progress) -> Self:
        x = compute_rule_column(rules, keys.x, indices)
        progress.raise_if_cancelled()
        y = compute_rule_column(rules, keys.y, indices)
        progress.raise_if_cancelled()
        is_finite = np.isfinite(x) & np.isfinite(y)
        x, y = x[is_finite].astype(np.float64), y[is_finite].astype(np.float64)
        return cls(
            ColorMappedRules.from_rules(rules, indices[is_finite], keys.color),
            keys,
            x,
            y,
            Bounds(*_compute_axis_range(x), *_compute_axis_range(y)),
        )

    def sample_points(self, view: Bounds) -> tuple[Int64Array, Int64Array]:
        """Return the points to draw within `view`, by ascending band: (indices, number of rules of each).

        Above `MAX_POINTS`, each cell of a grid is represented by one point of its highest band.
        """
        x, y, bands = self.x, self.y, self.colored_rules.bands
        point_indices = np.flatnonzero(
            (x >= view.left) & (x <= view.right) & (y >= view.bottom) & (y <= view.top)
        )
        counts = np.ones(len(point_indices), np.int64)
        if len(point_indices) > MAX_POINTS:
            x_scale, y_scale = _GRID_COLUMNS / (view.right - view.left), _GRID_ROWS / (view.top - view.bottom)
            grid_x = ((x[point_indices] - view.left) * x_scale).astype(np.int64)
            grid_y = ((y[point_indices] - view.bottom) * y_scale).astype(np.int64)
            cells = grid_x * (_GRID_ROWS + 1) + grid_y
            counts = np.bincount(cells)
            # One maximum over a packed key finds each cell's highest band and, within it, the first point.
            max_keys = np.zeros(len(counts), np.int64)
            np.maximum.at(max_keys, cells, (bands[point_indices] + 2) * len(x) + (len(x) - 1 - point_indices))
            point_indices, counts = len(x) - 1 - max_keys[counts > 0] % len(x), counts[counts > 0]
        order = bands[point_indices].argsort(kind="stable")
        return point_indices[order], counts[order]


def _compute_axis_range(values: FloatArray) -> tuple[float, float]:
    """Return the range of `values` with a margin. If all are equal, the range extends to 0."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if high - low <= 1e-9 * abs(high) + 1e-15:
        low, high = sorted((0.0, high if abs(high) > 1e-15 else 1.0))
    margin = (high - low) * 0.06
    return low - margin, high + margin


@dataclass(frozen=True, eq=False)
class MatrixData:
    colored_rules: ColorMappedRules
    """The first rule of each of `cells`, in the color of the cell's median."""
    groups: RuleGroups
    cells: list[Cell]
    medians: FloatArray

    @classmethod
    def from_rules(
        cls, rules: Rules, indices: Int64Array, key: str, max_rows: int, progress: Progress
    ) -> Self:
        """Return the grouped matrix of all the rules `indices`, colored by `key`."""
        groups = group_rules(rules, indices, max_rows, _MAX_MATRIX_COLUMNS, progress)
        cells = groups.split_cells()
        medians = np.full(len(cells), np.nan)
        for index, cell in enumerate(cells):
            progress.raise_if_cancelled()
            values = compute_rule_column(rules, key, cell.rule_indices)
            if len(defined := values[~np.isnan(values)]):
                medians[index] = np.median(defined)
        first_indices = np.array([cell.rule_indices[0] for cell in cells])
        return cls(ColorMappedRules.from_values(rules, first_indices, key, medians), groups, cells, medians)

    @property
    def has_groups(self) -> bool:
        """Whether some cell has several rules."""
        return len(self.cells) < len(self.groups.rule_indices)


@dataclass(frozen=True, eq=False)
class ItemGraphData:
    colored_rules: ColorMappedRules
    """The first rule of each link of `graph`, in the color of the link's lift."""
    graph: ItemGraph

    @classmethod
    def from_rules(cls, rules: Rules, indices: Int64Array, max_items: int, progress: Progress) -> Self:
        graph = build_item_graph(rules, indices, max_items, progress)
        first_indices = np.array([link.first_rule_index for link in graph.links], np.int64)
        lifts = np.array([link.lift for link in graph.links])
        return cls(ColorMappedRules.from_values(rules, first_indices, "lift", lifts), graph)


@dataclass(frozen=True, eq=False)
class NetworkData:
    """The nodes of the network plot's three columns, each ordered from top to bottom."""

    colored_rules: ColorMappedRules
    premise_items: list[int]
    consequent_items: list[int]

    @classmethod
    def from_rules(cls, rules: Rules, indices: Int64Array, key: str) -> Self:
        """Return the network of rules `indices`, colored by `key`.

        The barycenter heuristic (Sugiyama, Tagawa and Toda, 1981) reduces link crossings: each node moves
        repeatedly to the mean position of its neighbors.
        """
        order = sorted(
            indices.tolist(),
            key=lambda rule_index: (rules.consequents[rule_index], rules.premises[rule_index]),
        )
        premises, consequents = (
            {rule_index: item_lists[rule_index] for rule_index in order}
            for item_lists in (rules.premises, rules.consequents)
        )
        for _ in range(_BARYCENTER_ITERATIONS):
            premise_y = _order_items_by_barycenter(order, premises)
            consequent_y = _order_items_by_barycenter(order, consequents)
            barycenters = {
                rule_index: np.mean(
                    [premise_y[item] for item in premises[rule_index]]
                    + [consequent_y[item] for item in consequents[rule_index]]
                )
                for rule_index in order
            }
            order.sort(key=barycenters.__getitem__)
        colored_rules = ColorMappedRules.from_rules(rules, np.array(order, np.int64), key)
        return cls(
            colored_rules,
            list(_order_items_by_barycenter(order, premises)),
            list(_order_items_by_barycenter(order, consequents)),
        )


def _order_items_by_barycenter(order: list[int], sides: dict[int, _RuleSide]) -> dict[int, float]:
    """Map each item of `sides` to a y position from 0 to 1, sorted by its rules' mean rank in `order`."""
    ranks_by_item: dict[int, list[int]] = {}
    for rank, rule_index in enumerate(order):
        for item in sides[rule_index]:
            ranks_by_item.setdefault(item, []).append(rank)
    items = sorted(ranks_by_item, key=lambda item: sum(ranks_by_item[item]) / len(ranks_by_item[item]))
    return {item: (rank + 0.5) / len(items) for rank, item in enumerate(items)}
