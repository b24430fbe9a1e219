"""The step of the advice "Present items only", which is no filter."""

from dataclasses import dataclass
from typing import override

from assoclab.core.analysis.suggestions import remove_label
from assoclab.core.api import Result
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress
from assoclab.core.project.steps import Step

_SENTENCE = "Kept only the present items of yes/no attributes"


@dataclass(frozen=True)
class AbsentLabelStep(Step):
    absent_labels: tuple[tuple[str, str], ...]
    """Pairs of an attribute's name and its label that became missing."""

    @override
    def apply_to(self, data: Dataset, progress: Progress) -> tuple[Dataset, Step]:
        columns = list(data.columns)
        for name, label in self.absent_labels:
            progress.raise_if_cancelled()
            index = data.get_attribute_index(name)
            labels = data.attributes[index].labels
            if label not in labels:
                raise DataError(f"The attribute '{name}' has no label '{label}'.")
            if len(labels) > 2:
                raise DataError(f"The attribute '{name}' has more than two labels.")
            columns[index] = remove_label(columns[index], labels.index(label))
        return data.with_columns(columns), self


def make_absent_label_step(result: Result, present_data: Dataset) -> Step:
    """Return the step from `result.data` to `present_data`, the `data` of a Suggestion for `result`."""
    if (data := result.data) is not result.model.data:
        return Step(f"Applied the filters of {result.associator.get_short_name()}. {_SENTENCE}")
    absent_labels = tuple(
        # An attribute with one label retains it. Otherwise the label that remains is the present one.
        (old.attribute.name, old.texts[-1 if old.texts[0] == new.texts[0] else 0])
        for old, new in zip(data.columns, present_data.columns, strict=True)
        if old is not new
    )
    return AbsentLabelStep(_SENTENCE, absent_labels)
