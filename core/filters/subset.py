"""The filter that keeps the rows that meet conditions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import ClassVar, Self, override

import numpy as np

from assoclab.core.data.column import ValueArray
from assoclab.core.data.dataset import Dataset
from assoclab.core.data.references import ReferenceForm
from assoclab.core.errors import OptionError
from assoclab.core.filters.base import INSTANCE_FILTER_PACKAGE, Filter, FilterContext, format_retained_rows
from assoclab.core.filters.rows import take_rows
from assoclab.core.options import OptionType, declare_option
from assoclab.core.progress import Progress
lazy from assoclab.core.filters.expressions.evaluation import BoundExpression
lazy from assoclab.core.filters.expressions.syntax import format_attribute_name, has_names, parse_expression


@dataclass(frozen=True)
class SubsetByExpression(Filter):
    """Keeps the rows that meet your conditions, such as one country's sales or the baskets with milk.

    Conditions can be typed too, as in: Country is 'France' and Quantity > 0. Put a label in single quotes,
    and an attribute's name in [brackets] unless it is made of plain words.
    """

    weka_name: ClassVar[str] = f"{INSTANCE_FILTER_PACKAGE}.SubsetByExpression"
    # -F concerns later batches of rows, and there is only one batch.
    accepted_inert_flags: ClassVar[tuple[str, ...]] = ("-F", *Filter.accepted_inert_flags)
    needs_configuration: ClassVar[bool] = True

    expression: str = declare_option(
        "true",
        flag="E",
        label="expression",
        value_type=OptionType.CONDITIONS,
        help="The conditions that a row must meet, joined with and, or and not.",
    )

    @override
    def __post_init__(self) -> None:
        super().__post_init__()
        with self._wrap_errors("is wrong"):
            parse_expression(self.expression)

    @property
    @override
    def has_names(self) -> bool:
        return has_names(parse_expression(self.expression))

    @override
    def convert_references(self, data: Dataset, form: ReferenceForm, progress: Progress) -> Self:
        def format_reference(index: int) -> str:
            if form is ReferenceForm.NAMES:
                return format_attribute_name(data.attributes[index].name)
            return f"ATT{index + 1}"

        if form is ReferenceForm.INDICES and not self.has_names:
            return self
        with self._wrap_errors():
            text = BoundExpression(self.expression, data, progress).replace_references(format_reference)
        return replace(self, expression=text)

    def compute_mask(self, context: FilterContext) -> ValueArray:
        """Return whether each row of `context.data` meets the expression."""
        with self._wrap_errors(), np.errstate(all="ignore"):
            return BoundExpression(
                self.expression, context.data, context.progress, context.class_index
            ).compute_mask()

    @override
    def describe_effect(self, context: FilterContext, result: Dataset) -> str:
        conditions = self.with_names(context.data).expression
        return f"Kept the rows where {conditions}, which left {format_retained_rows(context, result)}"

    @override
    def transform_data(self, context: FilterContext) -> Dataset:
        return take_rows(context, np.flatnonzero(self.compute_mask(context)))

    @contextmanager
    def _wrap_errors(self, problem: str = "does not fit the data") -> Iterator[None]:
        """Raise an OptionError of the block again, as an error of the option `expression`."""
        try:
            yield
        except OptionError as error:
            if error.option_name:
                raise
            raise self.get_option("expression").make_error(problem, f" {error}") from None
