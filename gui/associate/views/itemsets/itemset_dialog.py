"""A dialog that explains one itemset's closure and the bounds on its count."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from assoclab.core.associators.base import ItemsetModel
from assoclab.core.explain.pages.itemset import build_itemset_page
from assoclab.gui import theme
from assoclab.gui.associate.views.shared.document_view import DocumentView
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.layouts import make_column


def explain_itemset(parent: QWidget, model: ItemsetModel, itemset: Sequence[int]) -> ItemsetDialog:
    """Open and return an ItemsetDialog. `itemset` contains indices into `model.items`."""
    dialog = ItemsetDialog(parent, model, itemset)
    open_dialog(dialog)
    return dialog


class ItemsetDialog(QDialog):
    def __init__(self, parent: QWidget, model: ItemsetModel, itemset: Sequence[int]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Closure and bounds")
        self.document_view = DocumentView()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(make_column(self.document_view, buttons, grow=self.document_view, margin=theme.MARGIN))
        self.resize(780, 600)
        members = tuple(map(int, itemset))
        self.document_view.show_document(
            lambda start, progress: build_itemset_page(model, members, start, progress)
        )
