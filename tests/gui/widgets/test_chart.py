from xml.etree import ElementTree

from PySide6.QtGui import QImage

from assoclab.gui import theme
from assoclab.gui.widgets.chart import Chart


def test_svg_export_keeps_labels_as_text_and_png_has_double_resolution(driver, tmp_path):
    chart = Chart("<b>x</b>", "a & b", "量")
    chart.plot.plot([1, 2], [3, 4])
    chart.set_legend([("=1+1", theme.get_series_color(0))])
    driver.show_widget(chart, (400, 300))
    chart.save_image(tmp_path / "chart.svg")
    chart.save_image(tmp_path / "chart.png")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()}
    assert {"<b>x</b>", "=1+1"} <= texts
    assert QImage(str(tmp_path / "chart.png")).size() == chart.viewport().size() * 2


def test_axis_centres_its_label_and_formats_large_numbers_without_exponent(driver):
    chart = Chart(x_label="age")
    driver.show_widget(chart)
    chart.set_labels("the income of the whole household", "")
    axis = chart.plot.getAxis("bottom")
    assert abs(axis.label.x() + axis.label.boundingRect().width() / 2 - axis.size().width() / 2) < 2
    assert axis.tickStrings([0.0, 2e6], 1, 2e6) == ["0", "2,000,000"]
    assert axis.tickStrings([1990.0, 2000.0], 1, 10) == ["1990", "2000"]
