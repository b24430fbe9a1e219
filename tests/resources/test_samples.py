"""The bundled samples load, cite their sources, and hold the published counts."""

import runpy
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from helpers.arff_generator import get_rows

from assoclab.core import load
from assoclab.core.progress import LogMessage, Progress
from assoclab.resources.samples import SAMPLES

PATHS = {sample.path.stem: sample.path for sample in SAMPLES}


def load_rows(stem):
    return get_rows(load(PATHS[stem]))


@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_sample_loads_without_warnings_and_cites_its_source(path):
    events = []
    assert len(load(path, progress=Progress(events.append))) > 0
    assert not any(isinstance(event, LogMessage) for event in events)
    comments = path.read_text().partition("@relation")[0]
    assert ("MADE-UP" if "made-up" in path.name else "Source") in comments


def test_every_arff_file_is_in_samples():
    assert set(PATHS.values()) == set(SAMPLES[0].path.parent.glob("*.arff"))


def test_contact_lenses_has_every_combination_and_the_published_classes():
    data = load(PATHS["contact-lenses"])
    assert [row[:4] for row in get_rows(data)] == list(
        product(*(attribute.labels for attribute in data.attributes[:4]))
    )
    lenses = data.values("contact-lenses")
    assert lenses[::2] == ["none"] * 12
    assert " ".join(lenses[1::2]) == "soft hard soft hard soft hard soft none none hard soft none"


def test_weather_samples_describe_the_same_days():
    nominal, numeric = load_rows("weather.nominal"), load_rows("weather.numeric")
    assert [(row[0], *row[3:]) for row in nominal] == [(row[0], *row[3:]) for row in numeric]
    assert Counter(row[4] for row in nominal) == {"yes": 9, "no": 5}


def test_tea_coffee_has_the_published_counts():
    counts = Counter(load_rows("tea-coffee"))
    assert [counts[cell] for cell in product(["yes", "no"], repeat=2)] == [150, 50, 650, 150]


def test_hdtv_has_the_published_counts():
    counts = Counter(load_rows("hdtv"))
    cells = product(["college", "working"], ["yes", "no"], ["yes", "no"])
    assert [counts[cell] for cell in cells] == [1, 9, 4, 30, 98, 72, 50, 36]


def test_berkeley_has_the_published_counts():
    counts = Counter(load_rows("berkeley"))

    def format_admissions(gender):
        return " ".join(
            f"{counts[gender, department, 'admitted']}/{counts[gender, department, 'rejected']}"
            for department in "ABCDEF"
        )

    assert format_admissions("male") == "512/313 353/207 120/205 138/279 53/138 22/351"
    assert format_admissions("female") == "89/19 17/8 202/391 131/244 94/299 24/317"


def test_six_baskets_has_the_published_items():
    baskets = [
        "".join(item for item, cell in zip("ABCDE", row, strict=True) if cell)
        for row in load_rows("six-baskets")
    ]
    assert baskets == ["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"]


def test_grocery_sample_matches_its_generator():
    script = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "make_grocery_sample.py"))
    assert script["generate_arff"]() == PATHS["groceries-made-up"].read_text()
