import gc
import weakref

import numpy as np
from helpers.gui_data import CONTACT_LENSES, write_arff
from helpers.gui_driver import GuiDriver, find_visible_widget
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from assoclab.gui.associate.tab import AssociateTab
from assoclab.gui.jobs.manager import get_job_manager


def start_endless_run(driver: GuiDriver, directory, scheme_prefix="Apriori") -> AssociateTab:
    """Start a run, wait for its third cycle and return the Associate tab.

    No rule reaches a lift of 1000, so the search would visit all 2^60 itemsets.
    """
    rows = np.random.default_rng(1).choice(["a", "b"], (300, 60), p=[0.8, 0.2])
    path = write_arff(directory, {f"x{number}": "{a,b}" for number in range(60)}, rows)
    tab = driver.open_in_associate(path)
    record = driver.run_associator(f"{scheme_prefix} -T 1 -C 1000 -M 0.01", wait=False)
    output = tab.views.output
    driver.wait_until(lambda: output.charts and all(len(chart.cycles) >= 3 for chart in output.charts))
    driver.wait_until(lambda: "Cycle 3" in output.log.toPlainText())
    assert record.is_running
    return tab


def test_stop_keeps_the_finished_cycles(driver, tmp_path):
    tab = start_endless_run(driver, tmp_path)
    assert not tab.start_button.isEnabled()
    driver.click(tab.stop_button)
    assert tab.views.output.pane.toPlainText().endswith("=== Run cancelled by user ===\n")
    assert tuple(tab.views.output.charts[0].cycles) == tab.result_list.current_record.result.model.cycles
    assert "stopped" in tab.result_list.item(0).text()
    assert tab.start_button.isEnabled()
    assert not tab.advice_banner.isVisible()


def test_closing_during_a_run_joins_the_worker_thread(driver, tmp_path, window):
    start_endless_run(driver, tmp_path)
    assert window.close()
    assert get_job_manager().is_idle


def test_deleting_a_running_result_cancels_its_run(driver, tmp_path):
    tab = start_endless_run(driver, tmp_path)
    driver.click(tab.menu_button, wait=False)
    driver.press_key(Qt.Key.Key_Escape, wait=False)
    tab.delete_records([tab.result_list.current_record])
    driver.wait_until_idle()
    assert tab.result_list.count() == 0
    assert tab.views.output.pane.toPlainText() == tab.views.output.log.toPlainText() == ""
    assert tab.start_button.isEnabled()


def test_background_run_does_not_change_the_selected_result(driver, tmp_path):
    tab = driver.open_in_associate(CONTACT_LENSES)
    finished_run = driver.run_associator()
    start_endless_run(driver, tmp_path)
    assert tab.selection.result is None
    driver.click_cell(tab.result_list, 0, wait=False)
    driver.click(tab.stop_button)
    assert tab.selection.result is finished_run.result
    assert tab.views.output.pane.toPlainText() == finished_run.result.report()
    assert tuple(tab.views.output.charts[1].cycles) == finished_run.result.model.cycles
    assert "of 300 rows" not in tab.views.output.log.toPlainText()


def test_failed_run_leaves_the_result_list_unchanged(driver):
    tab = driver.open_in_associate(CONTACT_LENSES)
    first_run, second_run = driver.run_associator(), driver.run_associator("Apriori -N 3")
    driver.click_cell(tab.result_list, 0)
    driver.run_associator("Apriori -A -c 9")
    assert "there are 5 attributes" in find_visible_widget(QMessageBox).text()
    assert tab.result_list.records == [first_run, second_run]
    assert tab.views.output.pane.toPlainText() == first_run.result.report()


def test_deleted_results_are_freed_by_reference_counting_after_every_view(driver, request):
    tab = driver.open_in_associate(CONTACT_LENSES)
    references = []
    # The application freezes long-lived objects, so a result that is part of a reference cycle would leak.
    request.addfinalizer(gc.unfreeze)
    for title in ("Rules", "Itemsets", "Plots", "By hand", "Output"):
        references.append(weakref.ref(driver.run_associator().result.rules.items))
        driver.click_tab(tab.views, title)
    gc.freeze()
    tab.delete_records(list(tab.result_list.records))
    driver.wait_until_idle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert [reference() for reference in references] == [None] * 5


def test_log_shows_the_filtered_row_count_during_a_run(driver, tmp_path):
    tab = start_endless_run(driver, tmp_path, 'FilteredAssociator -F "Resample -Z 50" -W Apriori --')
    assert "of 150 rows" in tab.views.output.log.toPlainText()
