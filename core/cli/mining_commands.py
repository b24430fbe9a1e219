"""`assoclab itemsets`, and one command for each associator, such as `assoclab apriori`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from typing import get_args

from assoclab.core import api
from assoclab.core.analysis.suggestions import iter_advice
from assoclab.core.associators.base import Associator, RuleModel
from assoclab.core.associators.report import Section
from assoclab.core.associators.report_lines import iter_itemset_chunks
from assoclab.core.cli.arguments import (
    SWITCH_FLAGS,
    CommandParser,
    check_output_path,
    create_stderr_progress,
    load_data,
    print_stderr,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.mining.patterns import ItemsetKind, Itemsets, Rules
from assoclab.core.mining.thresholds import compute_min_count, parse_fraction
from assoclab.core.options import OptionType
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count
lazy from assoclab.core.exports import Patterns, export_patterns, get_export_suffix, get_pattern_type
lazy from assoclab.core.pattern_lists import RuleList

_HIDE_REDUNDANT_FLAG = "--hide-redundant"


def run_associator_command(command: str, arguments: Sequence[str]) -> None:
    """Run the associator whose name is `command`, and print its report."""
    associator_type = Associator.find_member(command)
    parser = CommandParser(command, associator_type.get_description()[0], _format_flags_help(associator_type))
    parser.add_argument(
        "--export",
        metavar="OUT",
        help="also write the rules or patterns: .csv, .xlsx, .json or, for rules, .pmml",
    )
    parser.add_argument(
        "--consequent",
        action="append",
        default=[],
        metavar="ITEM",
        help="search for the best rules with this item in the consequent, and print only them; may repeat",
    )
    parser.add_argument(
        _HIDE_REDUNDANT_FLAG, action="store_true", help="print only the rules, without the redundant ones"
    )
    command_arguments, weka_arguments = _split_weka_arguments(associator_type, arguments)
    parsed = parser.parse_args(command_arguments)
    associator = associator_type.from_arguments(weka_arguments)
    selects_rules = parsed.consequent or parsed.hide_redundant
    if selects_rules and not issubclass(associator.get_model_type(), RuleModel):
        parser.error(
            f"--consequent and {_HIDE_REDUNDANT_FLAG} need an associator that finds association rules"
        )
    if parsed.export:
        _check_export_path(parsed.export, parsed.file, get_pattern_type(associator.get_model_type()))
    result = api.associate(load_data(parsed), associator, create_stderr_progress())
    if selects_rules:
        assert isinstance(result.model, RuleModel)
        _print_selected_rules(result.model, parsed.consequent, parsed.hide_redundant, parsed.export)
        return
    if parsed.export:
        result.export(parsed.export)
    sys.stdout.writelines(result.report_chunks())
    sys.stdout.flush()
    for line in iter_advice(associator, result.model, Progress()):
        print_stderr(line)


def _print_selected_rules(
    model: RuleModel, consequent: Sequence[str], hide_redundant: bool, export_path: str | None
) -> None:
    """Print and export the selected rules. The rest of the report is omitted, as it describes other rules."""
    rules, items, heading = RuleList.from_rules(model.rules), model.rules.items, ""
    if consequent:
        requested = items.get_indices(consequent)
        rules = RuleList.from_rules(_search_consequent(model, requested))
        min_rows = format_count(model.lower_bound_count, "row")
        heading = f" with {items.format_itemset(requested)} in the consequent, in at least {min_rows}"
    if hide_redundant:
        rule_count, rules = len(rules), rules.remove_redundant()
        heading += (
            f" ({rule_count - len(rules):,} more hidden as redundant)" if rule_count > len(rules) else ""
        )
    if export_path:
        rules.export(export_path)
    print(f"{format_count(len(rules), 'rule')}{heading}\n")
    chunks = replace(model, rules=rules).iter_report()
    sys.stdout.writelines(chunk.text for chunk in chunks if chunk.section is Section.RULES and chunk.indices)


def _search_consequent(model: RuleModel, consequent: tuple[int, ...]) -> Rules:
    """Return the best rules that meet the options of `model`, and whose consequent contains `consequent`."""
    query = replace(model.query, consequent=tuple(sorted({*model.query.consequent, *consequent})))
    return model.search_rules(query, model.lower_bound_count, create_stderr_progress())


def run_itemsets_command(arguments: Sequence[str]) -> None:
    parser = CommandParser("itemsets", "Lists the frequent itemsets, each followed by its count.")
    threshold = parser.add_mutually_exclusive_group(required=True)
    threshold.add_argument("--min-count", type=int, metavar="N", help="the minimum number of rows")
    threshold.add_argument("--min-support", metavar="S", help="the minimum fraction of the rows: 0.2 or 20%%")
    parser.add_argument("--kind", choices=get_args(ItemsetKind), help="all, unless given")
    parser.add_argument("--counts", action="store_true", help="only count them, by size and by kind")
    parser.add_argument("--export", metavar="OUT", help="write them to .csv, .xlsx or .json instead")
    parsed = parser.parse_args(arguments)
    if parsed.counts and parsed.export:
        parser.error("--counts lists nothing, so there is nothing to --export")
    if parsed.export:
        _check_export_path(parsed.export, parsed.file, Itemsets)
    min_support = None if parsed.min_support is None else _parse_support(parsed.min_support)
    data = load_data(parsed)
    min_count = parsed.min_count if min_support is None else compute_min_count(min_support, len(data))
    if parsed.counts:
        _print_counts(data, min_count, [parsed.kind] if parsed.kind else get_args(ItemsetKind))
        return
    itemsets = api.itemsets(data, min_count, parsed.kind or "all", create_stderr_progress())
    if parsed.export:
        export_patterns(itemsets, parsed.export)
    else:
        sys.stdout.writelines(chunk.text for chunk in iter_itemset_chunks(itemsets, range(len(itemsets))))
    if not len(itemsets):
        print_stderr(f"No itemset is in {min_count:,} or more of the {format_count(len(data), 'row')}.")


def _split_weka_arguments(
    associator_type: type[Associator], arguments: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the `arguments` for argparse, and those that are the associator's WEKA flags and values.

    argparse cannot do this: it would read `-S -1` as two flags, and drop `--`.
    """
    options = associator_type.get_options()
    flags_with_value = {f"-{option.flag}" for option in options if option.value_type is not OptionType.SWITCH}
    command_arguments: list[str] = []
    weka_arguments: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        is_nested = "--" in weka_arguments
        if argument in flags_with_value and not is_nested:
            weka_arguments += [argument] if (value := next(remaining, None)) is None else [argument, value]
        elif argument == "-t":
            # WEKA's flag for the data file. With no value it is passed on, for argparse to reject.
            command_arguments.append(next(remaining, "-t"))
        elif argument in (*SWITCH_FLAGS, _HIDE_REDUNDANT_FLAG) or (
            argument.startswith("--") and "=" in argument
        ):
            command_arguments.append(argument)
        elif argument.startswith("--") and argument != "--":
            value = next(remaining, None)
            command_arguments.append(argument if value is None else f"{argument}={value}")
        elif argument.startswith("-") or is_nested:
            weka_arguments.append(argument)
        else:
            command_arguments.append(argument)
    return command_arguments, weka_arguments


