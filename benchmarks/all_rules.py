"""Lists of itemsets and of rules as Python objects, against pyfim's. Both start with the data in memory.

Each job runs in a new process, as a script does, and only the compiled code on disk is prepared.
"""

import statistics
import time
from functools import partial
from typing import Any

import fim

from assoclab.core import itemsets, load, mine_rules
from assoclab.core.data.dataset import Dataset
from assoclab.core.warm_up import compile_all
from benchmarks.counting import to_baskets
from benchmarks.harness import (
    DATA_DIRECTORY,
    format_seconds,
    format_speedup,
    format_table,
    measure_best_time,
    run_in_new_process,
)

# (file name, min_count, min_confidence in percent)
JOBS = (
    ("groceries.csv", 10, 50),
    ("groceries.csv", 3, 50),
    ("supermarket.arff", 463, 80),
    ("supermarket.arff", 232, 80),
    ("chess.dat", 2557, 90),
    ("mushroom.dat", 1625, 90),
    ("T10I4D100K.dat", 100, 50),
    ("retail.dat", 44, 50),
    ("retail.dat", 9, 50),
    ("nursery.arff", 65, 80),
    ("splice.arff", 160, 50),
    ("vote.arff", 44, 90),
)


def run() -> str:
    compile_all()
    return "\n\n".join(
        f"### {title}\n\n{_compare_with_pyfim(lists_rules)}"
        for title, lists_rules in (("list(itemsets(...))", False), ("AllRules to to_dict()", True))
    )


def _compare_with_pyfim(lists_rules: bool) -> str:
    rows, speedups = [], []
    for name, min_count, percent in JOBS:
        (first_seconds, our_seconds, pyfim_seconds, count), _ = run_in_new_process(
            _measure_job, name, min_count, percent if lists_rules else None
        )
        speedups.append(pyfim_seconds / our_seconds)
        times = map(format_seconds, (first_seconds, our_seconds, pyfim_seconds))
        rows.append([name, min_count, f"{count:,}", *times, format_speedup(pyfim_seconds, our_seconds)])
    header = ["Data", "Count", "Listed", "AssocLab, first call", "AssocLab", "pyfim", "Gain"]
    mean_speedup = format_speedup(statistics.geometric_mean(speedups), 1)
    return f"{format_table(header, rows)}\n\nGeometric mean: {mean_speedup}."


def _list_patterns(data: Dataset, min_count: int, percent: int | None) -> Any:
    """Return itemsets if `percent` is None, or else the rules with one-item consequents, as pyfim does."""
    if percent is None:
        return list(itemsets(data, min_count))
    return mine_rules(data, None, f"{percent}%", min_count=min_count, max_consequent_size=1).rules.to_dict()


def _measure_job(name: str, min_count: int, percent: int | None) -> tuple[float, float, float, int]:
    """Return the seconds of our first call, of our best, of pyfim's best, and the number of patterns."""
    data, options = load(DATA_DIRECTORY / name), dict[str, object](supp=-min_count)
    list_patterns = partial(_list_patterns, data, min_count, percent)
    if percent is not None:
        # Mode "o" counts the support of the whole rule, and not that of its premise.
        options |= {"target": "r", "conf": percent, "zmin": 2, "report": "abcl", "mode": "o"}
    start = time.perf_counter()
    patterns = list_patterns()
    first_seconds = time.perf_counter() - start
    if percent is None:
        min_expected = count = len(patterns)
    else:
        # pyfim compares confidence in floating point, and so can lose the rules that are on the threshold.
        min_expected = int((100 * patterns["count"] > percent * patterns["premise_count"]).sum())
        count = len(patterns["count"])
    del patterns
    our_seconds, baskets = measure_best_time(list_patterns, timeout=1)[0], to_baskets(data)
    pyfim_seconds = []
    for miner in (fim.eclat, fim.fpgrowth):
        seconds, patterns = measure_best_time(partial(miner, baskets, **options), 3, 1)
        # pyfim omits the one-item sets of items that are in every row.
        assert min_expected - 1 <= len(patterns) <= count, f"{name}: pyfim has {len(patterns)} of {count}"
        pyfim_seconds.append(seconds)
        del patterns
    return first_seconds, our_seconds, min(pyfim_seconds), count
