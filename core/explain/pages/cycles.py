"""The cycles page: the minimum support and minimum count of each cycle, and why the search stopped."""

from dataclasses import dataclass

from assoclab.core.associators.support_descent import (
    Cycle,
    CycleModel,
    StopReason,
    SupportOrigin,
    SupportSchedule,
)
from assoclab.core.explain.document import (
    Block,
    Document,
    Paragraph,
    Span,
    Table,
    Text,
    format_number,
    get_page_range,
    make_bold,
    make_note,
    make_summary,
)
from assoclab.core.text_format import format_count

_MAX_LISTED_LEVELS = 8
_ROUNDING_NOTE = (
    "† A computer holds most decimals only nearly, and WEKA's subtractions add up the error. Here it tips "
    "the rounding, so the count is one away from what you get on paper. AssocLab uses the same count as WEKA."
)
_CLASS_ROUNDING_NOTE = (
    " For class rules, WEKA adds a row whenever the product is a hair away from a whole number."
)


@dataclass(frozen=True)
class CycleLink:
    """A link to the candidates of the cycle with this `number`, counted from 1."""

    number: int


def build_cycles_page(model: CycleModel, start: int = 0) -> Document:
    """Return the page that lists the cycles of `model` from index `start`."""
    schedule = model.schedule
    blocks: list[Block] = [make_summary(_describe_stop_reason(model)), Paragraph(_describe_schedule(model))]
    cycles = [model.cycles[index] for index in get_page_range(len(model.cycles), start)]
    if cycles:
        headings = "Cycle", "Minimum support", "Rows needed", "Sizes of L(1), L(2), …", "Rules"
        rows = [
            (
                str(cycle.number),
                _explain_support(model, cycle),
                _explain_min_count(schedule, cycle),
                _make_cycle_link(cycle),
                f"{cycle.rule_count:,}{' or more' if cycle.has_more_rules else ''}",
            )
            for cycle in cycles
        ]
        blocks.append(Table(headings, rows, numeric_columns={0, 4}, nowrap_columns={1}))
    if any(schedule.get_exact_min_count(cycle.support) != cycle.min_count for cycle in cycles):
        blocks.append(make_note(_ROUNDING_NOTE, "" if model.class_index is None else _CLASS_ROUNDING_NOTE))
    return Document(blocks, len(model.cycles))


def describe_last_cycle(model: CycleModel) -> str:
    """Return the subject of a sentence about the minimum count of `model`."""
    return "the run" if model.associator.has_single_cycle else "the last cycle"


def _describe_stop_reason(model: CycleModel) -> Text:
    prefix = make_bold(f"{format_count(len(model.cycles), 'cycle')}. ")
    if model.cancelled:
        return prefix, "You stopped the run. The cycles that had finished are kept, but it lists no rules."
    last_cycle, target_count = model.cycles[-1], model.associator.num_rules
    support = f"support {format_number(last_cycle.support)} ({format_count(last_cycle.min_count, 'row')})"
    target = f"the {format_count(target_count, 'rule')} asked for"
    if model.stop_reason is StopReason.ENOUGH_RULES:
        text = f"The search stopped at {support}, the first to give {target}."
        if last_cycle.rule_count > target_count and not last_cycle.has_more_rules:
            text += f" It gave {last_cycle.rule_count:,}, and the output keeps the best."
        if len(model.cycles) > 1:
            previous_count = model.cycles[-2].rule_count
            text += f" The cycle before had {f'only {previous_count:,}' if previous_count else 'none'}."
        return prefix, text

    if model.stop_reason is StopReason.SINGLE_CYCLE:
        return prefix, f"All rules were asked for, so the search went straight to the lower bound, {support}."
    reason = "the lower bound allows no lower support"
    if model.stop_reason is StopReason.NO_ROWS_LEFT:
        reason = "a lower support would be less than one row"
    outcome = f"It had found {last_cycle.rule_count:,} of {target}."
    return prefix, f"The search stopped at {support}, because {reason}. {outcome}"


def _describe_schedule(model: CycleModel) -> str:
    """Return how the minimum support decreases, and how it is rounded to a minimum count."""
    schedule = model.schedule
    rounding = "rounded to the nearest: add 0.5, then drop the fraction, written ⌊x⌋"
    if schedule.rounds_up:
        qualifier = "" if model.class_index is None else " for class rules"
        rounding = f"rounded up{qualifier}: ⌈x⌉ is the first whole number from x upward"
    text = (
        "An itemset is large when enough rows hold all of its items. "
        f"The rows needed are the support times the {format_count(schedule.row_count, 'row')}, {rounding}."
    )
    if model.associator.has_single_cycle:
        return text
    first_support = "at 1" if schedule.starts_at_full_support else "one step below 1"
    return f"The minimum support starts {first_support}, and falls by delta in each cycle. {text}"


def _explain_support(model: CycleModel, cycle: Cycle) -> Text:
    """Return the calculation that gives the minimum support of `cycle`."""
    schedule, support = model.schedule, make_bold(format_number(cycle.support))
    previous_support = model.cycles[cycle.number - 2].support if cycle.number > 1 else None
    match schedule.classify_support(cycle.support, previous_support):
        case SupportOrigin.FULL:
            return support
        case SupportOrigin.STEP:
            minuend = 1.0 if previous_support is None else previous_support
            return f"{format_number(minuend)} − {format_number(schedule.step)} = ", support
        case SupportOrigin.LOWER_BOUND:
            return "the lower bound, ", support
        case SupportOrigin.ROW_COUNT:
            min_rows = format_number(schedule.min_support * schedule.row_count)
            return f"the lowest allowed, {min_rows} / {schedule.row_count} = ", support


def _explain_min_count(schedule: SupportSchedule, cycle: Cycle) -> Text:
    """Return the calculation of the minimum count, marked † if floating-point error changed the result."""
    expression = f"{format_number(cycle.support)} × {schedule.row_count}"
    product = float(schedule.get_exact_product(cycle.support))
    if schedule.rounds_up:
        calculation = f"⌈{expression}⌉ = ⌈{format_number(product)}⌉"
    else:
        calculation = f"⌊{expression} + 0.5⌋ = ⌊{format_number(product + 0.5)}⌋"
    actual_count = make_bold(f"{cycle.min_count:,}")
    if (exact_count := schedule.get_exact_min_count(cycle.support)) != cycle.min_count:
        calculation += f" = {exact_count:,} on paper, but the support is held as {cycle.support!r}: "
        return calculation, actual_count, " †"
    return (f"{calculation}, but at least " if product == 0 else f"{calculation} = "), actual_count


def _make_cycle_link(cycle: Cycle) -> Span:
    """Return the sizes of L(1), L(2) and so on, as a link to the candidates of `cycle`."""
    text = ", ".join(map(str, cycle.itemset_counts[:_MAX_LISTED_LEVELS])) or "none"
    if len(cycle.itemset_counts) > _MAX_LISTED_LEVELS:
        text += f" … {sum(cycle.itemset_counts):,} in all"
    return Span(text, target=CycleLink(cycle.number))
