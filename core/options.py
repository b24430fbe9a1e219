"""Schemes: an associator or a filter with its options, as a frozen dataclass.

An option is declared once, with `declare_option`. That gives its dialog row, help text, validation, flag
and text in the option string. Option strings have WEKA's syntax, whose quoting lets schemes nest.
"""

import enum
import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from types import SimpleNamespace
from typing import Any, ClassVar, Self, override
lazy import difflib
lazy from fractions import Fraction

from assoclab.core.errors import OptionError
from assoclab.core.java.numbers import format_double
from assoclab.core.option_syntax import (
    join_arguments,
    normalize_dashes,
    normalize_flag,
    remove_single_quotes,
    split_pasted_scheme,
)

JAVA_INT_MAX = 2**31 - 1

# The files of a pasted WEKA command line. The data is given separately here.
_FILE_FLAGS = ("-t", "-i", "-o")


class OptionType(enum.Enum):
    SWITCH = enum.auto()  # a flag with no value, which inverts the default
    INTEGER = enum.auto()
    NUMBER = enum.auto()
    FRACTION = enum.auto()  # a number that may be typed as 20% or 2/9
    SUPPORT = enum.auto()  # a fraction of the rows
    CHOICE = enum.auto()  # an IntEnum member
    TEXT = enum.auto()
    NAMES = enum.auto()  # attribute names, separated by commas
    ATTRIBUTE = enum.auto()  # one attribute: a name, or a 1-based index such as 3, first or last
    ATTRIBUTES = enum.auto()  # a range: first-3,5,last,age
    LABELS = enum.auto()  # a range over the labels of the scheme's ATTRIBUTE option
    CONDITIONS = enum.auto()  # an expression that selects rows
    FILE = enum.auto()  # the path of a table
    FILE_COLUMN = enum.auto()  # one column of the table in the scheme's FILE option
    SCHEME = enum.auto()  # a nested scheme, in quotes
    SCHEMES = enum.auto()  # a tuple of nested schemes, each after its own flag
    LAST_SCHEME = enum.auto()  # a nested scheme that ends the option string: `-W name -- options`


_OPTION_TYPE_BY_DEFAULT_TYPE = {
    bool: OptionType.SWITCH,
    int: OptionType.INTEGER,
    float: OptionType.NUMBER,
    str: OptionType.TEXT,
}


