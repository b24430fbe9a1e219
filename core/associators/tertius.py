"""WEKA's Tertius: its options, order of rules and report."""

import enum
import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple, Self, override

import numpy as np

from assoclab.core.array_types import BoolArray, FloatArray, Int64Array
from assoclab.core.associators.base import Associator, Model
from assoclab.core.associators.pattern_table import (
    NumberColumn,
    PatternModel,
    PatternRows,
    PatternTable,
    RowQuery,
    TextColumn,
)
from assoclab.core.associators.report import ReportChunk
from assoclab.core.associators.report_lines import TextField, format_rule_numbers, iter_batches, join_fields
from assoclab.core.cancellation import iter_cancellable
from assoclab.core.data.dataset import Dataset
from assoclab.core.mining.clauses.branch_and_bound import compute_bound
from assoclab.core.mining.clauses.literals import Literals, MissingValues
from assoclab.core.mining.clauses.search import ClauseQuery, PathBatch, find_top_clauses
from assoclab.core.mining.items import ItemLists
from assoclab.core.options import Option, OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

type Derivation = tuple[int, ...]
"""A rule's terms, in the order in which WEKA adds them."""


class Negation(enum.IntEnum):
    NONE = 0
    BODY = 1
    HEAD = 2
    BOTH = 3


class ValuesOutput(enum.IntEnum):
    NO = 0


