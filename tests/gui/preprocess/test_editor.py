import pytest
from helpers.gui_driver import find_visible_widget, get_active_dialog
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from assoclab.gui.preprocess.editor.attribute_dialog import (
    MAX_EDITABLE_LABELS,
    NewAttributeDialog,
    RenameDialog,
)
from assoclab.gui.preprocess.editor.dialog import EditDialog

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def editor(driver, tab) -> EditDialog:
    driver.click(tab.edit_button)
    return find_visible_widget(EditDialog)


def test_cell_row_and_sort_edits_are_applied_as_one_undo_step(driver, editor, window, tab):
    original_data = window.workspace.data
    driver.click_cell(editor.grid, 2, 2)
    driver.type_text("0.5\n")
    driver.click_button("Delete rows")
    driver.click_cell(editor.grid, 4, 1)
    driver.type_text("fish\t7")
    driver.click_button("Sort down")
    assert window.workspace.data is original_data
    driver.click_button("OK")
    assert window.workspace.data.values("kilos") == [30.5, 12, 7, 4, 0.5]
    assert window.workspace.data.values("kind") == ["dog", "dog", "fish", "cat", "鳥"]
    driver.click(tab.undo_button)
    assert window.workspace.data is original_data


def test_each_edit_can_be_undone_inside_the_editor(driver, editor):
    driver.click_button("Add row")
    driver.type_text("Bo\n")
    driver.click_button("Delete attribute")
    driver.click_button("Undo")
    assert editor.model.draft.get_text(1, 0) == "Bo"
    driver.click_button("Undo")
    driver.click_button("Undo")
    assert not editor.is_modified
    driver.click_button("Redo")
    assert len(editor.model.draft) == 6


def test_invalid_cell_text_blocks_enter_and_ok(driver, editor, window):
    driver.click_cell(editor.grid, 0, 2)
    driver.type_text("4,5\n")
    assert editor.grid.currentIndex().row() == 0 and "with a point" in editor.message_label.text()
    driver.type_text("heavy")
    driver.click_button("OK")
    assert editor.isVisible() and "'heavy' is not a number" in editor.message_label.text()
    driver.type_text("5")
    driver.click_button("OK")
    assert window.workspace.data.values("kilos")[0] == 5


def test_arrow_key_commits_the_cell_and_moves_one_row(driver, editor):
    driver.click_cell(editor.grid, 1, 2)
    driver.type_text("9")
    driver.press_key(Qt.Key.Key_Down)
    assert (editor.model.draft.get_text(1, 2), editor.grid.currentIndex().row()) == ("9", 2)


def test_enter_accepts_a_completion_or_a_case_variant_of_a_label(driver, editor):
    driver.click_cell(editor.grid, 0, 1)
    driver.type_text("do")
    driver.press_key(Qt.Key.Key_Down)
    driver.type_text("\nCAT\n")
    assert [editor.model.draft.get_text(row, 1) for row in (0, 1)] == ["dog", "cat"]
    assert editor.grid.currentIndex().row() == 2


def test_attribute_and_label_can_be_renamed(driver, editor, window):
    driver.click_cell(editor.grid, 0, 3)
    driver.click_button("Rename...")
    driver.type_text("kind\n")
    dialog = find_visible_widget(RenameDialog)
    assert "already" in dialog.error_label.text()
    driver.replace_text(dialog.name_field, "wild")
    driver.click_cell(dialog.label_list, 0)
    driver.type_text("never")
    driver.click_button("OK")
    driver.click_button("OK")
    assert window.workspace.data.values("wild") == ["never", "never", "no", "no", None]
    assert window.workspace.steps[-1].sentence.endswith(" to wild. Renamed 1 label of wild")


@pytest.mark.parametrize(
    ("button_text", "expected_first_value"),
    [("Keep changes", "Z"), ("Discard changes", "Tom"), ("Cancel", "Tom")],
)
def test_closing_asks_before_discarding_edits(driver, editor, window, button_text, expected_first_value):
    driver.type_text("Z")
    editor.close()
    assert isinstance(get_active_dialog(), QMessageBox)
    driver.click_button(button_text)
    assert window.workspace.data.columns[0].to_list()[0] == expected_first_value
    assert (get_active_dialog() is not None) == (button_text == "Cancel")


