"""The bar that selects the rule to explain: a listed rule by its number, or any rule by its items."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.analysis.rule_selection import RuleSelection, include_all_labels
from assoclab.core.associators.base import RuleModel
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.by_hand.rule_field import RuleField
from assoclab.gui.associate.views.shared.number_box import create_number_box
from assoclab.gui.widgets.labels import set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row


class RuleBar(QWidget):
    changed = Signal()

    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__()
        self._selection = selection
        self.number_box = create_number_box("Rule", minimum=0)
        self.number_box.setSpecialValueText("Your own")
        set_accessible_text(
            self.number_box, "Rule number", "A rule of the list. For any other, change the items beside it."
        )
        self.field = RuleField("The rule's items", two_sided=True)
        self.swap_button = make_button(
            "Swap sides", self._swap_sides, tooltip="Exchange the premise and the consequent."
        )
        self.setLayout(make_row(self.number_box, self.field, self.swap_button, grow=self.field))
        self.number_box.valueChanged.connect(self._on_number_changed)
        self.field.changed.connect(self._on_items_changed)

    @property
    def rule(self) -> RuleSelection:
        assert self.field.rule
        return self.field.rule

    def clear_state(self) -> None:
        self.field.set_rule(None)

    def reset_controls(self) -> None:
        """Set the controls for a new result or rule list."""
        model, rules = self._selection.get_model(RuleModel), self._selection.rules
        assert model
        self.field.set_rule(RuleSelection(include_all_labels(model.rules.items), ()))
        with QSignalBlocker(self.number_box):
            self.number_box.setPrefix("Found " if self._selection.has_search_rules else "Rule ")
            self.number_box.setMaximum(len(rules) if rules else 0)
        self.show_selected_rule()

    def show_selected_rule(self) -> None:
        """Show the selected rule, or the first rule if none is selected."""
        if rules := self._selection.rules:
            rule_index = self._selection.selected_index or 0
            self.set_rule(RuleSelection.from_rules(rules, rule_index), rule_index)

    def set_rule(self, rule: RuleSelection, rule_index: int | None = None) -> None:
        """Show `rule` without emitting `changed`. If `rule_index` is None, look the rule up in the list."""
        self.field.set_rule(rule.map_to_items(self.rule.items))
        rules = self._selection.rules
        if rule_index is None and rules and rule.is_rule:
            rule_index = rule.find_rule_index(rules)
        with QSignalBlocker(self.number_box):
            self.number_box.setValue(0 if rule_index is None else rule_index + 1)

    def _on_number_changed(self, number: int) -> None:
        """Show rule `number`, counted from 1. The number 0 ("Your own") starts an empty rule."""
        if not number:
            self.field.set_rule(RuleSelection(self.rule.items, ()))
        elif number - 1 == self._selection.selected_index:
            self.show_selected_rule()
        else:
            # The view refreshes the page when the selection changes, so `changed` is not needed.
            self._selection.select_rule(number - 1)
            return
        self.changed.emit()

    def _on_items_changed(self) -> None:
        self.set_rule(self.rule)
        self.changed.emit()

    def _swap_sides(self) -> None:
        self.set_rule(RuleSelection(self.rule.items, self.rule.consequent, self.rule.premise))
        self.changed.emit()
