"""The list of data sets that can be downloaded, with their addresses and checksums."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from assoclab import resources
from assoclab.core.datasets.directories import list_dataset_files
from assoclab.core.errors import DataError
from assoclab.core.formats.streams import open_input


class CatalogEntry(NamedTuple):
    name: str
    url: str
    byte_count: int
    sha256: str


def load_catalog() -> list[CatalogEntry]:
    """Return the entries of the file that `ASSOCLAB_CATALOG` names, or else of the installed catalog."""
    path = Path(os.environ.get("ASSOCLAB_CATALOG") or Path(resources.__file__).with_name("datasets.json"))
    with open_input(path) as stream:
        try:
            return [_parse_entry(fields) for fields in json.load(stream)]
        except ValueError, TypeError, RecursionError:
            raise DataError(
                f"{path} is not a catalog: expected a JSON list of objects with a file name in name, "
                "and with url, bytes and sha256."
            ) from None


def find_missing_entries(directory: Path | None = None) -> list[CatalogEntry]:
    """Return the entries that have no file in `directory`, by default in any directory of data sets."""
    names = {path.name for path in list_dataset_files([directory] if directory else None)}
    return [entry for entry in load_catalog() if entry.name not in names]


def _parse_entry(fields: object) -> CatalogEntry:
    match fields:
        case {"name": str(name), "url": str(url), "bytes": int(byte_count), "sha256": str(sha256)} if (
            name.isprintable() and Path(name).name == name and name.strip(".") and byte_count > 0
        ):
            return CatalogEntry(name, url, byte_count, sha256.lower())
    raise ValueError(f"invalid catalog entry: {fields!r}")
