"""The directories of data sets, and downloads from a server on loopback."""

import json
import socket
import sys
import threading
from pathlib import Path

import pytest
from helpers.file_server import Response

from assoclab.core import DataError, cli, load
from assoclab.core.cancellation import get_pending_calls
from assoclab.core.datasets.catalog import find_missing_entries, load_catalog
from assoclab.core.datasets.directories import get_dataset_directories, list_dataset_files
from assoclab.core.datasets.downloads import download_datasets, download_url
from assoclab.core.datasets.transfer import fetch_content, format_size, normalize_url
from assoclab.core.errors import Cancelled
from assoclab.core.progress import Progress


def get_names(directory):
    return sorted(path.name for path in directory.iterdir())


def fetch_url(url, **limits):
    return fetch_content(url, Progress(), lambda *_: None, **limits)


def test_installed_catalog_matches_the_manual(monkeypatch):
    monkeypatch.delenv("ASSOCLAB_CATALOG")
    entries = load_catalog()
    assert all(entry.url.startswith("https://") and len(entry.sha256) == 64 for entry in entries)
    size = format_size(sum(entry.byte_count for entry in entries))
    manual = (Path(__file__).parents[2] / "docs" / "datasets.md").read_text("utf-8")
    assert f"{len(entries)} files, {size}" in manual


@pytest.mark.parametrize("change", [{"name": "../a.arff"}, {"name": ".."}, {"bytes": "1"}, {"url": None}])
def test_invalid_catalog_is_refused(server, tmp_path, change):
    (tmp_path / "catalog.json").write_text(json.dumps([server.add_dataset("a.arff") | change]))
    with pytest.raises(DataError, match="is not a catalog"):
        load_catalog()


@pytest.mark.parametrize("executable", ["assoclab.exe", "AssocLab.app/Contents/MacOS/assoclab"])
def test_first_directory_is_beside_the_checkout_or_the_bundle(monkeypatch, tmp_path, executable):
    monkeypatch.delenv("ASSOCLAB_DATASETS")
    assert get_dataset_directories()[0].with_name("main.py").is_file()
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / executable))
    assert get_dataset_directories()[0] == tmp_path / "datasets"


