"""Decodes the text of a file, in an encoding that the user names or that chardet detects."""

import codecs
import re
from collections.abc import Iterator
from io import BufferedIOBase, IncrementalNewlineDecoder

lazy import chardet

from assoclab.core.errors import DataError, OptionError
from assoclab.core.progress import Progress

BINARY_CONTENT_REASON = (
    "holds zero bytes, so it is neither plain text nor a workbook. Save it again as CSV in UTF-8."
)

_BYTE_ORDER_MARK = "\ufeff"
_NON_ASCII_BYTE = re.compile(rb"[\x80-\xff]")
_CELL_SEPARATOR = re.compile(rb"[,;\t\r\n]")
_CONTEXT_BYTES = 100
_DETECTION_BYTES = 64_000


class DecodingError(DataError):
    """A file has bytes that are invalid in its detected or named encoding."""


class TextDecoder:
    """Decodes the streams of one file strictly. If `encoding` is None, it is detected once."""

    def __init__(self, encoding: str | None = None) -> None:
        self.encoding = None if encoding is None else get_codec_name(encoding)
        """The name of the codec. It is None until a byte that is not ASCII has been read."""
        self._is_detected = encoding is None

    def iter_utf8_chunks(self, stream: BufferedIOBase, chunk_size: int) -> Iterator[bytes]:
        """Yield `stream` transcoded to UTF-8, in chunks of about `chunk_size` bytes.

        Raise DataError, with the line number, for bytes that are invalid in the encoding.
        """
        chunk = stream.read(chunk_size)
        while self._is_detected and chunk and chunk.isascii():
            yield chunk
            chunk = stream.read(chunk_size)
        if not chunk:
            return
        if self.encoding is None:
            chunk += stream.read(_DETECTION_BYTES)
            self.encoding = detect_encoding(chunk)
        decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            yield decoder.decode(chunk).removeprefix(_BYTE_ORDER_MARK).encode()
            while chunk := stream.read(chunk_size):
                yield decoder.decode(chunk).encode()
            yield decoder.decode(b"", final=True).encode()
        except UnicodeDecodeError as error:
            raise _make_decoding_error(stream, self.encoding, error) from None
        except UnicodeError as error:
            raise DecodingError(f"The file is not {self.encoding} text: {error}.") from None

    def log_encoding(self, file_name: str, progress: Progress) -> None:
        """Log the encoding, unless it is UTF-8. A detected code page is a guess, so it is a warning."""
        if self.encoding is None or self.encoding.startswith("utf-8"):
            return
        is_guess = self._is_detected and not self.encoding.startswith("utf")
        advice = " If letters look wrong, choose another encoding." if is_guess else ""
        progress.log_message(f"{file_name} was decoded as {self.encoding}.{advice}", is_routine=not is_guess)


def get_codec_name(encoding: str) -> str:
    """Return Python's canonical name of `encoding`. Raise OptionError if it is not a text encoding."""
    try:
        "a".encode(encoding)
    except LookupError, TypeError, ValueError:
        message = f"There is no encoding named '{encoding}'. Give a name such as utf-8, cp1252 or gbk."
        raise OptionError(message, "encoding") from None
    return codecs.lookup(encoding).name


def detect_encoding(raw: bytes) -> str:
    """Return the codec name for `raw`, which may end in the middle of a character."""
    if raw.startswith(codecs.BOM_UTF8):
        return "utf-8"  # The file declares its encoding, so an invalid byte is an error.
    sample = raw if b"\0" in raw else _sample_non_ascii_cells(raw)
    # The Mac and DOS code pages are rare, and short Western European text is mistaken for them.
    result = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
    )
    return get_codec_name(result["encoding"] or "utf-8")


def _sample_non_ascii_cells(raw: bytes) -> bytes:
    """Return the first cells of `raw` that are not ASCII. Numbers and ids would mislead chardet."""
    first_byte = _NON_ASCII_BYTE.search(raw)
    start = max(0, first_byte.start() - _CONTEXT_BYTES) if first_byte else 0
    cells = _CELL_SEPARATOR.split(raw[start : start + _DETECTION_BYTES])
    return b",".join(cell for cell in cells if not cell.isascii())


def decode_leniently(raw: bytes) -> str:
    """Return `raw` as text, with U+FFFD for invalid bytes. For file names and signatures, never for data."""
    # Importing chardet takes as long as a small run. ASCII bytes with zeros among them can be UTF-16.
    encoding = "ascii" if raw.isascii() and b"\0" not in raw else detect_encoding(raw)
    return raw.decode(encoding, "replace").removeprefix(_BYTE_ORDER_MARK)


def _make_decoding_error(stream: BufferedIOBase, encoding: str, error: UnicodeDecodeError) -> DataError:
    """Return the error for the invalid bytes in the chunk that was last read from `stream`.

    The lines before them are counted in a second pass, so that a valid file does not pay for it.
    """
    if b"\0" in error.object and not encoding.startswith(("utf-16", "utf-32")):
        return DataError(f"The file {BINARY_CONTENT_REASON}")
    remaining = stream.tell() - len(error.object) + error.start
    stream.seek(0)
    decoder = IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("ignore"), translate=True)
    line_number, line_start = 1, ""
    while remaining > 0 and (chunk := stream.read(min(remaining, 1 << 20))):
        remaining -= len(chunk)
        text = decoder.decode(chunk, final=remaining <= 0)
        line_number += text.count("\n")
        line_start = (line_start + text).rpartition("\n")[2][-1000:]
    line_end = stream.read(400).decode(encoding, "backslashreplace").splitlines()[:1]
    invalid_bytes = error.object[error.start : error.end]
    return DecodingError(
        f"Line {line_number} has bytes ({invalid_bytes.hex(' ').upper()}) that are not {encoding} text. "
        "Name the file's encoding, or save it again in UTF-8.",
        line_number,
        "".join([line_start, *line_end]),
    )
