"""The inputs of a lab record. Importing this module is cheap."""

import enum
import re
from dataclasses import dataclass

lazy from assoclab.core.api import Result
lazy from assoclab.core.data.dataset import Dataset

_FILTER_SUFFIX = re.compile(r"-(?:weka|assoclab)\.filters\..*", re.DOTALL)


class RecordSection(enum.StrEnum):
    """The sections in the order of the record. Files store the values, so these must not change."""

    DATA = "data"
    STEPS = "steps"
    OUTPUT = "output"
    OPTIONS = "options"
    CYCLES = "cycles"
    ITEMSETS = "itemsets"
    CANDIDATES = "candidates"
    RULES = "rules"
    CALCULATIONS = "calculations"
    CHARTS = "charts"
    NEAR_MISSES = "near_misses"
    REDUNDANCY = "redundancy"
    SIMPSON = "simpson"
    RULE_IN_FULL = "rule_in_full"
    CONCLUSION = "conclusion"

    @property
    def heading(self) -> str:
        return _HEADINGS.get(self, self.value.capitalize())


_HEADINGS = {
    RecordSection.ITEMSETS: "Large itemsets",
    RecordSection.CANDIDATES: "Every candidate",
    RecordSection.CALCULATIONS: "Support, confidence and lift",
    RecordSection.NEAR_MISSES: "Rules that just missed",
    RecordSection.REDUNDANCY: "Redundant rules",
    RecordSection.SIMPSON: "Simpson's paradox",
    RecordSection.RULE_IN_FULL: "One rule in full",
}


@dataclass(frozen=True)
class RecordSettings:
    """Everything that the user chooses or types for a record. All fields are plain values."""

    title: str = ""
    """If empty, the title names the associators and the data."""
    student_name: str = ""
    roll_number: str = ""
    date: str = ""
    """If empty, the day on which the record is written."""
    question: str = ""
    run_indices: tuple[int, ...] = ()
    """Indices into the list of all runs, oldest first. If none is valid, the record has the last run."""
    sections: tuple[RecordSection, ...] = (
        RecordSection.DATA,
        RecordSection.STEPS,
        RecordSection.OUTPUT,
        RecordSection.CYCLES,
        RecordSection.ITEMSETS,
        RecordSection.RULES,
        RecordSection.CALCULATIONS,
        RecordSection.CHARTS,
        RecordSection.CONCLUSION,
    )
    comments: tuple[tuple[RecordSection, str], ...] = ()
    """The user's text under each section. It is retained while its section is left out."""
    has_full_output: bool = False
    """If False, the output's long lists are shortened."""
    rule_premise: tuple[str, ...] = ()
    rule_consequent: tuple[str, ...] = ()
    """The item names of the rule in RULE_IN_FULL. A run that lacks them uses its first rule."""


@dataclass(frozen=True)
class RecordedRun:
    result: Result
    name: str = ""
    """The name that the user gave the result, if any."""
    notes: str = ""
    steps: tuple[str, ...] = ()
    """One sentence for each thing that was done to the data before the run."""


def get_data_name(data: Dataset) -> str:
    """Return the relation name of `data` without the suffixes that filters have appended."""
    return _FILTER_SUFFIX.sub("", data.relation)
