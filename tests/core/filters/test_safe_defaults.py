"""Cases in which a default once gave a wrong result."""

from dataclasses import replace

import numpy as np
import pytest

from assoclab.core import DataError, apply_filter, associate, count_itemsets, itemsets, load
from assoclab.core.analysis.compatibility import suggest_filters
from assoclab.core.associators.base import Associator
from assoclab.core.associators.fpgrowth import FPGrowth


@pytest.fixture
def load_arff(tmp_path):
    def load_arff(declarations, rows):
        header = "".join(f"@attribute {declaration}\n" for declaration in declarations)
        (path := tmp_path / "data.arff").write_text(f"@relation r\n{header}@data\n" + "\n".join(rows))
        return load(path)

    return load_arff


@pytest.fixture
def weighted(load_arff):
    return load_arff(["a {x,y}", "b {x,y}"], ["x,x,{3}", "y,y", "x,y,{0}"])


@pytest.mark.parametrize("associator", Associator.get_members())
def test_every_associator_refuses_weighted_rows(weighted, associator):
    assert associator().refuses_weights(weighted)
    with pytest.raises(DataError, match=r"2 rows have weights.*RepeatByWeight.*RemoveWeights"):
        associate(weighted, associator())


@pytest.mark.parametrize("function", [itemsets, count_itemsets])
def test_itemset_functions_refuse_weighted_rows(weighted, function):
    with pytest.raises(DataError, match="weights"):
        function(weighted, 1)


def test_weight_filters_make_the_data_minable(weighted):
    repeated, dropped = (apply_filter(weighted, name) for name in ("RepeatByWeight", "RemoveWeights"))
    assert (repeated.values("a"), repeated.weights) == (["x", "x", "x", "y"], None)
    assert (dropped.values("a"), dropped.weights) == (["x", "y", "x"], None)
    wrapper = Associator.from_text("FilteredAssociator -F RepeatByWeight")
    assert not wrapper.refuses_weights(weighted)
    assert list(associate(weighted, wrapper).rules) == list(associate(repeated).rules)
    with pytest.raises(DataError, match="whole"):
        apply_filter(replace(weighted, weights=np.array([1, 0.5, 1])), "RepeatByWeight")


def test_filtered_associator_invents_no_rules_in_baskets(load_arff):
    data = load_arff(["a {t}", "b {t}", "c {t}"], ["t,t,?", "t,t,?", "?,?,t", "?,t,?"])
    default = Associator.find_member("FilteredAssociator")()
    assert list(associate(data, default).rules) == list(associate(data).rules)


@pytest.mark.parametrize("options", ["-S -M 0.28", "-S -M 7", "-M 0.28", "-M 7", "-M 7/25"])
def test_fpgrowth_keeps_a_pair_exactly_on_its_lower_bound(load_arff, options):
    data = load_arff(["a {t}", "b {t}"], ["t,t"] * 7 + ["?,?"] * 18)
    assert len(associate(data, f"FPGrowth {options}").rules) == 2
    assert not len(associate(data, "FPGrowth -M 0.2801").rules)


def test_split_suggestion_splits_two_label_attributes_too(load_arff):
    data = load_arff(["tears {reduced,normal}", "lens {soft,hard,none}"], ["reduced,none", "normal,soft"])
    fix = suggest_filters(data, FPGrowth(), FPGrowth().find_unsupported_attributes(data))[0]
    assert apply_filter(data, fix.filter).attributes == apply_filter(data, "NominalToBinary -N -A").attributes
