import threading
import time
from dataclasses import dataclass

from helpers.gui_driver import TIMEOUT_SECONDS
from PySide6.QtCore import QTimer

from assoclab.core.errors import DataError
from assoclab.core.progress import Progress, ProgressEvent
from assoclab.gui.jobs.manager import get_job_manager
from assoclab.gui.jobs.runner import JobRunner


@dataclass(frozen=True)
class NumberedEvent(ProgressEvent):
    number: int


def send_events(progress: Progress, count):
    for number in range(count):
        progress.send_event(NumberedEvent(number))


def run_until_cancelled(progress: Progress):
    while True:
        progress.report_status("Waiting")
        threading.Event().wait(0.002)


def test_job_runs_on_worker_thread_and_events_arrive_in_order(driver):
    received_events = []

    def run_job(progress: Progress):
        send_events(progress, 2)
        return threading.get_ident()

    runner = JobRunner()
    runner.start_job(
        run_job,
        lambda thread_id: received_events.append(thread_id != threading.get_ident()),
        on_event=received_events.append,
    )
    driver.wait_until_idle()
    assert received_events == [NumberedEvent(0), NumberedEvent(1), True]
    assert not runner.is_busy


def test_all_queued_events_arrive_before_the_result(driver):
    received_events = []
    runner = JobRunner()
    runner.start_job(
        lambda progress: send_events(progress, 10_000),
        lambda _: received_events.append("done"),
        on_event=received_events.append,
    )
    driver.wait_until_idle()
    assert received_events == [*map(NumberedEvent, range(10_000)), "done"]


def test_event_queue_throttles_worker_when_main_thread_is_blocked(driver):
    may_start, has_finished, post_times = threading.Event(), threading.Event(), []

    def run_job(progress: Progress):
        assert may_start.wait(TIMEOUT_SECONDS)
        for _ in range(20):
            post_times.append(time.perf_counter())
            progress.report_status("Working")
        has_finished.set()

    runner = JobRunner()
    runner.start_job(run_job, print)
    # No event is processed until the last line, so the queue is overdue when the worker starts to post.
    time.sleep(0.05)
    may_start.set()
    assert has_finished.wait(TIMEOUT_SECONDS)
    assert len(post_times) == 20
    posts_per_second = len(post_times) / (post_times[-1] - post_times[0])
    assert posts_per_second <= 1000
    driver.wait_until_idle()


def test_user_facing_error_reaches_the_failure_callback(driver):
    def run_job(progress: Progress):
        raise DataError("Bad file.")

    received_events = []
    runner = JobRunner()
    runner.start_job(
        run_job, received_events.append, on_error=lambda error: received_events.append(str(error))
    )
    driver.wait_until_idle()
    assert received_events == ["Bad file."]


def test_stopped_job_calls_the_cancellation_callback(driver):
    received_events = []
    runner = JobRunner()
    runner.start_job(
        run_until_cancelled, received_events.append, on_cancelled=lambda: received_events.append("cancelled")
    )
    runner.cancel_job()
    driver.wait_until_idle()
    assert received_events == ["cancelled"]


def test_replaced_job_calls_no_callback(driver):
    received_events = []
    runner = JobRunner()
    runner.start_job(lambda progress: "old", received_events.append)
    runner.start_job(lambda progress: "new", received_events.append)
    driver.wait_until_idle()
    assert received_events == ["new"]


def test_shutdown_cancels_and_joins_running_jobs():
    has_started, has_exited = threading.Event(), threading.Event()

    def run_job(progress: Progress):
        has_started.set()
        try:
            run_until_cancelled(progress)
        finally:
            has_exited.set()

    runner = JobRunner()
    runner.start_job(run_job, print)
    assert has_started.wait(TIMEOUT_SECONDS)
    get_job_manager().shut_down()
    assert has_exited.is_set()
    assert get_job_manager().is_idle
    assert not runner.is_busy


def test_slow_event_handler_does_not_block_the_event_loop(driver):
    received_events = []

    def handle_event(event):
        threading.Event().wait(0.01)
        received_events.append(event)
        if event.number == 0:
            QTimer.singleShot(0, lambda: received_events.append("timer"))

    runner = JobRunner()
    runner.start_job(lambda progress: send_events(progress, 10), lambda _: None, on_event=handle_event)
    driver.wait_until_idle()
    assert received_events.index("timer") < received_events.index(NumberedEvent(9))
