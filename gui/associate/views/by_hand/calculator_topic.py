"""The Calculator topic: the measures of a 2×2 contingency table, typed in or taken from a rule."""

import re
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from assoclab.core.analysis.contingency import MAX_CELL_COUNT, ContingencyTable
from assoclab.core.explain.pages.calculator import TEA_AND_COFFEE_CELLS, build_calculator_page
from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.topic import Topic, make_message_page
from assoclab.gui.associate.views.shared.document_view import PageBuilder
from assoclab.gui.widgets.labels import PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_row

_CELL_DESCRIPTIONS = {"f11": "A and B", "f10": "A only", "f01": "B only", "f00": "neither"}
_COUNT_PATTERN = re.compile(r"\d+|[1-9]\d{0,2}([, ]\d{3})+")


class CalculatorTopic(Topic):
    title = "Calculator"
    question = "Any 2×2 table"
    needs_result = False

    @override
    def create_controls(self) -> None:
        self.count_edits = [QLineEdit(str(value), maxLength=24) for value in TEA_AND_COFFEE_CELLS]
        self.from_rule_button = make_button(
            "From the rule", self._load_rule_counts, tooltip="Use the counts of the rule under One rule."
        )
        layout = make_row()
        for field, (symbol, description) in zip(self.count_edits, _CELL_DESCRIPTIONS.items(), strict=True):
            set_accessible_text(
                field, f"{symbol}: {description}", f"{symbol}: the number of rows with {description}"
            )
            field.setMinimumWidth(50)
            field.setMaximumWidth(84)
            field.textEdited.connect(self.changed)
            label = PlainLabel(f"{symbol}\n{description}")
            label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            layout.addSpacing(theme.SPACING)
            layout.addWidget(label)
            layout.addWidget(field)
        layout.addWidget(self.from_rule_button)
        self.setLayout(layout)

    @override
    def make_page_builder(self) -> PageBuilder:
        self.from_rule_button.setEnabled(bool(self.selection.result) and self.rule_bar.rule.is_rule)
        counts = [_parse_count(field.text()) for field in self.count_edits]
        for field, count in zip(self.count_edits, counts, strict=True):
            theme.set_role(field, "invalid" if count is None else "")
        if None in counts:
            symbol = list(_CELL_DESCRIPTIONS)[counts.index(None)]
            return make_message_page(
                f"{symbol} must be a whole number of rows, from 0 to {MAX_CELL_COUNT:,}."
            )
        table = ContingencyTable.from_cells(*(count or 0 for count in counts))
        return lambda start, progress: build_calculator_page(table)

    def _load_rule_counts(self) -> None:
        for field, count in zip(self.count_edits, self.rule_bar.rule.table.cells, strict=True):
            field.setText(str(int(count)))
        self.changed.emit()


def _parse_count(text: str) -> int | None:
    """Return the count in `text`, which may have thousands separators, or None if it is not valid."""
    if not _COUNT_PATTERN.fullmatch(text.strip()):
        return None
    count = int(re.sub(r"\D", "", text))
    return count if count <= MAX_CELL_COUNT else None
