"""One job: a worker thread, its event queue and its outcome."""

import time
from collections import deque
from collections.abc import Callable
from typing import Protocol, override

from PySide6.QtCore import QThread

from assoclab.core.errors import AssocLabError, Cancelled, LimitError
from assoclab.core.progress import Progress, ProgressEvent, StatusUpdate
from assoclab.gui.jobs.main_thread import MainThreadTask

_THROTTLE_AFTER_SECONDS = 0.04
_THROTTLE_SLEEP_SECONDS = 0.005


class _EventQueue(deque[ProgressEvent]):
    """A job's pending events. The main thread polls them, so a job cannot flood the Qt event loop."""

    def __init__(self) -> None:
        super().__init__()
        self.last_poll_time = time.perf_counter()

    def post_event(self, event: ProgressEvent) -> None:
        """Append `event`. If the main thread has not polled for 40 ms, sleep 5 ms to release the GIL.

        A worker that runs Python code otherwise slows the main thread to a third of its speed.
        """
        self.append(event)
        if time.perf_counter() - self.last_poll_time > _THROTTLE_AFTER_SECONDS:
            time.sleep(_THROTTLE_SLEEP_SECONDS)


class JobOwner(Protocol):
    """The receiver of a job's events and outcome. Its methods are called on the main thread."""

    def owns_job(self, job: Job) -> bool:
        """Return False once `job` is replaced or discarded. Its events and outcome are then dropped."""

    def dispatch_event(self, event: ProgressEvent) -> None: ...

    def dispatch_outcome(self, job: Job) -> None: ...

    def discard_job(self) -> None: ...


class Job(QThread):
    """A thread that calls `work` and stores its return value in `result`, or its exception in `error`.

    If `is_hidden`, the status bar does not show the job, and Stop does not cancel it.
    """

    def __init__(self, work: Callable[[Progress], object], owner: JobOwner, is_hidden: bool = False) -> None:
        super().__init__()
        self.owner, self.is_hidden = owner, is_hidden
        self.events = _EventQueue()
        self.progress = Progress(self.events.post_event)
        self.latest_status = StatusUpdate("Working…")
        self.result: object = None
        self.error: Exception | None = None
        self.main_thread_task: MainThreadTask | None = None
        self._work = work

    @property
    def is_owned(self) -> bool:
        return self.owner.owns_job(self)

    @override
    def run(self) -> None:
        try:
            self.result = self._work(self.progress)
        except (Cancelled, AssocLabError) as error:
            # The traceback's frames would keep the job's arrays alive.
            self.error = error.with_traceback(None)
        except MemoryError:
            self.error = LimitError(
                "There is not enough memory for this. Close other programs, or ask for less."
            )
        except Exception as error:
            self.error = error
