"""WEKA's HotSpot: its options and report."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.array_types import Int64Array
from assoclab.core.associators.base import Associator, Model
from assoclab.core.associators.pattern_table import (
    NumberColumn,
    PatternRows,
    PatternTable,
    RowQuery,
    TextColumn,
    TreeModel,
    TreeNode,
)
from assoclab.core.associators.report import ReportChunk
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import ReferenceForm
from assoclab.core.errors import OptionError
from assoclab.core.java.numbers import format_decimal
from assoclab.core.mining.metrics import Metric, compute_metric
from assoclab.core.mining.segments.splits import Condition, Operator, Scoring, SegmentGoal
from assoclab.core.mining.segments.tree import Segment, SegmentTree, TreeLimits, grow_tree
from assoclab.core.options import JAVA_INT_MAX, Option, OptionType, declare_option
from assoclab.core.progress import Progress
from assoclab.core.text_format import format_count

_LINES_PER_CHUNK = 500
_NO_NOMINAL_ATTRIBUTE_TEXT = "Aggregation type sum requires at least one nominal attribute in the data"


@dataclass(frozen=True)
class HotSpot(Associator):
    """Finds the groups of rows in which a label or a number is unusually high or low.

    It grows a tree. Each step adds one test, on a nominal or a numeric attribute, that improves the target:
    the share of a label, or the average or sum of a number. The method is by Mark Hall (2008).
    """

    weka_name: ClassVar[str] = "weka.associations.HotSpot"
    supported_attributes_text: ClassVar[str] = "nominal or numeric attributes"

    target: str = declare_option(
        "last",
        flag="c",
        label="target",
        value_type=OptionType.ATTRIBUTE,
        help="The attribute of interest: its name, a part of its name, or its number from 1.",
    )
    target_label: str = declare_option(
        "first",
        flag="V",
        label="targetIndex",
        value_type=OptionType.LABELS,
        help="For a nominal target, the label of interest: its name, or its number from 1.",
    )
    minimizes: bool = declare_option(
        False, flag="L", label="minimizeTarget", help="Look for a low target, not a high one."
    )
    support: str = declare_option(
        "0.33",
        flag="S",
        label="support",
        help="The smallest segment: a fraction, or a count from 1 up. For a nominal target, only the rows "
        "with its label count.",
    )
    max_children: int = declare_option(
        2, flag="M", label="maxBranchingFactor", minimum=0, help="The most branches from one segment."
    )
    max_length: int = declare_option(
        3, flag="length", label="maxRuleLength", help="The most tests on one path. -1 means no limit."
    )
    min_improvement: float = declare_option(
        0.01,
        flag="I",
        label="minImprovement",
        value_type=OptionType.FRACTION,
        help="The relative gain in the target that a further test must bring.",
    )
    outputs_rules: bool = declare_option(
        False, flag="R", label="outputRules", help="Print one rule for each segment, not the tree."
    )
    skips_first_labels: bool = declare_option(
        False, flag="Z", label="treatZeroAsMissing", help="Make no test on the first label of an attribute."
    )
    uses_sum: bool = declare_option(
        False,
        flag="sum",
        label="useSumForNumericTarget",
        help="Compare a label's sum with the average sum of its attribute's labels.",
    )
    uses_direct_sum: bool = declare_option(
        False,
        flag="direct",
        label="useDirectRatherThanRelativeSumForNumericTarget",
        help="Rank the tests by the sum itself.",
    )
    forces_max_length: bool = declare_option(
        False,
        flag="force",
        label="forceMaxRuleLength",
        help="Where a path ends early, try again with the support as a fraction of that segment.",
    )
    uses_heuristic_support: bool = declare_option(
        False,
        flag="heuristic",
        label="useHeuristicMinSegmentSize",
        help="With a sum, the smallest segment is 2 more than the square root of the rows.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        self._parse_support()

    @override
    def find_unsupported_attributes(self, data: Dataset) -> list[int]:
        types = (attribute.type for attribute in data.attributes)
        return [index for index, attribute_type in enumerate(types) if attribute_type in ("string", "date")]

    @override
    def get_model_type(self) -> type[Model]:
        return HotSpotModel

    @override
    def convert_references(self, data: Dataset, form: ReferenceForm, progress: Progress) -> Self:
        """Keep names as typed: unlike other schemes, WEKA's HotSpot takes and prints them."""
        return self if form is ReferenceForm.INDICES else super().convert_references(data, form, progress)

    @override
    def resolve_attribute(self, option_name: str, data: Dataset) -> int:
        """Return the target's index. Text that is no index or name selects the first name containing it."""
        try:
            return super().resolve_attribute(option_name, data)
        except OptionError:
            matches = [
                index for index, attribute in enumerate(data.attributes) if self.target in attribute.name
            ]
            if not matches or not self.target or self.target.isdecimal():
                raise
            return data.indices_by_name.get(self.target, matches[0])

    @override
    def run(self, data: Dataset, progress: Progress) -> HotSpotModel:
        self.check_data(data)
        goal = self._make_goal(data)
        limits = TreeLimits(
            support=self._parse_support(),
            max_children=self.max_children,
            max_depth=self.max_length if self.max_length >= 0 else None,
            retries_with_lower_support=self.forces_max_length,
            uses_square_root_support=self.uses_heuristic_support and goal.scoring is not Scoring.AVERAGE,
        )
        tree = grow_tree(data, goal, limits, progress)
        model = HotSpotModel(associator=self, data=data, goal=goal, limits=limits, tree=tree)
        if len(tree.segments) == 1:
            progress.log_message(model.explain_empty_tree())
        return model

    def _parse_support(self) -> float:
        """Return `support`, which is text because the Scheme line prints it as typed, as a number."""
        option = Option("support", 0.0, "S", "support", "", OptionType.NUMBER, above=0, maximum=JAVA_INT_MAX)
        return option.parse_value(str(self.support).strip().replace("%", "e-2"))

    def _make_goal(self, data: Dataset) -> SegmentGoal:
        target, label, scoring = self.resolve_attribute("target", data), None, Scoring.AVERAGE
        if data.attributes[target].type == "nominal":
            if len(labels := self.resolve_range("target_label", data)) != 1:
                raise self.get_option("target_label").make_error("must be one label of the target")
            label = labels[0]
        elif self.uses_direct_sum:
            scoring = Scoring.DIRECT_SUM
        elif self.uses_sum:
            scoring = Scoring.RELATIVE_SUM
        return SegmentGoal(
            target=target,
            label=label,
            scoring=scoring,
            minimizes=self.minimizes,
            min_improvement=self.min_improvement,
            skips_first_labels=self.skips_first_labels,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HotSpotModel(TreeModel):
    """A tree of segments. The patterns of its table are `tree.segments`, the root included."""

    associator: HotSpot
    goal: SegmentGoal
    limits: TreeLimits
    tree: SegmentTree

    @property
    @override
    def outcome(self) -> str:
        return format_count(len(self.tree.segments) - 1, "segment")

    @override
    def iter_report(self) -> Iterator[ReportChunk]:
        yield ReportChunk("\nHot Spot\n========\n")
        if self._lacks_nominal_attribute:
            yield ReportChunk(f"\n{_NO_NOMINAL_ATTRIBUTE_TEXT}\n\n")
            return
        yield ReportChunk("".join(f"{line}\n" for line in self._iter_heading_lines()) + "\n")
        lines = self._iter_rule_lines() if self.associator.outputs_rules else self._iter_tree_lines()
        for batch in batched(lines, _LINES_PER_CHUNK, strict=False):
            yield ReportChunk("".join(f"{line}\n" for line in batch))

    @override
    def make_table(self) -> PatternTable:
        segments, is_nominal = self.tree.segments, self.goal.label is not None
        depths, sizes = np.array([(segment.depth, segment.size) for segment in segments]).T
        totals, expected_totals = np.array(
            [(segment.total, segment.expected_total) for segment in segments]
        ).T
        rows_text = "The rows that pass every test" + (
            "" if is_nominal else " and have a value of the target"
        )
        columns = [NumberColumn("tests", "Tests", depths), NumberColumn("size", "Rows", sizes, rows_text)]
        queries = [RowQuery("Rows", rows_text, sizes, self._find_rows)]
        with np.errstate(all="ignore"):
            averages = totals / sizes
            if is_nominal:
                tooltip, counts = f"The segment's rows with {self._target_text}", totals.astype(np.int64)
                columns += [
                    NumberColumn("count", "With target", counts, tooltip),
                    NumberColumn("confidence", "Share", averages, f"{tooltip}, as a fraction of its rows"),
                    NumberColumn("lift", "Lift", averages / averages[0], "The share, over that of all rows"),
                ]
                queries.append(RowQuery("Rows with the target", tooltip, counts, self._find_target_rows))
            else:
                columns += [
                    NumberColumn("sum", "Sum", totals, f"The sum of {self._target_text}", 2),
                    NumberColumn("average", "Average", averages, f"The average of {self._target_text}", 4),
                ]
        if self.goal.scoring is Scoring.RELATIVE_SUM:
            tooltip = "The average sum over the labels of the last test's attribute"
            columns.append(NumberColumn("expected_sum", "Expected sum", expected_totals, tooltip, 2))
        return PatternTable(
            noun="node",
            data=self.data,
            pattern_count=len(segments),
            text_columns=[
                TextColumn("segment", "Segment", self._format_segments, self._list_condition_texts)
            ],
            number_columns=columns,
            row_queries=queries,
            empty_advice=self.explain_empty_tree(),
        )

    def explain_empty_tree(self) -> str:
        """Return why the tree would have only its root, and what to change."""
        if not self.limits.max_children or self.limits.max_depth == 0:
            return "The options allow no test. Raise maxBranchingFactor and maxRuleLength above 0."
        if self._lacks_nominal_attribute:
            return "A sum needs a nominal attribute to split on. Turn the sum off, or apply Discretize."
        others = [other for index, other in enumerate(self.data.attributes) if index != self.goal.target]
        if others and all(len(other.labels) == 1 for other in others):
            return "HotSpot cannot test basket items, which have one label. Use Apriori's class rules (car)."
        return "No test improves the target enough. Lower support or minImprovement."

    @property
    @override
    def tree_title(self) -> str:
        measure = "Sum" if self.goal.scoring is not Scoring.AVERAGE else "Average"
        measure = measure if self.goal.label is None else "Share"
        return (
            f"{measure} of {self._target_text}: the {'lowest' if self.goal.minimizes else 'highest'} segments"
        )

    @override
    def list_nodes(self) -> list[TreeNode]:
        nodes = []
        for segment in self.tree.segments:
            title = self._format_condition(segment.condition) if segment.condition else "All rows"
            value, rows_text = segment.total, format_count(segment.size, "row")
            if self.goal.scoring is Scoring.AVERAGE:
                value = segment.score
            if self.goal.label is None:
                detail = f"{format_decimal(value, 2 if abs(value) >= 10 else 4)} in {rows_text}"
            else:
                detail = f"{format_decimal(value * 100)}%: {segment.total:,.0f} of {rows_text}"
            nodes.append(TreeNode(segment.parent, title, detail, value))
        return nodes

    @property
    def _lacks_nominal_attribute(self) -> bool:
        has_nominal = any(attribute.type == "nominal" for attribute in self.data.attributes)
        return self.goal.scoring is not Scoring.AVERAGE and not has_nominal

    @property
    def _target_text(self) -> str:
        attribute = self.data.attributes[self.goal.target]
        return attribute.name + ("" if self.goal.label is None else f"={attribute.labels[self.goal.label]}")

    def _iter_heading_lines(self) -> Iterator[str]:
        goal, tree, root = self.goal, self.tree, self.tree.segments[0]
        attribute, max_depth = self.data.attributes[goal.target], self.limits.max_depth
        is_heuristic = self.limits.uses_square_root_support
        fraction = tree.min_support / len(self.data) if is_heuristic else tree.support_fraction
        support_text = f"{tree.min_support} instances ({format_decimal(fraction * 100)}% of"
        yield f"Mode: {'minimise' if goal.minimizes else 'maximise'}"
        yield f"Total population: {len(self.data)} instances"
        yield f"Target attribute: {attribute.name}"
        if goal.label is None:
            measure = "average" if goal.scoring is Scoring.AVERAGE else "sum"
            yield f"Target {measure} in total population: {format_decimal(root.score, 3)}"
            yield f"Minimum segment size: {support_text} total population)"
        else:
            yield (
                f"Target value: {attribute.labels[goal.label]} [value count in total population: "
                f"{root.total:.0f} instances ({format_decimal(root.score * 100)}%)]"
            )
            yield f"Minimum value count for segments: {support_text} target value total population)"
        yield f"Maximum branching factor: {self.limits.max_children}"
        yield f"Maximum rule length: {'unbounded' if max_depth is None else max_depth}"
        improvement = f"Minimum improvement: {format_decimal(goal.min_improvement * 100)}%"
        if goal.scoring is Scoring.AVERAGE:
            subject = "of average" if goal.label is None else "in probability"
            yield f"{improvement} {'reduction' if goal.minimizes else 'increase'} {subject}"
        elif goal.scoring is Scoring.RELATIVE_SUM:
            ratio = 1 - goal.min_improvement if goal.minimizes else 1 + goal.min_improvement
            yield (
                f"{improvement} ({format_decimal(ratio)}x) {'below' if goal.minimizes else 'above'} (of) "
                "the {expected sum} over the values of a splitting attribute"
            )

    def _iter_tree_lines(self) -> Iterator[str]:
        for segment in self.tree.segments:
            subject = self._target_text
            if segment.condition:
                subject = f"  {'|   ' * (segment.depth - 1)}{self._format_condition(segment.condition)}"
            yield f"{subject} ({self._format_figures(segment)})"

    def _format_figures(self, segment: Segment) -> str:
        if self.goal.label is not None:
            return f"{format_decimal(segment.score * 100)}% [{segment.total:.0f}/{segment.size}]"
        score, total = format_decimal(segment.score, 4), format_decimal(segment.total, 4)
        if not segment.condition:
            return score
        if self.goal.scoring is Scoring.RELATIVE_SUM:
            ratio = format_decimal(-1 / segment.score if self.goal.minimizes else segment.score)
            return f"{total} {{{format_decimal(segment.expected_total, 4)}}} : {ratio}x  [{segment.size}]"
        if self.associator.uses_sum:
            return f"{total} [{segment.size}]"
        parent_score = self.tree.segments[segment.parent].score
        ratio = format_decimal(segment.score / parent_score if parent_score else segment.score * math.inf)
        return f"{score} : {ratio}x [{segment.size}]"

    def _iter_rule_lines(self) -> Iterator[str]:
        segments, sign = self.tree.segments, 1 if self.goal.minimizes else -1
        for index in sorted(range(1, len(segments)), key=lambda index: sign * segments[index].score):
            segment, conditions = segments[index], self.tree.list_conditions(index)
            premise = ", ".join(self._format_condition(condition, "=") for condition in conditions)
            if self.goal.label is None:
                score = format_decimal(segment.score, 4)
                yield f"[{premise}] ==> [{self._target_text}  {score}]: {segment.size}   "
                continue
            counts = len(self.data), segment.size, int(segments[0].total), int(segment.total)
            confidence, lift, leverage, conviction = (
                format_decimal(compute_metric(metric, *counts)) for metric in Metric
            )
            yield (
                f"[{premise}]: {segment.size} ==> [{self._target_text}]: {segment.total:.0f}   "
                f"<conf:({confidence})> lift:({lift}) lev:({leverage}) conv:({conviction}) "
            )
        yield ""

    def _format_condition(self, condition: Condition, equals_text: str = " = ") -> str:
        attribute = self.data.attributes[condition.attribute]
        if condition.operator == Operator.EQUAL:
            return f"{attribute.name}{equals_text}{attribute.labels[int(condition.value)]}"
        symbol = "<=" if condition.operator == Operator.LESS_EQUAL else ">"
        return f"{attribute.name} {symbol} {format_decimal(condition.value, 4)}"

    def _list_condition_texts(self, indices: Int64Array) -> list[list[str]]:
        return [list(map(self._format_condition, self.tree.list_conditions(i))) for i in indices.tolist()]

    def _format_segments(self, indices: Int64Array) -> list[str]:
        return [" and ".join(texts) or "All rows" for texts in self._list_condition_texts(indices)]

    def _find_rows(self, index: int, progress: Progress) -> PatternRows:
        conditions, rows = self.tree.list_conditions(index), np.arange(len(self.data))
        for condition in conditions:
            progress.raise_if_cancelled()
            rows = condition.select_rows(self.data, rows)
        if self.goal.label is None:
            rows = rows[~np.isnan(self.data.columns[self.goal.target].to_array()[rows])]
        text = self._format_segments(np.array([index]))[0]
        attributes = [*(condition.attribute for condition in conditions), self.goal.target]
        return PatternRows(rows, f"Rows with {text}" if conditions else text, attributes)

    def _find_target_rows(self, index: int, progress: Progress) -> PatternRows:
        rows, heading, attributes = self._find_rows(index, progress)
        assert self.goal.label is not None
        rows = rows[self.data.columns[self.goal.target].to_array()[rows] == self.goal.label]
        return PatternRows(rows, f"{heading} that have {self._target_text}", attributes)
