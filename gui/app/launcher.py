"""The `assoclab` command: runs a subcommand, or opens the window. Importing this module loads no Qt."""

import atexit
import ctypes
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

lazy from PySide6.QtCore import QLibraryInfo

from assoclab.core import cli
from assoclab.gui.app.system_libraries import DEBIAN_PACKAGES
lazy from assoclab.gui.app.application import run_application
lazy from assoclab.gui.associate.lab_record.backend import RecordBackend

_NO_DISPLAY_MESSAGE = """AssocLab cannot open its window: there is no display.
Start it from a desktop, or use the command line: assoclab --help"""
_QT_ERROR_MESSAGE = """AssocLab cannot open its window: {reason}
{advice}
The command line still works: assoclab --help"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if cli.is_command(arguments):
        # No command needs BLAS threads. Starting them, or collecting garbage at exit, outlasts a small run.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        atexit.register(gc.freeze)
        return cli.main(arguments, RecordBackend())
    if error_message := _find_startup_error():
        print(error_message, file=sys.stderr)
        return 1
    return run_application(Path(arguments[0]) if arguments else None)


def _find_startup_error() -> str | None:
    """Return a message that says why no window can be opened, or None.

    Qt aborts the process if the display or its platform plugin is unavailable, so both are tested first.
    """
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    needs_x11 = sys.platform == "linux" and platform in ("", "xcb") and not os.environ.get("WAYLAND_DISPLAY")
    if needs_x11 and not os.environ.get("DISPLAY"):
        return _NO_DISPLAY_MESSAGE
    try:
        importlib.import_module("PySide6.QtWidgets")
        if needs_x11:
            plugin_directory = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
            if (plugin := Path(plugin_directory, "platforms", "libqxcb.so")).exists():
                ctypes.CDLL(str(plugin))
            return None if _can_connect_to_x11() else _NO_DISPLAY_MESSAGE
    except (ImportError, OSError) as error:
        return _QT_ERROR_MESSAGE.format(reason=error, advice=get_qt_advice(error, sys.platform))
    return None


def get_qt_advice(error: Exception, platform: str) -> str:
    """Return what to do when loading Qt raised `error` on `platform`, which is a value of `sys.platform`."""
    if getattr(sys, "frozen", False):
        repair_advice = "Unpack the whole AssocLab archive again, and start the program from there."
    else:
        repair_advice = (
            f'To install Qt again:\n  "{sys.executable}" -m pip install --force-reinstall PySide6-Essentials'
        )
    if isinstance(error, ModuleNotFoundError):
        return repair_advice
    match platform:
        case "linux":
            return (
                "On Debian or Ubuntu, this installs the system libraries that it needs:\n"
                f"  sudo apt-get install {' '.join(DEBIAN_PACKAGES.values())}"
            )
        case "win32":
            return f"Qt needs 64-bit Windows 10 or later, and Microsoft's Visual C++ runtime. {repair_advice}"
        case _:
            return f"Qt may need a newer version of this operating system. {repair_advice}"


def _can_connect_to_x11() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open, because an X server resets when its last client disconnects.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
