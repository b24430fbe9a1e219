"""Writes files in the background. Each has its own runner, so no later action can discard a save."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.errors import AssocLabError
from assoclab.core.progress import Progress
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.jobs.runner import JobRunner


class SaveManager(QObject):
    save_finished = Signal(bool)
    """True if the file was written."""
    message_logged = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._runners: set[JobRunner] = set()

    @property
    def is_busy(self) -> bool:
        return any(runner.is_busy for runner in self._runners)

    def start_check[T](
        self, widget: QWidget, path: Path, check: Callable[[Progress], T], on_checked: Callable[[T], object]
    ) -> None:
        """Call `check` in a job that counts as saving `path`, so that closing the window waits for it.

        `on_checked` receives the result. Unless it calls `start_save`, the save has ended without success.
        """

        def on_success(result: T) -> bool | None:
            runner_count = len(self._runners)
            on_checked(result)
            return None if len(self._runners) > runner_count else False

        self._start_job(widget, path, check, on_success)

    def start_save(
        self,
        widget: QWidget,
        path: Path,
        write: Callable[[Progress], object],
        on_success: Callable[[], object] | None = None,
    ) -> None:
        """Call `write` in a job. It must replace `path` atomically.

        An error is shown over the window of `widget`.
        """

        def on_written(_: object) -> bool:
            self.message_logged.emit(f"Saved {path.name}")
            if on_success:
                on_success()
            return True

        self._start_job(widget, path, write, on_written)

    def _start_job[T](
        self,
        widget: QWidget,
        path: Path,
        work: Callable[[Progress], T],
        on_success: Callable[[T], bool | None],
    ) -> None:
        """Run a step of a save. `on_success` returns whether it succeeded, or None if a step follows."""
        runner, window = JobRunner(self), widget.window()

        def run_work(progress: Progress) -> T:
            progress.report_status(f"Saving {path.name}")
            return work(progress)

        def finish_job(is_written: bool | None) -> None:
            self._runners.discard(runner)
            runner.deleteLater()
            if is_written is not None:
                self.save_finished.emit(is_written)

        def on_error(error: AssocLabError) -> None:
            get_job_manager().errored.emit(window, str(error))
            finish_job(False)

        def on_cancelled() -> None:
            self.message_logged.emit(f"Saving was stopped. {path.name} is as it was.")
            finish_job(False)

        self._runners.add(runner)
        runner.start_job(
            run_work,
            lambda result: finish_job(on_success(result)),
            on_error=on_error,
            on_cancelled=on_cancelled,
        )


@cache
def get_save_manager() -> SaveManager:
    return SaveManager()
