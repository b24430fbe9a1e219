"""The items of a dataset, and a compact representation of many lists of items."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched, chain, pairwise
from typing import Any, Self
lazy import difflib

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import BoolArray, Int32Array, Int64Array
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.boolean_labels import TRUE_LABELS
from assoclab.core.data.column import Column, RowIndices
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.mining.concatenation import concatenate_ranges, is_kernel_faster
from assoclab.core.progress import Progress
from assoclab.core.text_format import make_natural_key

# Sorting a column by label costs about as much as scanning it once for each of this many labels.
_MAX_SCANS_PER_COLUMN = 24
# Encoding one name for the kernel costs about as much as joining this many items in Python.
_NAME_COST = 4
_SHORT_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")
_LISTS_PER_BATCH = 1 << 14
# So few that the names of one batch stay in the processor's cache.
_LISTS_PER_RUN = 1 << 9


@dataclass(frozen=True, eq=False)
class Items:
    """The (attribute, label) pairs that a search may use.

    An item is an index into the three arrays, each of shape (item_count,). Items print in index order.
    """

    data: Dataset
    attributes: Int64Array
    """The index of each item's attribute in `data`."""
    labels: Int64Array
    """The index of each item's label in its attribute."""
    counts: Int64Array
    """The number of rows that contain each item."""

    @classmethod
    def from_dataset(cls, data: Dataset) -> Self:
        """Return one item for each label of each nominal attribute, ordered by attribute and then label."""
        sizes = np.array([len(attribute.labels) for attribute in data.attributes], np.int64)
        attributes = np.arange(len(sizes)).repeat(sizes)
        labels = np.arange(len(attributes)) - (sizes.cumsum() - sizes)[attributes]
        counts = (column.count_labels() for column in data.columns if column.attribute.labels)
        return cls(data, attributes, labels, np.fromiter(chain.from_iterable(counts), np.int64, len(labels)))

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, selector: NDArray[Any]) -> Self:
        """Return the items that `selector` (indices or a mask) selects, renumbered from 0."""
        return type(self)(self.data, self.attributes[selector], self.labels[selector], self.counts[selector])

    def project_rows(self, rows: RowIndices, progress: Progress | None = None) -> Self:
        """Return the same items over a dataset that has only `rows`, with their counts in those rows."""
        used = self.drop_unused_columns()
        projected = self.from_dataset(used.data.take_rows(rows, progress))
        return projected.take(projected.attributes.searchsorted(used.attributes) + self.labels)

    def drop_unused_columns(self) -> Self:
        """Return the same items over a dataset that has only their attributes."""
        used_columns, attributes = np.unique(self.attributes, return_inverse=True)
        data = self.data.with_columns(self.data.columns[index] for index in used_columns.tolist())
        return type(self)(data, attributes, self.labels, self.counts)

    def get_name(self, item: int) -> str:
        """Return the name of `item` in WEKA's text, exports and Python's results: "attribute=label"."""
        attribute = self.data.columns[self.attributes[item]].attribute
        return f"{attribute.name}={attribute.labels[self.labels[item]]}"

    @cached_property
    def names(self) -> list[str]:
        pairs = zip(self._item_attributes, self.labels.tolist(), strict=True)
        return [f"{attribute.name}={attribute.labels[label]}" for attribute, label in pairs]

    @cached_property
    def _item_attributes(self) -> list[Attribute]:
        return list(map(self.data.attributes.__getitem__, self.attributes.tolist()))

    def get_display_name(self, item: int) -> str:
        """Return the name of `item` in a view: "milk" for a basket item, and otherwise "attribute=label"."""
        if self._is_basket_item(item):
            return self.data.columns[self.attributes[item]].attribute.name
        return self.get_name(item)

    @cached_property
    def display_names(self) -> list[str]:
        return [
            attribute.name
            if self._is_basket_attribute(attribute)
            else f"{attribute.name}={attribute.labels[label]}"
            for attribute, label in zip(self._item_attributes, self.labels.tolist(), strict=True)
        ]

    @cached_property
    def display_ranks(self) -> Int64Array:
        """Each item's position in a view. Basket items are sorted naturally; the others keep their index."""
        ranks = np.arange(len(self))
        names = {
            item: attribute.name
            for item, attribute in enumerate(self._item_attributes)
            if self._is_basket_attribute(attribute)
        }
        # Large catalogues mostly number their items, and numbers sort much faster than natural keys.
        has_only_numbers = all(map(_SHORT_NUMBER.fullmatch, names.values()))
        keys: list[Any] = list(map(int if has_only_numbers else make_natural_key, names.values()))
        basket_items = np.fromiter(names, np.intp, len(names))
        ranks[basket_items[sorted(range(len(keys)), key=keys.__getitem__)]] = basket_items
        return ranks

    def sort_naturally(self, itemset: Iterable[int]) -> list[int]:
        """Return `itemset` with its basket items in natural order. The other items keep their positions."""
        items = list(itemset)
        offsets = [offset for offset, item in enumerate(items) if self._is_basket_item(item)]
        basket_items = [items[offset] for offset in offsets]
        basket_items.sort(key=lambda item: make_natural_key(self.get_display_name(item)))
        for offset, item in zip(offsets, basket_items, strict=True):
            items[offset] = item
        return items

    def format_itemset(self, itemset: Iterable[int], separator: str = ", ") -> str:
        """Return the display names of `itemset` in natural order, joined by `separator`."""
        return separator.join(map(self.get_display_name, self.sort_naturally(itemset)))

    def _is_basket_item(self, item: int) -> bool:
        return self._is_basket_attribute(self.data.columns[self.attributes[item]].attribute)

    def _is_basket_attribute(self, attribute: Attribute) -> bool:
        """Return whether `attribute` has only one label, and that label just means "present"."""
        labels = attribute.labels
        return len(labels) == 1 and (labels[0].lower() in TRUE_LABELS or self._has_uniform_labels)

    @cached_property
    def _has_uniform_labels(self) -> bool:
        """Whether several attributes all have the same labels, as one-hot columns in any language do."""
        attributes = self.data.attributes
        return len(attributes) > 1 and all(other.labels == attributes[0].labels for other in attributes)

    @cached_property
    def indices_by_name(self) -> dict[str, int]:
        """The item for each name and display name. The first of several with one name is used."""
        indices = range(len(self) - 1, -1, -1)
        return {names[item]: item for names in (self.display_names, self.names) for item in indices}

    def get_indices(self, items: Iterable[int | str]) -> tuple[int, ...]:
        """Return the index of each of `items`, which are names or indices. Raise OptionError if unknown."""
        requested = [items] if isinstance(items, str) else list(items)
        for item in requested:
            if isinstance(item, str) and item not in self.indices_by_name:
                close_names = difflib.get_close_matches(item, self.display_names, n=1)
                hint = f" Did you mean {close_names[0]}?" if close_names else ""
                if any("=" in name for name in self.display_names):
                    hint = f" Write it as attribute=label.{hint}"
                raise OptionError(f"There is no item named '{item}'.{hint}")
            if not isinstance(item, str) and not 0 <= item < len(self):
                raise OptionError(f"There is no item {item}: they are numbered from 0 to {len(self) - 1}.")
        return tuple(self.indices_by_name[item] if isinstance(item, str) else int(item) for item in requested)

    def match_name(self, name: str) -> BoolArray:
        """Return a mask of the item called `name`, or else of all items of the attribute called `name`."""
        if name not in self.indices_by_name and name in self.data.indices_by_name:
            return self.attributes == self.data.indices_by_name[name]
        return np.arange(len(self)) == self.get_indices([name])[0]

    def get_rows(self, item: int) -> RowIndices:
        """Return the indices of the rows that contain `item`, in ascending order."""
        return self.data.columns[self.attributes[item]].find_rows(int(self.labels[item]))

    def iter_row_lists(self, items: NDArray[Any], progress: Progress) -> Iterator[RowIndices]:
        """Yield `get_rows(item)` for each of `items`.

        A column with many requested labels is sorted once, instead of being scanned once per label.
        """
        columns, attributes = self.data.columns, self.attributes[items]
        attributes_to_sort = np.flatnonzero(np.bincount(attributes) > _MAX_SCANS_PER_COLUMN).tolist()
        grouped = {index: _group_rows_by_label(columns[index], progress) for index in attributes_to_sort}
        for attribute, label in zip(attributes.tolist(), self.labels[items].tolist(), strict=True):
            progress.raise_if_cancelled()
            if attribute in grouped and label != columns[attribute].fill:
                starts, rows = grouped[attribute]
                yield rows[starts[label] : starts[label + 1]]
            else:
                yield columns[attribute].find_rows(label)

    def get_row_mask(self, itemset: Iterable[int]) -> BoolArray:
        """Return a mask of the rows that contain every item of `itemset`."""
        mask = np.ones(len(self.data), bool)
        for item in itemset:
            mask &= self.data.columns[self.attributes[item]].to_array() == int(self.labels[item])
        return mask

    def count_support(self, itemset: Iterable[int]) -> int:
        """Return the support count of `itemset`."""
        return int(np.count_nonzero(self.get_row_mask(itemset)))


