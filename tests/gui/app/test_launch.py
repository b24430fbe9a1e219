"""Runs the application in a subprocess. A test can prepend a script that wraps `QApplication.exec`."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux signals and dynamic linking")

LAUNCH_SCRIPT = "import sys; from assoclab.gui.app.launcher import main; sys.exit(main([]))"
ACT_WHILE_COMPILING_SCRIPT = """
import os, signal, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from assoclab.core.jit.kernel import child_compiler_idle
original_exec = QApplication.exec
def run_until_compiling(app):
    timer = QTimer(app, interval=10)
    timer.timeout.connect(lambda: child_compiler_idle.is_set() or (timer.stop(), {action}))
    timer.start()
    return original_exec()
QApplication.exec = run_until_compiling
"""


def make_environment(**overrides):
    """Return the environment of this process without its display variables, updated with `overrides`."""
    display_variables = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    inherited = {name: value for name, value in os.environ.items() if name not in display_variables}
    return inherited | {name: str(value) for name, value in overrides.items()}


def get_launch_error(**overrides):
    """Launch with the environment `overrides`, assert that it fails cleanly, and return its stderr."""
    process = subprocess.run(
        [sys.executable, "-c", LAUNCH_SCRIPT],
        env=make_environment(**overrides),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    return process.stderr


def test_missing_display_gives_an_error_message():
    assert get_launch_error().startswith("AssocLab cannot open its window: there is no display.")


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_unloadable_system_library_is_named_with_an_install_command(tmp_path, library):
    (tmp_path / library).touch()
    # The libraries are checked before the display is opened, so the display need not exist.
    message = get_launch_error(LD_LIBRARY_PATH=tmp_path, DISPLAY=tmp_path / "no-display")
    assert ".so" in message.partition("\n")[0]
    assert "sudo apt-get install libegl1" in message


@pytest.mark.parametrize(
    ("action", "expected_status"),
    [("app.closeAllWindows()", 0), ("os.kill(os.getpid(), signal.SIGTERM)", 128 + signal.SIGTERM)],
)
def test_exit_during_compilation_leaves_no_child_process(tmp_path, action, expected_status):
    environment = make_environment(
        QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=tmp_path, ASSOCLAB_CACHE=tmp_path
    )
    command = [sys.executable, "-c", ACT_WHILE_COMPILING_SCRIPT.format(action=action) + LAUNCH_SCRIPT]
    process = subprocess.Popen(command, env=environment, start_new_session=True)
    try:
        assert process.wait(60) == expected_status
    finally:
        process.kill()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_sigint_before_the_event_loop_starts_is_handled(tmp_path):
    script = """
import signal
from PySide6.QtWidgets import QApplication
original_exec = QApplication.exec
QApplication.exec = lambda app: signal.raise_signal(signal.SIGINT) or original_exec()
"""
    environment = make_environment(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=tmp_path)
    process = subprocess.run([sys.executable, "-c", script + LAUNCH_SCRIPT], env=environment, timeout=60)
    assert process.returncode == 128 + signal.SIGINT


def test_exception_on_any_thread_is_logged_and_the_event_loop_continues(tmp_path):
    script = """
import threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget
original_exec = QApplication.exec
class FailingWidget(QWidget):
    def showEvent(self, event):
        1 / 0
def print_messages_and_exit():
    print(*(box.text() for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox)))
    QApplication.exit(0)
def raise_errors(app):
    thread = threading.Thread(target=lambda: [][0])
    thread.start()
    thread.join()
    QTimer.singleShot(0, lambda: FailingWidget().show())
    QTimer.singleShot(0, print_messages_and_exit)
    return original_exec()
QApplication.exec = raise_errors
"""
    environment = make_environment(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=tmp_path)
    stdout = subprocess.check_output(
        [sys.executable, "-c", script + LAUNCH_SCRIPT], env=environment, text=True, timeout=60
    )
    (log_path,) = tmp_path.rglob("errors.log")
    assert str(log_path) in stdout
    assert "IndexError" in log_path.read_text()
    assert "ZeroDivisionError" in log_path.read_text()


def test_close_saves_the_settings_without_joining_an_abandoned_call(tmp_path):
    script = """
import threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from assoclab.core.cancellation import run_cancellable
from assoclab.gui.jobs.runner import JobRunner
original_exec, has_started = QApplication.exec, threading.Event()
def block_forever():
    has_started.set()
    threading.Event().wait()
def close_during_call(app):
    JobRunner(app).start_job(lambda progress: run_cancellable(block_forever, progress), print)
    assert has_started.wait(30)
    QTimer.singleShot(0, app.closeAllWindows)
    return original_exec()
QApplication.exec = close_during_call
"""
    environment = make_environment(QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=tmp_path)
    subprocess.run([sys.executable, "-c", script + LAUNCH_SCRIPT], env=environment, timeout=60, check=True)
    assert "window=" in (tmp_path / "assoclab" / "settings.ini").read_text()


PDF_DEADLOCK_SCRIPT = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from assoclab.core import associate, load
from assoclab.core.lab_record.settings import RecordedRun, RecordSettings
from assoclab.core.lab_record.writer import write_lab_record
from assoclab.gui.app.application import configure_application
from assoclab.gui.printing.backend import PdfBackend
from assoclab.gui.jobs.runner import JobRunner
from assoclab.resources.samples import SAMPLES

configure_application(application := QApplication([]))
result, runner = associate(load(SAMPLES[0].path), "Apriori -I"), JobRunner()

def delete_connected_objects():
    for _ in range(200):
        sender, receiver = QTimer(application), QTimer(application)
        sender.timeout.connect(receiver.stop)
        receiver.deleteLater()
        sender.deleteLater()

def write_records(progress):
    for _ in range(6):
        runs = [RecordedRun(result)]
        write_lab_record(RecordSettings(), runs, Path(sys.argv[1]), progress, PdfBackend())

timer = QTimer(interval=0, timeout=delete_connected_objects)
timer.start()
runner.start_job(write_records, lambda _: application.quit())
application.exec()
"""


def test_saving_a_pdf_while_qt_disconnects_signals_does_not_deadlock(tmp_path):
    command = [sys.executable, "-c", PDF_DEADLOCK_SCRIPT, path := tmp_path / "lab.pdf"]
    subprocess.run(command, env=make_environment(QT_QPA_PLATFORM="offscreen"), check=True, timeout=120)
    assert path.read_bytes().startswith(b"%PDF")
