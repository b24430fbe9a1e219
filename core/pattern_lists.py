"""The lists of rules and itemsets that the public functions return, with their methods for scripts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from numbers import Real
from pathlib import Path
from typing import Any, Self, SupportsIndex, overload, override
lazy import html

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from assoclab.core.array_types import BoolArray
from assoclab.core.errors import OptionError
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Itemsets, NamedItemset, NamedRule, Rules
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
lazy from assoclab.core.analysis.filtering import (
    ACCURACY_KEY,
    argsort_column,
    compute_rule_column,
)
lazy from assoclab.core.analysis.measures import MEASURES
lazy from assoclab.core.analysis.recommendation import Suggestions, suggest_items
lazy from assoclab.core.analysis.redundancy import find_redundant_rules
lazy from assoclab.core.analysis.redundant_itemsets import find_redundant_itemsets
lazy from assoclab.core.analysis.significance import DEFAULT_ALPHA, Correction, find_significant_rules
lazy from assoclab.core.exports import export_patterns

type ItemNames = str | Iterable[str]
type Selector = slice | list[int] | list[bool] | NDArray[Any]

_MAX_DISPLAYED_ROWS = 20
# A lift of exactly 1.2 may be computed as 1.1999999999999997, and must still pass a minimum of 1.2.
_RELATIVE_TOLERANCE = 1e-12
_RULE_SIZE_KEYS = ("size", "premise_size", "consequent_size")


class _PatternList[Pattern](ABC):
    """What lists of rules and of itemsets share. Every method leaves the list itself unchanged."""

    items: Items
    noun: str

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Pattern]: ...

    @abstractmethod
    def take(self, selector: NDArray[Any] | slice) -> Self: ...

    @abstractmethod
    def get_item_columns(self) -> Mapping[str, ItemLists]: ...

    @abstractmethod
    def compute_number_columns(self) -> dict[str, NDArray[Any]]: ...

    @abstractmethod
    def _compute_column(self, key: str) -> NDArray[Any]:
        """Return the numeric column `key`. Raise OptionError if there is none."""

    @overload
    def __getitem__(self, selector: Selector) -> Self: ...

    @overload
    def __getitem__(self, selector: SupportsIndex) -> Pattern: ...

    def __getitem__(self, selector: Selector | SupportsIndex) -> Self | Pattern:
        """Return the pattern at an index, or the list that a slice, a mask or several indices select."""
        if isinstance(selector, slice):
            return self.take(selector)
        array = np.asarray(selector)
        if array.shape == (0,):
            return self.take(slice(0))
        if array.ndim == 1 and array.dtype.kind in "biu":
            return self.take(array)
        if array.ndim or array.dtype.kind not in "iu":
            raise TypeError(
                "The index must be an int, a slice, a mask or a list of ints, "
                f"got {type(selector).__name__}. to_dict() has the columns."
            )
        if not -len(self) <= (index := int(array)) < len(self):
            raise IndexError(f"Index {index} is out of range for {format_count(len(self), self.noun)}.")
        index %= len(self)
        return next(iter(self.take(slice(index, index + 1))))

    def sort_by(self, key: str, descending: bool = True) -> Self:
        """Return the patterns in the order of the numeric column `key`. Ties keep their order."""
        return self.take(argsort_column(self._compute_column(key), descending))

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with the columns of `to_dict`, in which items are tuples of names."""
        return self._build_frame("pandas", nw.Object())

    def to_polars(self) -> Any:
        """Return a polars DataFrame with the columns of `to_dict`, in which items are lists of names."""
        return self._build_frame("polars", nw.List(nw.String))

    def _build_frame(self, backend: Any, item_dtype: Any) -> Any:
        names, item_columns = self.items.display_names, self.get_item_columns()
        columns = {key: lists.to_name_tuples(names) for key, lists in item_columns.items()}
        number_columns = self.compute_number_columns()
        schema = dict.fromkeys(columns, item_dtype) | dict.fromkeys(number_columns)
        return nw.from_dict(columns | number_columns, schema, backend=backend).to_native()

    def _repr_html_(self) -> str:
        """Return the first patterns as an HTML table, which a notebook displays."""
        head = self.take(slice(_MAX_DISPLAYED_ROWS))
        columns = {
            key: lists.format_lists(self.items.display_names, ", ")
            for key, lists in head.get_item_columns().items()
        }
        for key, values in head.compute_number_columns().items():
            columns[key] = [format(value, ".4g" if values.dtype.kind == "f" else ",") for value in values]
        rows = [_format_html_row("th", ["", *columns])] + [
            _format_html_row("td", [str(index), *cells])
            for index, cells in enumerate(zip(*columns.values(), strict=True))
        ]
        caption = format_count(len(self), self.noun)
        caption += f", of which the first {len(head)} are shown" if len(head) < len(self) else ""
        # The classes stop MathJax from reading the text between two dollar signs as a formula.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>'
            f"<thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
        )

    def _match_bounds(self, bounds: Mapping[str, float]) -> BoolArray:
        """Return which patterns meet the inclusive `bounds`, each named "min_" or "max_" and a column."""
        mask = np.ones(len(self), bool)
        for keyword, bound in bounds.items():
            prefix, _, key = keyword.partition("_")
            if prefix not in ("min", "max"):
                raise OptionError(f"filter has no keyword '{keyword}'. A bound is named as in min_count.")
            if not isinstance(bound, Real):
                raise OptionError(f"{keyword} must be a number, got {bound!r}.")
            values, factor = self._compute_column(key), _RELATIVE_TOLERANCE * (-1 if bound < 0 else 1)
            mask &= values >= bound * (1 - factor) if prefix == "min" else values <= bound * (1 + factor)
        return mask

    def _match_items(
        self, columns: Iterable[ItemLists], required: ItemNames, excluded: ItemNames
    ) -> BoolArray:
        """Return which patterns have, in `columns`, each of `required` and none of `excluded`."""
        mask, columns = np.ones(len(self), bool), list(columns)
        for names, is_required in ((required, True), (excluded, False)):
            for name in [names] if isinstance(names, str) else names:
                is_named = self.items.match_name(str(name))
                mask &= (sum(lists.count_marked(is_named) for lists in columns) > 0) == is_required
        return mask


