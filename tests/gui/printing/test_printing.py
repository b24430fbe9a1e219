import os
import subprocess
import sys
from itertools import pairwise

import pytest
from helpers.gui_driver import TIMEOUT_SECONDS, find_visible_widget
from PySide6.QtWidgets import QMenu

from assoclab.core.explain.document import Heading, Paragraph, Table
from assoclab.core.explain.printout import Comment, Listing, Printout
from assoclab.gui.printing.pages import PAGE_SIZE, iter_pages
from assoclab.gui.printing.tables import get_row_tops
from assoclab.gui.printing.worksheet_dialog import WorksheetDialog


def lay_out_pages(blocks):
    return [page for page in iter_pages(Printout("Test", [blocks])) if page]


@pytest.mark.parametrize("line_count", range(50, 90, 3))
def test_heading_is_never_last_on_a_page(line_count):
    table = Table(("A", "B"), [("1", "2")] * 10)
    filler = Listing("\n".join(["line"] * line_count))
    pages = lay_out_pages([filler, Heading("Title", 2), Heading("Run"), Paragraph("Intro"), table])
    assert not {page.slices[-1].document.toPlainText() for page in pages} & {"Title", "Run", "Intro"}


def test_long_table_is_split_between_rows_and_repeats_its_header():
    pages = lay_out_pages([Table(("No.", "Text"), [(str(row), "word " * row) for row in range(70)], {0})])
    row_tops = get_row_tops(pages[0].slices[0].document)
    assert len(pages) > 1
    for previous_page, page in pairwise(pages):
        header, body = page.slices
        assert (header.top, header.bottom) == (0, row_tops[0])
        assert body.top == previous_page.slices[-1].bottom and body.top in row_tops


def test_partial_column_widths_do_not_squeeze_a_column():
    rows = [("1", "tear-prod-rate=reduced", "contact-lenses=none", "12", "0.5")]
    heights = [
        lay_out_pages([Table("ABCDE", rows, {0, 3, 4}, width_percents=widths)])[0].used_height
        for widths in ({}, {1: 33, 2: 27})
    ]
    assert heights[0] == heights[1]


@pytest.mark.parametrize(
    "block", [Comment("word " * 4000), Table(("A", "B"), [("x" * 9000, "y")]), Listing("z" * 20000)]
)
def test_oversized_block_continues_on_later_pages_within_the_margins(block):
    pages = lay_out_pages([Heading("Title", 2), block])
    assert 1 < len(pages) < 20 and all(page.slices for page in pages)
    last_slice = pages[-1].slices[-1]
    assert last_slice.bottom == last_slice.document.size().height()
    assert last_slice.document.size().width() < PAGE_SIZE.width()


def test_worksheets_are_previewed_and_saved_without_data(driver, window, tmp_path):
    next(
        action for action in window.menu_bar.findChild(QMenu).actions() if "Worksheets" in action.text()
    ).trigger()
    dialog = find_visible_widget(WorksheetDialog)
    driver.replace_text(dialog.threshold_fields["min_support"], "lots")
    assert "lots" in dialog.error_label.text() and not dialog.save_button.isEnabled()
    driver.replace_text(dialog.threshold_fields["min_support"], "2")
    dialog.number_boxes["exercise_count"].setValue(2)
    driver.select_combo_item(dialog.content_box, "Exercises only")
    driver.wait_until(lambda: dialog.preview.is_current)
    assert dialog.status_label.text() == "2 pages"
    driver.click(dialog.save_button)
    driver.choose_file(tmp_path / "sheets")
    assert (tmp_path / "sheets.pdf").read_bytes().count(b"/Type /Page\n") == 2


def test_command_writes_a_pdf_without_a_display(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-c", "from assoclab.gui.app.launcher import main; raise SystemExit(main())"]
    subprocess.run(
        [*command, "worksheets", tmp_path / "sheets.pdf", "--count", "3", "--no-keys"],
        env=environment | {"QT_QPA_PLATFORM": "xcb"},
        check=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert (tmp_path / "sheets.pdf").read_bytes().count(b"/Type /Page\n") == 3
