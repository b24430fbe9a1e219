"""Lets Stop or Ctrl-C end a long loop, or the wait for a call that cannot itself be interrupted.

A long NumPy sort checks for neither, and the compiler can swallow a KeyboardInterrupt.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import override

from assoclab.core.progress import Progress

_ITEMS_PER_CHECK = 1000


class BackgroundCall[T](threading.Thread):
    """A thread that starts at once and calls `function`.

    After a cancellation `function` still runs to its end and its result is discarded, so it must not
    modify shared state.
    """

    def __init__(self, function: Callable[[], T]) -> None:
        super().__init__(name="assoclab-background-call", daemon=False)
        self.error: BaseException | None = None
        self._function, self._finished = function, threading.Event()
        self.start()

    @override
    def run(self) -> None:
        try:
            self._value = self._function()
        except BaseException as error:
            self.error = error
        self._finished.set()

    def wait_until_finished(self, progress: Progress) -> None:
        """Block until the call has finished. Raise Cancelled as soon as `progress` is cancelled."""
        # Not `join` alone: after a KeyboardInterrupt it can mark a running thread as finished.
        while not self._finished.wait(0.02):
            progress.raise_if_cancelled()
        self.join()

    def get_result(self, progress: Progress) -> T:
        """Wait for the call, then return its value or raise its exception."""
        self.wait_until_finished(progress)
        if self.error:
            raise self.error
        return self._value


def run_cancellable[T](function: Callable[[], T], progress: Progress) -> T:
    """Return `function()`, computed on another thread so that cancelling `progress` ends the wait."""
    progress.raise_if_cancelled()
    return BackgroundCall(function).get_result(progress)


def iter_cancellable[T](items: Iterable[T], progress: Progress) -> Iterator[T]:
    """Yield `items`, and raise Cancelled between batches if `progress` is cancelled."""
    remaining = iter(items)
    while batch := list(islice(remaining, _ITEMS_PER_CHECK)):
        progress.raise_if_cancelled()
        yield from batch


def get_pending_calls() -> list[threading.Thread]:
    """Return the background calls that are still running."""
    return [thread for thread in threading.enumerate() if isinstance(thread, BackgroundCall)]


def exit_if_threads_pending(status: int) -> int:
    """Exit at once with `status` if a cancelled background call is still running; otherwise return `status`.

    For the end of the program, where Python would join those threads.
    """
    if get_pending_calls():
        os._exit(status)
    return status
