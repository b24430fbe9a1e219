"""The bundled sample data, and runs on it."""

from assoclab.core import associate, load
from assoclab.core.analysis.rule_selection import RuleSelection, include_all_labels
from assoclab.core.associators.support_descent import Cycle
from assoclab.core.progress import Progress
from assoclab.resources.samples import SAMPLES


def load_sample(stem):
    return load(next(entry.path for entry in SAMPLES if entry.path.stem == stem))


def mine_sample(stem, scheme="Apriori"):
    """Return the model that `scheme` gives for the sample whose file name has `stem`."""
    return associate(load_sample(stem), scheme).model


def run_until_cycle(cycle_count, data):
    """Return the result of an Apriori run on `data` that is cancelled after `cycle_count` cycles."""

    def on_event(event):
        if isinstance(event, Cycle) and event.number == cycle_count:
            progress.cancel()

    progress = Progress(on_event)
    if not cycle_count:
        progress.cancel()
    return associate(data, "Apriori", progress)


def select_rule(model, premise, consequent=""):
    """Return a selection in the data of `model`. Each side is a string of space-separated item names."""
    items = include_all_labels(model.items)
    return RuleSelection(items, items.get_indices(premise.split()), items.get_indices(consequent.split()))
