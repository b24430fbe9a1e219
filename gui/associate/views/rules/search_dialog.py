"""The "Find rules about" dialog."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QSpinBox, QWidget

from assoclab.core.analysis.measures import METRIC_MEASURES
from assoclab.core.associators.base import RuleModel
from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules.collector import MAX_RULES
from assoclab.core.text_format import format_count
from assoclab.gui import theme
from assoclab.gui.associate.views.rules.search_request import RuleSearchRequest, suggest_min_count
from assoclab.gui.associate.views.shared.item_picker import CONSEQUENT, PREMISE, ItemPicker, ItemSearchEdit
from assoclab.gui.widgets.labels import ElidedLabel, PlainLabel, set_accessible_text
from assoclab.gui.widgets.layouts import make_button, make_column, make_row

_INSTRUCTIONS = (
    "Tick the items that the rules must have. The data is searched anew, and the run stays as it is."
)


class RuleSearchDialog(QDialog):
    search_requested = Signal(object)
    """Carries the RuleSearchRequest."""

    def __init__(self, parent: QWidget, model: RuleModel, previous_request: RuleSearchRequest | None) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Find rules about")
        self._model, self._items = model, model.rules.items
        initial_request = previous_request or RuleSearchRequest(metric=model.query.metric)
        self.picker = ItemPicker(self._items, initial_request.premise, initial_request.consequent)
        self.search_edit = ItemSearchEdit(self.picker)
        self.pattern_label, self.row_count_label = ElidedLabel(role="heading"), PlainLabel(role="muted")
        self.exact_consequent_box = QCheckBox("&Nothing else in the consequent")
        self.exact_consequent_box.setChecked(initial_request.whole_consequent)
        self.limit_box = QSpinBox(minimum=1, maximum=MAX_RULES, value=initial_request.limit)
        self.metric_box = QComboBox()
        self.metric_box.addItems([measure.title for measure in METRIC_MEASURES.values()])
        self.metric_box.setCurrentIndex(initial_request.metric)
        self.min_count_box = QSpinBox(
            minimum=1, maximum=len(self._items.data), value=initial_request.min_count
        )
        self.find_button = make_button("Find", self._submit_request)
        self.find_button.setDefault(True)
        set_accessible_text(self.limit_box, "Number of rules")
        set_accessible_text(self.metric_box, "Rank by")
        set_accessible_text(
            self.min_count_box, "Least number of rows", "A rule must hold in at least this many rows."
        )
        self._build_layout()
        self._suggested_min_count = (
            self._suggest_min_count() if previous_request else initial_request.min_count
        )
        self.picker.changed.connect(self._update_controls)
        self.exact_consequent_box.toggled.connect(self._update_controls)
        self._update_controls()

    def _build_layout(self) -> None:
        ranking_widgets = (PlainLabel("The best"), self.limit_box, PlainLabel("by"), self.metric_box)
        options_row = make_row(
            *ranking_widgets, PlainLabel("in at least"), self.min_count_box, PlainLabel("rows"), None
        )
        footer = make_row(self.row_count_label, None, make_button("Cancel", self.reject), self.find_button)
        widgets = (
            PlainLabel(_INSTRUCTIONS, role="muted", wrap=True),
            self.search_edit,
            self.picker,
            self.pattern_label,
            self.exact_consequent_box,
        )
        self.setLayout(make_column(*widgets, options_row, footer, grow=self.picker, margin=theme.MARGIN))
        self.resize(640, 580)

    def _count_matching_rows(self) -> int:
        """Return the number of rows that contain all checked items."""
        return self._items.count_support(self.picker.item_model.side_by_item)

    def _suggest_min_count(self) -> int:
        return suggest_min_count(self._model, self._count_matching_rows())

    def _update_controls(self) -> None:
        premise_names, consequent_names = (
            list(map(self._items.get_display_name, self.picker.get_checked_items(side)))
            for side in (PREMISE, CONSEQUENT)
        )
        has_items, row_count = bool(premise_names or consequent_names), self._count_matching_rows()
        self.exact_consequent_box.setEnabled(bool(consequent_names))
        placeholder = [] if consequent_names and self.exact_consequent_box.isChecked() else ["…"]
        self.pattern_label.setText(
            f"{', '.join([*premise_names, '…'])} ==> {', '.join(consequent_names + placeholder)}"
        )
        note = (
            f"The ticked items are in {format_count(row_count, 'row')}."
            if row_count
            else "No row has all the ticked items."
        )
        self.row_count_label.setText(note if has_items else "")
        self.find_button.setEnabled(has_items and row_count > 0)
        # Follow the suggestion only until the user enters another value.
        if self.min_count_box.value() == self._suggested_min_count:
            self._suggested_min_count = self._suggest_min_count()
            self.min_count_box.setValue(self._suggested_min_count)

    def _submit_request(self) -> None:
        request = RuleSearchRequest(
            self.picker.get_checked_items(PREMISE),
            self.picker.get_checked_items(CONSEQUENT),
            self.exact_consequent_box.isChecked(),
            self.limit_box.value(),
            Metric(self.metric_box.currentIndex()),
            self.min_count_box.value(),
        )
        self.accept()
        self.search_requested.emit(request)
