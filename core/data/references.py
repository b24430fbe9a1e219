"""Resolves the options that refer to attributes or labels, and converts them between names and indices."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, override

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.ranges import format_names, format_range, has_names, normalize_range, parse_range
from assoclab.core.errors import OptionError
from assoclab.core.options import Option, OptionType, Scheme
from assoclab.core.progress import Progress

_REFERENCE_TYPES = (OptionType.ATTRIBUTE, OptionType.ATTRIBUTES, OptionType.LABELS)
_WHOLE_RANGE = "first-last"


class ReferenceForm(enum.Enum):
    NAMES = enum.auto()
    INDICES = enum.auto()


@dataclass(frozen=True)
class DataScheme(Scheme):
    """A scheme that is applied to a Dataset, so that its options can name attributes and labels."""

    @override
    def __post_init__(self) -> None:
        """Validate the options that are ranges, and normalize their case, whitespace and commas."""
        super().__post_init__()
        for option in self._get_reference_options():
            if isinstance(text := getattr(self, option.name), str):
                try:
                    normalized = normalize_range(text)
                except OptionError as error:
                    raise option.make_error("is wrong", f" {error}") from None
                # The text may be one name that has a comma, so it is kept as typed.
                object.__setattr__(self, option.name, text.strip() if has_names(text) else normalized)

    def with_names(self, data: Dataset, progress: Progress | None = None) -> Self:
        """Return this scheme with names in place of its indices into `data`, for use on other data.

        `first-last` and a default class index stay, since they mean the same on any data.
        """
        return self.convert_references(data, ReferenceForm.NAMES, progress or Progress())

    def with_indices(self, data: Dataset, progress: Progress | None = None) -> Self:
        """Return this scheme as WEKA writes it for `data`. Raise OptionError for an unknown name."""
        if not self.has_names:
            return self
        return self.convert_references(data, ReferenceForm.INDICES, progress or Progress())

    @property
    def has_names(self) -> bool:
        """Whether any option, nested ones included, refers to an attribute or a label by name."""
        values = (getattr(self, option.name) for option in self._get_reference_options())
        return any(isinstance(value, str) and has_names(value) for value in values)

    def convert_references(self, data: Dataset, form: ReferenceForm, progress: Progress) -> Self:
        """Return this scheme with its references in `form`. A scheme that nests others overrides this."""
        data = self.get_indexed_data(data)
        options = self._get_reference_options()
        return self.with_options(
            **{option.name: self._convert_option(option, data, form) for option in options}
        )

    def get_indexed_data(self, data: Dataset) -> Dataset:
        """Return the part of `data` whose attributes this scheme's indices count."""
        return data

    def resolve_range(self, option_name: str, data: Dataset, invert: bool = False) -> list[int]:
        """Return the indices of the attributes or labels that the option `option_name` selects, in its order.

        With `invert`, return all other indices, in ascending order.
        """
        option = self.get_option(option_name)
        names = self._list_names(option, data)
        noun = "label" if option.value_type is OptionType.LABELS else "attribute"
        try:
            indices = parse_range(str(getattr(self, option_name)), names, noun)
        except OptionError as error:
            raise option.make_error("does not fit the data", f" {error}") from None
        return sorted(set(range(len(names))).difference(indices)) if invert else indices

    def resolve_attribute(self, option_name: str, data: Dataset) -> int:
        """Return the index of the attribute that `option_name` selects. A lower integer is the last one."""
        option, value, count = self.get_option(option_name), getattr(self, option_name), len(data.columns)
        if isinstance(value, int) and value >= count + option.first_index:
            raise option.make_error(f"is {value}, but there are {count} attributes")
        if isinstance(value, int):
            return value - option.first_index if value >= option.first_index else count - 1
        if len(indices := self.resolve_range(option_name, data)) != 1:
            raise option.make_error("must be one attribute: a name, a number, first or last")
        return indices[0]

    def _get_reference_options(self) -> list[Option]:
        return [option for option in self.get_options() if option.value_type in _REFERENCE_TYPES]

    def _list_names(self, option: Option, data: Dataset) -> Sequence[str]:
        if option.value_type is not OptionType.LABELS:
            return [attribute.name for attribute in data.attributes]
        owner = next(other for other in self.get_options() if other.value_type is OptionType.ATTRIBUTE)
        return data.columns[self.resolve_attribute(owner.name, data)].texts

    def _convert_option(self, option: Option, data: Dataset, form: ReferenceForm) -> Any:
        value = getattr(self, option.name)
        if value in ("", _WHOLE_RANGE) or (isinstance(value, int) and value < option.first_index):
            return value
        if form is ReferenceForm.INDICES and not has_names(str(value)):
            return value
        if not (names := self._list_names(option, data)):
            return value
        if option.value_type is OptionType.ATTRIBUTE:
            indices = [self.resolve_attribute(option.name, data)]
        else:
            indices = self.resolve_range(option.name, data)
        if form is ReferenceForm.NAMES:
            return format_names(indices, names)
        return indices[0] + option.first_index if isinstance(option.default, int) else format_range(indices)
