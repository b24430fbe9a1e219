"""Saves the workspace's data in a worker thread."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from assoclab.core.data.dataset import Dataset
from assoclab.core.formats.registry import format_save_filters, get_save_layout, list_save_losses, write_file
from assoclab.core.formats.streams import get_stem
from assoclab.core.lab_record.settings import get_data_name
from assoclab.core.progress import Progress
from assoclab.gui.files.file_stamps import FileStamps, read_stamp
from assoclab.gui.jobs.save_manager import get_save_manager
from assoclab.gui.widgets.dialogs import ask_question, choose_file_to_save, show_error
from assoclab.gui.workspace import Workspace
from assoclab.resources.samples import SAMPLES
lazy from assoclab.core.formats.size_estimate import LARGE_FILE_BYTES, estimate_file_size, format_file_size

type _Callback = Callable[[], object]


def is_sample(path: Path) -> bool:
    return any(path.resolve() == sample.path.resolve() for sample in SAMPLES)


def suggest_file_stem(data: Dataset, path: Path | None) -> str:
    """Return a file name for `data`, which came from `path`. It has no dot, so a dialog appends a suffix."""
    return (get_stem(path) if path else get_data_name(data)[:60]).replace(".", "-") or "data"


class DataSaver(QObject):
    saved = Signal(object)
    """Emitted with the path of the file."""

    def __init__(self, workspace: Workspace, stamps: FileStamps, dialog_parent: QWidget) -> None:
        super().__init__(dialog_parent)
        self._workspace, self._stamps, self._dialog_parent = workspace, stamps, dialog_parent
        self._data_generation = 0
        workspace.opened.connect(self._on_data_opened)

    def choose_and_save(self, on_saved: _Callback | None, suggested_path: Path | None = None) -> None:
        """Ask for a path and save. The default is ARFF, named after `suggested_path` or the open file."""
        data, path = self._workspace.data, suggested_path or self._workspace.path
        if data is None:
            return

        def on_path_selected(target: Path) -> None:
            # Tables and baskets both end in .csv, so the selected filter determines the layout.
            layout = get_save_layout(target, dialog.selectedNameFilter())
            self._stamps.confirm_overwrite(
                target,
                partial(self._confirm_and_save, target, layout, on_saved),
                partial(self.choose_and_save, on_saved, target),
            )

        dialog = choose_file_to_save(
            self._dialog_parent,
            "Save data",
            suggest_file_stem(data, path),
            format_save_filters(),
            on_path_selected,
        )

    def _confirm_and_save(self, path: Path, layout: str | None, on_saved: _Callback | None = None) -> None:
        data, generation = self._workspace.data, self._data_generation
        assert data is not None
        if is_sample(path):
            show_error(
                self._dialog_parent, f"{path.name} is one of the samples. Save under another name or folder."
            )
            return

        def check_output(progress: Progress) -> tuple[int, list[str]]:
            byte_count = estimate_file_size(data, path.name, layout, progress)
            # The size is 0 if the data cannot be saved this way. Writing then gives the reason.
            return byte_count, list_save_losses(data, path, layout, progress) if byte_count else []

        def on_checked(result: tuple[int, list[str]]) -> None:
            byte_count, losses = result
            write: _Callback = partial(
                self._start_writing, data, generation, path, layout, not losses, on_saved
            )
            size_text = format_file_size(path.name, byte_count)
            is_large = byte_count > LARGE_FILE_BYTES
            actions: dict[str, _Callback]
            if losses:
                lines = [f"{path.name} cannot store:", *(f"•  {loss}" for loss in losses)]
                lines += ["", "ARFF stores everything.", *([size_text] if is_large else [])]
                actions = {
                    "Save as &ARFF...": lambda: self.choose_and_save(on_saved, path),
                    "&Save anyway": write,
                }
                ask_question(self._dialog_parent, "\n".join(lines), actions)
            elif is_large:
                actions = {
                    "&Save": write,
                    "Choose another &format...": lambda: self.choose_and_save(on_saved, path),
                }
                ask_question(self._dialog_parent, size_text, actions)
            else:
                write()

        get_save_manager().start_check(self._dialog_parent, path, check_output, on_checked)

    def _start_writing(
        self,
        data: Dataset,
        generation: int,
        path: Path,
        layout: str | None,
        is_lossless: bool,
        on_saved: _Callback | None,
    ) -> None:
        """Write `data` in a job. The workspace counts as saved only if the file `is_lossless`."""

        def on_written() -> None:
            self._stamps.set_stamp(path, read_stamp(path))
            if is_lossless and self._data_generation == generation:
                self._workspace.mark_saved(path, data)
            elif self._workspace.path == path:
                self._workspace.mark_unsaved()
            self.saved.emit(path)
            # Changes that were made during the save are not in the file.
            if on_saved and self._workspace.data is data:
                on_saved()

        get_save_manager().start_save(
            self._dialog_parent,
            path,
            lambda progress: write_file(data, path, layout, progress),
            on_written,
        )

    def _on_data_opened(self) -> None:
        """Start a new generation, so that a save still in progress does not give its path to the new data."""
        self._data_generation += 1
