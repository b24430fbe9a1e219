import csv
import json
import math
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers.rule_factories import (
    SPECIAL_LABELS,
    enumerate_itemsets,
    make_dataset,
    make_random_dataset,
    sample_rules,
)
from python_calamine import CalamineWorkbook

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.errors import Cancelled, DataError
from assoclab.core.exports import export_patterns
from assoclab.core.exports.excel import write_excel
from assoclab.core.exports.table import ExportTable
from assoclab.core.formats.cell_escaping import unescape_cell
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

PMML = "{http://www.dmg.org/PMML-4_4}"
DATA = make_random_dataset(3, {**SPECIAL_LABELS, "always": ("t",)})
RULES = sample_rules(DATA)
SUFFIXES = [".csv", ".xlsx", ".json", ".pmml"]


def get_item_names(items, members):
    return [items.get_name(item) for item in members]


def read_rows(path):
    """Return each row of the export at `path` as a dictionary, with its items joined by commas."""
    if path.suffix == ".json":
        rows = json.loads(path.read_text("utf-8"), parse_constant=pytest.fail)
        return [
            {key: ", ".join(cell) if isinstance(cell, list) else cell for key, cell in row.items()}
            for row in rows
        ]
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [{key: unescape_cell(cell) for key, cell in row.items()} for row in csv.DictReader(file)]
    workbook = CalamineWorkbook.from_path(path)
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    ]
    return [dict(zip(sheet[0], row, strict=True)) for sheet in sheets for row in sheet[1:]]


def get_numbers(rows, key):
    return [math.nan if row[key] in ("", None) else float(row[key]) for row in rows]


@pytest.mark.parametrize("suffix", SUFFIXES[:3])
def test_rules_round_trip_with_labels_and_every_measure(tmp_path, suffix):
    rules = sample_rules(
        make_dataset(
            {**SPECIAL_LABELS, "always": ("t",)}, [[0] * 5, [0] * 5, [1, 1, 0, 1, 0], [1, 1, 1, 1, 0]]
        )
    )
    export_patterns(rules, tmp_path / f"out{suffix}", measure_keys=list(MEASURES))
    rows, expected = read_rows(tmp_path / f"out{suffix}"), rules.to_dict()
    for key in ("premise", "consequent"):
        assert [row[key] for row in rows] == expected[key]
    for key in ("premise_count", "consequent_count", "count"):
        assert get_numbers(rows, key) == expected[key].tolist()
    for key, measure in MEASURES.items():
        np.testing.assert_allclose(
            get_numbers(rows, key), measure(ContingencyTable.from_rules(rules)), rtol=1e-15
        )
    assert math.inf in get_numbers(rows, "conviction")
    assert np.isnan(get_numbers(rows, "phi")).any()


@pytest.mark.parametrize("suffix", SUFFIXES[:3])
def test_itemsets_round_trip(tmp_path, suffix):
    itemsets = enumerate_itemsets(DATA)
    export_patterns(itemsets, tmp_path / f"out{suffix}")
    rows = read_rows(tmp_path / f"out{suffix}")
    assert [(row["itemset"], int(row["count"])) for row in rows] == [
        (", ".join(item_names), count) for item_names, count in itemsets
    ]
    assert get_numbers(rows, "support") == pytest.approx(itemsets.counts / len(DATA))


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_export_of_several_batches_has_every_row(tmp_path, suffix):
    rules = RULES.take(np.arange(10_001) % len(RULES))
    export_patterns(rules, tmp_path / f"out{suffix}")
    assert get_numbers(read_rows(tmp_path / f"out{suffix}"), "count") == rules.support_counts.tolist()


def test_no_spreadsheet_cell_is_a_formula(tmp_path):
    export_patterns(RULES, tmp_path / "out.csv")
    export_patterns(RULES, tmp_path / "out.xlsx")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        sides = [cell for row in csv.reader(file) for cell in row[:2]]
    assert any(cell.startswith("'=1+1") for cell in sides)
    assert not any(cell[0] in "=+-@" for cell in sides)
    with zipfile.ZipFile(tmp_path / "out.xlsx") as workbook:
        sheet = ElementTree.fromstring(workbook.read("xl/worksheets/sheet1.xml"))
    assert sheet.findall(".//{*}c")
    assert not sheet.findall(".//{*}f")


def test_rows_beyond_sheet_limit_continue_on_next_sheet(tmp_path):
    write_excel(
        ExportTable.from_rules(RULES.take(slice(25)), ()),
        tmp_path / "out.xlsx",
        Progress(),
        rows_per_sheet=10,
    )
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").sheet_names == ["Rules", "Rules 2", "Rules 3"]
    assert get_numbers(read_rows(tmp_path / "out.xlsx"), "count") == RULES.support_counts[:25].tolist()


def test_pmml_contains_rules_in_schema_order(tmp_path):
    export_patterns(RULES, tmp_path / "out.pmml")
    root = ElementTree.parse(tmp_path / "out.pmml").getroot()
    assert [child.tag for child in root] == [
        PMML + tag for tag in ("Header", "DataDictionary", "AssociationModel")
    ]
    model = root[2]
    counts = {"Item": "numberOfItems", "Itemset": "numberOfItemsets", "AssociationRule": "numberOfRules"}
    tags = ["MiningSchema", *(tag for tag, count in counts.items() for _ in range(int(model.get(count))))]
    assert [child.tag for child in model] == [PMML + tag for tag in tags]
    items = {item.get("id"): item.get("value") for item in model.iter(PMML + "Item")}
    sides = {
        itemset.get("id"): [items[ref.get("itemRef")] for ref in itemset]
        for itemset in model.iter(PMML + "Itemset")
    }
    for index, rule in enumerate(model.iter(PMML + "AssociationRule")):
        assert sides[rule.get("antecedent")] == get_item_names(RULES.items, RULES.premises[index])
        assert sides[rule.get("consequent")] == get_item_names(RULES.items, RULES.consequents[index])
        assert float(rule.get("confidence")) == RULES.support_counts[index] / RULES.premise_counts[index]
        assert (
            float(model.get("minimumSupport"))
            <= float(rule.get("support"))
            == RULES.support_counts[index] / len(DATA)
        )


def test_pmml_escapes_characters_that_xml_forbids(tmp_path):
    export_patterns(
        sample_rules(make_dataset({"a\x01": "x", "b": "x"}, [[0, 0]] * 2), fraction=1), tmp_path / "out.xml"
    )
    assert ElementTree.parse(tmp_path / "out.xml").find(".//{*}Item").get("value") == "a\\u0001=x"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_rules_export_as_well_formed_file(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    export_patterns(Rules.create_empty(RULES.items), path)
    assert (
        ElementTree.parse(path).findall(".//{*}AssociationRule") if suffix == ".pmml" else read_rows(path)
    ) == []


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cancelled_export_preserves_existing_file(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.write_text("earlier")
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        export_patterns(RULES.take(np.zeros(6000, int)), path, progress)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_invalid_export_path_raises_data_error(tmp_path):
    with pytest.raises(DataError, match=r"End the name in \.csv, \.xlsx, \.json\.$"):
        export_patterns(enumerate_itemsets(DATA), tmp_path / "out.pmml")
    with pytest.raises(DataError, match="does not exist"):
        export_patterns(RULES, tmp_path / "nowhere" / "out.csv")
    assert not list(tmp_path.iterdir())