@dataclass(frozen=True)
class Option:
    name: str
    """The name of the scheme's dataclass field."""
    default: Any
    flag: str
    """The flag in an option string, without its hyphen."""
    label: str
    """WEKA's name for the property, which the dialog shows."""
    help: str
    value_type: OptionType
    minimum: float | None = None
    above: float | None = None
    maximum: float | None = None
    named_values: Mapping[str, int] = field(default_factory=dict)
    """Words that may be typed in place of a number, such as `last`."""
    family: type[Scheme] | None = None
    """For a nested scheme, the base class of the allowed values."""
    dynamic_default: Callable[[Any], Any] | None = None
    """Computes the default from the other options, which are the attributes of its argument."""
    first_index: int = 1
    """The number of the first attribute in an ATTRIBUTE option that is an integer."""

    def parse_value(self, text: str) -> Any:
        """Return the value that `text` stands for. Raise OptionError if it is malformed or out of range."""
        text = text.strip() if self.value_type not in (OptionType.TEXT, OptionType.NAMES) else text
        if self.family:
            return self.family.from_text(remove_single_quotes(text))
        if text.lower() in self.named_values:
            return self.named_values[text.lower()]
        if self.value_type is OptionType.CHOICE:
            return self._parse_choice(text)
        if isinstance(self.default, str):
            return text
        if self.value_type is OptionType.ATTRIBUTE and not normalize_dashes(text).lstrip("+-").isdecimal():
            if not text:
                raise self.make_error("needs an attribute's name or number")
            return text
        value = self._parse_number(normalize_dashes(text))
        self.check_value(value)
        return value

    def format_value(self, value: Any) -> str:
        if isinstance(value, Scheme):
            return value.format_text()
        if isinstance(self.default, float):
            return format_double(value)
        return str(int(value)) if self.value_type is OptionType.CHOICE else str(value)

    def check_value(self, value: Any) -> None:
        """Raise OptionError if `value` is outside this option's limits or Java's."""
        if isinstance(value, str):
            return
        if isinstance(value, float) and not math.isfinite(value):
            raise self.make_error(f"must be a finite number, not {value}")
        if isinstance(value, int) and value > JAVA_INT_MAX:
            raise self.make_error(f"must be at most {JAVA_INT_MAX}")
        if isinstance(value, int) and value < -JAVA_INT_MAX:
            raise self.make_error(
                f"must be at least {-JAVA_INT_MAX if self.minimum is None else self.minimum}"
            )
        if self.minimum is not None and value < self.minimum:
            raise self.make_error(f"must be at least {self.minimum:g}, not {value:.15g}")
        if self.above is not None and value <= self.above:
            raise self.make_error(f"must be above {self.above:g}, not {value:.15g}")
        if self.maximum is not None and value > self.maximum:
            hint = format_percent_hint(value) if self._accepts_percent else ""
            if self.value_type is OptionType.SUPPORT and float(value).is_integer():
                hint = f" For {value:.15g} rows of n, write {value:.15g}/n.{hint}"
            raise self.make_error(f"must be at most {self.maximum:g}, not {value:.15g}", hint)

    def make_error(self, problem: str, hint: str = "") -> OptionError:
        """Return an error that reads "label (-flag) `problem`.`hint`"."""
        return OptionError(f"{self.label} (-{self.flag}) {problem}.{hint}", self.name)

    @property
    def _accepts_percent(self) -> bool:
        return self.value_type in (OptionType.FRACTION, OptionType.SUPPORT)

    def _parse_number(self, text: str) -> float:
        is_integer = isinstance(self.default, int)
        try:
            if self._accepts_percent and text.endswith("%"):
                # An exponent, not a division, so that 7% is exactly the same double as 0.07.
                return float(text[:-1].strip() + "e-2")
            if self._accepts_percent and "/" in text:
                return float(Fraction(text))
            return int(text) if is_integer else float(text)
        except ValueError, ZeroDivisionError, OverflowError:
            hint = " Write decimals with a point." if "," in text and not is_integer else ""
            raise self.make_error(
                f"must be a {'whole ' if is_integer else ''}number, not '{text}'", hint
            ) from None

    def _parse_choice(self, text: str) -> enum.IntEnum:
        members: list[enum.IntEnum] = list(self.default.__class__)
        for member in members:
            if text.lower() in (str(member.value), member.name.lower()):
                return member
        choices = ", ".join(f"{member.value} ({member.name.lower()})" for member in members)
        raise self.make_error(f"must be one of {choices}, not '{text}'")


def format_percent_hint(value: float) -> str:
    """Return advice to write `value` with a percent sign, or "" if it is not a plausible percentage."""
    return f" For {value:g} percent, write {value:g}%." if 2 <= value <= 100 else ""


def declare_option(
    default: Any,
    *,
    flag: str,
    label: str,
    help: str,
    value_type: OptionType | None = None,
    minimum: float | None = None,
    above: float | None = None,
    maximum: float | None = None,
    named_values: Mapping[str, int] | None = None,
    family: type[Scheme] | None = None,
    dynamic_default: Callable[[Any], Any] | None = None,
    first_index: int = 1,
) -> Any:
    """Return the dataclass field for one option of a Scheme. The parameters are the fields of Option.

    `value_type` is inferred from `default` unless it is given.
    """
    if value_type is None:
        is_choice = isinstance(default, enum.IntEnum)
        value_type = OptionType.CHOICE if is_choice else _OPTION_TYPE_BY_DEFAULT_TYPE[type(default)]
    unnamed_option = Option(
        "",
        default,
        flag,
        label,
        help,
        value_type,
        minimum,
        above,
        maximum,
        named_values or {},
        family,
        dynamic_default,
        first_index,
    )
    return field(default=default, metadata={"option": unnamed_option})


