"""The filters compared with WEKA's, and the latency of the Preprocess tab on large data."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
lazy from PySide6.QtWidgets import QApplication

from assoclab.core import apply_filter, load, save
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.filters import Filter
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import (
    DATA_DIRECTORY,
    WEKA_LAUNCHER,
    format_seconds,
    format_speedup,
    format_table,
    measure_best_time,
    run_in_new_process,
)
lazy from assoclab.gui.jobs.manager import get_job_manager
lazy from assoclab.gui.preprocess.editor.dialog import EditDialog
lazy from tests.helpers.gui_driver import find_visible_widget, launch_application

ROW_COUNT = 1_000_000
FILTERS = (
    "Remove -R 1,5-7",
    "Discretize",
    "Discretize -F",
    "supervised.attribute.Discretize",
    "NumericToNominal",
    "StringToNominal -R 11",
    "NominalToBinary",
    "NumericToBinary",
    "ReplaceMissingValues",
    "Normalize",
    "Standardize",
    "RemoveUseless",
    "RemoveWithValues -L 1",
    "Randomize",
    "Resample",
    "Resample -Z 50 -no-replacement",
    'MultiFilter -F ReplaceMissingValues -F "Discretize -B 3"',
)
ROW_FILTERS = ("RemoveWithValues -S 50", "RemoveWithValues -S 20", "Randomize", "Resample")


def run() -> str:
    mixed_comparison = _compare_filters("mixed", _generate_mixed_table(ROW_COUNT), FILTERS)
    numeric_comparison = _compare_filters("numeric", _generate_numeric_table(ROW_COUNT), ROW_FILTERS)
    return f"{mixed_comparison}\n\n{numeric_comparison}\n\n{_measure_window()}"


def _generate_numeric_table(row_count: int) -> Dataset:
    """Return 20 numeric columns: the worst case for row filters, which copy values where WEKA shares rows."""
    values = np.random.default_rng(4).normal(50, 15, (20, row_count)).round(1)
    columns = (
        Column.from_dense(Attribute(f"x{index}", "numeric"), column_values)
        for index, column_values in enumerate(values)
    )
    return Dataset("numbers", tuple(columns), row_count)


def _generate_mixed_table(row_count: int) -> Dataset:
    """Return 10 class-dependent numeric attributes with 2% missing, 1 string and 9 nominal attributes."""
    rng, nominal = np.random.default_rng(3), generate_nominal_table(row_count, 9)
    classes, numbers = nominal.columns[-1].to_array(), []
    for index in range(10):
        values = (rng.normal(50, 15, row_count) + classes * index).round(index % 3)
        values[rng.random(row_count) < 0.02] = np.nan
        numbers.append(Column.from_dense(Attribute(f"x{index}", "numeric"), values))
    towns = [f"town{number}" for number in range(500)]
    town = Column.from_dense(Attribute("town", "string"), rng.integers(0, len(towns), row_count), towns)
    return replace(nominal, columns=(*numbers, town, *nominal.columns))


def _compare_filters(description: str, data: Dataset, filters: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        save(data, path := Path(directory, "data.arff"))
        schemes = [Filter.from_text(text).format_text() for text in filters]
        command = [WEKA_LAUNCHER, Path(__file__).with_name("FilterTimes.java"), path, *schemes]
        weka_durations = map(
            float, subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.split()
        )
    rows = []
    for text, weka_seconds in zip(filters, weka_durations, strict=True):
        our_seconds, _ = measure_best_time(partial(apply_filter, data, text), repeats=3)
        rows.append(
            (
                f"`{text}`",
                format_seconds(weka_seconds),
                format_seconds(our_seconds),
                format_speedup(weka_seconds, our_seconds),
            )
        )
    return format_table(
        (f"Filter, on {ROW_COUNT:,} × 20 {description}, in memory", "WEKA", "AssocLab", "Faster by"), rows
    )


def _measure_window() -> str:
    (tall, tall_peak), (wide, wide_peak) = (
        run_in_new_process(_measure_preprocess_tab, name) for name in (None, "retail.dat")
    )
    rows = [(action, format_seconds(tall[action]), format_seconds(wide[action])) for action in tall]
    rows.append(("Peak memory", f"{tall_peak:.0f} MB", f"{wide_peak:.0f} MB"))
    return format_table(("In the window, until painted (median)", f"{ROW_COUNT:,} × 20", "retail.dat"), rows)


def _measure_preprocess_tab(file_name: str | None) -> dict[str, float]:
    """Return the seconds of each action on the public file `file_name`, or on the mixed table if None."""
    with launch_application(offscreen=True, poll_interval_ms=1) as driver:
        driver.window.resize(1366, 730)
        tab, workspace = driver.window.preprocess, driver.window.workspace
        driver.open_dataset(
            load(DATA_DIRECTORY / file_name) if file_name else _generate_mixed_table(ROW_COUNT)
        )
        durations = {
            "Select an attribute": _measure_median(
                lambda repeat: tab.attribute_list.set_current_index(2 * repeat + 1)
            ),
            "Remove an attribute": _measure_median(
                lambda _: workspace.apply_filter(Filter.from_text("Remove -R 1"))
            ),
            "Undo": _measure_median(lambda _: workspace.undo()),
            "Open the grid": _measure_median(lambda _: tab.edit_dataset(), repeats=1),
        }
        editor = find_visible_widget(EditDialog)
        model, bar = editor.model, editor.grid.verticalScrollBar()
        return durations | {
            "Scroll the grid": _measure_median(
                lambda repeat: bar.setValue(bar.maximum() * (repeat + 1) // 8)
            ),
            "Change a cell": _measure_median(
                lambda repeat: model.setData(model.index(bar.value(), 0), str(repeat))
            ),
            "Add a row": _measure_median(lambda _: editor.commands["Add row"].trigger()),
            "Sort the grid": _measure_median(lambda _: editor.commands["Sort up"].trigger(), repeats=1),
            "Keep the edits": _measure_median(lambda _: editor.accept(), repeats=1),
        }


def _measure_median(action: Callable[[int], object], repeats: int = 7) -> float:
    """Return the median seconds from `action(repeat_index)` until its jobs have ended and it is painted."""
    durations = []
    for repeat_index in range(repeats):
        start = time.perf_counter()
        action(repeat_index)
        while not get_job_manager().is_idle:
            time.sleep(0.001)
            QApplication.processEvents()
        QApplication.processEvents()
        durations.append(time.perf_counter() - start)
    return float(np.median(durations))
