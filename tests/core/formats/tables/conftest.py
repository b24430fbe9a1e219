import pytest

from assoclab.core import load
from assoclab.core.progress import LogMessage, Progress


@pytest.fixture
def notes():
    """The messages that `load_content` has logged."""
    return []


@pytest.fixture
def load_content(tmp_path, notes):
    """A function that writes text or bytes to a file and loads it."""

    def collect_note(event):
        if isinstance(event, LogMessage):
            notes.append(event.text)

    def load_content(content, file_name="data.csv", **options):
        path = tmp_path / file_name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, progress=Progress(collect_note), **options)

    return load_content


@pytest.fixture
def get_columns():
    """A function that returns a Dataset's values by attribute name."""
    return lambda data: {attribute.name: data.values(attribute.name) for attribute in data.attributes}


@pytest.fixture
def get_baskets(get_columns):
    """A function that returns the set of items in each row of a Dataset of item columns."""

    def get_baskets(data):
        assert all(len(attribute.labels) == 1 for attribute in data.attributes), data.attributes
        columns = get_columns(data)
        return [{name for name in columns if columns[name][row]} for row in range(len(data))]

    return get_baskets
