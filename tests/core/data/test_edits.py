import random

import numpy as np
import pytest

from assoclab.core import DataError
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.edits import Draft
from assoclab.core.errors import Cancelled
from assoclab.core.progress import Progress

COLUMNS = (
    Column.from_dense(Attribute("size", "nominal", ("small", "large")), [1, 0, -1, 0]),
    Column.from_sparse(Attribute("price", "numeric"), 4, [1, 2], [2.5, np.nan], 0),
    Column.from_sparse(Attribute("milk", "nominal", ("t",)), 4, [0, 3], [0, 0]),
    Column.from_dense(Attribute("note", "string"), [0, 1, 0, -1], ("pear", "Apple")),
    Column.from_dense(Attribute("day", "date", date_format="yyyy-MM-dd"), [0, 864e5, np.nan, 0]),
)
DATA = Dataset("shop", COLUMNS, 4, np.array([1.0, 2.0, 3.0, 4.0]))
EDIT_VALUES = (["small", "huge"], [0.0, -7.25], ["t"], ["pear", "fig"], ["2001-02-03"])


def get_rows(data):
    return [
        list(row)
        for row in zip(*(column.to_list() for column in data.columns), data.weights.tolist(), strict=True)
    ]


def to_dataset(draft):
    return draft.to_dataset("shop", Progress())


@pytest.mark.parametrize("seed", range(25))
def test_random_edits_match_list_model_and_preserve_earlier_drafts(seed):
    rng, draft, rows, versions = random.Random(seed), Draft.from_dataset(DATA), get_rows(DATA), []
    for _ in range(25):
        action_choice, row, attribute_index = rng.random(), rng.randint(0, len(rows)), rng.randrange(5)
        rows = [list(values) for values in rows]
        if action_choice < 0.5 and row < len(rows):
            rows[row][attribute_index] = value = rng.choice([*EDIT_VALUES[attribute_index], None])
            draft = draft.with_cells([(row, attribute_index, "?" if value is None else str(value))])
        elif action_choice < 0.7 or row == len(rows):
            rows.insert(row, [None] * 5 + [1.0])
            draft = draft.with_new_rows(row)
        elif action_choice < 0.85:
            del rows[row]
            draft = draft.without_rows(np.array([row]))
        else:
            sign = rng.choice([1, -1])
            rows.sort(key=lambda values: (values[1] is None, sign * (values[1] or 0)))
            draft = draft.sort_rows(1, Progress(), descending=sign < 0)
        versions.append((draft, rows))
    for draft, rows in versions:
        assert get_rows(to_dataset(draft)) == rows
        assert [column.rows is None for column in to_dataset(draft).columns] == [
            column.rows is None for column in COLUMNS
        ]


def test_labels_sort_as_declared_and_strings_alphabetically():
    assert to_dataset(Draft.from_dataset(DATA).sort_rows(0, Progress())).values("size") == [
        "small",
        "small",
        "large",
        None,
    ]
    assert to_dataset(Draft.from_dataset(DATA).sort_rows(3, Progress())).values("note") == [
        "Apple",
        "pear",
        "pear",
        None,
    ]


def test_only_the_edited_column_is_copied():
    assert to_dataset(Draft.from_dataset(DATA).with_cells([(0, 0, "small")])).columns[1:] == COLUMNS[1:]


def test_edit_with_current_value_returns_same_draft():
    draft = Draft.from_dataset(DATA)
    assert draft.with_cells([(0, 0, " large "), (2, 1, ""), (4, 0, "?")]) is draft


def test_codes_widen_as_labels_are_added():
    labels = [f"n{number}" for number in range(300)]
    draft = Draft.from_dataset(DATA).with_cells(
        (row, attribute_index, text) for row, text in enumerate(labels) for attribute_index in (0, 2)
    )
    assert to_dataset(draft).values("size") == to_dataset(draft).values("milk") == labels


def test_renamed_labels_keep_their_rows():
    draft = Draft.from_dataset(DATA).with_attribute(0, Attribute("größe", "nominal", ("large", "small")))
    assert to_dataset(draft).values("größe") == ["small", "large", None, "large"]


def test_a_new_attribute_starts_as_missing():
    draft = Draft.from_dataset(DATA).with_new_attribute(Attribute("age", "numeric")).with_cells([(1, 5, "3")])
    assert to_dataset(draft.without_attribute(0)).values("age") == [None, 3, None, None]


@pytest.mark.parametrize(
    ("edit", "expected_text"),
    [
        (lambda draft: draft.with_cells([(0, 1, "1,5")]), "with a point"),
        (lambda draft: draft.with_cells([(0, 1, "inf")]), "not a number"),
        (lambda draft: draft.with_cells([(0, 4, "2021-02-31")]), "yyyy-MM-dd"),
        (lambda draft: draft.with_new_attribute(Attribute("milk", "numeric")), "already"),
        (lambda draft: draft.with_new_attribute(Attribute(" ", "numeric")), "needs a name"),
        (lambda draft: draft.with_attribute(0, Attribute("size", "nominal", ("a", "a"))), "both 'a'"),
        (lambda draft: draft.to_dataset(" ", Progress()), "relation needs a name"),
    ],
)
def test_invalid_edit_raises_specific_error(edit, expected_text):
    with pytest.raises(DataError, match=expected_text):
        edit(Draft.from_dataset(DATA))


def test_large_string_sort_is_correct_and_cancellable():
    texts = [f"{'aB'[number % 2]}{number}" for number in random.Random(1).sample(range(10**6), 45_000)]
    draft = Draft.from_dataset(
        Dataset("r", (Column.from_dense(Attribute("id", "string"), range(45_000), texts),), 45_000)
    )
    assert to_dataset(draft.sort_rows(0, Progress())).values("id") == sorted(texts, key=str.casefold)
    (cancelled_progress := Progress()).cancel()
    with pytest.raises(Cancelled):
        draft.sort_rows(0, cancelled_progress)
