"""The columns of the Rules table, and the dialog that selects them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QWidget

from assoclab.core.analysis.filtering import ACCURACY_KEY, compute_rule_column, find_misleading_rules
from assoclab.core.analysis.measures import MEASURES
from assoclab.core.array_types import Int64Array
from assoclab.core.exports.table import DEFAULT_MEASURE_KEYS
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.predictive.accuracy import ACCURACY_DECIMALS
from assoclab.gui import settings, theme
from assoclab.gui.associate.views.shared.fixed_point import choose_decimal_count, format_fixed_point
from assoclab.gui.associate.views.shared.item_column import make_item_column
from assoclab.gui.associate.views.shared.quantities import (
    COUNT_QUANTITIES,
    QUANTITIES,
    format_quantity,
    get_quantity,
)
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row
from assoclab.gui.widgets.tables.array_model import ArrayColumn

_DEFAULT_COLUMN_KEYS = ["premise_count", "count", *DEFAULT_MEASURE_KEYS]
_SETTINGS_KEY = "rules/columns"
_CHECK_BOXES_PER_COLUMN = 8

_DECIMALS_SAMPLE_SIZE = 200
_MISLEADING_WARNING = "Lift is below 1: the consequent is rarer with this premise than without it."


def load_column_keys() -> list[str]:
    """Return the keys of the columns that are selected in the settings, in the order of `QUANTITIES`."""
    saved_keys = settings.get_value(_SETTINGS_KEY, _DEFAULT_COLUMN_KEYS)
    return [key for key in QUANTITIES if key in saved_keys]


def make_rule_columns(
    rules: Rules, keys: Sequence[str], mirror_indices: Int64Array | None = None
) -> list[ArrayColumn]:
    """Return the number, premise, consequent and any accuracy of `rules`, then each quantity in `keys`.

    `mirror_indices` adds a column with the confidence of each rule's mirror. A rule whose lift is below 1 is
    marked in the lift's column, or else in the number's.
    """
    number_column = ArrayColumn(
        "No.", lambda index: str(index + 1), True, "The rule's rank when it was found.", "number"
    )
    columns = [
        number_column if "lift" in keys else _mark_misleading_rules(number_column, rules),
        *make_side_columns(rules),
    ]
    for key in keys if rules.accuracies is None else [ACCURACY_KEY, *keys]:
        columns.append(make_quantity_column(rules, key))
    if mirror_indices is not None:
        offset = next(
            (offset for offset, column in enumerate(columns) if column.sort_key == "confidence"), -1
        )
        columns.insert(offset % len(columns) + 1, _make_mirror_column(rules, mirror_indices))
    return columns


def make_side_columns(rules: Rules) -> list[ArrayColumn]:
    return [
        make_item_column("Premise", "premise", rules.items, rules.premises),
        make_item_column("Consequent", "consequent", rules.items, rules.consequents),
    ]


def make_quantity_column(rules: Rules, key: str) -> ArrayColumn:
    """Return the column of the quantity `key`, whose cells have their decimal points in line."""
    is_p_value = key in MEASURES and MEASURES[key].is_p_value
    format_cell: Callable[[int], str]
    if is_p_value or key in COUNT_QUANTITIES:
        format_cell = partial(format_quantity, rules, key)
    else:
        format_cell = partial(_format_fixed, rules, key, _choose_decimals(rules, key))
    quantity = get_quantity(key)
    # A p-value has one digit before the point in either notation, so it is aligned on the left, like text.
    column = ArrayColumn(
        quantity.title,
        lru_cache(200)(format_cell),
        not is_p_value,
        quantity.help,
        key,
        has_two_line_title=not is_p_value,
    )
    return _mark_misleading_rules(column, rules) if key == "lift" else column


def _make_mirror_column(rules: Rules, mirror_indices: Int64Array) -> ArrayColumn:
    format_confidence = make_quantity_column(rules, "confidence").format_cell
    return ArrayColumn(
        "Mirror conf.",
        lambda index: format_confidence(int(mirror_indices[index])) if mirror_indices[index] >= 0 else "",
        True,
        "The confidence of the same rule with its sides swapped, if that is in the list too.",
        has_two_line_title=True,
    )


def _mark_misleading_rules(column: ArrayColumn, rules: Rules) -> ArrayColumn:
    if not (is_misleading := find_misleading_rules(rules)).any():
        return column
    return replace(column, get_warning=lambda index: _MISLEADING_WARNING if is_misleading[index] else "")


def _choose_decimals(rules: Rules, key: str) -> int:
    """Return the decimals of the column `key`: enough for two significant digits in a typical value."""
    if key == ACCURACY_KEY:
        return ACCURACY_DECIMALS
    sample = np.arange(0, len(rules), len(rules) // _DECIMALS_SAMPLE_SIZE + 1)
    return choose_decimal_count(compute_rule_column(rules, key, sample))


def _format_fixed(rules: Rules, key: str, decimals: int, index: int) -> str:
    """Return the quantity `key` of rule `index` with exactly `decimals` decimals, rounded as WEKA rounds."""
    return format_fixed_point(compute_rule_column(rules, key, np.array([index]))[0], decimals)


class ColumnsDialog(QDialog):
    """A check box for each quantity. Each click is saved to the settings immediately."""

    columns_changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Columns")
        self.check_boxes = {key: QCheckBox(quantity.title) for key, quantity in QUANTITIES.items()}
        grid = QGridLayout()
        grid.setHorizontalSpacing(3 * theme.SPACING)
        grid.addWidget(PlainLabel("Counts", role="heading"), 0, 0)
        grid.addWidget(PlainLabel("Measures", role="heading"), 0, 1)
        for index, key in enumerate(COUNT_QUANTITIES):
            grid.addWidget(self.check_boxes[key], 1 + index, 0)
        for index, key in enumerate(MEASURES):
            column_index, row_index = divmod(index, _CHECK_BOXES_PER_COLUMN)
            grid.addWidget(self.check_boxes[key], 1 + row_index, 1 + column_index)
        selected_keys = load_column_keys()
        for key, box in self.check_boxes.items():
            set_accessible_text(box, *QUANTITIES[key])
            box.setChecked(key in selected_keys)
            box.clicked.connect(self._save_column_keys)
        all_button = make_button("&All", lambda: self._select_columns(list(QUANTITIES)))
        defaults_button = make_button("&Defaults", lambda: self._select_columns(_DEFAULT_COLUMN_KEYS))
        close_button = make_button("Close", self.accept)
        close_button.setDefault(True)
        button_row = make_row(all_button, defaults_button, None, close_button)
        self.setLayout(make_column(grid, None, button_row, margin=theme.MARGIN))

    def _select_columns(self, keys: Sequence[str]) -> None:
        for key, box in self.check_boxes.items():
            box.setChecked(key in keys)
        self._save_column_keys()

    def _save_column_keys(self) -> None:
        settings.set_value(_SETTINGS_KEY, [key for key, box in self.check_boxes.items() if box.isChecked()])
        self.columns_changed.emit()
