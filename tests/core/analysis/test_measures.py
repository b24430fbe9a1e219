import itertools
import math
from importlib.resources import files

import numpy as np
import pytest

from assoclab.core.analysis.contingency import ContingencyTable
from assoclab.core.analysis.invariance import TRANSFORMATIONS
from assoclab.core.analysis.measures import MEASURES, format_measure, measures
from assoclab.core.errors import DataError

TEA_AND_COFFEE_VALUES = {
    "support": 0.15,
    "confidence": 0.75,
    "lift": 0.9375,
    "leverage": -0.01,
    "conviction": 0.8,
    "weka_conviction": 0.784314,
    "phi": -0.0625,
    "odds_ratio": 0.692308,
    "kappa": -0.029412,
    "cosine": 0.375,
    "collective_strength": 0.910714,
    "jaccard": 0.176471,
    "all_confidence": 0.1875,
    "goodman_kruskal": 0,
    "mutual_information": 0.003744,
    "j_measure": 0.001476,
    "gini": 0.00125,
    "laplace": 0.747525,
    "certainty_factor": -0.25,
    "added_value": -0.05,
    "kulczynski": 0.46875,
    "chi_squared": 3.90625,
    "fisher_p": 0.9793895,
}
SCALE_DEPENDENT_KEYS = {"weka_conviction", "laplace", "chi_squared", "fisher_p"}


def evaluate_calculation(calculation):
    for symbol, operator in {"×": "*", "−": "-", "²": "**2", "√": "sqrt"}.items():
        calculation = calculation.replace(symbol, operator)
    return eval(calculation, {"sqrt": math.sqrt, "ln": math.log})


def test_measures_of_tea_and_coffee_match_reference_values():
    assert measures(150, 50, 650, 150) == pytest.approx(TEA_AND_COFFEE_VALUES, abs=5e-7)


@pytest.mark.parametrize(
    ("cells", "lift", "confidence"), [((880, 50, 50, 20), 1.02, 0.946), ((20, 50, 50, 880), 4.08, 0.286)]
)
def test_lift_and_confidence_can_rank_tables_differently(cells, lift, confidence):
    values = measures(*cells)
    assert (round(values["lift"], 2), round(values["confidence"], 3)) == (lift, confidence)


@pytest.mark.parametrize("cells", [(25, 25, 25, 25), (6, 14, 24, 56), (6e6, 14e6, 24e6, 56e6)])
def test_independent_sides_give_the_declared_value(cells):
    declared = {
        key: measure.independence_value
        for key, measure in MEASURES.items()
        if measure.independence_value is not None
    }
    assert declared["collective_strength"] == 1
    assert {key: measures(*cells)[key] for key in declared} == pytest.approx(declared, abs=1e-12)


def test_displayed_calculation_evaluates_to_measure():
    for cells in np.random.default_rng(1).integers(1, 10 ** np.arange(2, 9)[:, None], (7, 4)):
        table = ContingencyTable.from_cells(*cells)
        for measure in MEASURES.values():
            assert measure.is_p_value or evaluate_calculation(
                measure.format_calculation(table)
            ) == pytest.approx(measure(table), rel=1e-5, abs=1e-9), measure.key


def test_textbook_measures_have_expected_invariances():
    keys = {"phi", "odds_ratio", "kappa", "lift", "cosine", "leverage", "collective_strength"}
    keys |= {"jaccard", "all_confidence", "support"}
    assert {
        transformation.title: {key for key in keys if transformation.preserves_measure(MEASURES[key])}
        for transformation in TRANSFORMATIONS
    } == {
        "Inversion": {"phi", "odds_ratio", "kappa", "leverage", "collective_strength"},
        "Null addition": {"cosine", "jaccard", "all_confidence"},
        "Scaling": {"odds_ratio"},
    }


@pytest.mark.filterwarnings("error")
def test_empty_cells_follow_the_formulas_without_a_warning():
    for cells in itertools.product((0, 3, 10**9), repeat=4):
        table, values = ContingencyTable.from_cells(*cells), measures(*cells)
        for key, measure in MEASURES.items():
            if "ln" in measure.formula or "e" in measure.formula or measure.is_p_value:
                continue
            try:
                assert values[key] == pytest.approx(
                    evaluate_calculation(measure.format_calculation(table)), 1e-9, 1e-9
                ), (key, cells)
            except ZeroDivisionError:
                assert not math.isfinite(values[key]), (key, cells)


def test_undefined_value_is_nan_and_unbounded_value_is_infinite():
    perfect_rule, inapplicable_rule = measures(5, 0, 0, 7), measures(0, 0, 4, 4)
    assert (
        perfect_rule["conviction"]
        == perfect_rule["odds_ratio"]
        == perfect_rule["collective_strength"]
        == math.inf
    )
    assert (perfect_rule["mutual_information"], perfect_rule["weka_conviction"]) == pytest.approx(
        (1, 35 / 12)
    )
    assert perfect_rule["j_measure"] == pytest.approx(5 / 12 * math.log(12 / 5))
    assert [
        format_measure(value) for value in (inapplicable_rule["confidence"], perfect_rule["conviction"])
    ] == ["n/a", "∞"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_counts_in_the_millions_do_not_overflow(dtype):
    values = measures(*(np.array([cell * 3_000_000], dtype) for cell in (150, 50, 650, 150)))
    for key in TEA_AND_COFFEE_VALUES.keys() - SCALE_DEPENDENT_KEYS:
        assert values[key][0] == pytest.approx(TEA_AND_COFFEE_VALUES[key], abs=5e-7), key
    assert values["chi_squared"][0] == pytest.approx(3.90625 * 3_000_000)


@pytest.mark.parametrize("invalid_count", [-1, math.nan, math.inf, "many", 10**400, [1, 2, 3]])
def test_invalid_count_raises_data_error(invalid_count):
    with pytest.raises(DataError, match="count"):
        measures(invalid_count, [1, 2], 1, 1)


def test_manual_lists_formula_and_invariances_of_every_measure():
    manual = files("assoclab.docs").joinpath("measures.md").read_text(encoding="utf-8")
    for key, measure in MEASURES.items():
        (line,) = (line for line in manual.splitlines() if f"`{key}`" in line)
        initials = [
            transformation.title[0]
            for transformation in TRANSFORMATIONS
            if transformation.preserves_measure(measure)
        ]
        assert line.endswith(f"| {', '.join(initials)} |")
        assert measure.formula in line or "ln" in measure.formula
