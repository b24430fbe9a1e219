"""The contents of an archive in memory: numbered JSON entries, and one buffer for all arrays."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import ByteArray
from assoclab.core.progress import Progress

ARRAY_ALIGNMENT = 8
ARRAY_DTYPES = {
    name: np.dtype(name) for name in ("bool", "uint8", "int8", "int16", "int32", "int64", "uint64", "float64")
}

type Json = Any
type Validators = Mapping[type, Callable[[Any], None]]
"""For each class, a function that raises InvalidContentError if a loaded instance is inconsistent."""

_DTYPE_NAMES = {dtype: name for name, dtype in ARRAY_DTYPES.items()}
_JSON_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)


class InvalidContentError(Exception):
    """An archive breaks a rule of the format. The message is a clause that says which."""


class UnknownNameError(InvalidContentError):
    """An archive names a type, field or scheme that this version does not have. The message is the name."""


def require(condition: object, problem: str) -> None:
    """Raise InvalidContentError with the message `problem` unless `condition` is true."""
    if not condition:
        raise InvalidContentError(problem)


class TableWriter:
    """Collects the entries and arrays of an archive. It does not copy the arrays."""

    def __init__(self, progress: Progress) -> None:
        self.lines: list[bytes] = []
        self.arrays: list[NDArray[Any]] = []
        """In the order of their offsets. Each is padded to a multiple of ARRAY_ALIGNMENT bytes."""
        self.array_byte_count = 0
        self.group_positions: dict[object, tuple[int, int]] = {}
        """For each column in a group, the index of the group's entry and the column's index in the group."""
        self._progress = progress
        self._shared: dict[tuple[int, object], tuple[object, Json]] = {}

    def encode_once(self, value: Any, key: object, encode: Callable[[Any, TableWriter], Json]) -> Json:
        """Return `encode(value, self)`, which is called only once for each object `value` and `key`."""
        if (entry := self._shared.get((id(value), key))) is None:
            # The entry retains `value`, so that its id is not reused.
            entry = self._shared[id(value), key] = value, encode(value, self)
        return entry[1]

    def add_entry(self, entry: Json) -> int:
        """Append `entry` as one line, and return its index."""
        self._progress.raise_if_cancelled()
        self.lines.append(f"{_JSON_ENCODER.encode(entry)}\n".encode())
        return len(self.lines) - 1

    def add_array(self, array: NDArray[Any]) -> Json:
        """Append `array`, and return its descriptor."""
        descriptor = {
            "dtype": _DTYPE_NAMES[array.dtype],
            "shape": array.shape,
            "offset": self.array_byte_count,
        }
        self.arrays.append(array)
        self.array_byte_count += array.nbytes + -array.nbytes % ARRAY_ALIGNMENT
        return descriptor


class TableReader:
    """Parses entries on request, so that reading the data does not build the results."""

    def __init__(
        self, lines: list[bytes], buffer: ByteArray, validators: Validators, progress: Progress
    ) -> None:
        self.validators = validators
        self.decoded: dict[object, Any] = {}
        """The values that were built so far, so that a shared value stays shared."""
        self._unread_lines: list[bytes | None] = list(lines)
        self._buffer, self._progress = buffer, progress

    def take_entry(self, index: Json) -> Json:
        """Return the entry at `index`. Each is read once, which rules out cycles and unbounded expansion."""
        self._progress.raise_if_cancelled()
        require(type(index) is int and 0 <= index < len(self._unread_lines), "an object is missing")
        line, self._unread_lines[index] = self._unread_lines[index], None
        if line is None:
            raise InvalidContentError("an object contains itself or overlaps another")
        return json.loads(line.decode())

    def get_array(self, descriptor: Json) -> NDArray[Any]:
        """Return the view of the buffer that `descriptor` describes."""
        dtype, shape, offset = ARRAY_DTYPES[descriptor["dtype"]], descriptor["shape"], descriptor["offset"]
        require(all(type(size) is int and size >= 0 for size in (offset, *shape)), "an array has no shape")
        byte_count = math.prod(shape) * dtype.itemsize
        is_inside = offset % ARRAY_ALIGNMENT == 0 and offset + byte_count <= len(self._buffer)
        require(is_inside, "an array lies outside the stored arrays")
        if not byte_count:
            return np.empty(shape, dtype)
        if (array := self.decoded.get(key := (offset, dtype, *shape))) is None:
            array = self.decoded[key] = np.ndarray(shape, dtype, self._buffer, offset)
        return array
