"""Converts values to JSON and back, as their type annotations direct.

The annotation of a field decides what the field can hold. A file can therefore select only among the
subclasses of a declared class, by their names without the module, and never causes an import.
"""

import dataclasses
import enum
import math
import types
import typing
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import batched, groupby
from typing import Any, Literal, TypeAliasType, get_args, get_origin, override

import numpy as np
from numpy.typing import NDArray

from assoclab.core.data.column import Column
from assoclab.core.errors import OptionError
from assoclab.core.formats.archive.column_groups import ColumnGroup, get_group_key
from assoclab.core.formats.archive.tables import (
    InvalidContentError,
    Json,
    TableReader,
    TableWriter,
    UnknownNameError,
    require,
)
from assoclab.core.options import Scheme

_MAX_INLINE_LENGTH = 16
# One call of the JSON library holds the GIL, so a long list is split.
_ELEMENTS_PER_ENTRY = 10_000
_COLUMNS_PER_GROUP = 2000
_NUMPY_SCALAR_TYPES: dict[type, type] = {bool: np.bool_, int: np.integer}
_TYPE_KEY = "$type"
_WRONG_TYPE = "a value has the wrong type"


class Codec(ABC):
    """The conversion for one annotation."""

    python_types: tuple[type, ...]
    json_types: tuple[type, ...]
    """The types of the values and of their JSON, by which a union selects a member."""

    def encode(self, value: Any, writer: TableWriter) -> Json:
        """Return the JSON of `value`. Raise TypeError if `decode` would refuse it."""
        if not isinstance(value, self.python_types):
            raise TypeError(f"Expected {self.python_types[0].__name__}, got {type(value).__name__}.")
        return self._encode(value, writer)

    def decode(self, stored: Json, reader: TableReader) -> Any:
        """Return the value that `stored` describes, or raise InvalidContentError."""
        if type(stored) not in self.json_types:
            raise InvalidContentError(_WRONG_TYPE)
        return self._decode(stored, reader)

    @abstractmethod
    def _encode(self, value: Any, writer: TableWriter) -> Json: ...

    def _decode(self, stored: Json, reader: TableReader) -> Any:
        return stored


class _ScalarCodec(Codec):
    """None, a bool, an int or a str."""

    def __init__(self, scalar_type: type) -> None:
        self.json_types = (scalar_type,)
        self.python_types = (scalar_type, _NUMPY_SCALAR_TYPES.get(scalar_type, scalar_type))

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return value if value is None else self.json_types[0](value)


class _FloatCodec(Codec):
    """A number. An int stays an int, and a number that is not finite is `{"float": "nan"}` or the like."""

    python_types, json_types = (float, int, np.floating, np.integer), (float, int, dict)

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        if isinstance(value, int | np.integer):
            return int(value)
        return float(value) if math.isfinite(value) else {"float": str(float(value))}

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        return float(stored["float"]) if type(stored) is dict else stored


class _ChoiceCodec(Codec):
    """An enum or a Literal of strings, stored as the key that it has in `choices`."""

    json_types = (str,)

    def __init__(self, choices: Mapping[str, Any]) -> None:
        self._choices, self._names = choices, {value: name for name, value in choices.items()}
        self.python_types = tuple({type(value) for value in choices.values()})

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return self._names[value]

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        if stored not in self._choices:
            raise UnknownNameError(stored)
        return self._choices[stored]


class _SchemeCodec(Codec):
    """An associator or a filter, stored as its option string."""

    json_types = (str,)

    def __init__(self, family: type[Scheme]) -> None:
        self._family, self.python_types = family, (family,)

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return value.format_text()

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        try:
            return self._family.from_text(stored)
        except OptionError as error:
            raise UnknownNameError(stored) from error


class _ArrayCodec(Codec):
    """An array. Its dtype must be `scalar_type`, or a subtype if that is abstract."""

    python_types, json_types = (np.ndarray,), (dict,)

    def __init__(self, scalar_type: Any) -> None:
        self._scalar_type = np.generic if scalar_type is Any else get_origin(scalar_type) or scalar_type

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        if not issubclass(value.dtype.type, self._scalar_type):
            value = value.astype(self._scalar_type, casting="same_value")
        return writer.encode_once(value, None, _add_array)

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        array = reader.get_array(stored)
        require(np.issubdtype(array.dtype, self._scalar_type), "an array has the wrong type")
        return array


def _add_array(array: NDArray[Any], writer: TableWriter) -> Json:
    return writer.add_array(array)


