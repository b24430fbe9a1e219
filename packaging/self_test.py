"""Runs the contact-lenses lab in the real window, and then exercises each library that is imported lazily."""

import io
import sys
import tempfile
import traceback
from importlib.resources import files
from pathlib import Path

from gui_driver import launch_application

from assoclab.core import associate, load, save, warm_up
from assoclab.core.api import Result
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.explain.printout import Printout
from assoclab.gui.printing.pdf import write_pdf
from assoclab.gui.widgets.chart import Chart
from assoclab.resources.samples import SAMPLES


def run_self_test() -> str | None:
    """Print the outcome of each check. Return an error message for `sys.exit`, or None if all passed."""
    unhandled_errors: list[BaseException] = []
    sys.excepthook = lambda error_type, error, trace: _record_error(error, unhandled_errors)
    with launch_application() as driver, tempfile.TemporaryDirectory() as temporary_directory:
        window = driver.window
        driver.open_file(SAMPLES[0].path)
        result = driver.run_associator("Apriori -I").result
        for view_index in range(window.associate.views.count()):
            window.associate.views.setCurrentIndex(view_index)
            driver.wait_until_idle()
        if not result or not isinstance(result.model, CycleModel):
            return "The lab gave no result."
        window.findChildren(Chart)[0].save_image(chart_path := Path(temporary_directory, "chart.svg"))
        warm_up.compile_all()
        list(write_pdf(Printout("Test", [[]]), pdf := io.BytesIO()))
        cycles = result.model.cycles
        checks = {
            "the lab": (len(cycles), cycles[-1].itemset_counts) == (16, (11, 21, 6)),
            "the compiled engine": associate(result.data, result.associator).report() == result.report(),
            "the icons": not window.windowIcon().pixmap(32).isNull(),
            "SVG": "<svg" in chart_path.read_text("utf-8"),
            "PDF": pdf.getvalue().startswith(b"%PDF"),
            "the manual": (files("assoclab.docs") / "index.md").is_file(),
            **_check_file_formats(result, Path(temporary_directory)),
            "the views": not unhandled_errors,
        }
    for name, passed in checks.items():
        print(f"{'ok    ' if passed else 'FAILED'} {name}")
    return None if all(checks.values()) else "The self-test failed."


def _record_error(error: BaseException, unhandled_errors: list[BaseException]) -> None:
    traceback.print_exception(error)
    unhandled_errors.append(error)


def _check_file_formats(result: Result, directory: Path) -> dict[str, bool]:
    """Return, by format name, whether a file written to `directory` is read back correctly."""
    result.export(directory / "rules.xlsx")
    save(result.data, directory / "lenses.arff")
    (directory / "accents.csv").write_bytes("boisson;repas\ncafé;dîner\nthé;goûter\n".encode("cp1252"))
    return {
        "Excel": len(load(directory / "rules.xlsx", layout="table")) == len(result.rules),
        "ARFF": load(directory / "lenses.arff").attributes == result.data.attributes,
        "CSV": load(directory / "accents.csv").values("boisson") == ["café", "thé"],
    }
