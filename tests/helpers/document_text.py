"""Conversion of explanation documents to plain text."""

from assoclab.core.explain.document import Heading, Paragraph, Span, Table


def flatten_spans(text):
    """Return the nested `text` as a flat list of spans."""
    if isinstance(text, str | Span):
        return [Span(text) if isinstance(text, str) else text]
    return [span for part in text for span in flatten_spans(part)]


def iter_lines(document):
    """Yield each heading, paragraph and table row of `document` as a sequence of cells."""
    for block in document.blocks:
        if isinstance(block, Table):
            yield from (block.headings, *block.rows)
        elif isinstance(block, Heading | Paragraph):
            yield [block.text]


def extract_text(document):
    """Return the lines of `document` as one string, with " | " between table cells."""
    return "\n".join(
        " | ".join("".join(span.text for span in flatten_spans(cell)) for cell in line)
        for line in iter_lines(document)
    )
