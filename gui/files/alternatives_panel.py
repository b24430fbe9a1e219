"""Shows two close readings of a file side by side, for the user to choose from."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from assoclab.core.formats.tables.import_options import Alternative
from assoclab.core.formats.tables.preview import Preview
from assoclab.gui import theme
from assoclab.gui.files.preview_tables import LAYOUT_NAMES, show_preview_data
from assoclab.gui.widgets.labels import PlainLabel, truncate_text
from assoclab.gui.widgets.tables.array_table import ArrayTable

_ORDINALS = ("First", "Second")


class AlternativesPanel(QWidget):
    selected = Signal(int)
    """Emitted with the index of the reading that the user selected."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons = [QRadioButton() for _ in _ORDINALS]
        self.tables = [ArrayTable(f"{ordinal} reading") for ordinal in _ORDINALS]
        self._labels = [PlainLabel(role="muted", wrap=True) for _ in _ORDINALS]
        self._group = QButtonGroup(self)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(2 * theme.SPACING)
        for index, widgets in enumerate(zip(self.buttons, self._labels, self.tables, strict=True)):
            for row, widget in enumerate(widgets):
                grid.addWidget(widget, row, index)
            grid.setColumnStretch(index, 1)
            self._group.addButton(self.buttons[index], index)
            self.buttons[index].setAccessibleName(f"{_ORDINALS[index]} reading")
            self.tables[index].setShowGrid(True)
            self.tables[index].clicked.connect(self.buttons[index].click)
        grid.setRowStretch(2, 1)
        self._group.idClicked.connect(self.selected)

    def show_alternatives(self, alternatives: Sequence[tuple[Alternative, Preview]]) -> None:
        """Show each reading with its data, and check the first without emitting `selected`."""
        for index, (alternative, preview) in enumerate(alternatives):
            name = LAYOUT_NAMES[preview.plan.layout] if preview.plan else "Other"
            description = truncate_text(
                alternative.description[:1].upper() + alternative.description[1:], 160
            )
            self.buttons[index].setText(f"&{index + 1}. {name}")
            self.buttons[index].setAccessibleName(f"{_ORDINALS[index]} reading: {description}")
            self._labels[index].setText(description)
            show_preview_data(self.tables[index], preview)
        self.buttons[0].setChecked(True)
