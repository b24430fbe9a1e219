"""PredictiveApriori and GeneralizedSequentialPatterns beside WEKA 3.6.14, from data in memory to the report.

The reports are not compared, because WEKA misses rules; see docs/differences.md.
"""

import tempfile
import threading
from pathlib import Path

import numpy as np

from assoclab.core import apply_filter, associate, load, save
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import Cancelled, LimitError
from assoclab.core.progress import Progress
from assoclab.core.warm_up import compile_all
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
_PREDICTIVE = "PredictiveApriori -N 100"
_GSP = "GeneralizedSequentialPatterns"
WEKA_JOBS = [
    ("weather.nominal", _PREDICTIVE),
    ("contact-lenses", _PREDICTIVE),
    ("breast-cancer", _PREDICTIVE),
    ("bank-data", _PREDICTIVE),
    ("nursery", _PREDICTIVE),
    ("splice", _GSP),
    ("2,000 sequences", f"{_GSP} -S 0.02"),
]
# WEKA does not finish these on the public data within TIMEOUT_SECONDS, so it is not run.
OTHER_JOBS = [
    *((name, _PREDICTIVE) for name in ("vote", "soybean", "mushroom", "kr.vs.kp", "splice")),
    *((name, _PREDICTIVE) for name in ("supermarket", "audiology")),
    *((name, _GSP) for name in ("contact-lenses", "nursery", "kr.vs.kp")),
    *((f"{count:,} sequences", f"{_GSP} -S 0.02") for count in (10_000, 100_000)),
]


def run() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        for name, scheme in WEKA_JOBS + OTHER_JOBS:
            path = _prepare_input_file(name, Path(directory))
            (seconds, outcome), memory = run_in_new_process(_measure_assoclab, path, scheme)
            weka_cells = ["not run", ""]
            if (name, scheme) in WEKA_JOBS:
                weka_run = measure_old_weka(path, scheme, TIMEOUT_SECONDS)
                prefix, weka_seconds = ("", weka_run[0]) if weka_run else ("over ", TIMEOUT_SECONDS)
                weka_cells = [
                    prefix + format_seconds(weka_seconds),
                    prefix + format_speedup(weka_seconds, seconds),
                ]
            rows.append([name, f"`{scheme}`", outcome, format_seconds(seconds), *weka_cells, f"{memory:.0f}"])
    header = ["Data", "Scheme", "Outcome", "AssocLab", "WEKA 3.6.14", "Gain", "Peak MB"]
    return f"### PredictiveApriori and sequential patterns\n\n{format_table(header, rows)}"


def generate_sequences(sequence_count: int, seed: int = 3) -> Dataset:
    """Return sequences of about 6 purchases. Half of the products follow from the one before."""
    rng = np.random.default_rng(seed)
    ids = np.arange(sequence_count).repeat(1 + rng.poisson(5, sequence_count))
    products = rng.integers(0, 30, len(ids))
    products[1::2] = (products[:-1:2] + 1) % 30
    codes = {"customer": ids, "product": products, "payment": rng.integers(0, 3, len(ids))}
    columns = (
        Column.from_dense(
            Attribute(name, "nominal", tuple(f"{name[:2]}{code}" for code in range(values.max() + 1))), values
        )
        for name, values in codes.items()
    )
    return Dataset(f"sequences-{sequence_count}", tuple(columns), len(ids))


def _prepare_input_file(name: str, directory: Path) -> Path:
    """Return the public ARFF file `name`, or else a file in `directory` that is generated or converted."""
    if name == "bank-data":
        data = apply_filter(
            apply_filter(load(DATA_DIRECTORY / "bank-data.csv"), "Remove -R 1"), "Discretize -B 3"
        )
    elif name.endswith(" sequences"):
        data = generate_sequences(int(name.split()[0].replace(",", "")))
    else:
        return DATA_DIRECTORY / f"{name}.arff"
    save(data, path := directory / f"{data.relation[:20]}.arff")
    return path


def _measure_assoclab(path: Path, scheme: str) -> tuple[float, str]:
    """Return the seconds to run `scheme` on the data in `path` and format its report, and the outcome."""
    compile_all()
    data, progress = load(path), Progress()

    def run_associator() -> str:
        try:
            result = associate(data, scheme, progress)
        except LimitError:
            return "refused: too many patterns"
        except Cancelled:
            return "stopped, not finished"
        result.report()
        return result.model.outcome

    timer = threading.Timer(TIMEOUT_SECONDS, progress.cancel)
    timer.start()
    try:
        return measure_best_time(run_associator)
    finally:
        timer.cancel()
