import json
import os
import sys
from pathlib import Path

import pytest
from helpers.file_server import FileServer

# The GUI tests need no display. Set QT_QPA_PLATFORM to watch them on a screen.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # The offscreen platform does not find the system's fonts on Windows.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))


@pytest.fixture(scope="session", autouse=True)
def isolate_datasets(tmp_path_factory):
    """Hide the user's data sets, and empty the catalog, so that no random click can reach a public host."""
    directory = tmp_path_factory.mktemp("catalog")
    (catalog_path := directory / "catalog.json").write_text("[]")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("ASSOCLAB_DATASETS", str(directory / "datasets"))
        monkeypatch.setenv("ASSOCLAB_CATALOG", str(catalog_path))
        yield


@pytest.fixture
def datasets_directory(tmp_path, monkeypatch):
    """The directory of data sets for one test. It does not exist yet."""
    monkeypatch.setenv("ASSOCLAB_DATASETS", str(directory := tmp_path / "datasets"))
    return directory


@pytest.fixture
def server(tmp_path, monkeypatch, datasets_directory):
    """An HTTP server on loopback. The catalog lists its files a.arff, b.arff and c.arff."""
    monkeypatch.setenv("no_proxy", "*")
    with FileServer() as server:
        entries = [server.add_dataset(name) for name in ("a.arff", "b.arff", "c.arff")]
        (catalog_path := tmp_path / "catalog.json").write_text(json.dumps(entries))
        monkeypatch.setenv("ASSOCLAB_CATALOG", str(catalog_path))
        yield server
