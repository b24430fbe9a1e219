"""Compares the compiled parser of nominal rows with the general parsers, also on corrupt files."""

import math
import random
from itertools import product

from helpers.arff_generator import corrupt_text, get_content

from assoclab.core.errors import DataError
from assoclab.core.formats.arff import reader
from assoclab.core.formats.arff.cached_rows import CachedRowParser, _parse_cached_rows
from assoclab.core.formats.arff.token_cache import TokenCache
from assoclab.core.formats.arff.vector_tokenizer import PaddedBlock, find_token_spans
from assoclab.core.jit import kernel
from assoclab.core.jit.kernel import ForceCompileProgress

LABELS = [
    "a",
    "12345678",
    "123456789",
    "12345678" * 2,
    "é¬茶",
    "'a b'",
    "'x,{y}%'",
    '"it\'s"',
    r"'a\' b'",
    "''",
]


def generate_text(rng):
    labels = rng.sample(LABELS, 3)
    tokens = [*labels, *["?"] * rng.choice([1, 1, 100])]
    header = "".join(f"@attribute {name} {{{','.join(labels)}}}\n" for name in "pq")
    rows = (rng.choice([",", ",", " , ", "\t"]).join(rng.choices(tokens, k=2)) for _ in range(150))
    text = f"@relation r\n{header}@data\n" + "\n".join(rows)
    for _ in range(rng.randrange(4)):
        text = corrupt_text(rng, text, text.index("@data") + 6)
    return text


def test_kernel_matches_general_parsers(read_arff, log_messages, monkeypatch):
    def read_all(texts):
        for text in texts:
            log_messages.clear()
            try:
                yield get_content(read_arff(text, skip_bad_rows=True)), list(log_messages)
            except DataError as error:
                yield str(error)

    rng = random.Random(1)
    texts = [generate_text(rng) for _ in range(100)]
    monkeypatch.setattr(reader, "BLOCK_BYTES", 200)
    monkeypatch.setattr(kernel, "thresholds", kernel.CompilationThresholds(*[math.inf] * 3))
    expected = list(read_all(texts))
    monkeypatch.setattr(kernel, "thresholds", kernel.CompilationThresholds(0, 0, 0))
    assert list(read_all(texts)) == expected
    assert _parse_cached_rows.is_loaded


def test_kernel_accepts_only_complete_rows_of_cached_tokens():
    labels, progress = [*LABELS[:7], "?"], ForceCompileProgress()
    cache = TokenCache(lambda _, token: math.nan if token == "?" else labels.index(token), progress)
    pairs = list(product(labels, repeat=2))
    block = PaddedBlock.from_bytes("".join(f"{left}, {right}\n" for left, right in pairs).encode())
    spans = find_token_spans(block)
    cache.get_values(block, spans.starts, spans.ends - spans.starts, spans.starts.argsort() % 2)
    parser = CachedRowParser(2, 0, progress)
    expected = [list(codes) for codes in product([*range(7), -1], repeat=2)]
    assert parser.parse_block(block, cache.get_table()).tolist() == expected
    for line in ["a", "a,a,a", "a,b", "a,1234567", "a,a%", "a,a,{2}", "a,'a b", "a,'a b'a", ""]:
        other_block = PaddedBlock.from_bytes(f"a,a\n{line}\n".encode())
        assert parser.parse_block(other_block, cache.get_table()) is None, line