def _group_rows_by_label(column: Column, progress: Progress) -> tuple[list[int], RowIndices]:
    """Return (starts, rows), where `rows[starts[label]:starts[label + 1]]` are the rows that store `label`.

    The rows that store a missing value precede `starts[0]`.
    """
    progress.raise_if_cancelled()
    order = column.stored_values.argsort(kind="stable").astype(np.int32)
    starts = np.bincount(column.stored_values.astype(np.intp) + 1, minlength=len(column.texts) + 1).cumsum()
    return starts.tolist(), order if column.rows is None else column.rows[order]


@dataclass(frozen=True, eq=False)
class ItemLists:
    """Lists of items in compressed sparse row form: list `i` is `flat[starts[i]:starts[i + 1]]`."""

    starts: Int64Array
    """Shape (list_count + 1,)."""
    flat: Int32Array
    """Shape (starts[-1],). The concatenated lists, each in ascending order."""
    ids: Int32Array | None = None
    """Shape (list_count,), if it is known: lists with equal ids are equal, and are formatted once."""

    @classmethod
    def from_sizes(cls, sizes: NDArray[Any], flat: NDArray[Any]) -> Self:
        """Return the lists that result from cutting `flat` into consecutive runs of length `sizes`."""
        starts = np.zeros(len(sizes) + 1, np.int64)
        np.cumsum(sizes, out=starts[1:])
        return cls(starts, flat.astype(np.int32, copy=False))

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]]) -> Self:
        sizes = np.array([len(items) for items in lists], np.int64)
        return cls.from_sizes(sizes, np.fromiter(chain.from_iterable(lists), np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> tuple[int, ...]:
        return tuple(self.flat[self.starts[index] : self.starts[index + 1]].tolist())

    @cached_property
    def sizes(self) -> Int64Array:
        return np.diff(self.starts)

    def take(self, selector: NDArray[Any] | slice) -> Self:
        """Return the lists that `selector` selects: indices, a mask or a slice."""
        sizes, starts = self.sizes[selector], self.starts[:-1][selector]
        if isinstance(selector, slice) and selector.step is None and len(sizes):
            return self.from_sizes(sizes, self.flat[starts[0] : starts[-1] + sizes[-1]])
        new_starts = sizes.cumsum() - sizes
        source_indices = (starts - new_starts).repeat(sizes)
        source_indices += np.arange(len(source_indices))
        return self.from_sizes(sizes, self.flat[source_indices])

    def take_repeated(self, indices: Int32Array, progress: Progress) -> Self:
        """Return the lists at `indices`, which become their `ids`. It is a faster `take`."""
        max_index = int(indices.max(initial=-1))
        if (self.sizes[: max_index + 1] == 1).all():
            return type(self)(np.arange(len(indices) + 1), self.flat.take(indices), indices)
        if not is_kernel_faster(len(indices) * len(self.flat) // len(self)):
            return replace(self.take(indices), ids=indices)
        starts = self.from_sizes(self.sizes.take(indices), indices).starts
        flat = concatenate_ranges(self.flat, self.starts, indices, progress, int(starts[-1]))
        return type(self)(starts, flat, indices)

    def split_last(self) -> tuple[Self, Int32Array]:
        """Return the lists without their last items, and those items. No list may be empty."""
        last_indices = self.starts[1:] - 1
        return self.from_sizes(self.sizes - 1, np.delete(self.flat, last_indices)), self.flat[last_indices]

    def count_marked(self, is_marked: BoolArray) -> Int32Array:
        """Return, for each list, the number of its items for which `is_marked[item]` is true."""
        prefix_sums = np.zeros(len(self.flat) + 1, np.int32)
        np.cumsum(is_marked[self.flat], out=prefix_sums[1:])
        return np.diff(prefix_sums[self.starts])

    def format_lists(self, names: Sequence[str], separator: str = " ") -> list[str]:
        """Return one string per list: `names[item]` for each of its items, joined by `separator`."""
        if len(self.flat) == len(self) and self.sizes.all():
            return np.array(names, object).take(self.flat).tolist()
        return self._map_distinct(lambda lists: lists._join_names(names, separator))

    def to_name_tuples(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Return one tuple per list, of `names[item]` for each of its items."""
        name_array = np.array(names, object)
        return self._map_distinct(lambda lists: lists._build_tuples(name_array))

    def iter_name_tuples(self, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Return an iterator of `to_name_tuples(names)`, which builds them in batches."""
        name_array, sizes = np.array(names, object), self.sizes
        if len(self.flat) and sizes[0] and (sizes[1:] >= sizes[:-1]).all():
            # Itemsets are sorted by size. This iterator runs no Python code, and so no garbage collection.
            size_bounds = sizes.searchsorted(np.arange(sizes[0], sizes[-1] + 2)).tolist()
            bounds = sorted({*size_bounds, *range(0, len(self), _LISTS_PER_RUN)})
            runs = [self.flat[start:end] for start, end in pairwise(self.starts[bounds].tolist())]
            run_names = map(np.ndarray.tolist, map(name_array.take, runs))
            return chain.from_iterable(map(batched, run_names, sizes[bounds[:-1]].tolist(), strict=True))
        return chain.from_iterable(
            self.take(slice(start, start + _LISTS_PER_BATCH))._build_tuples(name_array)
            for start in range(0, len(self), _LISTS_PER_BATCH)
        )

    def _build_tuples(self, names: NDArray[Any]) -> list[tuple[str, ...]]:
        """Return `to_name_tuples(names)`. The lists of one size are cut from one list of names."""
        sizes = self.sizes
        if not len(self.flat):
            return [()] * len(sizes)
        if (max_size := int(sizes.max())) == sizes.min():
            return list(batched(names.take(self.flat).tolist(), max_size, strict=True))
        tuples = np.empty(len(sizes), object)
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            indices = np.flatnonzero(sizes == size)
            tuples[indices] = np.fromiter(self.take(indices)._build_tuples(names), object, len(indices))
        return tuples.tolist()

    def _map_distinct[T](self, convert: Callable[[ItemLists], list[T]]) -> list[T]:
        """Return `convert(self)`. If `ids` shows that most lists repeat, each is converted once."""
        if self.ids is None or not len(self):
            return convert(self)
        representatives = np.full(int(self.ids.max()) + 1, -1, np.int32)
        representatives[self.ids] = np.arange(len(self), dtype=np.int32)
        used_ids = np.flatnonzero(representatives >= 0)
        if 2 * len(used_ids) > len(self):
            return convert(self)
        values = np.empty(len(representatives), object)
        distinct_lists = self.take_repeated(representatives[used_ids], Progress())
        values[used_ids] = np.fromiter(convert(distinct_lists), object, len(used_ids))
        return values.take(self.ids).tolist()

    def _join_names(self, names: Sequence[str], separator: str) -> list[str]:
        """Return `format_lists(names, separator)`. Many lists are formatted as one text, and split."""
        if not (is_kernel_faster(len(self.flat) - _NAME_COST * len(names)) and self.sizes.all()):
            flat_names = np.array(names, object)[self.flat].tolist()
            return [separator.join(flat_names[start:end]) for start, end in pairwise(self.starts.tolist())]
        characters = set("".join([separator, *names]))
        terminator = next(chr(code) for code in range(len(characters) + 1) if chr(code) not in characters)
        tokens = [
            (name + end).encode(errors="surrogatepass") for end in (separator, terminator) for name in names
        ]
        token_indices = self.flat.copy()
        token_indices[self.starts[1:] - 1] += len(names)
        token_starts = np.cumsum([0, *map(len, tokens)])
        text = concatenate_ranges(
            np.frombuffer(b"".join(tokens), np.uint8), token_starts, token_indices, Progress()
        )
        return str(text.data[: -len(terminator.encode())], errors="surrogatepass").split(terminator)
