"""The numbers that describe a rule (counts, sizes and measures), for table columns, filters and plot axes."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox

from assoclab.core.analysis.filtering import ACCURACY_KEY, compute_rule_column
from assoclab.core.analysis.measures import MEASURES, format_measure
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.predictive.accuracy import ACCURACY_DECIMALS
from assoclab.gui.widgets.labels import format_tooltip, set_accessible_text


class Quantity(NamedTuple):
    title: str
    help: str


COUNT_QUANTITIES = {
    "premise_count": Quantity("Premise count", "The rows that hold the premise."),
    "consequent_count": Quantity("Consequent count", "The rows that hold the consequent."),
    "count": Quantity("Count", "The rows that hold both sides."),
    "size": Quantity("Size", "The items on both sides."),
    "premise_size": Quantity("Premise size", "The items in the premise."),
    "consequent_size": Quantity("Consequent size", "The items in the consequent."),
}
QUANTITIES = COUNT_QUANTITIES | {
    key: Quantity(measure.title, measure.help) for key, measure in MEASURES.items()
}
"""The quantities that every rule has."""
_ACCURACY = Quantity("Accuracy", "The confidence to expect on new rows, by which PredictiveApriori ranks.")


def get_quantity(key: str) -> Quantity:
    """Return the title and help of `key`, which is ACCURACY_KEY or a key of `QUANTITIES`."""
    return _ACCURACY if key == ACCURACY_KEY else QUANTITIES[key]


def format_quantity(rules: Rules, key: str, rule_index: int, decimals: int = 4) -> str:
    """Return the quantity `key` of rule `rule_index` as text. `decimals` applies to measures only."""
    value = compute_rule_column(rules, key, np.array([rule_index]))[0]
    if key == ACCURACY_KEY:
        return format_measure(value, ACCURACY_DECIMALS)
    return MEASURES[key].format_value(value, decimals) if key in MEASURES else str(value)


def create_quantity_box(accessible_name: str, initial_key: str) -> QComboBox:
    """Return a combo box of all quantities, whose `currentData()` is a key of `QUANTITIES`."""
    box = QComboBox()
    for key in QUANTITIES:
        _append_quantity(box, key)
    box.setMaxVisibleItems(len(QUANTITIES) + 1)
    box.setCurrentIndex(box.findData(initial_key))
    set_accessible_text(box, accessible_name)
    return box


def offer_accuracy(box: QComboBox, rules: Rules | None, default_key: str) -> None:
    """List ACCURACY_KEY in `box` only if `rules` have accuracies. No signal is emitted.

    If it is removed while selected, `default_key` is selected.
    """
    index = box.findData(ACCURACY_KEY)
    with QSignalBlocker(box):
        if rules is not None and rules.accuracies is not None:
            if index < 0:
                _append_quantity(box, ACCURACY_KEY)
        elif index >= 0:
            if box.currentIndex() == index:
                box.setCurrentIndex(box.findData(default_key))
            box.removeItem(index)


def _append_quantity(box: QComboBox, key: str) -> None:
    quantity = get_quantity(key)
    box.addItem(quantity.title, key)
    box.setItemData(box.count() - 1, format_tooltip(quantity.help), Qt.ItemDataRole.ToolTipRole)
