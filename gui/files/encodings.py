"""The encodings that the window offers."""

from collections.abc import Callable

from PySide6.QtWidgets import QInputDialog, QWidget

from assoclab.gui.widgets.dialogs import open_dialog

ENCODING_NAMES = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    **{
        codec: f"{script} ({codec})"
        for script, codecs in {
            "Western": ("cp1252", "mac-roman", "cp850", "iso8859-15"),
            "Central Europe": ("cp1250", "iso8859-2", "cp852"),
            "Arabic": ("cp1256",),
            "Baltic": ("cp1257",),
            "Chinese": ("gb18030", "big5"),
            "Cyrillic": ("cp1251", "koi8-r", "cp866"),
            "Greek": ("cp1253",),
            "Hebrew": ("cp1255",),
            "Japanese": ("cp932", "euc_jp"),
            "Korean": ("cp949",),
            "Thai": ("cp874",),
            "Turkish": ("cp1254",),
            "Vietnamese": ("cp1258",),
        }.items()
        for codec in codecs
    },
}
"""The text that is shown for each codec."""


def choose_encoding(parent: QWidget, on_selected: Callable[[str], object]) -> None:
    """Ask for an encoding, and pass its codec name to `on_selected`."""
    codecs_by_text = {text: codec for codec, text in ENCODING_NAMES.items()}
    dialog = QInputDialog(parent.window())
    dialog.setWindowTitle("Choose the encoding")
    dialog.setLabelText("&Encoding of the file")
    dialog.setComboBoxItems(list(codecs_by_text))
    dialog.textValueSelected.connect(lambda text: on_selected(codecs_by_text[text]))
    open_dialog(dialog)
