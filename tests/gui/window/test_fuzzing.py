"""Checks the window's invariants after each action of a random sequence.

ASSOCLAB_FUZZ_SEEDS=10-50 sets the range of seeds, and ASSOCLAB_FUZZ_STEPS=1000 the actions for each seed.
"""

import os
import random
import re

import numpy as np
import pytest
from helpers.gui_data import write_arff, write_text_file
from helpers.gui_driver import find_visible_widget, find_visible_widgets
from helpers.gui_fuzzer import GuiFuzzer
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QMessageBox, QPlainTextEdit, QTextBrowser

from assoclab.core import load_project
from assoclab.gui import settings
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.associate.views.itemsets.view import ItemsetsView
from assoclab.gui.associate.views.plots.view import PlotsView
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.jobs.manager import get_job_manager

FIRST_SEED, LAST_SEED = map(int, os.environ.get("ASSOCLAB_FUZZ_SEEDS", "1-3").split("-"))
STEP_COUNT = int(os.environ.get("ASSOCLAB_FUZZ_STEPS", 120))
# Every attribute name starts with its file's marker, which identifies the source of any displayed text.
MARKER_PATTERN = re.compile(r"Q[a-z]Q")


@pytest.fixture
def input_paths(tmp_path):
    rng, directory = np.random.default_rng(1), tmp_path / "input"
    directory.mkdir()

    def write_table(marker, labels, probabilities, shape):
        attribute_types = {f"{marker}{number}": f"{{{','.join(labels)}}}" for number in range(shape[1])}
        return write_arff(directory, attribute_types, rng.choice(labels, shape, p=probabilities), marker)

    def write_lines(name, lines):
        return write_text_file(directory / name, "\n".join(lines))

    return [
        write_table("QaQ", ["a", "b", "c"], [0.7, 0.2, 0.1], (24, 5)),
        write_table("QbQ", ["no", "yes"], [0.85, 0.15], (200, 6)),
        # Some runs on this file never finish, so later actions happen while a job is running.
        write_table("QcQ", ["a", "b"], [0.8, 0.2], (300, 60)),
        write_lines(
            "mixed.csv", ["QdQ1,QdQ2,QdQ3", *(f"{row},{'xy'[row % 2]},k{row % 4}" for row in range(40))]
        ),
        write_lines(
            "baskets.csv",
            [",".join(f"QeQ{item}" for item in range(row % 3, 3 + row % 4)) for row in range(50)],
        ),
        write_lines(
            "bad-row.arff",
            ["@relation r", "@attribute QfQ1 {a}", "@attribute QfQ2 {a}", "@data", "a,a", "a,b"],
        ),
    ]


def assert_output_matches_run(tab: AssociateTab, record: RunRecord | None):
    output = tab.views.output
    assert output.pane.is_inserting or output.pane.toPlainText() == (record.excerpt.text if record else "")
    for chart in output.charts:
        assert all(cycle is record.cycles[cycle.number - 1] for cycle in chart.cycles)
    logged_cycles = re.findall(r"^Cycle (\d+):.*?of ([\d,]+) rows", output.log.toPlainText(), re.MULTILINE)
    assert all(f"{record.cycles[int(number) - 1].row_count:,}" == rows for number, rows in logged_cycles)


def assert_visible_view_matches_run(tab: AssociateTab, record: RunRecord | None):
    title, rules = tab.views.tabText(tab.views.currentIndex()), tab.selection.rules
    view: RulesView | ItemsetsView | PlotsView = tab.views.get_view(title)
    if not view.isVisible():
        return
    expected_markers = (
        set(MARKER_PATTERN.findall(repr((record.data.relation, record.data.attributes)))) if record else set()
    )
    texts = [
        widget.text()
        for widget in view.findChildren(QLabel)
        if widget.isVisibleTo(view) and widget.window() is view.window()
    ]
    pages = view.findChildren(QTextBrowser) + view.findChildren(QPlainTextEdit)
    texts += [widget.toPlainText() for widget in pages if widget.window() is view.window()]
    if title in ("Rules", "Itemsets"):
        rows = view.table.array_model
        texts += [
            column.format_cell(int(index)) for column in rows.columns for index in rows.source_indices[:2]
        ]
    if title != "Output":
        assert set(MARKER_PATTERN.findall(" ".join(texts))) <= expected_markers
    if title == "Rules":
        assert np.array_equal(view.table.array_model.source_indices, tab.selection.visible_indices)
    elif title == "Itemsets":
        assert view.table.itemsets is None or view.table.itemsets.items is record.result.rules.items
    elif title == "Plots":
        plotted_rules = (
            view.scatter.scatter_data and view.scatter.scatter_data.colored_rules,
            view.matrix.colored_rules,
            view.network.colored_rules,
        )
        assert all(chart_rules is None or chart_rules.rules is rules for chart_rules in plotted_rules)


def assert_invariants(tab: AssociateTab):
    record = tab.result_list.current_record
    assert tab.selection.result is (record and record.result)
    assert sum(run.is_running for run in tab.result_list.records) == tab.run_controller.runner.is_busy
    if record and record.result:
        assert record.result.data is record.data
        assert record.cycles == list(record.result.model.cycles)
        assert tab.selection.rules.items is record.result.rules.items
    assert_output_matches_run(tab, record)
    assert_visible_view_matches_run(tab, record)


@pytest.mark.qt_log_level_fail("WARNING")
@pytest.mark.qt_log_ignore("This plugin does not support")
@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_views_match_the_selected_run_after_any_sequence_of_actions(
    driver, window, input_paths, tmp_path, seed
):
    rng, original_contents = random.Random(seed), {path: path.read_bytes() for path in input_paths}
    driver.open_file(input_paths[seed % 3])
    fuzzer = GuiFuzzer(window, rng, input_paths, tmp_path)
    for _ in range(STEP_COUNT):
        print(fuzzer.perform_random_action(), flush=True)
        assert_invariants(window.associate)
        driver.run_event_loop(rng.choice([0, 0, 1, 5, 35]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert_invariants(window.associate)
    for dialog in find_visible_widgets(QDialog):
        dialog.hide()
    window.close()
    driver.wait_until(lambda: not window.isVisible() or find_visible_widgets(QMessageBox))
    if window.isVisible():
        driver.click_button("Discard changes", find_visible_widget(QMessageBox))
    assert not window.isVisible()
    assert get_job_manager().is_idle
    assert {path: path.read_bytes() for path in input_paths} == original_contents
    # Only a basket file without baskets can be empty.
    assert all(path.stat().st_size or path.suffix == ".csv" for path in tmp_path.glob("saved*"))
    assert not list(tmp_path.glob(".saving*"))
    assert not list(settings.get_settings_path().parent.glob("recovery*"))
    for path in tmp_path.glob("saved*.assoclab"):
        assert all(result.report() for result in load_project(path).results)
