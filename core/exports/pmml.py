"""The PMML 4.4 export: rules as an association model."""

import re
from collections.abc import Iterator
from pathlib import Path
lazy from xml.sax.saxutils import quoteattr

import numpy as np

from assoclab.core.analysis.distinct_lists import DistinctLists
from assoclab.core.analysis.filtering import compute_rule_column
from assoclab.core.array_types import Int64Array
from assoclab.core.data.attribute import Attribute
from assoclab.core.exports.table import format_numbers, iter_batch_slices
from assoclab.core.mining.items import ItemLists, Items
from assoclab.core.mining.patterns import Rules
from assoclab.core.progress import Progress

_INVALID_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# PMML's affinity is the Jaccard measure.
_MEASURE_KEYS = ("support", "confidence", "lift", "leverage", "jaccard")
_RULE_TEMPLATE = (
    '    <AssociationRule id="%s" antecedent="%s" consequent="%s"'
    ' support="%s" confidence="%s" lift="%s" leverage="%s" affinity="%s"/>\n'
)


def write_pmml(rules: Rules, path: Path, progress: Progress) -> None:
    progress.report_status("Exporting rules")
    sizes = np.concatenate([rules.premises.sizes, rules.consequents.sizes])
    flat = np.concatenate([rules.premises.flat, rules.consequents.flat])
    sides = DistinctLists.from_lists(ItemLists.from_sizes(sizes, flat), progress)
    used_items: list[int] = np.unique(sides.lists.flat).tolist()
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_iter_header(rules, len(used_items), len(sides.lists)))
        file.writelines(_format_item(rules.items, item) for item in used_items)
        file.writelines(_iter_itemset_elements(sides.lists, len(rules.items), progress))
        file.writelines(_iter_rule_elements(rules, sides.ids + 1, progress))
        file.write("  </AssociationModel>\n</PMML>\n")


def _quote_attribute(text: str) -> str:
    """Return `text` as a quoted XML attribute value, with Unicode escapes for what XML 1.0 forbids."""
    return quoteattr(_INVALID_XML_CHARACTERS.sub(lambda match: f"\\u{ord(match[0]):04x}", text))


def _iter_header(rules: Rules, item_count: int, itemset_count: int) -> Iterator[str]:
    data = rules.items.data
    nominal_attributes = [attribute for attribute in data.attributes if attribute.type == "nominal"]
    min_support, min_confidence = (
        float(compute_rule_column(rules, key).min(initial=1)) for key in _MEASURE_KEYS[:2]
    )
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">\n'
    yield '  <Header description="Association rules"><Application name="AssocLab"/></Header>\n'
    yield f'  <DataDictionary numberOfFields="{len(nominal_attributes)}">\n'
    yield from map(_format_data_field, nominal_attributes)
    yield "  </DataDictionary>\n"
    yield (
        f'  <AssociationModel modelName={_quote_attribute(data.relation)} functionName="associationRules"'
        f' numberOfTransactions="{rules.row_count}"'
        f' minimumSupport="{min_support}" minimumConfidence="{min_confidence}"'
        f' numberOfItems="{item_count}" numberOfItemsets="{itemset_count}" numberOfRules="{len(rules)}">\n'
    )
    yield "    <MiningSchema>\n"
    yield from (
        f"      <MiningField name={_quote_attribute(attribute.name)}/>\n" for attribute in nominal_attributes
    )
    yield "    </MiningSchema>\n"


def _format_data_field(attribute: Attribute) -> str:
    values = "".join(f"<Value value={_quote_attribute(label)}/>" for label in attribute.labels)
    name = _quote_attribute(attribute.name)
    return f'    <DataField name={name} optype="categorical" dataType="string">{values}</DataField>\n'


def _format_item(items: Items, item: int) -> str:
    attribute = items.data.attributes[items.attributes[item]]
    value, field, label = map(
        _quote_attribute, (items.get_name(item), attribute.name, attribute.labels[items.labels[item]])
    )
    return f'    <Item id="{item + 1}" value={value} field={field} category={label}/>\n'


def _iter_itemset_elements(lists: ItemLists, item_count: int, progress: Progress) -> Iterator[str]:
    references = [f'<ItemRef itemRef="{item + 1}"/>' for item in range(item_count)]
    template = '    <Itemset id="%s" numberOfItems="%s">%s</Itemset>\n'
    for batch in iter_batch_slices(len(lists), "Exporting the rules' sides", progress):
        ids = range(batch.start + 1, batch.stop + 1)
        rows = zip(
            ids, lists.sizes[batch].tolist(), lists.take(batch).format_lists(references, ""), strict=True
        )
        yield "".join([template % row for row in rows])


def _iter_rule_elements(rules: Rules, side_ids: Int64Array, progress: Progress) -> Iterator[str]:
    """Yield the AssociationRule elements. `side_ids` has the ids of all premises, then of all consequents.

    A rule has a support count of at least 1, so each of its measures is finite.
    """
    for batch in iter_batch_slices(len(rules), "Exporting rules", progress):
        ids = range(batch.start + 1, batch.stop + 1)
        sides = side_ids.reshape(2, -1)[:, batch].tolist()
        values = [format_numbers(compute_rule_column(rules, key, batch), repr) for key in _MEASURE_KEYS]
        yield "".join([_RULE_TEMPLATE % row for row in zip(ids, *sides, *values, strict=True)])
