"""The geometry of the one table in a QTextDocument: the widths of its columns and the tops of its rows."""

import math
from collections.abc import Collection, Sequence

from PySide6.QtGui import QTextDocument, QTextLength, QTextTable

HORIZONTAL_PADDING = 6
VERTICAL_PADDING = 3
_UNLIMITED_WIDTH = 100_000


def fit_columns(document: QTextDocument, nowrap_columns: Collection[int], should_fill: bool) -> None:
    """Give each column a fixed width, so that the table is no wider than `document`.

    With `should_fill`, or if it takes over half of the width, it is exactly as wide.
    Qt's own widths can leave a column one letter wide.
    """
    table, max_width = _get_table(document), document.textWidth() - 2
    document.setTextWidth(_UNLIMITED_WIDTH)
    document.size()  # This completes the layout.
    widths = [_measure_column(table, column) for column in range(table.columns())]
    if sum(widths) > max_width:
        widths = _shrink_columns(widths, nowrap_columns, max_width)
    elif should_fill or sum(widths) > max_width / 2:
        widths = [width * max_width / sum(widths) for width in widths]
    table_format = table.format()
    table_format.setColumnWidthConstraints(
        [QTextLength(QTextLength.Type.FixedLength, width) for width in widths]
    )
    table.setFormat(table_format)
    document.setTextWidth(max_width + 2)


def get_row_tops(document: QTextDocument) -> list[float]:
    """Return the y coordinate of each row after the header, or [0.0] if there is none."""
    table, layout = _get_table(document), document.documentLayout()
    first_blocks = (table.cellAt(row, 0).firstCursorPosition().block() for row in range(1, table.rows()))
    return [layout.blockBoundingRect(block).top() - VERTICAL_PADDING for block in first_blocks] or [0.0]


def _get_table(document: QTextDocument) -> QTextTable:
    table = document.rootFrame().childFrames()[0]
    assert isinstance(table, QTextTable)
    return table


def _measure_column(table: QTextTable, column: int) -> float:
    """Return the width of the longest line in `column`, with its padding."""
    cells = (table.cellAt(row, column) for row in range(table.rows()))
    layouts = (cell.firstCursorPosition().block().layout() for cell in cells)
    widths = (
        layout.lineAt(index).naturalTextWidth() for layout in layouts for index in range(layout.lineCount())
    )
    return max(widths, default=0) + 2 * HORIZONTAL_PADDING + 2


def _shrink_columns(widths: Sequence[float], nowrap_columns: Collection[int], total: float) -> list[float]:
    """Return widths that sum to `total`.

    The columns that may wrap share the free width by the square root of their `widths`, which balances
    their heights. None of them gets more than it needs.
    """
    flexible = {column for column in range(len(widths)) if column not in nowrap_columns}
    while flexible:
        free_width = total - sum(width for column, width in enumerate(widths) if column not in flexible)
        scale = max(free_width, total / 5) / sum(math.sqrt(widths[column]) for column in flexible)
        if not (satisfied := {column for column in flexible if scale >= math.sqrt(widths[column])}):
            return [
                scale * math.sqrt(width) if column in flexible else width
                for column, width in enumerate(widths)
            ]
        flexible -= satisfied
    return list(widths)
