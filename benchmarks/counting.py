"""Counting frequent, closed and maximal itemsets, compared with pyfim. Both start with the data in memory."""

import statistics
from functools import partial

import fim

from assoclab.core import count_itemsets
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.items import Items
from assoclab.core.mining.patterns import ItemsetKind
from benchmarks.generated import generate_baskets, generate_nominal_table
from benchmarks.harness import (
    format_seconds,
    format_speedup,
    format_table,
    measure_best_time,
    measure_first_and_best_time,
    prepare_installation,
    run_in_new_process,
)
from benchmarks.sweep import load_nominal_data

type _Job = tuple[int, ItemsetKind]
"""The `min_count` and the `kind`."""

GENERATORS = {
    "generated table, 30,000": partial(generate_nominal_table, 30_000, 24, 7),
    "generated baskets, 100,000": partial(generate_baskets, 100_000),
}
MIN_COUNTS = {
    "supermarket.arff": (70, 139, 463),
    "chess.dat": (959, 1598, 2237),
    "splice.arff": (64, 160),
    "T10I4D100K.dat": (10, 100, 1000),
    "retail.dat": (9, 44, 882),
    "groceries.csv": (3, 10, 98),
    "mushroom.arff": (81, 812, 2437),
    "nursery.arff": (13, 130, 1296),
    "kr.vs.kp.arff": (1278, 2237),
    "soybean.arff": (68, 205),
    "audiology.arff": (218, 221),
    "vote.arff": (4, 44),
    "zoo.arff": (2, 20),
    "breast-cancer.arff": (1, 14),
    "generated table, 30,000": (600,),
    "generated baskets, 100,000": (50,),
}
CONDENSED_MIN_COUNTS = {"supermarket.arff": 139, "chess.dat": 1598, "T10I4D100K.dat": 100, "retail.dat": 44}
_METHOD_NOTE = (
    "Each data set has a new process, and each time is the best of a few calls in it. "
    "The first call, which also loads the engine, is given apart."
)


def run() -> str:
    prepare_installation()
    rows: dict[ItemsetKind, list[list[object]]] = {"all": [], "closed": [], "maximal": []}
    speedups: dict[ItemsetKind, list[float]] = {kind: [] for kind in rows}
    for name, min_counts in MIN_COUNTS.items():
        jobs: list[_Job] = [(min_count, "all") for min_count in min_counts]
        if name in CONDENSED_MIN_COUNTS:
            jobs += [(CONDENSED_MIN_COUNTS[name], kind) for kind in ("closed", "maximal")]
        ours, theirs = (
            run_in_new_process(measure, name, jobs)[0] for measure in (_measure_ours, _measure_theirs)
        )
        for job, (first_seconds, seconds, count), (pyfim_seconds, pyfim_count) in zip(
            jobs, ours, theirs, strict=True
        ):
            min_count, kind = job
            assert count == pyfim_count, f"{name} at {job}: {count} itemsets, and pyfim has {pyfim_count}"
            first_cell = format_seconds(first_seconds) if job == jobs[0] else ""
            times = map(format_seconds, (seconds, pyfim_seconds))
            rows[kind].append(
                [name, min_count, f"{count:,}", *times, format_speedup(pyfim_seconds, seconds), first_cell]
            )
            if name not in GENERATORS:
                speedups[kind].append(pyfim_seconds / seconds)
    header = ["Data", "Count", "Itemsets", "AssocLab", "pyfim", "Gain", "First call"]
    sections = (
        f"### Counting {kind} itemsets\n\n{format_table(header, rows[kind])}\n\n"
        f"Geometric mean on the public sets: {format_speedup(statistics.geometric_mean(speedups[kind]), 1)}."
        for kind in rows
    )
    return "\n\n".join([*sections, _METHOD_NOTE])


def to_baskets(data: Dataset) -> list[list[int]]:
    """Return the item indices of each row of `data`, which is pyfim's input format."""
    items, baskets = Items.from_dataset(data), [[] for _ in range(len(data))]
    for item in range(len(items)):
        for row in items.get_rows(item).tolist():
            baskets[row].append(item)
    return baskets


def measure_pyfim(baskets: list[list[int]], min_count: int, kind: ItemsetKind) -> tuple[float, int]:
    """Return the seconds of the faster of pyfim's eclat and fpgrowth, and the number of itemsets."""
    options = {"target": "s" if kind == "all" else kind[0], "supp": -min_count, "report": "#"}
    duration, pattern_spectrum = min(
        (
            measure_best_time(partial(miner, baskets, **options), repeats=3, timeout=0.3)
            for miner in (fim.eclat, fim.fpgrowth)
        ),
        key=lambda measurement: measurement[0],
    )
    # pyfim omits the itemsets that are in every row, such as mushroom's one veil type.
    universal_item_count = len(set(baskets[0]).intersection(*baskets))
    omitted_count = 2**universal_item_count - 1 if kind == "all" else 0
    return duration, round(sum(dict(pattern_spectrum).values())) + omitted_count


def _load_dataset(name: str) -> Dataset:
    return GENERATORS[name]() if name in GENERATORS else load_nominal_data(name)


def _measure_ours(name: str, jobs: list[_Job]) -> list[tuple[float, float, int]]:
    """Return the seconds of the first call, the minimum seconds and the itemset count for each of `jobs`."""
    data = _load_dataset(name)
    measurements = (measure_first_and_best_time(partial(count_itemsets, data, *job)) for job in jobs)
    return [(first_seconds, seconds, sum(counts)) for first_seconds, seconds, counts in measurements]


def _measure_theirs(name: str, jobs: list[_Job]) -> list[tuple[float, int]]:
    baskets = to_baskets(_load_dataset(name))
    return [measure_pyfim(baskets, *job) for job in jobs]
