"""Date conditions on a nominal attribute, which is how a CSV file's dates load by default."""

import pytest

from assoclab.core import OptionError, apply_filter, load
from assoclab.core.filters.expressions.conditions import parse_conditions

DATES = ["2024-03-31 08:00", "2024-03-30 23:59", "?", "2024-04-01 00:00"]


@pytest.fixture
def sales(tmp_path):
    lines = [f"{index},{date},shop {index % 2}" for index, date in enumerate(DATES)]
    (path := tmp_path / "sales.csv").write_text("\n".join(["number,day,shop", *lines]))
    return load(path, layout="table", types={"day": "nominal"})


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("day >= '2024-03-31'", [0, 3]),
        ("day < 2024-04-01", [0, 1]),
        ("day <= '2024-04-01'", [0, 1, 3]),
        ("day > '2024-03-31T08:00'", [3]),
    ],
)
def test_iso_labels_are_compared_as_dates(sales, condition, expected):
    assert apply_filter(sales, f'SubsetByExpression -E "{condition}"').values("number") == expected
    assert parse_conditions(condition, sales)


@pytest.mark.parametrize(
    ("condition", "message"),
    [("day > 'March'", "'March' is not a date"), ("shop > 3", "set its column type")],
)
def test_ordering_of_other_text_is_an_error(sales, condition, message):
    with pytest.raises(OptionError, match=message):
        apply_filter(sales, f'SubsetByExpression -E "{condition}"')