def test_listing_has_only_data_files_with_unique_names(tmp_path):
    ignored_names = "1/.x.arff", "1/~$a.xlsx", "1/a.pdf", "1/d.csv/e.csv", "2/t10.csv"
    for name in ("1/t10.csv", "1/Vote.ARFF", "2/t2.arff.gz", *ignored_names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    paths = list_dataset_files([tmp_path / "absent", tmp_path / "1", tmp_path / "2"])
    assert paths == [tmp_path / name for name in ("2/t2.arff.gz", "1/t10.csv", "1/Vote.ARFF")]


def test_command_downloads_only_when_asked_and_only_what_is_missing(server, datasets_directory, capsys):
    datasets_directory.mkdir()
    (datasets_directory / "b.arff").write_text("edited")
    assert cli.is_command(["datasets"])
    assert (cli.main(["datasets"]), server.requested_paths) == (0, [])
    assert "Missing: a.arff and c.arff." in capsys.readouterr().out
    assert cli.main(["datasets", "--download"]) == cli.main(["datasets", "--download"]) == 0
    assert server.requested_paths == ["a.arff", "c.arff"]
    assert (datasets_directory / "b.arff").read_text() == "edited"
    assert load(datasets_directory / "c.arff").relation == "c.arff"


def test_command_fills_a_named_directory(server, tmp_path):
    assert cli.main(["datasets", "--download", str(directory := tmp_path / "lab" / "datasets")]) == 0
    assert get_names(directory) == ["a.arff", "b.arff", "c.arff"]


@pytest.mark.parametrize(
    ("response", "expected_text"),
    [
        (Response(b"other"), "checksum"),
        (Response(b"x" * 500), "larger than"),
        (Response(status=404), "404"),
        (Response(b"@rel", headers={"Content-Length": "9"}), "before the end"),
    ],
)
def test_failed_file_is_discarded_and_does_not_stop_the_others(
    server, datasets_directory, response, expected_text
):
    server.responses["b.arff"] = response
    with pytest.raises(DataError, match=rf"{expected_text}.* Missing: b\.arff\."):
        download_datasets(load_catalog(), datasets_directory, Progress())
    assert get_names(datasets_directory) == ["a.arff", "c.arff"]


def test_unreachable_server_gives_the_directory_to_copy_into(server, datasets_directory, tmp_path, capsys):
    # A socket that is bound but does not listen refuses connections.
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        catalog_path = tmp_path / "catalog.json"
        port = closed_socket.getsockname()[1]
        catalog_path.write_text(catalog_path.read_text().replace(f":{server.server_port}/", f":{port}/"))
        assert cli.main(["datasets", "--download"]) == 1
    message = capsys.readouterr().err
    assert "Missing: a.arff, b.arff and c.arff. Copy the files" in message
    assert message.endswith(f"{datasets_directory}\n")


def test_cancellation_ends_a_stalled_download_and_keeps_finished_files(server, datasets_directory):
    server.responses["b.arff"] = Response(b"@rel", stalls=True)
    progress = Progress((events := []).append)
    threading.Thread(target=lambda: (server.has_stalled.wait(30), progress.cancel())).start()
    with pytest.raises(Cancelled):
        download_datasets(load_catalog(), datasets_directory, progress)
    server.is_closed.set()
    for call in get_pending_calls():
        call.join()
    assert get_names(datasets_directory) == ["a.arff"]
    assert [entry.name for entry in find_missing_entries()] == ["b.arff", "c.arff"]
    fractions = [event.fraction for event in events]
    assert fractions == sorted(fractions) and 1 / 3 <= fractions[-1] < 2 / 3


def test_silent_server_times_out(server):
    server.responses["slow"] = Response(stalls=True)
    with pytest.raises(DataError, match=r"did not answer within 0\.05 seconds"):
        fetch_url(server.get_url("slow"), timeout=0.05)


@pytest.mark.parametrize(
    "response", [Response(b"x" * 11), Response(headers={"Content-Length": "11"}, stalls=True)]
)
def test_size_limit_applies_to_received_and_announced_bytes(server, response):
    server.responses |= {"large": response, "exact": Response(b"x" * 10)}
    assert fetch_url(server.get_url("exact"), max_bytes=10) == b"x" * 10
    with pytest.raises(DataError, match="limit of 10 bytes"):
        fetch_url(server.get_url("large"), max_bytes=10)


@pytest.mark.parametrize(
    "text",
    ["", "vote.arff", "file:///a.arff", "ftp://127.0.0.1/a", "http://", "http://[", "http://127.0.0.1:x"],
)
def test_invalid_url_is_refused(text):
    with pytest.raises(DataError, match="The address"):
        normalize_url(text)


def test_redirects_are_followed_only_to_http(server):
    ftp_url = server.get_url("a.arff").replace("http", "ftp")
    for name, location in ("moved", "/a.arff"), ("loop", "/loop"), ("ftp", ftp_url):
        server.responses[name] = Response(status=302, headers={"Location": location})
    assert fetch_url(server.get_url("moved")) == server.responses["a.arff"].body
    for name, expected_text in ("loop", "cannot be followed"), ("ftp", "not http or https"):
        with pytest.raises(DataError, match=expected_text):
            fetch_url(server.get_url(name))


@pytest.mark.parametrize(
    ("path", "expected_name"),
    [
        ("é b.csv?raw=1", "é b.csv"),
        ("", "download"),
        ("a/..%2F..%2Fx.csv", "_.._x.csv"),
        ("nul.csv", "_nul.csv"),
    ],
)
def test_file_is_named_after_the_url(server, datasets_directory, path, expected_name):
    server.responses[path.replace("%2F", "/")] = Response(b"a,b\n")
    url = f" {server.get_url(path)}#top "
    assert download_url(url, Progress()) == datasets_directory / "downloads" / expected_name


def test_download_never_replaces_an_edited_copy(server):
    path = download_url(url := server.get_url("a.arff"), Progress())
    assert download_url(url, Progress()) == path
    path.write_text("edited")
    assert download_url(url, Progress()).read_bytes() == server.responses["a.arff"].body
    assert path.read_text() == "edited"
