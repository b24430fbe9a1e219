"""The zip file of an archive: its parts, its version and its size limit."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

import numpy as np

from assoclab.core.array_types import ByteArray
from assoclab.core.errors import DataError, OptionError
from assoclab.core.formats.archive.codecs import get_codec
from assoclab.core.formats.archive.tables import (
    ARRAY_ALIGNMENT,
    InvalidContentError,
    TableReader,
    TableWriter,
    UnknownNameError,
    Validators,
    require,
)
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.formats.streams import open_input
from assoclab.core.progress import Progress

FORMAT_VERSION = 1
MANIFEST_PART = "assoclab.json"
OBJECTS_PART = "objects.jsonl"
ARRAYS_PART = "arrays.bin"
BASE_UNPACKED_BYTES = 32_000_000
MAX_EXPANSION = 20
"""A file may unpack to BASE_UNPACKED_BYTES plus this many times its own size."""

_FORMAT_NAME = "AssocLab project"
_ZIP_SIGNATURE = b"PK"
_MAX_MANIFEST_BYTES = 65_536
# Deflating takes many times as long as writing, so a larger part is stored. That also keeps every file that
# is written within the limit.
_MAX_DEFLATED_BYTES = 4_000_000
_CHUNK_BYTES = 1 << 20
_LINES_PER_CHUNK = 64
# What the zip and JSON libraries raise for damaged bytes, and what malformed JSON causes in the codecs.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError)
_CONTENT_ERRORS = (LookupError, TypeError, ValueError, ArithmeticError, RuntimeError, OptionError)


def write_archive(path: Path, roots: Mapping[str, object], progress: Progress) -> None:
    """Write the dataclass instances `roots` atomically. What they share is stored once."""
    status = f"Saving {path.name}"
    progress.report_status(status)
    writer = TableWriter(progress)
    references = {name: get_codec(type(root)).encode(root, writer) for name, root in roots.items()}
    manifest = json.dumps({"format": _FORMAT_NAME, "version": FORMAT_VERSION, **references}).encode()
    line_chunks = map(b"".join, batched(writer.lines, _LINES_PER_CHUNK, strict=False))
    parts: dict[str, tuple[int, Iterable[bytes | memoryview]]] = {
        MANIFEST_PART: (len(manifest), [manifest]),
        OBJECTS_PART: (sum(map(len, writer.lines)), line_chunks),
        ARRAYS_PART: (writer.array_byte_count, _iter_array_chunks(writer)),
    }
    tracker = _ByteTracker(status, sum(size for size, _ in parts.values()), progress)
    with atomic_write(path) as temporary_path, zipfile.ZipFile(temporary_path, "w") as archive:
        for name, (size, chunks) in parts.items():
            # The default date is fixed, so equal projects are equal files.
            info = zipfile.ZipInfo(name)
            info.file_size, info.compress_level = size, 1
            info.compress_type = zipfile.ZIP_DEFLATED if size <= _MAX_DEFLATED_BYTES else zipfile.ZIP_STORED
            with archive.open(info, "w") as stream:
                for chunk in chunks:
                    tracker.add_bytes(stream.write(chunk))


def read_archive[T](
    path: Path, root_name: str, root_type: type[T], validators: Validators, progress: Progress
) -> T:
    """Return the root called `root_name`. Raise DataError if the file is damaged, newer or too large."""
    status = f"Opening {path.name}"
    progress.report_status(status)
    with open_input(path) as stream, _report_damage(path):
        if stream.read(len(_ZIP_SIGNATURE)) != _ZIP_SIGNATURE:
            raise DataError(f"Cannot open {path.name}: it is not an AssocLab project, or it is damaged.")
        with zipfile.ZipFile(stream) as archive:
            reference = _read_manifest(archive, path)[root_name]
            tracker = _ByteTracker(status, _check_unpacked_size(archive, path), progress)
            lines = _read_lines(archive, tracker)
            reader = TableReader(lines, _read_arrays(archive, tracker), validators, progress)
        root: T = get_codec(root_type).decode(reference, reader)
        return root


class _ByteTracker:
    """Reports the fraction of `total_count` bytes that is done, once in each _CHUNK_BYTES."""

    def __init__(self, status: str, total_count: int, progress: Progress) -> None:
        self._status, self._total_count, self._progress = status, total_count, progress
        self._done_count = self._reported_count = 0

    def add_bytes(self, count: int) -> None:
        self._done_count += count
        if self._done_count - self._reported_count >= _CHUNK_BYTES:
            self._reported_count = self._done_count
            self._progress.report_status(self._status, self._done_count / self._total_count)


def _iter_array_chunks(writer: TableWriter) -> Iterator[bytes | memoryview]:
    for array in writer.arrays:
        content = array.ravel().view(np.uint8).data
        for start in range(0, len(content), _CHUNK_BYTES):
            yield content[start : start + _CHUNK_BYTES]
        if padding := -len(content) % ARRAY_ALIGNMENT:
            yield bytes(padding)


@contextmanager
def _report_damage(path: Path) -> Iterator[None]:
    """Raise each error that damaged or unknown content causes as a DataError."""
    prefix = f"Cannot open {path.name}:"
    try:
        yield
    except UnknownNameError as error:
        raise DataError(
            f"{prefix} it needs '{error!s:.80}', which this version of AssocLab does not have. "
            "It may have been saved by a newer version."
        ) from error
    except InvalidContentError as error:
        raise DataError(f"{prefix} the project is damaged ({error}).") from error
    except (*_ZIP_ERRORS, *_CONTENT_ERRORS) as error:
        raise DataError(f"{prefix} the project is damaged or cut short.") from error


def _open_part(archive: zipfile.ZipFile, name: str) -> zipfile.ZipExtFile:
    """Return a stream of the part `name`, which ends at its declared size and verifies its checksum."""
    info = archive.getinfo(name)
    # The other methods decompress a whole block at once, however large it becomes.
    is_bounded = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    require(is_bounded, "a part has an unsupported compression")
    return archive.open(info)  # type: ignore[return-value]


def _read_manifest(archive: zipfile.ZipFile, path: Path) -> dict[str, object]:
    manifest = {}
    if MANIFEST_PART in archive.namelist():
        with _open_part(archive, MANIFEST_PART) as stream:
            manifest = dict(json.loads(stream.read(_MAX_MANIFEST_BYTES)))
    if manifest.get("format") != _FORMAT_NAME:
        raise DataError(f"Cannot open {path.name}: it is a zip file, but not an AssocLab project.")
    require(type(version := manifest["version"]) is int and version >= 1, "it has no valid version")
    if version > FORMAT_VERSION:
        raise DataError(
            f"Cannot open {path.name}: it was saved by a newer version of AssocLab, in format {version}. "
            f"This version reads up to format {FORMAT_VERSION}."
        )
    return manifest


def _check_unpacked_size(archive: zipfile.ZipFile, path: Path) -> int:
    """Return the declared size of all parts. Raise DataError if it is above the limit."""
    size = sum(info.file_size for info in archive.infolist())
    if size > (limit := BASE_UNPACKED_BYTES + MAX_EXPANSION * path.stat().st_size):
        raise DataError(
            f"Cannot open {path.name}: it would unpack to {size / 1e6:,.0f} MB, and the limit for a file "
            f"of its size is {limit / 1e6:,.0f} MB."
        )
    return size


def _iter_part_chunks(archive: zipfile.ZipFile, name: str, tracker: _ByteTracker) -> Iterator[bytes]:
    byte_count = 0
    with _open_part(archive, name) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            byte_count += len(chunk)
            tracker.add_bytes(len(chunk))
            yield chunk
    require(byte_count == archive.getinfo(name).file_size, "a part is cut short")


def _read_lines(archive: zipfile.ZipFile, tracker: _ByteTracker) -> list[bytes]:
    return b"".join(_iter_part_chunks(archive, OBJECTS_PART, tracker)).splitlines()


def _read_arrays(archive: zipfile.ZipFile, tracker: _ByteTracker) -> ByteArray:
    buffer, offset = np.empty(archive.getinfo(ARRAYS_PART).file_size, np.uint8), 0
    for chunk in _iter_part_chunks(archive, ARRAYS_PART, tracker):
        buffer.data[offset : offset + len(chunk)] = chunk
        offset += len(chunk)
    return buffer
