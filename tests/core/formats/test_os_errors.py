"""Windows' errors, simulated by raising them from the standard library."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from assoclab.core import DataError
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.formats.os_errors import format_os_error
from assoclab.core.formats.streams import open_input

FAILING_STDOUT_SCRIPT = """
import errno, io, sys
from assoclab.core.cli.dispatch import run_command
class FailingStream(io.StringIO):
    def fileno(self):
        return 1
    def write(self, text):
        sys.platform, sys.stdout.write = "win32", len
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = FailingStream()
sys.exit(run_command(["--version"], None))
"""


def deny_access(*arguments):
    raise PermissionError(errno.EACCES, "Access is denied")


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "sales.csv").write_text("old")
    return path


def test_opening_a_locked_file_on_windows_names_the_likely_cause(path):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(sys, "platform", "win32")
        monkeypatch.setattr(Path, "open", deny_access)
        with pytest.raises(DataError, match=r"open sales\.csv: .*may have the file open"), open_input(path):
            pass


def test_replacing_a_locked_file_on_windows_names_the_likely_cause_and_keeps_it(path):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(sys, "platform", "win32")
        monkeypatch.setattr(Path, "replace", deny_access)
        with pytest.raises(DataError, match=r"save sales\.csv: .*Close it there"), atomic_write(path):
            pass
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks a file that is open")
def test_replacing_a_file_that_is_really_open(path):
    with path.open(), pytest.raises(DataError, match="the file open"), atomic_write(path):
        pass


@pytest.mark.parametrize(("platform", "name"), [("linux", "sales.csv"), ("win32", "absent.csv")])
def test_other_denials_keep_their_text(path, monkeypatch, platform, name):
    monkeypatch.setattr(sys, "platform", platform)
    assert format_os_error(PermissionError(errno.EACCES, "Denied"), path.with_name(name)) == "Denied"


def test_sharing_violation_is_stated_as_certain(path):
    error = PermissionError(errno.EACCES, "Denied")
    error.winerror = 32
    assert format_os_error(error, path).startswith("another program has the file open")


def test_invalid_argument_on_windows_is_silent_only_for_a_pipe(path):
    command = [sys.executable, "-c", FAILING_STDOUT_SCRIPT]
    process = subprocess.run(command, capture_output=True, timeout=60)
    assert (process.returncode, process.stderr) == (0, b"")
    with path.open("w") as file:
        process = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, timeout=60)
    assert (process.returncode, process.stderr) == (1, "assoclab: Cannot write: Invalid argument.\n")
