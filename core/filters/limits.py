"""Rejects a filter's result that would need too much memory, before it is allocated."""

from assoclab.core.errors import LimitError

MAX_ADDED_BYTES = 10**9
# The size of the Python objects, measured with tracemalloc and rounded up.
BYTES_PER_LABEL = 100
BYTES_PER_COLUMN = 2000


def check_memory_growth(added_bytes: float, description: str, advice: str) -> None:
    """Raise LimitError if `added_bytes` exceeds the limit. The message has `description` and `advice`."""
    if added_bytes > MAX_ADDED_BYTES:
        raise LimitError(
            f"{description} would take about {added_bytes / 1e9:,.1f} GB more memory, "
            f"and a filter may add {MAX_ADDED_BYTES / 1e9:g} GB. {advice}"
        )
