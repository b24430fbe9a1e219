"""The options page: what each option of the report's Scheme line means, and its effect in one run."""

from collections.abc import Iterator

from assoclab.core.associators.base import ItemsetModel, Model
from assoclab.core.associators.support_descent import CycleModel
from assoclab.core.data.dataset import Dataset
from assoclab.core.explain.document import (
    Block,
    Document,
    Heading,
    Paragraph,
    Span,
    Table,
    format_number,
    make_bold,
    make_count_link,
    make_note,
)
from assoclab.core.mining.items import Items
from assoclab.core.options import Option, OptionType, Scheme
from assoclab.core.text_format import format_count


def build_options_page(associator: Scheme, data: Dataset, model: Model) -> Document:
    """Return the page for the run of `associator` that gave `model`. `data` is its input, before filters."""
    blocks: list[Block] = [Paragraph(Span(associator.format_text(), "code"))]
    if isinstance(model, ItemsetModel):
        blocks += _iter_data_blocks(data, model.items)
    return Document([*blocks, *_iter_scheme_blocks(associator, model)])


def _iter_data_blocks(input_data: Dataset, items: Items) -> Iterator[Block]:
    """Yield the size of the mined data, and that of `input_data` if it differs."""
    row_count, attribute_count = len(items.data), len(items.data.columns)
    if (len(input_data), len(input_data.columns)) != (row_count, attribute_count):
        size = (
            f"{format_count(len(input_data), 'row')} and {format_count(len(input_data.columns), 'attribute')}"
        )
        yield Paragraph(f"The run was given {size}, which its options changed before mining.")
    yield Paragraph(
        (
            ("It mined ", make_bold("n"), " = ", make_count_link(row_count, items)),
            f" rows (the output says instances) with {format_count(attribute_count, 'attribute')}. "
            "An item is one label of one attribute, and this run could use "
            f"{format_count(len(items), 'item')}. A missing value is no item.",
        )
    )


def _iter_scheme_blocks(scheme: Scheme, model: Model) -> Iterator[Block]:
    """Yield a section on the options of `scheme`, and then one for each scheme nested in it."""
    yield Heading(scheme.get_short_name())
    effects = _describe_effects(model) if isinstance(model, CycleModel) and scheme == model.associator else {}
    printed_options = [option for option in scheme.get_options() if scheme.format_option_arguments(option)]
    if printed_options:
        rows = [
            (
                Span(_format_option(scheme, option), "code"),
                option.label,
                (option.help, " ", make_bold(effects.get(option.name, ""))),
            )
            for option in printed_options
        ]
        yield Table(("Written", "Property", "Meaning"), rows)
    if unset_options := [option for option in scheme.get_options() if option not in printed_options]:
        names = ", ".join(f"-{option.flag} ({option.label})" for option in unset_options)
        yield make_note(f"Not set, and so not in the line: {names}.")
    if not scheme.get_options():
        yield make_note("It has no options.")
    for option in printed_options:
        for nested_scheme in _get_nested_schemes(scheme, option):
            yield from _iter_scheme_blocks(nested_scheme, model)


def _get_nested_schemes(scheme: Scheme, option: Option) -> tuple[Scheme, ...]:
    value = getattr(scheme, option.name)
    if option.value_type is OptionType.SCHEMES:
        return value
    return (value,) if option.value_type in (OptionType.SCHEME, OptionType.LAST_SCHEME) else ()


def _format_option(scheme: Scheme, option: Option) -> str:
    """Return `option` as the Scheme line has it, with each nested scheme abbreviated to its name."""
    parts = [f"-{option.flag} {nested.get_short_name()}" for nested in _get_nested_schemes(scheme, option)]
    return " ".join(parts or scheme.format_option_arguments(option))


def _describe_effects(model: CycleModel) -> dict[str, str]:
    """Return, by field name, a sentence on what an option of `model.associator` did in this run."""
    associator, row_count = model.associator, len(model.items.data)
    metric_name = associator.metric.name.lower()
    effects = {
        "metric": f"{associator.metric.value} is {metric_name}.",
        associator.metric_option: f"Here: {metric_name} of {format_number(associator.min_metric)} or more.",
        "upper_bound": "Here it drops nothing.",
    }
    if model.max_count < row_count:
        effects["upper_bound"] = f"Here: rules in more than {model.max_count:,} of the {row_count:,} rows."
    if model.cycles:
        effects["lower_bound"] = f"The last cycle used {format_number(model.cycles[-1].support)}."
    if associator.has_single_cycle:
        effects["delta"] = effects["num_rules"] = "Not used, since all rules were asked for."
    return effects | associator.describe_option_effects(model)
