"""The Preprocess tab, which displays, filters and edits the data."""
