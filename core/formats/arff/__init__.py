"""ARFF files, as WEKA reads and writes them.

`reader` takes `lines` of text and parses the `header`. It then passes blocks of lines to `block_parser`,
which parses the well-formed rows with array operations and leaves the others to `row_parser`. Both produce
`batches` of rows, which `row_store` turns into columns. `cached_rows` is a compiled shortcut for large
nominal tables. `writer` is the entry point for saving.
"""
