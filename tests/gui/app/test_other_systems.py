"""The parts of start-up that differ on Windows and macOS."""

import subprocess
import sys

import pytest

from assoclab.gui.app.launcher import get_qt_advice
from assoclab.resources.samples import SAMPLES

FILE_OPEN_SCRIPT = """
import sys
from PySide6.QtCore import QSettings, QTimer, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from assoclab.gui.app.launcher import main
from assoclab.gui.window.main_window import MainWindow
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[2])
original_exec = QApplication.exec
def send_event(app):
    window = next(widget for widget in app.topLevelWidgets() if isinstance(widget, MainWindow))
    window.workspace.opened.connect(lambda: (print(window.workspace.path.name, flush=True), app.exit(0)))
    QTimer.singleShot(0, lambda: app.sendEvent(app, QFileOpenEvent(QUrl.fromLocalFile(sys.argv[1]))))
    return original_exec()
QApplication.exec = send_event
sys.exit(main([]))
"""


@pytest.mark.parametrize("platform", ["linux", "win32", "darwin"])
def test_apt_get_is_advised_only_for_a_library_on_linux(platform):
    advice = get_qt_advice(ImportError("cannot load a library"), platform)
    assert ("apt-get" in advice, "pip install" in advice) == (platform == "linux", platform != "linux")
    advice = get_qt_advice(ModuleNotFoundError("PySide6"), platform)
    assert "pip install" in advice and "apt-get" not in advice


def test_bundle_is_not_advised_to_use_pip(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert "Unpack" in get_qt_advice(ImportError("DLL load failed"), "win32")


def test_file_open_event_opens_the_file(tmp_path):
    command = [sys.executable, "-c", FILE_OPEN_SCRIPT, SAMPLES[0].path, tmp_path]
    assert subprocess.check_output(command, text=True, timeout=60).strip() == SAMPLES[0].path.name
