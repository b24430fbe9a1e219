"""Measures the duration of a GUI action, and the longest time for which it blocks the event loop."""

import math
import time
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, Qt, QTimer


class ActionTiming(NamedTuple):
    total_seconds: float
    max_stall_seconds: float
    """The longest interval between two ticks of a 2 ms timer."""


def measure_action(
    action: Callable[[], object],
    is_finished: Callable[[], bool],
    timeout: float = math.inf,
    finalize: Callable[[], object] = lambda: None,
) -> ActionTiming:
    """Call `action`, and run the event loop until `is_finished()` or for `timeout` seconds.

    `finalize` is called last, and is timed as one more interval.
    """
    loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timestamps = [time.perf_counter()]

    def record_timestamp() -> None:
        timestamps.append(time.perf_counter())
        if is_finished() or timestamps[-1] - timestamps[0] > timeout:
            loop.quit()

    timer.timeout.connect(record_timestamp)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    finalize()
    timestamps.append(time.perf_counter())
    return ActionTiming(
        timestamps[-1] - timestamps[0], max(end - start for start, end in pairwise(timestamps))
    )
