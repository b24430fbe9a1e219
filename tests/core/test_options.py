import random
from contextlib import suppress
from dataclasses import replace

import pytest

from assoclab.core import OptionError
from assoclab.core.associators.apriori import Apriori
from assoclab.core.associators.base import Associator
from assoclab.core.associators.filtered import FilteredAssociator
from assoclab.core.associators.fpgrowth import FPGrowth
from assoclab.core.filters import Filter, MultiFilter
from assoclab.core.mining.metrics import Metric
from assoclab.core.option_syntax import join_arguments, split_arguments
from assoclab.core.options import OptionType

SPECIAL_TEXTS = ["a b", '"', 'x"y z', "\\", "\\n ", "it's 5%", "\t,", "-N", "ü, 牛乳", "=1+1"]
SCHEMES = [(family, member) for family in (Associator, Filter) for member in family.get_members()]


def has_nested_scheme(member):
    return any(option.family for option in member.get_options())


def make_random_value(rng, option, depth):
    if option.family:
        members = [
            member for member in option.family.get_members() if depth < 2 or not has_nested_scheme(member)
        ]
        nested = tuple(
            make_random_scheme(rng, rng.choice(members), depth + 1) for _ in range(rng.randint(1, 2))
        )
        return nested if option.value_type is OptionType.SCHEMES else nested[0]
    values_by_option_type = {
        OptionType.SWITCH: [False, True],
        OptionType.CHOICE: list(type(option.default)) if option.value_type is OptionType.CHOICE else [],
        OptionType.TEXT: SPECIAL_TEXTS,
        OptionType.NAMES: SPECIAL_TEXTS,
        OptionType.ATTRIBUTES: ["first-3,5,last", "2"],
        OptionType.LABELS: ["first-last", "1,3"],
    }
    values_by_default_type = {
        int: [-1, 1, 2, 7, 2**31 - 1],
        float: [0.0001, 0.07, 1 / 3, 1.0, 12.5, 1e7],
        str: ["2", "last"],
    }
    return rng.choice(
        values_by_option_type.get(option.value_type) or values_by_default_type[type(option.default)]
    )


def make_random_scheme(rng, member, depth=0):
    scheme = member()
    for option in member.get_options():
        with suppress(OptionError):
            scheme = replace(scheme, **{option.name: make_random_value(rng, option, depth)})
    return scheme


@pytest.mark.parametrize(("family", "member"), SCHEMES, ids=[member.__name__ for _, member in SCHEMES])
def test_scheme_round_trips_through_its_option_string(family, member):
    for scheme in [member(), *(make_random_scheme(random.Random(seed), member) for seed in range(30))]:
        parsed = family.from_text(scheme.format_text())
        assert type(parsed) is member
        assert parsed.format_text() == scheme.format_text()
        # As in WEKA, Tertius prints only one of two alternative options.
        assert parsed == scheme or "Tertius" in scheme.format_text()


def test_arguments_round_trip_through_nested_quoting():
    arguments = SPECIAL_TEXTS
    for _ in range(4):
        assert split_arguments(join_arguments(arguments)) == arguments
        arguments = ["-F", join_arguments(arguments)]


@pytest.mark.parametrize(
    ("text", "scheme"),
    [
        ("apriori", Apriori()),
        ("  associations.Apriori   -N 20\t-I ", Apriori(num_rules=20, output_itemsets=True)),
        ("Apriori -M 7% -C 85%", Apriori(lower_bound=0.07, min_metric=0.85)),
        ("Apriori -T lift", Apriori(metric=Metric.LIFT, min_metric=1.1)),
        ("Apriori -C 0.9 -T 2", Apriori(metric=Metric.LEVERAGE, min_metric=0.9)),
        ("FPGrowth -T 1", FPGrowth(metric=Metric.LIFT, min_metric=0.9)),
        ("Apriori -A -c first -S -1", Apriori(class_rules=True, class_index=1)),
        (
            "FilteredAssociator -F MultiFilter -W FPGrowth -- -N 3",
            FilteredAssociator(Filter.from_text("MultiFilter"), associator=FPGrowth(num_rules=3)),
        ),
    ],
)
def test_parse_accepts_alternative_notations(text, scheme):
    assert Associator.from_text(text) == scheme


def test_changed_options_are_relative_to_defaults_or_other_scheme():
    changed = Apriori(num_rules=3, verbose=True)
    assert [option.flag for option in changed.get_changed_options()] == ["N", "V"]
    assert [option.flag for option in changed.get_changed_options(Apriori(num_rules=3))] == ["V"]
    assert MultiFilter().get_changed_options() == []


@pytest.mark.parametrize(
    ("text", "message_suffix", "option"),
    [
        ("", f"{Associator.get_members()[-1].get_short_name()}.", None),
        ("Apriori -M 2/0", "must be a number, not '2/0'.", "lower_bound"),
        ("Apriori -t 1", "-Z -c -B.", None),
        ("Aprior", "Did you mean Apriori?", None),
        ("Apriori -Q", "-Z -c -B.", None),
        ('Apriori -B "ab', "The quote before ab is never closed.", None),
        ("Apriori -N", "numRules (-N) needs a value.", "num_rules"),
        ("Apriori -N 1 -N 2", "is given twice.", "num_rules"),
        ("Apriori -N 2.5", "must be a whole number, not '2.5'.", "num_rules"),
        ("Apriori -N 0", "must be at least 1, not 0.", "num_rules"),
        ("Apriori -N 2147483648", "must be at most 2147483647.", "num_rules"),
        pytest.param(f"Apriori -N -{'9' * 400}", "must be at least 1.", "num_rules", id="400 digits"),
        ("Apriori -M 0,5", "Write decimals with a point.", "lower_bound"),
        ("Apriori -M 20", "write 20/n. For 20 percent, write 20%.", "lower_bound"),
        ("Apriori -M 1.0000001", "must be at most 1, not 1.0000001.", "lower_bound"),
        ("Apriori -C nan", "must be a finite number, not nan.", "min_metric"),
        ("Apriori -C 90", "confidence is never above 1. For 90 percent, write 90%.", "min_metric"),
        ("Apriori -U 0", "must be above 0, not 0.", "upper_bound"),
        ("Apriori -T 4", "3 (conviction), not '4'.", "metric"),
        ("Apriori -A -T 1", "can only be ranked by confidence.", "metric"),
        ("Apriori -S -0.5", "or -1 for no test.", "significance"),
        ("Apriori -B abc", "must be exactly two characters.", "delimiters"),
    ],
)
def test_parse_error_names_problem_and_option(text, message_suffix, option):
    with pytest.raises(OptionError) as caught:
        Associator.from_text(text)
    assert str(caught.value).endswith(message_suffix)
    assert caught.value.option_name == option
