"""The class selector, and the chart of the selected attribute.

The charts are imported lazily, because pyqtgraph would delay start-up.
"""

from PySide6.QtWidgets import QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.distribution import Distribution
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.attribute_box import AttributeComboBox
from assoclab.gui.preprocess.class_groups import count_by_class
from assoclab.gui.widgets.dialogs import open_dialog
from assoclab.gui.widgets.labels import PlainLabel
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
lazy from assoclab.gui.preprocess.bar_chart import BarChart
lazy from assoclab.gui.preprocess.overview import OverviewDialog
lazy from assoclab.gui.preprocess.scatter import ScatterDialog

_MIN_CHART_HEIGHT = 170


class ChartPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._data = Dataset("", (), 0)
        self._attribute_index = 0
        self._class_name: str | None = None
        """The name of the class attribute that the user selected, "" for No class, or None by default."""
        self._runner = JobRunner(self)
        self.chart: BarChart | None = None
        self.class_box = AttributeComboBox("Class", "No class")
        self.all_button = make_button(
            "Visualize All", self._open_overview_dialog, tooltip="A chart of every attribute"
        )
        self.scatter_button = make_button(
            "Scatter...", self._open_scatter_dialog, tooltip="Plot one attribute against another"
        )
        controls = make_row(
            PlainLabel("Class", role="heading"), self.class_box, self.all_button, self.scatter_button
        )
        self._chart_layout = make_column()
        self.setLayout(make_column(controls, self._chart_layout, grow=self._chart_layout))
        self.class_box.activated.connect(self._on_class_selected)

    def show_data(self, data: Dataset) -> None:
        """List the attributes of `data` in the class selector. Only `show_attribute` updates the chart."""
        self._data, self._attribute_index = data, 0
        self.class_box.show_attributes(data.attributes, self._resolve_class_index())

    def select_default_class(self) -> None:
        self._class_name = None
        self.class_box.select_attribute(self._resolve_class_index())
        self.show_attribute(self._attribute_index)

    def show_attribute(self, attribute_index: int) -> None:
        self._attribute_index = attribute_index
        data, class_index = self._data, self.class_box.attribute_index
        self._runner.start_job(
            lambda _: count_by_class(data, [attribute_index], class_index)[0], self._show_distribution
        )

    def _resolve_class_index(self) -> int | None:
        """Return the index of the class that the user selected, or None for no class.

        The default is the last attribute, as in WEKA, unless it has one label and is thus a basket item.
        """
        names = [attribute.name for attribute in self._data.attributes]
        if self._class_name in names:
            return names.index(self._class_name)
        is_basket_item = len(self._data.attributes[-1].labels) == 1
        return None if self._class_name == "" or is_basket_item else len(names) - 1

    def _on_class_selected(self) -> None:
        class_index = self.class_box.attribute_index
        self._class_name = "" if class_index is None else self._data.attributes[class_index].name
        self.show_attribute(self._attribute_index)

    def _show_distribution(self, distribution: Distribution) -> None:
        if self.chart is None:
            self.chart = BarChart()
            self.chart.setMinimumHeight(_MIN_CHART_HEIGHT)
            self._chart_layout.addWidget(self.chart)
            QWidget.setTabOrder(self.scatter_button, self.chart)
        self.chart.show_distribution(distribution)

    def _open_overview_dialog(self) -> None:
        open_dialog(OverviewDialog(self, self._data, self.class_box.attribute_index))

    def _open_scatter_dialog(self) -> None:
        open_dialog(ScatterDialog(self, self._data, self._attribute_index, self.class_box.attribute_index))
