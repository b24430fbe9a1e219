"""The exercises on a finished run: its minimum count, the candidates and size of each L(k), and its rules."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from assoclab.core.analysis.candidates import CandidateLevel, CandidateStatus
from assoclab.core.analysis.measures import format_measure
from assoclab.core.analysis.rule_selection import Itemset, RuleSelection
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.document import ROWS_PER_PAGE, format_number
from assoclab.core.explain.pages.levels import get_last_level
from assoclab.core.mining.items import Items
from assoclab.core.mining.thresholds import recover_fraction
from assoclab.core.practice.answers import Mistake, Question
from assoclab.core.practice.rule_tables import format_itemset_lines
from assoclab.core.practice.transactions import get_row_name
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count, format_list

MAX_LEVELS = 6
MAX_RULES = 20
# With more large itemsets than this, counting the candidates of a level could take minutes.
MAX_ITEMSETS = 10_000
_MAX_LISTED_ROWS = 30
_MAX_LISTED_ITEMSETS = 25
_COUNTED_STATUSES = CandidateStatus.LARGE, CandidateStatus.INFREQUENT
_SWAPPED_SIDES = "You have swapped the premise and the consequent."


class Exercise(NamedTuple):
    instructions: str
    questions: Sequence[Question]


class ExerciseEntry(NamedTuple):
    title: str
    build_exercise: Callable[[Progress], Exercise]
    """It can be slow, and may raise LimitError."""


def list_exercises(model: CycleModel) -> list[ExerciseEntry]:
    """Return the exercises on the last cycle of `model`, in the order of the algorithm. This is quick."""
    if not model.cycles:
        return []
    cycle, entries = model.cycles[-1], []
    if not _is_support_a_count(model):
        entries.append(ExerciseEntry("Rows needed", lambda _: _build_min_count_exercise(model)))
    level_count = min(get_last_level(model, cycle), MAX_LEVELS)
    for k in range(1, (level_count if sum(cycle.itemset_counts) <= MAX_ITEMSETS else 1) + 1):
        level = CandidateLevel(model, cycle, k)
        if k > 1:
            entries.append(ExerciseEntry(f"Candidates for L({k})", partial(_build_join_exercise, level)))
        entries.append(ExerciseEntry(f"Counts and L({k})", partial(_build_level_exercise, model, level)))
    for index in range(min(len(model.rules), MAX_RULES)):
        selection = RuleSelection.from_rules(model.rules, index)
        entries.append(ExerciseEntry(f"Rule {index + 1}", partial(_build_rule_exercise, selection)))
    return entries


def _is_support_a_count(model: CycleModel) -> bool:
    schedule = model.schedule
    return schedule.has_single_cycle and schedule.min_support != schedule.lower_bound


def _format_support(model: CycleModel) -> str:
    """Return the last cycle's support: a number of rows, a decimal, or a fraction if no decimal is exact."""
    if _is_support_a_count(model):
        return format_count(model.min_count, "row")
    support = model.cycles[-1].support
    decimal_text = format_number(support)
    return decimal_text if math.isclose(float(decimal_text), support) else str(recover_fraction(support))


def _get_other_rounding(model: CycleModel) -> int:
    """Return the minimum count if support × rows were rounded in the opposite direction."""
    product = model.schedule.get_exact_product(model.cycles[-1].support)
    return math.floor(product) if model.min_count > product else math.ceil(product)


def _describe_rounding(model: CycleModel) -> str:
    direction = "up" if model.schedule.rounds_up else "to the nearest whole number"
    return f"Here, {model.associator.get_short_name()} rounds support × rows {direction}."


def _build_min_count_exercise(model: CycleModel) -> Exercise:
    schedule, support = model.schedule, _format_support(model)
    product = schedule.get_exact_product(model.cycles[-1].support)
    exact_count = schedule.get_exact_min_count(model.cycles[-1].support)
    working = (
        f"{support} × {schedule.row_count:,} = {format_number(product)}. "
        f"{_describe_rounding(model)} That gives {exact_count:,}."
    )
    mistakes = [
        Mistake(_get_other_rounding(model), f"You have rounded the other way. {_describe_rounding(model)}"),
        Mistake(product, "Rows come in whole numbers, so this still has to be rounded."),
    ]
    if exact_count != model.min_count:
        reason = "WEKA holds the support only nearly, and here that tips the rounding"
        mistakes.insert(0, Mistake(exact_count, f"That is right on paper, but {reason} by one row."))
        working += f" But {reason}, so the run used {model.min_count:,}."
    return Exercise(
        f"The data has {format_count(schedule.row_count, 'row')}. The run ended at a minimum support of "
        f"{support}. An itemset is large when enough rows hold all of its items.",
        [Question("Rows that a large itemset needs", model.min_count, working, mistakes)],
    )


