"""Message boxes and file dialogs. None of them blocks: the user's answer is passed to a callback."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from assoclab.core.errors import AssocLabError
from assoclab.gui import settings, theme
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.widgets.layouts import make_column, resize_within_screen

_MAX_MESSAGE_LENGTH = 1500
_MAX_FILE_NAME_LENGTH = 120
_INVALID_FILE_NAME_CHARACTERS = '\\/:*?"<>|\n'


def open_dialog(dialog: QDialog) -> None:
    """Show `dialog` as window-modal, and delete it when it is closed."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def open_side_window(parent: QWidget, title: str, content: QWidget, *, persistent: bool = False) -> QDialog:
    """Show `content` in a modeless window, and return the window. Closing deletes it unless `persistent`."""
    window = QDialog(parent.window(), Qt.WindowType.Window)
    window.setWindowTitle(title)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, not persistent)
    window.setLayout(make_column(content, margin=theme.MARGIN))
    resize_within_screen(window, 960, 620)
    window.show()
    return window


def show_error(parent: QObject | None, text: str, details: str = "") -> QMessageBox:
    """Show `text` over the window that `parent` belongs to. `details` is behind a Show Details button."""
    box = _make_message_box(parent, QMessageBox.Icon.Warning, text)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setDetailedText(details)
    open_dialog(box)
    return box


def ask_question(
    parent: QWidget | None, text: str, choices: Mapping[str, Callable[[], object]]
) -> QMessageBox:
    """Show `text` with Cancel and a button for each of `choices`, which maps button texts to callbacks.

    The first choice is the default button.
    """
    box = _make_message_box(parent, QMessageBox.Icon.Question, text)
    callbacks = {
        box.addButton(name, QMessageBox.ButtonRole.AcceptRole): callback for name, callback in choices.items()
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(next(iter(callbacks)))
    for choice_button, callback in callbacks.items():
        # The style sheet's min-width would let a short question shrink the button below its text.
        choice_button.ensurePolished()
        choice_button.setMinimumWidth(choice_button.sizeHint().width())
        choice_button.clicked.connect(lambda _=False, callback=callback: callback())
    open_dialog(box)
    return box


def choose_file_to_open(
    parent: QWidget, title: str, name_filters: str, on_selected: Callable[[Path], object]
) -> None:
    """Ask for an existing file, and pass it to `on_selected`. An AssocLabError that it raises is shown.

    `name_filters` has Qt's format: `Text (*.txt);;All files (*)`.
    """
    dialog = _make_file_dialog(parent, title, name_filters, on_selected)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    open_dialog(dialog)


def choose_file_to_save(
    parent: QWidget, title: str, default_name: str, name_filters: str, on_selected: Callable[[Path], object]
) -> QFileDialog:
    """Ask for a file to write, starting with `default_name`. See `choose_file_to_open`.

    A name without a suffix gets the first suffix of the selected name filter.
    """
    dialog = _make_file_dialog(parent, title, name_filters, on_selected)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def set_default_suffix(name_filter: str) -> None:
        dialog.setDefaultSuffix(name_filter.partition("*.")[2].rstrip(")").partition(" ")[0])

    dialog.filterSelected.connect(set_default_suffix)
    set_default_suffix(name_filters.partition(";;")[0])
    valid_name = "".join(
        "_" if character in _INVALID_FILE_NAME_CHARACTERS else character for character in default_name
    )
    dialog.selectFile(valid_name[-_MAX_FILE_NAME_LENGTH:])
    open_dialog(dialog)
    return dialog


def _make_file_dialog(
    parent: QWidget, title: str, name_filters: str, on_selected: Callable[[Path], object]
) -> QFileDialog:
    def on_file_selected(name: str) -> None:
        settings.update_last_directory(Path(name))
        try:
            on_selected(Path(name))
        except AssocLabError as error:
            show_error(parent, str(error))

    dialog = QFileDialog(parent.window(), title, str(settings.get_last_directory()), name_filters)
    dialog.fileSelected.connect(on_file_selected)
    return dialog


def _make_message_box(parent: QObject | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    while parent is not None and not isinstance(parent, QWidget):
        parent = parent.parent()
    box = QMessageBox(parent.window() if parent else None)
    box.setWindowTitle("AssocLab")
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(truncate_text(text, _MAX_MESSAGE_LENGTH))
    return box
