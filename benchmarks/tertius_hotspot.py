"""Tertius beside WEKA 3.6.14, both associators on the sample data, and HotSpot's growth with the rows."""

import threading
from pathlib import Path

import numpy as np

from assoclab.core import apply_filter, associate, load
from assoclab.core.associators.report import MODEL_HEADING
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled
from assoclab.core.progress import Progress
from assoclab.core.warm_up import compile_all
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import (
    DATA_DIRECTORY,
    format_seconds,
    format_speedup,
    format_table,
    measure_best_time,
    run_in_new_process,
)
from benchmarks.old_weka import measure_old_weka

TIMEOUT_SECONDS = 30
WEKA_JOBS = [
    ("weather.nominal", ""),
    ("contact-lenses", ""),
    ("vote", ""),
    ("breast-cancer", ""),
    ("vote", "-I 2 -L 3 -K 15"),
    ("soybean", "-L 2"),
    ("nursery", "-L 2"),
    ("mushroom", "-L 2"),
]
# WEKA finishes none of these in TIMEOUT_SECONDS. Each is a data set and a filter to apply first.
LARGE_JOBS = [
    *(
        (name, "")
        for name in ("nursery", "soybean", "mushroom", "audiology", "kr.vs.kp", "supermarket", "splice")
    ),
    ("splice", "Remove -R 1"),
]
HOTSPOT_SCHEMES = ["HotSpot -c 1 -S 0.1", "HotSpot -S 0.1", "HotSpot -sum -S 0.1"]
ROW_COUNTS = (100_000, 1_000_000)
_NUMERIC_ATTRIBUTE_COUNT = 5


def run() -> str:
    return "\n\n".join([compare_with_weka(), measure_large_jobs(), measure_hotspot()])


def compare_with_weka() -> str:
    rows = []
    for name, flags in WEKA_JOBS:
        path = DATA_DIRECTORY / f"{name}.arff"
        measurement, _ = run_in_new_process(_measure_tertius, path, flags, "")
        weka_run = measure_old_weka(path, f"Tertius {flags}", timeout=4 * TIMEOUT_SECONDS)
        assert measurement and weka_run
        (seconds, _, model_text), (weka_seconds, weka_text) = measurement, weka_run
        assert model_text.strip() in weka_text, f"Tertius {flags} on {name} differs from WEKA"
        durations = map(format_seconds, (seconds, weka_seconds))
        rows.append([name, flags or "defaults", *durations, format_speedup(weka_seconds, seconds)])
    table = format_table(["Data", "Options", "AssocLab", "WEKA", "Gain"], rows)
    return f"### Tertius beside WEKA 3.6.14, with the same rules\n\n{table}"


def measure_large_jobs() -> str:
    rows = []
    for name, data_filter in LARGE_JOBS:
        measurement, memory = run_in_new_process(
            _measure_tertius, DATA_DIRECTORY / f"{name}.arff", "", data_filter
        )
        cells = (
            [format_seconds(measurement[0]), measurement[1]]
            if measurement
            else [f"over {TIMEOUT_SECONDS} s", ""]
        )
        rows.append([f"{name}, after `{data_filter}`" if data_filter else name, *cells, f"{memory:.0f}"])
    table = format_table(["Data", "AssocLab", "Result", "Peak MB"], rows)
    return f"### Tertius at the defaults, on larger data\n\n{table}"


def measure_hotspot() -> str:
    rows = []
    for scheme in HOTSPOT_SCHEMES:
        (small, _), (large, memory) = (
            run_in_new_process(_measure_hotspot, count, scheme) for count in ROW_COUNTS
        )
        cells = (f"{format_seconds(seconds)}, {outcome}" for seconds, outcome in (small, large))
        rows.append([f"`{scheme}`", *cells, f"{large[0] / small[0]:.1f}×", f"{memory:.0f}"])
    header = ["Scheme", *(f"{count:,} rows" for count in ROW_COUNTS), "Growth", "Peak MB"]
    sample_seconds = {}
    for path in sorted(DATA_DIRECTORY.glob("*.arff")):
        sample_seconds[path.stem] = _measure_report(load(path), "HotSpot", Progress())[0]
    slowest_name = max(sample_seconds, key=sample_seconds.__getitem__)
    return (
        f"### HotSpot on 15 nominal and {_NUMERIC_ATTRIBUTE_COUNT} numeric attributes\n\n"
        f"{format_table(header, rows)}\n\nAt the defaults, the slowest of the {len(sample_seconds)} public "
        f"ARFF files is {slowest_name}: {format_seconds(sample_seconds[slowest_name])}."
    )


def _measure_report(data: Dataset, scheme: str, progress: Progress) -> tuple[float, str, str]:
    """Return the seconds from `data` to the report of `scheme`, the outcome, and the model's text."""

    def make_report() -> tuple[str, str]:
        result = associate(data, scheme, progress)
        return result.model.outcome, result.report().partition(MODEL_HEADING)[2]

    seconds, texts = measure_best_time(make_report)
    return seconds, *texts


def _measure_tertius(path: Path, flags: str, data_filter: str) -> tuple[float, str, str] | None:
    """Return `_measure_report` for Tertius with `flags`, or None after TIMEOUT_SECONDS."""
    compile_all()
    data, progress = apply_filter(load(path), data_filter) if data_filter else load(path), Progress()
    timer = threading.Timer(TIMEOUT_SECONDS, progress.cancel)
    timer.start()
    try:
        return _measure_report(data, f"Tertius {flags}", progress)
    except Cancelled:
        return None
    finally:
        timer.cancel()


def _measure_hotspot(row_count: int, scheme: str) -> tuple[float, str]:
    """Return the seconds and the outcome of `scheme`. The first attribute is nominal, the last numeric."""
    # Both sizes are samples of one table, so that their trees are alike.
    table = generate_nominal_table(max(ROW_COUNTS), 15).take_rows(np.arange(row_count))
    rng = np.random.default_rng(3)
    values, columns = np.zeros(row_count), list(table.columns)
    for index in range(_NUMERIC_ATTRIBUTE_COUNT):
        values = values / 2 + columns[index].to_array() + rng.gamma(2, size=row_count)
        columns.append(Column.from_dense(Attribute(f"x{index}", "numeric"), values))
    return _measure_report(table.with_columns(columns), scheme, Progress())[:2]
