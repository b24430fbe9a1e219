"""The name and type of one column."""

from dataclasses import dataclass
from typing import Literal

AttributeType = Literal["nominal", "numeric", "string", "date"]
ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    type: AttributeType
    labels: tuple[str, ...] = ()
    """Empty unless the type is nominal."""
    date_format: str = ISO_DATE_FORMAT
    """A Java SimpleDateFormat pattern."""
    weight: float = 1
    """The attribute weight of an ARFF file. It is stored for saving, and no associator uses it."""

    @property
    def is_coded(self) -> bool:
        """Whether the values are stored as codes, which index a list of texts, rather than as numbers."""
        return self.type in ("nominal", "string")
