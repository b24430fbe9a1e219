"""The redundant rules page: each redundant rule beside the more general rule that makes it so."""

import numpy as np

from assoclab.core.analysis.measures import format_measure
from assoclab.core.analysis.rule_selection import format_itemset
from assoclab.core.array_types import Int64Array
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Document,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_message_document,
    make_summary,
)
from assoclab.core.mining.patterns import Rules
from assoclab.core.text_format import format_count

_DEFINITION = Paragraph(
    "A rule is redundant when another rule in the list has the same consequent, only some of its conditions, "
    "and at least its confidence. The extra conditions then tell you nothing new."
)


def build_redundancy_page(rules: Rules, general_rules: Int64Array, start: int = 0) -> Document:
    """Return the page that lists the redundant `rules` from index `start`.

    `general_rules` is the result of `find_redundant_rules`.
    """
    if not len(rules):
        return make_message_document("There are no rules to compare.")
    redundant_rules = np.flatnonzero(general_rules >= 0)
    if not len(redundant_rules):
        return Document([make_summary("No rule in the list restates another."), _DEFINITION])
    rows = []
    for rule in redundant_rules[start : start + ROWS_PER_PAGE].tolist():
        general_rule = int(general_rules[rule])
        extra_items = sorted(set(rules.premises[rule]) - set(rules.premises[general_rule]))
        rows.append(
            (
                f"{rule + 1:,}",
                (
                    rules.format_rule(rule),
                    Span(f"\nAdds {format_itemset(rules.items, extra_items)}", "muted"),
                ),
                _explain_confidence(rules, rule),
                (make_bold(f"Rule {general_rule + 1:,}: "), rules.format_rule(general_rule)),
                _explain_confidence(rules, general_rule),
            )
        )
    summary = make_summary(
        make_bold(format_count(len(redundant_rules), "redundant rule")),
        f" among the {len(rules):,}. ",
        f"That leaves {format_count(len(rules) - len(redundant_rules), 'rule')} worth reading.",
    )
    table = Table(
        ("No.", "Rule", "Confidence", "Restates", "Confidence"),
        rows,
        numeric_columns={0, 2, 4},
        width_percents={0: 5, 1: 37, 2: 14, 3: 30, 4: 14},
    )
    return Document([summary, _DEFINITION, table], len(redundant_rules))


def _explain_confidence(rules: Rules, index: int) -> Text:
    premise, premise_count, support_count = (
        rules.premises[index],
        rules.premise_counts[index],
        rules.support_counts[index],
    )
    numerator = make_count_link(support_count, rules.items, premise + rules.consequents[index])
    denominator = make_count_link(premise_count, rules.items, premise)
    return numerator, " / ", denominator, f" = {format_measure(support_count / premise_count)}"
