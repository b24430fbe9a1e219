import pytest

from assoclab.core import DataError
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.cell_search import CellSearch
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.edits import Draft
from assoclab.core.progress import Progress

COLUMNS = (
    Column.from_dense(Attribute("a", "nominal", ("Tea", "tea bag", "5")), [0, 1, -1, 2]),
    Column.from_dense(Attribute("b", "numeric"), [5, 15, 5, float("nan")]),
    Column.from_sparse(Attribute("c", "string"), 4, [1], [0], texts=["steam"]),
)
DRAFT = Draft.from_dataset(Dataset("r", COLUMNS, 4))


def test_matches_are_visited_in_reading_order_and_wrap():
    cell, visited = (0, 0), []
    for _ in range(4):
        *cell, match_count = CellSearch("TEA").find_next(DRAFT, *cell, Progress())
        visited.append(tuple(cell))
    assert (visited, match_count) == ([(1, 0), (1, 2), (0, 0), (1, 0)], 3)
    assert CellSearch("coffee").find_next(DRAFT, 0, 0, Progress()) is None


@pytest.mark.parametrize(
    ("search", "replacement", "expected_count", "name", "expected"),
    [
        (CellSearch("tea"), r"\1", 3, "c", [None, r"s\1m", None, None]),
        (CellSearch("tea bag"), "Tea", 1, "a", ["Tea", "Tea", None, "5"]),
        (CellSearch("tea", matches_whole_cell=True), "", 1, "a", [None, "tea bag", None, "5"]),
        (CellSearch("5"), "6", 3, "b", [6, 15, 6, None]),
        (CellSearch("?", only_column=2), "none", 3, "c", ["none", "steam", "none", "none"]),
    ],
)
def test_replace_all_equals_replacing_each_cell(search, replacement, expected_count, name, expected):
    draft, count = search.replace_all(DRAFT, replacement, Progress())
    assert (count, draft.to_dataset("r", Progress()).values(name)) == (expected_count, expected)
    draft = DRAFT
    for cell in range(12):
        draft = search.replace_cell(draft, *divmod(cell, 3), replacement)
    assert draft.to_dataset("r", Progress()).values(name) == expected


def test_text_cannot_replace_a_number():
    with pytest.raises(DataError, match="not a number"):
        CellSearch("15").replace_all(DRAFT, "many", Progress())
