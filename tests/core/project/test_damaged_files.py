import json
import random
import sys
import zipfile

import numpy as np
import pytest
from helpers.sample_projects import build_complete_project, read_entries, rewrite_part, write_entries

from assoclab.core import load, load_project
from assoclab.core.errors import DataError
from assoclab.core.progress import Progress
from assoclab.core.project.storage import write_project


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    write_project(build_complete_project(), path := tmp_path_factory.mktemp("intact") / "a", Progress())
    return path.read_bytes()


@pytest.fixture
def path(content, tmp_path):
    (path := tmp_path / "lab.assoclab").write_bytes(content)
    return path


def find_entry(entries, type_name):
    return next(entry for entry in entries if isinstance(entry, dict) and entry["$type"] == type_name)


@pytest.mark.parametrize("read", [load, load_project])
def test_truncated_project_is_refused(path, content, read):
    for length in (0, 1, 4, 40, *range(100, len(content), len(content) // 20), len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(DataError, match=r"Cannot open lab.assoclab: .*damaged"):
            read(path)


def test_changed_byte_is_refused_or_harmless(path, content):
    expected, rng, refusal_count = load(path).values("temperature"), random.Random(1), 0
    # The headers are at both ends of the file.
    for offset in (*range(120), *rng.sample(range(len(content)), 60), *range(-200, 0)):
        damaged = bytearray(content)
        damaged[offset] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            assert load(path).values("temperature") == expected
        except DataError:
            refusal_count += 1
    assert refusal_count > 150


def test_other_files_are_refused(path):
    with pytest.raises(DataError, match="no such file"):
        load_project(path.with_name("absent.assoclab"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    with pytest.raises(DataError, match="a zip file, but not an AssocLab project"):
        load_project(path)
    path.write_text("@relation a")
    with pytest.raises(DataError, match="not an AssocLab project"):
        load_project(path)


def test_newer_format_is_refused(path):
    rewrite_part(path, "assoclab.json", lambda text: json.dumps(json.loads(text) | {"version": 2}))
    with pytest.raises(DataError, match="newer version of AssocLab, in format 2"):
        load_project(path)


@pytest.mark.parametrize("part_name", ["objects.jsonl", "arrays.bin"])
def test_small_zip_that_unpacks_past_the_limit_is_refused(path, part_name):
    rewrite_part(path, part_name, lambda _: bytes(40_000_000))
    with pytest.raises(DataError, match=r"would unpack to 40 MB, and the limit .* is 3\d MB"):
        load_project(path)


def test_compression_with_no_bound_is_refused(path):
    rewrite_part(path, "arrays.bin", bytes, zipfile.ZIP_BZIP2)
    with pytest.raises(DataError, match="unsupported compression"):
        load_project(path)


@pytest.mark.parametrize("type_name", ["antigravity.Model", "Dataset", "Path"])
def test_file_selects_only_subclasses_of_the_declared_type(path, type_name):
    entries = read_entries(path)
    find_entry(entries, "CycleModel")["$type"] = type_name
    write_entries(path, entries)
    with pytest.raises(DataError, match=f"needs '{type_name}', which this version"):
        load_project(path)
    assert "antigravity" not in sys.modules


def test_absent_field_takes_its_default(path):
    entries = read_entries(path)
    del find_entry(entries, "RecordSettings")["title"]
    write_entries(path, entries)
    assert load_project(path).record_settings.title == ""


@pytest.mark.parametrize(
    ("type_name", "field_name", "value", "problem"),
    [
        ("Column", "stored_values", 3, "not a label"),
        ("Column", "stored_values", -2, "not a label"),
        ("ColumnGroup", "rows", 10**6, "invalid rows"),
        ("ColumnGroup", "starts", 1, "wrong length"),
        ("ColumnGroup", "stored_values", -1, "stores its fill value"),
        ("Items", "attributes", 99, "item that its data lacks"),
        ("Items", "labels", -1, "item that its data lacks"),
        ("Items", "counts", 1, "impossible count"),
        ("ItemLists", "starts", 1, "differ in length"),
        ("ItemLists", "flat", 1000, "item that its data lacks"),
        ("Rules", "support_counts", 15, "impossible count"),
        ("Literals", "labels", 7, "item that its data lacks"),
    ],
)
def test_array_with_an_invalid_value_is_refused(path, type_name, field_name, value, problem):
    descriptor = find_entry(read_entries(path), type_name)[field_name]

    def set_first_value(content):
        np.frombuffer(buffer := bytearray(content), descriptor["dtype"], 1, descriptor["offset"])[0] = value
        return buffer

    rewrite_part(path, "arrays.bin", set_first_value)
    with pytest.raises(DataError, match=f"damaged .*{problem}"):
        load_project(path)


@pytest.mark.parametrize(
    ("type_name", "changes"),
    [
        ("Dataset", {"size": 15}),
        ("Dataset", {"relation": 5}),
        ("Column", {"attribute": {"object": 1}}),
        ("Column", {"texts": ["a"]}),
        ("Column", {"stored_values": {"dtype": "object", "shape": [14], "offset": 0}}),
        ("Column", {"stored_values": {"dtype": "int8", "shape": [14], "offset": 10**9}}),
        ("Column", {"stored_values": {"dtype": "int8", "shape": [7, 2], "offset": 0}}),
        ("Column", {"rows": {"dtype": "int32", "shape": [14], "offset": 0}}),
        ("RuleQuery", {"premise": [99]}),
        ("RuleQuery", {"class_items": [0]}),
        ("CycleModel", {"class_index": 99}),
        ("Condition", {"attribute": 99}),
        ("SequenceModel", {"id_index": 99}),
    ],
)
def test_inconsistent_object_is_refused(path, type_name, changes):
    entries = read_entries(path)
    find_entry(entries, type_name).update(changes)
    write_entries(path, entries)
    with pytest.raises(DataError, match="the project is damaged"):
        load_project(path)


def test_random_field_values_raise_only_data_errors(path):
    rng, entries, refusal_count = random.Random(2), read_entries(path), 0
    records = [entry for entry in entries if isinstance(entry, dict)]
    values = [None, -1, 10**30, "", [], [[]], {}, {"object": 0}, {"parts": [0]}, {"float": "nan"}, 0.5]
    for _ in range(40):
        name = rng.choice(list(record := rng.choice(records)))
        previous_value, record[name] = record[name], rng.choice(values)
        write_entries(path, entries)
        record[name] = previous_value
        try:
            load_project(path)
        except DataError:
            refusal_count += 1
    assert refusal_count > 25