def _format_itemsets(items: Items, itemsets: Sequence[Itemset], total_count: int) -> str:
    """Return the first of `itemsets` in braces, and how many of `total_count` are left out."""
    texts = [f"{{{items.format_itemset(itemset)}}}" for itemset in itemsets[:_MAX_LISTED_ITEMSETS]]
    omitted_count = total_count - len(texts)
    return format_list([*texts, f"{omitted_count:,} more"] if omitted_count else texts)


def _list_itemsets(level: CandidateLevel, status: CandidateStatus, progress: Progress) -> str:
    candidates = level.list_candidates([status], 0, _MAX_LISTED_ITEMSETS, progress)
    itemsets = [candidate.itemset for candidate in candidates]
    return _format_itemsets(level.model.items, itemsets, level.count_by_status(progress)[status])


def _build_join_exercise(level: CandidateLevel, progress: Progress) -> Exercise:
    k, counts = level.k, level.count_by_status(progress)
    candidate_count = sum(counts[status] for status in _COUNTED_STATUSES)
    same_attribute_count = counts[CandidateStatus.SAME_ATTRIBUTE]
    pruned_count = counts[CandidateStatus.PRUNED]
    working = f"L({k - 1}) gives {format_count(sum(counts.values()), 'pair' if k == 2 else 'join')}. "
    if same_attribute_count:
        working += f"Drop the {same_attribute_count:,} with two labels of one attribute. "
    if pruned_count:
        pruned_text = _list_itemsets(level, CandidateStatus.PRUNED, progress)
        working += f"Prune the {pruned_count:,} with a subset that is not in L({k - 1}): {pruned_text}. "
    same_attribute_text = (
        "You have counted pairs within one attribute. No row has two labels of an attribute."
    )
    pruned_text = f"You have counted what is pruned. Every subset of a candidate must be in L({k - 1})."
    mistakes = [
        Mistake(candidate_count + same_attribute_count, same_attribute_text),
        Mistake(candidate_count + pruned_count, pruned_text),
        Mistake(sum(counts.values()), f"{same_attribute_text} {pruned_text}"),
        Mistake(
            counts[CandidateStatus.LARGE],
            "A candidate need not be large. Include those that will turn out to be in too few rows.",
        ),
    ]
    return Exercise(
        f"Make the candidates for L({k}) from your L({k - 1}), as Apriori does, without looking at the rows."
        f"{_describe_class_label(level)}",
        [
            Question(
                "Candidates whose rows must be counted",
                candidate_count,
                f"{working}That leaves {candidate_count:,}.",
                mistakes,
            )
        ],
    )


def _describe_class_label(level: CandidateLevel) -> str:
    if level.model.class_index is None:
        return ""
    return " These are class rules, so each itemset also has a class label, which k does not include."


def _build_level_exercise(model: CycleModel, level: CandidateLevel, progress: Progress) -> Exercise:
    k, counts = level.k, level.count_by_status(progress)
    candidates = level.list_candidates(_COUNTED_STATUSES, 0, ROWS_PER_PAGE, progress)
    candidate_count = sum(counts[status] for status in _COUNTED_STATUSES)
    questions = []
    for candidate in candidates:
        progress.raise_if_cancelled()
        name = format_itemset_lines(model.items, candidate.itemset)
        questions.append(_make_count_question(name, model.items, candidate.itemset))
    large_count = counts[CandidateStatus.LARGE]
    working = f"A large itemset needs {format_count(model.min_count, 'row')}. L({k}) "
    if large_count:
        working += f"has {large_count:,}: {_list_itemsets(level, CandidateStatus.LARGE, progress)}."
    else:
        working += "is empty, so the search ends."
    mistakes = [Mistake(candidate_count, "That is every candidate. Keep only those in enough rows.")]
    if len(candidates) == candidate_count:
        mistakes[:0] = _iter_threshold_mistakes(model, [candidate.count for candidate in candidates])
    questions.append(Question(f"Itemsets in L({k})", large_count, working, mistakes))
    instructions = f"The minimum support is {_format_support(model)}. "
    if not candidates:
        instructions += f"No candidate is left to count. How many itemsets does L({k}) have?"
    else:
        instructions += f"Count the rows that hold each candidate. Then, at the end, give the size of L({k})."
    if len(candidates) < candidate_count:
        instructions += f" Only the first {len(candidates)} candidates are listed."
    return Exercise(instructions + _describe_class_label(level), questions)


