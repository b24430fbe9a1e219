"""Reads delimited text and workbooks in the table, basket, long or one-hot layout, and writes delimited text.

`TableFile` connects the three stages of reading:

1. A `Source` (`delimited`, `basket_notation` or `workbook`) yields the rows of the file in blocks.
2. `inference` derives an `ImportPlan` from the first rows and the user's `ImportOptions`.
3. `reader` follows the plan and builds a Dataset, through `grid`, `typed_columns` and `baskets`.
"""
