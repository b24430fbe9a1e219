"""The Rules, Itemsets and Plots views and the exports, on 100,000 and 1,000,000 rules."""

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from assoclab.core import associate
from assoclab.core.analysis.filtering import RangeCondition
from assoclab.core.api import Result
from assoclab.core.exports import export_patterns
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.itemsets.view import ItemsetsView
from assoclab.gui.associate.views.plots.matrix import GroupKey
from assoclab.gui.associate.views.plots.view import PlotsView
from assoclab.gui.associate.views.rules.conditions import ItemConditionRow, RangeConditionRow
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.jobs.manager import get_job_manager
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import format_seconds, format_table, measure_best_time, run_in_new_process
from benchmarks.stalls import ActionTiming, measure_action
from tests.helpers.gui_data import VIEW_SIZE
from tests.helpers.gui_driver import launch_application

_RULE_COUNTS = 100_000, 1_000_000
_MAX_EXCEL_RULES = 100_000

type Steps = Iterator[tuple[str, Callable[[], object]]]
"""The title and the action of each table row. Each action starts from the state that the last one left."""


def run() -> str:
    measurements = [run_in_new_process(_measure_views_and_exports, rule_count) for rule_count in _RULE_COUNTS]
    (small_timings, small_exports), (large_timings, large_exports) = (timings for timings, _ in measurements)
    header = [f"{rule_count:,} rules" for rule_count in _RULE_COUNTS]
    rows = [
        [step, format_seconds(small_timings[step].total_seconds), *map(format_seconds, large_timings[step])]
        for step in large_timings
    ]
    rows.append(["Peak memory, mining included", *(f"{peak:.0f} MB" for _, peak in measurements), ""])
    export_rows = [
        [name, duration, large_exports.get(name, "not run")] for name, duration in small_exports.items()
    ]
    view_table = format_table(["From the action to the painted answer", *header, "Longest stall"], rows)
    return f"{view_table}\n\n{format_table(['Export', *header], export_rows)}"


def _measure_views_and_exports(rule_count: int) -> tuple[dict[str, ActionTiming], dict[str, str]]:
    """Return the timing of each step and the formatted time of each export, on `rule_count` rules."""
    result = associate(generate_nominal_table(5000), f"Apriori -N {rule_count} -C 0.5 -M 0.01 -D 0.01")
    assert len(result.rules) == rule_count
    with launch_application(offscreen=True, poll_interval_ms=1) as driver:
        # The application has frozen its imports by the time that it has a result.
        gc.freeze()
        timings, selection = {}, ResultSelectionModel()
        frame = driver.show_widget(QWidget(), VIEW_SIZE)
        for view_class, iter_steps in (
            (RulesView, _iter_rules_steps),
            (PlotsView, _iter_plots_steps),
            (ItemsetsView, _iter_itemsets_steps),
        ):
            view = view_class(selection)
            view.setParent(frame)
            view.resize(frame.size())
            view.show()
            selection.set_result(result)
            _measure_until_painted(view, lambda: None)
            timings |= {name: _measure_until_painted(view, action) for name, action in iter_steps(view)}
            view.hide()
        with tempfile.TemporaryDirectory() as directory:
            return timings, _measure_exports(result, Path(directory))


def _measure_until_painted(view: QWidget, action: Callable[[], object]) -> ActionTiming:
    """Time `action` until every job has ended and `view` is painted."""
    return measure_action(action, lambda: get_job_manager().is_idle, finalize=view.repaint)


def _iter_rules_steps(view: RulesView) -> Steps:
    def sort_by_key(key: str) -> None:
        view.table.sort_by(
            next(column for column in view.table.array_model.columns if column.sort_key == key)
        )

    def reload_and_hide_redundant() -> None:
        view.invalidate_content()
        view.hide_redundant_box.click()

    def add_item_filter() -> None:
        view.conditions_panel.add_row(item_filter)
        item_filter.item_box.setCurrentIndex(0)

    def add_measure_filter() -> None:
        view.conditions_panel.add_row(measure_filter)
        measure_filter.minimum_edit.setText("0.1")

    assert view.selection.rules
    item_filter = ItemConditionRow(view.selection.rules)
    measure_filter = RangeConditionRow("mutual_information")
    yield "Rules: open, and hide them at once", reload_and_hide_redundant
    yield "Rules: open, and find the redundant ones", view.invalidate_content
    yield "Rules: sort by lift", lambda: sort_by_key("lift")
    yield "Rules: sort by premise", lambda: sort_by_key("premise")
    yield "Rules: select all", view.table.selectAll
    yield "Rules: hide redundant", view.hide_redundant_box.click
    yield "Rules: show them again", view.hide_redundant_box.click
    yield "Rules: filter by text", lambda: view.search_edit.setText("a1 v0")
    yield "Rules: and by item", add_item_filter
    yield "Rules: and by mutual information", add_measure_filter


def _iter_plots_steps(view: PlotsView) -> Steps:
    def open_largest_row() -> None:
        assert view.matrix.matrix_data
        rows = view.matrix.matrix_data.groups.rows
        view.matrix.activate_region(GroupKey(rows.index(max(rows, key=lambda row: row.rule_count)), None))

    yield "Plots: scatter", view.invalidate_content
    yield "Plots: select a rule", lambda: view.selection.select_rule(5)
    region = RangeCondition("support", 0, 0.02), RangeCondition("confidence", 0.6, 1)
    yield "Plots: select a region", lambda: view.scatter.region_selected.emit(region)
    yield "Plots: clear the region", view.clear_filters_button.click
    yield "Plots: grouped matrix", lambda: view.plot_type_bar.set_current_index(1)
    yield "Plots: open its largest row", open_largest_row
    yield "Plots: network", lambda: view.plot_type_bar.set_current_index(2)
    yield "Plots: item graph", lambda: view.plot_type_bar.set_current_index(3)


def _iter_itemsets_steps(view: ItemsetsView) -> Steps:
    yield "Itemsets: list them, and count each kind", view.invalidate_content
    yield "Itemsets: sort by count", lambda: view.table.sort_by(view.table.array_model.columns[2])


def _measure_exports(result: Result, directory: Path) -> dict[str, str]:
    suffix_by_format = {"CSV": "csv", "JSON": "json", "PMML": "pmml"}
    if len(result.rules) <= _MAX_EXCEL_RULES:
        suffix_by_format["Excel"] = "xlsx"
    durations = {}
    for name, suffix in suffix_by_format.items():
        duration, _ = measure_best_time(
            partial(export_patterns, result.rules, directory / f"rules.{suffix}"), repeats=1
        )
        durations[name] = format_seconds(duration)
    return durations
