import _thread
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from assoclab.core.cancellation import get_pending_calls, run_cancellable
from assoclab.core.errors import Cancelled
from assoclab.core.jit import compiler, intrinsics
from assoclab.core.jit import kernel as jit
from assoclab.core.progress import Progress


def call_on_worker_thread(function, *args):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *args).result(timeout=30)


def test_value_is_returned_and_exception_is_raised():
    assert (
        run_cancellable(lambda: 1, Progress())
        == call_on_worker_thread(run_cancellable, lambda: 1, Progress())
        == 1
    )
    with pytest.raises(ZeroDivisionError):
        call_on_worker_thread(run_cancellable, lambda: 1 / 0, Progress())


def test_keyboard_interrupt_ends_the_wait_but_not_the_call():
    release, handler = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)

    def interrupt_and_block():
        time.sleep(0.05)
        _thread.interrupt_main()
        release.wait(5)

    try:
        with pytest.raises(KeyboardInterrupt):
            run_cancellable(interrupt_and_block, Progress())
        (still_running,) = get_pending_calls()
    finally:
        release.set()
        signal.signal(signal.SIGINT, handler)
    still_running.join()


def test_stop_does_not_wait_for_the_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("ASSOCLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(jit, "KERNELS", [])
    kernel, progress = jit.kernel(intrinsics.atomic_increment), Progress()
    run = kernel.select_implementation(10**9, progress)
    # While this is held, no compilation can end.
    with compiler._lock:
        threading.Timer(0.05, progress.cancel).start()
        with pytest.raises(Cancelled):
            call_on_worker_thread(run, np.zeros(1, np.int64))
    for thread in get_pending_calls():
        thread.join()
    assert kernel.is_loaded
