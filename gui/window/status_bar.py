"""The status bar, and the session log."""

import time
from collections import deque

from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QStatusBar, QWidget

from assoclab.core.progress import StatusUpdate
from assoclab.gui import theme
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.widgets.dialogs import open_side_window
from assoclab.gui.widgets.labels import ElidedLabel, set_accessible_text, truncate_text
from assoclab.gui.widgets.layouts import make_button, make_panel, make_row
from assoclab.gui.workspace import Workspace

_MAX_LOG_LINES = 1000
_PROGRESS_STEPS = 1000
# Progress is shown only after this delay, so that short jobs do not make the bar flicker.
_PROGRESS_DELAY_SECONDS = 0.15


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.log_lines: deque[str] = deque(maxlen=_MAX_LOG_LINES)
        self.message_label = ElidedLabel("Ready")
        self.progress_bar = QProgressBar(textVisible=False)
        self.progress_bar.setFixedWidth(160)
        self.stop_button = make_button(
            "Stop", get_job_manager().cancel_all_jobs, role="link", tooltip="Stop what is under way"
        )
        self.log_button = make_button("Log", self.show_log, role="link", tooltip="All that has been done")
        self._latest_message = "Ready"
        self._busy_since: float | None = None
        self._log_pane: QPlainTextEdit | None = None
        self._log_window: QWidget | None = None
        set_accessible_text(self.progress_bar, "Progress")
        layout = make_row(
            self.message_label, self.progress_bar, self.stop_button, self.log_button, grow=self.message_label
        )
        layout.setContentsMargins(theme.MARGIN - 2, 0, 4, 0)
        self.addPermanentWidget(make_panel(layout), 1)
        self.setSizeGripEnabled(False)
        workspace.message_logged.connect(self._show_and_log)
        get_save_manager().message_logged.connect(self._show_and_log)
        get_job_manager().message_logged.connect(self._append_to_log)
        get_job_manager().status_changed.connect(self._show_status)
        self._show_status(None)

    def show_log(self) -> None:
        if not self._log_window:
            self._log_pane = QPlainTextEdit("\n".join(self.log_lines), readOnly=True, tabChangesFocus=True)
            self._log_pane.setMaximumBlockCount(_MAX_LOG_LINES)
            self._log_pane.moveCursor(self._log_pane.textCursor().MoveOperation.End)
            set_accessible_text(self._log_pane, "Log")
            self._log_window = open_side_window(self, "Log", self._log_pane, persistent=True)
        self._log_window.show()
        self._log_window.activateWindow()

    def _show_and_log(self, text: str) -> None:
        self._latest_message = text
        self.message_label.setText(text)
        self._append_to_log(text)

    def _append_to_log(self, text: str) -> None:
        # The verbose option logs a whole model. Its full text is in the run log.
        first_line = truncate_text(text.strip().partition("\n")[0], 500)
        self.log_lines.append(f"{time.strftime('%H:%M:%S')}  {first_line}")
        if self._log_pane:
            self._log_pane.appendPlainText(self.log_lines[-1])

    def _show_status(self, status: StatusUpdate | None) -> None:
        now = time.monotonic()
        self._busy_since = (self._busy_since or now) if status else None
        if self._busy_since and now - self._busy_since < _PROGRESS_DELAY_SECONDS:
            status = None
        self.progress_bar.setVisible(status is not None)
        self.stop_button.setVisible(status is not None)
        self.message_label.setText(status.text if status else self._latest_message)
        if status:
            self.progress_bar.setRange(0, 0 if status.fraction is None else _PROGRESS_STEPS)
            self.progress_bar.setValue(round((status.fraction or 0) * _PROGRESS_STEPS))
