"""Lab records, worksheets and practice: how long each takes in the window, and its longest stall."""

import importlib
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from assoclab.core import associate, load
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.printing import write_printout
from assoclab.core.lab_record.settings import RecordedRun, RecordSection, RecordSettings
from assoclab.core.lab_record.writer import write_lab_record
from assoclab.core.practice.exercises import list_exercises
from assoclab.core.practice.generator import WorksheetSettings
from assoclab.core.practice.worksheets import build_worksheets
from assoclab.core.progress import Progress
from assoclab.gui.associate.lab_record.backend import RecordBackend
from assoclab.gui.jobs.runner import JobRunner
from benchmarks.harness import DATA_DIRECTORY, format_seconds, format_table
from benchmarks.stalls import measure_action
from tests.helpers.gui_driver import launch_application

_RUNS = (
    ("contact-lenses.arff", "Apriori"),
    ("supermarket.arff", "Apriori"),
    ("groceries.csv", "AllRules -M 0.1% -C 50%"),
)
_EXERCISE_COUNTS = 5, 60


def run() -> str:
    importlib.import_module("pyqtgraph")  # The program does this at start-up, on another thread.
    rows, backend = [], RecordBackend()
    with launch_application(offscreen=True), tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "out.pdf")
        for file_name, scheme in _RUNS:
            result = associate(load(DATA_DIRECTORY / file_name), scheme)
            assert isinstance(result.model, CycleModel)
            for title, settings in (
                ("default record", RecordSettings()),
                ("record with every section", RecordSettings(sections=tuple(RecordSection))),
            ):
                write = partial(write_lab_record, settings, [RecordedRun(result)], path, backend=backend)
                rows.append((f"{file_name}, {title}", *_measure_job(write)))
            rows.append(
                (f"{file_name}, all practice", *_measure_job(partial(_build_exercises, result.model)))
            )
        for count in _EXERCISE_COUNTS:
            rows.append((f"{count} worksheets", *_measure_job(partial(_write_worksheets, count, path))))
    return format_table(("Task", "Time", "Longest stall"), rows)


def _build_exercises(model: CycleModel, progress: Progress) -> None:
    for entry in list_exercises(model):
        entry.build_exercise(progress)


def _write_worksheets(count: int, path: Path, progress: Progress) -> None:
    write_printout(build_worksheets(WorksheetSettings(count), progress), path, progress, RecordBackend())


def _measure_job(work: Callable[[Progress], object]) -> list[str]:
    runner = JobRunner()
    timing = measure_action(lambda: runner.start_job(work, lambda _: None), lambda: not runner.is_busy)
    return [format_seconds(seconds) for seconds in timing]
