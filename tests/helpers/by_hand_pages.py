"""Actions in the By hand view."""

from helpers.gui_driver import GuiDriver

from assoclab.gui.associate.views.by_hand.rule_field import RuleField
from assoclab.gui.associate.views.by_hand.topic import Topic
from assoclab.gui.associate.views.by_hand.view import ByHandView
from assoclab.gui.associate.views.shared.item_picker import CONSEQUENT, PREMISE


def run_and_show_view(driver: GuiDriver, data, scheme="Apriori") -> ByHandView:
    """Run `scheme` on the dataset `data`, and return the By hand view."""
    driver.open_dataset(data)
    driver.run_associator(scheme)
    return driver.show_view("By hand")


def open_topic(driver: GuiDriver, view: ByHandView, title) -> Topic:
    row = [topic.title for topic in view.topics].index(title)
    driver.click_cell(view.topic_list, row)
    assert view.topic_list.currentRow() == row
    return view.topics[row]


def select_items(driver: GuiDriver, field: RuleField, premise=(), consequent=()):
    """Open the popup of `field`, and check only the items named in `premise` and `consequent`."""
    driver.click(field)
    popup = field.popup
    driver.click(popup.clear_button)
    for column, names in ((PREMISE, premise), (CONSEQUENT, consequent)):
        for name in names:
            popup.search_edit.setText(name)
            model = popup.picker.item_model
            row = [model.items.get_display_name(item) for item in model.visible_items].index(name)
            driver.click_cell(popup.picker, row, column)
    driver.click(popup.done_button)


def get_page_text(view: ByHandView):
    """Return the text of the current page, with each run of whitespace reduced to one space."""
    return " ".join(view.document_view.browser.toPlainText().split())
