"""Reading Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from assoclab.core import DataError, load


def build_xlsx(sheets, origin=(0, 0), customize=lambda book: None):
    """Return an .xlsx file with the rows of each of `sheets`, starting at the (row, column) `origin`."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(origin[0] + index, origin[1], row)
        customize(book)
    return content.getvalue()


def test_cells_are_read_as_excel_displays_them(load_content, get_columns):
    rows = [
        ["name", 2031, "paid", "day", "typed", "sum"],
        [" Ann ", 3, True, datetime.date(2031, 5, 28), "12"],
        [101, 0.1, False, datetime.datetime(2031, 6, 1, 9, 30), 7],
        ["Cy", None, True, None, 8],
    ]

    def write_formulas(book):
        for row, value in enumerate([0.1 + 0.2, "#DIV/0!", 4], 1):
            book.worksheets()[0].write_formula(row, 5, "=1", None, value)

    assert get_columns(load_content(build_xlsx({"S": rows}, customize=write_formulas), "book.xlsx")) == {
        "name": ["Ann", "101", "Cy"],
        "2031": [3, 0.1, None],
        "paid": ["TRUE", "FALSE", "TRUE"],
        "day": ["2031-05-28", "2031-06-01 09:30:00", None],
        "typed": [12, 7, 8],
        "sum": [0.3, None, 4],
    }


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_libreoffice_xls_and_ods_files_are_read(get_columns, get_baskets, name):
    path = Path(__file__).parent / "workbooks" / name
    people = get_columns(load(path))
    assert people["name"] == ["Zoë", "李  x", "Cy"]
    assert people["day"] == ["2031-05-28", "2031-06-01", "2031-06-02 09:30:00"]
    assert (people["price"], people["share"], people["sum"]) == (
        [1200.5, 3, None],
        [0.25, 0.5, 1],
        [0.3, None, 4],
    )
    assert get_baskets(load(path, sheet="Baskets")) == [{"tea", "jam"}, {"jam"}, {"milk", "tea", "jam"}]


def test_header_row_counts_from_the_top_of_the_sheet(load_content, get_columns):
    content = build_xlsx({"S": [["Survey"], [], ["a", "b"], ["x", 1], ["y", 2]]}, origin=(3, 2))
    assert (
        get_columns(load_content(content, "book.xlsx"))
        == get_columns(load_content(content, "book.xlsx", header_row=6))
        == {"a": ["x", "y"], "b": [1, 2]}
    )


def test_default_sheet_is_the_first_with_data(load_content, get_baskets):
    sheets = {
        "Cover": [["Read me"]],
        "Empty": [],
        "Baskets": [["tea", "jam"], ["jam"], ["milk", "tea", "jam"]],
    }
    content = build_xlsx(sheets | {"Other": [["n"], [4]]})
    assert get_baskets(load_content(content, "book.xlsx")) == [
        {"tea", "jam"},
        {"jam"},
        {"milk", "tea", "jam"},
    ]
    assert load_content(content, "book.xlsx", sheet="Other").values("n") == [4]
    with pytest.raises(DataError, match="The sheets are: Cover, Empty, Baskets, Other"):
        load_content(content, "book.xlsx", sheet="Sales")
    with pytest.raises(DataError, match="no data"):
        load_content(content, "book.xlsx", sheet="Empty")


def test_onehot_and_long_layouts_are_inferred_for_sheets(load_content, get_baskets):
    onehot = [["tea", "jam"], [True, True], [False, True]]
    long = [["Invoice", "Product"], [1, "tea"], [1, "jam"], [2, "jam"]]
    for rows in (onehot, long):
        assert get_baskets(load_content(build_xlsx({"S": rows}), "book.xlsx")) == [{"tea", "jam"}, {"jam"}]


def test_csv_text_in_a_single_column_is_split(load_content, get_columns):
    content = build_xlsx({"S": [["a,b"], ["x,1"], ["y,2"]]})
    assert get_columns(load_content(content, "book.xlsx")) == {"a": ["x", "y"], "b": [1, 2]}


def test_workbook_is_detected_by_content_not_suffix(load_content):
    assert load_content(build_xlsx({"S": [["n"], [4]]}), "really-excel.csv").values("n") == [4]
    assert load_content("a\tn\nx\t4\n", "really-text.xls").values("n") == [4]


def test_vertically_merged_cell_applies_to_all_its_rows(load_content, get_baskets):
    rows = [["Order", "Item"], [None, "tea"], [None, "jam"], [2, "jam"]]
    content = build_xlsx({"S": rows}, (1, 1), lambda book: book.worksheets()[0].merge_range("B3:B4", 1))
    assert get_baskets(load_content(content, "book.xlsx")) == [{"tea", "jam"}, {"jam"}]


