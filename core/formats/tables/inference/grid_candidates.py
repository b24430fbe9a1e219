"""The readings in which each column has one role: tables, with and without a header, and one-hot baskets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, repeat, zip_longest
from typing import NamedTuple

from assoclab.core.data.boolean_labels import FALSE_LABELS, TRUE_LABELS
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan
from assoclab.core.formats.tables.inference.column_names import make_unique_names
from assoclab.core.formats.tables.inference.evidence import (
    Candidate,
    score_first_row,
    score_omitted_column,
    score_row_widths,
)
from assoclab.core.formats.tables.inference.header_footer import count_footer_rows, count_subheader_rows
from assoclab.core.formats.tables.inference.sample import Sample, drop_missing, get_column, thin_rows
from assoclab.core.formats.tables.inference.shapes import is_ascending, is_onehot_column
from assoclab.core.formats.tables.source import Row

_PANDAS_UNNAMED = re.compile(r"Unnamed: \d+")
_BOOLEAN_LABELS = TRUE_LABELS | FALSE_LABELS


class SampledGrid(NamedTuple):
    """A sample split into titles, a header and data. The other layouts start from its table `plan`."""

    plan: ImportPlan
    body: list[Row]

    def iter_columns(self) -> Iterator[tuple[str, list[str]]]:
        """Yield the name and the cells of each column that is not skipped."""
        columns = chain(zip_longest(*self.body, fillvalue=""), repeat([""] * len(self.body)))
        for name, cells in zip(self.plan.column_names, columns, strict=False):
            if self.plan.types.get(name) != "skip":
                yield name, list(cells)


def split_sample(sample: Sample, title_count: int, has_header: bool, options: ImportOptions) -> SampledGrid:
    """Return `sample` as a table that starts after `title_count` rows."""
    rows, first_line = sample.rows[title_count:], sample.line_numbers[title_count]
    is_header_inferred = has_header and options.header_row is None
    subheader_count = count_subheader_rows(rows[1:]) if is_header_inferred else 0
    body_start = title_count + has_header + subheader_count
    body = sample.rows[body_start:]
    if is_header_inferred:
        body = body[: len(body) - count_footer_rows(body, sample.line_numbers[body_start:])]
    header = _normalize_header(rows[0], body) if has_header else [""] * _infer_column_count(rows)
    names, types = make_unique_names(header), dict(options.types)
    if has_header and not header[0] and len(names) > 1 and body and is_ascending(get_column(body, 0)):
        types.setdefault(names[0], "skip")
    plan = ImportPlan(
        layout="table",
        header_row=first_line if has_header else 0,
        first_data_line=sample.line_numbers[body_start - 1] + 1 if has_header else first_line,
        header=tuple(header),
        column_names=names,
        title_row_count=title_count,
        subheader_row_count=subheader_count,
        skip_footer=is_header_inferred,
        types=types,
    )
    return SampledGrid(plan, body)


def _normalize_header(row: Row, body: list[Row]) -> Row:
    """Return `row` with an empty cell for each column that pandas or R left without a name."""
    header = ["" if _PANDAS_UNNAMED.fullmatch(cell) else cell for cell in row]
    # R writes no header cell above its row numbers.
    is_shifted = len(body) > 2 and all(len(cells) == len(header) + 1 and cells[-1] for cells in body)
    if is_shifted and get_column(body, 0) == [str(number) for number in range(1, len(body) + 1)]:
        return ["", *header]
    return header


def _infer_column_count(rows: list[Row]) -> int:
    """Return the width that at least 80% of `rows` have, or else the maximum width."""
    modal_width, row_count = Counter(map(len, rows)).most_common(1)[0]
    return modal_width if row_count >= 0.8 * len(rows) else max(map(len, rows))


def build_table_candidate(grid: SampledGrid) -> Candidate:
    plan, body = grid
    header, has_header = list(plan.header), bool(plan.header_row)
    # Concatenated files repeat their header, but not in the next row or in every third.
    if has_header and body[:1] != [header] and 0 < 3 * body.count(header) < len(body):
        body = [row for row in body if row != header]
    evidence = {
        "no header": 0 if has_header else -3.5,
        "first row": score_first_row(thin_rows([header, *body] if has_header else body), has_header),
        "no data": -2 * (not body),
    }
    return Candidate(plan, evidence | score_row_widths(header, grid.body, has_header))


def build_onehot_candidate(grid: SampledGrid, table: Candidate, options: ImportOptions) -> Candidate | None:
    """Return `table` with its boolean columns as items, or None if that is neither requested nor possible."""
    omitted, item_count = dict[str, float](), 0
    for name, cells in grid.iter_columns():
        if is_onehot_column(cells) or (options.layout and _may_show_presence(cells, options.present)):
            item_count += any(cells)
            continue
        points = score_omitted_column(name, cells, is_leading=not item_count)
        if points and not options.layout:
            return None
        # On request, counts are items too, and a column of labels gives an error that shows its value.
        if not points or options.present:
            omitted[name] = points
    if item_count < 2 and not options.layout:
        return None
    transaction = tuple(omitted if options.transaction is None else options.transaction)
    plan = replace(table.plan, layout="onehot", transaction=transaction, present=options.present)
    return Candidate(plan, table.evidence | {"columns are boolean": 3})


def _may_show_presence(cells: list[str], present: str | None) -> bool:
    """Return True if `cells` have the word `present`, only yes and no, or a single word."""
    labels = {cell.casefold() for cell in drop_missing(cells)}
    return (present or "").casefold() in labels or labels <= _BOOLEAN_LABELS or len(labels) == 1 < len(cells)
