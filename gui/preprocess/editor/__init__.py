"""The Edit dialog: a spreadsheet-like editor for the data."""
