import pytest
from helpers.gui_data import mine_contact_lenses

from assoclab.gui.associate.state.selection import ResultSelectionModel


@pytest.fixture
def selection() -> ResultSelectionModel:
    """The selection model that the views share, holding Apriori's result on the contact-lenses sample."""
    model = ResultSelectionModel()
    model.set_result(mine_contact_lenses())
    return model
