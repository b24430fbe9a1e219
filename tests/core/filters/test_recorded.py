"""The filters, compared with results recorded from WEKA 3.9.7. An unchanged attribute is recorded by name."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from assoclab.core import apply_filter, load
from assoclab.core.filters.number_labels import format_number_labels
from assoclab.core.progress import Progress

TEST_DIRECTORY = Path(__file__).parent
CASES = [json.loads(line) for line in (TEST_DIRECTORY / "recorded_weka.jsonl").read_text().splitlines()]


def describe_attribute(data, name):
    attribute = data.attributes[data.get_attribute_index(name)]
    return {
        "name": name,
        "type": attribute.type,
        "labels": list(attribute.labels),
        "values": data.values(name),
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["filter"].split(".", 4)[-1][:40])
def test_output_matches_weka(case):
    source = load(TEST_DIRECTORY / "orchard.arff")
    data = apply_filter(source, case["filter"])
    assert data.relation == case["relation"]
    for attribute, expected in zip(data.attributes, case["attributes"], strict=True):
        expected = describe_attribute(source, expected) if isinstance(expected, str) else expected
        if expected["type"] == "date" and attribute.type == "numeric":
            # WEKA's rescaled dates are all in 1970.
            assert re.search("Normalize|Standardize", case["filter"])
            continue
        assert describe_attribute(data, attribute.name) == expected | {
            "values": pytest.approx(expected["values"])
        }


@pytest.mark.parametrize(
    ("value", "decimals", "label"),
    [
        (1581737142857.142822, 6, "1581737142857.1428"),
        (5e-7, 6, "0.000001"),
        (-3e-7, 6, "-0"),
        (2.5, 0, "3"),
        (0.125, 2, "0.13"),
        (1200.0, 0, "1200"),
    ],
)
def test_number_label_matches_weka(value, decimals, label):
    assert format_number_labels(np.array([value]), decimals, Progress()) == [label]
