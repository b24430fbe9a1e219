"""The PrintBackend that also draws a record's charts. Importing this module loads no Qt."""

from typing import override

from assoclab.core.progress import Progress
from assoclab.gui.printing.backend import PdfBackend, run_qt_steps
lazy from assoclab.core.analysis.simpson import StratifiedTable
lazy from assoclab.core.associators.base import Model
lazy from assoclab.core.explain.printout import PictureRow
lazy from assoclab.gui.associate.lab_record.charts import ChartSnapshot, capture_charts
lazy from assoclab.gui.jobs.main_thread import TaskSteps


class RecordBackend(PdfBackend):
    @override
    def render_charts(self, subject: Model | StratifiedTable, progress: Progress) -> list[PictureRow]:
        rows: list[list[ChartSnapshot]] = []
        run_qt_steps(_iter_capture_steps(subject, rows), progress)
        return [PictureRow([snapshot.encode_picture() for snapshot in row]) for row in rows]


def _iter_capture_steps(subject: Model | StratifiedTable, rows: list[list[ChartSnapshot]]) -> TaskSteps:
    """Run `capture_charts`. Its module defines widgets, so it is first imported in a step."""
    yield from capture_charts(subject, rows)
