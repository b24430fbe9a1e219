"""Loading ARFF, CSV and basket files, compared with WEKA, at sizes a factor of 10 apart."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from assoclab.core import load, save
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from benchmarks.generated import generate_baskets, generate_nominal_table
from benchmarks.harness import (
    DATA_DIRECTORY,
    WEKA_LAUNCHER,
    format_seconds,
    format_speedup,
    format_table,
    measure_first_and_best_time,
    prepare_installation,
    run_in_new_process,
    run_weka,
)

_ROW_COUNTS = (10_000, 100_000)
_LARGEST_ROW_COUNT = 1_000_000
_WEKA_LOAD_COUNT = 3
# WEKA's launcher prints the loaded data, so all rows but one are removed after the load has been timed.
_KEEP_ONE_ROW = "weka.filters.unsupervised.instance.RemoveRange -R 2-last"
_METHOD_NOTE = (
    "Each program has a new process for each file. The gain compares the best of our loads with the best of "
    "three in one JVM. Our first load also imports the reader. Memory is the whole process's peak. "
    "WEKA cannot open basket files, so it is given the same baskets as sparse ARFF."
)


def run() -> str:
    prepare_installation()
    with tempfile.TemporaryDirectory() as directory:
        rows = [_compare_with_weka(*job) for job in _write_input_files(Path(directory))]
    header = [
        "File",
        "Rows",
        "Size",
        "First load",
        "Later loads",
        "Warm WEKA",
        "Faster by",
        "Our memory",
        "WEKA's memory",
    ]
    return f"{format_table(header, rows)}\n\n{_METHOD_NOTE}"


def _write_input_files(directory: Path) -> Iterator[tuple[str, Path, Path]]:
    """Yield (title, path for AssocLab, path for WEKA). Each file may be overwritten by the next."""
    for description, generate in (
        ("20 nominal", generate_nominal_table),
        ("10 nominal and 10 numeric", _generate_mixed_table),
    ):
        for suffix in ("arff", "csv"):
            # WEKA takes 10 s for each load of a million rows of CSV.
            for row_count in (*_ROW_COUNTS, _LARGEST_ROW_COUNT) if suffix == "arff" else _ROW_COUNTS[-1:]:
                save(generate(row_count), path := directory / f"table.{suffix}")
                yield f"{suffix.upper()}, {description}", path, path
    save(generate_baskets(_ROW_COUNTS[-1]), path := directory / "baskets.csv", layout="basket")
    yield "Baskets, 5,000 items", path, _convert_to_sparse_arff(path, directory)
    for name in ("groceries.csv", "T10I4D100K.dat", "retail.dat"):
        if (DATA_DIRECTORY / name).exists():
            yield name, DATA_DIRECTORY / name, _convert_to_sparse_arff(DATA_DIRECTORY / name, directory)


def _generate_mixed_table(row_count: int) -> Dataset:
    rng, data = np.random.default_rng(3), generate_nominal_table(row_count, 10)
    numbers = (rng.normal(500, 200, row_count).round(index % 4) for index in range(10))
    columns = [
        Column.from_dense(Attribute(f"n{index}", "numeric"), values) for index, values in enumerate(numbers)
    ]
    return data.with_columns([*data.columns, *columns])


def _convert_to_sparse_arff(basket_path: Path, directory: Path) -> Path:
    index_by_item: dict[str, int] = {}
    rows = []
    for line in basket_path.read_text().splitlines():
        items = line.split("," if basket_path.suffix == ".csv" else None)
        item_indices = sorted({index_by_item.setdefault(item, len(index_by_item)) for item in items})
        rows.append("{" + ",".join(f"{item} 1" for item in item_indices) + "}")
    header = [
        "@relation baskets",
        *(f"@attribute i{item} {{0,1}}" for item in index_by_item.values()),
        "@data",
    ]
    (directory / "sparse.arff").write_text("\n".join([*header, *rows, ""]))
    return directory / "sparse.arff"


def _measure_load(path: Path) -> tuple[float, float, int]:
    return measure_first_and_best_time(lambda: len(load(path)))


def _compare_with_weka(title: str, our_path: Path, weka_path: Path) -> list[str]:
    (first_seconds, our_seconds, row_count), memory = run_in_new_process(_measure_load, our_path)
    row = [title, f"{row_count:,}", f"{our_path.stat().st_size / 1e6:.1f} MB"]
    row += map(format_seconds, (first_seconds, our_seconds))
    weka_run = (
        run_weka(weka_path, "", [_KEEP_ONE_ROW], repeats=_WEKA_LOAD_COUNT) if WEKA_LAUNCHER.exists() else None
    )
    if weka_run is None:
        return [*row, "no answer", "", f"{memory:.0f} MB", ""]
    time_cells = [format_seconds(weka_run.load_seconds), format_speedup(weka_run.load_seconds, our_seconds)]
    return [*row, *time_cells, f"{memory:.0f} MB", f"{weka_run.peak_megabytes:,.0f} MB"]
