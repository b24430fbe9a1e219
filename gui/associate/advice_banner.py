"""A banner that explains why the selected run has no useful rules, and suggests settings that give some."""

from functools import partial

from PySide6.QtCore import Signal

from assoclab.core.analysis.suggestions import Diagnosis, Suggestion, diagnose_run
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.progress import Progress, ProgressEvent
from assoclab.core.project.absent_labels import make_absent_label_step
from assoclab.gui.associate.state.run_record import RunRecord
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.banner import Banner, BannerAction
from assoclab.gui.workspace import Workspace


class AdviceBanner(Banner):
    run_requested = Signal(object)
    """Carries the Associator to run."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._record: RunRecord | None = None
        self._runner = JobRunner(self)
        workspace.data_changed.connect(self._update_message)

    def show_record(self, record: RunRecord | None) -> None:
        """Show the advice for `record`. Start a background search for it, unless one has already finished."""
        self._runner.discard_job()
        self._record = record
        model = record.model if record and record.is_complete and not record.advice_search_finished else None
        if isinstance(model, CycleModel):

            def search_for_advice(progress: Progress) -> None:
                for diagnosis in diagnose_run(model.data, model, progress):
                    progress.send_event(diagnosis)

            self._runner.start_job(
                search_for_advice,
                self._on_search_finished,
                on_event=self._on_event,
                on_error=self._on_search_finished,
                on_cancelled=self._update_message,
            )
        self._update_message()

    def _on_event(self, event: ProgressEvent) -> None:
        if self._record and isinstance(event, Diagnosis):
            self._record.advice = event
            self._update_message()

    def _on_search_finished(self, _: object) -> None:
        assert self._record
        self._record.advice_search_finished = True
        self._update_message()

    def _update_message(self) -> None:
        record = self._record
        # Advice is verified on the run's data, so it does not apply once the workspace has other data.
        if not record or not record.advice or record.data is not self._workspace.data:
            self.clear_message()
            return
        suggestions = record.advice.suggestions
        actions = [
            BannerAction(
                suggestion.title, partial(self._apply_suggestion, record, suggestion), suggestion.evidence
            )
            for suggestion in suggestions
        ]
        if actions:
            suffix = (
                " These have been checked to give rules:"
                if len(actions) > 1
                else " This has been checked to give rules:"
            )
        else:
            suffix = " Looking for settings that give rules…" if self._runner.is_busy else ""
        self.show_message(record.advice.reason + suffix, actions, "warning")

    def _apply_suggestion(self, record: RunRecord, suggestion: Suggestion) -> None:
        if suggestion.data is None:
            self.run_requested.emit(record.associator.replace_innermost(suggestion.associator))
        else:
            assert record.result
            self._workspace.push_change(
                suggestion.data, make_absent_label_step(record.result, suggestion.data)
            )
            self.run_requested.emit(suggestion.associator)
