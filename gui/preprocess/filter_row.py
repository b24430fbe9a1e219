"""The Filter row: the scheme field, and the Apply and Stop buttons."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.filters import Filter
from assoclab.gui.widgets.dialogs import open_dialog, show_error
from assoclab.gui.widgets.labels import PlainLabel
from assoclab.gui.widgets.layouts import make_button, make_row
from assoclab.gui.widgets.schemes.field import SchemeField
from assoclab.gui.workspace import Workspace
lazy from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog


class FilterRow(QWidget):
    def __init__(self, workspace: Workspace, get_class_index: Callable[[], int | None]) -> None:
        super().__init__()
        self._workspace, self._get_class_index = workspace, get_class_index
        self._input_data: Dataset | None = None
        """The data that the filter was last applied to, until the data changes."""
        self.field = SchemeField(Filter, None, workspace)
        self.apply_button = make_button(
            "Apply", self._apply_filter, role="primary", tooltip="Apply the filter to the data"
        )
        self.stop_button = make_button("Stop", workspace.runner.cancel_job)
        heading = PlainLabel("Filter", role="heading")
        self.setLayout(make_row(heading, self.field, self.apply_button, self.stop_button, grow=self.field))
        self.field.changed.connect(self._update_buttons)
        workspace.data_changed.connect(self._update_buttons)
        workspace.data_changed.connect(self._warn_if_unchanged)
        workspace.runner.busy_changed.connect(self._update_buttons)
        self._update_buttons()

    def configure_and_apply(self, data_filter: Filter) -> None:
        """Open the dialog of `data_filter`. OK makes it the selected filter, and applies it."""

        def apply_accepted(accepted_filter: Filter) -> None:
            self.field.set_scheme(accepted_filter)
            self._apply_filter()

        if (data := self._workspace.data) is not None:
            dialog = PropertyDialog(self, data_filter.suggest_options(data), self._workspace)
            dialog.scheme_accepted.connect(apply_accepted)
            open_dialog(dialog)

    @property
    def _selected_filter(self) -> Filter:
        """The field's filter. Read it only once one is selected."""
        return self.field.scheme

    def _apply_filter(self) -> None:
        class_index = self._get_class_index()
        if self._selected_filter.needs_class and class_index is None:
            message = "A supervised filter needs a class. Choose one in the Class box, above the chart."
            show_error(self, message)
        else:
            self._input_data = self._workspace.data
            self._workspace.apply_filter(self._selected_filter, class_index)

    def _warn_if_unchanged(self) -> None:
        """Log a warning if the filter changed no column. The usual cause is a wrong attribute range."""
        before, after = self._input_data, self._workspace.data
        self._input_data = None
        if (
            before is None
            or after is None
            or after.columns != before.columns
            or after.weights is not before.weights
        ):
            return
        # The suffix tells this filter's result from another change, such as Undo.
        suffix = after.relation[len(before.relation) :]
        if after.relation.startswith(before.relation) and self._selected_filter.weka_name in suffix:
            name = self._selected_filter.get_short_name()
            message = f"{name} changed nothing. Check its options, and the attributes' types."
            self._workspace.log_message(message)

    def _update_buttons(self) -> None:
        """Enable Stop during a job and Apply otherwise. The focus moves off the button that is disabled."""
        if self._workspace.runner.is_busy:
            active_button, inactive_button = self.stop_button, self.apply_button
            active_button.setEnabled(True)
        else:
            active_button, inactive_button = self.apply_button, self.stop_button
            active_button.setEnabled(self._workspace.data is not None and self.field.scheme is not None)
        if inactive_button.hasFocus():
            active_button.setFocus()
        inactive_button.setEnabled(False)
