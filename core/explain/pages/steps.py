"""What the pages that show one step of an algorithm have in common."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assoclab.core.associators.base import ItemsetModel
from assoclab.core.explain.document import Block, Span, Text, get_page_range, make_note
from assoclab.core.explain.traces.database import Tidset
from assoclab.core.mining.items import Items
from assoclab.core.text_format import format_count

_MAX_SINGLE_DIGIT = 9


@dataclass(frozen=True)
class Notation:
    """Textbook notation for `items`: ABD if no name needs a separator, and then 135 if no row number does."""

    items: Items

    @cached_property
    def has_letter_names(self) -> bool:
        return all(len(name) == 1 and name.isalpha() for name in self.items.display_names)

    def format_members(self, itemset: Iterable[int]) -> str:
        """Return "ABD" or "milk, tea", or the empty set's symbol."""
        return self.items.format_itemset(sorted(itemset), "" if self.has_letter_names else ", ") or "∅"

    def format_itemset(self, itemset: Collection[int]) -> str:
        """Return `format_members(itemset)`, in braces if it has commas."""
        text = self.format_members(itemset)
        return text if self.has_letter_names or len(itemset) < 2 else f"{{{text}}}"

    def format_itemsets(self, itemsets: Iterable[Collection[int]]) -> str:
        return ", ".join(map(self.format_itemset, itemsets))

    def format_tidset(self, tidset: Tidset) -> str:
        """Return the row numbers of `tidset`, from 1: "135" or "{1, 3, 15}"."""
        numbers = [str(row + 1) for row in sorted(tidset)]
        if not numbers:
            return "∅"
        is_compact = self.has_letter_names and len(self.items.data) <= _MAX_SINGLE_DIGIT
        return "".join(numbers) if is_compact else f"{{{', '.join(numbers)}}}"


def resolve_step(step_index: int | None, step_count: int) -> int:
    """Return `step_index` within range. None is the last step."""
    return step_count - 1 if step_index is None else min(step_index, step_count - 1)


def get_page_entries[T](entries: Sequence[T], start: int) -> list[T]:
    """Return the `entries` of the page that begins at `start`."""
    return [entries[index] for index in get_page_range(len(entries), start)]


def format_verdict(count: int, min_count: int) -> Text:
    """Return whether `count` is frequent, with the comparison."""
    if count >= min_count:
        return f"{count:,} ≥ {min_count:,}: ", Span("frequent", "good")
    return f"{count:,} < {min_count:,}: ", Span("not frequent", "bad")


def iter_restriction_notes(model: ItemsetModel) -> Iterator[Block]:
    """Yield a note for each option by which `model` lists fewer itemsets than the textbook algorithm."""
    if model.class_index is not None:
        yield make_note("The run keeps only the itemsets that have a class label. All are shown here.")
    if model.max_size is not None:
        size = format_count(model.max_size, "item")
        yield make_note(f"The run keeps only the itemsets of up to {size}. All are shown here.")
