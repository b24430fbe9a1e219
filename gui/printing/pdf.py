"""Writes a Printout as a PDF, in short steps so that the event loop runs between them."""

from typing import BinaryIO

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from assoclab.core.explain.printout import Printout
from assoclab.core.progress import StatusUpdate
from assoclab.gui.jobs.main_thread import TaskSteps
from assoclab.gui.printing.pages import DOTS_PER_INCH, iter_pages


def write_pdf(printout: Printout, output: BinaryIO) -> TaskSteps:
    """Write `printout` to `output`, yielding after each block and page. Main thread only."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(printout.title)
    writer.setCreator("AssocLab")
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for page in iter_pages(printout):
            if page:
                if page.number > 1:
                    writer.newPage()
                page.paint(painter)
            yield StatusUpdate(f"Setting page {page.number:,}") if page else None
    output.write(buffer.data().data())
