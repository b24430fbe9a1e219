"""Run an associator in the background and keep its RunRecord up to date."""

import time

from PySide6.QtCore import QObject, Signal

from assoclab.core.api import Result, associate
from assoclab.core.associators.base import Associator
from assoclab.core.associators.report import CANCELLED_TEXT, format_run_information
from assoclab.core.associators.support_descent import Cycle
from assoclab.core.errors import AssocLabError
from assoclab.core.progress import LogMessage, Progress, ProgressEvent
from assoclab.core.text_format import format_duration
from assoclab.gui.associate.state.report_excerpt import ReportExcerpt, make_report_excerpt
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.workspace import Workspace

# Bounds the run log: the verbose option logs a whole model in every cycle.
_MAX_LOG_MESSAGES = 200


class RunController(QObject):
    """Run one associator at a time. Each signal carries the RunRecord; `failed` adds the error message."""

    started = Signal(object)
    progressed = Signal(object)
    finished = Signal(object)
    failed = Signal(object, str)
    event_received = Signal(object)
    """Carries each ProgressEvent of the run, instead of its record."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = JobRunner(self)
        self._workspace = workspace
        self._record: RunRecord | None = None
        self._message_count = 0

    def start_run(self, associator: Associator, source: RunRecord | None = None) -> None:
        """Run `associator` on the data of the earlier run `source`, or else on the workspace's data.

        Do nothing if there is no data or a run is in progress.
        """
        data, steps = (source.data, source.steps) if source else (self._workspace.data, self._workspace.steps)
        if data is None or self.runner.is_busy:
            return

        def run_associator(progress: Progress) -> tuple[Result, ReportExcerpt, float]:
            start_time = time.perf_counter()
            progress.report_status(f"Running {associator.get_short_name()}")
            result = associate(data, associator, progress)
            return result, make_report_excerpt(result), time.perf_counter() - start_time

        run_information_excerpt = ReportExcerpt.from_text(format_run_information(data, associator))
        self._record = RunRecord(data, associator, steps, run_information_excerpt)
        self._message_count = 0
        self._workspace.log_message(f"Started {associator.format_short_text()}")
        self.runner.start_job(
            run_associator,
            self._on_finished,
            on_error=self._on_failed,
            on_event=self._on_event,
            on_cancelled=self._on_cancelled,
        )
        self.started.emit(self._record)

    def discard_run(self, record: RunRecord) -> None:
        """Cancel the run in progress, without emitting a signal, if it belongs to `record`."""
        if record is self._record:
            self._record = None
            self.runner.discard_job()
            self._workspace.log_message("Run deleted")

    def _on_event(self, event: ProgressEvent) -> None:
        assert self._record
        self.event_received.emit(event)
        if isinstance(event, Cycle):
            self._record.cycles.append(event)
            self._record.log_events.append(event)
        elif isinstance(event, LogMessage) and self._message_count < _MAX_LOG_MESSAGES:
            self._message_count += 1
            self._record.log_events.append(
                event.text if self._message_count < _MAX_LOG_MESSAGES else "Later notes are left out."
            )
        else:
            return
        self.progressed.emit(self._record)

    def _on_finished(self, outcome: tuple[Result, ReportExcerpt, float]) -> None:
        record = self._detach_record()
        record.result, record.excerpt, seconds = outcome
        self._emit_finished(
            record,
            f"Finished in {format_duration(seconds)}: {record.status_text}"
            if record.is_complete
            else "Stopped",
        )

    def _on_cancelled(self) -> None:
        record = self._detach_record()
        record.excerpt = ReportExcerpt.from_text(f"{record.excerpt.text}\n{CANCELLED_TEXT}")
        self._emit_finished(record, "Stopped")

    def _on_failed(self, error: AssocLabError) -> None:
        self._workspace.log_message(f"The run failed. {error}")
        self.failed.emit(self._detach_record(), str(error))

    def _detach_record(self) -> RunRecord:
        """Mark the current record as no longer running, drop the reference to it, and return it."""
        record, self._record = self._record, None
        assert record
        record.is_running = False
        return record

    def _emit_finished(self, record: RunRecord, summary: str) -> None:
        record.log_events.append(summary)
        self._workspace.log_message(summary)
        self.finished.emit(record)
