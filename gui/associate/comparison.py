"""A comparison of two results: the options that changed, and the rules gained, lost and shared."""

import numpy as np
from PySide6.QtWidgets import QFrame, QGridLayout, QTabWidget, QWidget

from assoclab.core.analysis.comparison import Difference, RuleComparison, compare_options, compare_rules
from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import RuleModel
from assoclab.core.java.numbers import format_decimal
from assoclab.core.lab_record.settings import get_data_name
from assoclab.core.mining.items import ItemLists
from assoclab.core.mining.metrics import Metric, compute_metric
from assoclab.core.mining.patterns import Rules
from assoclab.core.project.steps import list_sentences
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_column
from assoclab.gui.widgets.tables.array_model import ArrayColumn
from assoclab.gui.widgets.tables.array_table import ArrayTable


class ComparisonView(QWidget):
    def __init__(self, earlier: RunRecord, later: RunRecord) -> None:
        super().__init__()
        assert isinstance(earlier.model, RuleModel)
        assert isinstance(later.model, RuleModel)
        before, after = earlier.model.rules, later.model.rules
        self._earlier_rules, self._later_rules = before, after
        self.changes = _find_data_changes(earlier, later) + compare_options(
            earlier.associator, later.associator
        )
        self.tables = {name: ArrayTable(f"{name} rules") for name in ("Gained", "Lost", "Shared")}
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Rules")
        for name, table in self.tables.items():
            self.tabs.addTab(table, name)
        self.setLayout(make_column(self._create_summary_card(earlier, later), self.tabs, grow=self.tabs))
        JobRunner(self).start_job(
            lambda progress: compare_rules(before, after, progress), self._show_rule_changes
        )

    def _create_summary_card(self, earlier: RunRecord, later: RunRecord) -> QFrame:
        card = QFrame()
        card.setAccessibleName("What changed")
        theme.set_role(card, "card")
        grid = QGridLayout(card)
        grid.setHorizontalSpacing(2 * theme.MARGIN)
        grid.setVerticalSpacing(4)
        rows = [
            ("", f"Earlier: {earlier.title}", f"Later: {later.title}"),
            *(self.changes or [Difference("options and data", "the same", "the same")]),
            ("found", earlier.status_text, later.status_text),
        ]
        for row_index, cells in enumerate(rows):
            for column_index, text in enumerate(cells):
                role: theme.Role = "muted" if column_index == 0 else ""
                label = ElidedLabel(text, role="heading" if row_index == 0 else role)
                grid.addWidget(label, row_index, column_index)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(2, 1)
        return card

    def _show_rule_changes(self, changes: RuleComparison) -> None:
        before, after = self._earlier_rules, self._later_rules
        for name, rules, indices in (("Gained", after, changes.gained), ("Lost", before, changes.lost)):
            columns = _make_side_columns(rules, indices) + _make_metric_columns(rules, indices)
            self._fill_table(name, columns, len(indices))
        # The shared rules have two sets of numbers, so they omit the last column (lift) of each.
        shared_columns = [
            *_make_side_columns(after, changes.shared_after),
            *_make_metric_columns(before, changes.shared_before, "Earlier ")[:-1],
            *_make_metric_columns(after, changes.shared_after, "Later ")[:-1],
        ]
        self._fill_table("Shared", shared_columns, len(changes.shared_after))
        row_counts = len(changes.gained), len(changes.lost), len(changes.shared_after)
        self.tabs.setCurrentIndex(next((index for index, count in enumerate(row_counts) if count), 0))

    def _fill_table(self, name: str, columns: list[ArrayColumn], row_count: int) -> None:
        table = self.tables[name]
        table.show_rows(columns, np.arange(row_count))
        self.tabs.setTabText(self.tabs.indexOf(table), f"{name} ({row_count:,})")


def _find_data_changes(earlier: RunRecord, later: RunRecord) -> list[Difference]:
    """Return the differences between the data of two runs. The list is empty only for the same object."""
    if earlier.data is later.data:
        return []
    sizes = (
        f"{format_count(len(record.data), 'instance')}, {format_count(len(record.data.columns), 'attribute')}"
        for record in (earlier, later)
    )
    changes = [
        Difference("relation", get_data_name(earlier.data), get_data_name(later.data)),
        Difference("size", *sizes),
        Difference("last step", *("".join(list_sentences(record.steps[-1:])) for record in (earlier, later))),
    ]
    differences = [change for change in changes if change.before != change.after]
    return differences or [Difference("data", "one version", "another")]


def _make_side_columns(rules: Rules, indices: Int64Array) -> list[ArrayColumn]:
    """Return the Premise and Consequent columns of a table whose row `i` is rule `indices[i]`."""

    def make_column(title: str, side: ItemLists) -> ArrayColumn:
        return ArrayColumn(
            title, lambda row: rules.items.format_itemset(side[indices[row]]), is_expanding=True
        )

    return [make_column("Premise", rules.premises), make_column("Consequent", rules.consequents)]


def _make_metric_columns(rules: Rules, indices: Int64Array, prefix: str = "") -> list[ArrayColumn]:
    """Return the number, count, confidence and lift columns of rules `indices`, titled with `prefix`."""

    def format_metric(metric: Metric, row: int) -> str:
        index = indices[row]
        return format_decimal(
            compute_metric(
                metric,
                rules.row_count,
                rules.premise_counts[index],
                rules.consequent_counts[index],
                rules.support_counts[index],
            )
        )

    formatters = {
        "no.": lambda row: f"{indices[row] + 1}",
        "count": lambda row: f"{rules.support_counts[indices[row]]:,}",
        "conf.": lambda row: format_metric(Metric.CONFIDENCE, row),
        "lift": lambda row: format_metric(Metric.LIFT, row),
    }
    return [
        ArrayColumn((prefix + title).capitalize(), formatter, is_numeric=True)
        for title, formatter in formatters.items()
    ]
