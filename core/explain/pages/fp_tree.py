"""The FP-tree page: the header table, each insertion, and each conditional pattern base and tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from assoclab.core.analysis.rule_selection import Itemset
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    make_bold,
    make_count_link,
    make_message_document,
    make_note,
    make_summary,
)
from assoclab.core.explain.pages.steps import Notation, format_verdict, get_page_entries, resolve_step
from assoclab.core.explain.traces.fp_growth import (
    FpGrowthTrace,
    FpNode,
    FpTree,
    ItemPath,
    Projection,
    list_prefixes,
)
from assoclab.core.mining.items import Items
from assoclab.core.text_format import format_count

_MAX_ITEMSETS_PER_CELL = 16
_MAX_LISTED_ROWS = 12


@dataclass(frozen=True, eq=False)
class FpTreeFigure:
    """What to draw for one step."""

    items: Items
    title: str
    tree: FpTree
    layout_tree: FpTree
    """A tree with every node of `tree`. It gives the positions, so that nodes stay still as a tree grows."""
    full_tree: FpTree
    """The tree of all rows. It gives the size and the labels, which are the same in every step."""
    highlighted_paths: frozenset[ItemPath] = frozenset()
    focus_item: int | None = None
    """The item whose node links are being followed."""


def build_fp_tree_page(trace: FpGrowthTrace, step_index: int | None, start: int = 0) -> Document:
    """Return the page of step `step_index`, with its table from row `start`. None is the finished tree.

    The steps are: the header table, each row, the finished tree, each projection, and all the itemsets.
    """
    if not trace.tree.header:
        return make_message_document(
            f"No item is in {trace.database.min_count:,} or more rows, so the tree is empty."
        )
    pages = _PageWriter(trace, start)
    mining_steps = [
        (projection, shows_tree)
        for projection in trace.projections
        for shows_tree in ((False, True) if projection.tree.nodes else (False,))
    ]
    finished_index = len(trace.transactions) + 1
    step_count = finished_index + len(mining_steps) + 2
    index = resolve_step(finished_index if step_index is None else step_index, step_count)
    if index == 0:
        page = pages.build_header_page()
    elif index < finished_index:
        page = pages.build_insertion_page(index - 1)
    elif index == finished_index:
        page = pages.build_finished_page()
    elif index == step_count - 1:
        page = pages.build_result_page()
    else:
        projection, shows_tree = mining_steps[index - finished_index - 1]
        page = pages.build_conditional_page(projection) if shows_tree else pages.build_base_page(projection)
    return replace(page, step_index=index, step_count=step_count)


def format_path(items: Items, path: Iterable[int]) -> str:
    """Return the names of the items of `path`, in its order."""
    return ", ".join(map(items.get_display_name, path))


class _PageWriter:
    def __init__(self, trace: FpGrowthTrace, start: int) -> None:
        self._trace, self._start = trace, start
        self._items, self._min_count = trace.database.items, trace.database.min_count
        self._notation = Notation(self._items)
        self._figure = FpTreeFigure(self._items, "FP-tree", trace.tree, trace.tree, trace.tree)

    def build_header_page(self) -> Document:
        items, header = self._items, self._trace.tree.header
        dropped_count = int((items.counts > 0).sum()) - len(header)
        summary = make_summary(
            make_bold("Count the items. "),
            f"Those in at least {format_count(self._min_count, 'row')} go in the header table, the most "
            "frequent first. The tree starts as an empty root.",
            f" That leaves out {format_count(dropped_count, 'item')}." if dropped_count else "",
        )
        rows = [
            (items.get_display_name(item), make_count_link(header[item], items, (item,))) for item in header
        ]
        note = make_note("Any order of equal counts gives the same itemsets. Ties, above, changes it.")
        figure = replace(self._figure, tree=self._trace.build_partial_tree(0))
        return Document(
            [summary, Table(("Item", "Count"), rows, numeric_columns={1}), note], chart_data=figure
        )

    def build_insertion_page(self, row: int) -> Document:
        items, transactions = self._items, self._trace.transactions
        tree, prefixes = self._trace.build_partial_tree(row + 1), list_prefixes(transactions[row])
        counts = dict(tree.nodes)
        shared = format_path(items, (path[-1] for path in prefixes if counts[path] > 1))
        added = format_path(items, (path[-1] for path in prefixes if counts[path] == 1))
        summary = make_summary(
            make_bold(f"Row {row + 1:,}: {format_path(items, transactions[row]) or 'no frequent item'}. "),
            f"The tree already has the path {shared}: add 1 to each count on it. " if shared else "",
            f"Add a new branch, {added}, with counts of 1, and link each new node." if added else "",
            "" if prefixes else "The tree does not change.",
        )
        rows = [
            (
                f"{index + 1:,}",
                Span(format_path(items, transactions[index]), "strong" if index == row else ""),
            )
            for index in range(max(0, row + 1 - _MAX_LISTED_ROWS), row + 1)
        ]
        table = Table(("Row", "Frequent items, in header order"), rows, numeric_columns={0})
        title = f"FP-tree after {format_count(row + 1, 'row')}"
        figure = replace(self._figure, title=title, tree=tree, highlighted_paths=frozenset(prefixes))
        return Document([summary, table], chart_data=figure)

    def build_finished_page(self) -> Document:
        trace = self._trace
        summary = make_summary(
            make_bold(f"The finished tree has {format_count(len(trace.tree.nodes), 'node')}. "),
            "Go back to see each row go in, or forward to mine each item, from the last in the header.",
        )
        rows = [
            (
                make_bold(self._items.get_display_name(projection.suffix[0])),
                self._format_base(projection.pattern_base),
                self._format_branches(projection.tree),
                self._format_itemsets(trace.collect_itemsets(projection.suffix[0])),
            )
            for projection in trace.projections
            if len(projection.suffix) == 1
        ]
        headings = "Item", "Conditional pattern base", "Conditional tree", "Frequent itemsets"
        return Document([summary, Table(headings, rows)], chart_data=self._figure)

    def build_base_page(self, projection: Projection) -> Document:
        items, item, source = self._items, projection.suffix[0], projection.source_tree
        name = self._notation.format_itemset(projection.suffix)
        base = self._format_base(projection.pattern_base)
        blocks: list[Block] = [
            make_summary(
                make_bold(f"Conditional pattern base of {name}: {base}. "),
                f"Follow the node links of {items.get_display_name(item)}. Take the path above each node, "
                "with that node's count.",
            ),
            Paragraph(f"{name} is itself frequent, with a count of {source.header[item]:,}."),
        ]
        rows = [
            (items.get_display_name(other), format_verdict(count, self._min_count))
            for other, count in projection.item_counts.items()
        ]
        if rows:
            blocks.append(Table(("Item", "Count in the base"), rows))
        if not projection.tree.nodes:
            blocks.append(Paragraph("No item is frequent in the base, so there is no conditional tree."))
        paths = frozenset(
            path for node in source.list_linked_nodes(item) for path in list_prefixes(node.path)
        )
        figure = self._make_figure(source, projection.suffix[1:])
        return Document(blocks, chart_data=replace(figure, highlighted_paths=paths, focus_item=item))

    def build_conditional_page(self, projection: Projection) -> Document:
        name = self._notation.format_itemset(projection.suffix)
        summary = make_summary(
            make_bold(f"Conditional tree of {name}. "),
            f"Insert the frequent items of the paths {self._format_base(projection.pattern_base)}. ",
            f"It is a single path, so every combination of its items is frequent with {name}, and has the "
            "count of its lowest node."
            if projection.tree.is_single_path
            else "It has branches, so it is mined in the same way, from the bottom of its header table.",
        )
        return self._build_itemsets_page(
            summary, projection.itemsets, self._make_figure(projection.tree, projection.suffix)
        )

    def build_result_page(self) -> Document:
        itemsets = self._trace.collect_itemsets()
        summary = make_summary(
            make_bold(f"FP-growth found {format_count(len(itemsets), 'frequent itemset')}.")
        )
        return self._build_itemsets_page(summary, itemsets, self._figure)

    def _build_itemsets_page(
        self, summary: Block, counts: Mapping[Itemset, int], figure: FpTreeFigure
    ) -> Document:
        rows = [
            (self._notation.format_itemset(itemset), make_count_link(count, self._items, itemset))
            for itemset, count in get_page_entries(list(counts.items()), self._start)
        ]
        table = Table(("Itemset", "Count"), rows, numeric_columns={1})
        return Document([summary, Heading("Frequent itemsets"), table], len(counts), chart_data=figure)

    def _make_figure(self, tree: FpTree, suffix: ItemPath) -> FpTreeFigure:
        title = f"Conditional tree of {self._notation.format_itemset(suffix)}" if suffix else "FP-tree"
        return replace(self._figure, title=title, tree=tree, layout_tree=tree)

    def _format_base(self, base: Iterable[FpNode]) -> str:
        return (
            ", ".join(f"{{{format_path(self._items, path)}: {count:,}}}" for path, count in base) or "empty"
        )

    def _format_branches(self, tree: FpTree) -> str:
        """Return each path from the root to a leaf, with the count of each node."""
        counts, parents = dict(tree.nodes), {node.path[:-1] for node in tree.nodes}
        branches = (
            ", ".join(
                f"{self._items.get_display_name(path[-1])}: {counts[path]:,}" for path in list_prefixes(leaf)
            )
            for leaf in counts
            if leaf not in parents
        )
        return ", ".join(f"<{branch}>" for branch in branches) or "empty"

    def _format_itemsets(self, counts: Mapping[Itemset, int]) -> Text:
        texts = [f"{{{self._notation.format_members(itemset)}: {counts[itemset]:,}}}" for itemset in counts]
        omitted_count = len(texts) - _MAX_ITEMSETS_PER_CELL
        return ", ".join(texts[:_MAX_ITEMSETS_PER_CELL]), f" and {omitted_count:,} more" * (omitted_count > 0)
