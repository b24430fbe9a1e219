"""Associator runs compared with WEKA, from data in memory to the report, which must be identical."""

import hashlib
import tempfile
from pathlib import Path

from assoclab.core import associate, load, save
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import (
    DATA_DIRECTORY,
    WEKA_TIMEOUT_SECONDS,
    format_seconds,
    format_speedup,
    format_table,
    measure_first_and_best_time,
    prepare_installation,
    run_in_new_process,
    run_weka,
)

_METHOD_NOTE = (
    "Each job has a new process, whose first call also imports the associator and loads the engine. "
    "WEKA's time is one call in a new JVM. Wherever WEKA finishes, the reports are the same."
)
JOBS = [
    ("supermarket", "Apriori"),
    ("supermarket", "Apriori -N 100000 -M 0.07"),
    ("supermarket", "Apriori -T 1 -C 1.5"),
    ("supermarket", "Apriori -T 2 -C 0.05 -N 100"),
    ("supermarket", "Apriori -T 3 -C 2.5"),
    ("splice", "Apriori"),
    ("mushroom", "Apriori -N 100000"),
    ("mushroom", "Apriori -A -N 1000"),
    ("mushroom", "Apriori -D 0.002 -N 500 -C 1"),
    ("nursery", "Apriori -A -I -M 0.002 -N 100000"),
    ("vote", "Apriori -I -N 200000"),
    ("supermarket", "FPGrowth"),
    ("supermarket", "FPGrowth -S -M 0.05"),
    ("10,000 x 20", "Apriori -N 1000"),
    ("100,000 x 20", "Apriori -N 1000"),
    ("kr.vs.kp", "Apriori -T 1 -C 1.5"),
]


def run() -> str:
    prepare_installation()
    with tempfile.TemporaryDirectory() as directory:
        rows = [
            _compare_with_weka(name, _prepare_input_file(name, Path(directory)), scheme)
            for name, scheme in JOBS
        ]
    header = [
        "Data",
        "Scheme",
        "First call",
        "Later calls",
        "WEKA",
        "Gain, first / later",
        "Peak MB, ours / WEKA",
    ]
    return f"### Runs beside WEKA\n\n{format_table(header, rows)}\n\n{_METHOD_NOTE}"


def _prepare_input_file(name: str, directory: Path) -> Path:
    """Return the public ARFF file `name`, or generate one in `directory` if `name` is "ROWS x ATTRIBUTES"."""
    if " x " not in name:
        return DATA_DIRECTORY / f"{name}.arff"
    row_count, attribute_count = (int(number.replace(",", "")) for number in name.split(" x "))
    save(generate_nominal_table(row_count, attribute_count), path := directory / f"{row_count}.arff")
    return path


def _compare_with_weka(name: str, path: Path, scheme: str) -> list[str]:
    (our_times, digest), memory = run_in_new_process(_measure_assoclab, path, scheme)
    cells = [name, f"`{scheme}`", *map(format_seconds, our_times)]
    weka_run = run_weka(path, f"weka.associations.{scheme}", timeout=WEKA_TIMEOUT_SECONDS)
    weka_seconds = weka_run.mine_seconds if weka_run else WEKA_TIMEOUT_SECONDS
    speedups = " / ".join(format_speedup(weka_seconds, seconds) for seconds in our_times)
    if not weka_run:
        return [*cells, f"none in {weka_seconds:g} s", f"over {speedups}", f"{memory:.0f}"]
    assert _hash_report(weka_run.report) == digest, f"{scheme} on {name} differs from WEKA"
    return [*cells, format_seconds(weka_seconds), speedups, f"{memory:.0f} / {weka_run.peak_megabytes:.0f}"]


def _measure_assoclab(path: Path, scheme: str) -> tuple[list[float], str]:
    """Return the first and the minimum seconds to run `scheme` on `path`, and the hash of the report."""
    data = load(path)
    *durations, report = measure_first_and_best_time(lambda: associate(data, scheme).report())
    return durations, _hash_report(report)


def _hash_report(report: str) -> str:
    # WEKA can misstate the support that it used; see docs/differences.md.
    lines = (line for line in report.splitlines() if not line.startswith("Minimum support:"))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
