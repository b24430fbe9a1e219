"""Generates the synthetic purchase sequences. Run it as: python packaging/make_purchase_sample.py"""

import random
from pathlib import Path

OUTPUT_PATH = Path(__file__).parents[1] / "resources" / "samples" / "purchases-made-up.arff"
SEED = 1
CUSTOMER_COUNT = 200

# For each pattern: the fraction of customers that follow it, and the probability of each step.
PATTERNS = (
    (1.0, {"phone": 0.99, "case": 0.95, "headphones": 0.55}),
    (0.45, {"laptop": 1.0, "mouse": 0.85, "printer": 0.6, "ink": 0.6}),
    (0.3, {"camera": 1.0, "memory-card": 0.9}),
)
# The probability that a product is bought online and not in the shop, where it is not 0.5.
ONLINE_PROBABILITIES = {"phone": 0.2, "case": 0.85, "laptop": 0.25, "ink": 0.9}


def generate_rows(rng: random.Random, customers: list[str]) -> list[str]:
    """Return the purchases of all `customers` in order of time, so that their sequences are interleaved."""
    purchases = []
    for customer in customers:
        for frequency, steps in PATTERNS:
            if rng.random() >= frequency:
                continue
            time = 2 * rng.random()
            for product, probability in steps.items():
                time += rng.random()
                if rng.random() < probability:
                    channel = "online" if rng.random() < ONLINE_PROBABILITIES.get(product, 0.5) else "shop"
                    purchases.append((time, f"{customer},{product},{channel}"))
    return [row for _, row in sorted(purchases)]


def generate_arff() -> str:
    customers = [f"c{number:03}" for number in range(1, CUSTOMER_COUNT + 1)]
    products = [product for _, steps in PATTERNS for product in steps]
    lines = [
        "% MADE-UP DATA: these purchases do not come from a real shop.",
        "% Each row is one purchase, and the rows are in order of time. Use GeneralizedSequentialPatterns.",
        "% Lower its minSupport to 0.25 to find what follows a laptop or a camera.",
        "",
        "@relation purchases-made-up",
        "",
        f"@attribute customer {{{','.join(customers)}}}",
        f"@attribute product {{{','.join(products)}}}",
        "@attribute channel {shop,online}",
        "",
        "@data",
        *generate_rows(random.Random(SEED), customers),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_arff(), encoding="utf-8", newline="\n")
