"""For any text and any options, the reader returns a Dataset or raises DataError."""

import random
from contextlib import suppress

import pytest

from assoclab.core import DataError
from assoclab.core.formats.tables.import_options import COLUMN_TYPES, LAYOUTS, ImportOptions
from assoclab.core.formats.tables.preview import build_preview
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.core.progress import Progress

WORDS = "a b id Item Order 0 1 2 1.5 1e999 ² ٣ NA Total 1/2/2031 sep=;"
TOKENS = [*",,,,,\n\n\n\n;\t\"' ?#-\r\\", *WORDS.split()]


@pytest.mark.parametrize("seed", range(5))
def test_random_text_gives_consistent_data_or_data_error(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(150):
        path = tmp_path / rng.choice(["f.csv", "f.txt", "f.dat"])
        path.write_bytes("".join(rng.choices(TOKENS, k=rng.choice([2, 6, 15, 60]))).encode())
        option_values = {
            "layout": rng.choice(LAYOUTS),
            "header_row": rng.randint(0, 3),
            "types": {rng.choice(["a", "att1"]): rng.choice(COLUMN_TYPES)},
            "transaction": rng.choice([[], ["att1"], ["att1", "att2"]]),
            "item": rng.choice(["att1", "att2"]),
        }
        options = ImportOptions(
            **{name: value for name, value in option_values.items() if rng.random() < 0.25}
        )
        file = TableFile(path, Progress())
        preview = build_preview(file, options, Progress())
        assert preview.data is not None or preview.error
        with suppress(DataError):
            data = file.read(options, Progress(), skip_bad_rows=True)
            assert {len(column.to_list()) for column in data.columns} == {len(data)}
            assert len({attribute.name for attribute in data.attributes}) == len(data.columns)