@pytest.mark.parametrize("button_text", ["OK", "Cancel"])
def test_closing_without_edits_adds_no_undo_step(driver, editor, window, button_text):
    driver.type_text("\n\n")
    driver.click_button(button_text)
    assert get_active_dialog() is None and not window.workspace.can_undo


def test_cells_can_be_copied_cleared_and_pasted(driver, editor):
    driver.type_text("=1+1\n")
    editor.grid.selectRow(0)
    driver.press_key(Qt.Key.Key_C, modifier=CONTROL)
    assert QApplication.clipboard().text() == "'=1+1\tcat\t4\tyes\n"
    driver.press_key(Qt.Key.Key_Delete)
    driver.click_cell(editor.grid, 5, 1)
    driver.press_key(Qt.Key.Key_V, modifier=CONTROL)
    assert "room for 3" in editor.message_label.text()
    driver.click_cell(editor.grid, 5, 0)
    driver.press_key(Qt.Key.Key_V, modifier=CONTROL)
    texts = [[editor.model.draft.get_text(row, column) for column in range(4)] for row in (0, 5)]
    assert texts == [[""] * 4, ["=1+1", "cat", "4", "yes"]]


def test_new_dataset_can_be_typed_in(driver, window):
    window.preprocess.create_dataset()
    driver.wait_until_idle()
    driver.click_button("Add attribute...")
    driver.type_text("drink\t\ttea, coffee\n")
    driver.click_button("Add attribute...")
    driver.type_text("cups")
    driver.select_combo_item(find_visible_widget(NewAttributeDialog).type_box, "Numeric")
    driver.click_button("OK")
    driver.type_text("coffee\t2\twater\t1\t")
    driver.click_button("OK")
    data = window.workspace.data
    assert data.attributes[0].labels == ("tea", "coffee", "water")
    assert (data.values("drink"), data.values("cups")) == (["coffee", "water"], [2, 1])
    assert window.workspace.is_modified and window.preprocess.isVisible()


def test_enter_returns_to_the_column_where_tabbing_started(driver, editor):
    driver.click_cell(editor.grid, 5, 1)
    driver.type_text("dog\t7\tyes\ncat\n")
    rows = [[editor.model.draft.get_text(row, column) for column in range(4)] for row in (5, 6)]
    assert rows == [["", "dog", "7", "yes"], ["", "cat", "", ""]]
    assert editor.grid.currentIndex().column() == 1


def test_pasting_a_table_into_a_new_dataset_creates_its_attributes(driver, window):
    window.preprocess.create_dataset()
    QApplication.clipboard().setText("pet\tkilos\r\ncat\t4\r\n鳥\t0.5\r\n")
    driver.press_key(Qt.Key.Key_V, modifier=CONTROL)
    driver.click_button("Undo")
    assert not find_visible_widget(EditDialog).model.draft.columns
    driver.click_button("Redo")
    driver.click_button("OK")
    data = window.workspace.data
    assert (data.relation, data.values("pet"), data.values("kilos")) == ("untitled", ["cat", "鳥"], [4, 0.5])


def test_rename_keeps_labels_beyond_the_listed_limit(driver, open_arff_text, window):
    labels = [f"c{number}" for number in range(MAX_EDITABLE_LABELS + 2)]
    tab = open_arff_text(f"@relation r\n@attribute id {{{','.join(labels)}}}\n@data\nc0\n{labels[-1]}\n")
    driver.click(tab.edit_button)
    driver.click_button("Rename...")
    label_model = find_visible_widget(RenameDialog).label_list.model()
    assert label_model.rowCount() == MAX_EDITABLE_LABELS
    label_model.setData(label_model.index(0), "first")
    driver.click_button("OK")
    driver.click_button("OK")
    assert window.workspace.data.values("id") == ["first", labels[-1]]
