"""Holds the lab record's settings and the runs that they refer to."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.lab_record.settings import RecordedRun, RecordSettings
from assoclab.gui.widgets.dialogs import open_dialog
lazy from assoclab.core.analysis.rule_selection import RuleSelection
lazy from assoclab.core.api import Result
lazy from assoclab.gui.associate.lab_record.dialog import LabRecordDialog


class LabRecordController(QObject):
    settings_changed = Signal()
    runs_changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._dialog_parent = parent
        self.settings = RecordSettings()
        self.runs: Sequence[RecordedRun] = ()

    def set_settings(self, settings: RecordSettings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.emit()

    def set_runs(self, runs: Sequence[RecordedRun]) -> None:
        """Replace the list of all runs, and update `settings.run_indices` to select the same results."""
        selected = {run.result for index, run in enumerate(self.runs) if index in self.settings.run_indices}
        self.runs = runs
        run_indices = tuple(index for index, run in enumerate(runs) if run.result in selected)
        self.set_settings(replace(self.settings, run_indices=run_indices))
        self.runs_changed.emit()

    def include_result(self, result: Result | None, rule: RuleSelection | None = None) -> None:
        """Select the run of `result`, in place of a single other run or in addition to several.

        `rule`, if given, becomes the rule that is explained in full.
        """
        settings = self.settings
        indices = {index for index, run in enumerate(self.runs) if run.result is result}
        if len(settings.run_indices) > 1 or not indices:
            indices.update(settings.run_indices)
        if rule:
            premise, consequent = (
                tuple(map(rule.items.get_name, side)) for side in (rule.premise, rule.consequent)
            )
            settings = replace(settings, rule_premise=premise, rule_consequent=consequent)
        self.set_settings(replace(settings, run_indices=tuple(sorted(indices))))

    def open_dialog(self) -> None:
        """Show the dialog, unless there are no runs. Every edit in it goes to `settings` at once."""
        if self.runs:
            dialog = LabRecordDialog(self._dialog_parent, self.settings, self.runs)
            dialog.settings_edited.connect(self.set_settings)
            open_dialog(dialog)
