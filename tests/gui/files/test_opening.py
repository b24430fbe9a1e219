from collections.abc import Callable

import pytest
import xlsxwriter
from helpers.gui_data import write_text_file
from helpers.gui_driver import find_visible_widget, get_column_texts
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QInputDialog, QLineEdit, QPlainTextEdit, QPushButton

from assoclab.gui import settings
from assoclab.gui.files.import_dialog import ImportDialog
from assoclab.gui.files.load_error_dialog import LoadErrorDialog
from assoclab.resources.samples import SAMPLES


@pytest.fixture
def open_import_dialog(driver, file_actions, tmp_path) -> Callable[[str], ImportDialog]:
    """A function that writes a text to data.csv, opens that file and returns the import dialog."""

    def open_import_dialog(text) -> ImportDialog:
        file_actions.open_path(write_text_file(tmp_path / "data.csv", text))
        driver.wait_until_idle()
        return find_visible_widget(ImportDialog)

    return open_import_dialog


def test_file_dialog_then_enter_imports_with_the_inferred_options(driver, tmp_path, file_actions, workspace):
    path = write_text_file(tmp_path / "shop.csv", "milk,<b>tea</b>\n<b>tea</b>\njam,milk,<b>tea</b>\n")
    file_actions.choose_and_open()
    driver.wait_until_idle()
    name_field = find_visible_widget(QFileDialog).findChild(QLineEdit, "fileNameEdit")
    driver.click(name_field)
    name_field.setText(str(path))
    driver.press_key(Qt.Key.Key_Return, name_field)
    dialog = find_visible_widget(ImportDialog)
    assert "baskets" in dialog.summary.text()
    assert get_column_texts(dialog.result_table, 1) == ["2", "1", "3"]
    assert workspace.data is None
    driver.press_key(Qt.Key.Key_Return, dialog.focusWidget())
    assert [attribute.name for attribute in workspace.data.attributes] == ["milk", "<b>tea</b>", "jam"]
    assert (workspace.path, workspace.is_modified, file_actions.get_recent_files()) == (path, False, [path])


def test_preview_follows_the_delimiter_header_row_and_layout(driver, open_import_dialog, workspace):
    dialog = open_import_dialog("x:y\na:b\n1:0\n1:1\n")
    driver.select_combo_item(dialog.form.delimiter, "Other")
    driver.type_text(":", dialog.form.other_delimiter)
    assert get_column_texts(dialog.cell_table, 2) == ["y", "b", "0", "1"]
    dialog.form.header_row.setValue(2)
    driver.wait_until_idle()
    assert dialog.form.layout_box.currentData() == "onehot"
    driver.select_combo_item(dialog.form.layout_box, "Table")
    assert get_column_texts(dialog.result_table, 1) == ["0", "1"]
    driver.click_button("Open", dialog)
    assert workspace.data.values("b") == [0, 1]


def test_column_clicked_in_the_preview_can_be_assigned_a_type(driver, open_import_dialog, workspace):
    dialog = open_import_dialog("id,children\nA,0\nB,2\n")
    driver.click_cell(dialog.result_table, 0, 1)
    driver.select_combo_item(dialog.form.column_type, "Nominal")
    driver.select_combo_item(dialog.form.column, "id")
    assert dialog.form.column_type.currentText() == "Automatic"
    driver.select_combo_item(dialog.form.column_type, "Leave out")
    driver.click_button("Open", dialog)
    assert [(attribute.name, attribute.labels) for attribute in workspace.data.attributes] == [
        ("children", ("0", "2"))
    ]


def test_transaction_and_item_columns_can_be_selected(driver, open_import_dialog, workspace):
    dialog = open_import_dialog("who,when,what\nAnn,mon,tea\nAnn,mon,jam\nAnn,tue,tea\nBo,mon,Tea\n")
    driver.select_combo_item(dialog.form.layout_box, "Long: one item a row")
    driver.select_combo_item(dialog.form.item, "what")
    assert get_column_texts(dialog.result_table, 1) == ["2", "1"]
    for row in (0, 1):
        dialog.form.transaction.item(row).setCheckState(Qt.CheckState.Checked)
        driver.wait_until_idle()
    assert "letter case" in dialog.banner.label.text()
    assert dialog.form.ignore_case.isChecked()
    driver.click(dialog.form.ignore_case)
    driver.click_button("Open", dialog)
    assert workspace.data.values("tea") == ["t", "t", None]


