"""The filter that names or groups items and labels from a second file."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, override

import numpy as np

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.cell_text import format_value
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.item_columns import build_item_column, list_item_indices
from assoclab.core.errors import DataError
from assoclab.core.filters.base import OWN_FILTER_PACKAGE, Filter, FilterContext, format_name_list
from assoclab.core.filters.relabeling import relabel_column, replace_column
from assoclab.core.filters.to_binary import require_unique_names
from assoclab.core.filters.to_nominal import NumericToNominal
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
lazy from assoclab.core.formats import load


@dataclass(frozen=True)
class RenameFromFile(Filter):
    """Names or groups items from a table in a second file: ids to titles, or products to categories.

    Items that get the same name become one item. An item that the file lists with several names gets all of
    them. In a table, the labels of one attribute are renamed instead.
    """

    weka_name: ClassVar[str] = f"{OWN_FILTER_PACKAGE}.RenameFromFile"
    needs_configuration: ClassVar[bool] = True
    lists_options_alphabetically: ClassVar[bool] = False

    path: str = declare_option(
        "", flag="F", label="file", value_type=OptionType.FILE, help="A table with the old and the new names."
    )
    key_column: str = declare_option(
        "1",
        flag="K",
        label="oldNameColumn",
        value_type=OptionType.FILE_COLUMN,
        help="The file's column with the names that the data has now.",
    )
    name_column: str = declare_option(
        "2",
        flag="N",
        label="newNameColumn",
        value_type=OptionType.FILE_COLUMN,
        help="Its column with the new names.",
    )
    attribute: str = declare_option(
        "",
        flag="C",
        label="attribute",
        value_type=OptionType.ATTRIBUTE,
        help="For a table, the attribute whose labels are renamed. Leave it empty for baskets.",
    )
    remove_unlisted: bool = declare_option(
        False,
        flag="D",
        label="removeUnlisted",
        help="Remove what the file does not list, instead of keeping it.",
    )

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        if self.attribute:
            index = self.resolve_attribute("attribute", context.data)
            subject = f"the labels of {result.attributes[index].name}"
            outcome = format_count(len(result.attributes[index].labels), "label")
        else:
            subject, outcome = "the items", format_count(len(list_item_indices(result)), "item")
        return f"Renamed {subject} from {Path(self.path).name}, which left {outcome}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        if not self.attribute and not list_item_indices(context.data):
            raise self.get_option("attribute").make_error("must be given, since the data is not baskets")
        names_by_key = self._read_names(context.progress)
        rename = self._rename_labels if self.attribute else self._rename_items
        return rename(context, names_by_key)

    def _read_names(self, progress: Progress) -> dict[str, list[str]]:
        """Return the distinct new names of each old name in the file."""
        if not self.path:
            raise self.get_option("path").make_error("must name a file")
        table = load_lookup_table(self.path, progress)
        key_column, name_column = (
            table.columns[self.resolve_attribute(option_name, table)]
            for option_name in ("key_column", "name_column")
        )
        # The heading is a pair too, in case the first row of the file was not a heading.
        pairs = zip(
            *([column.attribute.name, *_list_texts(column)] for column in (key_column, name_column)),
            strict=True,
        )
        names_by_key = defaultdict(list)
        for key, name in dict.fromkeys(pairs):
            if key and name:
                names_by_key[key].append(name)
        return names_by_key

    def _look_up_names(
        self, old_names: Iterable[str], names_by_key: dict[str, list[str]], progress: Progress
    ) -> list[list[str]]:
        """Return the new names of each of `old_names`, and log those that the file does not list."""
        names_by_folded_key = {key.casefold(): names for key, names in names_by_key.items()}
        new_names, unlisted = [], []
        for old_name in old_names:
            if not (names := names_by_key.get(old_name) or names_by_folded_key.get(old_name.casefold())):
                unlisted.append(old_name)
            new_names.append(names or ([] if self.remove_unlisted else [old_name]))
        file_name = Path(self.path).name
        if len(unlisted) == len(new_names):
            problem = (
                f"has none of the data's names, such as {format_name_list(unlisted[:3])}, in {file_name}"
            )
            raise self.get_option("key_column").make_error(problem)
        if unlisted:
            outcome = "Removed" if self.remove_unlisted else "Not renamed"
            progress.log_message(f"{outcome}, since {file_name} lacks them: {format_name_list(unlisted)}.")
        return new_names

    def _rename_items(self, context: FilterContext, names_by_key: dict[str, list[str]]) -> Dataset:
        data = context.data
        items = [data.columns[index] for index in list_item_indices(data)]
        new_names = self._look_up_names(
            (item.attribute.name for item in items), names_by_key, context.progress
        )
        groups = defaultdict(list)
        for item, names in zip(items, new_names, strict=True):
            for name in names:
                groups[name].append(item)
        columns = [
            _merge_items(name, group)
            for name, group in iter_cancellable(list(groups.items()), context.progress)
        ]
        columns += [column for column in data.columns if len(column.attribute.labels) != 1]
        return require_unique_names(data.with_columns(columns))

    def _rename_labels(self, context: FilterContext, names_by_key: dict[str, list[str]]) -> Dataset:
        index = self.resolve_attribute("attribute", context.data)
        column_data = context.data.with_columns([context.data.columns[index]])
        (column,) = NumericToNominal().transform_data(replace(context, data=column_data)).columns
        new_labels = {}
        for code, names in enumerate(self._look_up_names(column.texts, names_by_key, context.progress)):
            if len(names) > 1:
                raise DataError(
                    f"{Path(self.path).name} has several names for '{column.texts[code]}': "
                    f"{format_name_list(names)}. A row of a table can have only one."
                )
            if names:
                new_labels[code] = names[0]
        return replace_column(context.data, index, relabel_column(column, new_labels))


def load_lookup_table(path: str, progress: Progress) -> Dataset:
    """Return the table in the file `path`."""
    is_arff = ".arff" in Path(path).name.lower()
    return load(Path(path).expanduser(), layout=None if is_arff else "table", progress=progress)


def _list_texts(column: Column) -> list[str | None]:
    if column.attribute.is_coded:
        return column.to_list()
    return [format_value(column, value) for value in column.to_array().tolist()]


def _merge_items(name: str, items: list[Column]) -> Column:
    """Return the item called `name` that is in every basket with any of `items`."""
    first = items[0]
    if len(items) == 1:
        return first.with_attribute(replace(first.attribute, name=name))
    is_present = np.zeros(first.size, bool)
    for item in items:
        is_present[item.find_rows(0)] = True
    return build_item_column(name, first.texts[0], np.flatnonzero(is_present), first.size)
