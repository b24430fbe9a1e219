"""A bar with the selected rule's text, and buttons that show its rows and its explanation."""

from PySide6.QtWidgets import QWidget

from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.widgets.labels import ElidedLabel
from assoclab.gui.widgets.layouts import make_button, make_row
from assoclab.gui.widgets.tables.rows_dialog import show_rows_with_items


class SelectedRuleBar(QWidget):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__()
        self._selection = selection
        self.label = ElidedLabel()
        self.matching_rows_button = make_button(
            "", lambda: self._show_rows(matching=True), tooltip="The rows that hold both sides"
        )
        self.violating_rows_button = make_button(
            "",
            lambda: self._show_rows(matching=False),
            tooltip="The rows that hold the premise, but not the consequent",
        )
        self.explain_button = make_button(
            "Explain", self.request_explanation, tooltip="Work out this rule's numbers, by hand"
        )
        self.setLayout(
            make_row(
                self.label,
                self.matching_rows_button,
                self.violating_rows_button,
                self.explain_button,
                grow=self.label,
            )
        )
        for signal in (selection.result_changed, selection.rules_changed, selection.selected_rule_changed):
            signal.connect(self._update_controls)
        self._update_controls()

    def request_explanation(self) -> None:
        if self._selection.selected_index is not None:
            self._selection.explanation_requested.emit()

    def _update_controls(self) -> None:
        rules, rule_index = self._selection.rules, self._selection.selected_index
        text = "Select a rule to see its rows and its working." if rules else ""
        matching_count = violating_count = 0
        if rules and rule_index is not None:
            text = f"{rule_index + 1}. {rules.format_rule(rule_index)}"
            matching_count = int(rules.support_counts[rule_index])
            violating_count = int(rules.premise_counts[rule_index] - rules.support_counts[rule_index])
        self.label.setText(text)
        for rows_button, verb, count in (
            (self.matching_rows_button, "match", matching_count),
            (self.violating_rows_button, "break it", violating_count),
        ):
            rows_button.setText(f"Rows that {verb}" + ("" if rule_index is None else f" ({count:,})"))
            rows_button.setEnabled(count > 0)
        self.explain_button.setEnabled(rule_index is not None)

    def _show_rows(self, *, matching: bool) -> None:
        """Show the rows that have the premise, and that have (if `matching`) or lack the consequent."""
        rules, rule_index = self._selection.rules, self._selection.selected_index
        assert rules and rule_index is not None
        premise, consequent = rules.premises[rule_index], rules.consequents[rule_index]
        sides = (premise + consequent, ()) if matching else (premise, consequent)
        title = f"Rows that {'match' if matching else 'break'} {rules.format_rule(rule_index)}"
        show_rows_with_items(self, rules.items, *sides, title)
