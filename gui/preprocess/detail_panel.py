"""The right side of the Preprocess tab: the selected attribute or, for baskets, an overview of them all."""

from PySide6.QtWidgets import QWidget

from assoclab.core.data.basket_summary import is_basket_data
from assoclab.core.data.dataset import Dataset
from assoclab.gui.widgets.choice_bar import ChoiceBar
from assoclab.gui.widgets.layouts import make_column, make_row
lazy from assoclab.gui.preprocess.basket_overview import BasketOverview

_OVERVIEW_INDEX, _ATTRIBUTE_INDEX = range(2)


class DetailPanel(QWidget):
    """Shows `attribute_page`, or the overview. Only basket data has the buttons that switch between them."""

    def __init__(self, attribute_page: QWidget) -> None:
        super().__init__()
        self._attribute_page = attribute_page
        self.overview: BasketOverview | None = None
        self.page_bar = ChoiceBar("Show", ("All baskets", "Selected item"))
        self._page_layout = make_column(attribute_page)
        self.setLayout(make_column(make_row(self.page_bar, None), self._page_layout, grow=self._page_layout))
        self.page_bar.changed.connect(self._show_current_page)
        self.page_bar.hide()
        self.show_attribute_page()

    def show_data(self, data: Dataset) -> None:
        """Show the overview if `data` is baskets, and otherwise the attribute."""
        self.page_bar.setVisible(is_baskets := is_basket_data(data))
        if is_baskets:
            if self.overview is None:
                self.overview = BasketOverview()
                self._page_layout.addWidget(self.overview)
            self.overview.show_data(data)
        self.show_default_page(data)

    def show_default_page(self, data: Dataset) -> None:
        self.page_bar.set_current_index(_OVERVIEW_INDEX if is_basket_data(data) else _ATTRIBUTE_INDEX)

    def show_attribute_page(self) -> None:
        self.page_bar.set_current_index(_ATTRIBUTE_INDEX)

    def _show_current_page(self) -> None:
        self._attribute_page.setVisible(self.page_bar.current_index == _ATTRIBUTE_INDEX)
        if self.overview:
            self.overview.setVisible(self.page_bar.current_index == _OVERVIEW_INDEX)
