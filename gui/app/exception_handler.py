"""Writes unhandled exceptions to a log file, and reports them in a message box."""

import sys
import threading
import traceback
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QThread
from PySide6.QtWidgets import QApplication, QMainWindow, QMessageBox, QWidget

from assoclab.gui import settings
from assoclab.gui.widgets.dialogs import show_error

_MAX_LOG_BYTES = 1_000_000
_DIALOG_NAME = "unhandled_exception"


def get_log_path() -> Path:
    return settings.get_settings_path().with_name("errors.log")


def install_exception_hooks() -> None:
    """Route the unhandled exceptions of every thread to `report_exception`."""
    sys.excepthook = report_exception
    threading.excepthook = lambda args: report_exception(args.exc_type, args.exc_value, args.exc_traceback)


def report_exception(
    error_type: type[BaseException], error: BaseException | None, error_traceback: TracebackType | None
) -> None:
    """Print and log the traceback. On the main thread, also show it in a message box."""
    details = "".join(traceback.format_exception(error_type, error, error_traceback))
    if sys.stderr:
        print(details, file=sys.stderr)
    log_hint = (
        f"The details are in {get_log_path()}."
        if _append_to_log(details)
        else "The log file cannot be written."
    )
    # An exception in a paint event recurs on every repaint, so only one dialog is shown at a time.
    if QApplication.instance() and QThread.isMainThread() and not _is_dialog_open():
        text = f"Something went wrong inside AssocLab, and that step was not finished.\n\n{log_hint}"
        show_error(_find_dialog_parent(), text, details).setObjectName(_DIALOG_NAME)


def _find_dialog_parent() -> QWidget | None:
    """Return the active window, or the main window if another application is active.

    A message box without a parent is freed before it appears.
    """
    windows = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow))
    return QApplication.activeWindow() or next((window for window in windows if window.isVisible()), None)


def _is_dialog_open() -> bool:
    boxes = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMessageBox))
    return any(box.objectName() == _DIALOG_NAME and box.isVisible() for box in boxes)


def _append_to_log(details: str) -> bool:
    """Append `details` to the log file, rotating the file if it is too large. Return False on an OSError."""
    path = get_log_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}\n")
    except OSError:
        return False
    return True
