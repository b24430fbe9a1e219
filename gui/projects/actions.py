"""Open and Save for projects, and applying their steps to another file.

The open work is replaced only after the new project has been read completely.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from assoclab.core.errors import AssocLabError
from assoclab.core.formats.registry import PROJECT_SUFFIX, format_open_filters
from assoclab.core.lab_record.settings import get_data_name
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count, format_list
from assoclab.gui.files.actions import FileActions
from assoclab.gui.files.file_stamps import FileStamp, read_stamp
from assoclab.gui.files.saving import suggest_file_stem
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.projects.document import PreparedProject, ProjectDocument, prepare_project
from assoclab.gui.widgets.dialogs import ask_question, choose_file_to_open, choose_file_to_save, show_error
from assoclab.gui.widgets.labels import truncate_text
from assoclab.gui.workspace import Workspace
lazy from assoclab.core.project.replay import apply_steps
lazy from assoclab.core.project.storage import load_project, write_project

type _Callback = Callable[[], object]


class ProjectActions(QObject):
    def __init__(
        self, document: ProjectDocument, workspace: Workspace, files: FileActions, dialog_parent: QWidget
    ) -> None:
        super().__init__(dialog_parent)
        self.document = document
        self._workspace, self._files, self._dialog_parent = workspace, files, dialog_parent
        files.project_open_requested.connect(self.open_project)
        files.project_save_requested.connect(self.save_project)

    def open_project(self, path: Path) -> None:
        def read_project(progress: Progress) -> tuple[FileStamp | None, PreparedProject]:
            return read_stamp(path), prepare_project(load_project(path, progress), progress)

        def show_project(stamp: FileStamp | None, prepared: PreparedProject) -> None:
            # The answer to the question may have been to save over the file that was just read.
            if read_stamp(path) != stamp:
                self.open_project(path)
                return
            message = f"Opened {path.name}: {format_count(len(prepared.records), 'result')}"
            self.document.show_project(prepared, path, message)
            self._files.stamps.set_stamp(path, stamp)
            self._files.add_recent_file(path)

        self._workspace.start_loading(
            path.name,
            read_project,
            lambda outcome: self.confirm_discard(partial(show_project, *outcome)),
            partial(self._files.show_load_error, path),
        )

    def recover_project(self, path: Path, on_recovered: _Callback) -> None:
        """Show the autosaved project at `path` as unsaved work, and then call `on_recovered`."""

        def show_project(prepared: PreparedProject) -> None:
            self.document.show_project(prepared, None, "Recovered the unsaved work")
            on_recovered()

        self._workspace.start_loading(
            "The unsaved work",
            lambda progress: prepare_project(load_project(path, progress), progress),
            lambda prepared: self.confirm_discard(partial(show_project, prepared)),
            lambda error: show_error(self._dialog_parent, f"The work cannot be recovered. {error}"),
        )

    def save_project(self, on_saved: _Callback | None = None) -> None:
        """Save to the project's file, or else ask for a path. Call `on_saved` only if all work is saved."""
        if self.document.path:
            self._confirm_and_save(self.document.path, on_saved)
        else:
            self.choose_and_save(on_saved)

    def choose_and_save(self, on_saved: _Callback | None = None) -> None:
        if (data := self._workspace.data) is not None:
            choose_file_to_save(
                self._dialog_parent,
                "Save project",
                suggest_file_stem(data, self.document.path or self._workspace.path),
                f"AssocLab projects (*{PROJECT_SUFFIX})",
                lambda path: self._save_to_selected_path(path, on_saved),
            )

    def choose_and_apply_steps(self) -> None:
        choose_file_to_open(
            self._dialog_parent, "Apply these steps to another file", format_open_filters(), self._apply_steps
        )

    def confirm_discard(self, on_confirmed: _Callback) -> None:
        """Call `on_confirmed` after the user saves or discards the unsaved work, or at once without any."""
        document = self.document
        if not document.is_modified:
            on_confirmed()
        elif document.path or document.unsaved_result_count or document.has_unsaved_record:
            save_text = "&Save project" if document.path else "&Save project..."
            choices: dict[str, _Callback] = {
                save_text: partial(self.save_project, on_confirmed),
                "&Discard changes": on_confirmed,
            }
            ask_question(self._dialog_parent, self._format_unsaved_work(), choices)
        else:
            self._files.confirm_discard(on_confirmed)

    def _format_unsaved_work(self) -> str:
        document, data = self.document, self._workspace.data
        if document.path:
            return f"The changes to {truncate_text(document.path.name)} have not been saved."
        parts = []
        if result_count := document.unsaved_result_count:
            parts.append(format_count(result_count, "result"))
        if data is not None and self._workspace.is_modified:
            parts.append(f"the changes to {truncate_text(get_data_name(data))}")
        if document.has_unsaved_record:
            parts.append("your entries in the lab record")
        return f"You have not saved {format_list(parts)}.\n\nA project keeps all of your work in one file."

    def _save_to_selected_path(self, path: Path, on_saved: _Callback | None) -> None:
        """Save to `path`. Append the project suffix to any other, so that no data file is replaced."""
        if path.suffix.lower() == PROJECT_SUFFIX:
            self._confirm_and_save(path, on_saved)
            return
        path = path.with_name(path.name + PROJECT_SUFFIX)
        save = partial(self._confirm_and_save, path, on_saved)
        if read_stamp(path):
            ask_question(self._dialog_parent, f"{path.name} already exists.", {"&Replace it": save})
        else:
            save()

    def _confirm_and_save(self, path: Path, on_saved: _Callback | None) -> None:
        generation = self.document.generation

        def retry_save(_succeeded: bool) -> None:
            if generation == self.document.generation:
                self._confirm_and_save(path, on_saved)

        if get_save_manager().is_busy:
            # Two concurrent saves to one path could finish in either order.
            get_save_manager().save_finished.connect(retry_save, Qt.ConnectionType.SingleShotConnection)
        else:
            self._files.stamps.confirm_overwrite(
                path, partial(self._start_writing, path, on_saved), partial(self.choose_and_save, on_saved)
            )

    def _start_writing(self, path: Path, on_saved: _Callback | None) -> None:
        project, generation = self.document.get_project(), self.document.generation

        def on_written() -> None:
            self._files.stamps.set_stamp(path, read_stamp(path))
            self._files.add_recent_file(path)
            self.document.mark_saved(project, path, generation)
            # A run can finish during the save. Its result is not in the file.
            if on_saved:
                self.confirm_discard(on_saved)

        get_save_manager().start_save(
            self._dialog_parent, path, partial(write_project, project, path), on_written
        )

    def _apply_steps(self, path: Path) -> None:
        project = self.document.get_project()

        def show_project(prepared: PreparedProject) -> None:
            message = f"Applied the steps to {path.name}: {format_count(len(prepared.records), 'result')}"
            self.document.show_project(prepared, None, message)

        def on_error(error: AssocLabError) -> None:
            self._workspace.log_message(f"The steps were not applied to {path.name}. {error}")
            show_error(self._dialog_parent, f"The steps were not applied to {path.name}.\n\n{error}")

        self._workspace.start_loading(
            path.name,
            lambda progress: prepare_project(apply_steps(project, path, progress), progress),
            lambda prepared: self.confirm_discard(partial(show_project, prepared)),
            on_error,
        )
