"""Opens input and output files, which may be compressed with gzip, and reads them in chunks."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
lazy import gzip
lazy import zlib

from assoclab.core.errors import DataError
from assoclab.core.formats.encoding import BINARY_CONTENT_REASON, TextDecoder, decode_leniently
from assoclab.core.formats.os_errors import format_os_error
lazy from assoclab.core.formats.atomic import atomic_write

GZIP_SUFFIX = ".gz"

_CHUNK_BYTES = 1 << 19
_COMPRESSION_LEVEL = 3
_GZIP_WINDOW_BITS = 31
_MAX_LINE_BYTES = 1 << 24
_UNSUPPORTED_FORMATS = {
    "JSON": r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:',
    "a web page or XML": r"\s*<(?:!doctype|html|\?xml|table)",
    "a formatted document": r"%PDF-\d|\{\\rtf",
}
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?"
_LIBSVM_ROW = re.compile(
    rf"{_NUMBER}(?:,\d++)*+(?:[ \t]++qid:\d++)?(?:[ \t]++\d++:{_NUMBER})*+[ \t]*+(?:#.*)?", re.IGNORECASE
)
_C45_DECLARATION = re.compile(r"[^:,]++:\s*+(?:(?P<type>continuous|ignore|discrete \d++)\.?|[^:]+\.)")
_MAX_INSPECTED_LINES = 50


def has_gzip_suffix(path: Path) -> bool:
    return path.name.lower().endswith(GZIP_SUFFIX)


def get_suffix(path: Path) -> str:
    """Return the suffix in lower case, ignoring .gz: `.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(path.name.lower().removesuffix(GZIP_SUFFIX)).suffix


def get_stem(path: Path) -> str:
    """Return the name without its suffix and .gz. It is valid text even if the name has another encoding."""
    return decode_leniently(os.fsencode(Path(path.stem).stem if has_gzip_suffix(path) else path.stem))


@contextmanager
def open_input(path: Path) -> Iterator[BufferedIOBase]:
    """Yield a binary stream of `path`, decompressed if it has the gzip signature.

    A read error is raised as DataError, also when it occurs inside the `with` block.
    """
    try:
        if path.exists() and not path.is_file():
            raise DataError(f"Cannot open {path}: it is a folder, a pipe or a device, not a file.")
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2)[:2] == b"\x1f\x8b" else stream
    except FileNotFoundError as error:
        raise DataError(f"Cannot open {path}: there is no such file.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"Cannot open {path.name}: the compressed file is damaged or cut short.") from error
    except OSError as error:
        raise DataError(f"Cannot open {path.name}: {format_os_error(error, path)}.") from error


@contextmanager
def open_output(path: Path) -> Iterator[Callable[[bytes], object]]:
    """Yield a function that appends bytes to `path`. The write is atomic, and compressed for .gz."""
    with atomic_write(path) as temporary_path, temporary_path.open("wb") as file:
        if not has_gzip_suffix(path):
            yield file.write
            return
        # Not GzipFile: after a failed write, its finalizer writes again and prints a traceback.
        compressor = zlib.compressobj(_COMPRESSION_LEVEL, wbits=_GZIP_WINDOW_BITS)
        yield lambda content: file.write(compressor.compress(content))
        file.write(compressor.flush())


def get_file_offset(stream: BufferedIOBase) -> int:
    """Return the offset in the file on disk. For a compressed `stream`, `tell` counts decompressed bytes."""
    return os.lseek(stream.fileno(), 0, os.SEEK_CUR)


def reject_unsupported_format(head: str) -> None:
    """Raise DataError if the text `head` starts a JSON, HTML, XML, PDF, RTF, LibSVM or C4.5 names file."""
    for description, pattern in _UNSUPPORTED_FORMATS.items():
        if re.match(pattern, head, re.IGNORECASE):
            raise DataError(f"The file is {description}. Save or export its data as plain text: CSV or ARFF.")
    # The last line may be cut short.
    lines = [line.strip() for line in head.splitlines()]
    lines = list(filter(None, lines if len(head) < 10_000 else lines[:-1]))
    if _is_libsvm(lines):
        raise DataError(
            "The file is in the LibSVM (SVMlight) format, which is not supported. Convert it to ARFF or CSV."
        )
    if _is_c45_names(lines):
        raise DataError(
            "The file is a C4.5 .names file, which declares attributes and has no rows. "
            "Open the .data file that belongs to it."
        )


def _is_libsvm(lines: list[str]) -> bool:
    """Return True if each of `lines` is a label and `index:value` pairs, or a comment."""
    rows = [line for line in lines if not line.startswith("#")][:_MAX_INSPECTED_LINES]
    # `1 08:30` is an id and a time of day.
    has_pairs = any(re.search(r"\s\d+:(?![0-5]\d(?:\s|$))|:.*:", row) for row in rows)
    return has_pairs and all(map(_LIBSVM_ROW.fullmatch, rows))


def _is_c45_names(lines: list[str]) -> bool:
    """Return True if `lines` list classes and then `name: labels.` declarations. `|` starts a comment."""
    entries = list(filter(None, (line.partition("|")[0].strip() for line in lines)))[:_MAX_INSPECTED_LINES]
    matches = list(filter(None, map(_C45_DECLARATION.fullmatch, entries[1:])))
    if not matches or ":" in entries[0] or 2 * len(matches) < len(entries) - 1:
        return False
    # `T1: milk, bread.` is a basket. Its ids differ only in their digits.
    name_stems = {re.sub(r"\d", "", match[0].partition(":")[0]) for match in matches}
    has_types = any(match["type"] for match in matches)
    return has_types or ("," in entries[0] and (len(name_stems) > 1 or entries[0].endswith(".")))


def iter_text_chunks(path: Path, decoder: TextDecoder | None = None) -> Iterator[tuple[bytes, float]]:
    """Yield (whole lines in UTF-8, fraction of the file read). Raise DataError for binary content.

    The default `decoder` detects the encoding.
    """
    with open_input(path) as stream:
        file_size, buffer = max(1, path.stat().st_size), b""
        for chunk in (decoder or TextDecoder()).iter_utf8_chunks(stream, _CHUNK_BYTES):
            if b"\0" in chunk:
                raise DataError(f"{path.name} {BINARY_CONTENT_REASON}")
            buffer += chunk
            # A final carriage return may be the first half of a CRLF.
            end = buffer.rfind(b"\n") + 1 or buffer.rfind(b"\r", 0, -1) + 1
            if end and len(buffer) >= _CHUNK_BYTES // 2:
                yield buffer[:end], get_file_offset(stream) / file_size
                buffer = buffer[end:]
            elif len(buffer) > _MAX_LINE_BYTES:
                raise DataError(
                    f"{path.name} has a line of over {_MAX_LINE_BYTES >> 20} MB, so it is no table."
                )
        if buffer:
            yield buffer, 1
