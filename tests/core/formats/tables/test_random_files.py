"""A random file in any layout, spelling and language is read correctly, or refused with both readings."""

import random

import pytest
from helpers.table_generator import WRITERS, write_table

from assoclab.core.formats.tables.import_options import AmbiguousReadingError

FILES_PER_WRITER = 40


@pytest.mark.parametrize("write_file", WRITERS)
def test_random_file_is_never_misread(load_content, get_baskets, write_file):
    for seed in range(FILES_PER_WRITER):
        rng = random.Random(seed)
        row_count = rng.choice([5, 6, 8, 12, 20, 30, 30, 60])
        generated = write_file(rng, row_count)
        file_name = rng.choice(["data.csv", "data.txt", "data.dat"])
        try:
            readings = [load_content(generated.text, file_name)]
        except AmbiguousReadingError as error:
            assert row_count < 30, seed
            assert write_file is not write_table, seed
            readings = [
                load_content(generated.text, file_name, **entry.keywords) for entry in error.alternatives
            ]
        if generated.baskets:
            basket_readings = [
                data for data in readings if {len(entry.labels) for entry in data.attributes} == {1}
            ]
            assert list(map(set, generated.baskets)) in map(get_baskets, basket_readings), seed
        else:
            assert [attribute.name for attribute in readings[0].attributes] == generated.table_names, seed
            assert len(readings[0]) == len(generated.table_rows), seed
