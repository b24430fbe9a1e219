"""Replaces automatic garbage collection with short collections on the main thread.

Python collects on whichever thread allocates, and Qt crashes if a worker thread frees a widget.
"""

import gc

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog

from assoclab.gui.jobs.manager import get_job_manager

# Importing numba allocates so many objects that collecting them every 500 ms would stall the window.
_COLLECTION_INTERVAL_MS = 100
_FREEZE_THRESHOLD = 25_000


def start_collection_timer(app: QApplication) -> None:
    """Disable automatic collection, and call `collect_garbage` from a timer of `app`."""
    gc.disable()
    timer = QTimer(app, interval=_COLLECTION_INTERVAL_MS)
    timer.timeout.connect(collect_garbage)
    timer.start()


def collect_garbage() -> None:
    """Collect the oldest generation whose count exceeds its threshold, if generation 0 is due."""
    is_due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if not is_due[0]:
        return
    # Imported modules and data with many attributes would slow every full collection, so they are frozen. A
    # frozen object is still freed by reference counting, but not if it is part of a cycle.
    if _can_freeze() and len(gc.get_objects()) > _FREEZE_THRESHOLD:
        gc.collect()
        gc.freeze()
    else:
        gc.collect(2 if is_due[2] else 1 if is_due[1] else 0)


def _can_freeze() -> bool:
    """Return True if no job is running and no dialog is open. Both hold data in reference cycles."""
    dialogs = (widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QDialog))
    return get_job_manager().is_idle and not any(dialog.isVisible() for dialog in dialogs)
