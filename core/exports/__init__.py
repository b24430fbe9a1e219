"""Writes rules, itemsets and other patterns as files for other programs."""

from collections.abc import Sequence
from pathlib import Path

from assoclab.core.associators.base import Model, RuleModel
from assoclab.core.associators.pattern_table import PatternModel, PatternTable
from assoclab.core.errors import DataError, OptionError
from assoclab.core.exports.excel import write_excel
from assoclab.core.exports.pmml import write_pmml
from assoclab.core.exports.table import DEFAULT_MEASURE_KEYS, ExportTable
from assoclab.core.exports.text import write_csv, write_json
from assoclab.core.formats.atomic import atomic_write
from assoclab.core.mining.patterns import Itemsets, Rules
from assoclab.core.progress import Progress

type Patterns = Rules | Itemsets | PatternTable

ITEMSET_FORMATS = {".csv": "CSV", ".xlsx": "Excel", ".json": "JSON"}
"""The formats of all patterns except association rules."""
RULE_FORMATS = {**ITEMSET_FORMATS, ".pmml": "PMML 4.4", ".xml": "PMML 4.4"}
_TABLE_WRITERS = {".csv": write_csv, ".xlsx": write_excel, ".json": write_json}


def get_pattern_type(model_type: type[Model]) -> type[Patterns]:
    """Return the type of the patterns that `export_model` writes for a model of `model_type`."""
    return PatternTable if issubclass(model_type, PatternModel) else Rules


def get_export_suffix(path: Path, pattern_type: type[Patterns]) -> str:
    """Return the lower-case suffix of `path`. Raise DataError if `pattern_type` has no such format."""
    is_rules = issubclass(pattern_type, Rules)
    suffix, formats = path.suffix.lower(), RULE_FORMATS if is_rules else ITEMSET_FORMATS
    if suffix not in formats:
        subject = "Rules" if is_rules else "These patterns" if pattern_type is PatternTable else "Itemsets"
        raise DataError(
            f"{subject} cannot be exported as '{path.name}'. End the name in {', '.join(formats)}."
        )
    return suffix


def export_model(model: Model, path: str | Path) -> None:
    """Write the patterns or the rules of `model` to `path`. Raise OptionError if it has neither."""
    if isinstance(model, PatternModel):
        export_patterns(model.make_table(), path)
    elif isinstance(model, RuleModel):
        export_patterns(model.rules, path)
    else:
        raise OptionError(f"{model.associator.get_short_name()} finds no rules.")


def export_patterns(
    patterns: Patterns,
    path: str | Path,
    progress: Progress | None = None,
    measure_keys: Sequence[str] = DEFAULT_MEASURE_KEYS,
) -> None:
    """Write `patterns` in the format that the suffix of `path` names.

    `measure_keys` are the measure columns in a table of rules. A failed or cancelled export leaves an
    existing file unchanged.
    """
    path, progress = Path(path), progress or Progress()
    suffix = get_export_suffix(path, type(patterns))
    with atomic_write(path) as temporary_path:
        if isinstance(patterns, PatternTable):
            _TABLE_WRITERS[suffix](ExportTable.from_patterns(patterns), temporary_path, progress)
        elif isinstance(patterns, Itemsets):
            _TABLE_WRITERS[suffix](ExportTable.from_itemsets(patterns), temporary_path, progress)
        elif suffix in _TABLE_WRITERS:
            _TABLE_WRITERS[suffix](ExportTable.from_rules(patterns, measure_keys), temporary_path, progress)
        else:
            write_pmml(patterns, temporary_path, progress)
