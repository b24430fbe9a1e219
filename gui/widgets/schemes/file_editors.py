"""Editors for the path of a second file, and for one of that file's columns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, override

from PySide6.QtCore import QTimer

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import AssocLabError
from assoclab.core.filters.lookup import load_lookup_table
from assoclab.core.options import Option
from assoclab.gui import theme
from assoclab.gui.jobs.runner import JobRunner
from assoclab.gui.widgets.dialogs import choose_file_to_open
from assoclab.gui.widgets.layouts import make_button
from assoclab.gui.widgets.schemes.editors import IndicesEditor, TextEditor

_LOAD_DELAY_MS = 300


class FileEditor(TextEditor):
    """Edits the path of a table, which it loads in a job. It emits `edited` again when `table` changes."""

    def __init__(self, option: Option) -> None:
        browse_button = make_button("Browse...", self._choose_file)
        super().__init__(option, browse_button)
        self.browse_button = browse_button
        self.table: Dataset | None = None
        self._error_message = ""
        self._runner = JobRunner(self)
        self._load_timer = QTimer(self, singleShot=True, interval=_LOAD_DELAY_MS)
        self._load_timer.timeout.connect(self._load_table)
        self.control.textEdited.connect(lambda: self._load_timer.start())

    @override
    def set_value(self, value: str) -> None:
        super().set_value(value)
        self._load_table()

    @override
    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        theme.set_role(self.hint_label, "error" if self._error_message else "muted")
        if self._error_message:
            self.hint_label.setText(self._error_message)
        elif self.table is not None:
            self.hint_label.setText(f"{Path(self.get_value()).name}: {len(self.table):,} rows")

    def _choose_file(self) -> None:
        choose_file_to_open(
            self, "Open a table of names", "All files (*)", lambda path: self.set_value(str(path))
        )

    def _load_table(self) -> None:
        self._runner.discard_job()
        self.table, self._error_message = None, ""
        if path := self.get_value():
            self._runner.start_job(
                lambda progress: load_lookup_table(path, progress), self._on_loaded, on_error=self._on_failed
            )

    def _on_loaded(self, table: Dataset) -> None:
        self.table = table
        self.edited.emit()

    def _on_failed(self, error: AssocLabError) -> None:
        self._error_message = str(error)
        self.edited.emit()


class FileColumnEditor(IndicesEditor):
    """Edits one column of the table that `file_editor` has loaded."""

    def __init__(self, option: Option, file_editor: FileEditor) -> None:
        super().__init__(option)
        self._file_editor = file_editor

    @override
    def update_hints(self, data: Dataset | None, values: Mapping[str, Any]) -> None:
        super().update_hints(self._file_editor.table, values)
