"""The base class of the row-oriented tables."""

from PySide6.QtWidgets import QHeaderView, QTableView

from assoclab.gui import theme


class ListTable(QTableView):
    """A table styled as a list. A QListView would lay out every row before it shows the first.

    The Tab key moves the focus out of it.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._update_row_height()
        theme.get_notifier().text_size_changed.connect(self._update_row_height)

    @property
    def single_row_height(self) -> int:
        """The height in pixels of a row with one line of text."""
        return self.fontMetrics().height() + 8

    def _update_row_height(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.single_row_height)
