"""The filters that reshape a sales log, and the grid's search, on a million rows."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from assoclab.core import apply_filter, associate, load
from assoclab.core.data.basket_summary import summarize_baskets
from assoclab.core.data.cell_search import CellSearch
from assoclab.core.data.edits import Draft
from assoclab.core.filters import RenameFromFile
from assoclab.core.progress import Progress
from benchmarks.generated import generate_baskets
from benchmarks.harness import format_seconds, format_table, measure_best_time
from tests.helpers.sales_log import write_sales_log

ROW_COUNT = 1_000_000
RETAIL_LINE_COUNT = 540_000
_KEEP_FRANCE = "SubsetByExpression -E \"Country is 'France' and Description is not 'POSTAGE'\""
_MAKE_BASKETS = "Denormalize -G InvoiceNo -I Description -Q Quantity"


def run() -> str:
    with tempfile.TemporaryDirectory() as directory:
        return f"{_measure_steps(Path(directory))}\n\n{_measure_retail_flow(Path(directory))}"


def _measure_steps(directory: Path) -> str:
    write_sales_log(path := directory / "sales.csv", ROW_COUNT)
    load_seconds, sales = measure_best_time(lambda: load(path, layout="table"), repeats=1)
    baskets, draft = generate_baskets(ROW_COUNT), Draft.from_dataset(sales)
    groups = "".join(f"{name},group {index % 50}\n" for index, name in enumerate(baskets.indices_by_name))
    (groups_path := directory / "groups.csv").write_text(f"item,group\n{groups}")
    weighted = replace(sales, weights=np.arange(len(sales)) % 3.0)
    steps = {
        "SubsetByExpression, two conditions": partial(apply_filter, sales, _KEEP_FRANCE),
        "SubsetByExpression, baskets with an item": partial(
            apply_filter, baskets, "SubsetByExpression -E ATT1"
        ),
        "Denormalize": partial(apply_filter, sales, _MAKE_BASKETS),
        "Denormalize, two keys": partial(
            apply_filter, sales, "Denormalize -G CustomerID,InvoiceDate -I Description"
        ),
        "DiscretizeAtCuts": partial(apply_filter, sales, "DiscretizeAtCuts -R UnitPrice -P 2,5,9"),
        "MergeManyValues": partial(apply_filter, sales, "MergeManyValues -C Country -R France,Sweden"),
        "RenameFromFile, baskets into 50 groups": partial(
            apply_filter, baskets, RenameFromFile(str(groups_path))
        ),
        "RepeatByWeight": partial(apply_filter, weighted, "RepeatByWeight"),
        "Overview of baskets": partial(summarize_baskets, baskets, Progress()),
        "Find in the grid": partial(CellSearch("postage").find_next, draft, 0, 0, Progress()),
        "Replace all in the grid": partial(CellSearch("gift").replace_all, draft, "toy", Progress()),
    }
    durations = {name: measure_best_time(step, repeats=3)[0] for name, step in steps.items()}
    rows = [
        (name, format_seconds(seconds), f"{seconds / load_seconds:.1%}")
        for name, seconds in durations.items()
    ]
    return format_table((f"On {ROW_COUNT:,} rows", "Time", "Of the time to load the sales log"), rows)


def _measure_retail_flow(directory: Path) -> str:
    write_sales_log(path := directory / "retail.csv", RETAIL_LINE_COUNT)

    def mine_france() -> object:
        return associate(apply_filter(apply_filter(load(path, layout="table"), _KEEP_FRANCE), _MAKE_BASKETS))

    rows = [
        (
            "Load, keep France without postage, make baskets, mine",
            format_seconds(measure_best_time(mine_france)[0]),
        )
    ]
    return format_table((f"A sales log of {RETAIL_LINE_COUNT:,} lines", "Time"), rows)
