"""The Output view: the report above, and the run log and charts below."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSplitter, QWidget

from assoclab.core.associators.pattern_table import PatternModel
from assoclab.core.associators.support_descent import CycleModel
from assoclab.gui import settings, theme
from assoclab.gui.associate.state.report_excerpt import ReportExcerpt
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.views.output.pane import OutputPane
from assoclab.gui.associate.views.shared.omission_note import OmissionNote
from assoclab.gui.widgets.find_bar import FindBar
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_panel, make_row
lazy from assoclab.gui.associate.views.output.charts import ItemsetsChart, RulesChart

_MAX_LOG_LINES = 1000
_MAX_APPENDED_LINES = 50
_REDRAW_INTERVAL_MS = 30
# Without charts the log has few lines, so the report gets the rest of the height.
_LOG_HEIGHT_WITHOUT_CHARTS = 100


class ReportPanel(QWidget):
    """An OutputPane with its heading and find bar."""

    def __init__(self) -> None:
        super().__init__()
        self.pane = OutputPane()
        self.pane.setPlaceholderText("Press Start to find rules.")
        self.find_bar = FindBar(self.pane, self)
        self.hint_label = ElidedLabel(role="muted")
        find_button = make_button("Find", self.find_bar.open_search, role="link", tooltip="Ctrl+F")
        heading = make_row(
            PlainLabel("Associator output", role="heading"),
            self.hint_label,
            find_button,
            grow=self.hint_label,
        )
        layout = make_column(heading, self.pane, self.find_bar)
        layout.setSpacing(4)
        self.setLayout(layout)

    def show_record(self, record: RunRecord | None) -> None:
        excerpt = record.excerpt if record else ReportExcerpt.from_text("")
        self.pane.show_report(excerpt)
        if not excerpt.is_complete:
            self.hint_label.setText("Too long to show in full. Save result buffer writes all of it.")
        else:
            self.hint_label.setText("" if excerpt.items is None else "Click a count to see its rows.")


class OutputView(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.report_panel = ReportPanel()
        self.pane = self.report_panel.pane
        self.log = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.log.setObjectName("frameless")
        self.log.setMaximumBlockCount(_MAX_LOG_LINES)
        set_accessible_text(self.log, "Run log")
        self._charts: list[ItemsetsChart | RulesChart] = []
        self._record: RunRecord | None = None
        self._displayed_event_count = 0
        self._bottom_splitter = QSplitter()
        self._bottom_splitter.addWidget(self._create_log_card())
        self._state_with_charts: QByteArray | None = None
        """The splitter's state to restore, while the charts are hidden."""
        self._redraw_timer = QTimer(self, singleShot=True, interval=_REDRAW_INTERVAL_MS)
        self._redraw_timer.timeout.connect(self._run_next_redraw_step)
        self._redraw_steps = partial(self._draw_chart, 0), partial(self._draw_chart, 1), self._update_log
        self._pending_steps: list[Callable[[], None]] = []
        self.omission_note = OmissionNote()
        report_layout = make_column(self.report_panel, self.omission_note, grow=self.report_panel)
        report_layout.setSpacing(2)
        self.addWidget(make_panel(report_layout))
        self.addWidget(self._bottom_splitter)
        self.setStretchFactor(0, 1)
        settings.persist_splitter_sizes(self, "output", [330, 190])

    @property
    def charts(self) -> list[ItemsetsChart | RulesChart]:
        """The per-cycle charts. They are created on first use, because pyqtgraph is slow to import."""
        if not self._charts:
            self._charts = [ItemsetsChart(), RulesChart()]
            for chart in self._charts:
                self._bottom_splitter.addWidget(chart)
            settings.persist_splitter_sizes(self._bottom_splitter, "cycles", [4400, 3000, 2700])
        return self._charts

    def show_record(self, record: RunRecord | None) -> None:
        self._record, self._displayed_event_count = record, 0
        model = record.model if record else None
        self.omission_note.show_model(model)
        self.report_panel.show_record(record)
        self.log.clear()
        self._pending_steps.clear()
        is_pattern_run = record is not None and issubclass(record.associator.get_model_type(), PatternModel)
        has_cycles = not is_pattern_run and (
            model is None or (isinstance(model, CycleModel) and not model.schedule.is_exact)
        )
        for chart in self.charts:
            chart.setVisible(has_cycles)
        self._update_split(has_charts=has_cycles)
        for step in self._redraw_steps:
            step()

    def show_progress(self, record: RunRecord) -> None:
        """Schedule an update of the charts and the log, if `record` is the one displayed."""
        if record is self._record:
            self._schedule_redraw()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._schedule_redraw()

    def _update_split(self, *, has_charts: bool) -> None:
        if has_charts and self._state_with_charts is not None:
            self.restoreState(self._state_with_charts)
            self._state_with_charts = None
        elif not has_charts and self._state_with_charts is None:
            self._state_with_charts = self.saveState()
            log_height = theme.scale_with_text(_LOG_HEIGHT_WITHOUT_CHARTS)
            self.setSizes([self.height() - self.handleWidth() - log_height, log_height])

    def _create_log_card(self) -> QFrame:
        card, heading = QFrame(), PlainLabel("Run log", role="heading")
        theme.set_role(card, "card")
        heading.setIndent(5)
        layout = make_column(heading, self.log)
        layout.setContentsMargins(5, theme.SPACING, 1, 1)
        layout.setSpacing(2)
        card.setLayout(layout)
        return card

    def _schedule_redraw(self) -> None:
        if not self._pending_steps:
            self._redraw_timer.start()
        self._pending_steps += [step for step in self._redraw_steps if step not in self._pending_steps]

    def _run_next_redraw_step(self) -> None:
        """Run one pending step. While a job competes for the GIL, all three would block the event loop."""
        if self._pending_steps:
            self._pending_steps.pop(0)()
        if self._pending_steps:
            self._redraw_timer.start()

    def _draw_chart(self, chart_index: int) -> None:
        record = self._record
        target_rule_count = record.associator.target_rule_count if record else None
        self.charts[chart_index].show_cycles(record.cycles if record else (), target_rule_count)

    def _update_log(self) -> None:
        record = self._record
        if record is None:
            return
        start = max(self._displayed_event_count, len(record.log_events) - _MAX_LOG_LINES)
        self._displayed_event_count = len(record.log_events)
        has_several_cycles = record.associator.target_rule_count is not None
        lines = [
            event if isinstance(event, str) else event.format_log_line(shows_number=has_several_cycles)
            for event in record.log_events[start:]
        ]
        if lines:
            self._append_to_log("\n".join(lines))

    def _append_to_log(self, new_text: str) -> None:
        if new_text.count("\n") < _MAX_APPENDED_LINES:
            self.log.appendPlainText(new_text)
            return
        # appendPlainText lays out all new lines at once, and setPlainText only when they become visible.
        text = f"{self.log.toPlainText()}\n{new_text}".lstrip("\n")
        self.log.setPlainText("\n".join(text.split("\n")[-_MAX_LOG_LINES:]))
        self.log.moveCursor(QTextCursor.MoveOperation.End)
