"""The first screen and the dialogs at a projector's text size."""

import pytest
from helpers.gui_data import CONTACT_LENSES
from helpers.gui_driver import find_visible_widget

from assoclab.gui import theme
from assoclab.gui.widgets.schemes.editors import Caption
from assoclab.gui.widgets.schemes.property_dialog import PropertyDialog


@pytest.fixture(autouse=True)
def restore_text_size():
    yield
    theme.set_text_percentage(100)


def test_sample_cards_widen_with_the_text(driver, window):
    window.resize(1366, 740)
    driver.wait_until_idle()
    card = window.welcome.sample_cards["contact-lenses"]
    normal_width = card.width()
    theme.set_text_percentage(150)
    driver.wait_until_idle()
    assert card.width() > 1.4 * normal_width


@pytest.mark.parametrize("percentage", [150, 200])
def test_property_dialog_shows_every_line_of_help(driver, percentage):
    tab = driver.open_in_associate(CONTACT_LENSES)
    theme.set_text_percentage(percentage)
    driver.set_associator("AllRules")
    driver.click(tab.scheme_field.text_button)
    dialog = find_visible_widget(PropertyDialog)

    driver.type_text("2\t70%")
    captions = [caption for caption in dialog.findChildren(Caption) if caption.wordWrap()]
    assert captions
    assert [label.text() for label in captions if label.height() < label.heightForWidth(label.width())] == []
