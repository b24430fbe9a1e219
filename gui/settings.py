"""Settings that persist between sessions, stored as JSON values in an INI file."""

import json
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QSplitter

_MAX_SPLITTER_SIZE = 100_000


def _open_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "assoclab", "settings")


def get_settings_path() -> Path:
    return Path(_open_settings().fileName())


def set_value(key: str, value: bool | float | str | list[str] | list[int]) -> None:
    _open_settings().setValue(key, json.dumps(value))


def get_value[T: (bool, int, float, str, list[str], list[int])](key: str, default: T) -> T:
    """Return the value of `key`, or `default` if it is missing, corrupt or of another type than `default`.

    The items of a list must have the type of `default[0]`, or be strings if `default` is empty.
    """
    try:
        value = json.loads(str(_open_settings().value(key)))
    except ValueError, RecursionError:
        return default
    if isinstance(default, list) and isinstance(value, list):
        item_type = type(default[0]) if default else str
        return value if all(type(item) is item_type for item in value) else default
    return value if type(value) is type(default) else default


def get_last_directory() -> Path:
    """Return the directory in which file dialogs start: the last one used, or else the home directory."""
    directory = Path(get_value("folder", str(Path.home())))
    try:
        return directory if directory.is_dir() else Path.home()
    except OSError:
        return Path.home()


def update_last_directory(file_path: Path) -> None:
    """Make the next file dialog start in the directory of `file_path`."""
    set_value("folder", str(file_path.absolute().parent))


def persist_splitter_sizes(splitter: QSplitter, name: str, default_sizes: list[int]) -> None:
    """Restore the sizes saved as `name`, or `default_sizes`, and save them whenever a handle is moved.

    Call it after adding the widgets of `splitter`.
    """
    key = f"splitters/{name}"
    saved_sizes = get_value(key, default_sizes)
    is_valid = len(saved_sizes) == len(default_sizes) and all(
        0 < size < _MAX_SPLITTER_SIZE for size in saved_sizes
    )
    splitter.setChildrenCollapsible(False)
    splitter.setSizes(saved_sizes if is_valid else default_sizes)
    splitter.splitterMoved.connect(lambda: set_value(key, splitter.sizes()))