@dataclass(frozen=True)
class Tertius(Associator):
    """Finds rules with "or" that have far fewer counterexamples than chance gives.

    A rule reads "x and y ==> z or w". A counterexample is a row that has the whole body and none of the head.
    Confirmation is 0 if there are as many counterexamples as independent sides would give, and at most 1.
    The method is from Flach and Lachiche (2001).
    """

    weka_name: ClassVar[str] = "weka.associations.Tertius"

    value_count: int = declare_option(
        10,
        flag="K",
        label="confirmationValues",
        minimum=1,
        help="How many different confirmation values to list. Rules that tie are all listed.",
    )
    min_frequency: float = declare_option(
        0.0,
        flag="F",
        label="frequencyThreshold",
        value_type=OptionType.FRACTION,
        minimum=0,
        maximum=1,
        help="The body must be true, and the head false, in at least this fraction of the rows each.",
    )
    min_confirmation: float = declare_option(
        0.0,
        flag="C",
        label="confirmationThreshold",
        minimum=0,
        maximum=1,
        help="Above 0, list every rule with at least this confirmation, and ignore confirmationValues.",
    )
    max_noise: float = declare_option(
        1.0,
        flag="N",
        label="noiseThreshold",
        value_type=OptionType.FRACTION,
        minimum=0,
        maximum=1,
        help="The largest fraction of the rows that may be counterexamples.",
    )
    repeats_attributes: bool = declare_option(
        False, flag="R", label="repeatLiterals", help="Let a rule use an attribute more than once."
    )
    max_size: int = declare_option(
        4,
        flag="L",
        label="numberLiterals",
        minimum=1,
        help="The most conditions in a rule. Each one more makes the search much longer.",
    )
    negation: Negation = declare_option(
        Negation.NONE, flag="G", label="negation", help='Where a rule may say "not".'
    )
    is_classification: bool = declare_option(
        False, flag="S", label="classification", help="Find only rules whose head is one label of the class."
    )
    class_index: int | str = declare_option(
        0,
        flag="c",
        label="classIndex",
        value_type=OptionType.ATTRIBUTE,
        first_index=0,
        minimum=-1,
        help="The class attribute: its name, or its number from 0. -1 is the last.",
    )
    is_horn: bool = declare_option(
        False, flag="H", label="hornClauses", help='Allow one condition in the head, so no "or".'
    )
    keeps_equivalent: bool = declare_option(
        False, flag="E", label="keepEquivalent", help="Also list the contrapositive of a listed rule."
    )
    keeps_same_clause: bool = declare_option(
        False, flag="M", label="keepSameClause", help="Also list weaker arrangements of the same conditions."
    )
    keeps_subsumed: bool = declare_option(
        False, flag="T", label="keepSubsumed", help="Also list rules that a shorter rule makes redundant."
    )
    missing_values: MissingValues = declare_option(
        MissingValues.MATCHES_ALL,
        flag="I",
        label="missingValues",
        help="A missing value never makes a counterexample, differs from every label, or is the label ?.",
    )
    prints_rates: bool = declare_option(
        False, flag="O", label="rocAnalysis", help="Print the true and false positive rates of each rule."
    )
    values_output: ValuesOutput = declare_option(
        ValuesOutput.NO, flag="P", label="valuesOutput", help="Always No: the status bar shows the progress."
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.is_horn and self.negation != Negation.NONE:
            raise self.get_option("negation").make_error("must be 0 (none) with hornClauses (-H)")

    @classmethod
    @override
    def from_arguments(cls, arguments: Sequence[str]) -> Self:
        if "-K" in arguments and "-C" in arguments:
            raise cls.get_option("value_count").make_error("cannot be given with confirmationThreshold (-C)")
        return super().from_arguments(arguments)

    @override
    def format_option_arguments(self, option: Option) -> list[str]:
        unused_name = "value_count" if self.min_confirmation > 0 else "min_confirmation"
        return [] if option.name == unused_name else super().format_option_arguments(option)

    @override
    def get_model_type(self) -> type[Model]:
        return TertiusModel

    @override
    def run(self, data: Dataset, progress: Progress) -> TertiusModel:
        self.check_data(data)
        class_index = self.resolve_attribute("class_index", data)
        if self.missing_values == MissingValues.MATCHES_ALL and any(
            len(column.texts) == 1 and column.count_missing() for column in data.columns
        ):
            progress.log_message(
                "An absent item is a missing value, so no basket counts as a counterexample for lacking one. "
                "To find rules between items, set missingValues to Matches none (-I 1)."
            )
        literals = Literals.from_dataset(data, class_index, MissingValues(self.missing_values))
        query = ClauseQuery(
            value_count=None if self.min_confirmation > 0 else self.value_count,
            min_confirmation=float(self.min_confirmation),
            min_frequency=self.min_frequency,
            max_noise=self.max_noise,
            max_size=self.max_size,
            is_allowed=self._mark_allowed_terms(literals, class_index),
            repeats_attributes=self.repeats_attributes,
            is_horn=self.is_horn or self.is_classification,
            removes_subsumed=not self.keeps_subsumed,
            removes_same_clause=not self.keeps_same_clause,
        )
        rules = _sort_rules(find_top_clauses(literals, query, progress), len(data), progress)
        if not self.keeps_equivalent:
            rules = list(_drop_contrapositives(rules, progress))
        bodies, heads = (
            ItemLists.from_lists(
                [
                    sorted([term >> 1 for term in rule.derivation if term & 1 == side])
                    for rule in iter_cancellable(rules, progress)
                ]
            )
            for side in (0, 1)
        )
        counts = np.array([rule.counts for rule in rules], np.int64).reshape(-1, 3).T
        return TertiusModel(
            associator=self,
            data=data,
            literals=literals,
            bodies=bodies,
            heads=heads,
            body_counts=counts[0],
            false_head_counts=counts[1],
            counterexample_counts=counts[2],
            confirmations=np.array([rule.confirmation for rule in rules], np.float64),
            prints_rates=self.prints_rates,
        )

    def _mark_allowed_terms(self, literals: Literals, class_index: int) -> BoolArray:
        terms = np.arange(2 * len(literals))
        variables, sides = terms >> 2, terms & 1
        is_negated = (terms & 2 > 0) & ~literals.is_binary[variables]
        is_allowed = ~is_negated | (int(self.negation) >> sides & 1 > 0)
        if self.is_classification:
            is_allowed &= (literals.attributes[variables] == class_index) == sides
        return is_allowed


class _Rule(NamedTuple):
    derivation: Derivation
    counts: tuple[int, int, int]
    """The rows in which the body is true, those in which the head is false, and the counterexamples."""
    confirmation: float


def _sort_rules(batches: Sequence[PathBatch], row_count: int, progress: Progress) -> list[_Rule]:
    """Return the rules of `batches` by falling confirmation, then rising counterexamples, then as in WEKA.

    WEKA lists ties in the order in which its best-first search creates them. That search is replayed on the
    tree of these rules and their ancestors alone, which leaves their relative order unchanged.
    """
    rules: list[_Rule] = []
    # For each node, the queue priority of each child by its last term.
    children: defaultdict[Derivation, dict[int, tuple[float, int]]] = defaultdict(dict)
    for confirmations, paths in batches:
        progress.report_status("Sorting the rules")
        for confirmation, path in zip(confirmations.tolist(), paths.tolist(), strict=True):
            derivation: Derivation = ()
            for body_count, head_count, both_count, term in path:
                if term not in (siblings := children[derivation]):
                    siblings[term] = -compute_bound(row_count, body_count, head_count, both_count), both_count
                derivation += (term,)
            rules.append(_Rule(derivation, (body_count, head_count, both_count), confirmation))
    numbers: dict[Derivation, int] = {}
    queue: list[tuple[float, int, int, Derivation]] = [(0, 0, 0, ())]
    while queue:
        progress.raise_if_cancelled()
        parent = heapq.heappop(queue)[-1]
        for term, priority in sorted(children.pop(parent, {}).items()):
            child = (*parent, term)
            numbers[child] = len(numbers)
            if child in children:
                heapq.heappush(queue, (*priority, numbers[child], child))
    return sorted(rules, key=lambda rule: (-rule.confirmation, rule.counts[2], numbers[rule.derivation]))


def _drop_contrapositives(rules: Sequence[_Rule], progress: Progress) -> Iterator[_Rule]:
    """Yield each of `rules` unless its contrapositive precedes it."""
    contrapositives: set[Derivation] = set()
    for rule in iter_cancellable(rules, progress):
        if rule.derivation not in contrapositives:
            contrapositives.add(tuple([term ^ 3 for term in rule.derivation]))
            yield rule


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TertiusModel(PatternModel):
    """Rules in the order of the report. Each array has shape (rule_count,)."""

    literals: Literals
    bodies: ItemLists
    """Indices into `literals`, as are `heads`."""
    heads: ItemLists
    body_counts: Int64Array
    false_head_counts: Int64Array
    counterexample_counts: Int64Array
    confirmations: FloatArray
    prints_rates: bool

    @property
    @override
    def outcome(self) -> str:
        return format_count(len(self.bodies), "rule")

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        yield ReportChunk("\nTertius\n=======\n\n")
        frequencies = self.counterexample_counts / len(self.data)
        figures = [self.confirmations, *(self._compute_rates() if self.prints_rates else [frequencies])]
        for indices, batch in iter_batches(range(len(self.bodies))):
            texts = self._format_rules(np.array(indices))
            rows = zip(*(values[batch].tolist() for values in figures), strict=True)
            lines = [
                f"/* {' '.join([f'{value:.6f}' for value in row]).replace('nan', 'NaN')} */ {text}\n"
                for row, text in zip(rows, texts, strict=True)
            ]
            numbers = format_rule_numbers(indices, len(self.bodies), ". ")
            yield ReportChunk(join_fields(*numbers, TextField(lines, np.arange(len(lines)))))

    @override
    def make_table(self) -> PatternTable:
        counterexamples, row_count = self.counterexample_counts, len(self.data)
        columns = [
            NumberColumn(
                "confirmation",
                "Confirmation",
                self.confirmations,
                "(e - o) / (√e - e), where e and o are the expected and the observed counterexamples, "
                "as fractions of the rows",
                decimals=6,
            ),
            NumberColumn("body_count", "Body rows", self.body_counts, "The rows in which the body is true"),
            NumberColumn(
                "counterexamples",
                "Observed counterexamples",
                counterexamples,
                "The rows in which the body is true and the head is false",
            ),
            NumberColumn(
                "expected_counterexamples",
                "Expected counterexamples",
                self.body_counts * self.false_head_counts / row_count,
                "The counterexamples that there would be if body and head were independent",
                decimals=2,
            ),
        ]
        if self.prints_rates:
            true_rates, false_rates = self._compute_rates()
            tooltip = "Of the rows in which the head is {}, the fraction in which the body is true"
            columns += [
                NumberColumn("true_positive_rate", "TP rate", true_rates, tooltip.format("true")),
                NumberColumn("false_positive_rate", "FP rate", false_rates, tooltip.format("false")),
            ]
        return PatternTable(
            noun="rule",
            data=self.data,
            pattern_count=len(self.bodies),
            text_columns=[
                TextColumn("body", "Body", self._format_bodies, partial(self._list_names, self.bodies)),
                TextColumn("head", "Head", self._format_heads, partial(self._list_names, self.heads)),
            ],
            number_columns=columns,
            row_queries=[
                RowQuery(
                    "Counterexamples",
                    "The rows in which the body is true and the head is false",
                    counterexamples,
                    partial(self._find_rows, are_counterexamples=True),
                ),
                RowQuery(
                    "Rows that agree",
                    "The other rows in which the body is true",
                    self.body_counts - counterexamples,
                    partial(self._find_rows, are_counterexamples=False),
                ),
            ],
            empty_advice="Lower confirmationThreshold or frequencyThreshold, or raise noiseThreshold.",
        )

    def _compute_rates(self) -> list[FloatArray]:
        """Return the true positive rates and the false positive rates."""
        with np.errstate(invalid="ignore"):
            return [
                (self.body_counts - self.counterexample_counts) / (len(self.data) - self.false_head_counts),
                self.counterexample_counts / self.false_head_counts,
            ]

    def _list_names(self, sides: ItemLists, indices: Int64Array) -> list[list[str]]:
        selected = sides.take(indices)
        names = {literal: self.literals.get_name(literal) for literal in set(selected.flat.tolist())}
        return [[names[literal] for literal in selected[index]] for index in range(len(selected))]

    def _format_bodies(self, indices: Int64Array) -> list[str]:
        return [" and ".join(names) or "TRUE" for names in self._list_names(self.bodies, indices)]

    def _format_heads(self, indices: Int64Array) -> list[str]:
        return [" or ".join(names) or "FALSE" for names in self._list_names(self.heads, indices)]

    def _format_rules(self, indices: Int64Array) -> list[str]:
        sides = zip(self._format_bodies(indices), self._format_heads(indices), strict=True)
        return [f"{body} ==> {head}" for body, head in sides]

    def _find_rows(self, index: int, progress: Progress, *, are_counterexamples: bool) -> PatternRows:
        body, head = self.bodies[index], self.heads[index]
        is_head_false = self.literals.get_row_mask(literal ^ 1 for literal in head)
        mask = self.literals.get_row_mask(body) & (is_head_false == are_counterexamples)
        title = "Counterexamples to" if are_counterexamples else "Rows that agree with"
        attributes = [int(self.literals.attributes[literal >> 1]) for literal in body + head]
        heading = f"{title} {self._format_rules(np.array([index]))[0]}"
        return PatternRows(np.flatnonzero(mask), heading, attributes)
