"""A combo box that selects an attribute."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QListView, QSizePolicy

from assoclab.core.data.attribute import Attribute
from assoclab.gui.widgets.labels import set_accessible_text

_TYPE_ABBREVIATIONS = {"nominal": "Nom", "numeric": "Num", "string": "Str", "date": "Dat"}


class AttributeComboBox(QComboBox):
    """If `none_text` is not empty, it is the first entry, and stands for no attribute."""

    def __init__(self, name: str, none_text: str = "") -> None:
        super().__init__()
        set_accessible_text(self, name)
        self._leading_entries = [none_text] if none_text else []
        self._entries = QStringListModel(self._leading_entries, self)
        self.setModel(self._entries)
        # By default Qt measures every entry, and basket data has thousands of attributes.
        view = QListView()
        view.setUniformItemSizes(True)
        self.setView(view)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setMaxVisibleItems(16)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    @property
    def attribute_index(self) -> int | None:
        attribute_index = self.currentIndex() - len(self._leading_entries)
        return attribute_index if attribute_index >= 0 else None

    def select_attribute(self, attribute_index: int | None) -> None:
        self.setCurrentIndex(0 if attribute_index is None else attribute_index + len(self._leading_entries))

    def show_attributes(self, attributes: Sequence[Attribute], selected_index: int | None) -> None:
        names = [f"{attribute.name} ({_TYPE_ABBREVIATIONS[attribute.type]})" for attribute in attributes]
        self._entries.setStringList(self._leading_entries + names)
        self.select_attribute(selected_index)
