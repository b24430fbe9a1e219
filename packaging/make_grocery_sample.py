"""Generates the synthetic grocery sample. Run it as: python packaging/make_grocery_sample.py"""

import random
from pathlib import Path

OUTPUT_PATH = Path(__file__).parents[1] / "resources" / "samples" / "groceries-made-up.arff"
SEED = 1
BASKET_COUNT = 1000

# The probability that a basket contains each item independently of the patterns.
BASE_PROBABILITIES = {
    "apples": 0.22, "bananas": 0.30, "beer": 0.08, "bread": 0.25, "butter": 0.06, "cereal": 0.01,
    "cheese": 0.16, "chocolate": 0.15, "coffee": 0.18, "crisps": 0.09, "eggs": 0.20, "flour": 0.01,
    "jam": 0.01, "milk": 0.28, "nappies": 0.01, "onions": 0.14, "parmesan": 0.01, "pasta": 0.05,
    "rice": 0.11, "soap": 0.07, "sugar": 0.05, "tea": 0.13, "tomatoes": 0.12, "yoghurt": 0.17,
}  # fmt: skip

# For each pattern: the fraction of baskets that have it, and the probability that it adds each item.
PATTERNS = {
    "breakfast": (0.24, {"cereal": 0.85, "milk": 0.96, "bananas": 0.40}),
    "toast": (0.21, {"bread": 0.97, "butter": 0.80, "jam": 0.75}),
    "pasta night": (0.20, {"pasta": 0.96, "tomatoes": 0.90, "parmesan": 0.75, "onions": 0.35}),
    "baking": (0.16, {"flour": 0.92, "eggs": 0.95, "sugar": 0.85, "chocolate": 0.30}),
    "new parents": (0.06, {"nappies": 0.95, "beer": 0.80, "coffee": 0.50}),
}


def generate_basket(rng: random.Random) -> set[str]:
    """Return a non-empty random basket."""
    # Of the generator's methods, only random() is guaranteed to give the same sequence in every Python
    # version.
    sources = [
        BASE_PROBABILITIES,
        *(probabilities for frequency, probabilities in PATTERNS.values() if rng.random() < frequency),
    ]
    basket = {
        item
        for probabilities in sources
        for item, probability in probabilities.items()
        if rng.random() < probability
    }
    return basket or generate_basket(rng)


def generate_arff() -> str:
    rng = random.Random(SEED)
    baskets = [generate_basket(rng) for _ in range(BASKET_COUNT)]
    lines = [
        "% MADE-UP DATA: these baskets do not come from a real shop.",
        f"% They are random, with these shopping patterns added: {', '.join(PATTERNS)}.",
        "% The last is too rare for the default minimum support. To find it, lower that and rank by lift.",
        "",
        "@relation groceries-made-up",
        "",
        *(f"@attribute {item} {{t}}" for item in BASE_PROBABILITIES),
        "",
        "@data",
        *(",".join("t" if item in basket else "?" for item in BASE_PROBABILITIES) for basket in baskets),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    OUTPUT_PATH.write_text(generate_arff(), encoding="utf-8", newline="\n")
