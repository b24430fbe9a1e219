import subprocess
import sys

import pytest

from assoclab.core import DataError, load
from assoclab.core.formats.streams import reject_unsupported_format


@pytest.mark.parametrize(
    ("text", "expected_name"),
    [
        ("+1 1:0.5 3:-1e-3\n-1 2:1 4:1\n", "LibSVM"),
        ("# ranks\n3 qid:1 1:1 2:1 # a\n2 qid:1 1:0\n", "LibSVM"),
        ("1,4 7:1\n0\n2 9:1\n", "LibSVM"),
        ("| Golf\nPlay, Don't Play.\n\noutlook: sunny, rain.\nhumidity: continuous.\n", "C4.5"),
        ("unacc, acc\n\nbuying: high, low.\ndoors: 2, 3, 5more.\n", "C4.5"),
    ],
)
def test_unsupported_format_is_refused_by_name(tmp_path, text, expected_name):
    (path := tmp_path / "data.txt").write_text(text)
    with pytest.raises(DataError, match=expected_name):
        load(path)


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3\n4 5\n",
        "1 08:30\n2 09:15\n",
        "TID, Items\nT1: milk, tea.\nT2: tea.\n",
        "Ann: milk, tea.\nBo: tea.\n",
        "id,note\n1,Warning: hot.\n2,Note: cold.\n",
    ],
)
def test_similar_baskets_and_tables_are_not_refused(text):
    assert reject_unsupported_format(text) is None


@pytest.mark.skipif(sys.platform != "linux", reason="unnamed temporary files")
def test_killed_process_leaves_no_temporary_file(tmp_path):
    script = """
import os, pathlib, signal, sys
from assoclab.core.formats.streams import open_output
with open_output(pathlib.Path(sys.argv[1])) as write_bytes:
    write_bytes(bytes(100_000))
    os.kill(os.getpid(), signal.SIGKILL)
"""
    process = subprocess.run([sys.executable, "-c", script, tmp_path / "out.csv"], check=False)
    assert (process.returncode, list(tmp_path.iterdir())) == (-9, [])


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX resource limits")
@pytest.mark.parametrize("name", ["out.csv.gz", "out.arff.gz"])
def test_failed_compressed_write_prints_one_line(tmp_path, name):
    (path := tmp_path / "in.csv").write_text(
        "a,b\n" + "".join(f"{row / 7},{row / 3}\n" for row in range(9000))
    )
    script = """
import resource, sys
from assoclab.core.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
sys.exit(main(sys.argv[1:]))
"""
    command = [sys.executable, "-B", "-c", script, "convert", path, tmp_path / name]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert process.stderr.splitlines()[-1] == f"assoclab: Cannot save {name}: File too large."
    assert "Traceback" not in process.stderr
    assert list(tmp_path.iterdir()) == [path]
