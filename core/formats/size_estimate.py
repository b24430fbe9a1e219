"""Estimates the size of a file before it is saved."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from assoclab.core.data.basket_summary import is_basket_data
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import DataError
from assoclab.core.formats.registry import BASKET_SUFFIXES, write_file
from assoclab.core.progress import Progress

LARGE_FILE_BYTES = 100_000_000
"""The user is told before a larger file is written."""
_SAMPLE_SIZE = 300
# With fewer cells, a file is seldom large, and the estimate would take a noticeable share of the save.
_MIN_ESTIMATED_CELL_COUNT = 5_000_000


def format_file_size(file_name: str, byte_count: int) -> str:
    """Return a sentence that says that `file_name` will have about `byte_count` bytes."""
    size = f"{byte_count / 1e9:.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:.0f} MB"
    return f"{file_name} will be about {size}."


def warn_if_large(data: Dataset, file_name: str, layout: str | None, progress: Progress) -> None:
    """Log the size of `data` saved as `file_name` if it exceeds LARGE_FILE_BYTES, and a smaller format."""
    if len(data) * len(data.columns) < _MIN_ESTIMATED_CELL_COUNT:
        return
    if (byte_count := estimate_file_size(data, file_name, layout, progress)) > LARGE_FILE_BYTES:
        hint = " As baskets (.dat), it would list only the items that are present."
        is_table = layout != "basket" and not set(Path(file_name.lower()).suffixes) & set(BASKET_SUFFIXES)
        progress.log_message(
            format_file_size(file_name, byte_count) + (hint if is_table and is_basket_data(data) else "")
        )


def estimate_file_size(data: Dataset, file_name: str, layout: str | None, progress: Progress) -> int:
    """Return the approximate size in bytes of `data` saved as `file_name`, or 0 if it cannot be saved.

    The size is extrapolated from two trial files: one with a single row, and one with a sample of the
    rows.
    """
    # Sample at random, because a fixed stride could coincide with a pattern in the rows.
    rows = np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE_SIZE), replace=False)
    sample = data.take_rows(np.sort(rows), progress)
    try:
        with TemporaryDirectory() as directory:
            trial_path, sizes = Path(directory, file_name), []
            for subset in (sample.take_rows(np.arange(min(1, len(sample))), progress), sample):
                write_file(subset, trial_path, layout, Progress(lambda _: progress.raise_if_cancelled()))
                sizes.append(trial_path.stat().st_size)
    except OSError, DataError:
        return 0
    return sizes[0] + (sizes[1] - sizes[0]) * (len(data) - 1) // max(1, len(sample) - 1)
