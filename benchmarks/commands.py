"""Command-line runs, from process start to exit, compared with WEKA's command line."""

import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from assoclab.core import save
from benchmarks.generated import generate_nominal_table
from benchmarks.harness import (
    ASSOCLAB_EXECUTABLE,
    DATA_DIRECTORY,
    WEKA_LAUNCHER,
    format_seconds,
    format_speedup,
    format_table,
    measure_best_time,
    measure_weka_or_reuse,
    prepare_installation,
)


def run() -> str:
    prepare_installation()
    with tempfile.TemporaryDirectory() as directory:
        save(generate_nominal_table(100_000), large_path := Path(directory, "100,000 x 20.arff"))
        rows = [
            _compare_with_weka("contact-lenses.arff", "Apriori", "-I", ASSOCLAB_CACHE=directory),
            _compare_with_weka("vote.arff", "Apriori", ""),
            _compare_with_weka("supermarket.arff", "Apriori", ""),
            _compare_with_weka("supermarket.arff", "FPGrowth", "-S -M 0.05"),
        ]
        for arguments in (
            ["apriori", DATA_DIRECTORY / "supermarket.arff", "-N", "100000", "-M", "0.07"],
            ["apriori", large_path, "-N", "1000"],
            ["itemsets", DATA_DIRECTORY / "retail.dat", "--min-count", "44", "--kind", "closed"],
            ["info", large_path],
            ["convert", large_path, Path(directory, "table.csv")],
        ):
            title = " ".join(Path(argument).name for argument in arguments)
            rows.append(
                [f"`{title}`", format_seconds(_measure_command([ASSOCLAB_EXECUTABLE, *arguments])), "", ""]
            )
    return (
        f"### Whole commands\n\n{format_table(['Command', 'AssocLab', 'WEKA', 'Gain'], rows)}\n\n"
        "The first row has nothing compiled."
    )


def _compare_with_weka(file_name: str, associator_name: str, flags: str, **variables: str) -> list[str]:
    """Return the row for one run. `variables` are added to AssocLab's environment."""
    path = DATA_DIRECTORY / file_name
    arguments = ["-t", path, *flags.split()]
    our_seconds = _measure_command([ASSOCLAB_EXECUTABLE, associator_name.lower(), *arguments], **variables)
    weka_command = [WEKA_LAUNCHER, f"weka.associations.{associator_name}", *arguments]
    weka_seconds = measure_weka_or_reuse(partial(_measure_command, weka_command), path, weka_command)
    title = f"{associator_name.lower()} {file_name} {flags}".strip()
    times = map(format_seconds, (our_seconds, weka_seconds))
    return [f"`{title}`", *times, format_speedup(weka_seconds, our_seconds)]


def _measure_command(command: list[str | Path], **variables: str) -> float:
    """Return the minimum seconds of `command`, with `variables` added to its environment."""
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run_command = partial(subprocess.run, command, env=os.environ | variables, check=True, **streams)
    return measure_best_time(run_command, repeats=7, timeout=2)[0]
