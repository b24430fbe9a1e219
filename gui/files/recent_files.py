"""The recently used files, and the import options with which each was read."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from assoclab.core.errors import OptionError
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.gui import settings

_MAX_RECENT_FILES = 10
_PATHS_KEY = "recent"
_OPTIONS_KEY = "recent_options"
"""A JSON object of ImportOptions fields by path. A recent file need not have an entry."""


def get_recent_files() -> list[Path]:
    """Return the recently opened or saved files, newest first."""
    return [Path(name) for name in settings.get_value(_PATHS_KEY, list[str]())[:_MAX_RECENT_FILES]]


def get_recent_options(path: Path) -> ImportOptions | None:
    """Return the options with which `path` was last read, or None if none are stored or they are damaged."""
    try:
        return ImportOptions(**_load_option_fields()[str(path)])
    except KeyError, TypeError, OptionError:
        return None


def add_recent_file(path: Path, options: ImportOptions | None) -> None:
    """Put `path` first in the list, and replace its stored options by `options`."""
    paths = [path, *(other for other in get_recent_files() if other != path)]
    names = list(map(str, paths[:_MAX_RECENT_FILES]))
    fields_by_name = {name: fields for name, fields in _load_option_fields().items() if name in names[1:]}
    if options:
        fields_by_name[str(path)] = asdict(options)
    settings.set_value(_PATHS_KEY, names)
    settings.set_value(_OPTIONS_KEY, json.dumps(fields_by_name))
    settings.update_last_directory(path)


def _load_option_fields() -> dict[str, Any]:
    try:
        return dict(json.loads(settings.get_value(_OPTIONS_KEY, "{}")))
    except ValueError, TypeError:
        return {}
