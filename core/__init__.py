"""AssocLab without its window. The names in `__all__` are public; everything else may change."""

from assoclab.core.errors import DataError, OptionError

# Lazy, so that the window and the short commands import only the subpackages that they use.
lazy from assoclab.core.analysis.measures import measures
lazy from assoclab.core.api import apply_filter, associate, count_itemsets, itemsets, mine_rules
lazy from assoclab.core.formats import load, save
lazy from assoclab.core.project.storage import load_project, save_project

__all__ = [
    "DataError",
    "OptionError",
    "apply_filter",
    "associate",
    "count_itemsets",
    "itemsets",
    "load",
    "load_project",
    "measures",
    "mine_rules",
    "save",
    "save_project",
]
