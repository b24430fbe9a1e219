import html
import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, zip_longest

import pytest
from helpers.oracle import find_frequent_itemsets

from assoclab.core import cli
from assoclab.core.errors import OptionError
from assoclab.core.explain.print_renderer import render_print_block
from assoclab.core.mining.items import Items
from assoclab.core.practice.generator import WorksheetSettings, generate_datasets
from assoclab.core.practice.transactions import build_transactions_table
from assoclab.core.practice.worksheets import build_worksheets
from assoclab.core.progress import Progress


def list_tables(settings):
    datasets = generate_datasets(settings, Progress())
    return [
        tuple(row[1] for row in build_transactions_table(Items.from_dataset(data)).rows) for data in datasets
    ]


def extract_part_text(blocks):
    text = html.unescape(re.sub(r"<[^>]+>", " ", "".join(map(render_print_block, blocks))))
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\N{WORD JOINER}", "")


@pytest.mark.parametrize(
    "settings",
    [
        WorksheetSettings(12),
        WorksheetSettings(6, seed=2, transaction_count=5, item_count=4, min_support="2"),
        WorksheetSettings(
            4, seed=3, transaction_count=20, item_count=8, min_support="1/5", min_confidence="0.8"
        ),
    ],
)
def test_exercises_differ_and_have_like_difficulty(settings):
    assert len({tuple(sorted(table)) for table in list_tables(settings)}) == settings.exercise_count
    models = [settings.associator.run(data, Progress()) for data in generate_datasets(settings, Progress())]
    profiles = [(len(model.rules), *model.cycles[-1].itemset_counts) for model in models]
    assert profiles[0][0] > 0 and len(profiles[0]) > 3
    for values in zip_longest(*profiles, fillvalue=0):
        assert max(values) - min(values) <= 2 * (max(values) // 10)


def test_seed_determines_the_exercises():
    settings = WorksheetSettings(3)
    assert list_tables(settings) == list_tables(replace(settings, exercise_count=5))[:3]
    assert list_tables(settings) != list_tables(replace(settings, seed=2))


@pytest.mark.parametrize("seed", range(3))
def test_keys_match_brute_force(seed):
    settings = WorksheetSettings(2, seed)
    parts = build_worksheets(settings, Progress()).parts
    for data, exercise, key in zip(
        generate_datasets(settings, Progress()), parts[:2], parts[2:], strict=True
    ):
        items, key_text = Items.from_dataset(data), extract_part_text(key)
        counts = find_frequent_itemsets(items, 3)
        expected_rules = set()
        for itemset in filter(None, counts):
            assert f"{items.format_itemset(itemset, '')} {counts[itemset]}" in key_text
            for premise in (
                subset for size in range(1, len(itemset)) for subset in combinations(itemset, size)
            ):
                sides = (items.format_itemset(side, "") for side in (premise, set(itemset) - set(premise)))
                mark = " ✓" * (Fraction(counts[itemset], counts[premise]) >= Fraction(7, 10))
                expected_rules.add(f"{' ⇒ '.join(sides)}: {counts[itemset]}/{counts[premise]}{mark}")
        assert set(re.findall(r"(?<![A-H])[A-H]+ ⇒ [A-H]+: \d+/\d+(?: ✓)?", key_text)) == expected_rules
        assert "⇒" not in extract_part_text(exercise)


def test_too_few_possible_exercises_are_refused():
    settings = WorksheetSettings(200, transaction_count=4, item_count=4, min_support="3")
    with pytest.raises(OptionError, match=r"only \d+ different exercises"):
        generate_datasets(settings, Progress())


@pytest.mark.parametrize(
    ("flags", "exercise_count", "key_count"), [([], 3, 3), (["--no-keys"], 3, 0), (["--keys-only"], 0, 3)]
)
def test_command_writes_a_web_page(tmp_path, flags, exercise_count, key_count):
    path = tmp_path / "sheets.html"
    assert cli.main(["worksheets", str(path), "--count", "3", "--min-support", "2", *flags]) == 0
    page = path.read_text("utf-8")
    assert (page.count("<h1>Exercise"), page.count("<h1>Key")) == (exercise_count, key_count)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.html", "--count", "0"], "from 1 to 200"),
        (["a.html", "--items", "30"], "from 4 to 8"),
        (["a.html", "--min-support", "50"], "Lower it"),
        (["a.html", "--min-confidence", "high"], "such as"),
        (["a.html", "--no-keys", "--keys-only"], "not allowed"),
        (["a.docx"], "must end in .pdf or .html"),
    ],
)
def test_command_refuses_bad_arguments(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert cli.main(["worksheets", *arguments])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
