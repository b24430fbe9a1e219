"""Open, Save and the recent files. The workspace changes only after a file has been read completely."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import AssocLabError
from assoclab.core.formats.encoding import DecodingError
from assoclab.core.formats.registry import (
    PROJECT,
    PROJECT_SUFFIX,
    DataFile,
    FileFormat,
    detect_format,
    format_open_filters,
)
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.lab_record.settings import get_data_name
from assoclab.core.progress import Progress
from assoclab.core.project.steps import make_load_step
from assoclab.gui.files import recent_files
from assoclab.gui.files.file_stamps import FileStamp, FileStamps, read_stamp
from assoclab.gui.files.load_error_dialog import LoadErrorDialog
from assoclab.gui.files.saving import DataSaver, is_sample
from assoclab.gui.widgets.dialogs import ask_question, choose_file_to_open, open_dialog
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.workspace import Workspace
lazy from assoclab.core.formats.tables.preview import Preview, build_preview
lazy from assoclab.core.formats.tables.table_file import TableFile
lazy from assoclab.gui.files.encodings import choose_encoding
lazy from assoclab.gui.files.import_dialog import ImportDialog
lazy from assoclab.gui.files.paste_dialog import PasteDialog


def _has_project_suffix(path: Path | None) -> bool:
    return path is not None and path.suffix.lower() == PROJECT_SUFFIX


class FileActions(QObject):
    recent_changed = Signal()
    project_open_requested = Signal(object)
    """Carries the path of a file to open that is a project."""
    project_save_requested = Signal(object)
    """Carries the function to call once the open project is saved."""
    transactions_entered = Signal()
    """Emitted after typed or pasted transactions have become the data of the workspace."""
    keep_rows_requested = Signal()
    """Emitted after a table has opened whose rows the user asked to select in the import dialog."""

    def __init__(self, workspace: Workspace, dialog_parent: QWidget) -> None:
        super().__init__(dialog_parent)
        self._workspace, self._dialog_parent = workspace, dialog_parent
        self.stamps = FileStamps(dialog_parent)
        self._saver = DataSaver(workspace, self.stamps, dialog_parent)
        self._saver.saved.connect(self.add_recent_file)
        self._typed_text = ""
        workspace.paste_requested.connect(self.type_transactions)

    def choose_and_open(self) -> None:
        choose_file_to_open(self._dialog_parent, "Open file", format_open_filters(), self.open_path)

    def open_path(self, path: Path | str) -> None:
        self._confirm_and_open(Path(path).absolute())

    def open_recent(self, path: Path) -> None:
        """Open `path` with the options that last read it, or as `open_path` does if none are stored."""
        self._confirm_and_open(path, recent_files.get_recent_options(path))

    def type_transactions(self, text: str = "") -> None:
        """Show the dialog for typing transactions. It starts with `text`, or with what was last typed."""
        self.confirm_discard(lambda: self._show_paste_dialog(text or self._typed_text))

    def save(self, on_saved: Callable[[], object] | None = None) -> None:
        """Ask for a path and save the data. Call `on_saved` only if the file is written."""
        self._saver.choose_and_save(on_saved)

    def confirm_discard(self, on_confirmed: Callable[[], object]) -> None:
        """Call `on_confirmed` after the user saves or discards the changes, or at once if there are none.

        Only changes to the data count, because the results stay in their list when other data is opened.
        """
        data = self._workspace.data
        if data is None or not self._workspace.is_modified:
            on_confirmed()
            return
        name = truncate_text(self._workspace.path.name if self._workspace.path else get_data_name(data))
        actions: dict[str, Callable[[], object]] = (
            {"&Save project": partial(self.project_save_requested.emit, on_confirmed)}
            if _has_project_suffix(self._workspace.path)
            else {"&Save...": partial(self.save, on_confirmed)}
        )
        actions["&Discard changes"] = on_confirmed
        ask_question(self._dialog_parent, f"The changes to {name} have not been saved.", actions)

    def get_recent_files(self) -> list[Path]:
        """Return the recently opened or saved files, newest first."""
        return recent_files.get_recent_files()

    def _confirm_and_open(self, path: Path, options: ImportOptions | None = None) -> None:
        if _has_project_suffix(path):
            # A project replaces the results too, so it has its own question.
            self.project_open_requested.emit(path)
        else:
            self.confirm_discard(partial(self._start_opening, path, options))

    def _start_opening(self, path: Path, options: ImportOptions | None = None) -> None:
        """Open `path` in a job, as `load` does. Without `options`, a table is previewed first."""

        def open_file(progress: Progress) -> tuple[DataFile, FileFormat]:
            progress.report_status(f"Opening {path.name}")
            file_format = detect_format(path)
            return file_format.open(path, progress), file_format

        def on_opened(result: tuple[DataFile, FileFormat]) -> None:
            file, file_format = result
            if file_format is PROJECT:
                self.project_open_requested.emit(path)
                return
            if not file_format.has_import_options:
                self._start_reading(file, options or ImportOptions())
                return
            assert isinstance(file, TableFile)
            if options:
                self._start_reading(file, options, partial(self._start_preview, file))
            else:
                self._start_preview(file)

        self._workspace.start_loading(path.name, open_file, on_opened, partial(self.show_load_error, path))

    def _start_preview(self, file: TableFile, options: ImportOptions | None = None) -> None:
        """Build the preview of `file` in a job, and then show the import dialog."""

        def preview_file(progress: Progress) -> Preview:
            progress.report_status(f"Opening {file.path.name}")
            preview = build_preview(file, options or ImportOptions(), progress)
            # Another sheet or encoding may help, even if no row can be shown.
            can_be_fixed = len(file.sheet_names) > 1 or isinstance(preview.error, DecodingError)
            if preview.error and not preview.rows and not can_be_fixed:
                raise preview.error
            return preview

        def read_file(on_opened: Callable[[], object] | None, selected: ImportOptions) -> None:
            self._start_reading(
                file, selected, partial(self._start_preview, file, selected), on_opened=on_opened
            )

        def show_dialog(preview: Preview) -> None:
            dialog = ImportDialog(self._dialog_parent, file, preview, options)
            dialog.options_accepted.connect(partial(read_file, None))
            dialog.keep_rows_requested.connect(partial(read_file, self.keep_rows_requested.emit))
            open_dialog(dialog)

        on_error = partial(self.show_load_error, file.path)
        self._workspace.start_loading(file.path.name, preview_file, show_dialog, on_error)

    def _show_paste_dialog(self, text: str, options: ImportOptions | None = None) -> None:
        def on_accepted(selected: ImportOptions) -> None:
            reopen_dialog = partial(self._show_paste_dialog, self._typed_text, selected)
            self._start_reading(dialog.file, selected, reopen_dialog, is_typed=True)

        def on_text_changed() -> None:
            self._typed_text = dialog.text_edit.toPlainText()

        self._typed_text = text
        dialog = PasteDialog(self._dialog_parent, text, options)
        dialog.text_edit.textChanged.connect(on_text_changed)
        dialog.options_accepted.connect(on_accepted)
        open_dialog(dialog)

    def _start_reading(
        self,
        file: DataFile,
        options: ImportOptions,
        on_change_options: Callable[[], object] | None = None,
        skip_bad_rows: bool = False,
        is_typed: bool = False,
        on_opened: Callable[[], object] | None = None,
    ) -> None:
        """Read `file` in a job, then call `on_opened`. After an error, offer `on_change_options`."""
        path = file.path

        def read_file(progress: Progress) -> tuple[FileStamp | None, Dataset]:
            return read_stamp(path), file.read(options, progress, skip_bad_rows)

        def on_read(outcome: tuple[FileStamp | None, Dataset]) -> None:
            stamp, data = outcome
            step = make_load_step(
                data, "the typed transactions" if is_typed else path.name, options, skip_bad_rows
            )
            self._workspace.open_dataset(data, None if is_typed else path, step, options)
            if is_typed:
                self.transactions_entered.emit()
            elif not is_sample(path):
                self.stamps.set_stamp(path, stamp)
                self.add_recent_file(path, options)
            if on_opened:
                on_opened()

        def on_error(error: AssocLabError) -> None:
            skip_rows = partial(
                self._start_reading, file, options, on_change_options, True, is_typed, on_opened
            )
            change_options = on_change_options
            # An ARFF file has no import dialog in which to choose the encoding.
            if not change_options and (isinstance(error, DecodingError) or options.encoding):
                change_options = partial(self._choose_encoding, file)
            self.show_load_error(path, error, skip_rows, change_options)

        self._workspace.start_loading(path.name, read_file, on_read, on_error)

    def _choose_encoding(self, file: DataFile) -> None:
        choose_encoding(
            self._dialog_parent, lambda encoding: self._start_reading(file, ImportOptions(encoding=encoding))
        )

    def show_load_error(
        self,
        path: Path,
        error: AssocLabError,
        on_skip_bad_rows: Callable[[], object] | None = None,
        on_change_options: Callable[[], object] | None = None,
    ) -> None:
        self._workspace.log_message(f"{path.name} was not opened. {error}")
        open_dialog(LoadErrorDialog(self._dialog_parent, path, error, on_skip_bad_rows, on_change_options))

    def add_recent_file(self, path: Path, options: ImportOptions | None = None) -> None:
        recent_files.add_recent_file(path, options)
        self.recent_changed.emit()
