"""Shows a command's log messages on stderr and, if that is a terminal, one line of progress."""

import io
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO, override

from assoclab.core.progress import LogMessage, ProgressEvent, StatusUpdate

DELAY_SECONDS = 0.5
"""A command that ends sooner shows no progress."""
_REDRAW_INTERVAL_SECONDS = 0.1
_BAR_WIDTH = 20
_DEFAULT_COLUMN_COUNT = 80


class _HookedStream(io.TextIOBase):
    """Forwards text to `stream`, and calls `before_write` first."""

    def __init__(self, stream: TextIO, before_write: Callable[[], None]) -> None:
        self._stream, self._before_write = stream, before_write

    @override
    def write(self, text: str) -> int:
        self._before_write()
        return self._stream.write(text)

    @override
    def flush(self) -> None:
        self._stream.flush()


class StderrWriter:
    """Writes to stderr. If that is closed or full the text is dropped, so as not to fail or reach stdout."""

    def __init__(self) -> None:
        self._next_draw_time = math.inf
        self._drawn_length = 0
        self._lock = threading.RLock()

    @contextmanager
    def show_progress(self) -> Iterator[None]:
        """Draw progress within the block if stderr is a terminal. It is erased before any other output."""
        if not (sys.stderr and sys.stderr.isatty()):
            yield
            return
        self._next_draw_time = time.monotonic() + DELAY_SECONDS
        try:
            with redirect_stdout(_HookedStream(sys.stdout, self._clear_progress)):
                yield
        finally:
            self._next_draw_time = math.inf
            self._clear_progress()

    def print_line(self, text: str) -> None:
        with self._lock:
            self._clear_progress()
            self._write_text(f"{text}\n")

    def handle_event(self, event: ProgressEvent) -> None:
        """Print a LogMessage, or draw a StatusUpdate over the previous one. Any thread may call this."""
        if isinstance(event, LogMessage):
            self.print_line(event.text)
        elif isinstance(event, StatusUpdate) and time.monotonic() >= self._next_draw_time:
            with self._lock:
                self._next_draw_time = time.monotonic() + _REDRAW_INTERVAL_SECONDS
                self._draw_status(event)

    def _clear_progress(self) -> None:
        with self._lock:
            if self._drawn_length:
                self._write_text(f"\r{' ' * self._drawn_length}\r")
                self._drawn_length = 0

    def _draw_status(self, status: StatusUpdate) -> None:
        text = " ".join(status.text.split())
        if status.fraction is not None:
            text = f"[{'#' * int(status.fraction * _BAR_WIDTH):{_BAR_WIDTH}}] {status.fraction:4.0%} {text}"
        column_count = _DEFAULT_COLUMN_COUNT
        with suppress(OSError):
            column_count = os.get_terminal_size(sys.stderr.fileno()).columns or column_count
        # A line that wraps cannot be erased by a carriage return.
        text = text.ljust(self._drawn_length)[: column_count - 1]
        self._write_text(f"\r{text}")
        self._drawn_length = len(text)

    def _write_text(self, text: str) -> None:
        if sys.stderr:
            with suppress(OSError):
                print(text, end="", file=sys.stderr, flush=True)


stderr_writer = StderrWriter()
