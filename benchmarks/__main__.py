"""python -m benchmarks [NAME...]: print the tables of docs/performance.md.

Each NAME is a module of this directory whose `run()` returns its tables as Markdown.
"""

import importlib
import sys

from benchmarks.harness import describe_machine

BENCHMARK_NAMES = (
    "mining",
    "counting",
    "commands",
    "loading",
    "preprocess",
    "views",
    "by_hand",
    "window",
    "workbooks",
    "predictive",
    "practice",
    "filters",
    "trust",
    "dense",
    "frames",
    "sweep",
    "projects",
    "autosave",
    "all_rules",
    "tertius_hotspot",
)


def main(names: list[str]) -> int:
    if unknown_names := set(names) - set(BENCHMARK_NAMES):
        message = (
            f"No benchmark is named {', '.join(unknown_names)}. Choose from {', '.join(BENCHMARK_NAMES)}."
        )
        print(message, file=sys.stderr)
        return 2
    print(describe_machine(), end="\n\n")
    for name in names or BENCHMARK_NAMES:
        print(importlib.import_module(f"benchmarks.{name}").run(), end="\n\n", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
