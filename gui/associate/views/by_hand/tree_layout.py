"""Horizontal positions for the nodes of an FP-tree, whose rows are fixed by their items.

Reference: Reingold and Tilford (1981), "Tidier Drawings of Trees".
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from assoclab.core.explain.traces.fp_growth import FpTree, ItemPath

_GAP = 8


class TreeLayout(NamedTuple):
    centers: dict[ItemPath, float]
    """The x coordinate of each node, and of the root at ()."""
    contour: dict[int, tuple[float, float]]
    """For each row, the left and right limits of the nodes and edges in it."""

    @property
    def left(self) -> float:
        return min(left for left, _ in self.contour.values())

    @property
    def width(self) -> float:
        return max(right for _, right in self.contour.values()) - self.left

    def shift_nodes(self, offset: float) -> TreeLayout:
        return TreeLayout(
            {path: x + offset for path, x in self.centers.items()},
            {row: (left + offset, right + offset) for row, (left, right) in self.contour.items()},
        )


def compute_tree_layout(tree: FpTree, widths: Mapping[ItemPath, float]) -> TreeLayout:
    """Return a layout from x = 0 in which no nodes or edges overlap. `widths` has each node and the root."""
    rows = {item: row for row, item in enumerate(tree.header, 1)}
    children: defaultdict[ItemPath, list[ItemPath]] = defaultdict(list)
    for node in tree.nodes:
        children[node.path[:-1]].append(node.path)

    def lay_out_subtree(path: ItemPath, first_row: int) -> TreeLayout:
        """Return the subtree with `path` at x = 0, and the edge that comes down to it from `first_row`."""
        row, layout = rows[path[-1]] if path else 0, TreeLayout({}, {})
        for child in children[path]:
            layout = _append_subtree(layout, lay_out_subtree(child, row + 1))
        if children[path]:
            layout = layout.shift_nodes(-layout.centers[children[path][-1]] / 2)
        edge = dict.fromkeys(range(first_row, row), (0.0, 0.0))
        node_limits = {row: (-widths[path] / 2, widths[path] / 2)}
        return TreeLayout(layout.centers | {path: 0}, layout.contour | edge | node_limits)

    layout = lay_out_subtree((), 0)
    return layout.shift_nodes(-layout.left)


def _append_subtree(siblings: TreeLayout, subtree: TreeLayout) -> TreeLayout:
    """Return `siblings` with `subtree` as close to their right as possible."""
    shared_rows = siblings.contour.keys() & subtree.contour.keys()
    offsets = (siblings.contour[row][1] + _GAP - subtree.contour[row][0] for row in shared_rows)
    subtree = subtree.shift_nodes(max(offsets, default=0))
    merged = {row: (siblings.contour[row][0], subtree.contour[row][1]) for row in shared_rows}
    return TreeLayout(siblings.centers | subtree.centers, siblings.contour | subtree.contour | merged)
