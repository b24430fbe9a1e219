"""What a column's name suggests about its role. A name is only evidence: the values can outweigh it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from assoclab.core.formats.cell_escaping import unescape_cell
from assoclab.core.formats.tables.column_buffer import normalize_spaces

# By role: the nouns that denote it, and the other words that its name may have.
_KEY_WORDS = "id no nr num number code key ref"
_PURCHASE_WORDS = (
    "transaction trans txn tx tid invoice order basket receipt bill ticket cart session visit bestellung "
    "commande facture pedido factura"
)
_WORDS_BY_ROLE = {
    "purchase": (_PURCHASE_WORDS, f"{_KEY_WORDS} sales"),
    "customer": ("member customer cust user client shopper kunde cliente", f"{_KEY_WORDS} name"),
    "item": (
        "item itemset product prod article sku stock description goods artikel produkt produit producto "
        "produto articulo",
        f"{_KEY_WORDS} {_PURCHASE_WORDS} name desc title purchased bought sold list of s line menu",
    ),
    "quantity": ("quantity qty units menge anzahl quantité cantidad quantidade", "order ordered sold"),
    "date": ("date day datum fecha", f"{_PURCHASE_WORDS} purchase sale time"),
    "store": ("store shop branch outlet till register filiale", f"{_KEY_WORDS} name"),
    "id": ("id", ""),
}
_ROLES = {role: (set(nouns.split()), set(others.split())) for role, (nouns, others) in _WORDS_BY_ROLE.items()}
# A noun and a qualifier with no separator between them, as in "invoiceno".
_COMPOUND_WORD = re.compile(
    rf"({'|'.join(sorted(word for nouns, _ in _ROLES.values() for word in nouns))})s?"
    rf"({'|'.join(_KEY_WORDS.split())}|name|description|date)?"
)
_ITEM_LIST_NAME = re.compile(r"items|itemset|products|articles|goods|basket$", re.IGNORECASE)
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,6})(\D*)")


@lru_cache(maxsize=4096)
def _split_words(name: str) -> frozenset[str]:
    """Return the lower-case words of `name`: {"invoice", "no"} for InvoiceNo, invoice_no and INVOICENO."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:100]).lower())
    compounds = [match.groups() if (match := _COMPOUND_WORD.fullmatch(word)) else [word] for word in words]
    return frozenset(word for compound in compounds for word in compound if word)


def has_role(name: str, role: str) -> bool:
    """Return True if `name` denotes `role`. `Order ID` denotes a purchase, and `Order Priority` does not."""
    words, (nouns, qualifiers) = _split_words(name), _ROLES[role]
    return bool(words & nouns) and words <= nouns | qualifiers


def is_id_name(name: str) -> bool:
    return "id" in _split_words(name) or has_role(name, "purchase") or has_role(name, "customer")


def is_item_list_name(name: str) -> bool:
    """Return True if `name` denotes several items, as `Products` and `List of item IDs` do."""
    return bool(_ITEM_LIST_NAME.search(name)) or {"list", "item"} <= _split_words(name)


def is_item_name(name: str) -> bool:
    """Return True if `name` denotes one item or several."""
    return has_role(name, "item") or is_item_list_name(name)


def find_numbered_names(header: Sequence[str]) -> list[int]:
    """Return the indices of the longest series in `header` such as `Item 1, Item 2`, in any language."""
    series = defaultdict[tuple[str, str], dict[int, int]](dict)
    for index, name in enumerate(header):
        if match := _NUMBERED_NAME.fullmatch(name):
            series[match[1], match[3]][index] = int(match[2])
    numbers_by_index = max(series.values(), key=len, default={})
    numbers = list(numbers_by_index.values())
    is_series = len(numbers) > 1 and numbers[0] <= 2 and numbers == [*range(numbers[0], numbers[-1] + 1)]
    return list(numbers_by_index) if is_series else []


def make_unique_names(header: Sequence[str]) -> tuple[str, ...]:
    """Return a name for each cell of `header`: `att3` if the third is empty, `a_2` for a second `a`."""
    cells = [normalize_spaces(unescape_cell(cell)) for cell in header]
    reserved_names = set(cells)
    duplicate_counts = defaultdict[str, int](int)
    names: dict[str, None] = {}  # An ordered set.
    for number, cell in enumerate(cells, 1):
        name = stem = cell or f"att{number}"
        while name in names or (name != cell and name in reserved_names):
            duplicate_counts[stem] += 1
            name = f"{stem}_{duplicate_counts[stem] + 1}"
        names[name] = None
    return tuple(names)
