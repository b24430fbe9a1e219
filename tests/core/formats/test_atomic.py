import errno
import os
import sys

import pytest

from assoclab.core.errors import DataError
from assoclab.core.formats.atomic import atomic_write


@pytest.fixture
def existing_file(tmp_path):
    path = tmp_path / "data.arff"
    path.write_text("old")
    return path


def test_file_is_replaced_only_on_exit(existing_file):
    with atomic_write(existing_file) as temporary_path:
        temporary_path.write_text("new")
        assert existing_file.read_text() == "old"
    assert (existing_file.read_text(), list(existing_file.parent.iterdir())) == ("new", [existing_file])


@pytest.mark.parametrize(
    ("failure", "expected_error"),
    [(OSError(errno.ENOSPC, "No space left"), DataError), (KeyError("No space"), KeyError)],
)
def test_failure_preserves_file_and_removes_temporary_file(existing_file, failure, expected_error):
    with pytest.raises(expected_error, match="No space"), atomic_write(existing_file) as temporary_path:
        temporary_path.write_text("half")
        raise failure
    assert (existing_file.read_text(), list(existing_file.parent.iterdir())) == ("old", [existing_file])


@pytest.mark.parametrize(("name", "expected_text"), [("gone/a.arff", "does not exist"), ("", "folder")])
def test_invalid_path_raises_data_error(tmp_path, name, expected_text):
    with pytest.raises(DataError, match=expected_text), atomic_write(tmp_path / name):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX links and modes")
def test_symlinks_and_permissions_are_preserved(existing_file):
    link = existing_file.with_name("link.arff")
    link.symlink_to(existing_file)
    existing_file.chmod(0o600)
    with atomic_write(link) as temporary_path:
        temporary_path.write_text("new")
    assert (link.is_symlink(), existing_file.read_text(), existing_file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_read_only_file_is_not_replaced(existing_file):
    existing_file.chmod(0o444)
    if os.access(existing_file, os.W_OK):
        pytest.skip("An administrator may write anything.")
    with pytest.raises(DataError, match="read-only"), atomic_write(existing_file):
        pass
