"""Messages about the attributes that an associator does not support, and filters that convert them."""

from collections.abc import Sequence
from typing import NamedTuple

from assoclab.core.associators.base import Associator
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import format_names
from assoclab.core.data.weights import has_whole_weights
from assoclab.core.filters import (
    Discretize,
    Filter,
    NominalToBinary,
    NumericToNominal,
    Remove,
    RemoveWeights,
    RepeatByWeight,
    ReplaceMissingValues,
    StringToNominal,
)
from assoclab.core.text_format import format_list

_BIN_COUNT = 3
_MAX_LISTED_NAMES = 6
_MAX_NAME_LENGTH = 30
# Each reason why an attribute is unsupported, with its singular and plural predicate.
_REASON_TEXTS = {
    "numeric": ("is numeric", "are numeric"),
    "date": ("is a date", "are dates"),
    "string": ("is a string", "are strings"),
    "too_many_labels": ("has more than two labels", "have more than two labels"),
    "missing": ("has missing values", "have missing values"),
    "no_labels": ("has no labels", "have no labels"),
}


class FilterSuggestion(NamedTuple):
    title: str
    effect: str
    """A sentence that says what `filter` does to the data."""
    filter: Filter


def describe_unsupported_attributes(data: Dataset, associator: Associator, indices: Sequence[int]) -> str:
    """Return a sentence that says why `associator` does not support the attributes of `data` at `indices`."""
    clauses = [
        f"{_format_names(data, group)} {_REASON_TEXTS[reason][len(group) > 1]}"
        for reason, group in _group_by_reason(data, associator, indices).items()
    ]
    return f"{associator.get_short_name()} cannot start on this data: {'; '.join(clauses)}."


def suggest_filters(data: Dataset, associator: Associator, indices: Sequence[int]) -> list[FilterSuggestion]:
    """Return filters for the unsupported attributes of `data` at `indices`.

    Each filter converts the attributes of one type. The last removes them all, unless none would remain.
    """
    groups, suggestions = _group_by_reason(data, associator, indices), []
    all_names = list(data.indices_by_name)
    if numeric_indices := sorted(groups.get("numeric", []) + groups.get("date", [])):
        names, attribute_range = (
            _format_names(data, numeric_indices),
            format_names(numeric_indices, all_names),
        )
        effect = f"Cuts {names} into {_BIN_COUNT} bins with about as many rows in each."
        discretize = Discretize(equal_frequency=True, bins=_BIN_COUNT, attributes=attribute_range)
        suggestions.append(FilterSuggestion("Discretize", effect, discretize))
        effect = f"Makes a label of each distinct value of {names}. It suits codes and small counts."
        title = "Convert numbers to labels" if "numeric" in groups else "Convert dates to labels"
        suggestions.append(FilterSuggestion(title, effect, NumericToNominal(attributes=attribute_range)))
    if string_indices := groups.get("string"):
        effect = f"Makes a label of each distinct text of {_format_names(data, string_indices)}."
        to_nominal = StringToNominal(attributes=format_names(string_indices, all_names))
        suggestions.append(FilterSuggestion("Convert strings to labels", effect, to_nominal))
    if "too_many_labels" in groups:
        # Attributes with two labels are split too, or only one of their labels would be an item.
        effect = "Makes one item of each label of every nominal attribute."
        to_binary = NominalToBinary(nominal=True, all_values=True)
        suggestions.append(FilterSuggestion("Split into one item a label", effect, to_binary))
    if any(len(data.attributes[index].labels) > 1 for index in groups.get("missing", ())):
        effect = "Fills each gap with its attribute's most frequent label."
        suggestions.append(FilterSuggestion("Replace missing values", effect, ReplaceMissingValues()))
    if len(indices) < len(data.columns):
        title = "Remove it" if len(indices) == 1 else "Remove them"
        effect = f"Removes {_format_names(data, indices)}."
        suggestions.append(
            FilterSuggestion(title, effect, Remove(attributes=format_names(indices, all_names)))
        )
    return suggestions


def suggest_weight_filters(data: Dataset) -> list[FilterSuggestion]:
    """Return the filters that leave every row of `data` with weight 1."""
    removal = FilterSuggestion("Drop the weights", "Every row then counts once.", RemoveWeights())
    if not has_whole_weights(data):
        return [removal]
    effect = f"A row of weight 3 becomes three rows, which gives {data.sum_of_weights:,.0f} in all."
    return [FilterSuggestion("Repeat rows by their weights", effect, RepeatByWeight()), removal]


def _group_by_reason(data: Dataset, associator: Associator, indices: Sequence[int]) -> dict[str, list[int]]:
    """Return the attribute `indices` grouped by their key in _REASON_TEXTS."""
    groups: dict[str, list[int]] = {}
    for index in indices:
        attribute = data.attributes[index]
        reason: str = attribute.type
        if attribute.type == "nominal":
            reason = "too_many_labels" if attribute.labels else "no_labels"
            if associator.refuses_missing_values and attribute.labels:
                reason = "missing"
        groups.setdefault(reason, []).append(index)
    return groups


def _format_names(data: Dataset, indices: Sequence[int]) -> str:
    """Return the quoted names of the first attributes at `indices`, and the number of the others."""
    names = [data.attributes[index].name for index in indices[:_MAX_LISTED_NAMES]]
    parts = [
        f"'{name if len(name) <= _MAX_NAME_LENGTH else name[:_MAX_NAME_LENGTH] + '…'}'" for name in names
    ]
    if len(indices) > _MAX_LISTED_NAMES:
        parts.append(f"{len(indices) - _MAX_LISTED_NAMES:,} more")
    return format_list(parts)
