"""The `datasets` directories, and the data files in them."""

import os
import sys
from contextlib import suppress
from pathlib import Path

lazy import platformdirs

from assoclab.core.formats.registry import FORMATS
from assoclab.core.formats.streams import get_suffix
from assoclab.core.text_format import make_natural_key

_DIRECTORY_NAME = "datasets"


def get_dataset_directories() -> list[Path]:
    """Return the directory beside the program and the user's, or only `ASSOCLAB_DATASETS` if that is set."""
    if name := os.environ.get("ASSOCLAB_DATASETS"):
        return [Path(name).absolute()]
    user_directory = platformdirs.user_data_path("assoclab", appauthor=False)
    return [_get_program_directory() / _DIRECTORY_NAME, user_directory / _DIRECTORY_NAME]


def get_user_directory() -> Path:
    """Return the directory of data sets that downloads are written to. It may not exist."""
    return get_dataset_directories()[-1]


def list_dataset_files(directories: list[Path] | None = None) -> list[Path]:
    """Return the data files in `directories`, by default those of `get_dataset_directories`, sorted by name.

    Of files with the same name, only the one in the first directory is returned.
    """
    suffixes = {suffix for file_format in FORMATS for suffix in file_format.suffixes}
    paths_by_name: dict[str, Path] = {}
    for directory in directories or get_dataset_directories():
        with suppress(OSError):
            for path in directory.iterdir():
                # "~$" starts the name of Excel's lock files.
                if get_suffix(path) in suffixes and not path.name.startswith((".", "~$")) and path.is_file():
                    paths_by_name.setdefault(path.name, path)
    return [paths_by_name[name] for name in sorted(paths_by_name, key=make_natural_key)]


def _get_program_directory() -> Path:
    """Return the checkout, or the directory that has a bundle's executable or its macOS application."""
    if not getattr(sys, "frozen", False):
        return Path(__file__).resolve().parents[2]
    directory = Path(sys.executable).resolve().parent
    return directory.parents[2] if directory.match("*.app/Contents/MacOS") else directory
