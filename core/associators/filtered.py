"""WEKA's FilteredAssociator, which wraps another associator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator, Model
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import ReferenceForm
from assoclab.core.data.weights import count_weighted_rows
from assoclab.core.errors import AssocLabError
from assoclab.core.filters import Filter, MultiFilter, ReplaceMissingValues, SupervisedDiscretize
from assoclab.core.option_syntax import normalize_flag
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
lazy from assoclab.core.formats.arff.writer import format_header

_SAMPLE_ROW_COUNT = 50


@dataclass(frozen=True)
class FilteredAssociator(Associator):
    """Passes the data through a filter, and runs another associator on what comes out.

    The data in the Preprocess tab stays as it is.
    """

    weka_name: ClassVar[str] = "weka.associations.FilteredAssociator"

    filter: Filter = declare_option(
        MultiFilter((ReplaceMissingValues(),)),
        flag="F",
        label="filter",
        value_type=OptionType.SCHEME,
        family=Filter,
        help="The filter to apply first. MultiFilter chains several.",
    )
    class_index: int | str = declare_option(
        -1,
        flag="c",
        label="classIndex",
        value_type=OptionType.ATTRIBUTE,
        minimum=-1,
        named_values={"first": 1, "last": 0},
        help="The class for a supervised filter: a name, or a number from 1. 0 and -1 mean the last.",
    )
    associator: Associator = declare_option(
        Apriori(),
        flag="W",
        label="associator",
        value_type=OptionType.LAST_SCHEME,
        family=Associator,
        help="The associator to run on the filtered data.",
    )

    @classmethod
    @override
    def from_arguments(cls, arguments: Sequence[str]) -> Self:
        # In WEKA, the default filter of an option string differs from that of the dialog.
        own_arguments = takewhile(lambda argument: argument != "--", map(normalize_flag, arguments))
        scheme = super().from_arguments(arguments)
        return scheme if "-F" in own_arguments else replace(scheme, filter=SupervisedDiscretize())

    @override
    def run(self, data: Dataset, progress: Progress) -> Model:
        """Return the model of the wrapped associator, with a `report_prefix` that describes the filter."""
        filtered_data = self._apply_filter(data, progress)
        associator = self.associator.with_indices(filtered_data, progress)
        model = associator.run(filtered_data, progress)
        if model.cancelled:
            return model
        heading = (
            f"FilteredAssociator using {associator.format_text_after_run(filtered_data)} "
            f"on data filtered through {self.filter.with_indices(data, progress).format_text()}\n\n"
            f"Filtered Header\n{format_header(filtered_data)}\n\nAssociator Model\n"
        )
        return replace(model, report_prefix=heading + model.report_prefix)

    @override
    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        """Return the attributes that are still unsupported after the first rows of `data` are filtered."""
        if not (unsupported_before := self.associator.find_unsupported_attributes(data)):
            return []
        if (sample := self._filter_sample(data)) is None:
            return []
        unsupported_after = self.associator.find_unsupported_attributes(sample)
        names = {sample.attributes[index].name for index in unsupported_after}
        return [index for index in unsupported_before if data.attributes[index].name in names]

    @property
    @override
    def has_names(self) -> bool:
        return super().has_names or self.filter.has_names or self.associator.has_names

    @override
    def convert_references(self, data: Dataset, form: ReferenceForm, progress: Progress) -> Self:
        associator = self.associator
        if form is ReferenceForm.NAMES or associator.has_names:
            associator = associator.convert_references(self._apply_filter(data, progress), form, progress)
        data_filter = self.filter.convert_references(data, form, progress)
        return replace(
            super().convert_references(data, form, progress), filter=data_filter, associator=associator
        )

    @override
    def get_model_type(self) -> type[Model]:
        return self.associator.get_model_type()

    @property
    @override
    def refuses_missing_values(self) -> bool:
        return self.associator.refuses_missing_values

    @override
    def refuses_weights(self, data: Dataset) -> bool:
        sample = self._filter_sample(data) if count_weighted_rows(data) else None
        return sample is not None and sample.weights is not None and self.associator.refuses_weights(data)

    @property
    @override
    def target_rule_count(self) -> int | None:
        return self.associator.target_rule_count

    @override
    def get_filters(self) -> tuple[Filter, ...]:
        return self.filter, *self.associator.get_filters()

    @override
    def replace_innermost(self, associator: Associator) -> Associator:
        return replace(self, associator=self.associator.replace_innermost(associator))

    def _apply_filter(self, data: Dataset, progress: Progress) -> Dataset:
        is_last = self.class_index in (0, -1)
        return self.filter.apply_to(
            data, progress, None if is_last else self.resolve_attribute("class_index", data)
        )

    def _filter_sample(self, data: Dataset) -> Dataset | None:
        """Return the first rows of `data` after the filter, or None if that fails."""
        try:
            return self._apply_filter(
                data.take_rows(np.arange(min(len(data), _SAMPLE_ROW_COUNT))), Progress()
            )
        except AssocLabError:
            # The run itself will report the error, if the whole data has it too.
            return None
