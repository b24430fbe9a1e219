import random
from datetime import UTC, datetime

import pytest

from assoclab.core.java.dates import format_date, get_fixed_layout, parse_date, validate_pattern

TIMESTAMP_MS = datetime(2001, 7, 4, 15, 8, 56, 235_000, UTC).timestamp() * 1000


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-dd'T'HH:mm:ss.SSS", "2001-07-04T15:08:56.235"),
        ("EEE, d MMM yy", "Wed, 4 Jul 01"),
        ("EEEE MMMM", "Wednesday July"),
        ("h 'o''clock' a", "3 o'clock PM"),
        ("yyyyMMddHHmm z Z X", "200107041508 UTC +0000 Z"),
        ("yyyy D w u", "2001 185 27 3"),
    ],
)
def test_date_is_formatted_by_pattern(pattern, text):
    assert format_date(TIMESTAMP_MS, pattern) == text


@pytest.mark.parametrize(
    ("pattern", "text", "iso"),
    [
        ("d/M/yyyy", "4/3/2031", "2031-03-04"),
        ("yyyy-MM-dd", "2031-3-4 and more", "2031-03-04"),
        ("yyyyMMdd", "20320229", "2032-02-29"),
        ("dd MMM yy", "4 march 99", "1999-03-04"),
        ("hh:mm a", "12:30 AM", "1970-01-01T00:30"),
        ("yyyy HH:mm Z", "2031 08:00 -0530", "2031-01-01T13:30"),
        ("yyyy DDD", "2031 032", "2031-02-01"),
    ],
)
def test_date_is_parsed_by_pattern(pattern, text, iso):
    assert parse_date(text, pattern) == datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp() * 1000


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-dd", "2031-02-29"),
        ("HH:mm", "24:00"),
        ("yyyy", "soon"),
        ("EEE d/M/yyyy", "Mon 4/7/2001"),
        ("D", "9" * 30),
    ],
)
def test_invalid_date_is_rejected(pattern, text):
    with pytest.raises(ValueError, match="not a date"):
        parse_date(text, pattern)


@pytest.mark.parametrize("pattern", ["yyyy-qq", "yyyy'T"])
def test_invalid_pattern_is_rejected(pattern):
    with pytest.raises(ValueError, match="pattern"):
        validate_pattern(pattern)


@pytest.mark.parametrize("pattern", ["yyyyMMddHHmmssSSS", "EEEE d MMMM yyyy, h:mm:ss.SSS a z"])
def test_format_and_parse_round_trip(pattern):
    rng = random.Random(1)
    for milliseconds in (rng.randrange(-(10**13), 10**14) for _ in range(300)):
        assert parse_date(format_date(milliseconds, pattern), pattern) == milliseconds


def test_fixed_layout_requires_fixed_width_fields():
    assert get_fixed_layout("dd/MM/yyyy") == ("00/00/0000", {"d": (0, 2), "M": (3, 2), "y": (6, 4)})
    assert get_fixed_layout("d/M/yyyy") == get_fixed_layout("yyyy'0'MM") == ("", {})
