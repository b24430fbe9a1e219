"""The filters that select rows by conditions, make baskets, bin at given cuts and rename from a file."""

import operator
import random
from pathlib import Path

import pytest

from assoclab.core import DataError, OptionError, apply_filter, load
from assoclab.core.data.edits import Draft
from assoclab.core.filters import Denormalize, RenameFromFile, SubsetByExpression
from assoclab.core.filters.expressions.conditions import Condition, format_conditions, parse_conditions
from assoclab.core.progress import Progress

ORCHARD = load(Path(__file__).parent / "orchard.arff")
ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def list_baskets(data):
    columns = {attribute.name: data.values(attribute.name) for attribute in data.attributes}
    return [{name for name, values in columns.items() if values[row]} for row in range(len(data))]


def load_text(path, text, **keywords):
    path.write_text(text)
    return load(path, **keywords)


@pytest.fixture
def baskets(tmp_path):
    text = "whole milk,rolls/buns\n7,whole milk\nbread and cake\n"
    return load_text(tmp_path / "shop.csv", text, layout="basket", header_row=0)


def meets_condition(condition, row):
    value, (_, comparison, text) = ORCHARD.values(condition.attribute.name)[row], condition
    if "missing" in comparison:
        return (value is None) == (comparison == "is missing")
    if "contain" in comparison:
        return (text.lower() in (value or "").lower()) == (comparison == "contains")
    if comparison in ORDERINGS:
        return value is not None and ORDERINGS[comparison](value, type(value)(text))
    return (value is not None and value == type(value)(text)) == (comparison == "is")


def test_conditions_match_brute_force_and_round_trip():
    rng = random.Random(1)
    for _ in range(150):
        conditions = []
        for attribute in rng.sample(ORCHARD.attributes, rng.randint(2, 3)):
            extra = ["contains", "does not contain"] if attribute.is_coded else list(ORDERINGS)
            comparison = rng.choice(["is", "is not", "is missing", "is not missing", *extra])
            value = rng.choice([value for value in ORCHARD.values(attribute.name) if value is not None])
            conditions.append(Condition(attribute, comparison, "" if "missing" in comparison else str(value)))
        connective, combine = rng.choice([("and", all), ("or", any)])
        text = format_conditions(conditions, connective)
        assert parse_conditions(text, ORCHARD) == (conditions, connective)
        rows = [row for row in range(18) if combine(meets_condition(entry, row) for entry in conditions)]
        expected = [ORCHARD.values("grams")[row] for row in rows]
        assert apply_filter(ORCHARD, SubsetByExpression(text)).values("grams") == expected, text


@pytest.mark.parametrize(
    ("expression", "expected_rows"),
    [
        ("whole milk", [0, 1]),
        ("whole milk and not [7]", [0]),
        ("rolls/buns or [7] is present", [0, 1]),
        ("bread and cake", [2]),
        ("whole milk and [bread and cake]", []),
        ("[7] or bread and cake", [1, 2]),
        ("whole milk is absent", [2]),
    ],
)
def test_baskets_are_selected_by_item(baskets, expression, expected_rows):
    result = apply_filter(baskets, SubsetByExpression(expression))
    assert list_baskets(result) == [list_baskets(baskets)[row] for row in expected_rows]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "(",
        "grams >",
        "field > 1",
        "grams is x",
        "field is west",
        "ATT9",
        "f(1)",
        "1",
        "variety regexp '('",
        "picked > 2021",
        "(" * 500,
        "1" + "+1" * 2000 + ">0",
        "grams contains 1",
        "grams + 1",
        "field is 'north",
    ],
    ids=lambda text: text[:20],
)
def test_invalid_expression_is_an_option_error(text):
    with pytest.raises(OptionError) as caught:
        apply_filter(ORCHARD, SubsetByExpression(text))
    assert caught.value.option_name == "expression"


def test_denormalize_matches_brute_force(tmp_path):
    rng = random.Random(2)
    rows = [
        (rng.choice("abc?"), rng.randint(1, 30), rng.choice("pqrst?"), rng.randint(-1, 4)) for _ in range(300)
    ]
    header = "@relation r\n@attribute shop string\n@attribute day real\n"
    header += "@attribute item {p,q,r,s,t}\n@attribute n real"
    data = load_text(
        tmp_path / "log.arff", f"{header}\n@data\n" + "\n".join(",".join(map(str, row)) for row in rows)
    )
    expected = {}
    for shop, day, item, quantity in rows:
        if "?" not in (shop, item) and quantity > 0:
            expected.setdefault(f"{shop}, {day}", set()).add(item)
    result = apply_filter(data, "Denormalize -G shop,day -Q n")
    assert list(zip(result.row_ids.to_list(), list_baskets(result), strict=True)) == list(expected.items())
    edited = Draft.from_dataset(result).with_new_rows(0).to_dataset("edited", Progress())
    assert edited.row_ids.to_list() == [None, *expected]
    with pytest.raises(DataError, match="no baskets"):
        apply_filter(apply_filter(data, SubsetByExpression("false")), Denormalize())


@pytest.mark.parametrize(
    ("options", "name", "expected"),
    [
        ("-R bruises -P 0,1 -L none,one,more", "bruises", ["none", "one", "one", "none", "more"]),
        ("-R bruises -P 1 -U", "bruises", ["(-inf-1)", "[1-inf)", "[1-inf)", "(-inf-1)", "[1-inf)"]),
        ("-R picked -P 2021-08-14 -L early,late", "picked", ["late", "early", "early", "late", "early"]),
    ],
)
def test_values_are_binned_at_the_specified_cuts(options, name, expected):
    assert apply_filter(ORCHARD, f"DiscretizeAtCuts {options}").values(name)[:5] == expected


@pytest.mark.parametrize(
    "options", ["-R 1", "-P 1", "-R 1 -P 2,1", "-R 1 -P x", "-R 1 -P 1 -L a", "-R 1 -P 1 -L a,a"]
)
def test_invalid_cuts_or_labels_are_rejected(options):
    with pytest.raises(OptionError):
        apply_filter(ORCHARD, f"DiscretizeAtCuts {options}")


def test_items_are_renamed_and_grouped_from_a_file(baskets, tmp_path):
    (path := tmp_path / "groups.csv").write_text("name,group\nWhole milk,dairy\n7,dairy\n7,cheap\nx,y\n")
    renamed = apply_filter(baskets, RenameFromFile(str(path), "name", "group"))
    assert list_baskets(renamed) == [{"dairy", "rolls/buns"}, {"dairy", "cheap"}, {"bread and cake"}]
    reduced = apply_filter(baskets, RenameFromFile(str(path), remove_unlisted=True))
    assert list_baskets(reduced) == [{"dairy"}, {"dairy", "cheap"}, set()]
    with pytest.raises(OptionError, match="none of the data's names"):
        apply_filter(baskets, RenameFromFile(str(path), "2", "1"))


def test_numeric_codes_of_a_table_are_renamed_from_a_file_without_heading(tmp_path):
    (path := tmp_path / "codes.csv").write_text("0,none\n1,some\n2,some\n")
    result = apply_filter(ORCHARD, RenameFromFile(str(path), attribute="bruises"))
    assert result.attributes[1].labels == ("none", "some", "3")
