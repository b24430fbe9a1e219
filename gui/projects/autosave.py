"""Writes the unsaved work to a recovery slot in the background, shortly after each change."""

import threading
import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from assoclab.core.errors import AssocLabError
from assoclab.core.progress import Progress
from assoclab.core.project.contents import Project
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.projects.document import ProjectDocument, Revision
from assoclab.gui.projects.recovery_slot import RecoverySlot, make_recovery_slot
lazy from assoclab.core.project.storage import write_project

_MIN_DELAY_MS = 400
_MAX_DELAY_MS = 10_000


class Autosaver(QObject):
    """Keeps the slot equal to `document` while that is modified, and empty otherwise."""

    message_logged = Signal(str)

    def __init__(self, document: ProjectDocument, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._slot = make_recovery_slot()
        self._slot_mutex = threading.Lock()
        """Orders the main thread's access to the slot after that of a cancelled job."""
        self._written_revision: Revision | None = None
        self._has_failed = False
        self._is_closed = False
        self._runner = JobRunner(self, is_hidden=True)
        self._timer = QTimer(self, singleShot=True, interval=_MIN_DELAY_MS)
        self._timer.timeout.connect(self._start_update)
        document.changed.connect(self._schedule_update)

    @property
    def is_up_to_date(self) -> bool:
        expected_revision = self._document.revision if self._document.is_modified else None
        return self._written_revision == expected_revision and not self._runner.is_busy

    def adopt_slot(self, slot: RecoverySlot) -> None:
        """Continue in the locked `slot`, from which the document has just been recovered."""
        self._clear_slot()
        self._slot = slot

    def flush_changes(self) -> None:
        """Update the slot on the calling thread, because the process is about to end without a question."""
        if self._is_closed:
            return
        if not self._document.is_modified:
            self._clear_slot()
        elif not self.is_up_to_date:
            self._runner.discard_job()
            try:
                self._write_slot(self._document.get_project(), Progress())
            except AssocLabError as error:
                self._on_failed(error)
            else:
                self._written_revision = self._document.revision

    def close(self) -> None:
        """Delete the slot and stop, because the user has saved or discarded the work."""
        self._is_closed = True
        self._timer.stop()
        self._clear_slot()

    def _schedule_update(self) -> None:
        if not (self._is_closed or self._timer.isActive()):
            self._timer.start()

    def _start_update(self) -> None:
        if self._runner.is_busy:
            self._schedule_update()
        elif self.is_up_to_date:
            return
        elif not self._document.is_modified:
            self._written_revision = None
            # Deleting a large file can take longer than a frame.
            self._runner.start_job(self._delete_slot, lambda _: None)
        else:
            self._runner.start_job(
                partial(self._write_slot, self._document.get_project()),
                partial(self._on_written, self._document.revision),
                on_error=self._on_failed,
            )

    def _write_slot(self, project: Project, progress: Progress) -> float:
        """Write `project` to the slot, and return the duration in seconds."""
        start_time = time.perf_counter()
        with self._slot_mutex:
            progress.raise_if_cancelled()
            self._slot.create_files()
            write_project(project, self._slot.project_path, progress)
        return time.perf_counter() - start_time

    def _delete_slot(self, progress: Progress) -> None:
        with self._slot_mutex:
            progress.raise_if_cancelled()
            self._slot.delete_files()

    def _clear_slot(self) -> None:
        self._runner.discard_job()
        self._delete_slot(Progress())
        self._written_revision = None

    def _on_written(self, revision: Revision, seconds: float) -> None:
        self._written_revision, self._has_failed = revision, False
        # A large project waits longer, so that typing a comment does not keep the disk busy.
        self._timer.setInterval(min(max(round(seconds * 1000), _MIN_DELAY_MS), _MAX_DELAY_MS))

    def _on_failed(self, error: AssocLabError) -> None:
        if not self._has_failed:
            self.message_logged.emit(f"Autosave failed, so save your work yourself. {error}")
        self._has_failed = True
