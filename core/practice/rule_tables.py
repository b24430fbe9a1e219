"""The tables of rules that answer keys and lab records print."""

from collections.abc import Iterator

from assoclab.core.analysis.measures import format_measure
from assoclab.core.explain.document import Table, Text, make_bold
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import Rules

_DECIMAL_COUNT = 3
_MAX_INLINE_NAME_LENGTH = 16


def build_rules_table(rules: Rules, limit: int) -> Table:
    """Return the sides, counts, measures and any accuracy of the first `limit` of `rules`."""
    rows, row_count = [], rules.row_count
    accuracies = [] if rules.accuracies is None else rules.accuracies[:limit].tolist()
    for index, premise_count, consequent_count, count in _iter_counts(rules, limit):
        sides = (
            format_itemset_lines(rules.items, side[index]) for side in (rules.premises, rules.consequents)
        )
        confidence = count / premise_count
        values = count / row_count, confidence, confidence * row_count / consequent_count
        figures = map(_format_aligned, (*values, *accuracies[index : index + 1]))
        rows.append((str(index + 1), *sides, f"{count:,}", *figures))
    headings = ["No.", "If (premise)", "Then (consequent)", "Rows", "Support", "Confidence", "Lift"]
    headings += ["Accuracy"] if accuracies else []
    return Table(headings, rows, {0, *range(3, len(headings))}, width_percents={1: 33, 2: 27})


def build_calculations_table(rules: Rules, limit: int, *, has_rule_texts: bool = True) -> Table:
    """Return the calculation of the support, confidence and lift of the first `limit` of `rules`.

    Without `has_rule_texts`, a rule is identified by its number.
    """

    def format_calculation(expression: str, value: float) -> Text:
        return f"{expression} = ", make_bold(format_measure(value, _DECIMAL_COUNT))

    rows, row_count = [], rules.row_count
    for index, premise_count, consequent_count, count in _iter_counts(rules, limit):
        lift = count * row_count / (premise_count * consequent_count)
        rows.append(
            (
                rules.format_rule(index).replace("==>", "⇒") if has_rule_texts else str(index + 1),
                format_calculation(f"{count}/{row_count}", count / row_count),
                format_calculation(f"{count}/{premise_count}", count / premise_count),
                format_calculation(f"({count}/{premise_count}) / ({consequent_count}/{row_count})", lift),
            )
        )
    widths = {0: 18 if has_rule_texts else 8}
    return Table(
        ("Rule", "Support", "Confidence", "Lift"), rows, nowrap_columns={1, 2, 3}, width_percents=widths
    )


def _format_aligned(value: float) -> str:
    """Return `value` with trailing zeros, so that the decimal points of a column are aligned."""
    whole, _, decimals = (text := format_measure(value, _DECIMAL_COUNT)).partition(".")
    return text if "e" in text else f"{whole}.{decimals:0<{_DECIMAL_COUNT}}"


def format_itemset_lines(items: Items, itemset: tuple[int, ...]) -> str:
    """Return the items of `itemset`: one to a line if their names are long, so that no name is split."""
    has_long_names = any(len(items.get_display_name(item)) > _MAX_INLINE_NAME_LENGTH for item in itemset)
    return items.format_itemset(itemset, ",\n" if has_long_names else ", ")


def _iter_counts(rules: Rules, limit: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield the index, and the premise, consequent and support counts, of the first `limit` of `rules`."""
    columns = rules.premise_counts, rules.consequent_counts, rules.support_counts
    for index in range(min(limit, len(rules))):
        premise_count, consequent_count, support_count = (int(column[index]) for column in columns)
        yield index, premise_count, consequent_count, support_count
