"""The list of associators, from which come option parsing, the Choose list and the commands."""

from collections.abc import Callable

lazy from assoclab.core.associators.all_rules import AllRules
lazy from assoclab.core.associators.apriori import Apriori
lazy from assoclab.core.associators.base import Associator
lazy from assoclab.core.associators.filtered import FilteredAssociator
lazy from assoclab.core.associators.fpgrowth import FPGrowth
lazy from assoclab.core.associators.hotspot import HotSpot
lazy from assoclab.core.associators.predictive_apriori import PredictiveApriori
lazy from assoclab.core.associators.sequential_patterns import GeneralizedSequentialPatterns
lazy from assoclab.core.associators.tertius import Tertius

ASSOCIATORS: dict[str, Callable[[], type[Associator]]] = {
    "apriori": lambda: Apriori,
    "fpgrowth": lambda: FPGrowth,
    "allrules": lambda: AllRules,
    "filteredassociator": lambda: FilteredAssociator,
    "predictiveapriori": lambda: PredictiveApriori,
    "tertius": lambda: Tertius,
    "hotspot": lambda: HotSpot,
    "generalizedsequentialpatterns": lambda: GeneralizedSequentialPatterns,
}
"""A function that imports each associator, by its short name in lower case. A run imports only its own."""
