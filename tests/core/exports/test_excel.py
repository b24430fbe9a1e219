"""The rows that the Excel export writes as XML, read back by other parsers."""

import re
import zipfile
from xml.etree import ElementTree

import pytest
from python_calamine import CalamineWorkbook

from assoclab.core import associate, load
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset


def export_rules(label, path):
    """Export the two rules between `x=label` and `y=t`, which are in 2 of 3 rows."""
    attributes = Attribute("x", "nominal", (label, "other")), Attribute("y", "nominal", ("t", "f"))
    data = Dataset("labels", tuple(Column.from_dense(attribute, [0, 0, 1]) for attribute in attributes), 3)
    associate(data, "Apriori -M 0.6").export(path)


@pytest.mark.parametrize(
    "label",
    ["a<b>&amp;]]>", "%s %d", "end ", "a\tb\nc\rd", "\x00\x01\x1f", "_x0041_", "_x0041\x01", "茶\uffff🍵"],
)
def test_text_cells_keep_every_character(tmp_path, label):
    export_rules(label, path := tmp_path / "out.xlsx")
    with zipfile.ZipFile(path) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
    texts = {
        re.sub(r"_x([0-9A-F]{4})_", lambda match: chr(int(match[1], 16)), element.text)
        for element in sheet.iterfind(".//{*}t")
    }
    assert texts == {f"x={label}", "y=t"}


def test_sheet_dimension_and_filter_cover_all_rows(tmp_path):
    export_rules("a", path := tmp_path / "out.xlsx")
    with zipfile.ZipFile(path) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
    assert sheet.find("{*}dimension").get("ref") == sheet.find("{*}autoFilter").get("ref") == "A1:K3"
    header, *rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert [row[header.index("count")] for row in rows] == [2, 2]
    assert len(load(path, layout="table", header_row=1)) == 2
