"""The table column that shows a list of items in each row."""

from assoclab.core.mining.items import ItemLists, Items
from assoclab.gui.widgets.tables.array_model import ArrayColumn


def make_item_column(title: str, sort_key: str, items: Items, item_lists: ItemLists) -> ArrayColumn:
    """Return a column that shows, for index `i`, the names of the items in `item_lists[i]`."""

    def get_item_names(index: int) -> list[str]:
        return list(map(items.get_display_name, items.sort_naturally(item_lists[index])))

    return ArrayColumn(
        title,
        lambda index: items.format_itemset(item_lists[index]),
        sort_key=sort_key,
        is_expanding=True,
        get_item_names=get_item_names,
    )
