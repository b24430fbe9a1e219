"""A banner that says why the associator cannot run on the data, with filters that fix it."""

from functools import partial

from assoclab.core.analysis.compatibility import (
    FilterSuggestion,
    describe_unsupported_attributes,
    suggest_filters,
    suggest_weight_filters,
)
from assoclab.core.associators.base import Associator
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.weights import describe_weighted_rows
from assoclab.core.project.steps import Step, apply_filter_step
from assoclab.gui.widgets.banner import Banner, BannerAction
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.widgets.schemes.field import SchemeField
from assoclab.gui.workspace import Workspace

_MAX_SCHEME_LENGTH = 200


class CompatibilityBanner(Banner):
    def __init__(self, workspace: Workspace, scheme_field: SchemeField) -> None:
        super().__init__(closable=False)
        self.blocks_start = False
        self._workspace, self._scheme_field = workspace, scheme_field
        self._last_fix: tuple[Dataset, FilterSuggestion] | None = None
        """The output of the last fix, and that fix."""

    def check_compatibility(self, *, keep_undo: bool = False) -> None:
        """Check the workspace's data against the associator, and update the message and `blocks_start`.

        With `keep_undo`, keep offering to undo the last fix for as long as its output is the current data.
        """
        data, associator = self._workspace.data, self._scheme_field.scheme
        if not keep_undo or (self._last_fix and self._last_fix[0] is not data):
            self._last_fix = None
        undo_actions = (
            [BannerAction("Undo", self._workspace.undo, "Take the last fix back")] if self._last_fix else []
        )
        message, actions = ("", []) if data is None else self._find_problem(data, associator)
        self.blocks_start = bool(message)
        if message:
            self.show_message(message, actions + undo_actions, "warning")
        elif self._last_fix:
            scheme_text = truncate_text(self._last_fix[1].filter.format_short_text(), _MAX_SCHEME_LENGTH)
            self.show_message(f"Ready to start. Applied {scheme_text}", undo_actions)
        else:
            self.clear_message()

    def _find_problem(self, data: Dataset, associator: Associator) -> tuple[str, list[BannerAction]]:
        """Return the first reason why `associator` cannot run on `data`, or "", and actions that fix it."""

        def make_actions(fixes: list[FilterSuggestion]) -> list[BannerAction]:
            return [BannerAction(fix.title, partial(self._apply_fix, data, fix), fix.effect) for fix in fixes]

        if associator.refuses_weights(data):
            return describe_weighted_rows(data), make_actions(suggest_weight_filters(data))
        if not (indices := associator.find_unsupported_attributes(data)):
            return associator.describe_size_problem(data), []
        actions = make_actions(suggest_filters(data, associator, indices))
        if alternative := associator.suggest_alternative(data):
            use_alternative = partial(self._scheme_field.set_scheme, alternative)
            actions.append(BannerAction(f"Use {alternative.get_short_name()}", use_alternative))
        return describe_unsupported_attributes(data, associator, indices), actions

    def _apply_fix(self, data: Dataset, fix: FilterSuggestion) -> None:
        def on_filtered(outcome: tuple[Dataset, Step]) -> None:
            self._last_fix = outcome[0], fix
            self._workspace.push_change(*outcome)

        self._workspace.runner.start_job(partial(apply_filter_step, data, fix.filter), on_filtered)
