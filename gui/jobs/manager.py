"""Owns the thread of every job, and delivers events and outcomes on the main thread."""

import time
from functools import cache

from PySide6.QtCore import QObject, QTimer, Signal

from assoclab.core.progress import LogMessage, StatusUpdate
from assoclab.gui.jobs.job import Job
from assoclab.gui.jobs.main_thread import MainThreadTask

_POLL_INTERVAL_MS = 30
# A limit on the event count would not bound the time: while a worker runs Python code, every emitted
# signal waits for the GIL.
_MAX_SECONDS_PER_POLL = 0.015


class JobManager(QObject):
    """All jobs of the application. It owns their threads, so a widget can be deleted before its job ends."""

    status_changed = Signal(object)
    """The Status of the newest job, or None if there is no job."""
    message_logged = Signal(str)
    """A line that a job has sent for the log."""
    errored = Signal(object, str)
    """The QObject that a failed job worked for, and the error message, if no callback handles the error."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[Job] = []
        self._poll_timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._poll_timer.timeout.connect(self._poll_jobs)

    @property
    def is_idle(self) -> bool:
        return not self._jobs

    def start_job(self, job: Job) -> None:
        self._jobs.append(job)
        job.finished.connect(self._poll_jobs)
        job.start()
        self._poll_timer.start()

    def cancel_all_jobs(self) -> None:
        """Request cancellation of every job that is not hidden, without waiting."""
        for job in self._jobs:
            if not job.is_hidden:
                job.progress.cancel()

    def shut_down(self) -> None:
        """Cancel, await and discard every job. A QThread that outlives the application aborts the process."""
        self.cancel_all_jobs()
        while self._jobs:
            job = self._jobs[-1]
            job.progress.cancel()
            job.wait()
            self._remove_job(job)
            if job.is_owned:
                job.owner.discard_job()
        self._poll_jobs()

    def _poll_jobs(self) -> None:
        for job in list(self._jobs):
            # Read before the queue is drained, so that no event can arrive after the outcome.
            is_finished = job.isFinished() or job.wait(0)
            self._dispatch_events(job)
            if is_finished and not job.events and job in self._jobs:
                self._remove_job(job)
                if job.is_owned:
                    job.owner.dispatch_outcome(job)
        visible_jobs = [job for job in self._jobs if job.is_owned and not job.is_hidden]
        self.status_changed.emit(visible_jobs[-1].latest_status if visible_jobs else None)
        if not self._jobs:
            self._poll_timer.stop()

    def _remove_job(self, job: Job) -> None:
        self._jobs.remove(job)
        if job.main_thread_task:
            job.main_thread_task.close()

    def _dispatch_events(self, job: Job) -> None:
        """Deliver the queued events of `job`, then advance its main-thread task, within one time limit."""
        job.events.last_poll_time = time.perf_counter()
        deadline = job.events.last_poll_time + _MAX_SECONDS_PER_POLL
        while job.events and job.is_owned and time.perf_counter() < deadline:
            event = job.events.popleft()
            match event:
                case StatusUpdate():
                    job.latest_status = event
                case LogMessage():
                    self.message_logged.emit(event.text)
                case MainThreadTask():
                    job.main_thread_task = event
            job.owner.dispatch_event(event)
        if not job.is_owned:
            job.progress.cancel()
            job.events.clear()
        if job.main_thread_task and not job.progress.cancelled:
            job.main_thread_task.run_until(deadline)


@cache
def get_job_manager() -> JobManager:
    return JobManager()
