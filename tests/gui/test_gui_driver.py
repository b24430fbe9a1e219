import time

import pytest
from PySide6.QtCore import QTimer

from assoclab.gui.jobs.runner import JobRunner


def test_wait_until_idle_processes_the_events_that_follow_a_job(driver):
    handled_indices = []

    def handle_event(index):
        """Post the next event, as a layout does for its parent. Outlast the driver's poll interval."""
        time.sleep(0.002)
        handled_indices.append(index)
        if index < 9:
            QTimer.singleShot(0, lambda: handle_event(index + 1))

    runner = JobRunner()
    runner.start_job(lambda progress: 0, handle_event)
    driver.wait_until_idle()
    assert handled_indices == list(range(10))


def test_wait_until_raises_after_the_timeout(driver):
    with pytest.raises(TimeoutError):
        driver.wait_until(lambda: False, timeout=0.01)
