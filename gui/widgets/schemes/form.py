"""A form with a row for each option of a scheme, validated on every edit."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.filters import Filter
from assoclab.core.options import Option, OptionType, Scheme
from assoclab.core.progress import Progress
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.labels import PlainLabel, format_tooltip
from assoclab.gui.widgets.schemes import editors
from assoclab.gui.widgets.schemes.conditions_editor import ConditionsEditor
from assoclab.gui.widgets.schemes.file_editors import FileColumnEditor, FileEditor
from assoclab.gui.widgets.schemes.nested_editors import ChainEditor, SchemeEditor
from assoclab.gui.workspace import Workspace


class OptionForm(QWidget):
    """Edits the options of `scheme`.

    `upstream_filters` are applied to the workspace's data before it reaches the scheme, if that is nested.
    """

    validated = Signal()

    def __init__(self, scheme: Scheme, workspace: Workspace, upstream_filters: Sequence[Filter]) -> None:
        super().__init__()
        self.scheme: Scheme | None = scheme
        """The scheme that the editors describe, or None while `error_message` is set."""
        self.error_message = ""
        self._scheme_type, self._workspace, self._upstream_filters = type(scheme), workspace, upstream_filters
        self._data = None if upstream_filters else workspace.data
        self._explicit_options: set[str] = set()
        """The names of the options whose value is explicit, so that no dynamic default replaces it."""
        self._inert_flags: tuple[str, ...] = ()
        options = list(scheme.get_options())
        if scheme.lists_options_alphabetically:
            options.sort(key=lambda option: option.label.lower())
        self.editors: dict[str, editors.OptionEditor] = {}
        for option in options:
            self.editors[option.label] = self._make_editor(option)
        self._build_layout()
        self.show_scheme(scheme)
        if upstream_filters and workspace.data is not None:
            self._apply_upstream_filters(workspace.data)

    def show_scheme(self, scheme: Scheme) -> None:
        values, self._inert_flags = scheme.get_values(), scheme.inert_flags
        for editor in self.editors.values():
            editor.set_value(values[editor.option.name])
        dynamic_defaults = scheme.get_dynamic_defaults(values)
        self._explicit_options = {
            name for name, default in dynamic_defaults.items() if values[name] != default
        }
        self._validate_options()

    def _build_layout(self) -> None:
        # In a scroll area, QFormLayout clips wrapped labels once their text has changed.
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(5)
        grid.setHorizontalSpacing(theme.MARGIN)
        grid.setColumnStretch(1, 1)
        for row, (name, editor) in enumerate(self.editors.items()):
            label = editors.Caption(name, editor.activate_control)
            label.setToolTip(format_tooltip(editor.option.help))
            label.setMinimumHeight(editor.minimumHeight())
            if editor.option.value_type is OptionType.CONDITIONS:
                grid.addWidget(editor, row, 0, 1, 2)
            else:
                grid.addWidget(label, row, 0, Qt.AlignmentFlag.AlignRight)
                grid.addWidget(editor, row, 1)
            editor.edited.connect(lambda option=editor.option: self._on_option_edited(option))
        if not self.editors:
            grid.addWidget(PlainLabel(f"This {self._scheme_type.noun} has no options.", role="muted"), 0, 1)
        grid.setRowStretch(grid.rowCount(), 1)

    def _make_editor(self, option: Option) -> editors.OptionEditor:
        match option.value_type:
            case OptionType.SWITCH:
                return editors.SwitchEditor(option)
            case OptionType.CHOICE:
                return editors.ChoiceEditor(option)
            case OptionType.ATTRIBUTE | OptionType.ATTRIBUTES:
                return editors.IndicesEditor(option)
            case OptionType.LABELS:
                options = self._scheme_type.get_options()
                attribute_option = next(
                    other for other in options if other.value_type is OptionType.ATTRIBUTE
                )
                return editors.IndicesEditor(option, attribute_option)
            case OptionType.NAMES:
                return editors.NamesEditor(option)
            case OptionType.SUPPORT if option.maximum == 1:
                return editors.SupportEditor(option)
            case OptionType.CONDITIONS:
                return ConditionsEditor(option)
            case OptionType.FILE:
                return FileEditor(option)
            case OptionType.FILE_COLUMN:
                file_editor = next(other for other in self.editors.values() if isinstance(other, FileEditor))
                return FileColumnEditor(option, file_editor)
            case OptionType.SCHEME:
                return SchemeEditor(option, self._workspace, lambda: self._upstream_filters)
            case OptionType.LAST_SCHEME:
                return SchemeEditor(option, self._workspace, self._get_nested_upstream_filters)
            case OptionType.SCHEMES:
                return ChainEditor(option, self._workspace, lambda: self._upstream_filters)
        return editors.TextEditor(option)

    def _get_nested_upstream_filters(self) -> list[Filter]:
        """Return the upstream filters, followed by the values of this scheme's own filter options."""
        own_filters = (
            editor.get_value()
            for editor in self.editors.values()
            if editor.option.value_type is OptionType.SCHEME and editor.option.family is Filter
        )
        return [*self._upstream_filters, *own_filters]

    def _apply_upstream_filters(self, data: Dataset) -> None:
        """Filter `data` in a job, so that hints show the scheme's actual input. On failure they show none."""

        def on_filtered(filtered: Dataset) -> None:
            self._data = filtered
            self._validate_options()

        JobRunner(self).start_job(
            partial(_apply_filters, self._upstream_filters, data), on_filtered, on_error=lambda _: None
        )

    def _on_option_edited(self, option: Option) -> None:
        self._explicit_options.add(option.name)
        self._validate_options()

    def _validate_options(self) -> None:
        values, errors = self._read_values()
        self.scheme = None
        if not errors:
            try:
                self.scheme = self._scheme_type(**values, inert_flags=self._inert_flags)
            except OptionError as error:
                errors.append(error)
        self.error_message = str(errors[0]) if errors else ""
        for editor in self.editors.values():
            messages = (str(error) for error in errors if error.option_name == editor.option.name)
            editor.show_error(next(messages, ""))
            editor.show_value_hint(self._format_value_hint(editor.option))
            editor.update_hints(self._data, values)
        self.validated.emit()

    def _read_values(self) -> tuple[dict[str, Any], list[OptionError]]:
        """Return the valid values by option name, with dynamic defaults applied, and the parse errors."""
        values, errors = {}, []
        for editor in self.editors.values():
            try:
                values[editor.option.name] = editor.get_value()
            except OptionError as error:
                errors.append(error)
        dynamic_defaults = self._scheme_type.get_dynamic_defaults(values)
        for editor in self.editors.values():
            name = editor.option.name
            if name in dynamic_defaults and name not in self._explicit_options:
                values[name] = dynamic_defaults[name]
                editor.set_value(values[name])
        return values, errors

    def _format_value_hint(self, option: Option) -> str:
        row_count = len(self._data or ())
        return self.scheme.format_option_hint(option, row_count) if self.scheme and row_count else ""


def _apply_filters(filters: Sequence[Filter], data: Dataset, progress: Progress) -> Dataset:
    for data_filter in filters:
        data = data_filter.apply_to(data, progress)
    return data
