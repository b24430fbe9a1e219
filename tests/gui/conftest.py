import gc
import threading
from collections.abc import Iterator

import pytest
from helpers.gui_driver import TIMEOUT_SECONDS, GuiDriver, prepare_for_automation, redirect_settings
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from assoclab.core.cancellation import get_pending_calls
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.window.main_window import MainWindow
from assoclab.gui.workspace import Workspace


@pytest.fixture(scope="session")
def application(qapp) -> Iterator[QApplication]:
    prepare_for_automation(qapp)
    yield qapp
    gc.enable()


@pytest.fixture(autouse=True)
def driver(application, qtbot, tmp_path_factory) -> Iterator[GuiDriver]:
    """The GUI driver. Every test gets its own settings and log file, and fails if it leaks a thread."""
    redirect_settings(tmp_path_factory.mktemp("settings"))
    initial_threads = set(threading.enumerate())
    driver = GuiDriver()
    yield driver
    get_job_manager().cancel_all_jobs()
    try:
        driver.wait_until(lambda: get_job_manager().is_idle, timeout=30)
    finally:
        driver.close()
        for widget in QApplication.topLevelWidgets():
            if widget.isVisible():
                widget.hide()
                widget.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(1)
    # Cancellation abandons an uninterruptible call, such as the loading of a kernel, by design.
    for call in get_pending_calls():
        call.join(TIMEOUT_SECONDS)
    assert not [thread for thread in set(threading.enumerate()) - initial_threads if not thread.daemon]


@pytest.fixture
def window(driver) -> MainWindow:
    """The main window, visible and without data."""
    return driver.window


@pytest.fixture
def workspace() -> Workspace:
    """An empty workspace that belongs to no window."""
    return Workspace()
