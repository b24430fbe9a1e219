"""Input data for the GUI tests."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from assoclab.core import associate, load
from assoclab.core.api import Result
from assoclab.resources.samples import SAMPLES

SAMPLE_PATHS = {sample.path.stem: sample.path for sample in SAMPLES}
CONTACT_LENSES = SAMPLE_PATHS["contact-lenses"]
VIEW_SIZE = (1100, 560)
"""The width and height of a result view that is tested outside the main window."""


def mine_contact_lenses(scheme: str = "Apriori") -> Result:
    return associate(load(CONTACT_LENSES), scheme)


def write_text_file(path: Path, text: str) -> Path:
    """Write `text` to `path` as UTF-8, and return `path`."""
    path.write_text(text, encoding="utf-8")
    return path


def write_arff(
    directory: Path,
    attribute_types: Mapping[str, str],
    rows: Iterable[Iterable[object]],
    relation: str = "generated",
) -> Path:
    """Write `<relation>.arff` in `directory` and return its path. `attribute_types` is keyed by name."""
    header = "".join(f"@attribute '{name}' {arff_type}\n" for name, arff_type in attribute_types.items())
    body = "".join(",".join(map(str, row)) + "\n" for row in rows)
    return write_text_file(directory / f"{relation}.arff", f"@relation {relation}\n{header}@data\n{body}")
