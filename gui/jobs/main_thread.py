"""Lets a job delegate the creation of Qt objects to the main thread.

Qt protects all signal connections with a few shared locks, and PySide acquires the GIL while holding one. A
worker that connects a signal, as QTextDocument does internally, can therefore deadlock with the main thread.
"""

import threading
import time
from collections.abc import Generator

from assoclab.core.progress import Progress, ProgressEvent

type TaskSteps = Generator[ProgressEvent | None]
"""A generator that yields every few milliseconds. A yielded event is sent as an event of its job."""

_CANCEL_POLL_SECONDS = 0.02


class MainThreadTask(ProgressEvent):
    """The event that asks the JobManager to run `steps` on the main thread, in time slices."""

    def __init__(self, steps: TaskSteps, progress: Progress) -> None:
        self._steps, self._progress = steps, progress
        self._finished = threading.Event()
        self._error: Exception | None = None

    def submit_and_wait(self) -> None:
        """Block the worker thread until the steps finish or the job is cancelled. Re-raise their error."""
        self._progress.send_event(self)
        while not self._finished.wait(_CANCEL_POLL_SECONDS):
            self._progress.raise_if_cancelled()
        if self._error:
            raise self._error

    def run_until(self, deadline: float) -> None:
        """Run steps on the main thread until they finish or `time.perf_counter()` passes `deadline`."""
        try:
            for event in self._steps:
                if event is not None:
                    self._progress.send_event(event)
                if time.perf_counter() > deadline:
                    return
        except Exception as error:
            self._error = error
        self._finished.set()

    def close(self) -> None:
        """Close the generator. Call it on the main thread, because this frees the generator's Qt objects."""
        self._steps.close()


def run_on_main_thread(steps: TaskSteps, progress: Progress) -> None:
    """Run `steps` on the main thread, and block the calling job until they finish."""
    MainThreadTask(steps, progress).submit_and_wait()
