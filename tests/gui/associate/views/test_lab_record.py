import base64
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from helpers.gui_data import SAMPLE_PATHS
from helpers.gui_driver import TIMEOUT_SECONDS, GuiDriver, find_visible_widget
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox

from assoclab.core.lab_record.settings import RecordSection
from assoclab.gui import theme
from assoclab.gui.associate.lab_record.dialog import LabRecordDialog


def open_record_dialog(driver: GuiDriver, sample_name, *schemes) -> LabRecordDialog:
    """Run each of `schemes` on the sample `sample_name`, and click "Lab record..." in the By hand view."""
    driver.open_in_associate(SAMPLE_PATHS[sample_name])
    for scheme in schemes:
        driver.run_associator(scheme)
    driver.click(driver.show_view("By hand").lab_record_button)
    return find_visible_widget(LabRecordDialog)


def toggle_row(driver: GuiDriver, check_list, row):
    driver.click_cell(check_list, row)
    driver.press_key(Qt.Key.Key_Space, check_list)


def save_record(driver: GuiDriver, path):
    driver.click_button("Save...")
    driver.choose_file(path)


def test_html_record_has_light_charts_under_the_dark_theme(driver, tmp_path):
    was_dark = theme.get_colors().dark
    try:
        theme.apply_theme(dark=True)
        open_record_dialog(driver, "contact-lenses", "Apriori -N 20")
        save_record(driver, tmp_path / "lab.html")
        assert theme.get_colors().dark
    finally:
        theme.apply_theme(dark=was_dark)
    page = (tmp_path / "lab.html").read_text(encoding="utf-8")
    charts = [QImage.fromData(base64.b64decode(image)) for image in re.findall(r'base64,([^"]+)', page)]
    assert [chart.pixelColor(4, 4).name() for chart in charts] == [theme.LIGHT.base] * 4
    assert "Opened contact-lenses" in page and 'alt="Confidence against Support' in page
    assert "Items and rules, coloured by Lift (the first 12 rules)" in page


def test_form_edits_reach_the_settings_the_preview_and_the_file(driver, window, tmp_path):
    assert not window.menu_bar.lab_record_action.isEnabled()
    dialog = open_record_dialog(driver, "contact-lenses", "Apriori", "Apriori -N 3")
    controller, changes = window.associate.lab_record, []
    controller.settings_changed.connect(lambda: changes.append(controller.settings))
    toggle_row(driver, dialog.run_list, 1)
    assert controller.settings.run_indices == (1,)
    toggle_row(driver, dialog.run_list, 0)
    toggle_row(driver, dialog.section_list, list(RecordSection).index(RecordSection.CHARTS))
    driver.replace_text(dialog.name_field, "Student <b>")
    driver.click_cell(dialog.section_list, list(RecordSection).index(RecordSection.REDUNDANCY))
    driver.press_key("Six of ten.", dialog.comment_field)
    assert changes[-1].comments == ((RecordSection.REDUNDANCY, "Six of ten."),)
    driver.wait_until(lambda: dialog.preview.is_current)
    assert "Six of ten." in dialog.preview.pages[-1].slices[-1].document.toPlainText()
    driver.click_button("Close")
    window.menu_bar.lab_record_action.trigger()
    assert find_visible_widget(LabRecordDialog).name_field.text() == "Student <b>"
    save_record(driver, tmp_path / "lab.html")
    page = (tmp_path / "lab.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Student &lt;b&gt;", "-N 10", "-N 3", "6 redundant rules"))
    assert "<img" not in page


def test_deleting_a_result_leaves_the_same_runs_selected(driver):
    tab = driver.open_in_associate(SAMPLE_PATHS["six-baskets"])
    first, _, third = (driver.run_associator(f"Apriori -N {count}") for count in (1, 2, 3))
    tab.lab_record.set_settings(replace(tab.lab_record.settings, run_indices=(0, 2)))
    tab.delete_records([first])
    assert tab.lab_record.settings.run_indices == (1,)
    assert tab.lab_record.runs[1].result is third.result


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_pdf_has_the_pages_of_the_preview_and_every_table_row_once(driver, tmp_path):
    dialog = open_record_dialog(driver, "contact-lenses", "Apriori")
    driver.wait_until(lambda: dialog.preview.is_current)
    assert 3 <= len(dialog.preview.pages) <= 5
    toggle_row(driver, dialog.section_list, list(RecordSection).index(RecordSection.CANDIDATES))
    driver.wait_until(lambda: dialog.preview.is_current)
    page_count = len(dialog.preview.pages)
    save_record(driver, tmp_path / "lab.pdf")
    text = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "lab.pdf", "-"], text=True, timeout=TIMEOUT_SECONDS
    )
    assert text.count("\f") == page_count
    pairs_section = text[text.index("L(2) has 21") : text.index("L(3) has 6")]
    row_numbers = re.findall(r"^\W*(\d+) +[a-z-]+=", pairs_section, re.MULTILINE)
    assert row_numbers == [str(number) for number in range(1, 56)]


@pytest.mark.parametrize("name", ["lab.docx", "missing/lab.html"])
def test_failure_to_save_record_shows_an_error(driver, window, tmp_path, name):
    open_record_dialog(driver, "six-baskets", "Apriori")
    driver.click_button("Save...")
    find_visible_widget(QFileDialog).fileSelected.emit(str(tmp_path / name))
    driver.wait_until_idle()
    assert find_visible_widget(QMessageBox).text().startswith("Cannot save lab.")
    assert not list(tmp_path.iterdir())
