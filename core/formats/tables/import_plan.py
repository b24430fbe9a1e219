"""The complete instructions for reading one file, and their description for the log and the import dialog."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from assoclab.core.data.column import RowIndices
from assoclab.core.text_format import format_list

DELIMITER_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_MAX_LISTED_NAMES = 12


@dataclass(frozen=True)
class ImportPlan:
    """ImportOptions with every value resolved, and the structure that was detected. Lines count from 1."""

    layout: str
    header_row: int
    """The line number of the header, or 0 if there is none."""
    first_data_line: int
    header: tuple[str, ...]
    """The header's cells as the file has them, with "" for each unnamed column."""
    column_names: tuple[str, ...]
    """A unique, non-empty name for each column."""
    title_row_count: int = 0
    subheader_row_count: int = 0
    skip_footer: bool = False
    """Whether a row of totals and notes at the end of the file are detected and skipped."""
    decimal: str = "."
    is_sheet: bool = False
    is_decimal_certain: bool = False
    """Whether the user or an unambiguous number decided that a point is no thousands separator."""
    types: Mapping[str, str] = field(default_factory=dict)
    transaction: tuple[str, ...] = ()
    """The columns by which the long layout groups rows. The basket and one-hot layouts skip them."""
    id_column: str | None = None
    """The column of `transaction` that gives the row ids, in the basket and one-hot layouts."""
    context_columns: tuple[str, ...] = ()
    """The columns that may tell transactions apart, if ids restart after the sampled rows."""
    item: str | None = None
    """The column of items in the long layout."""
    quantity_column: str | None = None
    """The column that identifies returned goods in the long layout."""
    keep_returns: bool = False
    fill_down: bool = False
    """Whether an empty cell of a `transaction` column takes the value above it, in the long layout."""
    item_separator: str | None = None
    """The character between items, if one cell holds a whole basket. "" if each letter is an item."""
    present: str | None = None
    """The word that means present in the one-hot layout, if the user named it."""
    missing: tuple[str, ...] = ()
    """The words that mean a missing value, besides "" and "?"."""
    has_notation: bool = False
    """Whether the rows come from BasketNotationText, where a row of one cell is no basket."""
    padding_value: str | None = None
    """A value such as NaN that pads the shorter baskets."""
    ignore_case: bool = False
    ignore_key_case: bool = False
    """`ignore_case` for the `transaction` columns. It is never inferred: ids can differ only in case."""
    ambiguity_warning: str | None = None
    """A message for the user, if another reading would also fit the file."""
    is_partial: bool = False
    """Whether only the first rows are read, for a preview."""

    def format_row_note(self, message: str, line_numbers: Sequence[int] | RowIndices) -> str:
        """Return `message` about the rows at `line_numbers`, with their count unless `is_partial`."""
        count = "" if self.is_partial else f": {len(line_numbers):,}"
        return f"{message}{count}, from row {line_numbers[0]} on."


def format_import_plan(plan: ImportPlan) -> str:
    """Return a description of `plan` that completes a sentence such as "This looks like"."""
    return " ".join([f"{_format_layout(plan)}.", *format_omissions(plan)])


def format_reading(plan: ImportPlan) -> str:
    """Return a phrase for `plan` that distinguishes it from the other readings of its file."""
    if plan.layout == "table":
        return _format_layout(plan)
    header = f"with a header in row {plan.header_row}" if plan.header_row else "with no header"
    omitted = (
        f", without {_format_names(plan.transaction)}" if plan.transaction and plan.layout != "long" else ""
    )
    return f"{_format_layout(plan)}, {header}{omitted}"


def format_omissions(plan: ImportPlan) -> list[str]:
    """Return one sentence for each kind of row or column that `plan` skips, and for an unusual first row."""
    sentences = []
    if plan.layout != "basket" and not plan.header_row:
        sentences.append("The first row is read as data.")
    if plan.layout == "basket" and plan.header_row:
        sentences.append(f"Row {plan.header_row} is a header.")
    if plan.title_row_count == 1:
        sentences.append("The title above is left out.")
    elif plan.title_row_count:
        sentences.append(f"The {plan.title_row_count} lines above are left out.")
    if plan.subheader_row_count == 1:
        sentences.append(f"Row {plan.first_data_line - 1} holds units or a ruled line, and is left out.")
    elif plan.subheader_row_count:
        sentences.append("The two rows below the header describe the questions, and are left out.")
    skipped_names = [name for name, column_type in plan.types.items() if column_type == "skip"]
    if plan.layout == "long":
        used_names = {*plan.transaction, plan.item}
        named_columns = zip(plan.column_names, plan.header, strict=True)
        skipped_names = [
            name for name, cell in named_columns if name not in used_names and (cell or not plan.header_row)
        ]
    elif not plan.has_notation:
        skipped_names += plan.transaction
    if skipped_names:
        advice = " The table layout keeps every column." if plan.layout == "long" else ""
        sentences.append(f"Left out: {_format_names(skipped_names)}.{advice}")
    return sentences


def _format_layout(plan: ImportPlan) -> str:
    if plan.layout == "basket" and plan.item_separator == "":
        return "baskets in which each letter is an item"
    if plan.layout == "basket" and plan.item_separator and not plan.has_notation:
        return f"baskets, each in one cell with {plan.item_separator!r} between its items"
    if plan.layout == "basket":
        return "baskets, one on each line"
    if plan.layout == "long":
        return f"one item a row: '{plan.item}', gathered into baskets by {_format_names(plan.transaction)}"
    if plan.layout == "onehot":
        return "one-hot baskets: each column is an item, present or absent"
    if plan.header_row:
        return f"a table with its header in row {plan.header_row}"
    return "a table with no header"


def _format_names(names: Sequence[str]) -> str:
    phrases = [f"'{name}'" for name in names[:_MAX_LISTED_NAMES]]
    if len(names) > _MAX_LISTED_NAMES:
        phrases.append(f"{len(names) - _MAX_LISTED_NAMES} more")
    return format_list(phrases)
