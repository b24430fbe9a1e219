"""Runs on dense data as whole commands, beside the time that pyfim takes to count audiology's first cycle."""

import os
import subprocess
import sys
import time

from assoclab.core import load
from assoclab.core.warm_up import compile_all
from benchmarks.counting import measure_pyfim, to_baskets
from benchmarks.harness import DATA_DIRECTORY, format_seconds, format_speedup, format_table

_FIRST_CYCLE_MIN_COUNT = 215
JOBS = [
    *(
        ("apriori", "audiology", flags.split())
        for flags in ("", "-T 1", "-T 2", "-T 3", "-U 0.5", "-A -N 1000")
    ),
    ("fpgrowth", "audiology", ["--filter", "NominalToBinary -N -A"]),
    ("apriori", "kr.vs.kp", ["-T", "1", "-C", "5"]),
]


def run() -> str:
    compile_all()
    baskets, rows = to_baskets(load(DATA_DIRECTORY / "audiology.arff")), []
    reference_seconds, _ = measure_pyfim(baskets, _FIRST_CYCLE_MIN_COUNT, "all")
    for command, name, flags in JOBS:
        seconds, megabytes = measure_command([command, str(DATA_DIRECTORY / f"{name}.arff"), *flags])
        job = " ".join([command, name, *flags])
        rows.append(
            [job, format_seconds(seconds), format_speedup(reference_seconds, seconds), f"{megabytes} MB"]
        )
    table = format_table(["Command", "Time", "Against pyfim's count", "Memory"], rows)
    return f"pyfim counts audiology's first cycle in {format_seconds(reference_seconds)}.\n\n{table}"


def measure_command(arguments: list[str]) -> tuple[float, int]:
    """Return the seconds and the peak megabytes of `assoclab` with `arguments`, in a new process."""
    start_time = time.perf_counter()
    command = [sys.executable, "-m", "assoclab.core.cli", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_time, usage.ru_maxrss >> 10
