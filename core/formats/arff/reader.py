"""Reads an ARFF file."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path

from assoclab.core.data.attribute import Attribute
from assoclab.core.data.dataset import Dataset
from assoclab.core.errors import OptionError
from assoclab.core.formats.arff.block_parser import BlockParser
from assoclab.core.formats.arff.declarations import UNQUOTED_LABELS_WARNING, Declaration
from assoclab.core.formats.arff.diagnostics import ParseDiagnostics
from assoclab.core.formats.arff.header import Header, parse_header
from assoclab.core.formats.arff.lines import LineReader
from assoclab.core.formats.arff.row_store import RowStore
from assoclab.core.formats.arff.values import ValueParser
from assoclab.core.formats.encoding import TextDecoder
from assoclab.core.formats.streams import get_file_offset, get_stem, open_input
from assoclab.core.formats.tables.import_options import ImportOptions
from assoclab.core.progress import Progress

# Small enough for the temporary arrays of a block to stay in the CPU cache.
BLOCK_BYTES = 1 << 17
_BLOCKS_PER_REPORT = 16


@dataclass(frozen=True)
class _ParseResult:
    data: Dataset
    header: Header
    diagnostics: ParseDiagnostics


@dataclass(frozen=True)
class ArffFile:
    path: Path

    def read(self, options: ImportOptions, progress: Progress, skip_bad_rows: bool) -> Dataset:
        """Return the data, and log each construct that WEKA would not accept.

        Raise OptionError if `options` asks for anything but an encoding or a case-sensitive table.
        """
        other_options = replace(options, layout=None, encoding=None, ignore_case=options.ignore_case or None)
        if options.layout not in (None, "table") or other_options != ImportOptions():
            raise OptionError(
                f"{self.path.name} is an ARFF file, which declares its own layout, types and labels."
            )
        # {green tea, cola} has three labels or two. The first pass accepts both, and the rows decide.
        decoder = TextDecoder(options.encoding)
        result = _parse_file(self.path, decoder, progress)
        if comma_lines := _find_comma_separated_declarations(result):
            result = _parse_file(self.path, decoder, progress, comma_lines)
        else:
            result = replace(result, data=_drop_comma_labels(result))
        result.diagnostics.raise_or_log(skip_bad_rows, len(result.data), progress)
        decoder.log_encoding(self.path.name, progress)
        return result.data


def _parse_file(
    path: Path, decoder: TextDecoder, progress: Progress, comma_lines: Collection[int] = ()
) -> _ParseResult:
    """Make one pass over the file.

    `comma_lines` is empty in the first pass. In the second, it has the line numbers of the declarations whose
    labels are separated only by commas.
    """
    diagnostics = ParseDiagnostics()
    with open_input(path) as stream:
        lines = LineReader(_iter_chunks(stream, path, decoder, progress), progress)
        header = parse_header(lines, get_stem(path), diagnostics, progress)
        for line_number in comma_lines:
            diagnostics.add_warning(line_number, UNQUOTED_LABELS_WARNING)
        attributes = [
            _resolve_attribute(declaration, line_number, comma_lines)
            for line_number, declaration in header.declarations.items()
        ]
        value_parser = ValueParser(attributes)
        store = RowStore(value_parser)
        block_parser = BlockParser(value_parser, diagnostics, progress, os.fstat(stream.fileno()).st_size)
        for line_number, block in lines.iter_blocks():
            store.add_batches(block_parser.parse_block(line_number, block))
    data = Dataset(
        header.relation, tuple(store.pop_columns(progress)), store.row_count, store.build_weights()
    )
    return _ParseResult(data, header, diagnostics)


def _iter_chunks(
    stream: BufferedIOBase, path: Path, decoder: TextDecoder, progress: Progress
) -> Iterator[bytes]:
    """Yield `stream` as UTF-8, and report the fraction that has been read."""
    file_size = max(1, os.fstat(stream.fileno()).st_size)
    for index, chunk in enumerate(decoder.iter_utf8_chunks(stream, BLOCK_BYTES)):
        progress.raise_if_cancelled()
        if index % _BLOCKS_PER_REPORT == 0:
            progress.report_status(f"Reading {path.name}", min(1, get_file_offset(stream) / file_size))
        yield chunk


def _resolve_attribute(declaration: Declaration, line_number: int, comma_lines: Collection[int]) -> Attribute:
    """Return the declared attribute. In the first pass, an ambiguous one has the labels of both splits."""
    attribute = declaration.attribute
    if line_number in comma_lines:
        return replace(attribute, labels=declaration.comma_labels)
    if declaration.comma_labels and not comma_lines:
        return replace(attribute, labels=tuple(dict.fromkeys(attribute.labels + declaration.comma_labels)))
    return attribute


def _find_comma_separated_declarations(first_pass: _ParseResult) -> set[int]:
    """Return the line numbers of the ambiguous declarations whose labels must be split at commas only.

    These are the ones whose rows use a label that WEKA's split lacks. If the file has any list in that style,
    the ones whose rows are compatible with it are included too.
    """
    required, compatible = set(), set()
    declarations = first_pass.header.declarations
    for column, (line_number, declaration) in zip(first_pass.data.columns, declarations.items(), strict=True):
        if declaration.comma_labels:
            label_counts = zip(column.texts, column.count_labels(), strict=True)
            used_labels = {label for label, count in label_counts if count}
            if not used_labels.issubset(declaration.attribute.labels):
                required.add(line_number)
            elif used_labels.issubset(declaration.comma_labels) and len(declaration.comma_labels) > 1:
                compatible.add(line_number)
    uses_comma_style = required or any(
        UNQUOTED_LABELS_WARNING in declaration.warnings for declaration in declarations.values()
    )
    return required | compatible if uses_comma_style else set()


def _drop_comma_labels(first_pass: _ParseResult) -> Dataset:
    """Return the data with WEKA's labels only. They come first in each label list, so the codes stay."""
    pairs = zip(first_pass.data.columns, first_pass.header.declarations.values(), strict=True)
    return first_pass.data.with_columns(
        column.map_values(declaration.attribute, lambda codes: codes) if declaration.comma_labels else column
        for column, declaration in pairs
    )
