"""The files in which unsaved work survives a crash. Each window has its own, and holds a lock on it."""

import shutil
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile

from assoclab.core.errors import DataError
from assoclab.core.formats.registry import PROJECT_SUFFIX
from assoclab.gui import settings
from assoclab.gui.files.file_stamps import read_stamp

_NAME_PREFIX = "recovery-"


class RecoverySlot:
    """A private directory for one autosaved project, and the lock file beside it.

    A lock can be acquired only if no running process holds it, so a slot that can be locked is orphaned.
    """

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock_file = QLockFile(str(directory.with_suffix(".lock")))
        self.project_path = directory / f"unsaved{PROJECT_SUFFIX}"

    @property
    def modified_time(self) -> float:
        """The POSIX time of the last autosave, or 0 if there was none."""
        stamp = read_stamp(self.project_path)
        return stamp.modified_ns / 1e9 if stamp else 0

    def acquire_lock(self) -> bool:
        """Return True if this object holds the lock. Never wait for it."""
        return self._lock_file.isLocked() or self._lock_file.tryLock(0)

    def release_lock(self) -> None:
        self._lock_file.unlock()

    def create_files(self) -> None:
        """Acquire the lock, and then create the directory. Raise DataError if either fails."""
        try:
            self._directory.parent.mkdir(parents=True, exist_ok=True)
            if not self.acquire_lock():
                raise DataError(f"Cannot write to {self._directory.parent}.")
            self._directory.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise DataError(f"Cannot write to {self._directory.parent}: {error.strerror}.") from error

    def delete_files(self) -> None:
        if self._lock_file.isLocked():
            shutil.rmtree(self._directory, ignore_errors=True)
            self.release_lock()


def make_recovery_slot() -> RecoverySlot:
    """Return a slot with a unique name. It has no files yet."""
    return RecoverySlot(settings.get_settings_path().with_name(_NAME_PREFIX + uuid.uuid4().hex))


def acquire_orphaned_slot() -> RecoverySlot | None:
    """Lock and return the newest slot whose process has ended, or None. Delete those without a project."""
    paths = settings.get_settings_path().parent.glob(f"{_NAME_PREFIX}*")
    slots = map(RecoverySlot, {path.with_name(path.name.partition(".")[0]) for path in paths})
    newest_slot = None
    for slot in sorted(slots, key=lambda slot: slot.modified_time, reverse=True):
        if not slot.acquire_lock():
            continue
        if not slot.modified_time:
            slot.delete_files()
        elif newest_slot:
            slot.release_lock()
        else:
            newest_slot = slot
    return newest_slot
