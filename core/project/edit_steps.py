"""The step of a visit to the editor, which is found by comparing a draft with its source."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import override

import numpy as np

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.cell_text import validate_attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.edits import Draft, DraftColumn
from assoclab.core.errors import DataError
from assoclab.core.filters.base import format_name_list
from assoclab.core.progress import Progress
from assoclab.core.project.steps import Step
from assoclab.core.text_format import format_count


@dataclass(frozen=True)
class AttributeEdit:
    """The changes to the declaration of the attribute that was called `name`."""

    name: str
    new_name: str
    renamed_labels: tuple[tuple[str, str], ...] = ()
    """Pairs of an old and a new label."""
    added_labels: tuple[str, ...] = ()

    def apply_to(self, attribute: Attribute) -> Attribute:
        """Return `attribute` with these changes. Raise DataError if it lacks a label that was renamed."""
        new_labels, known_labels = dict(self.renamed_labels), set(attribute.labels)
        for label in new_labels:
            if label not in known_labels:
                raise DataError(f"The attribute '{self.name}' has no label '{label}'.")
        if self.added_labels and attribute.type != "nominal":
            raise DataError(f"The attribute '{self.name}' is {attribute.type}, so it cannot have labels.")
        labels = [new_labels.get(label, label) for label in attribute.labels]
        known_labels = set(labels)
        labels += [label for label in self.added_labels if label not in known_labels]
        return replace(attribute, name=self.new_name, labels=tuple(labels))


@dataclass(frozen=True)
class EditStep(Step):
    attribute_edits: tuple[AttributeEdit, ...] = ()
    removed_attributes: tuple[str, ...] = ()
    new_relation: str | None = None
    has_row_edits: bool = False
    """Whether cells, rows or new attributes were edited. Such edits belong to the original rows."""

    @override
    def apply_to(self, data: Dataset, progress: Progress) -> tuple[Dataset, Step]:
        if self.has_row_edits:
            raise DataError("Edits of cells and rows belong to the original data. Use a filter instead.")
        draft = Draft.from_dataset(data)
        columns = dict(enumerate(draft.columns))
        # All attributes are renamed at once, because two may have exchanged their names.
        for edit in self.attribute_edits:
            column = data.columns[index := data.get_attribute_index(edit.name)]
            validate_attribute(attribute := edit.apply_to(column.attribute))
            columns[index] = DraftColumn(column.with_attribute(attribute))
        for name in self.removed_attributes:
            columns.pop(data.get_attribute_index(name), None)
        draft = replace(draft, columns=tuple(columns.values()))
        edited = draft.to_dataset(self.new_relation or data.relation, progress)
        for index, attribute in enumerate(edited.attributes):
            if edited.indices_by_name[attribute.name] != index:
                raise DataError(f"There is already an attribute named '{attribute.name}'.")
        return edited, make_edit_step(draft, edited.relation)


def make_edit_step(draft: Draft, relation: str) -> EditStep:
    """Return the step from `draft.source` to `draft.to_dataset(relation)`."""
    source, source_indices = draft.source, _match_columns(draft)
    edits, added_names, changed_counts = [], [], {}
    is_retained = np.zeros(draft.key_count, bool)
    is_retained[draft.keys[draft.keys < len(source)]] = True
    for draft_column, index in zip(draft.columns, source_indices, strict=True):
        attribute = draft_column.column.attribute
        if index is None:
            added_names.append(attribute.name)
            continue
        if attribute != source.attributes[index]:
            edits.append(_compare_attributes(source.attributes[index], attribute))
        if draft_column.edits and (count := int(is_retained[list(draft_column.edits)].sum())):
            changed_counts[attribute.name] = count
    matched_indices = set(source_indices)
    removed_names = tuple(
        entry.name for index, entry in enumerate(source.attributes) if index not in matched_indices
    )
    new_relation = None if relation == source.relation else relation
    row_sentences = list(_describe_rows(draft))
    if added_names:
        row_sentences.append(f"Added {format_name_list(added_names)}")
    if changed_counts:
        cell_count = format_count(sum(changed_counts.values()), "cell")
        row_sentences.append(f"Changed {cell_count} of {format_name_list(list(changed_counts))}")
    sentences = [
        *([f"Renamed the relation to {relation}"] if new_relation else []),
        *([f"Removed {format_name_list(removed_names)}"] if removed_names else []),
        *_describe_attribute_edits(edits),
        *row_sentences,
    ]
    sentence = ". ".join(sentences) or "Edited the data"
    return EditStep(sentence, tuple(edits), removed_names, new_relation, bool(row_sentences))


def _match_columns(draft: Draft) -> list[int | None]:
    """Return the index in `draft.source` of each column of `draft`, or None for a new one.

    A draft shares its arrays with its source. Among columns that share one array, names and order decide.
    """
    names = {entry.column.attribute.name for entry in draft.columns}
    renamed_or_removed = defaultdict[int, deque[int]](deque)
    for index, column in enumerate(draft.source.columns):
        if column.attribute.name not in names:
            renamed_or_removed[id(column.stored_values)].append(index)
    indices_by_array = {id(column.stored_values): index for index, column in enumerate(draft.source.columns)}

    def find_index(entry: DraftColumn) -> int | None:
        values = entry.column.stored_values
        index = draft.source.indices_by_name.get(entry.column.attribute.name)
        if index is not None and draft.source.columns[index].stored_values is values:
            return index
        candidates = renamed_or_removed.get(id(values))
        return candidates.popleft() if candidates else indices_by_array.get(id(values))

    return list(map(find_index, draft.columns))


def _compare_attributes(old: Attribute, new: Attribute) -> AttributeEdit:
    renamed_labels = tuple(pair for pair in zip(old.labels, new.labels, strict=False) if pair[0] != pair[1])
    return AttributeEdit(old.name, new.name, renamed_labels, new.labels[len(old.labels) :])


def _describe_attribute_edits(edits: list[AttributeEdit]) -> Iterator[str]:
    renames = [f"{edit.name} to {edit.new_name}" for edit in edits if edit.name != edit.new_name]
    if renames:
        yield f"Renamed {format_name_list(renames)}"
    for verb, counts in (
        ("Renamed", {edit.new_name: len(edit.renamed_labels) for edit in edits}),
        ("Added", {edit.new_name: len(edit.added_labels) for edit in edits}),
    ):
        phrases = [f"{format_count(count, 'label')} of {name}" for name, count in counts.items() if count]
        if phrases:
            yield f"{verb} {format_name_list(phrases)}"


def _describe_rows(draft: Draft) -> Iterator[str]:
    source_keys = draft.keys[draft.keys < len(draft.source)]
    if deleted_count := len(draft.source) - len(source_keys):
        yield f"Deleted {format_count(deleted_count, 'row')}"
    if added_count := len(draft) - len(source_keys):
        yield f"Added {format_count(added_count, 'row')}"
    if (np.diff(source_keys) < 0).any():
        yield "Sorted the rows"
