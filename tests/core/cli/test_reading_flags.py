"""The flags that stand for the keywords of `load`."""

import re
import shlex

import pytest

from assoclab.core.cli.arguments import CommandParser, load_data
from assoclab.core.errors import DataError

LONG_CSV = "Invoice,Item,Quantity\n1,tea,1\n,jam,2\n2,tea,-1\n,jam,1\n3,tea,1\n,rye,1\n"


@pytest.fixture
def load_with_flags(tmp_path):
    def load_with_flags(text, flags=""):
        (path := tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return load_data(CommandParser("info", "").parse_args([str(path), *shlex.split(flags)]))

    return load_with_flags


@pytest.mark.parametrize(
    ("text", "flags", "name", "expected_values"),
    [
        ("a,n\nx,1\ny,-99\nz,none\n", "--layout table --missing -99 --missing none", "n", [1, None, None]),
        ("tea,jam\nbai,ez\nez,bai\n", "--present bai", "tea", ["bai", None]),
        ("tea+jam\njam\n", "--item-separator +", "tea", ["t", None]),
        ("AB\nBC\n", '--item-separator ""', "A", ["t", None]),
        (LONG_CSV, "--layout long --fill-down", "tea", ["t", None, "t"]),
        (LONG_CSV, "--layout long --fill-down --keep-returns", "tea", ["t", "t", "t"]),
    ],
)
def test_flag_changes_the_reading(load_with_flags, text, flags, name, expected_values):
    assert load_with_flags(text, flags).values(name) == expected_values


def test_ambiguous_file_is_refused_with_flags_that_open_it(load_with_flags):
    text = "tea,jam\njam,tea\nmilk,rye\n"
    with pytest.raises(DataError, match="can be read as") as error:
        load_with_flags(text)
    first, second = (load_with_flags(text, flags) for flags in re.findall(r"\((--.*?)\)", str(error.value)))
    assert {len(first.attributes), len(second.attributes)} == {2, 4}
