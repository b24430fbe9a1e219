import math
import random

import numpy as np
import pytest

from assoclab.core.formats.decimals import parse_padded_decimals


def parse_texts(texts, decimal_mark="."):
    return parse_padded_decimals(np.array(texts, "S24"), decimal_mark).tolist()


@pytest.mark.parametrize("decimal_mark", ".,")
def test_short_decimals_equal_float(decimal_mark):
    rng = random.Random(1)
    texts = [f"{rng.uniform(-1e7, 1e7):.{rng.randint(0, 8)}f}" for _ in range(5000)] + ["-0", ".5", "5."]
    numbers = parse_texts([text.replace(".", decimal_mark) for text in texts], decimal_mark)
    assert repr(numbers) == repr(list(map(float, texts)))


@pytest.mark.parametrize(
    "text", ["", "-", ".", "+1", "1-", "--1", "1e3", "1,5", "1.2.3", " 1", "1" * 16, "-1." + "0" * 14 + "x"]
)
def test_other_notations_give_nan(text):
    assert math.isnan(parse_texts([text])[0])