def _format_html_row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _check_column_key(key: str, keys: Iterable[str]) -> None:
    if key not in (keys := list(keys)):
        raise OptionError(f"There is no numeric column named '{key}'. Choose from {', '.join(keys)}.")


class RuleList(Rules, _PatternList[NamedRule]):
    """Association rules that can be indexed, filtered and exported."""

    noun = "rule"

    @classmethod
    def from_rules(cls, rules: Rules) -> Self:
        return cls(*(getattr(rules, field.name) for field in fields(rules)))

    def filter(
        self,
        *,
        premise: ItemNames = (),
        consequent: ItemNames = (),
        items: ItemNames = (),
        not_premise: ItemNames = (),
        not_consequent: ItemNames = (),
        not_items: ItemNames = (),
        **bounds: float,
    ) -> Self:
        """Return the rules that meet every condition, in their order.

        `items` and `not_items` apply to both sides together. An attribute's name stands for any of its
        labels. A bound is "min_" or "max_" and a numeric column, such as `min_lift=2`.
        """
        return self.take(
            self._match_bounds(bounds)
            & self._match_items([self.premises], premise, not_premise)
            & self._match_items([self.consequents], consequent, not_consequent)
            & self._match_items([self.premises, self.consequents], items, not_items)
        )

    def remove_redundant(self) -> Self:
        """Return the rules for which this list has no more general rule with at least their confidence."""
        with np.errstate(invalid="ignore"):
            return self.take(find_redundant_rules(self, Progress()) < 0)

    def select_significant(self, correction: Correction = "holm", alpha: float | None = None) -> Self:
        """Return the rules that pass Fisher's exact test at `alpha` after `correction`, "holm" or "bh"."""
        return self.take(find_significant_rules(self, correction, DEFAULT_ALPHA if alpha is None else alpha))

    def suggest_items(self, basket: ItemNames) -> Suggestions:
        """Return the items that the rules suggest adding to `basket`, the best first."""
        return suggest_items(self, basket if isinstance(basket, str) else map(str, basket))

    def export(self, path: str | Path) -> None:
        """Write the rules in the format that the suffix of `path` names."""
        export_patterns(self, path)

    @override
    def _compute_column(self, key: str) -> NDArray[Any]:
        accuracy_keys = () if self.accuracies is None else (ACCURACY_KEY,)
        count_keys = "count", "premise_count", "consequent_count"
        _check_column_key(key, [*count_keys, *_RULE_SIZE_KEYS, *accuracy_keys, *MEASURES])
        return compute_rule_column(self, key)


class ItemsetList(Itemsets, _PatternList[NamedItemset]):
    """Itemsets that can be indexed, filtered and exported."""

    noun = "itemset"

    @classmethod
    def from_itemsets(cls, itemsets: Itemsets) -> Self:
        return cls(itemsets.items, itemsets.members, itemsets.counts)

    def filter(self, *, items: ItemNames = (), not_items: ItemNames = (), **bounds: float) -> Self:
        """Return the itemsets that have all `items` and no `not_items`, and meet `bounds` (`min_size=2`)."""
        return self.take(self._match_bounds(bounds) & self._match_items([self.members], items, not_items))

    def remove_redundant(self) -> Self:
        """Return the itemsets for which this list has no superset with the same count."""
        return self.take(~find_redundant_itemsets(self))

    def export(self, path: str | Path) -> None:
        """Write the itemsets in the format that the suffix of `path` names."""
        export_patterns(self, path)

    @override
    def _compute_column(self, key: str) -> NDArray[Any]:
        _check_column_key(key, columns := self.compute_number_columns())
        return columns[key]
