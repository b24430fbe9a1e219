"""The main window: start-up and a run compared with WEKA, event-loop stalls, Stop latency and memory.

Start-up is timed on a virtual screen, which needs Xvfb and xdotool. Everything else runs offscreen.
"""

import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from assoclab.core import save, warm_up
from assoclab.gui.files.import_dialog import ImportDialog
from assoclab.gui.jobs.manager import get_job_manager
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import (
    DATA_DIRECTORY,
    WEKA_LAUNCHER,
    format_seconds,
    format_speedup,
    format_table,
    read_memory_megabytes,
    run_in_new_process,
    run_weka,
)
from benchmarks.stalls import ActionTiming, measure_action
from tests.helpers.gui_data import CONTACT_LENSES
from tests.helpers.gui_driver import GuiDriver, get_active_dialog, launch_application

_SUPERMARKET = DATA_DIRECTORY / "supermarket.arff"
_ENDLESS_SCHEME = "Apriori -T 1 -C 1000 -M 0.0001"
_ACTION_TIMEOUT_SECONDS = 120
_STARTUP_TIMEOUT_SECONDS = 60


def run() -> str:
    with tempfile.TemporaryDirectory() as directory:
        save(generate_nominal_table(1_000_000), large_path := Path(directory, "million-rows.arff"))
        (mining_seconds, tables), _ = run_in_new_process(_measure_window, large_path)
        startup_seconds = _measure_startups(Path(directory))
    weka_run = run_weka(_SUPERMARKET, "weka.associations.Apriori")
    assert weka_run
    comparisons = {
        "From the command to a window on the screen": startup_seconds,
        "supermarket.arff at the defaults: WEKA's mining, our click to result": (
            weka_run.mine_seconds,
            mining_seconds,
        ),
    }
    rows = [(name, *map(format_seconds, pair), format_speedup(*pair)) for name, pair in comparisons.items()]
    return f"{format_table(('Beside WEKA', 'WEKA', 'AssocLab', 'Faster'), rows)}\n\n{tables}"


def _measure_window(large_path: Path) -> tuple[float, str]:
    """Return the seconds from Start to the report on supermarket.arff, and the latency and memory tables."""
    with launch_application(offscreen=True, poll_interval_ms=1) as driver:
        warm_up.compile_all()
        driver.window.resize(1366, 768)
        # Load whatever the first run imports, and freeze it as the application does.
        _measure_open(driver, CONTACT_LENSES)
        _measure_run(driver, "Apriori")
        gc.freeze()

        _measure_open(driver, _SUPERMARKET)
        mining_seconds = min(_measure_run(driver, "Apriori").total_seconds for _ in range(5))
        memory_table = _measure_memory(driver)
        return mining_seconds, f"{_measure_latencies(driver, large_path)}\n\n{memory_table}"


def _measure_latencies(driver: GuiDriver, large_path: Path) -> str:
    """Return two tables: the timing of each open and run, and the latency of Stop."""
    schemes_by_path = {
        CONTACT_LENSES: ["Apriori -I", "Apriori -V -I -D 0.001"],
        _SUPERMARKET: ["Apriori", "FPGrowth", "Apriori -N 100000 -M 0.07 -I"],
        DATA_DIRECTORY / "mushroom.arff": ["Apriori -N 1000000", "Apriori -I -M 0.07 -D 0.93"],
        DATA_DIRECTORY / "audiology.arff": ["Apriori"],
        DATA_DIRECTORY / "retail.dat": ["Apriori -N 5000 -C 0.5 -M 0.002"],
        large_path: ["Apriori"],
    }
    action_rows, stop_rows = [], []
    for path, schemes in schemes_by_path.items():
        action_rows.append((f"Open {path.name}", *map(format_seconds, _measure_open(driver, path))))
        for scheme in schemes:
            action_rows.append((f"`{scheme}`", *map(format_seconds, _measure_run(driver, scheme))))
        if path.stem in ("supermarket", "audiology", large_path.stem):
            _measure_run(driver, _ENDLESS_SCHEME, timeout=1.5)
            stop_rows.append(
                (f"1.5 s into an endless run on {path.name}", format_seconds(_measure_stop(driver)))
            )
        _delete_results(driver)
    _measure_open(driver, large_path, timeout=0.15)
    stop_rows.append((f"0.15 s into opening {large_path.name}", format_seconds(_measure_stop(driver))))
    action_table = format_table(("In the window", "Click to result", "Longest stall"), action_rows)
    return f"{action_table}\n\n{format_table(('Stop', 'Click to stopped'), stop_rows)}"


