"""The warning that precedes the saving of a large file."""

import pytest

from assoclab.core import load, save
from assoclab.core.progress import LogMessage, Progress


@pytest.fixture(scope="module")
def baskets():
    return load([[f"item {index % 2000}"] for index in range(30_000)])


def test_size_of_a_large_file_is_logged_before_it_is_written(baskets, tmp_path):
    def interrupt_on_warning(event):
        if isinstance(event, LogMessage):
            raise KeyboardInterrupt(event.text)

    with pytest.raises(KeyboardInterrupt, match=r"shop.arff will be about 120 MB\. As baskets \(.dat\)"):
        save(baskets, tmp_path / "shop.arff", progress=Progress(interrupt_on_warning))
    assert not list(tmp_path.iterdir())


def test_size_of_a_small_file_is_not_logged(baskets, tmp_path, caplog):
    save(baskets, tmp_path / "shop.csv", layout="basket")
    assert "will be about" not in caplog.text