class _TupleCodec(Codec):
    """A tuple of fixed length."""

    python_types, json_types = (tuple,), (list,)

    def __init__(self, members: Sequence[Codec]) -> None:
        self._members = members

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return [codec.encode(element, writer) for codec, element in zip(self._members, value, strict=True)]

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        pairs = zip(self._members, stored, strict=True)
        return tuple(codec.decode(element, reader) for codec, element in pairs)


class _SequenceCodec(Codec):
    """A sequence of any length. A long one has entries of its own, and is stored once."""

    python_types, json_types = (tuple, list), (list, dict)

    def __init__(self, element: Codec, sequence_type: type) -> None:
        self._element, self._sequence_type = element, sequence_type
        self._holds_text = element is get_codec(str)

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        if len(value) <= _MAX_INLINE_LENGTH:
            return self._encode_elements(value, writer)
        return writer.encode_once(value, self, self._add_entries)

    def _add_entries(self, value: Sequence[Any], writer: TableWriter) -> Json:
        batches = batched(value, _ELEMENTS_PER_ENTRY, strict=False)
        return {"parts": [writer.add_entry(self._encode_elements(batch, writer)) for batch in batches]}

    def _encode_elements(self, elements: Sequence[Any], writer: TableWriter) -> Json:
        if self._is_plain_text(elements):
            return elements
        return [self._element.encode(element, writer) for element in elements]

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        if type(stored) is list:
            return self._sequence_type(self._decode_elements(stored, reader))
        if (key := (self, *stored["parts"])) not in reader.decoded:
            elements = []
            for index in stored["parts"]:
                elements += self._decode_elements(reader.take_entry(index), reader)
            reader.decoded[key] = self._sequence_type(elements)
        return reader.decoded[key]

    def _decode_elements(self, stored: list[Json], reader: TableReader) -> list[Any]:
        require(type(stored) is list, _WRONG_TYPE)
        if self._is_plain_text(stored):
            return stored
        return [self._element.decode(element, reader) for element in stored]

    def _is_plain_text(self, elements: Sequence[Any]) -> bool:
        """Return whether `elements` need no conversion. A string attribute can have millions."""
        return self._holds_text and set(map(type, elements)) <= {str}


class _ColumnListCodec(Codec):
    """The columns of a data set. Each element is a Column, or a ColumnGroup with the range that is used."""

    python_types, json_types = (tuple,), (list,)

    def __init__(self) -> None:
        self._column_codec, self._group_codec = get_codec(Column), get_codec(ColumnGroup)

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        positions = writer.group_positions
        for key, similar in groupby((column for column in value if column not in positions), get_group_key):
            for members in batched(similar if key else (), _COLUMNS_PER_GROUP, strict=False):
                line = self._group_codec.encode(ColumnGroup.from_columns(members), writer)["object"]
                positions.update((column, (line, index)) for index, column in enumerate(members))
        elements: list[Json] = []
        for column in value:
            if column not in positions:
                elements.append(self._column_codec.encode(column, writer))
                continue
            line, index = positions[column]
            if elements and elements[-1]["object"] == line and elements[-1]["stop"] == index:
                elements[-1]["stop"] += 1
            else:
                elements.append({"object": line, "start": index, "stop": index + 1})
        return elements

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        columns: dict[Column, None] = {}
        for element in stored:
            if "start" in element:
                members = self._group_codec.decode(element, reader).columns[
                    element["start"] : element["stop"]
                ]
            else:
                members = [self._column_codec.decode(element, reader)]
            expected_count = len(columns) + len(members)
            columns.update(dict.fromkeys(members))
            require(len(columns) == expected_count, "a data set has a column twice")
        return tuple(columns)


class _MappingCodec(Codec):
    """A mapping whose keys are strings."""

    python_types, json_types = (Mapping,), (dict,)

    def __init__(self, value_codec: Codec) -> None:
        self._value_codec = value_codec

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return {key: self._value_codec.encode(element, writer) for key, element in value.items()}

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        return {key: self._value_codec.decode(element, reader) for key, element in stored.items()}


class _UnionCodec(Codec):
    """One of `members`, whose JSON types must differ."""

    def __init__(self, members: Sequence[Codec]) -> None:
        self._members = members
        self._members_by_type = {json_type: member for member in members for json_type in member.json_types}
        self.python_types = tuple(python_type for member in members for python_type in member.python_types)
        self.json_types = tuple(self._members_by_type)
        if len(self.json_types) < sum(len(member.json_types) for member in members):
            raise TypeError(f"The members of a stored union must have different JSON: {self.python_types}.")

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        member = next(member for member in self._members if isinstance(value, member.python_types))
        return member.encode(value, writer)

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        return self._members_by_type[type(stored)].decode(stored, reader)


