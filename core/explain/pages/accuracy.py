"""The expected accuracy page: PredictiveApriori's weighted mean for one rule, and why it is listed or not."""

from collections.abc import Sequence
from decimal import MIN_EMIN, Decimal, localcontext

import numpy as np

from assoclab.core.analysis.rule_selection import RuleSelection
from assoclab.core.array_types import FloatArray
from assoclab.core.associators.predictive_apriori import PredictiveModel, format_accuracy
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Table,
    Text,
    format_number,
    make_bold,
    make_count_link,
    make_message_document,
    make_note,
    make_summary,
)
from assoclab.core.mining.patterns import Rules
from assoclab.core.mining.predictive.accuracy import BIN_COUNT, MIDPOINTS
from assoclab.core.mining.predictive.prior import RULES_PER_SIZE
from assoclab.core.mining.predictive.search import MIN_SUPPORT_COUNT, add_accuracies
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_LISTED_BIN_COUNT = 6


def build_accuracy_page(model: PredictiveModel, selection: RuleSelection, progress: Progress) -> Document:
    """Return the calculation for the rule `selection`, whether or not `model` lists it."""
    rule = add_accuracies(selection.rules, model.prior, progress)
    assert rule.accuracies is not None
    premise_count, support_count = int(rule.premise_counts[0]), int(rule.support_counts[0])
    if not premise_count:
        return make_message_document("No row has this premise, so the rule never applies.")
    failure_count, accuracy = premise_count - support_count, float(rule.accuracies[0])
    summary = make_summary(
        "The rule is right in ",
        make_count_link(support_count, selection.items, selection.itemset),
        " of the ",
        make_count_link(premise_count, selection.items, selection.premise),
        f" {'row' if premise_count == 1 else 'rows'} with its premise, ",
        f"a confidence of {format_number(support_count / premise_count)}. On new rows, expect ",
        make_bold(format_accuracy(accuracy)),
        ". ",
        _describe_listing(model, selection, rule),
    )
    return Document(
        [
            summary,
            Paragraph(
                f"The rule's true confidence p is unknown, so {BIN_COUNT} values are tried, from "
                f"{MIDPOINTS[0]:g} to {MIDPOINTS[-1]:g}. Each gets a weight: its prior, times the chance "
                f"that it gives {support_count:,} right and {failure_count:,} wrong."
            ),
            *_build_calculation(model.prior, support_count, failure_count, accuracy),
            Heading("Where the prior comes from"),
            Paragraph(
                f"The prior says how usual each confidence is in this data. The run drew {RULES_PER_SIZE:,} "
                "random rules of each size, and noted their confidences. A rule with no rows to go by "
                f"would be expected to reach {format_accuracy(float(model.prior @ MIDPOINTS))}. The more "
                "rows a rule has, the less the prior matters."
            ),
            make_note("The random rules are WEKA's, so the same data always gives the same prior."),
        ]
    )


def _build_calculation(
    prior: FloatArray, support_count: int, failure_count: int, accuracy: float
) -> Sequence[Block]:
    """Return the table of the bins that have the largest weights, and the quotient of its totals."""
    # Decimal, because the likelihood of a few thousand rows is below the smallest double.
    with localcontext(Emin=MIN_EMIN):
        midpoints = [Decimal(f"{midpoint:.3f}") for midpoint in MIDPOINTS]
        likelihoods = [p**support_count * (1 - p) ** failure_count for p in midpoints]
        weights = [Decimal(prior[j]) * likelihoods[j] for j in range(BIN_COUNT)]
        products = [weights[j] * midpoints[j] for j in range(BIN_COUNT)]
        by_weight = sorted(range(BIN_COUNT), key=weights.__getitem__, reverse=True)

        def format_sums(bins: Sequence[int]) -> list[str]:
            return [_format_term(sum((terms[j] for j in bins), Decimal())) for terms in (weights, products)]

        rows: list[list[Text]] = [
            [str(midpoints[j]), *map(_format_term, (Decimal(prior[j]), likelihoods[j])), *format_sums([j])]
            for j in sorted(by_weight[:_LISTED_BIN_COUNT], reverse=True)
        ]
        other_bins = by_weight[_LISTED_BIN_COUNT:]
        other_prior = _format_term(Decimal(prior[other_bins].sum()))
        rows.append([f"The other {len(other_bins)}", other_prior, "", *format_sums(other_bins)])
        total_weight, total_product = format_sums(by_weight)
    rows.append(list(map(make_bold, ("Total", "1", "", total_weight, total_product))))
    headings = "p", "Prior", f"Chance: p^{support_count} × (1 − p)^{failure_count}", "Weight", "Weight × p"
    quotient = f"Expected accuracy = total of weight × p / total weight = {total_product} / {total_weight} = "
    return [
        Table(headings, rows, numeric_columns=range(1, len(headings)), nowrap_columns=[0]),
        Paragraph((quotient, make_bold(format_accuracy(accuracy)))),
    ]


def _format_term(value: Decimal) -> str:
    """Return `value` with six significant digits."""
    return f"{value:.5e}" if value < Decimal("0.0001") else f"{value:.6g}"


def _describe_listing(model: PredictiveModel, selection: RuleSelection, rule: Rules) -> str:
    """Return the rank of `selection` in `model`, or why it has none. `rule` has its counts and accuracy."""
    rules, class_items = model.rules, model.query.class_items
    if (index := selection.find_rule_index(rules)) is not None:
        return f"It is rule {index + 1:,} of {len(rules):,}."
    mapped = selection.map_to_items(rules.items)
    assert mapped
    assert rules.accuracies is not None
    assert rule.accuracies is not None
    if class_items and not (len(mapped.consequent) == 1 and mapped.consequent[0] in class_items):
        return "It is not listed, because car is on and its consequent is not one class label."
    if rule.support_counts[0] < MIN_SUPPORT_COUNT:
        return f"It is not listed, because a rule must be right in at least {MIN_SUPPORT_COUNT} rows."
    all_items = np.arange(len(rules.items))
    subsumes = (
        (rules.premises.count_marked(np.isin(all_items, mapped.premise)) == rules.premises.sizes)
        & (rules.consequents.count_marked(np.isin(all_items, mapped.consequent)) == len(mapped.consequent))
        & (rules.accuracies >= rule.accuracies[0])
    )
    if subsumes.any():
        index = int(subsumes.argmax())
        return (
            f"It is not listed, because rule {index + 1:,}, {rules.format_rule(index)}, concludes as much "
            "from no more conditions, and is at least as accurate."
        )
    return (
        f"It is not listed, because numRules ends the list after {format_count(len(rules), 'rule')}, "
        f"at an accuracy of {format_accuracy(rules.accuracies.min(initial=1))}."
    )
