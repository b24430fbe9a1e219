import pytest
from helpers.gui_driver import find_visible_widget, get_column_texts
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from assoclab.gui.files.paste_dialog import PasteDialog

BASKETS = "TID\tItems\nT100\tI1, I2, I10\nT200\tI2, I4\nT300\tI2, I3\nT400\tI1, I2, I4\nT500\tI1, I3\n"


@pytest.fixture
def dialog(driver, file_actions) -> PasteDialog:
    file_actions.type_transactions()
    driver.wait_until_idle()
    return find_visible_widget(PasteDialog)


def test_pasted_text_is_previewed_and_opened_as_unsaved_data(driver, qtbot, dialog, file_actions, workspace):
    assert not dialog.open_button.isEnabled() and dialog.banner.isHidden()
    QApplication.clipboard().setText(BASKETS)
    driver.press_key(Qt.Key.Key_Paste, dialog.focusWidget())
    assert get_column_texts(dialog.result_table, "Items")[0] == "I1  ·  I2  ·  I10"
    assert dialog.size_label.text() == "5 baskets, 5 items"
    with qtbot.waitSignal(file_actions.transactions_entered):
        driver.click_button("Open", dialog)
    assert (len(workspace.data), workspace.path, workspace.is_modified) == (5, None, True)
    assert file_actions.get_recent_files() == []


def test_accepting_before_the_preview_is_ready_opens_the_latest_text(driver, dialog, workspace):
    dialog.text_edit.setPlainText(BASKETS)
    dialog.accept()
    driver.wait_until_idle()
    assert len(workspace.data) == 5


def test_cancelled_text_is_offered_again(driver, dialog, file_actions):
    driver.type_text("tea, jam", dialog.text_edit)
    driver.click_button("Cancel", dialog)
    file_actions.type_transactions()
    driver.wait_until_idle()
    assert find_visible_widget(PasteDialog).text_edit.toPlainText() == "tea, jam"


def test_paste_request_opens_the_dialog_with_its_text(driver, file_actions, workspace):
    workspace.paste_requested.emit(BASKETS)
    driver.wait_until_idle()
    assert get_column_texts(find_visible_widget(PasteDialog).result_table, "Size") == [
        "3",
        "2",
        "2",
        "3",
        "2",
    ]


def test_options_are_hidden_until_requested(driver, dialog, workspace):
    dialog.text_edit.setPlainText(BASKETS)
    assert not dialog.form.isVisible()
    driver.click(dialog.options_box)
    driver.select_combo_item(dialog.form.layout_box, "Table")
    driver.click_button("Open", dialog)
    assert [attribute.name for attribute in workspace.data.attributes] == ["TID", "Items"]
