"""The views of patterns that are not association rules: a table, and a drawn tree."""
