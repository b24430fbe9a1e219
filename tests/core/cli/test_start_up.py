"""A command imports only what it uses, since imports are most of the time of a small run."""

import subprocess
import sys

import pytest

from assoclab.core.associators.base import Associator
from assoclab.core.associators.registry import ASSOCIATORS
from assoclab.core.errors import OptionError
from assoclab.resources.samples import SAMPLES


def test_apriori_command_imports_no_other_associator_or_large_library():
    script = "import sys; from assoclab.gui.app.launcher import main; main(); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script, "apriori", SAMPLES[0].path], text=True)
    assert "Best rules found" in output
    modules = set(output.splitlines()[-1].split())
    associator_modules = {member.__module__ for member in Associator.get_members()}
    assert modules & associator_modules == {"assoclab.core.associators.apriori"}
    assert not modules & {"assoclab.core.filters", "assoclab.core.exports", "chardet", "numba", "PySide6"}


def test_registry_keys_are_the_short_names():
    assert list(ASSOCIATORS) == [member.get_short_name().lower() for member in Associator.get_members()]


def test_associator_name_in_another_package_is_rejected():
    with pytest.raises(OptionError, match="Did you mean Apriori"):
        Associator.find_member("weka.filters.Apriori")