@dataclass(frozen=True)
class Scheme:
    """A subclass declares its options in WEKA's order. Its docstring is the About text of its dialog.

    A direct subclass without a `weka_name`, such as Filter, is a family; its named subclasses are members.
    """

    weka_name: ClassVar[str] = ""
    noun: ClassVar[str] = "scheme"
    """What messages and the settings call a member of the family."""
    parses_dynamic_defaults: ClassVar[bool] = True
    """Whether an option that an option string omits takes its dynamic default, as it does in the dialog."""
    accepted_inert_flags: ClassVar[tuple[str, ...]] = ("-output-debug-info", "-do-not-check-capabilities")
    """WEKA's switches that have no effect here, in WEKA's order. They have no row in the dialog."""
    lists_options_alphabetically: ClassVar[bool] = True
    """Whether the dialog sorts the options by label, as WEKA's does, or lists them as declared."""
    _named_subclasses: ClassVar[list[type[Scheme]]] = []
    _options_by_class: ClassVar[dict[type[Scheme], tuple[Option, ...]]] = {}

    inert_flags: tuple[str, ...] = field(default=(), kw_only=True, repr=False)
    """The `accepted_inert_flags` that were given. They are printed back, as in WEKA."""

    @override
    def __init_subclass__(cls) -> None:
        if cls.__dict__.get("weka_name"):
            Scheme._named_subclasses.append(cls)

    def __post_init__(self) -> None:
        for option in self.get_options():
            option.check_value(getattr(self, option.name))

    @classmethod
    def get_options(cls) -> tuple[Option, ...]:
        if cls not in Scheme._options_by_class:
            Scheme._options_by_class[cls] = tuple(
                replace(class_field.metadata["option"], name=class_field.name)
                for class_field in fields(cls)
                if "option" in class_field.metadata
            )
        return Scheme._options_by_class[cls]

    @classmethod
    def get_option(cls, name: str) -> Option:
        return next(option for option in cls.get_options() if option.name == name)

    @classmethod
    def get_short_name(cls) -> str:
        return cls.weka_name.rpartition(".")[2]

    @classmethod
    def get_package(cls) -> str:
        return cls.weka_name.rpartition(".")[0]

    @classmethod
    def is_supervised(cls) -> bool:
        return ".supervised." in cls.weka_name

    @classmethod
    def get_description(cls) -> list[str]:
        """Return the paragraphs of the class's docstring, each on one line. The first is a summary."""
        return [" ".join(paragraph.split()) for paragraph in (inspect.getdoc(cls) or "").split("\n\n")]

    @classmethod
    def get_members(cls) -> list[type[Self]]:
        """Return the schemes of this family: by default its named subclasses, in order of definition."""
        return [subclass for subclass in Scheme._named_subclasses if issubclass(subclass, cls)]

    @classmethod
    def matches_name(cls, name: str) -> bool:
        """Return whether the WEKA name is `name` or ends in `.name`, ignoring case."""
        return f".{cls.weka_name}".lower().endswith(f".{name}".lower())

    @classmethod
    def find_member(cls, name: str) -> type[Self]:
        """Return the first member that matches `name`. Raise OptionError if there is none."""
        for member in cls.get_members():
            if member.matches_name(name):
                return member
        names = list(dict.fromkeys(member.get_short_name() for member in cls.get_members()))
        close_names = difflib.get_close_matches(name.rpartition(".")[2], names, n=1)
        advice = f"Did you mean {close_names[0]}?" if close_names else f"Choose from {', '.join(names)}."
        raise OptionError(f"There is no {cls.noun} named '{name}'. {advice}")

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Return the member of this family that the option string `text` (`Name -flag value`) describes.

        `text` may also be WEKA's Scheme line or `java` command, with typographic dashes and quotes.
        """
        name, *arguments = split_pasted_scheme(text) or [""]
        return cls.find_member(name).from_arguments(arguments)

    @classmethod
    def from_arguments(cls, arguments: Sequence[str]) -> Self:
        """Return an instance of this class with the flags and values in `arguments`."""
        values = cls._parse_flags(iter(arguments))
        scheme = cls(**values)
        if not cls.parses_dynamic_defaults:
            return scheme
        return cls(**(cls.get_dynamic_defaults(scheme.get_values()) | values))

    @classmethod
    def get_dynamic_defaults(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return, by name, the default of each option whose default depends on the other `values`."""
        namespace = SimpleNamespace(**values)
        return {
            option.name: option.dynamic_default(namespace)
            for option in cls.get_options()
            if option.dynamic_default
        }

    @classmethod
    def _parse_flags(cls, arguments: Iterator[str]) -> dict[str, Any]:
        """Return the value of each option that `arguments` mention, by name."""
        options_by_flag = {f"-{option.flag}": option for option in cls.get_options()}
        trailing = next(
            (option for option in cls.get_options() if option.value_type is OptionType.LAST_SCHEME),
            None,
        )
        values: dict[str, Any] = {}
        for typed_argument in arguments:
            if (argument := normalize_flag(typed_argument)) == "--" and trailing:
                values[trailing.name] = values.get(trailing.name, trailing.default).from_arguments(
                    list(arguments)
                )
            elif argument in cls.accepted_inert_flags:
                flags_present = {*values.get("inert_flags", ()), argument}
                values["inert_flags"] = tuple(
                    flag for flag in cls.accepted_inert_flags if flag in flags_present
                )
            elif argument in _FILE_FLAGS and argument not in options_by_flag and _skip_file_name(arguments):
                continue
            elif (option := options_by_flag.get(argument)) is None:
                flags = " ".join(options_by_flag) or "none"
                raise OptionError(f"{cls.get_short_name()} has no option '{argument}'. Its options: {flags}.")
            elif option.value_type is OptionType.SWITCH:
                values[option.name] = not option.default
            elif (text := next(arguments, None)) is None:
                raise option.make_error("needs a value")
            elif option.value_type is OptionType.SCHEMES:
                values[option.name] = (*values.get(option.name, ()), option.parse_value(text))
            elif option.name in values:
                raise option.make_error("is given twice")
            else:
                values[option.name] = option.parse_value(text)
        return values

    def get_values(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in self.get_options()}

    def with_options(self, **changes: Any) -> Self:
        """Return a copy with `changes`, by option name. It serves callers that know only the family."""
        return replace(self, **changes)

    def get_changed_options(self, other: Self | None = None) -> list[Option]:
        """Return the options whose values differ from those of `other`, or else from the defaults."""
        values, other_values = self.get_values(), (other or type(self)()).get_values()
        return [option for option in self.get_options() if values[option.name] != other_values[option.name]]

    def format_arguments(self) -> list[str]:
        """Return the flags and values in WEKA's order. `inert_flags` precede a trailing nested scheme."""
        arguments, trailing_arguments = [], []
        for option in self.get_options():
            if option.value_type is OptionType.LAST_SCHEME:
                trailing_arguments = self.format_option_arguments(option)
            else:
                arguments += self.format_option_arguments(option)
        return [*arguments, *self.inert_flags, *trailing_arguments]

    def format_option_arguments(self, option: Option) -> list[str]:
        """Return the flag and value of `option`: nothing for an empty text or a switch at its default."""
        value, flag = getattr(self, option.name), f"-{option.flag}"
        if option.value_type is OptionType.SWITCH:
            return [flag] if value != option.default else []
        if option.value_type is OptionType.SCHEMES:
            return [argument for nested in value for argument in (flag, option.format_value(nested))]
        if option.value_type is OptionType.LAST_SCHEME:
            return [flag, value.weka_name, "--", *value.format_arguments()]
        return [flag, option.format_value(value)] if value != "" else []

    def format_text(self) -> str:
        """Return the option string as in WEKA's Scheme line, where a space always follows the name."""
        return f"{self.weka_name} {join_arguments(self.format_arguments())}"

    def format_short_text(self) -> str:
        """Return the option string without the package name."""
        arguments = join_arguments(self.format_arguments(), escape_apostrophes=False)
        return f"{self.get_short_name()} {arguments}".strip()

    def format_title(self) -> str:
        """Return the short text for display, marked if supervised, since two filters can share a name."""
        marker = " (supervised)" if self.is_supervised() else ""
        return self.format_short_text().replace(self.get_short_name(), self.get_short_name() + marker, 1)

    def format_option_hint(self, option: Option, row_count: int) -> str:
        """Return a sentence on what the value of `option` means for data with `row_count` rows, or ""."""
        return ""


def _skip_file_name(arguments: Iterator[str]) -> bool:
    """Consume the next of `arguments`, and return whether it looks like a file's name with a suffix.

    Anything else is more likely the value of a flag typed in the wrong case, such as `-t 1` for `-T 1`.
    """
    return next(arguments, "").partition(".")[2][-1:].isalpha()
