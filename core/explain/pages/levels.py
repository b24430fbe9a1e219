"""The large itemsets page: how the candidates for one L(k) are joined, pruned and counted."""

from collections.abc import Collection, Iterator, Sequence

from assoclab.core.analysis.candidates import Candidate, CandidateLevel, CandidateStatus
from assoclab.core.analysis.rule_selection import format_itemset
from assoclab.core.associators.base import ItemsetModel
from assoclab.core.associators.support_descent import Cycle
from assoclab.core.explain.document import (
    ROWS_PER_PAGE,
    Block,
    Document,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_note,
    make_summary,
)
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count


def get_last_level(model: ItemsetModel, cycle: Cycle) -> int:
    """Return the highest k to explain for `cycle`: its first empty level, unless the size limit is lower."""
    first_empty_level = len(cycle.itemset_counts) + 1
    return min(first_empty_level, model.max_size or first_empty_level)


def build_level_page(
    level: CandidateLevel, statuses: Collection[CandidateStatus], start: int, progress: Progress
) -> Document:
    """Return the page that lists the candidates of `level` with one of `statuses`, from index `start`.

    The totals can take much longer than one page, so a partial document is first sent to `progress`.
    """
    candidates = level.list_candidates(statuses, start, ROWS_PER_PAGE, progress)
    body = [*_iter_method_blocks(level), _build_candidate_table(level, candidates, start)]
    if level.status_counts is None:
        summary = make_summary(_describe_size(level), " The totals of its candidates are being worked out.")
        progress.send_event(Document([summary, *body], start + len(candidates), has_more_entries=True))
    status_counts = level.count_by_status(progress)
    summary = make_summary(_describe_size(level), " ", _describe_totals(level, status_counts))
    return Document([summary, *body], sum(status_counts[status] for status in statuses))


def _get_level_size(cycle: Cycle, k: int) -> int:
    return cycle.itemset_counts[k - 1] if k <= len(cycle.itemset_counts) else 0


def _describe_size(level: CandidateLevel) -> Text:
    if size := _get_level_size(level.cycle, level.k):
        return make_bold(f"L({level.k}) has {format_count(size, 'itemset')}.")
    return make_bold(f"L({level.k}) is empty, so no larger itemset can be large.")


def _describe_totals(level: CandidateLevel, status_counts: dict[CandidateStatus, int]) -> Text:
    k, join_count = level.k, sum(status_counts.values())
    large_count = status_counts[CandidateStatus.LARGE]
    verb = "reaches" if large_count == 1 else "reach"
    outcome = f"{large_count:,} {verb} the {format_count(level.cycle.min_count, 'row')} needed."
    if k == 1:
        return f"Of {format_count(join_count, 'candidate')}, {outcome}"
    if not join_count:
        return f"L({k - 1}) has no two itemsets that can be joined."
    previous_size = _get_level_size(level.cycle, k - 1)
    joins = format_count(join_count, "join")
    if k == 2 and level.model.class_index is None:
        joins = f"{previous_size:,} × {previous_size - 1:,} / 2 = {format_count(join_count, 'pair')}"
    removals = []
    if same_attribute_count := status_counts[CandidateStatus.SAME_ATTRIBUTE]:
        removals.append(f"{same_attribute_count:,} within one attribute")
    if k > 2:
        removals.append(f"{status_counts[CandidateStatus.PRUNED]:,} pruned")
    subtraction = f"Less {' and '.join(removals)}, that leaves" if removals else "That makes"
    candidate_count = large_count + status_counts[CandidateStatus.INFREQUENT]
    return (
        f"The {format_count(previous_size, 'itemset')} of L({k - 1}) give {joins}. {subtraction} ",
        make_bold(format_count(candidate_count, "candidate pair" if k == 2 else "candidate")),
        f" to count. Of these, {outcome}" if candidate_count else ".",
    )


def _describe_min_count(cycle: Cycle) -> str:
    return (
        f"An itemset is large, or frequent, if it is in at least {cycle.min_count:,} of the "
        f"{format_count(cycle.row_count, 'row')}."
    )


def _iter_method_blocks(level: CandidateLevel) -> Iterator[Block]:
    if level.k == 1:
        yield Paragraph(
            "Every item is a candidate. Count the rows that hold it, and keep it if they are enough. "
            f"{_describe_min_count(level.cycle)}"
        )
    elif level.k == 2:
        yield Paragraph(
            "Pair each large item with every later one. Drop a pair of two labels of one attribute, since no "
            "row can hold both. Count the rest."
        )
    else:
        yield Paragraph(
            f"Join two itemsets of L({level.k - 1}) that differ only in their last item. Prune the result if "
            f"any of its subsets is missing from L({level.k - 1}): it cannot be in more rows than that "
            "subset is. Count the rest."
        )
    if level.model.class_index is not None:
        yield make_note(
            "These are class rules, so each candidate also has one class label, which k does not include. "
            "Only candidates with the same label are joined."
        )
    if not level.model.associator.generates_candidates:
        name = level.model.associator.get_short_name()
        yield make_note(f"{name} makes no candidates. This is Apriori's way to the same itemsets.")


def _build_candidate_table(level: CandidateLevel, candidates: Sequence[Candidate], start: int) -> Block:
    if not candidates:
        return make_note("No candidates to show.")
    rows = [
        (f"{number:,}", *_format_candidate(level, candidate))
        for number, candidate in enumerate(candidates, start + 1)
    ]
    widths = {0: 6, 1: 56, 2: 8, 3: 30} if level.k > 2 else {}
    return Table(
        ("No.", "Itemset", "Count", "What happens"), rows, numeric_columns={0, 2}, width_percents=widths
    )


def _format_candidate(level: CandidateLevel, candidate: Candidate) -> tuple[Text, Text, Text]:
    """Return the table cells of `candidate`: its items, its count and its status."""
    items, min_count = level.model.items, level.cycle.min_count
    name = format_itemset(items, candidate.itemset)
    if candidate.status is CandidateStatus.SAME_ATTRIBUTE:
        return Span(name, "muted"), "", Span("Dropped: same attribute", "muted")
    if candidate.status is CandidateStatus.PRUNED:
        if level.k <= 4:
            subset = f"{{{format_itemset(items, candidate.subset)}}}"
        else:
            # In a long subset, the omitted item would be hard to see.
            (omitted_item,) = set(candidate.itemset) - set(candidate.subset)
            subset = f"without {items.get_display_name(omitted_item)} it"
        subset_count = make_count_link(candidate.count, items, candidate.subset)
        return name, "", (Span("Pruned:", "bad"), f" {subset} has ", subset_count, f" < {min_count:,}")
    is_large = candidate.status is CandidateStatus.LARGE
    status = Span("Kept", "good") if is_large else f"Too rare: under {min_count:,}"
    return name, make_count_link(candidate.count, items, candidate.itemset), status
