"""A card of labeled values, and the number format of the Preprocess tab."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy

from assoclab.core.java.numbers import format_decimal
from assoclab.gui import theme
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel


def format_number(value: float) -> str:
    """Return `value` with up to three decimals, as in WEKA. Very small and large values get four significant
    digits, and NaN is a dash.
    """
    if math.isnan(value):
        return "–"
    return format_decimal(value, 3) if value == 0 or 1e-3 <= abs(value) < 1e15 else f"{value:.4g}"


class SummaryCard(QFrame):
    """Shows a row of fields for each of `name_rows`. In a short row, the first field is wider."""

    def __init__(self, *name_rows: Sequence[str]) -> None:
        super().__init__()
        self.value_labels: dict[str, ElidedLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(theme.MARGIN, theme.SPACING, theme.MARGIN, theme.SPACING)
        grid.setVerticalSpacing(4)
        # A field takes two grid columns: its name and its value.
        max_field_count = max(map(len, name_rows))
        for row_index, names in enumerate(name_rows):
            unused_columns = 2 * (max_field_count - len(names))
            for field_index, name in enumerate(names):
                grid_column = 2 * field_index + (unused_columns if field_index else 0)
                self.value_labels[name] = value_label = ElidedLabel()
                value_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(PlainLabel(f"{name}:", role="muted"), row_index, grid_column)
                grid.addWidget(
                    value_label, row_index, grid_column + 1, 1, 1 if field_index else 1 + unused_columns
                )
                grid.setColumnStretch(grid_column + 1, 3 if max_field_count == 2 and not field_index else 1)
        theme.set_role(self, "card")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_values(self, *texts: str) -> None:
        """Show `texts`, which are in the order of the field names."""
        for (name, label), text in zip(self.value_labels.items(), texts, strict=True):
            label.setText(text)
            label.setAccessibleName(f"{name}: {label.text()}")
