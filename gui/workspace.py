"""The data set that both tabs share, with its undo history."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from assoclab.core.data.dataset import Dataset
from assoclab.core.data.history import History
from assoclab.core.errors import AssocLabError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress
from assoclab.core.project.steps import Step, apply_filter_step
from assoclab.gui.jobs.runner import JobRunner
lazy from assoclab.core.filters import Filter


class Workspace(QObject):
    data_changed = Signal()
    opened = Signal()
    """Emitted after `data_changed` when a different data set has been opened."""
    saved = Signal()
    message_logged = Signal(str)
    paste_requested = Signal(str)
    """Emitted with text that should open as transactions."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.import_options: ImportOptions | None = None
        """The options with which the data was read, or None if it was not read by a reader."""
        self.runner = JobRunner(self)
        """Runs the jobs that replace the data. Any change discards its job, whose result would be stale."""
        self._history: History[Step] | None = None
        self._saved_data: Dataset | None = None
        self._loading_name: str | None = None
        self.runner.busy_changed.connect(self._on_busy_changed)

    @property
    def data(self) -> Dataset | None:
        return self._history.data if self._history else None

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps that led to the current data, oldest first."""
        return self._history.steps if self._history else ()

    @property
    def is_modified(self) -> bool:
        return self.data is not self._saved_data

    @property
    def can_undo(self) -> bool:
        return bool(self._history and self._history.can_undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._history and self._history.can_redo)

    def start_loading[T](
        self,
        name: str,
        load: Callable[[Progress], T],
        on_success: Callable[[T], object],
        on_error: Callable[[AssocLabError], object],
    ) -> None:
        """Call `load` in a job that opens the file called `name`. Undo and Redo do nothing until it ends."""
        self.runner.start_job(load, on_success, on_error=on_error)
        self._loading_name = name

    def open_dataset(
        self, data: Dataset, path: Path | None, step: Step | str, import_options: ImportOptions | None = None
    ) -> None:
        """Start a new history with `data`. If `path` is None, the data counts as unsaved."""
        step = _to_step(step)
        self.restore_dataset(data, path, [step], step.log_text, import_options)

    def restore_dataset(
        self,
        data: Dataset,
        path: Path | None,
        steps: Sequence[Step],
        message: str,
        import_options: ImportOptions | None = None,
    ) -> None:
        """Start a new history with `data`, whose `steps` cannot be undone, and log `message`."""
        *earlier_steps, last_step = steps or [Step(message)]
        self._history = History(data, last_step, earlier_steps=earlier_steps)
        self.path, self._saved_data, self.import_options = path, data if path else None, import_options
        self._emit_data_changed(message)
        self.opened.emit()

    def push_change(self, data: Dataset, step: Step | str) -> None:
        """Make `data` the current data, as an undoable `step`. A str is a step that cannot be repeated."""
        assert self._history
        step = _to_step(step)
        if self._history.push(data, step):
            self.log_message("To save memory, the oldest changes can no longer be undone.")
        self._emit_data_changed(step.log_text)

    def apply_filter(self, data_filter: Filter, class_index: int | None = None) -> None:
        data = self.data
        if data is not None and self._confirm_not_loading():
            self.runner.start_job(
                lambda progress: apply_filter_step(data, data_filter, progress, class_index),
                lambda outcome: self.push_change(*outcome),
            )

    def undo(self) -> None:
        if self._history and self.can_undo and self._confirm_not_loading():
            self._emit_data_changed(f"Undone: {self._history.undo().sentence}")

    def redo(self) -> None:
        if self._history and self.can_redo and self._confirm_not_loading():
            self._emit_data_changed(f"Redone: {self._history.redo().sentence}")

    def mark_saved(self, path: Path, data: Dataset | None = None) -> None:
        """Record that `data`, by default the current data, was written to `path`.

        Pass `data` after a background save, during which the current data may have changed.
        """
        self.path, self._saved_data = path, self.data if data is None else data
        self.saved.emit()

    def mark_unsaved(self) -> None:
        """Record that the file at `path` was overwritten, and no longer has the data."""
        self._saved_data = None
        self.saved.emit()

    def log_message(self, text: str) -> None:
        """Add `text` to the log, and show it in the status bar."""
        self.message_logged.emit(text)

    def _confirm_not_loading(self) -> bool:
        """Return True if no file is being opened. Otherwise, log why the data cannot be changed."""
        if self._loading_name is not None:
            self.log_message(f"{self._loading_name} is being opened. Wait for it, or stop it first.")
        return self._loading_name is None

    def _on_busy_changed(self) -> None:
        self._loading_name = None

    def _emit_data_changed(self, text: str) -> None:
        if self._loading_name is not None:
            text += f". Opening {self._loading_name} was stopped"
        self.runner.discard_job()
        self.log_message(text)
        self.data_changed.emit()


def _to_step(step: Step | str) -> Step:
    return Step(step) if isinstance(step, str) else step
