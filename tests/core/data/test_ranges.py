import random

import pytest

from assoclab.core import OptionError
from assoclab.core.data.ranges import format_names, format_range, parse_range

NAMES = ["age", "whole milk", "3", "salt, coarse", "it's", "'(0-1]'", "last", "22423"]


@pytest.mark.parametrize(
    ("text", "expected_indices"),
    [
        ("first-3,5,last", [0, 1, 2, 4, 7]),
        (" 4 - 2 , 1,3", [1, 2, 3, 0]),
        ("", []),
        ("1–2", [0, 1]),
        ("whole milk, 1", [1, 0]),
        ("'last',last", [6, 7]),
        ("salt, coarse", [3]),
        ("‘salt, coarse’,it's", [3, 4]),
        ("age-whole milk", [0, 1]),
        ("22423", [7]),
    ],
)
def test_range_is_parsed_to_indices(text, expected_indices):
    assert parse_range(text, NAMES) == expected_indices


@pytest.mark.parametrize("text", ["0", "9", "1-", "a", "1-2-3", "1;2", "'1'", "22423,2"])
def test_invalid_or_out_of_bounds_range_is_rejected(text):
    with pytest.raises(OptionError):
        parse_range(text, NAMES)


@pytest.mark.parametrize("text", ["hole milk", "WHOLE MILK", "milk"])
def test_unknown_name_offers_the_nearest(text):
    with pytest.raises(OptionError, match="Did you mean 'whole milk'"):
        parse_range(text, NAMES)


def test_consecutive_indices_are_formatted_as_ranges():
    assert format_range([0, 1, 4, 6, 7, 8, 2]) == "1-2,5,7-9,3"


def test_any_names_round_trip():
    rng = random.Random(1)
    for _ in range(3000):
        fragments = ["a", "1", "0", "'", ",", " ", "-", "last", "‘", "’", "\n"]
        names = list({"".join(rng.choices(fragments, k=rng.randint(0, 3))): None for _ in range(8)})
        indices = rng.sample(range(len(names)), rng.randint(1, min(3, len(names))))
        assert parse_range(format_names(indices, names), names) == indices, (names, indices)
