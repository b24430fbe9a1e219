"""Interprets the OSErrors whose own text is misleading on Windows."""

import errno
import os
import stat
import sys
from pathlib import Path

# ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
_WINDOWS_LOCK_ERRORS = (32, 33)
_CLOSE_ADVICE = "Close it there, and try again"


def format_os_error(error: OSError, path: Path) -> str:
    """Return why the access to `path` raised `error`, without a final full stop."""
    if getattr(error, "winerror", None) in _WINDOWS_LOCK_ERRORS:
        return f"another program has the file open. {_CLOSE_ADVICE}"
    # Windows reports most sharing violations as a plain denial, which it also gives for a lack of rights.
    if isinstance(error, PermissionError) and _is_windows() and path.is_file():
        return f"access is denied. Another program, such as Excel, may have the file open. {_CLOSE_ADVICE}"
    return error.strerror or str(error)


def is_closed_pipe(error: OSError, descriptor: int) -> bool:
    """Return whether a write to `descriptor` raised `error` because the reader of the pipe has exited."""
    if isinstance(error, BrokenPipeError):
        return True
    return _is_windows() and error.errno == errno.EINVAL and stat.S_ISFIFO(os.fstat(descriptor).st_mode)


def _is_windows() -> bool:
    return sys.platform == "win32"
