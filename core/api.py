"""The public functions for filtering and mining, and the Result that `associate` returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import override

from assoclab.core.associators.base import Associator, ItemsetModel, Model, RuleModel
from assoclab.core.associators.report import (
    CANCELLED_TEXT,
    MODEL_HEADING,
    ReportChunk,
    Section,
    format_run_information,
)
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import LimitError, OptionError
from assoclab.core.mining.items import Items
from assoclab.core.mining.itemsets import search as itemset_search
from assoclab.core.mining.patterns import ItemsetKind
from assoclab.core.mining.thresholds import format_threshold
from assoclab.core.options import Scheme
from assoclab.core.progress import Progress, forward_to_logger
lazy from assoclab.core.analysis.evaluation import evaluate_rules, repeat_run_filters
lazy from assoclab.core.analysis.suggestions import iter_advice
lazy from assoclab.core.associators.all_rules import AllRules
lazy from assoclab.core.associators.apriori import Apriori
lazy from assoclab.core.associators.pattern_table import PatternModel, PatternTable
lazy from assoclab.core.exports import export_model
lazy from assoclab.core.filters import Filter
lazy from assoclab.core.pattern_lists import ItemsetList, RuleList

MAX_REPORT_CHARACTERS = 200_000_000

type Threshold = float | Fraction | str


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One call of `associate`: its arguments and its model.

    `rules`, `rules_about`, `export` and `itemsets` raise OptionError if the model does not have them.
    """

    data: Dataset
    """The data before any filter. `model.data` is the data after."""
    associator: Associator
    model: Model

    @override
    def __repr__(self) -> str:
        return (
            f"<Result of {self.associator.get_short_name()} on {self.data.relation!r}: {self.model.outcome}>"
        )

    @property
    def rules(self) -> RuleList:
        return RuleList.from_rules(self._require_model(RuleModel, "rules").rules)

    @property
    def patterns(self) -> PatternTable:
        """The table of a model whose patterns are not association rules."""
        return self._require_model(PatternModel, "patterns other than rules").make_table()

    def report(self) -> str:
        """Return the whole text of WEKA's output pane. Raise LimitError above MAX_REPORT_CHARACTERS."""
        texts, length = [], 0
        for text in self.report_chunks():
            texts.append(text)
            if (length := length + len(text)) > MAX_REPORT_CHARACTERS:
                raise LimitError(
                    f"The report has over {MAX_REPORT_CHARACTERS:,} characters, too many for one string. "
                    "Write it to a file with report_chunks(), or ask for fewer rules and itemsets."
                )
        return "".join(texts)

    def report_chunks(self) -> Iterator[str]:
        """Yield the text of the report in chunks. Each is formatted when it is requested."""
        return (chunk.text for chunk in self.iter_report())

    def iter_report(self) -> Iterator[ReportChunk]:
        """Yield the chunks of the report with their tags."""
        yield ReportChunk(format_run_information(self.data, self.associator), Section.RUN_INFORMATION)
        if self.model.cancelled:
            yield ReportChunk(f"\n{CANCELLED_TEXT}")
            return
        yield ReportChunk(MODEL_HEADING + self.model.report_prefix)
        yield from self.model.iter_report()
        yield ReportChunk("\n")

    def itemsets(self, kind: ItemsetKind = "all", progress: Progress | None = None) -> ItemsetList:
        """Return the model's frequent itemsets of `kind`: for Apriori and FPGrowth, the last cycle's."""
        model = self._require_model(ItemsetModel, "itemsets")
        return ItemsetList.from_itemsets(model.list_itemsets(kind, progress or Progress()))

    def rules_about(
        self,
        premise: Sequence[int | str] = (),
        consequent: Sequence[int | str] = (),
        n: int = 10,
        min_metric: float | None = None,
        min_count: int | None = None,
    ) -> RuleList:
        """Return the best `n` rules whose sides contain `premise` and `consequent`, from a new search.

        An item is a name such as "type=mammal", or an index into `rules.items`. `min_metric` and
        `min_count` default to the associator's minimum metric and lower bound.
        """
        if n < 1:
            raise OptionError(f"Ask for at least one rule, not {n}.")
        model = self._require_model(RuleModel, "rules")
        query = replace(
            model.query,
            premise=model.rules.items.get_indices(premise),
            consequent=model.rules.items.get_indices(consequent),
            limit=n,
            min_metric=model.query.min_metric if min_metric is None else min_metric,
        )
        min_count = model.lower_bound_count if min_count is None else min_count
        return RuleList.from_rules(model.search_rules(query, min_count, Progress()))

    def evaluate_rules(self, other_data: Dataset, progress: Progress | None = None) -> RuleList:
        """Return the same rules in the same order, counted in `other_data`. Items are matched by name."""
        _check_is_dataset(other_data)
        rules, progress = self.rules, progress or Progress(forward_to_logger)
        other_data = repeat_run_filters(self.associator, self.data, other_data, progress)
        return RuleList.from_rules(evaluate_rules(rules, other_data, progress).tested)

    def get_advice(self, progress: Progress | None = None) -> list[str]:
        """Return why the run has no useful rules, then settings that gave some. Else return []."""
        return list(iter_advice(self.associator, self.model, progress or Progress()))

    def export(self, path: str | Path) -> None:
        """Write the rules or other patterns in the format that the suffix of `path` names."""
        export_model(self.model, path)

    def _require_model[M: Model](self, model_type: type[M], content_name: str) -> M:
        if not isinstance(self.model, model_type):
            raise OptionError(f"{self.model.associator.get_short_name()} finds no {content_name}.")
        return self.model


