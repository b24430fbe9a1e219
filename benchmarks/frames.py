"""From baskets or a DataFrame to a pandas DataFrame of rules, compared with mlxtend and rusket."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
import rusket
from mlxtend import frequent_patterns
from mlxtend.preprocessing import TransactionEncoder

from assoclab.core import load, mine_rules
from assoclab.core.warm_up import compile_all
from benchmarks.harness import DATA_DIRECTORY, format_seconds, format_speedup, format_table, measure_best_time

# (file name, delimiter, min_count)
JOBS = (("groceries.csv", ",", 10), ("T10I4D100K.dat", None, 500))
MIN_CONFIDENCE = 0.5


def run() -> str:
    compile_all()
    rows = [row for job in JOBS for row in _iter_rows(*job)]
    return format_table(["Data", "Input", "Rules", "AssocLab", "mlxtend", "Gain", "rusket", "Gain"], rows)


def _iter_rows(name: str, delimiter: str | None, min_count: int) -> Iterator[list[str]]:
    """Yield a table row for each form of the input. rusket's time is that of its faster algorithm."""
    lines = (DATA_DIRECTORY / name).read_text().splitlines()
    baskets = [[item.strip() for item in line.split(delimiter)] for line in lines]
    pairs = [(row, item) for row, basket in enumerate(baskets) for item in basket]
    # Half a row less, so that no library's rounding changes the count.
    support = (min_count - 0.5) / len(baskets)
    inputs: dict[str, tuple[Any, dict[str, str], Callable[[Any], Any], Callable[[Any], Any]]] = {
        "list of baskets": (baskets, {}, _encode_baskets, rusket.from_transactions),
        "one-hot DataFrame": (_encode_baskets(baskets), {}, lambda frame: frame, lambda frame: frame),
        "long DataFrame": (
            pd.DataFrame(pairs, columns=["order", "item"]),
            {"transaction": "order", "item": "item"},
            lambda frame: _encode_baskets(frame.groupby("order")["item"].agg(list).tolist()),
            rusket.from_transactions,
        ),
    }
    for input_name, (source, keywords, prepare_mlxtend, prepare_rusket) in inputs.items():
        our_seconds, rules = measure_best_time(partial(_run_assoclab, source, keywords, support), 9, 1)
        cells = [name, input_name, f"{len(rules):,}", format_seconds(our_seconds)]
        for library, prepare, miners in (
            (frequent_patterns, prepare_mlxtend, [frequent_patterns.fpgrowth]),
            (rusket, prepare_rusket, [rusket.fpgrowth, rusket.eclat]),
        ):
            calls = [partial(_run_library, library, miner, prepare, source, support) for miner in miners]
            seconds, rule_count = min(measure_best_time(call, 9, 1) for call in calls)
            # Both compare confidence in floating point, and so can lose the rules that are on the threshold.
            assert (rules["confidence"] > MIN_CONFIDENCE).sum() <= rule_count <= len(rules), rule_count
            cells += [format_seconds(seconds), format_speedup(seconds, our_seconds)]
        yield cells


def _run_assoclab(source: Any, keywords: dict[str, str], support: float) -> pd.DataFrame:
    return mine_rules(load(source, **keywords), support, MIN_CONFIDENCE).rules.to_pandas()


def _run_library(
    library: Any, miner: Callable[..., Any], prepare: Callable[[Any], Any], source: Any, support: float
) -> int:
    """Return the number of rules. mlxtend and rusket have the same interface."""
    onehot = prepare(source)
    itemsets = miner(onehot, min_support=support, use_colnames=True)
    return len(library.association_rules(itemsets, len(onehot), min_threshold=MIN_CONFIDENCE))


def _encode_baskets(baskets: list[list[str]]) -> pd.DataFrame:
    encoder = TransactionEncoder().fit(baskets)
    return pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_)
