"""Differences between two runs, in their options and in their rules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assoclab.core.array_types import Int64Array
from assoclab.core.mining.patterns import Rules
from assoclab.core.options import OptionType, Scheme
from assoclab.core.progress import Progress

_NO_SUCH_OPTION = "–"


class Difference(NamedTuple):
    """One property of two runs, formatted for display."""

    label: str
    before: str
    after: str


class RuleComparison(NamedTuple):
    """Indices into two rule lists, `before` and `after`."""

    gained: Int64Array
    """The ascending indices of the rules that only `after` has."""
    lost: Int64Array
    """The ascending indices of the rules that only `before` has."""
    shared_before: Int64Array
    """The index in `before` of each rule in `shared_after`."""
    shared_after: Int64Array
    """The ascending indices in `after` of the rules that both lists have."""


def compare_options(before: Scheme, after: Scheme) -> list[Difference]:
    """Return the options whose values differ between `before` and `after`.

    Options are matched by label, so the schemes may be of different classes. An option that only one of them
    has is omitted if it is at its default.
    """
    old, new = _format_options(before), _format_options(after)
    relevant_labels = (old.keys() & new.keys()).union(
        _format_custom_options(before), _format_custom_options(after)
    )
    differences = (
        Difference(label, old.get(label, _NO_SUCH_OPTION), new.get(label, _NO_SUCH_OPTION))
        for label in old | new
        if label in relevant_labels
    )
    return [difference for difference in differences if difference.before != difference.after]


def list_changed_options(scheme: Scheme) -> list[str]:
    """Return the options of `scheme` that are not at their default, as `numRules 20` or `outputItemSets`."""
    return [
        label if value == "True" else f"{label} {value}"
        for label, value in _format_custom_options(scheme).items()
    ]


def compare_rules(before: Rules, after: Rules, progress: Progress) -> RuleComparison:
    """Match the rules of `before` and `after`. Two rules are equal if their sides have equal item names."""
    names = dict.fromkeys(before.items.names + after.items.names)
    name_indices = {name: index for index, name in enumerate(names)}
    name_codes = np.random.default_rng(0).integers(0, 2**64, (2, len(names)), np.uint64)
    hashes = []
    for rules in (before, after):
        progress.report_status("Comparing rules")
        hashes.append(_hash_rules(rules, name_codes[:, [name_indices[name] for name in rules.items.names]]))
    _, shared_before, shared_after = np.intersect1d(hashes[0], hashes[1], return_indices=True)
    progress.raise_if_cancelled()
    order = shared_after.argsort()
    gained = np.delete(np.arange(len(after)), shared_after)
    lost = np.delete(np.arange(len(before)), shared_before)
    return RuleComparison(gained, lost, shared_before[order], shared_after[order])


def _hash_rules(rules: Rules, item_codes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each rule: the sum of its items' random codes, so item order is irrelevant.

    `item_codes` has shape (2, item count), one row for each side. Between two lists of a million rules, the
    probability of a collision is about 1e-7.
    """
    hashes = np.zeros(len(rules), np.uint64)
    if len(rules):
        for side, codes in zip((rules.premises, rules.consequents), item_codes, strict=True):
            hashes += np.add.reduceat(codes[side.flat], side.starts[:-1])
    return hashes


def _format_options(scheme: Scheme) -> dict[str, str]:
    """Return the name of `scheme` and its option values by label, merged with those of a wrapped scheme."""
    texts = {scheme.noun: scheme.get_short_name()}
    for option in scheme.get_options():
        value = getattr(scheme, option.name)
        if option.value_type is OptionType.LAST_SCHEME:
            texts |= _format_options(value)
        elif option.value_type is OptionType.SCHEME:
            texts[option.label] = value.format_short_text()
        elif option.value_type is OptionType.CHOICE:
            texts[option.label] = value.name.capitalize()
        else:
            texts[option.label] = option.format_value(value)
    return texts


def _format_custom_options(scheme: Scheme) -> dict[str, str]:
    """Return the entries of `_format_options` that are not at their default, or that name a nested scheme."""
    texts, custom_texts = _format_options(scheme), dict[str, str]()
    for option in scheme.get_options():
        value = getattr(scheme, option.name)
        if option.value_type is OptionType.LAST_SCHEME:
            custom_texts |= _format_custom_options(value)
        elif option.value_type is OptionType.SCHEME or value != option.default:
            custom_texts[option.label] = texts[option.label]
    return custom_texts
