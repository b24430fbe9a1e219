import itertools
import threading

import pytest
from PySide6.QtCore import QTimer

from assoclab.core.errors import DataError
from assoclab.gui.jobs.main_thread import run_on_main_thread
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.jobs.runner import JobRunner


def start_job(steps, received_events, **callbacks) -> JobRunner:
    """Start a job that runs the generator `steps` on the main thread, then appends "done"."""
    runner = JobRunner()
    runner.start_job(
        lambda progress: run_on_main_thread(steps, progress),
        lambda _: received_events.append("done"),
        **callbacks,
    )
    return runner


def test_steps_run_on_main_thread_without_blocking_the_event_loop(driver):
    received_events = []

    def generate_steps():
        QTimer.singleShot(0, lambda: received_events.append("timer"))
        for _ in range(4):
            threading.Event().wait(0.01)
            yield
        received_events.append(threading.current_thread())

    runner = start_job(generate_steps(), received_events)
    driver.wait_until_idle()
    assert received_events == ["timer", threading.main_thread(), "done"]
    assert not runner.is_busy


def test_error_in_step_fails_the_job(driver):
    def generate_steps():
        yield
        raise DataError("No paper.")

    received_events = []
    runner = start_job(
        generate_steps(), received_events, on_error=lambda error: received_events.append(str(error))
    )
    driver.wait_until_idle()
    assert received_events == ["No paper."]
    assert not runner.is_busy


@pytest.mark.parametrize(
    "end_job", [JobRunner.cancel_job, JobRunner.discard_job, lambda _: get_job_manager().shut_down()]
)
def test_unfinished_steps_are_closed_on_main_thread(driver, end_job):
    received_events = []

    def generate_steps():
        received_events.append("started")
        try:
            yield from itertools.count()
        finally:
            received_events.append(threading.current_thread())

    runner = start_job(generate_steps(), received_events)
    driver.wait_until(lambda: received_events)
    end_job(runner)
    driver.wait_until_idle()
    assert received_events == ["started", threading.main_thread()]
