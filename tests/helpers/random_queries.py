"""Seeded random rule queries and option strings."""

from assoclab.core.mining.metrics import Metric
from assoclab.core.mining.rules.query import RuleQuery, TieOrder

MIN_VALUES_BY_METRIC = [(0, 0.5, 0.9, 1), (0, 1, 1.1, 2), (-1, 0, 0.02, 0.1), (0, 0.9, 1.1, 2)]


def make_random_query(rng, items):
    def choose_occasionally(value, default=None):
        return value if rng.random() < 0.25 else default

    def sample_items():
        return tuple(rng.sample(range(len(items)), rng.randint(1, 2)))

    metric = rng.choice(list(Metric))
    return RuleQuery(
        metric,
        rng.choice(MIN_VALUES_BY_METRIC[metric]),
        limit=rng.choice([1, 3, 10, 100, 10**6]),
        max_count=choose_occasionally(len(items.data) // 2),
        significance=choose_occasionally(0.2),
        max_size=choose_occasionally(rng.randint(1, 3)),
        metric_upper_bound=choose_occasionally(MIN_VALUES_BY_METRIC[metric][-1]),
        premise=choose_occasionally(sample_items(), ()),
        consequent=choose_occasionally(sample_items(), ()),
        is_exact_consequent=choose_occasionally(True, False),
        mentions=choose_occasionally(sample_items(), ()),
        matches_any_mention=rng.random() < 0.5,
        tie_order=rng.choice([TieOrder.BY_COUNT, TieOrder.BY_ITEMSET]),
    )


def make_random_scheme(rng, family):
    metric = 0 if family == "Apriori -A" else rng.randrange(4)
    options = ["-U 0.6", "-D 0.13", "-M 0.01"]
    options += ["-S", "-I 3", "-P 1", "-rules a0"] if family == "FPGrowth" else ["-Z", "-S 0.3", "-I", "-c 1"]
    selected = " ".join(option for option in options if rng.random() < 0.3)
    min_metric, rule_count = rng.choice(MIN_VALUES_BY_METRIC[metric]), rng.choice([1, 10, 300])
    return f"{family} -T {metric} -C {min_metric} -N {rule_count} {selected}"