def apply_filter(data: Dataset, filter: str | Filter, progress: Progress | None = None) -> Dataset:
    """Return a new Dataset: `data` passed through `filter`, which is a scheme such as "Discretize -B 3"."""
    _check_is_dataset(data)
    return _resolve_scheme(Filter, filter).apply_to(data, progress or Progress())


def associate(
    data: Dataset, associator: str | Associator = "Apriori", progress: Progress | None = None
) -> Result:
    """Run `associator`, which is a scheme such as "Apriori -N 20", on `data`.

    If `progress` is cancelled during the cycles of Apriori or FPGrowth, the result has the finished ones.
    Without `progress`, warnings go to the logger, and include the reason if the run has no useful rules.
    """
    _check_is_dataset(data)
    associator = _resolve_scheme(Associator, associator).with_indices(data, progress)
    if progress:
        return Result(data, associator, associator.run(data, progress))
    progress = Progress(forward_to_logger)
    model = associator.run(data, progress)
    # Only the first line, because each of the others takes a trial run.
    if reason := next(iter_advice(associator, model, progress), None):
        progress.log_message(f"{reason} Call get_advice() on the result for settings that give useful rules.")
    return Result(data, associator, model)


def mine_rules(
    data: Dataset,
    min_support: Threshold | None = None,
    min_confidence: Threshold = "80%",
    *,
    min_count: int | None = None,
    min_lift: Threshold | None = None,
    max_size: int | None = None,
    max_consequent_size: int | None = None,
    premise: Iterable[str] = (),
    consequent: Iterable[str] = (),
    not_premise: Iterable[str] = (),
    not_consequent: Iterable[str] = (),
    progress: Progress | None = None,
) -> Result:
    """Return the result of AllRules: every rule that meets the thresholds, which are exact.

    Give `min_support` as a fraction of the rows, or else `min_count`. A threshold is a number, or text such
    as "20%" or "2/9". The last four lists name the items that each side must have, and must not have.
    """
    if min_count is not None:
        if min_support is not None:
            raise OptionError("Give min_support or min_count, not both.")
        min_support = str(itemset_search.validate_min_count(min_count))
    elif min_support is None:
        min_support = AllRules.min_support
    elif not isinstance(min_support, str) and min_support > 1:
        raise OptionError(
            f"min_support is a fraction of at most 1, not {min_support}. For a number of rows, use min_count."
        )
    associator = AllRules(
        _format_threshold(min_support),
        _format_threshold(min_confidence),
        "" if min_lift is None else _format_threshold(min_lift),
        -1 if max_size is None else max_size,
        -1 if max_consequent_size is None else max_consequent_size,
        premise_contains=_join_item_names(premise),
        consequent_contains=_join_item_names(consequent),
        premise_excludes=_join_item_names(not_premise),
        consequent_excludes=_join_item_names(not_consequent),
    )
    return associate(data, associator, progress)


def _format_threshold(value: Threshold) -> str:
    if isinstance(value, Fraction):
        return f"{value.numerator}/{value.denominator}"
    return value if isinstance(value, str) else format_threshold(value)


def _join_item_names(names: Iterable[str]) -> str:
    return names if isinstance(names, str) else ",".join(names)


def count_itemsets(
    data: Dataset, min_count: int, kind: ItemsetKind = "all", progress: Progress | None = None
) -> list[int]:
    """Return how many itemsets of `kind` with 1 item, 2 items, and so on are in at least `min_count` rows."""
    return itemset_search.count_itemsets(_build_items(data), min_count, progress or Progress(), kind)


def itemsets(
    data: Dataset, min_count: int, kind: ItemsetKind = "all", progress: Progress | None = None
) -> ItemsetList:
    """Return the itemsets in at least `min_count` rows: "all", "closed", "maximal" or "non-derivable"."""
    listed = itemset_search.list_itemsets(_build_items(data), min_count, progress or Progress(), kind)
    return ItemsetList.from_itemsets(listed)


def _check_is_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise TypeError(f"data must be a Dataset, got {type(data).__name__}. Pass it to load() first.")


def _resolve_scheme[S: Scheme](family: type[S], scheme: object) -> S:
    """Return `scheme` as a member of `family`, parsing it if it is an option string."""
    if isinstance(scheme, str):
        return family.from_text(scheme)
    if not isinstance(scheme, family):
        raise TypeError(f"{family.noun} must be a str with a name and flags, got {type(scheme).__name__}.")
    return scheme


def _build_items(data: Dataset) -> Items:
    _check_is_dataset(data)
    Apriori().check_data(data)
    return Items.from_dataset(data)
