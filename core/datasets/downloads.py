"""Downloads the catalog's data sets, or the file at one URL. No existing file is replaced."""

import hashlib
import ntpath
import re
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import unquote, urlsplit

from assoclab.core.datasets.catalog import CatalogEntry
from assoclab.core.datasets.directories import get_user_directory
from assoclab.core.datasets.transfer import (
    MAX_DOWNLOAD_BYTES,
    UnreachableHostError,
    fetch_content,
    format_size,
    normalize_url,
)
from assoclab.core.errors import DataError
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.formats.os_errors import format_os_error
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count, format_list

_MAX_NAME_LENGTH = 60
_MAX_LISTED_NAMES = 4


def download_datasets(entries: Sequence[CatalogEntry], directory: Path, progress: Progress) -> None:
    """Write the file of each of `entries` into `directory`, if its checksum matches.

    A failed entry does not stop the others, but a host that is unreachable is tried only once. At the end,
    DataError names the failures and says where to copy those files.
    """
    create_directory(directory)
    total_bytes, finished_bytes = sum(entry.byte_count for entry in entries), 0
    unreachable_hosts: dict[str, str] = {}
    names_by_reason: dict[str, list[str]] = {}

    def report_received(text: str, offset: int, byte_count: int, _total: int | None) -> None:
        progress.report_status(text, (offset + byte_count) / total_bytes)

    for number, entry in enumerate(entries, 1):
        status_text = f"Downloading {entry.name} ({number} of {len(entries)})"
        on_received = partial(report_received, status_text, finished_bytes)
        on_received(0, None)
        finished_bytes += entry.byte_count
        host = urlsplit(normalize_url(entry.url)).netloc
        if (reason := unreachable_hosts.get(host)) is None and not (directory / entry.name).exists():
            try:
                max_bytes = min(entry.byte_count, MAX_DOWNLOAD_BYTES)
                content = fetch_content(entry.url, progress, on_received, max_bytes)
                if hashlib.sha256(content).hexdigest() != entry.sha256:
                    raise DataError("The SHA-256 checksum is not the expected one.")
                _write_content(content, directory / entry.name)
            except UnreachableHostError as error:
                reason = unreachable_hosts[host] = str(error)
            except DataError as error:
                reason = str(error)
        if reason:
            names_by_reason.setdefault(reason, []).append(entry.name)
    if names_by_reason:
        lines = [f"{reason} Missing: {_format_names(names)}." for reason, names in names_by_reason.items()]
        advice = f"Copy the files from WEKA's data directory or from another computer into {directory}"
        raise DataError("\n".join([*lines, advice]))


def download_url(url: str, progress: Progress) -> Path:
    """Download `url` into `downloads` in the user's directory of data sets, and return the file's path.

    If a file of that name has other content, the new one goes into a numbered subdirectory.
    """
    name = _make_file_name(normalize_url(url))

    def report_received(byte_count: int, total: int | None) -> None:
        text = f"Downloading {name}: {format_size(byte_count)}"
        progress.report_status(text, byte_count / total if total else None)

    progress.report_status("Connecting")
    content = fetch_content(url, progress, report_received)
    directory = get_user_directory() / "downloads"
    paths = (directory / (str(number) if number > 1 else "") / name for number in count(1))
    path = next(path for path in paths if not path.exists() or _has_content(path, content))
    if not path.exists():
        create_directory(path.parent)
        _write_content(content, path)
    return path


def _format_names(names: list[str]) -> str:
    return format_list(names) if len(names) <= _MAX_LISTED_NAMES else format_count(len(names), "data set")


def _make_file_name(url: str) -> str:
    """Return the last segment of the path of `url`, as a file name that is valid on every system."""
    segment = unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])
    name = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", segment)[-_MAX_NAME_LENGTH:].strip(". ") or "download"
    # A number is the name of a subdirectory.
    return f"_{name}" if ntpath.isreserved(name) or name.isdigit() else name


def _has_content(path: Path, content: bytearray) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False


def create_directory(directory: Path) -> None:
    """Create `directory` and its parents unless they exist. Raise DataError if that fails."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(f"Cannot create {directory}: {format_os_error(error, directory)}.") from error


def _write_content(content: bytearray, path: Path) -> None:
    with atomic_write(path) as temporary_path:
        temporary_path.write_bytes(content)
