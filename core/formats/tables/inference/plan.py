"""Builds the candidate readings of a file that agree with the ImportOptions, and selects the best."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

from assoclab.core.errors import DataError
from assoclab.core.formats.tables.case_variants import find_case_variants
from assoclab.core.formats.tables.import_options import Alternative, AmbiguousReadingError, ImportOptions
from assoclab.core.formats.tables.import_plan import ImportPlan, format_reading
from assoclab.core.formats.tables.inference.basket_candidates import (
    iter_basket_candidates,
    iter_list_candidates,
)
from assoclab.core.formats.tables.inference.evidence import MAX_SURPRISE, MIN_MARGIN, Candidate
from assoclab.core.formats.tables.inference.grid_candidates import (
    build_onehot_candidate,
    build_table_candidate,
    split_sample,
)
from assoclab.core.formats.tables.inference.header_footer import count_basket_title_rows, count_title_rows
from assoclab.core.formats.tables.inference.long_candidates import build_long_candidate
from assoclab.core.formats.tables.inference.sample import Sample, find_padding_value, get_column
from assoclab.core.formats.tables.item_lists import NO_SEPARATOR, split_item_list
from assoclab.core.formats.tables.numbers import infer_decimal_mark, requires_decimal_point
from assoclab.core.progress import Progress

_MAX_LISTED_COLUMNS = 12
_FORM_EVIDENCE = ("baskets", "sizes are equal", "first row")


def infer_plan(sample: Sample, options: ImportOptions, progress: Progress) -> ImportPlan:
    """Return the plan with the best score for `sample`.

    Raise AmbiguousReadingError if another is close, unless `options` decide the layout or the best is an
    ordinary table. Then, or if the lead is under twice MIN_MARGIN, the plan has a warning about it.
    """
    best, *others = rank_candidates(sample, options, progress)
    plan = _complete_plan(best.plan, sample, options)
    margin, rival = min(
        ((_compute_margin(best, other), other.plan) for other in others),
        key=itemgetter(0),
        default=(math.inf, plan),
    )
    is_ordinary = _is_ordinary_table(best)
    if margin >= (MIN_MARGIN if is_ordinary else 2 * MIN_MARGIN):
        return plan
    if margin >= MIN_MARGIN or is_ordinary or _get_requested_layout(options) or options.transaction:
        return replace(plan, ambiguity_warning=f"The data can also be read as {format_reading(rival)}.")
    raise AmbiguousReadingError(
        [_make_alternative(plan, rival, options), _make_alternative(rival, plan, options)]
    )


def _compute_margin(best: Candidate, rival: Candidate) -> float:
    """Return the points by which `best` leads `rival`.

    Rows of one size are no evidence for a table whose first row looks like data. It then leads baskets of
    that size only as far as the values speak against them.
    """
    lacks_header = best.plan.layout == "table" and best.evidence["no header"] + best.evidence["first row"] < 0
    is_plain = rival.plan.layout == "basket" and not rival.plan.header_row
    if lacks_header and is_plain and rival.evidence.get("sizes are equal"):
        value_points = sum(points for name, points in rival.evidence.items() if name not in _FORM_EVIDENCE)
        return min(best.score - rival.score, -value_points)
    return best.score - rival.score


def rank_candidates(sample: Sample, options: ImportOptions, progress: Progress) -> list[Candidate]:
    """Return the readings of `sample` that agree with `options`, the best first."""
    options = replace(options, layout=_get_requested_layout(options))
    candidates = []
    for candidate in chain(_iter_grid_readings(sample, options), _iter_basket_readings(sample, options)):
        progress.raise_if_cancelled()
        candidates.append(candidate)
    candidates.sort(key=lambda candidate: -candidate.score)
    if not candidates:
        raise DataError("The file has no items or columns to read.")
    requested_names = {*options.types, *(options.transaction or ()), *filter(None, [options.item])}
    if valid := [candidate for candidate in candidates if requested_names <= {*candidate.plan.column_names}]:
        return valid
    names = candidates[0].plan.column_names
    name_list = ", ".join(names[:_MAX_LISTED_COLUMNS]) + (", ..." if len(names) > _MAX_LISTED_COLUMNS else "")
    unknown_name = min(requested_names.difference(names), key=str)
    raise DataError(f"There is no column named '{unknown_name}'. The columns are: {name_list}.")


def _get_requested_layout(options: ImportOptions) -> str | None:
    """Return `options.layout`, or else the layout that another of `options` implies, or None."""
    implications = {
        "long": options.item or options.fill_down,
        "onehot": options.present,
        "basket": options.item_separator is not None,
        "table": options.types and not options.transaction,
    }
    return options.layout or next((layout for layout, is_implied in implications.items() if is_implied), None)


def _list_header_choices(options: ImportOptions) -> list[bool]:
    return [True, False] if options.header_row is None else [options.header_row > 0]


def _iter_grid_readings(sample: Sample, options: ImportOptions) -> Iterator[Candidate]:
    if options.layout == "basket" or sample.has_notation:
        return
    title_count = 0 if options.header_row else count_title_rows(sample)
    grids = [split_sample(sample, title_count, choice, options) for choice in _list_header_choices(options)]
    tables = [build_table_candidate(grid) for grid in grids]
    has_names = options.item or options.transaction
    for grid, table in zip(grids, tables, strict=True):
        if options.layout == "table" or not (options.layout or options.transaction):
            yield table
        is_likely = table.score + MAX_SURPRISE > max(other.score for other in tables)
        is_ragged = table.evidence["rows are too long"] + table.evidence["rows are too short"] < -10
        if has_names or (is_likely and (options.layout or not is_ragged)):
            for layout, build in (("onehot", build_onehot_candidate), ("long", build_long_candidate)):
                if options.layout in (None, layout) and (candidate := build(grid, table, options)):
                    yield candidate


def _iter_basket_readings(sample: Sample, options: ImportOptions) -> Iterator[Candidate]:
    if options.layout not in (None, "basket"):
        return
    padding = find_padding_value(sample.rows)
    sample = sample.clear_cells(padding) if padding else sample
    title_count = 0 if options.header_row else count_basket_title_rows(sample)
    starts = {(title_count, has_header): 0 for has_header in _list_header_choices(options)}
    if sample.has_notation and title_count and not options.header_row:
        starts = {(title_count, False): 0}
    elif options.header_row is None and not sample.has_notation:
        # Any narrow row above a header may be a title, but it may also be a small basket.
        extra_count = max(0, count_title_rows(sample) - title_count)
        starts.setdefault((title_count + extra_count, True), -3 * extra_count)
    for (title_count, has_header), points in starts.items():
        grid = split_sample(sample, title_count, has_header, options)
        candidates = list(iter_list_candidates(sample, grid, options))
        if not sample.has_notation and options.item_separator is None:
            candidates += iter_basket_candidates(sample, grid, options)
        for plan, evidence in candidates:
            plan = replace(plan, padding_value=padding, has_notation=sample.has_notation)
            yield Candidate(plan, evidence | {"titles are lost rows": points})


def _is_ordinary_table(candidate: Candidate) -> bool:
    """Return True if `candidate` is a table as WEKA opens it: a header of names, and rows of its width."""
    flaws = ("no header", "first row", "rows are too long", "rows are too short", "values have no name")
    return candidate.plan.layout == "table" and all(candidate.evidence[flaw] >= 0 for flaw in flaws)


def _make_alternative(plan: ImportPlan, rival: ImportPlan, options: ImportOptions) -> Alternative:
    """Return `plan` as an Alternative, with the keywords that distinguish it from `rival`."""
    keywords: dict[str, Any] = {"layout": plan.layout}
    if plan.layout == rival.layout and plan.header_row != rival.header_row:
        keywords["header_row"] = plan.header_row
    elif plan.layout == rival.layout:
        keywords["transaction"] = list(plan.transaction)
        if plan.item_separator != rival.item_separator:
            keywords["item_separator"] = NO_SEPARATOR if plan.item_separator is None else plan.item_separator
    return Alternative(format_reading(plan), keywords, replace(options, **keywords))


def _complete_plan(plan: ImportPlan, sample: Sample, options: ImportOptions) -> ImportPlan:
    """Return `plan` with the settings that do not affect its score: decimal mark, ids and letter case."""
    rows = sample.get_rows_from(plan.first_data_line)
    cells = set(chain.from_iterable(rows)) if plan.layout != "basket" else set()
    decimal_mark = options.decimal or (
        infer_decimal_mark(cells, sample.delimiter) if sample.delimiter else "."
    )
    id_columns = {name: get_column(rows[:100], plan.column_names.index(name)) for name in plan.transaction}
    return replace(
        plan,
        decimal=decimal_mark,
        is_decimal_certain=bool(options.decimal) or not sample.delimiter or requires_decimal_point(cells),
        is_sheet=not sample.delimiter,
        missing=tuple(options.missing or ()),
        id_column=next((name for name, ids in id_columns.items() if len(set(ids)) == len(ids)), None),
        ignore_case=_should_ignore_case(sample, plan) if options.ignore_case is None else options.ignore_case,
        ignore_key_case=bool(options.ignore_case),
    )


def _should_ignore_case(sample: Sample, plan: ImportPlan) -> bool:
    """Return True if item names should be compared case-insensitively.

    They are if `plan.layout` is basket or long, and `sample` has no items under 3 characters that differ only
    in case, such as `Aa` and `aa`. The labels of a table are case-sensitive, as in WEKA.
    """
    rows = sample.get_rows_from(plan.first_data_line)
    if plan.layout == "long" and plan.item:
        items = get_column(rows, plan.column_names.index(plan.item))
    elif plan.layout == "basket" and plan.item_separator is not None:
        items = [
            item for row in rows[:500] for cell in row for item in split_item_list(cell, plan.item_separator)
        ]
    elif plan.layout == "basket" and not sample.is_fully_quoted:
        items = list(chain.from_iterable(rows))
    else:
        return False
    return not find_case_variants(item for item in set(items) if 0 < len(item) < 3)
