"""A banner that runs a "Find rules about" search, and says that the table shows its rules, not the run's."""

from assoclab.core.associators.base import RuleModel
from assoclab.core.errors import AssocLabError
from assoclab.core.mining.patterns import Rules
from assoclab.core.text_format import format_count
from assoclab.gui.associate.state.selection import ResultSelectionModel
from assoclab.gui.associate.views.rules.search_dialog import RuleSearchDialog
from assoclab.gui.associate.views.rules.search_request import RuleSearchRequest
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.banner import Banner, BannerAction, Tone
from assoclab.gui.widgets.dialogs import open_dialog


class RuleSearchBanner(Banner):
    def __init__(self, selection: ResultSelectionModel) -> None:
        super().__init__(closable=False)
        self._selection = selection
        self._runner = JobRunner(self)
        self._last_request: RuleSearchRequest | None = None
        selection.result_changed.connect(self._on_result_changed)

    def open_search_dialog(self) -> None:
        if model := self._selection.get_model(RuleModel):
            dialog = RuleSearchDialog(self, model, self._last_request)
            dialog.search_requested.connect(self._start_search)
            # The dialog's item indices are not valid for another result.
            self._selection.result_changed.connect(dialog.reject)
            open_dialog(dialog)

    def _start_search(self, request: RuleSearchRequest) -> None:
        model, self._last_request = self._selection.get_model(RuleModel), request
        assert model
        self._restore_run_rules()
        description = request.format_constraints(model.rules.items)
        self.show_message(
            f"Looking for rules {description}…", [BannerAction("Stop", self._runner.cancel_job)]
        )
        self._runner.start_job(
            lambda progress: request.find_rules(model, progress),
            lambda rules: self._on_search_finished(request, rules),
            on_error=self._on_search_failed,
            on_cancelled=self.clear_message,
        )

    def _on_search_finished(self, request: RuleSearchRequest, rules: Rules) -> None:
        description = request.format_constraints(rules.items)
        self._selection.set_rules(rules)
        if not rules:
            self._show_outcome(f"There is no rule {description}. Try fewer rows or fewer items.", "warning")
            return
        extent = (
            f"the best {format_count(len(rules), 'rule')}" if len(rules) == request.limit else "every rule"
        )
        self._show_outcome(
            f"A separate search, not the run's output: {extent} {description}, by {request.metric_title}."
        )

    def _on_search_failed(self, error: AssocLabError) -> None:
        self._show_outcome(str(error), "warning")

    def _show_outcome(self, text: str, tone: Tone = "info") -> None:
        self.show_message(
            text,
            [
                BannerAction("Change...", self.open_search_dialog),
                BannerAction("Back to the run's rules", self._restore_run_rules),
            ],
            tone,
        )

    def _restore_run_rules(self) -> None:
        self.clear_message()
        model = self._selection.get_model(RuleModel)
        if model and self._selection.has_search_rules:
            self._selection.set_rules(model.rules)

    def _on_result_changed(self) -> None:
        self._runner.discard_job()
        self._last_request = None
        self.clear_message()
