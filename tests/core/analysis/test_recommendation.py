import random
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest
from helpers.rule_factories import make_random_dataset, sample_rules

from assoclab.core import load, mine_rules
from assoclab.core.analysis.recommendation import suggest_items
from assoclab.core.errors import OptionError


@pytest.mark.parametrize("seed", range(8))
def test_suggestions_match_brute_force(seed):
    rules, rng = sample_rules(make_random_dataset(seed), seed), random.Random(seed)
    basket = rules.premises[0]
    indices = rng.sample(range(len(rules)), len(rules) * 3 // 4)
    confidences_by_item = defaultdict(list)
    for rule in indices:
        confidence = Fraction(int(rules.support_counts[rule]), int(rules.premise_counts[rule]))
        if set(rules.premises[rule]) <= set(basket) and confidence * 30 >= rules.consequent_counts[rule]:
            for item in rules.consequents[rule]:
                if rules.items.attributes[item] not in rules.items.attributes[list(basket)]:
                    confidences_by_item[rules.items.get_name(item)].append(float(confidence))
    columns = suggest_items(rules, basket, rule_indices=np.array(indices)).to_dict()
    assert dict(
        zip(columns["item"], zip(columns["confidence"], columns["rule_count"], strict=True), strict=True)
    ) == {item: (max(confidences), len(confidences)) for item, confidences in confidences_by_item.items()}
    assert list(columns["confidence"]) == sorted(columns["confidence"], reverse=True)


def test_basket_accepts_item_names():
    rules = mine_rules(load([["tea", "lemon"]] * 3 + [["tea", "milk"], ["beer"]]), 0.2, 0.2).rules
    assert suggest_items(rules, ["tea"]).to_dict()["item"] == ["lemon=t", "milk=t"]
    assert len(suggest_items(rules, [])) == len(suggest_items(rules, ["beer"])) == 0
    with pytest.raises(OptionError, match="coffee"):
        suggest_items(rules, ["coffee"])
