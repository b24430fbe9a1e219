"""Tertius by its definition: every rule is listed and counted, with no pruning."""

import heapq
import math
from itertools import combinations, product
from typing import NamedTuple

from assoclab.core.associators.tertius import Tertius
from assoclab.core.data.dataset import Dataset


class Term(NamedTuple):
    variable: int
    is_second: bool
    is_head: bool


class Literal(NamedTuple):
    text: str
    rows: frozenset[int]


type Rule = tuple[Term, ...]
"""In the order of its derivation."""


class TertiusOracle:
    def __init__(self, data: Dataset, options: Tertius) -> None:
        self._options, self._row_count = options, len(data)
        self._variables: list[tuple[str, Literal, Literal]] = []
        names = [attribute.name for attribute in data.attributes]
        self._class_name = names[int(options.class_index)]
        for name in sorted(names, key=self._class_name.__eq__):
            self._add_variables(name, data.attributes[names.index(name)].labels, data.values(name))

    def list_rules(self) -> list[tuple[str, float, int]]:
        """Return the text, confirmation and counterexample count of each rule, in the listed order."""
        options = self._options
        candidates = {rule: self._compute_confirmation(rule) for rule in self._list_candidates()}
        clauses = {
            rule: {(term.variable, term.is_second ^ term.is_head) for term in rule} for rule in candidates
        }
        counts = {rule: self._count_rows(rule)[2] for rule in candidates}

        def makes_redundant(other: Rule, rule: Rule) -> bool:
            if clauses[other] == clauses[rule]:
                return not options.keeps_same_clause and candidates[other] > candidates[rule]
            is_subset = clauses[other] < clauses[rule]
            return is_subset and not options.keeps_subsumed and candidates[other] >= candidates[rule]

        rules: list[Rule] = []
        values: set[float] = set()
        for rule in sorted(candidates, key=lambda rule: -candidates[rule]):
            if not options.min_confirmation and len(values | {candidates[rule]}) > options.value_count:
                break
            if not any(
                counts[other] == counts[rule] and makes_redundant(other, rule) for other in candidates
            ):
                rules.append(rule)
                values.add(candidates[rule])
        numbers = self._number_rules(rules)
        rules.sort(key=lambda rule: (-candidates[rule], counts[rule], numbers[rule]))
        return [
            (self._format_rule(rule), candidates[rule], counts[rule])
            for index, rule in enumerate(rules)
            if options.keeps_equivalent
            or tuple(Term(v, not is_second, not is_head) for v, is_second, is_head in rule)
            not in rules[:index]
        ]

    def _add_variables(self, name: str, labels: tuple[str, ...], values: list[str | None]) -> None:
        mode = self._options.missing_values
        known = {row: value or "?" for row, value in enumerate(values) if value or mode}

        def make_literal(label: str, is_negated: bool = False) -> Literal:
            rows = frozenset(row for row, value in known.items() if (value == label) != is_negated)
            return Literal(f"{'not ' * is_negated}{name} = {label}", rows)

        if len(labels) == 2 and (None not in values or not mode):
            self._variables.append((name, make_literal(labels[0]), make_literal(labels[1])))
            return
        for label in labels + ("?",) * (mode == 2 and None in values):
            self._variables.append((name, make_literal(label), make_literal(label, is_negated=True)))

    def _get_literal(self, variable: int, is_second: bool) -> Literal:
        _, first, second = self._variables[variable]
        return second if is_second else first

    def _count_rows(self, rule: Rule) -> tuple[int, int, int]:
        sides = [set(range(self._row_count)), set(range(self._row_count))]
        for variable, is_second, is_head in rule:
            sides[is_head] &= self._get_literal(variable, is_second ^ is_head).rows
        return len(sides[0]), len(sides[1]), len(sides[0] & sides[1])

    def _compute_confirmation(self, rule: Rule) -> float:
        (body, head, both), n = self._count_rows(rule), self._row_count
        expected = body * head / n / n
        return 0.0 if expected in (0, 1) else (expected - both / n) / (math.sqrt(expected) - expected)

    def _compute_bound(self, rule: Rule) -> float:
        (body, head, both), n = self._count_rows(rule), self._row_count
        if both <= abs(body - head):
            expected = min(body, head) * (max(body, head) - both) / (n * n)
        else:
            expected = (body + head - both) ** 2 / (4 * n * n)
        return expected / (math.sqrt(expected) - expected) if expected else 0

    def _is_allowed(self, term: Term) -> bool:
        options = self._options
        is_negated = self._get_literal(term.variable, term.is_second).text.startswith("not ")
        if is_negated and options.negation not in (3, 2 if term.is_head else 1):
            return False
        is_class = self._variables[term.variable][0] == self._class_name
        return not options.is_classification or is_class == term.is_head

    def _list_candidates(self) -> list[Rule]:
        options, rules = self._options, []
        allowed_terms = [
            list(
                filter(self._is_allowed, (Term(index, *flags) for flags in product((False, True), repeat=2)))
            )
            for index in range(len(self._variables))
        ]
        for size in range(1, options.max_size + 1):
            for variables in combinations(range(len(self._variables)), size):
                if not options.repeats_attributes and len({self._variables[v][0] for v in variables}) < size:
                    continue
                for first, *others in product(*(allowed_terms[variable] for variable in variables)):
                    second = [term for term in others if term.is_head != first.is_head][:1]
                    if second or size == 1:
                        rules.append((first, *second, *(term for term in others if term not in second)))
        return list(filter(self._is_candidate, rules))

    def _is_candidate(self, rule: Rule) -> bool:
        options, n = self._options, self._row_count
        if (options.is_horn or options.is_classification) and sum(term.is_head for term in rule) > 1:
            return False
        body, head, both = self._count_rows(rule)
        return (
            min(body, head) / n >= options.min_frequency
            and both / n <= options.max_noise
            and self._compute_confirmation(rule) >= options.min_confirmation
            and all(self._count_rows(rule[:size])[2] for size in range(len(rule)))
            and all(self._count_rows((term,))[2] < n for term in rule[:2])
        )

    def _number_rules(self, rules: list[Rule]) -> dict[Rule, int]:
        nodes = sorted({rule[:size] for rule in rules for size in range(1, len(rule) + 1)})
        numbers: dict[Rule, int] = {}
        queue: list[tuple[float, int, int, Rule]] = [(0, 0, 0, ())]
        while queue:
            parent = heapq.heappop(queue)[-1]
            for child in (node for node in nodes if node[:-1] == parent):
                numbers[child] = len(numbers)
                priority = -self._compute_bound(child), self._count_rows(child)[2], numbers[child]
                heapq.heappush(queue, (*priority, child))
        return numbers

    def _format_rule(self, rule: Rule) -> str:
        body, head = (
            [self._get_literal(*term[:2]).text for term in sorted(rule) if term.is_head == is_head]
            for is_head in (False, True)
        )
        return f"{' and '.join(body) or 'TRUE'} ==> {' or '.join(head) or 'FALSE'}"
