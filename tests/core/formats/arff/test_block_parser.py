"""Compares the vectorised parser with the row parser and with Python's, also on large or corrupt files."""

import random
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest
from helpers.arff_generator import HEADER, corrupt_text, generate_arff, get_content, make_arff

from assoclab.core.errors import Cancelled, DataError
from assoclab.core.formats import load
from assoclab.core.formats.arff import reader
from assoclab.core.progress import Progress
from assoclab.resources.samples import SAMPLES

# A block that has a backslash at the end of a line goes entirely to the row parser.
FORCE_ROW_PARSER = "\n% \\\n"


def get_outcome(read_arff, log_messages, text):
    log_messages.clear()
    try:
        return get_content(read_arff(text, skip_bad_rows=True)), list(log_messages)
    except DataError as error:
        return str(error), error.line, error.text


def test_vectorised_parser_matches_row_parser(read_arff, log_messages):
    rng, loaded_count = random.Random(1), 0
    for _ in range(450):
        text = generate_arff(rng)
        text = corrupt_text(rng, text, text.index("@data") + 6) + " \n"
        result = get_outcome(read_arff, log_messages, text)
        assert result == get_outcome(read_arff, log_messages, text + FORCE_ROW_PARSER), text
        loaded_count += len(result) == 2
    assert loaded_count > 380


def test_result_is_independent_of_block_size(read_arff, log_messages, monkeypatch):
    rng = random.Random(2)
    texts = [corrupt_text(rng, generate_arff(rng, 20)) for _ in range(60)]
    texts = [text.encode("ascii", "replace") for text in texts] + [
        make_arff("s string", "'a\\\r\nb'\r\n" * 30 + "x,y")
    ]
    expected = [get_outcome(read_arff, log_messages, text) for text in texts]
    monkeypatch.setattr(reader, "BLOCK_BYTES", 37)
    assert [get_outcome(read_arff, log_messages, text) for text in texts] == expected


def test_corrupt_files_raise_only_data_errors(read_arff):
    rng, rejected_count = random.Random(3), 0
    for _ in range(1000):
        raw = bytearray(corrupt_text(rng, corrupt_text(rng, generate_arff(rng, 2))).encode())
        if rng.random() < 0.1:
            raw[rng.randrange(len(raw))] = rng.randrange(256)
        try:
            data = read_arff(bytes(raw[: rng.choice([None, None, rng.randrange(len(raw))])]))
        except DataError as error:
            assert "\n" not in str(error)
            rejected_count += 1
        else:
            assert all(len(column.to_list()) == len(data) for column in data.columns)
    assert 0 < rejected_count < 1000


@pytest.mark.parametrize("fragment", ["'", "\\", " ", "a ", "{", "(", "1", "' ", " date", ",", "'\\\n"])
def test_long_repetition_does_not_hang(read_arff, fragment):
    run = fragment * 30_000
    for text in (
        make_arff(f"a b{run}x"),
        make_arff(f"a {{b{run}"),
        make_arff(f"a b{run}x{{"),
        f"{HEADER}oak,{run}x",
    ):
        try:
            assert read_arff(text).relation == "boats"
        except DataError as error:
            assert len(str(error)) < 600 and len(error.text) < 2100


def test_numbers_are_read_exactly(read_arff):
    rng = random.Random(4)
    tokens = [
        f"{rng.gauss(0, 10 ** rng.randint(0, 14)):.{rng.randint(0, 16)}{rng.choice('ffe')}}"
        for _ in range(20_000)
    ]
    assert repr(read_arff(make_arff("n real", "\n".join(tokens))).values("n")) == repr(
        list(map(float, tokens))
    )


def test_timestamps_are_read_exactly(read_arff):
    rng = random.Random(5)
    times = [rng.randrange(-(10**13), 10**14) for _ in range(2000)]
    tokens = [
        f"'{(datetime(1970, 1, 1) + timedelta(milliseconds=time)).isoformat(' ', 'milliseconds')}'"
        for time in times
    ]
    invalid_dates = [
        "2031-13-01 00:00",
        "2031-00-01 00:00",
        "2031-04-31 00:00",
        "2031-01-01 24:00",
        "2031-01-01 00:60",
    ]
    rows = "\n".join(tokens + [f"'{text}:00.000'" for text in invalid_dates])
    data = read_arff(make_arff("t date 'yyyy-MM-dd HH:mm:ss.SSS'", rows), skip_bad_rows=True)
    assert data.columns[0].to_array().tolist() == times


def test_token_cache_distinguishes_many_tokens(read_arff):
    tokens = [f"customer{number % 70_000:0{number % 3 * 8}}" for number in range(100_000)]
    assert read_arff(make_arff("s string", "\n".join(tokens))).values("s") == tokens


def test_sparse_rows_and_baskets_are_stored_sparsely(read_arff):
    sparse = read_arff(HEADER + "{}\n" * 50 + "{0 pine,1 3}\n")
    assert [(column.rows.tolist(), column.fill) for column in sparse.columns] == [([50], 0), ([50], 0)]
    baskets = read_arff(make_arff("rare {t}\n@attribute usual {t}", "?,t\n" * 50 + "t,t\n"))
    assert baskets.columns[0].rows.tolist() == [50] and baskets.columns[1].rows is None


def test_mixed_row_storage_types_keep_file_order(read_arff):
    data = read_arff(HEADER + "?,?\n" * 70_000 + "pine,1\n" * 40_000 + "{1 2}\n" * 40_000)
    assert data.values("hull") == [None] * 70_000 + ["pine"] * 40_000 + ["oak"] * 40_000
    assert data.values("length") == [None] * 70_000 + [1] * 40_000 + [2] * 40_000


def test_loading_reports_progress_and_can_be_cancelled(tmp_path):
    path, fractions = tmp_path / "long.arff", []
    path.write_text(HEADER + "pine,123.5\n" * 700_000)

    def cancel_after_half(status):
        fractions.append(status.fraction)
        if status.fraction > 0.5:
            progress.cancel()

    progress = Progress(cancel_after_half)
    with pytest.raises(Cancelled):
        load(path, progress=progress)
    assert len(fractions) > 2 and np.all(np.diff(fractions) > 0) and fractions[-1] < 1


def test_loading_does_not_import_large_libraries():
    script = "import sys, assoclab.core as c; c.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, SAMPLES[0].path], text=True).split()
    assert "assoclab.core.formats.arff" in modules
    assert not {"numba", "chardet", "PySide6"} & set(modules)