def test_merged_rectangle_applies_to_each_cell_but_a_title_does_not(load_content, get_columns):
    rows = [[], ["Region", "Area", "Crop"], *([None, None, crop] for crop in ("figs", "oats", "rye"))]

    def merge_cells(book):
        for cells, text in [("A1:C1", "Harvest"), ("A3:B4", "north"), ("A5:B5", "south")]:
            book.worksheets()[0].merge_range(cells, text)

    content = build_xlsx({"S": rows}, customize=merge_cells)
    regions = ["north", "north", "south"]
    assert get_columns(load_content(content, "book.xlsx", layout="table")) == {
        "Region": regions,
        "Area": regions,
        "Crop": ["figs", "oats", "rye"],
    }


TABLE_ROWS = [["kind", "size"], *([f"k{index % 3}", index * 7 % 5] for index in range(20))]


def build_ods(rows_xml):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
            f"{rows_xml}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


def format_ods_cell(value, attributes=""):
    start_tag = f'<table:table-cell {attributes} office:value-type="string">'
    return f"{start_tag}<text:p>{value}</text:p></table:table-cell>"


def format_ods_row(cells, repeat_count=1):
    return f'<table:table-row table:number-rows-repeated="{repeat_count}">{"".join(cells)}</table:table-row>'


ODS_TABLE = "".join(format_ods_row(map(format_ods_cell, row)) for row in TABLE_ROWS)


@pytest.mark.parametrize("reference", ["XFD2000", "XFD1048576", "B1048576"])
def test_stray_cell_is_left_out_with_a_warning(load_content, get_columns, notes, reference):
    content = build_xlsx({"S": TABLE_ROWS}, (2, 1), lambda book: book.worksheets()[0].write(reference, "x"))
    expected = get_columns(load_content(build_xlsx({"S": TABLE_ROWS}), "book.xlsx"))
    assert get_columns(load_content(content, "book.xlsx", header_row=3)) == expected
    assert any(reference in note for note in notes)


def test_stray_ods_cell_is_left_out_with_a_warning(load_content, get_columns, notes):
    gap = '<table:table-cell table:number-columns-repeated="16383"/>'
    stray_rows = format_ods_row([gap], 1978) + format_ods_row([gap, format_ods_cell("x")])
    expected = get_columns(load_content(build_ods(ODS_TABLE), "book.ods"))
    assert get_columns(load_content(build_ods(ODS_TABLE + stray_rows), "book.ods")) == expected
    assert any("XFD2000" in note for note in notes)


def test_distant_column_with_many_values_is_read(load_content):
    def write_column(book):
        book.worksheets()[0].write_column("XFD1", ["far", *"ab" * 50])

    content = build_xlsx({"S": TABLE_ROWS + TABLE_ROWS[1:] * 4}, customize=write_column)
    assert load_content(content, "book.xlsx", layout="table").values("far") == [*"ab" * 50]


@pytest.mark.parametrize(("row_count", "column_count"), [(1_000_000, 90), (10**15, 1), (1, 10**15)])
def test_repeated_ods_cell_beyond_the_limit_is_refused(load_content, row_count, column_count):
    cell = format_ods_cell("x", f'table:number-columns-repeated="{column_count}"')
    with pytest.raises(DataError, match="50 million cells"):
        load_content(build_ods(format_ods_row([cell], row_count)), "book.ods")


def test_diagonal_xlsx_beyond_the_limit_is_refused(load_content):
    def write_diagonal(book):
        for index in range(7500):
            book.worksheets()[0].write(index, index, 1)

    with pytest.raises(DataError, match="50 million cells"):
        load_content(build_xlsx({"S": []}, customize=write_diagonal), "book.xlsx")


def test_merged_ods_cell_applies_to_all_its_rows(load_content):
    merged = format_ods_cell("k9", 'table:number-rows-spanned="2"')
    rows = format_ods_row([merged, format_ods_cell(1)])
    rows += format_ods_row(["<table:covered-table-cell/>", format_ods_cell(2)])
    data = load_content(build_ods(ODS_TABLE + rows), "book.ods", layout="table")
    assert data.values("kind")[-2:] == ["k9", "k9"]


def test_ods_formula_with_no_saved_value_is_refused(load_content):
    row = format_ods_row([format_ods_cell("k"), '<table:table-cell table:formula="of:=1+1"/>'])
    with pytest.raises(DataError, match="formula in B22"):
        load_content(build_ods(ODS_TABLE + row + ODS_TABLE), "book.ods")


@pytest.mark.parametrize("saved_value", ["", 0])
def test_formula_with_no_saved_value_is_refused(load_content, saved_value):
    def write_formulas(book):
        for row in range(1, 21):
            book.worksheets()[0].write_formula(row, 1, "=1+1", None, saved_value)

    with pytest.raises(DataError, match="formula in B2, B3, B4 and 17 more") as error:
        load_content(build_xlsx({"S": TABLE_ROWS}, customize=write_formulas), "book.xlsx")
    assert error.value.line == 2


def test_total_with_no_saved_value_only_warns(load_content, notes):
    def write_total(book):
        book.worksheets()[0].write_formula("B22", "=SUM(B2:B21)", None, "")

    assert len(load_content(build_xlsx({"S": TABLE_ROWS}, customize=write_total), "book.xlsx")) == 20
    assert any("formula in B22" in note for note in notes)
