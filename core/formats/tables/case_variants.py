"""Detects labels that differ only in letter case or a trailing full stop: `Milk`, `milk` and `milk.`"""

from collections.abc import Iterable
from itertools import islice

from assoclab.core.progress import Progress

_MAX_COMPARED_LABELS = 50_000


def normalize_label(label: str) -> str:
    """Return `label` case-folded, and without the full stop that may end a typed line."""
    return label.casefold().removesuffix(".")


def find_case_variants(labels: Iterable[str]) -> tuple[str, str] | None:
    """Return the first two different `labels` that are equal after `normalize_label`, or None."""
    first_variants: dict[str, str] = {}
    for label in labels:
        if (variant := first_variants.setdefault(normalize_label(label), label)) != label:
            return variant, label
    return None


def log_case_variants(labels: Iterable[str], progress: Progress, merged: bool = False) -> bool:
    """Log the first pair of variants in `labels`, and whether they were `merged`. Return True if found."""
    variants = find_case_variants(islice(labels, _MAX_COMPARED_LABELS))
    if not variants:
        return False
    first, second = variants
    difference = "letter case" if first.casefold() == second.casefold() else "a full stop"
    outcome = (
        "read as one, like all such pairs. Choose to keep letter case if they differ"
        if merged
        else "kept apart. Choose to ignore letter case if they are the same"
    )
    progress.log_message(
        f"'{first[:60]}' and '{second[:60]}' differ only in {difference}, and are {outcome}."
    )
    return True
