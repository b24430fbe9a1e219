import re

import pytest
from helpers.gui_data import CONTACT_LENSES, write_arff
from helpers.gui_driver import find_visible_widget
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor

from assoclab.core import associate, load
from assoclab.core.associators.support_descent import CycleModel
from assoclab.gui.associate.state.report_excerpt import MAX_LINES, make_report_excerpt
from assoclab.gui.widgets.tables.rows_dialog import RowsDialog


@pytest.mark.parametrize(
    "scheme",
    [
        "Apriori -I",
        "Apriori -I -A",
        "Apriori -B ;,",
        "Apriori -T 1",
        "FPGrowth",
        "FilteredAssociator -W Apriori -- -I",
    ],
)
def test_every_count_in_report_is_located_when_names_contain_digits(tmp_path, scheme):
    rows = [(4, 8, 12)] * 8 + [(8, 8, 4)] * 4 + [(8, 4, 4)] * 4
    path = write_arff(tmp_path, {"12 8": "{4,8}", "8 ==> 4": "{4,8}", "1. 4": "{12,4}"}, rows)
    result = associate(load(path), scheme)
    model: CycleModel = result.model
    excerpt, match_count = make_report_excerpt(result), 0
    for line_index, line in enumerate(excerpt.text.split("\n")):
        for count in excerpt.index.find_counts(line_index, line):
            assert int(line[count.start : count.end]) == model.items.count_support(count.itemset)
            assert re.match(r"$| ==> |    ?<?conf|;", line[count.end :])
            match_count += 1
    itemset_match_count = len(model.listed_itemsets or ()) * (2 if "-A" in scheme else 1)
    assert match_count == 2 * len(result.rules) + itemset_match_count > 0


def test_clicking_a_count_shows_its_rows(driver, tmp_path):
    rows = [("😀😀😀", "x")] * 7 + [("b", "x")] * 2 + [("b", "y")] * 2
    tab = driver.open_in_associate(write_arff(tmp_path, {"p": "{😀😀😀,b}", "q": "{x,y}"}, rows))
    driver.run_associator()
    pane = tab.views.output.pane
    cursor = pane.document().find("7 ==> q=x")
    cursor.setPosition(cursor.selectionStart())
    driver.click(pane.viewport(), pane.cursorRect(cursor).center())
    assert find_visible_widget(RowsDialog).table.model().rowCount() == 7


def test_enter_shows_the_rows_of_the_next_count(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    pane = tab.views.output.pane
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        driver.press_key(key, pane)
    assert find_visible_widget(RowsDialog).table.model().rowCount() == 12


def test_find_wraps_around_and_reports_no_match(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    driver.run_associator()
    report_box = tab.views.output.report_panel
    report_box.pane.moveCursor(QTextCursor.MoveOperation.End)
    driver.press_key(Qt.Key.Key_F, report_box.pane, Qt.KeyboardModifier.ControlModifier)
    assert report_box.find_bar.isVisible()
    driver.type_text("number of", report_box.find_bar.field)
    assert report_box.pane.textCursor().selectedText() == "Number of"
    driver.type_text("!", report_box.find_bar.field)
    assert report_box.find_bar.status_label.text() == "Not found"


def test_long_report_is_truncated_before_its_rules_and_saved_in_full(driver, tmp_path):
    path = write_arff(tmp_path, {f"a{number}": "{t}" for number in range(15)}, [["t"] * 15] * 3)
    tab = driver.open_in_associate(path)
    record = driver.run_associator("Apriori -I")
    pane = tab.views.output.pane
    driver.wait_until(lambda: not pane.is_inserting)
    report, text = record.result.report(), pane.toPlainText()
    assert pane.blockCount() < MAX_LINES + 50 < report.count("\n")
    assert "More lines follow" in text
    assert text.partition("Best rules found")[2].strip() == report.partition("Best rules found")[2].strip()
    driver.click(tab.menu_button)
    driver.trigger_menu_action("Save result buffer")
    driver.choose_file(tmp_path / "buffer.txt")
    assert (tmp_path / "buffer.txt").read_text() == report
