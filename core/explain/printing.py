"""Writes a Printout to a file. Importing this module is cheap, since every command does it."""

from pathlib import Path

from assoclab.core.errors import DataError
from assoclab.core.progress import Progress
lazy from assoclab.core.analysis.simpson import StratifiedTable
lazy from assoclab.core.associators.base import Model
lazy from assoclab.core.explain.print_renderer import render_web_page
lazy from assoclab.core.explain.printout import PictureRow, Printout
lazy from assoclab.core.formats.atomic import atomic_write


class PrintBackend:
    """The steps of printing that need a graphics library. This base class has none; the GUI subclasses it."""

    def render_pdf(self, printout: Printout, progress: Progress) -> bytes:
        """Return `printout` as the content of a PDF file."""
        raise DataError("A PDF needs Qt. Use the assoclab command, or give a name that ends in .html.")

    def render_charts(self, subject: Model | StratifiedTable, progress: Progress) -> list[PictureRow]:
        """Return the charts of `subject`: the cycles and rules of a model, or the groups of a table."""
        return []


def check_printout_path(path: Path) -> None:
    """Raise DataError unless the suffix of `path` is one that `write_printout` supports."""
    if path.suffix.lower() not in (".pdf", ".html", ".htm"):
        raise DataError(f"Cannot save {path.name}: the name must end in .pdf or .html.")


def write_printout(printout: Printout, path: Path, progress: Progress, backend: PrintBackend) -> None:
    """Replace `path` atomically with `printout`, as a PDF or a web page according to its suffix."""
    check_printout_path(path)
    if path.suffix.lower() == ".pdf":
        content = backend.render_pdf(printout, progress)
    else:
        content = render_web_page(printout).encode(errors="replace")
    progress.raise_if_cancelled()
    with atomic_write(path) as temporary_path:
        temporary_path.write_bytes(content)