class _RecordCodec(Codec):
    """A dataclass or NamedTuple, or a subclass. It is an entry, and its JSON is `{"object": index}`."""

    json_types = (dict,)

    def __init__(self, declared_type: type) -> None:
        self._declared_type, self.python_types = declared_type, (declared_type,)

    @override
    def _encode(self, value: Any, writer: TableWriter) -> Json:
        return writer.encode_once(value, None, self._add_entry)

    def _add_entry(self, value: Any, writer: TableWriter) -> Json:
        record_type: type = type(value)
        if self._find_type(record_type.__name__) is not record_type:
            raise TypeError(f"Two subclasses of {self._declared_type} are named {record_type.__name__}.")
        entry = {_TYPE_KEY: record_type.__name__}
        for name, codec in _get_field_codecs(record_type).items():
            entry[name] = codec.encode(getattr(value, name), writer)
        return {"object": writer.add_entry(entry)}

    @override
    def _decode(self, stored: Json, reader: TableReader) -> Any:
        if (index := stored["object"]) not in reader.decoded:
            reader.decoded[index] = self._build_record(reader.take_entry(index), reader)
        require(isinstance(record := reader.decoded[index], self._declared_type), _WRONG_TYPE)
        return record

    def _build_record(self, entry: Json, reader: TableReader) -> Any:
        require(type(entry) is dict, _WRONG_TYPE)
        record_type = self._find_type(entry.pop(_TYPE_KEY))
        codecs = _get_field_codecs(record_type)
        if unknown_names := entry.keys() - codecs.keys():
            raise UnknownNameError(f"{record_type.__name__}.{min(unknown_names)}")
        # A field that was added since the file was written takes its default.
        record = record_type(**{name: codecs[name].decode(stored, reader) for name, stored in entry.items()})
        for base in record_type.__mro__:
            if validate := reader.validators.get(base):
                validate(record)
        return record

    def _find_type(self, name: str) -> type:
        for candidate in _iter_subclasses(self._declared_type):
            if candidate.__name__ == name:
                return candidate
        raise UnknownNameError(name)


def _iter_subclasses(base: type) -> Iterator[type]:
    """Yield `base` and then the subclasses that are already imported, the newest definition first."""
    yield base
    subclasses: list[type] = base.__subclasses__()
    for subclass in reversed(subclasses):
        yield from _iter_subclasses(subclass)


@cache
def _get_field_codecs(record_type: Any) -> dict[str, Codec]:
    annotations = typing.get_type_hints(record_type)
    if dataclasses.is_dataclass(record_type):
        names = [field.name for field in dataclasses.fields(record_type) if field.init]
    else:
        names = record_type._fields
    return {name: get_codec(annotations[name]) for name in names}


def get_codec(annotation: Any) -> Codec:
    """Return the codec of `annotation`. Raise TypeError if values of that type cannot be stored."""
    return _build_codec(annotation)


@cache
def _build_codec(annotation: Any) -> Codec:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return get_codec(annotation.__value__)
    if annotation in (types.NoneType, bool, int, str):
        return _ScalarCodec(annotation)
    if annotation is float:
        return _FloatCodec()
    if origin is Literal:
        return _ChoiceCodec(dict(zip(arguments, arguments, strict=True)))
    if origin is NDArray:
        return _ArrayCodec(arguments[0])
    if origin is types.UnionType:
        return _UnionCodec(list(map(get_codec, arguments)))
    if annotation == tuple[Column, ...]:
        return _ColumnListCodec()
    if origin is tuple and arguments[-1] is not ...:
        return _TupleCodec(list(map(get_codec, arguments)))
    if origin in (tuple, list, Sequence):
        return _SequenceCodec(get_codec(arguments[0]), list if origin is list else tuple)
    if origin in (dict, Mapping) and arguments[0] is str:
        return _MappingCodec(get_codec(arguments[1]))
    return _get_class_codec(annotation)


def _get_class_codec(annotation: Any) -> Codec:
    if isinstance(annotation, enum.EnumType):
        members: list[Any] = list(annotation)
        return _ChoiceCodec(
            {str(entry) if isinstance(entry, str) else entry.name: entry for entry in members}
        )
    if isinstance(annotation, type) and issubclass(annotation, Scheme):
        return _SchemeCodec(annotation)
    if dataclasses.is_dataclass(annotation) or hasattr(annotation, "_fields"):
        return _RecordCodec(typing.cast(type, annotation))
    raise TypeError(f"A project cannot store a field of type {annotation}.")
