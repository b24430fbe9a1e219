"""`assoclab info` and `assoclab convert`."""

import signal
from collections.abc import Sequence

from assoclab.core.cli.arguments import CommandParser, check_output_path, create_stderr_progress, load_data
from assoclab.core.data.column import Column
from assoclab.core.data.summary import ColumnSummary, summarize_column
from assoclab.core.formats import save
from assoclab.core.formats.registry import format_output_help
from assoclab.core.java.numbers import format_decimal

_MAX_LABELS_SHOWN = 6
_MAX_NAME_WIDTH = 40


def run_info_command(arguments: Sequence[str]) -> None:
    data = load_data(CommandParser("info", "Describes the data and each attribute.").parse_args(arguments))
    print(f"Relation:   {data.relation}\nInstances:  {len(data)}\nAttributes: {len(data.columns)}\n")
    name_lengths = [len("Name"), *(len(attribute.name) for attribute in data.attributes)]
    name_width = min(_MAX_NAME_WIDTH, max(name_lengths))
    format_row = f"{{:>5}}  {{:{name_width}}}  {{:7}}  {{:>8}}  {{:>8}}  {{}}".format
    print(format_row("No.", "Name", "Type", "Missing", "Distinct", "Values"))
    for number, column in enumerate(data.columns, 1):
        summary, attribute = summarize_column(column, data.weights), column.attribute
        values = _format_values(column, summary)
        row = format_row(
            number, attribute.name, attribute.type, summary.missing_count, summary.distinct_count, values
        )
        print(row.rstrip())


def run_convert_command(arguments: Sequence[str]) -> None:
    parser = CommandParser("convert", "Saves the data in another format, after any filters.")
    parser.add_argument("out", metavar="OUT", help=f"ends in {format_output_help()}")
    parser.add_argument("--baskets", action="store_true", help="write one line of items for each row")
    parsed = parser.parse_args(arguments)
    check_output_path(parsed.out, parsed.file)
    layout = "basket" if parsed.baskets else None
    data = load_data(parsed)
    # SIGTERM unwinds the stack as Ctrl-C does, so that the temporary file is removed.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        save(data, parsed.out, layout=layout, progress=create_stderr_progress())
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def _format_values(column: Column, summary: ColumnSummary) -> str:
    """Return the first labels of `column` with their counts, or the range of its numbers or dates."""
    if not summary.distinct_count:
        return ""
    if (statistics := summary.statistics) is None:
        label_counts = zip(column.texts[:_MAX_LABELS_SHOWN], summary.counts, strict=False)
        ellipsis = ", ..." if len(column.texts) > _MAX_LABELS_SHOWN else ""
        return ", ".join(f"{label} ({count})" for label, count in label_counts) + ellipsis
    if column.attribute.type == "date":
        return f"{column.decode_value(statistics.minimum)} to {column.decode_value(statistics.maximum)}"
    return (
        f"{format_decimal(statistics.minimum, 3)} to {format_decimal(statistics.maximum, 3)}, "
        f"mean {format_decimal(statistics.mean, 3)}"
    )
