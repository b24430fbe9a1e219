"""Configures the QApplication, shows the main window and runs the event loop."""

import gc
import importlib
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from assoclab.core import warm_up
from assoclab.core.cancellation import exit_if_threads_pending
from assoclab.gui import theme
from assoclab.gui.app.exception_handler import install_exception_hooks
from assoclab.gui.app.file_open import FileOpenApplication
from assoclab.gui.app.garbage_collector import start_collection_timer
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.widgets.dialogs import show_error
lazy from assoclab.gui.window.main_window import MainWindow

# One repaint acquires the GIL hundreds of times, and each waits this long while a worker runs Python code.
_SWITCH_INTERVAL_SECONDS = 0.0005


def run_application(path: Path | None) -> int:
    """Show the main window, open `path` if there is one, and return the exit code of the event loop."""
    app = FileOpenApplication(sys.argv[:1])
    configure_application(app)
    install_exception_hooks()
    window = MainWindow()
    app.file_requested.connect(window.files.open_path)
    window.show()
    # Objects created at start-up live until exit. Traversing them in a collection would stall the window.
    gc.freeze()
    app.processEvents()
    _install_signal_handlers(app)
    # The session manager sends this at logout, and may then end the process without a close event.
    app.commitDataRequest.connect(window.autosaver.flush_changes)
    if path:
        window.files.open_path(path)
    pyqtgraph_import = threading.Thread(target=importlib.import_module, args=["pyqtgraph"])
    pyqtgraph_import.start()
    warm_up.start_warm_up()
    try:
        exit_code = app.exec()
    finally:
        window.autosaver.flush_changes()
        get_job_manager().shut_down()
        warm_up.stop_warm_up()
        pyqtgraph_import.join()
    return exit_if_threads_pending(exit_code)


def configure_application(app: QApplication) -> None:
    """Set the name, icon and theme of `app`, and the process-wide state that background jobs need."""
    app.setApplicationName("AssocLab")
    app.setDesktopFileName("assoclab")
    app.setWindowIcon(theme.load_icon("assoclab"))
    theme.follow_system_theme(app)
    get_job_manager().errored.connect(show_error)
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    start_collection_timer(app)


def _install_signal_handlers(app: QApplication) -> None:
    """Make SIGINT, SIGTERM and SIGHUP end the event loop, with 128 + the signal number as the exit code."""

    def on_signal(signal_number: int, _frame: object) -> None:
        # Deferred by a timer, because `app.exit` has no effect before the event loop starts.
        QTimer.singleShot(0, lambda: app.exit(128 + signal_number))

    signal.signal(signal.SIGINT, on_signal)
    signal.signal(signal.SIGTERM, on_signal)
    # Under nohup, SIGHUP is ignored and must stay so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, on_signal)
