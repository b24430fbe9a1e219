"""Detects that another program has changed a file since this window last read or wrote it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from assoclab.gui.widgets.dialogs import ask_question


class FileStamp(NamedTuple):
    byte_count: int
    modified_ns: int


def read_stamp(path: Path) -> FileStamp | None:
    """Return the size and modification time of `path`, or None if they cannot be read."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return FileStamp(status.st_size, status.st_mtime_ns)


class FileStamps:
    """The stamp that each file had when this window last read or wrote it."""

    def __init__(self, dialog_parent: QWidget) -> None:
        self._dialog_parent = dialog_parent
        self._stamps: dict[str, FileStamp | None] = {}

    def set_stamp(self, path: Path, stamp: FileStamp | None) -> None:
        self._stamps[os.path.realpath(path)] = stamp

    def confirm_overwrite(
        self, path: Path, overwrite: Callable[[], object], choose_other_path: Callable[[], object]
    ) -> None:
        """Call `overwrite` at once, unless `path` has changed. Then ask which callback to call."""
        known_stamp = self._stamps.get(os.path.realpath(path))
        if known_stamp is None or read_stamp(path) in (None, known_stamp):
            overwrite()
            return
        text = (
            f"{path.name} was changed by another program or window since you opened or saved it. "
            "If you replace it, those changes are lost."
        )
        choices = {"Save under another &name...": choose_other_path, "&Replace it": overwrite}
        ask_question(self._dialog_parent, text, choices)
