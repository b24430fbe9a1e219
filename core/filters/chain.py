"""The identity filter, and the filter that applies a sequence of filters."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self, override

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import ReferenceForm
from assoclab.core.filters.base import Filter, FilterContext, FilterStep
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress


@dataclass(frozen=True)
class AllFilter(Filter):
    """Lets all the data through unchanged."""

    weka_name: ClassVar[str] = "weka.filters.AllFilter"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return context.data


@dataclass(frozen=True)
class MultiFilter(Filter):
    """Applies several filters, one after another, as a single step."""

    weka_name: ClassVar[str] = "weka.filters.MultiFilter"

    filters: tuple[Filter, ...] = declare_option(
        (AllFilter(),),
        flag="F",
        label="filters",
        value_type=OptionType.SCHEMES,
        family=Filter,
        help="The filters, in order.",
    )
    seed: int = declare_option(
        1, flag="S", label="seed", help="Replaces the seed of every filter that has one."
    )

    @property
    @override
    def needs_class(self) -> bool:
        return any(member.needs_class for member in self.filters)

    @property
    @override
    def has_names(self) -> bool:
        return any(member.has_names for member in self.filters)

    @override
    def convert_references(self, data: Dataset, form: ReferenceForm, progress: Progress) -> Self:
        """Convert each filter for the output of those before it, which are applied for that purpose."""
        members = list(self.filters)
        for index, seeded_member in enumerate(self._get_seeded_filters()):
            members[index] = members[index].convert_references(data, form, progress)
            if any(form is ReferenceForm.NAMES or later.has_names for later in members[index + 1 :]):
                data = seeded_member.apply_to(data, progress)
        return replace(self, filters=tuple(members))

    @override
    def with_class(self, name: str) -> Self:
        return replace(self, filters=tuple(member.with_class(name) for member in self.filters))

    @override
    def apply_step(self, data: Dataset, progress: Progress, class_index: int | None = None) -> FilterStep:
        members, sentences = [], []
        for member in self._get_seeded_filters():
            step = member.apply_step(data, progress, class_index)
            data, class_index = step.data, _find_class_index(data, step.data, class_index)
            members.append(step.indexed_filter)
            sentences.append(step.sentence)
        indexed_filter = replace(self, filters=tuple(members))
        data = replace(data, relation=data.relation + indexed_filter.format_relation_suffix())
        return FilterStep(data, indexed_filter, ". ".join(sentences))

    @override
    def format_arguments(self) -> list[str]:
        # WEKA prints these flags first for this filter alone.
        return [*self.inert_flags, *Filter.format_arguments(replace(self, inert_flags=()))]

    def _get_seeded_filters(self) -> tuple[Filter, ...]:
        """Return `filters`, with `seed` replacing the seed of each one that has that option."""
        return tuple(
            member.with_options(seed=self.seed) if hasattr(member, "seed") else member
            for member in self.filters
        )


def _find_class_index(before: Dataset, after: Dataset, class_index: int | None) -> int | None:
    """Return the index in `after` of the attribute at `class_index` in `before`, or None if it is gone."""
    if class_index is None:
        return None
    name = before.attributes[class_index].name
    return next((index for index, attribute in enumerate(after.attributes) if attribute.name == name), None)
