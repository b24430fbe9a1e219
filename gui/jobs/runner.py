"""The interface through which widgets run work in the background."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from assoclab.core.errors import AssocLabError, Cancelled
from assoclab.core.progress import Progress, ProgressEvent
from assoclab.gui.jobs.job import Job
from assoclab.gui.jobs.manager import get_job_manager


@dataclass(frozen=True)
class _Callbacks:
    on_success: Callable[[Any], object]
    on_error: Callable[[AssocLabError], object]
    on_event: Callable[[ProgressEvent], object] | None
    on_cancelled: Callable[[], object] | None


class JobRunner(QObject):
    """Runs one job at a time. Callbacks run on the main thread, and never after the runner is deleted."""

    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None, *, is_hidden: bool = False) -> None:
        """`is_hidden` is passed to each Job."""
        super().__init__(parent)
        self._is_hidden = is_hidden
        self._job: Job | None = None
        self._callbacks: _Callbacks | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def start_job[T](
        self,
        work: Callable[[Progress], T],
        on_success: Callable[[T], object],
        *,
        on_error: Callable[[AssocLabError], object] | None = None,
        on_event: Callable[[ProgressEvent], object] | None = None,
        on_cancelled: Callable[[], object] | None = None,
    ) -> None:
        """Call `work` in a new thread. A job that is still running is cancelled, and its callbacks dropped.

        `work` must not access a widget or connect a signal (see main_thread.py). `on_event` receives every
        event that it sends. Then one of these is called:
        - `on_success`, with the return value of `work`;
        - `on_error`, with an AssocLabError. The default shows it in a message box;
        - `on_cancelled`, after cancellation. Any other exception goes to `sys.excepthook`, and then here.
        """
        previous_job, self._job = self._job, Job(work, self, self._is_hidden)
        self._callbacks = _Callbacks(on_success, on_error or self._report_error, on_event, on_cancelled)
        get_job_manager().start_job(self._job)
        if previous_job:
            previous_job.progress.cancel()
        else:
            self.busy_changed.emit(True)

    def cancel_job(self) -> None:
        """Request cancellation. The job still ends with `on_success` if it returns a partial result."""
        if self._job:
            self._job.progress.cancel()

    def discard_job(self) -> None:
        """Request cancellation, and drop the job's pending events and callbacks."""
        if self._job:
            self.cancel_job()
            self._job = self._callbacks = None
            self.busy_changed.emit(False)

    # The methods of JobOwner, which the JobManager calls.

    def owns_job(self, job: Job) -> bool:
        return job is self._job and isValid(self)

    def dispatch_event(self, event: ProgressEvent) -> None:
        if self._callbacks and self._callbacks.on_event:
            self._callbacks.on_event(event)

    def dispatch_outcome(self, job: Job) -> None:
        callbacks, error = self._callbacks, job.error
        assert callbacks
        self.discard_job()
        if error is None:
            callbacks.on_success(job.result)
        elif isinstance(error, AssocLabError):
            callbacks.on_error(error)
        else:
            if not isinstance(error, Cancelled):
                sys.excepthook(type(error), error, error.__traceback__)
            if callbacks.on_cancelled:
                callbacks.on_cancelled()

    def _report_error(self, error: AssocLabError) -> None:
        get_job_manager().errored.emit(self, str(error))
