"""Measures time and memory, runs WEKA and formats tables. Memory is read from /proc, so Linux is required."""

import compileall
import hashlib
import multiprocessing
import os
import platform
import re
import shelve
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

REFERENCE_DIRECTORY = Path(
    os.environ.get("ASSOCLAB_REFERENCE", Path(__file__).resolve().parents[2] / "shared")
)
"""Contains the public datasets in data/, and WEKA's launcher as tools/weka."""
DATA_DIRECTORY = REFERENCE_DIRECTORY / "data"
WEKA_LAUNCHER = REFERENCE_DIRECTORY / "tools" / "weka"
WEKA_TIMEOUT_SECONDS = float(os.environ.get("ASSOCLAB_WEKA_TIMEOUT", "8"))
"""How long WEKA may mine. With more, further lower bounds on our gain become measured ratios."""
ASSOCLAB_EXECUTABLE = Path(sys.executable).with_name("assoclab")
# Added to a timeout, so that starting Java and loading the data do not count towards it.
_WEKA_START_SECONDS = 1.5


@cache
def prepare_installation() -> None:
    """Fill the disk caches as installing does: Python's bytecode, and the engine by `assoclab prepare`."""
    for package in ("core", "gui"):
        compileall.compile_dir(Path(__file__).resolve().parents[1] / package, quiet=1)
    subprocess.run([ASSOCLAB_EXECUTABLE, "prepare"], stdout=subprocess.DEVNULL, check=True)


def measure_first_and_best_time[T](function: Callable[[], T]) -> tuple[float, float, T]:
    """Return the seconds of the first call of `function`, the minimum of all calls, and the last result."""
    first_seconds = measure_best_time(function, repeats=1)[0]
    later_seconds, result = measure_best_time(function, timeout=1)
    return first_seconds, min(first_seconds, later_seconds), result


def measure_best_time[T](function: Callable[[], T], repeats: int = 5, timeout: float = 3) -> tuple[float, T]:
    """Return the minimum seconds of up to `repeats` calls of `function`, and the last call's result.

    No further call starts once the calls have taken `timeout` seconds in total.
    """
    durations: list[float] = []
    while len(durations) < repeats and sum(durations) < timeout:
        # Free the previous result first, so that it adds to neither the time nor the peak memory.
        result = None
        start = time.perf_counter()
        result = function()
        durations.append(time.perf_counter() - start)
    return min(durations), result


def read_memory_megabytes(field: str, process_id: int | str = "self") -> float:
    """Return `field` of the process status in MB: "VmHWM" is the peak resident size, "VmRSS" the current."""
    match = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text())
    return int(match[1]) / 1024 if match else 0


def run_in_new_process[T](function: Callable[..., T], *args: Any) -> tuple[T, float]:
    """Return the result of the module-level `function(*args)`, and the new process's peak memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call_and_read_peak_memory, function, args).result()


def _call_and_read_peak_memory[T](function: Callable[..., T], args: Sequence[Any]) -> tuple[T, float]:
    return function(*args), read_memory_megabytes("VmHWM")


@dataclass(frozen=True)
class WekaRun:
    load_seconds: float
    mine_seconds: float
    report: str
    peak_megabytes: float


def run_weka(
    path: Path, scheme: str, filters: Sequence[str] = (), timeout: float = 60, repeats: int = 1
) -> WekaRun | None:
    """Load `path`, apply `filters` and run `scheme` `repeats` times in a new JVM. Its start is not timed.

    Return the minimum times, or None if WEKA runs out of memory or has not finished after `timeout` seconds.
    """
    job = (";;".join(filters), scheme, timeout, repeats)
    return measure_weka_or_reuse(partial(_run_oracle, path, *job), path, job)


def measure_weka_or_reuse[T](measure: Callable[[], T], path: Path, job: object) -> T:
    """Return `measure()`, a measurement of WEKA's `job` on the file `path`.

    If ASSOCLAB_WEKA_TIMES names a file, measurements are stored there and reused. The ratios then no longer
    come from one run, so it is for development only.
    """
    if not (cache_path := os.environ.get("ASSOCLAB_WEKA_TIMES")):
        return measure()
    key = repr((describe_machine(), hashlib.sha256(path.read_bytes()).hexdigest(), job))
    with shelve.open(cache_path) as measurements:
        if key not in measurements:
            measurements[key] = measure()
        return measurements[key]


def _run_oracle(path: Path, filters: str, scheme: str, timeout: float, repeats: int) -> WekaRun | None:
    with tempfile.TemporaryDirectory() as directory:
        report_path, stdout_path = Path(directory, "report"), Path(directory, "stdout")
        with stdout_path.open("w") as stdout:
            java = subprocess.Popen(
                [WEKA_LAUNCHER, "Oracle"], stdin=subprocess.PIPE, stdout=stdout, text=True
            )
        try:
            for _ in range(repeats):
                print(path, filters, scheme, report_path, sep="\t", file=java.stdin, flush=True)
            deadline = time.monotonic() + _WEKA_START_SECONDS + timeout
            while stdout_path.read_text().count("\n") < repeats and java.poll() is None:
                if time.monotonic() > deadline:
                    return None
                time.sleep(0.05)
            results = [line.split("\t") for line in stdout_path.read_text().splitlines()[-repeats:]]
            for status, message, *_ in results:
                if status != "ok":
                    if "OutOfMemory" in message:
                        return None
                    raise RuntimeError(f"WEKA failed on {path}: {message}")
            load_seconds, mine_seconds = (min(float(fields[index]) for fields in results) for index in (1, 2))
            peak_megabytes = read_memory_megabytes("VmHWM", java.pid)
            return WekaRun(load_seconds, mine_seconds, report_path.read_text(), peak_megabytes)
        finally:
            java.send_signal(signal.SIGKILL)
            java.communicate()


def format_seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def format_speedup(baseline_seconds: float, our_seconds: float) -> str:
    speedup = baseline_seconds / our_seconds
    return f"{speedup:,.0f}×" if speedup >= 20 else f"{speedup:.1f}×"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return `header` and `rows` as a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def describe_machine() -> str:
    match = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = match[1] if match else platform.machine()
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, Linux, Python {platform.python_version()}"
