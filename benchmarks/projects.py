"""Saving and opening a project, compared with loading its data from ARFF or from a basket file."""

import tempfile
from dataclasses import replace
from pathlib import Path

from assoclab.core import load, load_project, mine_rules, save, save_project
from assoclab.core.api import Result
from assoclab.core.data.dataset import Dataset
from benchmarks.generated import generate_baskets, generate_nominal_table
from benchmarks.harness import format_seconds, format_table, measure_best_time

ROW_COUNT = RULE_COUNT = 1_000_000


def run() -> str:
    table, baskets = generate_nominal_table(ROW_COUNT), generate_baskets(ROW_COUNT)
    rows = [
        _measure_project("1,000,000 rows of 20 attributes, ARFF", ".arff", mine_million_rules(table)),
        _measure_project("1,000,000 baskets of 5,000 items, .dat", ".dat", mine_rules(baskets, 0.002, 0.1)),
    ]
    header = ["Data", "Rules", "Size", "Load the file", "Save", "Open", "(Save + open) / load"]
    return format_table(header, rows)


def mine_million_rules(data: Dataset) -> Result:
    """Return the first RULE_COUNT rules at the highest support, in steps of 10%, that has as many."""
    support = 0.05
    while len((result := mine_rules(data, support, 0.1)).rules) < RULE_COUNT:
        support *= 0.9
    return replace(result, model=replace(result.model, rules=result.rules.take(slice(RULE_COUNT))))


def _measure_project(title: str, suffix: str, result: Result) -> list[str]:
    data = result.data
    with tempfile.TemporaryDirectory() as directory:
        data_path, path = Path(directory, f"data{suffix}"), Path(directory, "data.assoclab")
        save(data, data_path)
        load_seconds, _ = measure_best_time(lambda: load(data_path), 3)
        save_seconds, _ = measure_best_time(lambda: save_project(path, data, [result]), 3)
        open_seconds, project = measure_best_time(lambda: load_project(path), 3)
        assert len(project.results[0].rules) == len(result.rules)
        sizes = f"{len(result.rules):,}", f"{path.stat().st_size / 1e6:.0f} MB"
    times = map(format_seconds, (load_seconds, save_seconds, open_seconds))
    return [title, *sizes, *times, f"{(save_seconds + open_seconds) / load_seconds:.2f}"]
