import pytest

from assoclab.core.formats import load
from assoclab.core.progress import LogMessage, Progress


@pytest.fixture
def log_messages():
    return []


@pytest.fixture
def read_arff(tmp_path, log_messages):
    """Return a function that loads text or bytes as a file, and appends its log to `log_messages`."""

    def on_event(event: object):
        if isinstance(event, LogMessage):
            log_messages.append(event.text)

    def read_arff(content, name="boats.arff", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load(path, progress=Progress(on_event), **options)

    return read_arff
