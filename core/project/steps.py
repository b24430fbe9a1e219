"""The steps that made a data set. Each has a sentence, and most can be repeated on other data by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import override

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError, OptionError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
lazy from assoclab.core.filters import Filter


@dataclass(frozen=True)
class Step:
    """A change to a data set. A subclass that can be repeated overrides `apply_to`."""

    sentence: str
    """What was done, such as "Removed id". It has no final full stop."""

    @property
    def log_text(self) -> str:
        return self.sentence

    def apply_to(self, data: Dataset, progress: Progress) -> tuple[Dataset, Step]:
        """Return `data` after the same change, and the step that describes it. Raise AssocLabError if not."""
        raise DataError("That change was recorded for the original data only.")


@dataclass(frozen=True)
class LoadStep(Step):
    """The reading of a file, which is the first step."""

    options: ImportOptions
    skip_bad_rows: bool = False


@dataclass(frozen=True)
class TransformStep(Step):
    """The application of a filter."""

    named_filter: str
    """The filter's option string, with names in place of indices."""
    indexed_filter: str
    """The option string as WEKA writes it."""

    @property
    @override
    def log_text(self) -> str:
        return f"Applied {self.indexed_filter}"

    @override
    def apply_to(self, data: Dataset, progress: Progress) -> tuple[Dataset, Step]:
        return apply_filter_step(data, Filter.from_text(self.named_filter), progress)


def make_load_step(data: Dataset, name: str, options: ImportOptions, skip_bad_rows: bool = False) -> LoadStep:
    """Return the step that read `data` from the file called `name`."""
    size = f"{format_count(len(data), 'instance')}, {format_count(len(data.columns), 'attribute')}"
    sentence = f"Opened {name}{' without its bad rows' if skip_bad_rows else ''}: {size}"
    return LoadStep(sentence, options, skip_bad_rows)


def apply_filter_step(
    data: Dataset, data_filter: Filter, progress: Progress, class_index: int | None = None
) -> tuple[Dataset, TransformStep]:
    """Return the result of `data_filter.apply_to`, and the step that records it."""
    outcome = data_filter.apply_step(data, progress, class_index)
    class_name = data.attributes[-1 if class_index is None else class_index].name if data.columns else ""
    try:
        named_filter = data_filter.with_class(class_name).with_names(data, progress)
    except OptionError:
        # A member of a MultiFilter removed the class, so the later members used the last attribute.
        named_filter = data_filter.with_names(data, progress)
    filters = named_filter, outcome.indexed_filter
    return outcome.data, TransformStep(outcome.sentence, *(entry.format_text().strip() for entry in filters))


def list_sentences(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(step.sentence for step in steps)
