from pathlib import Path

import pytest
from helpers.arff_generator import HEADER, get_rows

from assoclab.core.errors import OptionError
from assoclab.core.formats import load, registry, save


@pytest.fixture
def arff_path(tmp_path):
    path = tmp_path / "boats.arff"
    path.write_text(HEADER + "oak,1.5\npine,2.5\n")
    return path


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.ARFF", "x,y\n", registry.ARFF),
        ("a.arff.txt", HEADER, registry.ARFF),
        ("a.csv", "x,y\n", registry.DELIMITED_TEXT),
        ("a.unknown", "x,y\n", registry.DELIMITED_TEXT),
        ("a.xlsx", "", registry.WORKBOOK),
    ],
)
def test_format_is_detected_from_suffix_and_content(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    assert registry.detect_format(tmp_path / name) is expected


@pytest.mark.parametrize(
    "suffix", [suffix for file_format in registry.FORMATS for suffix in file_format.writable_suffixes]
)
def test_every_writable_suffix_round_trips(arff_path, suffix):
    data, path = load(arff_path), arff_path.with_name(f"copy{suffix}")
    save(data, path, layout="table")
    assert get_rows(load(path, layout="table")) == get_rows(data)


@pytest.mark.parametrize("options", [{"layout": "basket"}, {"header_row": 0}, {"ignore_case": True}])
def test_arff_rejects_import_options(arff_path, options):
    with pytest.raises(OptionError, match="is an ARFF file"):
        load(arff_path, **options)


def test_arff_accepts_options_that_match_its_behaviour(arff_path):
    assert len(load(arff_path, layout="table", ignore_case=False, types={})) == 2


def test_dialog_filters_list_every_format():
    assert registry.format_open_filters().split(";;") == [
        "Data files (*.arff *.csv *.tsv *.tab *.txt *.dat *.data *.basket *.xlsx *.xlsm *.xls *.ods "
        "*.assoclab *.gz)",
        "ARFF (*.arff *.arff.gz)",
        "Tables and baskets (*.csv *.tsv *.tab *.txt *.dat *.data *.basket)",
        "Workbooks (*.xlsx *.xlsm *.xls *.ods)",
        "Projects (*.assoclab)",
        "All files (*)",
    ]
    assert registry.format_save_filters() == "ARFF (*.arff);;CSV table (*.csv);;Baskets, one a line (*.csv)"


@pytest.mark.parametrize(("name", "expected"), [("a.csv", "basket"), ("a.tsv", "basket"), ("a.arff", None)])
def test_save_filter_selects_layout_only_for_a_format_that_has_it(name, expected):
    assert registry.get_save_layout(Path(name), "Baskets, one a line (*.csv)") == expected
