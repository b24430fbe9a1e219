"""The Associate tab: the associator, Start and Stop, the result list and the views of the selected result."""

from typing import override

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from assoclab.core.associators.all_rules import AllRules
from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.project.contents import Run
from assoclab.gui import settings, theme
from assoclab.gui.associate.advice_banner import AdviceBanner
from assoclab.gui.associate.compatibility_banner import CompatibilityBanner
from assoclab.gui.associate.lab_record.controller import LabRecordController
from assoclab.gui.associate.result_list import ResultList
from assoclab.gui.associate.result_menu import ResultMenu
from assoclab.gui.associate.run_controller import RunController
from assoclab.gui.associate.slow_run_banner import SlowRunBanner
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.tabs import ViewTabs
from assoclab.gui.widgets.dialogs import show_error
from assoclab.gui.widgets.labels import PlainLabel, format_tooltip
from assoclab.gui.widgets.layouts import make_button, make_column, make_icon_button, make_panel, make_row
from assoclab.gui.widgets.schemes.field import SchemeField
from assoclab.gui.workspace import Workspace
from assoclab.resources.samples import find_sample
lazy from assoclab.core.analysis.rule_selection import RuleSelection


class AssociateTab(QWidget):
    results_changed = Signal()
    """Emitted when a result is added, renamed or deleted."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.selection = ResultSelectionModel(self)
        self.run_controller = RunController(workspace, self)
        self._user_scheme: Associator = Apriori()
        """The associator that the user chose last. A sample's settings do not replace it."""
        self.scheme_field = SchemeField(Associator, self._user_scheme, workspace)
        self.compatibility_banner = CompatibilityBanner(workspace, self.scheme_field)
        self.start_button = make_button("Start", self.start_run, role="primary")
        self.stop_button = make_button("Stop", self.run_controller.runner.cancel_job, tooltip="Ctrl+.")
        self.result_list = ResultList()
        self.result_menu = ResultMenu(self.result_list, self)
        self.menu_button = make_icon_button("more", "Options for the selected result", self._show_result_menu)
        self.advice_banner = AdviceBanner(workspace)
        self.slow_run_banner = SlowRunBanner(self.run_controller)
        self.views = ViewTabs(self.selection)
        self.lab_record = LabRecordController(self)
        self._record_before_run: RunRecord | None = None
        """The record to select again if the run in progress fails."""
        self.start_button.setShortcut(QKeySequence("Ctrl+R"))
        self.stop_button.setShortcut(QKeySequence("Ctrl+."))
        self._build_layout()
        self._connect_signals()
        self._update_buttons()

    def start_run(self) -> None:
        self._record_before_run = self.result_list.current_record
        self.compatibility_banner.check_compatibility()
        self.run_controller.start_run(self.scheme_field.scheme)

    def set_up_exercise(self) -> None:
        """Choose AllRules and ask for its thresholds, as typed transactions need."""
        self._show_temporary_scheme(AllRules())
        self.start_button.setFocus()
        self.scheme_field.open_property_dialog()

    def show_view(self, title: str) -> None:
        """Switch to the view named `title` and give it the focus, unless the selected result lacks it."""
        for index in range(self.views.count()):
            if self.views.tabText(index) == title and self.views.isTabVisible(index):
                self.views.setCurrentIndex(index)
                self.views.setFocus()

    def delete_records(self, records: list[RunRecord]) -> None:
        """Remove `records` from the result list, and cancel the run in progress if it is one of them."""
        for record in records:
            self.run_controller.discard_run(record)
        if self._record_before_run in records:
            self._record_before_run = None
        self.result_list.remove_records(records)
        self._on_results_changed()

    def get_runs(self) -> tuple[Run, ...]:
        """Return the runs that have a result, oldest first."""
        return tuple(record.to_run() for record in self.result_list.records if record.result)

    def restore_records(self, records: list[RunRecord]) -> None:
        """Append the `records` of a project, and show the last one with its associator."""
        if records:
            self._show_temporary_scheme(records[-1].associator)
            self.result_list.add_records(records)
            self._on_results_changed()

    def rename_record(self, record: RunRecord, name: str, notes: str) -> None:
        # A run can fail, which removes its record from the list, while its dialog is open.
        if record in self.result_list.records:
            record.name, record.notes = name, notes
            self.result_list.update_label(record)
            self._on_results_changed()

    def open_lab_record(self) -> None:
        """Show the lab record's dialog. If no run is selected for it yet, select the current one."""
        if not self.lab_record.settings.run_indices:
            self.lab_record.include_result(self.selection.result)
        self.lab_record.open_dialog()

    @override
    def showEvent(self, event: QShowEvent) -> None:
        self._check_compatibility()

    def _build_layout(self) -> None:
        heading = make_row(PlainLabel("Result list", role="heading"), None, self.menu_button)
        left_panel = make_panel(
            make_column(make_row(self.start_button, self.stop_button), heading, self.result_list)
        )
        left_panel.setMinimumWidth(150)
        splitter = QSplitter()
        splitter.addWidget(left_panel)
        splitter.addWidget(
            make_panel(make_column(self.slow_run_banner, self.advice_banner, self.views, grow=self.views))
        )
        splitter.setStretchFactor(1, 1)
        settings.persist_splitter_sizes(splitter, "associate", [215, 900])
        scheme_row = make_row(
            PlainLabel("Associator", role="heading"), self.scheme_field, grow=self.scheme_field
        )
        self.setLayout(
            make_column(scheme_row, self.compatibility_banner, splitter, grow=splitter, margin=theme.MARGIN)
        )

    def _connect_signals(self) -> None:
        self.workspace.data_changed.connect(self._check_compatibility)
        self.workspace.opened.connect(self._apply_sample_settings)
        self.views.output.omission_note.run_requested.connect(self._run_on_selected_data)
        self.selection.run_requested.connect(self._run_on_selected_data)
        self.scheme_field.changed.connect(self._on_scheme_changed)
        self.result_list.current_record_changed.connect(self._show_current_record)
        self.result_menu.reapply_requested.connect(self.scheme_field.set_scheme)
        self.result_menu.delete_requested.connect(self.delete_records)
        self.result_menu.rename_requested.connect(self.rename_record)
        self.result_menu.lab_record_requested.connect(lambda: self._export_lab_record(None))
        self.selection.lab_record_requested.connect(self._export_lab_record)
        self.advice_banner.run_requested.connect(self._run_associator)
        self.run_controller.runner.busy_changed.connect(self._update_buttons)
        self.run_controller.started.connect(self.result_list.add_record)
        self.run_controller.progressed.connect(self.views.output.show_progress)
        self.run_controller.finished.connect(self._on_run_finished)
        self.run_controller.failed.connect(self._on_run_failed)
        self.slow_run_banner.run_requested.connect(self._run_on_data_of, Qt.ConnectionType.QueuedConnection)

    def _apply_sample_settings(self) -> None:
        """Show the associator of the sample that was opened. Other data gets the user's own back.

        So does a sample that sets no option and names the user's associator.
        """
        sample = find_sample(self.workspace.path) if self.workspace.path else None
        if sample and sample.associator != self._user_scheme.get_short_name():
            self._show_temporary_scheme(Associator.from_text(sample.associator))
        else:
            self._show_temporary_scheme(self._user_scheme)

    def _show_temporary_scheme(self, associator: Associator) -> None:
        """Make `associator` the current one, without saving it as the user's choice."""
        self.scheme_field.show_scheme(associator)
        self._check_compatibility()

    def _run_on_selected_data(self, associator: Associator) -> None:
        """Run `associator` inside the selected run's wrappers, on that run's data."""
        if record := self.result_list.current_record:
            self._run_on_data_of(associator, record)

    def _run_on_data_of(self, associator: Associator, record: RunRecord) -> None:
        """Run `associator` inside the wrappers of `record`, on its data."""
        associator, self._record_before_run = record.associator.replace_innermost(associator), record
        if record.data is self.workspace.data:
            self._show_temporary_scheme(associator)
        self.run_controller.start_run(associator, record)

    def _on_scheme_changed(self) -> None:
        self._user_scheme = self.scheme_field.scheme
        self._check_compatibility()

    def _check_compatibility(self) -> None:
        if self.isVisible():
            self.compatibility_banner.check_compatibility(keep_undo=True)
            self._update_buttons()

    def _update_buttons(self) -> None:
        is_running, is_blocked = self.run_controller.runner.is_busy, self.compatibility_banner.blocks_start
        had_focus = self.start_button.hasFocus() or self.stop_button.hasFocus()
        self.start_button.setEnabled(self.workspace.data is not None and not is_running and not is_blocked)
        self.start_button.setToolTip(
            format_tooltip(self.compatibility_banner.label.text() if is_blocked else "Ctrl+R")
        )
        self.stop_button.setEnabled(is_running)
        self.menu_button.setEnabled(self.result_list.current_record is not None)
        if had_focus:
            (self.stop_button if is_running else self.start_button).setFocus()

    def _run_associator(self, associator: Associator) -> None:
        self.scheme_field.set_scheme(associator)
        self.start_run()

    def _on_run_finished(self, record: RunRecord) -> None:
        self._record_before_run = None
        self.result_list.update_label(record)
        self._on_results_changed()
        if record is self.result_list.current_record:
            self._show_current_record()

    def _on_run_failed(self, record: RunRecord, message: str) -> None:
        if record is self.result_list.current_record and self._record_before_run:
            self.result_list.select_record(self._record_before_run)
        self._record_before_run = None
        self.result_list.remove_records([record])
        show_error(self, message)

    def _show_current_record(self) -> None:
        record = self.result_list.current_record
        self.advice_banner.show_record(record)
        self.views.output.show_record(record)
        self.selection.set_result(record.result if record else None, record.steps if record else ())
        self._update_buttons()

    def _on_results_changed(self) -> None:
        self.lab_record.set_runs([run.to_recorded_run() for run in self.get_runs()])
        self.results_changed.emit()

    def _export_lab_record(self, rule: RuleSelection | None) -> None:
        """Show the lab record's dialog for the current run, and for `rule` or else the selected rule."""
        rules, selected_index = self.selection.rules, self.selection.selected_index
        if rule is None and rules and selected_index is not None:
            rule = RuleSelection.from_rules(rules, selected_index)
        self.lab_record.include_result(self.selection.result, rule)
        self.lab_record.open_dialog()

    def _show_result_menu(self) -> None:
        self.result_menu.show_menu(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))
