"""Every public data set with every associator, metric and ordinary option, to find the jobs that are slow.

The limit is on processor time, summed over the threads, so the result does not depend on the machine's load.
`python -m benchmarks.sweep [FILE...]` runs it on some of the data sets, and prints each slow job at once.
"""

import logging
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache

from assoclab.core import DataError, OptionError, apply_filter, associate, load
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError
from benchmarks.harness import DATA_DIRECTORY, format_table, prepare_installation

TIMEOUT_SECONDS = 5
_METRIC_FLAGS = ("", "-T 1 -C 1.5", "-T 2 -C 0.05", "-T 3 -C 2")
_DESCENT_FLAGS = (*_METRIC_FLAGS, "-N 1000", "-C 0.5", "-U 0.5", "-M 0.01", "-D 0.01")
FLAGS_BY_ASSOCIATOR = {
    "Apriori": (*_DESCENT_FLAGS, "-I", "-A", "-A -N 1000", "-Z", "-R", "-V", "-S 0.05"),
    "FPGrowth": (*_DESCENT_FLAGS, "-I 3", "-S"),
    "AllRules": ("", "-max-size 3", "-L 1.5 -max-size 3"),
    "FilteredAssociator": ("",),
    "PredictiveApriori": ("", "-A"),
    "Tertius": ("", "-S"),
    "HotSpot": ("", "-S 0.1 -R"),
    "GeneralizedSequentialPatterns": ("",),
}
_TIMED_OUT = f"over {TIMEOUT_SECONDS} s"


def run(file_names: Sequence[str] = ()) -> str:
    prepare_installation()
    outcomes: Counter[str] = Counter()
    slow_schemes: dict[str, list[str]] = {}
    file_names = file_names or sorted(path.name for path in DATA_DIRECTORY.iterdir())
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for file_name, results in zip(
            file_names, pool.map(list, map(_iter_outcomes, file_names)), strict=True
        ):
            for scheme, outcome in results:
                outcomes[outcome] += 1
                if outcome == _TIMED_OUT:
                    slow_schemes.setdefault(file_name, []).append(f"`{scheme}`")
    rows = ([file_name, ", ".join(schemes)] for file_name, schemes in slow_schemes.items())
    summary = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    return (
        f"### Slow jobs\n\n{format_table(['Data', f'Jobs {_TIMED_OUT} of processor time'], rows)}\n\n"
        f"Of {outcomes.total()} jobs: {summary}."
    )


def _iter_outcomes(file_name: str) -> Iterator[tuple[str, str]]:
    """Yield each scheme and its outcome on `file_name`. A new process replaces one that has timed out."""
    schemes = (
        f"{name} {flags}".strip() for name, options in FLAGS_BY_ASSOCIATOR.items() for flags in options
    )
    while True:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for scheme in schemes:
                try:
                    yield scheme, pool.submit(_run_job, file_name, scheme).result()
                except BrokenProcessPool:
                    print(file_name, scheme, file=sys.stderr)
                    yield scheme, _TIMED_OUT
                    break
            else:
                return


def _run_job(file_name: str, scheme: str) -> str:
    """Return the outcome of running `scheme` and formatting its report. A timeout ends the process."""
    logging.disable()
    data = load_nominal_data(file_name, is_binary=scheme.startswith("FPGrowth"))
    start = time.process_time()
    # The default action of SIGPROF terminates the process, even inside a kernel.
    signal.setitimer(signal.ITIMER_PROF, TIMEOUT_SECONDS)
    try:
        sum(map(len, associate(data, scheme).report_chunks()))
    except LimitError:
        return "refused as too large"
    except DataError, OptionError:
        return "refused as unsuitable"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "under 1 s" if time.process_time() - start < 1 else f"1 to {TIMEOUT_SECONDS} s"


@lru_cache(1)
def load_nominal_data(file_name: str, is_binary: bool = False) -> Dataset:
    """Return the data after the filters that the window offers: nominal, and binary if `is_binary`."""
    data = load(DATA_DIRECTORY / file_name)
    if any(attribute.type == "string" for attribute in data.attributes):
        data = apply_filter(data, "StringToNominal -R first-last")
    if any(attribute.type == "numeric" for attribute in data.attributes):
        data = apply_filter(data, "Discretize -B 3")
    if is_binary and any(len(attribute.labels) > 2 for attribute in data.attributes):
        data = apply_filter(data, "NominalToBinary -N -A")
    return data


if __name__ == "__main__":
    print(run(sys.argv[1:]))
