"""Generates a sales log shaped like the Online Retail data set, with returns, countries and postage."""

from pathlib import Path

import numpy as np

COUNTRIES = ("United Kingdom", "Sweden", "France", "Germany")
_HEADER = "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"


def write_sales_log(path: Path, line_count: int, product_count: int = 4000) -> dict[str, set[str]]:
    """Write about `line_count` lines, and return the French purchases without postage, by invoice.

    Half of the French invoices have both CUPS and PLATES.
    """
    rng, lines, french_baskets = np.random.default_rng(1), [_HEADER], {}
    while len(lines) < line_count:
        number, country = 536_000 + len(lines), COUNTRIES[rng.choice(4, p=(0.7, 0.1, 0.1, 0.1))]
        is_return = rng.random() < 0.05
        codes = (product_count * rng.random(rng.integers(1, 40 if line_count > 10_000 else 8)) ** 2).astype(
            int
        )
        products = {
            f"{20_000 + code}{'A' * (code % 5 == 0)}": f"GIFT PRODUCT {code}" for code in codes.tolist()
        }
        if country == "France" and rng.random() < 0.5:
            products |= {"10001": "PAPER CUPS", "10002": "PAPER PLATES"}
        if country == "France" and not is_return:
            french_baskets[str(number)] = set(products.values())
        if country != COUNTRIES[0]:
            products["POST"] = "POSTAGE"
        time = np.datetime64("2010-12-01T08:00") + np.timedelta64(len(lines), "m")
        invoice, customer = f"{'C' * is_return}{number}", rng.integers(12_000, 16_000)
        for (code, name), quantity in zip(products.items(), rng.integers(1, 13, 50).tolist(), strict=False):
            signed_quantity = -quantity if is_return else quantity
            lines.append(
                f"{invoice},{code},{name},{signed_quantity},{time}:00,{quantity}.25,{customer},{country}\n"
            )
    path.write_text("".join(lines))
    return french_baskets
