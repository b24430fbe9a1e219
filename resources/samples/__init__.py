"""The sample data sets that are installed with the program."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    path: Path
    associator: str
    """The option string with which the window opens the sample."""


def _declare_sample(stem: str, title: str, description: str, associator: str = "Apriori") -> Sample:
    return Sample(title, description, Path(__file__).with_name(f"{stem}.arff"), associator)


SAMPLES = (
    _declare_sample(
        "contact-lenses", "Contact lenses", "Which lenses suit 24 kinds of patient. The lab's data."
    ),
    _declare_sample("weather.nominal", "Weather, nominal", "Fourteen days, and whether a game was played."),
    _declare_sample("weather.numeric", "Weather, numeric", "The same days, with two numbers to discretize."),
    _declare_sample(
        "tea-coffee",
        "Tea and coffee",
        "A confident rule that misleads: its lift is below 1.",
        "AllRules -M 10% -C 70% -premise tea=yes",
    ),
    _declare_sample(
        "hdtv",
        "HDTV and exercise machines",
        "Simpson's paradox: a rule that each group reverses.",
        "AllRules -M 10% -C 50% -premise hdtv=yes -consequent exercise-machine=yes -max-size 2",
    ),
    _declare_sample(
        "berkeley",
        "Berkeley admissions",
        "Simpson's paradox in 4,526 real applications of 1973.",
        "AllRules -M 10% -C 30% -consequent admission=admitted -not-premise department",
    ),
    _declare_sample(
        "six-baskets",
        "Six baskets",
        "Five items, for closed, maximal and non-derivable itemsets.",
        "AllRules -M 3 -C 90%",
    ),
    _declare_sample(
        "groceries-made-up",
        "Groceries (made up)",
        "1,000 invented baskets with habits to discover.",
        "AllRules -M 2% -C 60% -L 2 -max-size 2",
    ),
    _declare_sample(
        "purchases-made-up",
        "Purchases (made up)",
        "200 invented customers' purchases, for sequential patterns.",
        "GeneralizedSequentialPatterns -S 0.25",
    ),
)


def find_sample(path: Path) -> Sample | None:
    """Return the sample whose file is `path`, or None."""
    return next((sample for sample in SAMPLES if sample.path.resolve() == path.resolve()), None)