def test_empty_sheet_disables_open_and_reset_restores_the_first_sheet(driver, file_actions, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as workbook:
        workbook.add_worksheet("First").write_column(0, 0, ["n", 1, 2])
        workbook.add_worksheet("Empty")
    file_actions.open_path(tmp_path / "book.xlsx")
    driver.wait_until_idle()
    dialog = find_visible_widget(ImportDialog)
    assert dialog.form.delimiter.isHidden() and dialog.form.other_delimiter.isHidden()
    driver.select_combo_item(dialog.form.sheet, "Empty")
    assert "no data" in dialog.banner.label.text()
    assert not dialog.open_button.isEnabled()
    driver.click_button("Reset", dialog)
    assert get_column_texts(dialog.result_table, 0) == ["1", "2"]
    assert dialog.open_button.isEnabled()


def test_bad_rows_are_shown_and_can_be_skipped(driver, tmp_path, pets_path, file_actions, workspace):
    original_data = workspace.data
    file_actions.open_path(
        write_text_file(tmp_path / "bad.arff", pets_path.read_text() + "<i>cow</i>,y\ndog,y\ncat,maybe\n")
    )
    driver.wait_until_idle()
    dialog = find_visible_widget(LoadErrorDialog)
    assert dialog.findChild(QPlainTextEdit).toPlainText() == "<i>cow</i>,y"
    assert workspace.data is original_data
    driver.click_button("Open without the 2 bad rows", dialog)
    assert workspace.data.values("kind") == ["cat", "dog", "dog"]


def test_failed_import_can_reopen_the_dialog_with_its_options(driver, open_import_dialog):
    dialog = open_import_dialog("a,n\nx,1\ny,many\n")
    driver.select_combo_item(dialog.form.column, "n")
    driver.select_combo_item(dialog.form.column_type, "Numeric")
    assert "'many'" in dialog.banner.label.text()
    driver.click_button("Open", dialog)
    driver.click_button("Change how it is read...", find_visible_widget(LoadErrorDialog))
    assert find_visible_widget(ImportDialog).form.options.types == {"n": "numeric"}


@pytest.mark.parametrize("content", [None, "", "\0\0"])
def test_unreadable_file_leaves_the_data_unchanged(
    driver, tmp_path, pets_path, file_actions, workspace, content
):
    original_data = workspace.data
    path = tmp_path / "unreadable.csv"
    if content is not None:
        write_text_file(path, content)
    file_actions.open_path(path)
    driver.wait_until_idle()
    buttons = find_visible_widget(LoadErrorDialog).findChildren(QPushButton)
    assert [button.text() for button in buttons] == ["Close"]
    assert workspace.data is original_data
    assert workspace.path == pets_path
    assert file_actions.get_recent_files() == [pets_path]


def test_cancelled_import_or_deleted_file_leaves_the_data_unchanged(
    driver, pets_path, open_import_dialog, workspace
):
    original_data = workspace.data
    driver.click_button("Cancel", open_import_dialog("a,b\nx,1\n"))
    dialog = open_import_dialog("a,b\nx,1\n")
    pets_path.with_name("data.csv").unlink()
    driver.click_button("Open", dialog)
    assert "no such file" in find_visible_widget(LoadErrorDialog).message.text()
    assert workspace.data is original_data


def test_recent_files_are_newest_first_without_duplicates_or_samples(
    driver, tmp_path, pets_path, file_actions
):
    other_path = write_text_file(tmp_path / "other.arff", pets_path.read_text())
    for path in (other_path, SAMPLES[0].path, pets_path):
        file_actions.open_path(path)
        driver.wait_until_idle()
    assert file_actions.get_recent_files() == [pets_path, other_path]


def test_reset_clears_a_custom_delimiter(driver, open_import_dialog):
    dialog = open_import_dialog("a;b\nx;1\n")
    driver.select_combo_item(dialog.form.delimiter, "Other")
    driver.type_text(":", dialog.form.other_delimiter)
    driver.click_button("Reset", dialog)
    assert dialog.form.delimiter.currentText() == "Semicolon"
    assert dialog.form.other_delimiter.isHidden()


def test_undo_during_a_load_does_not_cancel_it(driver, pets_path, file_actions, workspace):
    workspace.push_change(workspace.data.with_columns(workspace.data.columns[:1]), "Removed a column")
    workspace.mark_saved(pets_path)
    messages = []
    workspace.message_logged.connect(messages.append)
    file_actions.open_path(SAMPLES[0].path)
    workspace.undo()
    driver.wait_until_idle()
    assert workspace.path == SAMPLES[0].path
    assert "is being opened" in messages[0]


def test_recent_file_reopens_with_its_options(driver, open_import_dialog, file_actions, workspace, pets_path):
    dialog = open_import_dialog("name,size\nAnn,1\nBo,-99\nCy,2\n")
    driver.type_text("-99", dialog.form.missing)
    driver.click_button("Open", dialog)
    path = workspace.path
    file_actions.open_recent(pets_path)
    driver.wait_until_idle()
    file_actions.open_recent(path)
    driver.wait_until_idle()
    assert workspace.data.values("size") == [1, None, 2]
    assert workspace.import_options.missing == ["-99"]


@pytest.mark.parametrize("stored_options", [None, "[1]", '{{"{path}": {{"layout": "round"}}}}'])
def test_recent_file_without_valid_options_shows_the_dialog(driver, file_actions, tmp_path, stored_options):
    path = write_text_file(tmp_path / "old.csv", "a,b\nx,1\n")
    settings.set_value("recent", [str(path)])
    if stored_options:
        settings.set_value("recent_options", stored_options.format(path=path.as_posix()))
    file_actions.open_recent(*file_actions.get_recent_files())
    driver.wait_until_idle()
    assert find_visible_widget(ImportDialog).open_button.isEnabled()


def test_encoding_is_shown_and_can_be_changed(driver, file_actions, workspace, tmp_path):
    (path := tmp_path / "mac.csv").write_bytes("item,price\ntea,£1\nmilk,£2\ncrème,£3\n".encode("mac_roman"))
    file_actions.open_path(path)
    driver.wait_until_idle()
    dialog = find_visible_widget(ImportDialog)
    assert dialog.form.encoding.currentText() != "Automatic"
    driver.select_combo_item(dialog.form.encoding, "UTF-8")
    assert "Line 2" in dialog.banner.label.text() and not dialog.open_button.isEnabled()
    driver.select_combo_item(dialog.form.encoding, "Western (mac-roman)")
    driver.click_button("Open", dialog)
    assert workspace.data.values("item") == ["tea", "milk", "crème"]


def test_arff_that_does_not_decode_offers_another_encoding(driver, file_actions, workspace, tmp_path):
    (path := tmp_path / "mixed.arff").write_bytes(
        b"\xef\xbb\xbf\n@relation r\n@attribute a {\xe9}\n@data\n\xe9\n"
    )
    file_actions.open_path(path)
    driver.wait_until_idle()
    driver.click_button("Change how it is read...", find_visible_widget(LoadErrorDialog))
    dialog = find_visible_widget(QInputDialog)
    driver.select_combo_item(dialog.findChild(QComboBox), "Western (cp1252)")
    driver.click_button("OK", dialog)
    assert workspace.data.values("a") == ["é"]


def test_present_word_reads_onehot_columns(driver, open_import_dialog, workspace):
    dialog = open_import_dialog("chá,pão\nhá,falta\nhá,há\nfalta,há\n")
    driver.select_combo_item(dialog.form.layout_box, "One-hot: a column an item")
    dialog.form.present.setText("há")
    driver.wait_until_idle()
    assert get_column_texts(dialog.result_table, 1) == ["1", "2", "1"]
    assert dialog.size_label.text() == "3 baskets, 2 items"


def test_separator_within_a_cell_can_be_selected(driver, open_import_dialog):
    dialog = open_import_dialog("tea+jam\njam\nmilk+tea+jam\n")
    driver.select_combo_item(dialog.form.layout_box, "Baskets, one a line")
    driver.select_combo_item(dialog.form.item_separator, "Plus")
    assert get_column_texts(dialog.result_table, 1) == ["2", "1", "3"]


def test_returns_can_be_kept_and_ids_filled_down(driver, open_import_dialog):
    dialog = open_import_dialog("Invoice,Item,Quantity\n1,tea,1\n,jam,2\n2,tea,-1\n,jam,1\n3,tea,1\n,rye,1\n")
    driver.select_combo_item(dialog.form.layout_box, "Long: one item a row")
    if not dialog.form.fill_down.isChecked():
        driver.click(dialog.form.fill_down)
    assert get_column_texts(dialog.result_table, 1) == ["2", "1", "2"]
    driver.click(dialog.form.keep_returns)
    assert get_column_texts(dialog.result_table, 1) == ["2", "2", "2"]


@pytest.mark.parametrize(("index", "expected_count"), [(0, 2), (1, 4)])
def test_close_readings_are_shown_side_by_side(driver, open_import_dialog, workspace, index, expected_count):
    dialog = open_import_dialog("tea,jam\njam,tea\nmilk,rye\n")
    assert [len(get_column_texts(table, 0)) for table in dialog.alternatives.tables] == [3, 3]
    driver.click(dialog.alternatives.buttons[index])
    driver.click_button("Open", dialog)
    assert len(workspace.data.attributes) == expected_count


def test_changing_the_layout_keeps_the_header(driver, open_import_dialog):
    dialog = open_import_dialog("sky,wind\nsun,low\nrain,high\nsun,high\nrain,low\nsun,low\n")
    driver.select_combo_item(dialog.form.layout_box, "Baskets, one a line")
    assert (dialog.form.header_row.value(), dialog.size_label.text()) == (1, "5 baskets, 4 items")


def test_size_of_a_partial_preview_is_not_stated(open_import_dialog):
    dialog = open_import_dialog("name,size\n" + "".join(f"n{row % 7},{row}.5\n" for row in range(9000)))
    assert dialog.size_label.text() == "The preview is of the first rows only."
