"""The Visualize All dialog, which shows a small chart of every attribute, in pages."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QGridLayout, QSpinBox, QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.distribution import Distribution
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.preprocess.bar_chart import BarChart
from assoclab.gui.preprocess.class_groups import count_by_class, get_class_legend
from assoclab.gui.widgets.chart_header import ChartHeader
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_CHARTS_PER_PAGE = 12


class _Legend(pg.GraphicsView):
    def __init__(self) -> None:
        super().__init__(background=None)
        self.header = ChartHeader()
        self.setCentralItem(self.header)
        self.setStyleSheet("background: transparent; border: none")
        self.setEnabled(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.header.geometryChanged.connect(lambda: self.setFixedHeight(int(self.header.minimumHeight())))


class OverviewDialog(QDialog):
    def __init__(self, parent: QWidget, data: Dataset, class_index: int | None) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("All attributes")
        self.resize(parent.window().size() * 0.94)
        self._data, self._class_index = data, class_index
        self._runner = JobRunner(self)
        self._distributions: list[Distribution] = []
        self._drawn_count = 0
        # Draw one chart per event loop iteration: a whole page at once would stall the window.
        self._draw_timer = QTimer(self, interval=1)
        self._draw_timer.timeout.connect(self._draw_next_chart)
        self.charts: list[BarChart] = []
        self.legend = _Legend()
        self.page_box = QSpinBox(
            minimum=1, maximum=math.ceil(len(data.columns) / _CHARTS_PER_PAGE), prefix="Page "
        )
        set_accessible_text(self.page_box, "Page")
        self.previous_button = make_button("&Previous", self.page_box.stepDown)
        self.next_button = make_button("&Next", self.page_box.stepUp)
        self.caption = PlainLabel(role="muted")
        self._build_layout()
        self.page_box.valueChanged.connect(self._load_page)
        theme.get_notifier().changed.connect(self._load_page)
        self._load_page()

    def _build_layout(self) -> None:
        chart_count = min(len(self._data.columns), _CHARTS_PER_PAGE)
        self._grid_column_count = math.ceil(math.sqrt(chart_count))
        self._grid = QGridLayout()
        for index in range(chart_count):
            self._grid.setRowStretch(index // self._grid_column_count, 1)
            self._grid.setColumnStretch(index % self._grid_column_count, 1)
        page_controls = (self.previous_button, self.page_box, self.next_button)
        footer = make_row(*page_controls, self.caption, None, make_button("Close", self.reject))
        self.setLayout(make_column(self.legend, self._grid, footer, grow=self._grid, margin=theme.MARGIN))
        for control in page_controls:
            control.setVisible(self.page_box.maximum() > 1)
        self.legend.setVisible(self._class_index is not None)

    def _load_page(self) -> None:
        data, class_index, page = self._data, self._class_index, self.page_box.value()
        attribute_indices = range(len(data.columns))[(page - 1) * _CHARTS_PER_PAGE : page * _CHARTS_PER_PAGE]
        first_number, last_number = attribute_indices[0] + 1, attribute_indices[-1] + 1
        self.caption.setText(f"Attributes {first_number:,} to {last_number:,} of {len(data.columns):,}")
        self.previous_button.setEnabled(page > 1)
        self.next_button.setEnabled(page < self.page_box.maximum())
        self._runner.start_job(
            lambda _: count_by_class(data, attribute_indices, class_index), self._show_distributions
        )

    def _show_distributions(self, distributions: list[Distribution]) -> None:
        self._distributions, self._drawn_count = distributions, 0
        if self._class_index is not None:
            header = self.legend.header
            header.title = truncate_text(self._data.attributes[self._class_index].name, 40)
            header.legend_entries = get_class_legend(
                distributions[0].class_names,
                any(distribution.counts[:, -1].any() for distribution in distributions),
            )
            header.update_layout()
        for chart in self.charts[len(distributions) :]:
            chart.hide()
        self._draw_timer.start()

    def _draw_next_chart(self) -> None:
        index = self._drawn_count
        if index == len(self.charts):
            self.charts.append(BarChart(is_thumbnail=True))
            self._grid.addWidget(self.charts[index], *divmod(index, self._grid_column_count))
        self.charts[index].show_distribution(self._distributions[index])
        self.charts[index].show()
        self._drawn_count += 1
        if self._drawn_count == len(self._distributions):
            self._draw_timer.stop()
