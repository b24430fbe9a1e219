"""The significance, exclusion and mirror filters, suggestions and tests on other rows, on a million rules."""

import gc
from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QWidget

from assoclab.core import associate
from assoclab.core.analysis.filtering import RangeCondition
from assoclab.core.analysis.significance import find_significant_rules
from assoclab.core.api import mine_rules
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.column import Column
from assoclab.core.data.dataset import Dataset
from assoclab.core.progress import Progress
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.rules.conditions import ItemConditionRow, SignificanceConditionRow
from assoclab.gui.associate.views.rules.evaluation_dialog import EvaluationDialog, open_holdout_dialog
from assoclab.gui.associate.views.rules.suggestion_dialog import open_suggestion_dialog
from assoclab.gui.associate.views.rules.view import RulesView
from assoclab.gui.jobs.manager import get_job_manager
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import format_seconds, format_table, measure_best_time, run_in_new_process
from benchmarks.stalls import measure_action
from tests.helpers.gui_data import VIEW_SIZE
from tests.helpers.gui_driver import get_active_dialog, launch_application

_RULE_COUNT = 1_000_000
_ROW_COUNT = 5000
_TRIAL_COUNT = 500


def run() -> str:
    rows, peak_megabytes = run_in_new_process(_measure_actions)
    rows.append(["Peak memory, mining included", f"{peak_megabytes:.0f} MB", "", ""])
    header = [f"On {_RULE_COUNT:,} rules", "Time", "Relative to mining them", "Longest stall"]
    trial_header = [f"Of {_TRIAL_COUNT} sets of independent baskets", "Those in which any rule passes"]
    return f"{format_table(header, rows)}\n\n{format_table(trial_header, _count_false_discoveries())}"


def _measure_actions() -> list[list[str]]:
    """Return a table row for each action. Each starts from the state that the last one left."""
    data = generate_nominal_table(_ROW_COUNT)
    mining_seconds, result = measure_best_time(
        lambda: associate(data, f"Apriori -N {_RULE_COUNT} -C 0.5 -M 0.01 -D 0.01"), repeats=2
    )
    rules, rows = result.rules, []

    def add_row(title: str, seconds: float, stall_text: str = "") -> None:
        rows.append([title, format_seconds(seconds), f"{seconds / mining_seconds:.2f}", stall_text])

    add_row("Python: significant rules", measure_best_time(lambda: find_significant_rules(rules), 2)[0])
    add_row(
        f"Python: count in {_ROW_COUNT:,} rows", measure_best_time(lambda: result.evaluate_rules(data), 2)[0]
    )
    with launch_application(offscreen=True, poll_interval_ms=1) as driver:
        gc.freeze()
        selection = ResultSelectionModel()
        view = driver.show_widget(RulesView(selection), VIEW_SIZE)
        significance_row, exclusion_row = (
            SignificanceConditionRow(),
            ItemConditionRow(rules, is_excluded=True),
        )

        def exclude_item() -> None:
            view.conditions_panel.add_row(exclusion_row)
            exclusion_row.item_box.setCurrentIndex(0)

        def suggest_for_a_premise() -> None:
            selection.select_rule(int(rules.premises.sizes.argmax()))
            open_suggestion_dialog(view, selection)

        def sort_tested_rules() -> None:
            dialog = get_active_dialog()
            assert isinstance(dialog, EvaluationDialog)
            dialog.table.sort_by(dialog.table.array_model.columns[-2])

        def get_top_widget() -> QWidget:
            return get_active_dialog() or view

        actions: dict[str, Callable[[], object]] = {
            "Open the Rules view": lambda: selection.set_result(result),
            "Significant after Holm": lambda: view.conditions_panel.add_row(significance_row),
            "Significant after Benjamini-Hochberg": lambda: significance_row.correction_box.setCurrentIndex(
                1
            ),
            "And exclude an item": exclude_item,
            "And fold mirror pairs": view.fold_mirrors_box.click,
            "And a region of the scatter": lambda: selection.set_region(
                (RangeCondition("support", 0.05, 0.2), RangeCondition("confidence", 0.6, 0.9))
            ),
            "Clear the filters": selection.clear_filters,
            "Sort by Fisher p": lambda: view.table.sort_by(view.table.array_model.columns[-1]),
            "Scroll to the end": view.table.scrollToBottom,
            "Suggest items for a basket": suggest_for_a_premise,
            "Mine again and test on held-out rows": lambda: open_holdout_dialog(view, selection),
            "Sort the tested rules": sort_tested_rules,
        }
        for title, action in actions.items():
            seconds, stall_seconds = measure_action(
                action, lambda: get_job_manager().is_idle, finalize=lambda: get_top_widget().repaint()
            )
            add_row(title, seconds, format_seconds(stall_seconds))
    return rows


def _count_false_discoveries() -> list[list[str]]:
    """Return, for each test, the fraction of trials on independent baskets in which it passes a rule."""
    pass_counts = np.zeros(3, np.int64)
    for seed in range(_TRIAL_COUNT):
        rng = np.random.default_rng(seed)
        columns = (
            Column.from_dense(Attribute(f"i{item}", "nominal", ("t",)), (rng.random(2000) < frequency) - 1)
            for item, frequency in enumerate(rng.uniform(0.05, 0.4, 30))
        )
        rules = mine_rules(Dataset("random", tuple(columns), 2000), 0.01, 0.1, progress=Progress()).rules
        masks = [find_significant_rules(rules, "holm"), find_significant_rules(rules, "bh")]
        pass_counts += [mask.any() for mask in (rules.to_dict()["fisher_p"] < 0.05, *masks)]
    titles = "Fisher p below 0.05", "Holm at 5%", "Benjamini-Hochberg at 5%"
    return [[title, f"{count / _TRIAL_COUNT:.1%}"] for title, count in zip(titles, pass_counts, strict=True)]
