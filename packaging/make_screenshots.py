"""Regenerates docs/images from the real window. It needs no display."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "helpers"))

from gui_driver import GuiDriver, get_active_dialog, launch_application

from assoclab.gui import theme
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.resources.samples import SAMPLES

OUTPUT_DIRECTORY = Path(__file__).resolve().parents[1] / "docs" / "images"


def main() -> None:
    OUTPUT_DIRECTORY.mkdir(exist_ok=True)
    with launch_application(offscreen=True) as driver:
        driver.window.resize(1366, 768)
        theme.apply_theme(dark=False)
        tab = driver.window.associate
        driver.open_file(SAMPLES[0].path)
        _save_screenshot(driver, "preprocess")

        driver.run_associator("Apriori -I")
        _save_screenshot(driver, "associate")
        tab.scheme_field.open_property_dialog()
        _save_screenshot(driver, "properties")
        dialog = get_active_dialog()
        assert dialog
        dialog.close()

        tab.selection.select_rule(5)
        by_hand = driver.show_view("By hand")
        assert isinstance(by_hand, ByHandView)
        by_hand.explain_selected_rule()
        _save_screenshot(driver, "by-hand")

        driver.open_file(next(sample.path for sample in SAMPLES if sample.path.stem == "groceries-made-up"))
        driver.run_associator("Apriori -N 500 -T 1 -C 1.5 -M 0.01")
        for title in "Rules", "Plots":
            driver.show_view(title)
            tab.selection.select_rule(2)
            _save_screenshot(driver, title.lower())


def _save_screenshot(driver: GuiDriver, name: str) -> None:
    """Save the active dialog, or else the main window, as `name`.png."""
    driver.wait_until_idle()
    path = OUTPUT_DIRECTORY / f"{name}.png"
    # For PNG, quality=0 means maximum compression, which is lossless.
    if not (get_active_dialog() or driver.window).grab().save(str(path), quality=0):
        raise OSError(f"Cannot write {path}")


if __name__ == "__main__":
    main()
