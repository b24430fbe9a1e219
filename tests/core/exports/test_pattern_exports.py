"""Exports of patterns that are not association rules, from Python and from the command line."""

import csv
import json

import pytest
from helpers.gui_data import CONTACT_LENSES, write_arff
from python_calamine import CalamineWorkbook

from assoclab.core import associate, cli, load


@pytest.mark.parametrize("scheme", ["Tertius -O", "HotSpot", "Tertius -C 0.99"])
def test_every_format_has_the_table(tmp_path, scheme):
    result = associate(load(CONTACT_LENSES), scheme)
    columns = result.patterns.to_dict()
    expected = [list(row) for row in zip(*columns.values(), strict=True)]
    for suffix in ("csv", "xlsx", "json"):
        result.export(tmp_path / f"patterns.{suffix}")
    header, *rows = csv.reader((tmp_path / "patterns.csv").read_text().splitlines())
    assert (header, rows) == (list(columns), [list(map(str, row)) for row in expected])
    workbook = CalamineWorkbook.from_path(tmp_path / "patterns.xlsx")
    header, *rows = workbook.get_sheet_by_index(0).to_python()
    assert (header, rows) == (list(columns), list(map(pytest.approx, expected)))
    records = json.loads((tmp_path / "patterns.json").read_text())
    assert [list(record.values())[2:] for record in records] == [row[2:] for row in expected]


def test_names_stay_text(tmp_path):
    path = write_arff(tmp_path, {"=1+1": "{é,b}", "y": "{p,q}"}, [["é", "p"], ["b", "q"]])
    result = associate(load(path), "HotSpot")
    result.export(tmp_path / "segments.csv")
    assert (tmp_path / "segments.csv").read_text("utf-8").startswith("\ufeffsegment,")
    assert "\n'=1+1 = é,1,1,1," in (tmp_path / "segments.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "arguments", [["tertius", "-K", "3", "-P", "0"], ["hotspot", "-c", "age", "-length", "-1", "-force"]]
)
def test_command_prints_the_report_and_exports(tmp_path, capsys, arguments):
    result = associate(load(CONTACT_LENSES), " ".join(arguments))
    assert cli.main([*arguments, str(CONTACT_LENSES), "--export", str(path := tmp_path / "out.json")]) == 0
    assert capsys.readouterr().out == result.report()
    assert len(json.loads(path.read_text())) == len(result.patterns)


@pytest.mark.parametrize("arguments", [["tertius"], ["filteredassociator", "-W", "HotSpot"]])
def test_pmml_is_refused_before_the_data_is_read(tmp_path, capsys, arguments):
    assert cli.main([*arguments, str(tmp_path / "absent.arff"), "--export", str(tmp_path / "out.pmml")]) == 1
    assert "End the name in .csv, .xlsx, .json." in capsys.readouterr().err
