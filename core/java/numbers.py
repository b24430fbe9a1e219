"""Formats numbers as Java and WEKA do."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

# The precision covers every digit of the largest double.
_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)


def format_double(value: float) -> str:
    """Return `value` as Java's `Double.toString` does: 1.0, 0.05, 1.0E-4."""
    if not math.isfinite(value):
        return _format_non_finite(value)
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(float(value))
    mantissa, exponent = f"{Decimal(repr(float(value))).normalize():E}".split("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def format_decimal(value: float, decimals: int = 2) -> str:
    """Return `value` with at most `decimals` decimals, and no trailing zeros.

    The exact binary value is rounded half up. A small negative value gives -0.
    """
    if not math.isfinite(value):
        return _format_non_finite(value)
    text = f"{_HALF_UP.quantize(Decimal(float(value)), Decimal(1).scaleb(-decimals)):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _format_non_finite(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
