"""The rows dialog shows the transaction ids of baskets."""

import numpy as np
from PySide6.QtWidgets import QWidget

from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.formats.tables.table_file import TableFile
from assoclab.core.progress import Progress
from assoclab.gui.widgets.tables.rows_dialog import show_rows


def test_transaction_id_follows_the_row_number(qtbot):
    file = TableFile.from_text("T100: tea, jam\nT200: jam\nT300: egg, tea\n")
    qtbot.addWidget(parent := QWidget())
    dialog = show_rows(parent, file.read(ImportOptions(), Progress()), np.array([2]), "Rows")
    model = dialog.table.model()
    assert [model.index(0, column).data() for column in (0, 1)] == ["3", "T300"]