def _measure_memory(driver: GuiDriver) -> str:
    """Return a table of the resident memory after 1, 100 and 200 runs have been viewed and deleted."""
    views, sizes = driver.window.associate.views, []
    for run_count in (1, 99, 100):
        for _ in range(run_count):
            _measure_run(driver, "Apriori -N 1000")
            for index in reversed(range(views.count())):
                _measure_until_idle(driver, partial(views.setCurrentIndex, index))
        _delete_results(driver)
        _measure_until_idle(driver, gc.collect)
        sizes.append(f"{read_memory_megabytes('VmRSS'):.0f} MB")
    row = ("`Apriori -N 1000` on supermarket.arff, with every view visited", *sizes)
    return format_table(("Memory once the runs are deleted", "1 run", "100 runs", "200 runs"), [row])


def _measure_until_idle(
    driver: GuiDriver, action: Callable[[], object], timeout: float = _ACTION_TIMEOUT_SECONDS
) -> ActionTiming:
    """Run `action` from the event loop, and time it until no job runs and the report is fully displayed."""
    pane = driver.window.associate.views.output.pane
    return measure_action(
        lambda: QTimer.singleShot(0, action),
        lambda: get_job_manager().is_idle and not pane.is_inserting,
        timeout,
    )


def _measure_open(driver: GuiDriver, path: Path, timeout: float = _ACTION_TIMEOUT_SECONDS) -> ActionTiming:
    """Time the opening of `path`. If it needs the import dialog, time from accepting that dialog."""
    timing = _measure_until_idle(driver, lambda: driver.window.files.open_path(path), timeout)
    dialog = get_active_dialog()
    return _measure_until_idle(driver, dialog.accept, timeout) if isinstance(dialog, ImportDialog) else timing


def _measure_run(driver: GuiDriver, scheme: str, timeout: float = _ACTION_TIMEOUT_SECONDS) -> ActionTiming:
    _measure_until_idle(driver, lambda: driver.set_associator(scheme))
    return _measure_until_idle(driver, driver.window.associate.start_button.click, timeout)


def _measure_stop(driver: GuiDriver) -> float:
    assert not get_job_manager().is_idle, "the job finished before it could be stopped"
    return _measure_until_idle(driver, get_job_manager().cancel_all_jobs).total_seconds


def _delete_results(driver: GuiDriver) -> None:
    tab = driver.window.associate
    _measure_until_idle(driver, lambda: tab.delete_records(list(tab.result_list.records)))


def _measure_startups(settings_directory: Path) -> tuple[float, float]:
    """Return WEKA's and AssocLab's start-up seconds, each the best of three."""
    command_by_title = {
        "Weka Explorer": [str(WEKA_LAUNCHER), "weka.gui.explorer.Explorer"],
        "AssocLab": [str(Path(sys.executable).with_name("assoclab"))],
    }
    with _start_virtual_screen() as display:
        environment = os.environ | {
            "DISPLAY": display,
            "QT_QPA_PLATFORM": "xcb",
            "XDG_CONFIG_HOME": str(settings_directory),
        }
        rounds = [
            [_measure_startup(command, title, environment) for title, command in command_by_title.items()]
            for _ in range(3)
        ]
    weka_seconds, our_seconds = map(min, zip(*rounds, strict=True))
    return weka_seconds, our_seconds


@contextmanager
def _start_virtual_screen() -> Iterator[str]:
    """Run Xvfb, and yield the value of DISPLAY that selects it."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _measure_startup(command: list[str], title: str, environment: dict[str, str]) -> float:
    """Return the seconds from launching `command` until a window named `title` is visible."""
    start = time.perf_counter()
    search_command = ["xdotool", "search", "--onlyvisible", "--name", f"^{title}$"]
    options = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **options) as process:
        try:
            while subprocess.run(search_command, check=False, **options).returncode:
                if process.poll() is not None or time.perf_counter() - start > _STARTUP_TIMEOUT_SECONDS:
                    raise RuntimeError(f"command={command} did not open a window named {title!r}")
                time.sleep(0.02)
            return time.perf_counter() - start
        finally:
            process.terminate()
