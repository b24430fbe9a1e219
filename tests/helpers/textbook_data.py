"""The transactions of two textbook examples."""

from helpers.oracle import make_basket_data

NINE_BASKETS = make_basket_data(
    [
        [f"I{digit}" for digit in basket]
        for basket in ("125", "24", "23", "124", "13", "23", "13", "1235", "123")
    ]
)
"""Han, Kamber and Pei (2011), "Data Mining: Concepts and Techniques", table 6.1."""
SIX_BASKETS = make_basket_data(["ABDE", "BCE", "ABDE", "ABCE", "ABCDE", "BCD"])
"""Zaki and Meira (2014), "Data Mining and Analysis", figure 8.1."""
