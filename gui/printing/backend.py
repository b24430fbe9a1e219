"""The PrintBackend that writes PDFs, in the window and in a command. Importing this module loads no Qt."""

import io
import os
import sys
import threading
from typing import override

lazy from PySide6.QtWidgets import QApplication

from assoclab.core.explain.printing import PrintBackend
from assoclab.core.progress import Progress
lazy from assoclab.core.explain.printout import Printout
lazy from assoclab.gui import theme
lazy from assoclab.gui.jobs.main_thread import TaskSteps, run_on_main_thread
lazy from assoclab.gui.printing.pdf import write_pdf


class PdfBackend(PrintBackend):
    """Call its methods in a job of the window, or on the main thread of a process that has no window."""

    @override
    def render_pdf(self, printout: Printout, progress: Progress) -> bytes:
        content = io.BytesIO()
        run_qt_steps(write_pdf(printout, content), progress)
        return content.getvalue()


def run_qt_steps(steps: TaskSteps, progress: Progress) -> None:
    """Run `steps` on the main thread. If there is no QApplication, start one that needs no display."""
    if threading.current_thread() is not threading.main_thread():
        run_on_main_thread(steps, progress)
        return
    if not QApplication.instance():
        if sys.platform == "win32":
            # The offscreen platform does not find the fonts of Windows by itself.
            os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
        QApplication(["assoclab", "-platform", "offscreen"])
        theme.apply_theme(dark=False)
    for _ in steps:
        progress.raise_if_cancelled()
