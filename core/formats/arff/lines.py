"""Splits a file's text into numbered lines, or blocks of lines. Lines may end in LF, CRLF or CR."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from assoclab.core.errors import DataError
from assoclab.core.formats.arff.tokenizer import QUOTED_PATTERN
from assoclab.core.progress import Progress

MAX_LINE_BYTES = 64_000_000
LINE_CONTINUATION = b"\\\n"
"""Inside quotes, a backslash continues a value on the next line."""

_UNCLOSED_QUOTE = r"""'(?:[^'\\\n]++|\\.)*+|"(?:[^"\\\n]++|\\.)*+"""
_LOGICAL_LINE = re.compile(
    rf"""((?:[^'"%\n]++|%[^\n]*+|{QUOTED_PATTERN}|{_UNCLOSED_QUOTE})*+)\n?""", re.DOTALL
)


class LineReader:
    """An iterator of (line number, line) for the header. `iter_blocks` then yields the rest of the file."""

    def __init__(self, chunks: Iterable[bytes], progress: Progress) -> None:
        self._blocks = _split_into_blocks(chunks)
        self._pending_lines: deque[tuple[int, str]] = deque()
        self._progress = progress

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[int, str]:
        self._progress.raise_if_cancelled()
        while not self._pending_lines:
            self._pending_lines.extend(iter_numbered_lines(*next(self._blocks)))
        return self._pending_lines.popleft()

    def push_back(self, line_number: int, line: str) -> None:
        self._pending_lines.appendleft((line_number, line))

    def iter_blocks(self) -> Iterator[tuple[int, bytes]]:
        """Yield (first line number, block). A block is whole lines in UTF-8, each ending in a line feed."""
        if self._pending_lines:
            first_line_number = self._pending_lines[0][0]
            yield first_line_number, "".join([line + "\n" for _, line in self._pending_lines]).encode()
        yield from self._blocks


def iter_numbered_lines(first_line_number: int, block: bytes) -> Iterator[tuple[int, str]]:
    """Yield (line number, line) for `block`. Lines that a continuation joins are yielded as one."""
    text, line_number = block.decode(), first_line_number
    for line in (_LOGICAL_LINE.findall(text) if LINE_CONTINUATION in block else text.split("\n"))[:-1]:
        yield line_number, line
        line_number += 1 + line.count("\n")


def _split_into_blocks(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield (first line number, block) with line endings normalised. No block ends in a continuation."""
    line_number, buffer, follows_carriage_return = 1, bytearray(), False
    for raw_chunk in filter(None, chunks):
        # A CRLF can be split between two chunks.
        chunk = raw_chunk.removeprefix(b"\n") if follows_carriage_return else raw_chunk
        follows_carriage_return = raw_chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        start = len(buffer)
        buffer += chunk
        end = buffer.rfind(b"\n", start)
        while end > 0 and buffer[end - 1 : end + 1] == LINE_CONTINUATION:
            end = buffer.rfind(b"\n", start, end)
        if end >= 0:
            block = bytes(buffer[: end + 1])
            del buffer[: end + 1]
            yield line_number, block
            # This is several times faster than bytes.count.
            line_number += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        if len(buffer) > MAX_LINE_BYTES:
            raise DataError(
                f"Line {line_number} is longer than the limit of {MAX_LINE_BYTES // 10**6} MB.", line_number
            )
    if buffer:
        yield line_number, bytes(buffer) + b"\n"