def _format_flags_help(associator_type: type[Associator]) -> str:
    lines = [
        "flags, in WEKA's style:" if not associator_type.weka_name.startswith("weka.") else "WEKA's flags:",
        "  -t FILE",
        "      The data, as FILE above.",
    ]
    for option in associator_type.get_options():
        default = "" if option.value_type is OptionType.SWITCH else option.format_value(option.default)
        lines += [f"  -{option.flag} {default}".rstrip() + f"  ({option.label})", f"      {option.help}"]
    return "\n".join(lines)


def _check_export_path(export_path: str, input_path: str, pattern_type: type[Patterns]) -> None:
    """Raise DataError for an unusable `export_path`, so that it is reported before a long run."""
    check_output_path(export_path, input_path)
    get_export_suffix(Path(export_path), pattern_type)


def _parse_support(text: str) -> Fraction:
    """Return `text` ("0.2", "0,2", "20%" or "2/9") as an exact fraction. Raise OptionError outside (0, 1]."""
    try:
        support = parse_fraction(text.replace(",", "."))
    except ValueError:
        support = Fraction(0)
    if not 0 < support <= 1:
        raise OptionError(f"--min-support must be above 0 and at most 1 (or 100%), not '{text}'.")
    return support


def _print_counts(data: Dataset, min_count: int, kinds: Sequence[ItemsetKind]) -> None:
    """Print a table of itemset counts, with a row for each size and a column for each of `kinds`."""
    columns = [api.count_itemsets(data, min_count, kind, create_stderr_progress()) for kind in kinds]
    rows = [["size", *kinds]]
    for size, counts in enumerate(zip_longest(*columns, fillvalue=0), 1):
        rows.append([str(size), *map(str, counts)])
    rows.append(["total", *(str(sum(column)) for column in columns)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.rjust, row, widths, strict=True)))
