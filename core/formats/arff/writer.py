"""Writes an ARFF file."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.arff.formatter import quote_text, quote_text_like_weka
from assoclab.core.formats.arff.row_formatter import iter_row_blocks
from assoclab.core.formats.streams import open_output
from assoclab.core.progress import Progress

_QUOTE_THEN_SPACE = re.compile(r"'\s")


def format_header(data: Dataset) -> str:
    """Return the header of `data` as WEKA prints it, ending with the @data line."""
    return "".join(_iter_header_lines(data, Progress(), like_weka=True))


def write_arff(data: Dataset, path: Path, layout: str | None, progress: Progress) -> None:
    """Write `data` atomically to `path`, compressed if it ends in .gz. `layout` must be None or "table"."""
    if layout not in (None, "table"):
        raise DataError(f"ARFF has no '{layout}' layout. End the name in .csv to save baskets.")
    if not data.columns:
        raise DataError(f"Cannot save {path.name}: ARFF needs at least one attribute.")
    with open_output(path) as write_bytes:
        for line in _iter_header_lines(data, progress, like_weka=False):
            progress.raise_if_cancelled()
            write_bytes(line.encode(errors="replace"))
        for row_count, text in iter_row_blocks(data, progress):
            progress.report_status(f"Saving {path.name}", row_count / len(data))
            write_bytes(text.encode(errors="replace"))


def _iter_header_lines(data: Dataset, progress: Progress, like_weka: bool) -> Iterator[str]:
    """Yield the header, quoted as WEKA does if `like_weka` is set, or so that liac-arff reads it too."""
    quote = quote_text_like_weka if like_weka else quote_text
    yield f"@relation {quote(data.relation)}\n\n"
    for attribute in data.attributes:
        name, type_text = quote(attribute.name), _format_type(attribute, quote, progress)
        if not like_weka and name.startswith("'") and _QUOTE_THEN_SPACE.search(type_text):
            # liac-arff would extend the name to the last quote in the line that precedes a space.
            name = f'"{name[1:-1]}"'
        weight_text = "" if attribute.weight == 1 else f" {{{float(attribute.weight)!r}}}"
        yield f"@attribute {name} {type_text}{weight_text}\n"
    yield "\n@data\n"


def _format_type(attribute: Attribute, quote: Callable[[str], str], progress: Progress) -> str:
    if attribute.type == "nominal":
        return "{" + ",".join([quote(label) for label in iter_cancellable(attribute.labels, progress)]) + "}"
    return f"date {quote(attribute.date_format)}" if attribute.type == "date" else attribute.type
