"""The By hand view: the time to compute each page, compared with the run that it explains."""

import gc
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from assoclab.core import associate, load, warm_up
from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.analysis.simpson import find_reversals
from assoclab.core.api import Result
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import ROWS_PER_PAGE
from assoclab.core.progress import Progress
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.gui.associate.views.shared.document_view import DocumentView
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import DATA_DIRECTORY, format_seconds, format_table, measure_best_time
from benchmarks.stalls import ActionTiming, measure_action
from tests.helpers.gui_driver import launch_application

JOBS = (
    ("mushroom, 24 rows", lambda: load(DATA_DIRECTORY / "mushroom.arff").take_rows(np.arange(24)), "Apriori"),
    ("supermarket", lambda: load(DATA_DIRECTORY / "supermarket.arff"), "Apriori"),
    ("audiology", lambda: load(DATA_DIRECTORY / "audiology.arff"), "Apriori"),
    ("mushroom", lambda: load(DATA_DIRECTORY / "mushroom.arff"), "Apriori -N 10000"),
    ("retail", lambda: load(DATA_DIRECTORY / "retail.dat"), "Apriori -N 100 -M 0.005 -C 0.6"),
    ("100,000 × 20", lambda: generate_nominal_table(100_000), "Apriori -N 100"),
    ("1,000,000 × 20", lambda: generate_nominal_table(1_000_000), "Apriori -N 100"),
)


def run() -> str:
    page_rows, search_rows = [], []
    with launch_application(offscreen=True):
        warm_up.compile_all()
        # Before any run, the application has loaded its fonts and the chart library, and frozen its imports.
        _measure_view(associate(generate_nominal_table(100), "Apriori"))
        gc.freeze()
        for name, load_data, scheme in JOBS:
            mining_seconds, result = measure_best_time(partial(associate, load_data(), scheme), repeats=1)
            page_rows.append((f"{name}, `{scheme}`", format_seconds(mining_seconds), *_measure_view(result)))
            search_rows.append((name, *_measure_searches(result)))
    page_header = "Run", "Mining", "View opens", "Slowest topic", "Its time", "Longest stall"
    search_header = (
        "Run",
        "Largest level",
        "Its first page",
        "Its totals",
        "Simpson, all rules",
    )
    return f"{format_table(page_header, page_rows)}\n\n{format_table(search_header, search_rows)}"


def _measure_view(result: Result) -> tuple[str, ...]:
    """Open every topic for `result`, and return the table cells from "View opens" on."""
    selection = ResultSelectionModel()
    selection.set_result(result)
    view = ByHandView(selection)
    window = QWidget()
    window.resize(1120, 580)
    view.setParent(window)
    view.resize(window.size())
    opening = _measure_until_idle(view.document_view, window.show)
    timings = {
        topic.title: _measure_until_idle(view.document_view, partial(view.topic_list.setCurrentRow, index))
        for index, topic in enumerate(view.topics)
        if topic.supports_model(result.model)
    }
    window.close()
    slowest_title = max(timings, key=timings.__getitem__)
    max_stall = max(timing.max_stall_seconds for timing in (opening, *timings.values()))
    return (
        format_seconds(opening.total_seconds),
        slowest_title,
        format_seconds(timings[slowest_title].total_seconds),
        format_seconds(max_stall),
    )


def _measure_until_idle(worker: DocumentView, action: Callable[[], object]) -> ActionTiming:
    return measure_action(action, lambda: not worker.is_busy)


def _measure_searches(result: Result) -> tuple[str, ...]:
    """Time the largest level and the Simpson check of `result`, and return the cells."""
    model, progress = result.model, Progress()
    assert isinstance(model, CycleModel)
    cycle = model.cycles[-1]
    itemset_count = max(cycle.itemset_counts[1:])
    level = cycle.itemset_counts.index(itemset_count, 1) + 1
    first_page_seconds, _ = measure_best_time(
        lambda: CandidateLevel(model, cycle, level).list_candidates(
            tuple(CandidateStatus), 0, ROWS_PER_PAGE, progress
        )
    )
    counting_seconds, totals = measure_best_time(
        lambda: CandidateLevel(model, cycle, level).count_by_status(progress)
    )
    assert totals[CandidateStatus.LARGE] == itemset_count
    simpson_seconds, _ = measure_best_time(lambda: find_reversals(model.rules, progress))
    durations = (
        first_page_seconds,
        counting_seconds,
        simpson_seconds,
    )
    return f"L({level}): {itemset_count:,}", *map(format_seconds, durations)