def _iter_threshold_mistakes(model: CycleModel, candidate_counts: Sequence[int]) -> Iterator[Mistake]:
    """Yield the sizes of L(k) that `candidate_counts` give with an incorrect minimum count."""
    if (other_count := _get_other_rounding(model)) != model.min_count:
        yield Mistake(
            sum(count >= other_count for count in candidate_counts),
            f"That is the size with the rows needed rounded the other way. {_describe_rounding(model)}",
        )
    yield Mistake(
        sum(count > model.min_count for count in candidate_counts),
        "You have left out the itemsets with exactly the rows needed. They are large too.",
    )


def _make_count_question(
    prompt: str, items: Items, itemset: Itemset, mistakes: Sequence[Mistake] = ()
) -> Question:
    rows = np.flatnonzero(items.get_row_mask(itemset))
    name = items.format_itemset(itemset)
    working = f"No row holds {name}, so the count is 0."
    if len(rows):
        row_names = [get_row_name(items, row) for row in rows[:_MAX_LISTED_ROWS].tolist()]
        ellipsis = ", …" if len(rows) > len(row_names) else ""
        working = f"Rows with {name}: {', '.join(row_names)}{ellipsis}. The count is {len(rows):,}."
    support_mistake = Mistake(Fraction(len(rows), len(items.data)), "That is the support. Give the count.")
    return Question(prompt, len(rows), working, [*mistakes, support_mistake])


def _build_rule_exercise(selection: RuleSelection, progress: Progress) -> Exercise:
    items, rules, row_count = selection.items, selection.rules, len(selection.items.data)
    progress.raise_if_cancelled()
    premise_count, consequent_count, support_count = (
        int(counts[0]) for counts in (rules.premise_counts, rules.consequent_counts, rules.support_counts)
    )
    support, confidence = Fraction(support_count, row_count), Fraction(support_count, premise_count)
    lift = confidence / Fraction(consequent_count, row_count)
    before_arrow_text = "You have used the count before the arrow. Support uses the rows with both sides."
    count_text = "That is a count. Confidence is a ratio of two counts, from 0 to 1."
    questions = [
        _make_count_question(
            "Rows with the premise", items, selection.premise, [Mistake(consequent_count, _SWAPPED_SIDES)]
        ),
        _make_count_question(
            "Rows with the consequent", items, selection.consequent, [Mistake(premise_count, _SWAPPED_SIDES)]
        ),
        _make_count_question("Rows with both sides", items, selection.itemset),
        Question(
            "Support",
            support,
            f"Rows with both sides / all rows = {support_count} / {row_count} = {format_measure(support)}.",
            [
                Mistake(support_count, "That is a count. Divide it by the number of rows."),
                Mistake(Fraction(premise_count, row_count), before_arrow_text),
                Mistake(premise_count, before_arrow_text),
                Mistake(confidence, "That is the confidence. Support is a part of all the rows."),
            ],
        ),
        Question(
            "Confidence",
            confidence,
            f"Rows with both sides / rows with the premise = {support_count} / {premise_count} = "
            f"{format_measure(confidence)}.",
            [
                Mistake(support_count, count_text),
                Mistake(premise_count, count_text),
                Mistake(
                    Fraction(support_count, consequent_count),
                    f"{_SWAPPED_SIDES} Divide by the rows with the premise, which is before the arrow.",
                ),
                Mistake(support, "That is the support. Confidence looks only at the rows with the premise."),
                Mistake(1 / confidence, "The fraction is upside down. Confidence is never above 1."),
            ],
        ),
        Question(
            "Lift",
            lift,
            f"Confidence / support of the consequent = ({support_count} / {premise_count}) / "
            f"({consequent_count} / {row_count}) = {format_measure(lift)}.",
            [
                Mistake(
                    confidence / Fraction(premise_count, row_count),
                    f"{_SWAPPED_SIDES} Divide the confidence by the support of the consequent.",
                ),
                Mistake(confidence / consequent_count, "Divide by the consequent's support, not its count."),
                Mistake(1 / lift, "The fraction is upside down. The confidence goes on top."),
            ],
        ),
    ]
    instructions = f"The data has {format_count(row_count, 'row')}. Work out this rule:\n{selection.text}"
    return Exercise(instructions, questions)
