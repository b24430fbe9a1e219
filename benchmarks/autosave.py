"""The longest stall of the window while it autosaves, saves and opens a million rows and a million rules."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from assoclab.core import save_project
from assoclab.gui.jobs.manager import get_job_manager
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import format_seconds, format_table
from benchmarks.projects import ROW_COUNT, mine_million_rules
from benchmarks.stalls import measure_action
from tests.helpers.gui_driver import launch_application

_AUTOSAVE_COUNT = 3


def run() -> str:
    data, rows = generate_nominal_table(ROW_COUNT), []
    with launch_application(offscreen=True) as driver, tempfile.TemporaryDirectory() as directory:
        save_project(path := Path(directory, "large.assoclab"), data, [mine_million_rules(data)])
        window = driver.window

        def measure_task(title: str, action: Callable[[], object]) -> None:
            timing = measure_action(
                action, lambda: get_job_manager().is_idle and window.autosaver.is_up_to_date
            )
            rows.append((title, *map(format_seconds, timing)))

        # The first result that a window shows imports the chart library.
        driver.open_file(path)
        measure_task("Open the project", partial(window.files.open_path, path))
        (record,) = window.associate.result_list.records
        for number in range(1, _AUTOSAVE_COUNT + 1):
            rename = partial(window.associate.rename_record, record, f"Name {number}", "")
            measure_task(f"Autosave {number}, with its delay", rename)
        measure_task("Save, and delete the autosaved copy", window.projects.save_project)
    return format_table(("Task", "Time", "Longest stall"), rows)
