"""The object through which a job reports its progress and learns that it is cancelled."""

from collections.abc import Callable
from dataclasses import dataclass
lazy import logging

from assoclab.core.errors import Cancelled


class ProgressEvent:
    """The base class of everything that a job sends to its listener. A job may define its own subclasses."""

    __slots__ = ()


@dataclass(frozen=True)
class StatusUpdate(ProgressEvent):
    """What a job is doing now. Each update replaces the previous one."""

    text: str
    fraction: float | None = None
    """The completed part of the work, from 0 to 1, if it is known."""


@dataclass(frozen=True)
class LogMessage(ProgressEvent):
    text: str
    is_routine: bool = False
    """True if the message only confirms what the user expects. Otherwise it is a warning."""


class Progress:
    """`cancel` may be called from any thread. `listener` is called on the job's threads."""

    def __init__(self, listener: Callable[[ProgressEvent], None] | None = None) -> None:
        self._listener = listener
        self.cancelled = False

    @property
    def has_listener(self) -> bool:
        """False if events are discarded, so that a job need not build costly ones."""
        return self._listener is not None

    def cancel(self) -> None:
        self.cancelled = True

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def send_event(self, event: ProgressEvent) -> None:
        if self._listener:
            self._listener(event)

    def report_status(self, text: str, fraction: float | None = None) -> None:
        """Send a StatusUpdate, or raise Cancelled if the job is cancelled."""
        self.raise_if_cancelled()
        self.send_event(StatusUpdate(text, fraction))

    def log_message(self, text: str, is_routine: bool = False) -> None:
        self.send_event(LogMessage(text, is_routine))


def forward_to_logger(event: ProgressEvent) -> None:
    """Pass a LogMessage to the `assoclab` logger. This is the default listener of the public functions."""
    if isinstance(event, LogMessage):
        logging.getLogger("assoclab").log(logging.INFO if event.is_routine else logging.WARNING, event.text)
