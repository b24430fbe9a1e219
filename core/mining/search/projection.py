"""Projected databases: the itemsets that contain some required items are mined from only their rows."""

from dataclasses import dataclass

import numpy as np

from assoclab.core.array_types import Int32Array
from assoclab.core.mining.index.transactions import TransactionIndex
from assoclab.core.mining.items import Items
from assoclab.core.mining.search.state import NodeBatch
from assoclab.core.progress import Progress


@dataclass(frozen=True)
class ProjectedDatabase:
    """The rows that contain some required items, indexed by their other items."""

    index: TransactionIndex
    original_items: Int32Array | None = None
    """The number of each item of `index` in the full database. None if this is the full database."""

    def restore_items(self, nodes: NodeBatch) -> NodeBatch:
        """Return `nodes` with its items numbered as in the full database."""
        if self.original_items is None:
            return nodes
        return nodes._replace(items=self.original_items.take(nodes.items))


class ProjectionCache:
    """The index of the full database, and its projections, each built when it is first requested.

    `class_items` are left out of the projections, so that a class label is in an itemset only as a required
    item. `min_count` is the lowest that any search will use.
    """

    def __init__(
        self, items: Items, class_items: tuple[int, ...], min_count: int, progress: Progress
    ) -> None:
        self.items, self._min_count, self._progress = items, min_count, progress
        self.full_index = TransactionIndex(items, min_count, progress)
        is_projected, classes = items.counts >= min_count, np.array(class_items, np.int64)
        is_projected[classes] = False
        self._projected_items = np.flatnonzero(is_projected).astype(np.int32)
        self._class_items = classes[np.argsort(-items.counts[classes], kind="stable")]
        self._projections: dict[tuple[int, ...], ProjectedDatabase] = {(): ProjectedDatabase(self.full_index)}

    def get_frequent_classes(self, min_count: int) -> list[int]:
        """Return the class items with a support count of at least `min_count`, the most frequent first."""
        return self._class_items[self.items.counts[self._class_items] >= min_count].tolist()

    def list_searched_indexes(self, min_count: int) -> list[TransactionIndex]:
        """Return the index of each frequent class item's projection or, with no class items, the full one."""
        if not len(self._class_items):
            return [self.full_index]
        projections = (
            self.get_projection((item,), min_count) for item in self.get_frequent_classes(min_count)
        )
        return [projection.index for projection in projections if projection]

    def get_projection(self, required_items: tuple[int, ...], min_count: int) -> ProjectedDatabase | None:
        """Return the projection onto `required_items`, or None if it has fewer than `min_count` rows."""
        self._progress.raise_if_cancelled()
        if any(self.items.counts[item] < min_count for item in required_items):
            return None
        if required_items not in self._projections:
            self._projections[required_items] = self._build_projection(required_items)
        projection = self._projections[required_items]
        return projection if projection.index.row_count >= min_count else None

    def _build_projection(self, required_items: tuple[int, ...]) -> ProjectedDatabase:
        other_items = np.setdiff1d(self._projected_items, required_items, assume_unique=True)
        rows = np.flatnonzero(self.items.get_row_mask(required_items))
        items = self.items.take(other_items).project_rows(rows, self._progress)
        # There can be thousands of projections, one per class label, so each retains only its frequent items.
        is_frequent = items.counts >= self._min_count
        items = items.take(is_frequent).drop_unused_columns()
        index = TransactionIndex(items, self._min_count, self._progress)
        return ProjectedDatabase(index, other_items[is_frequent])
