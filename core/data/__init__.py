"""The immutable, columnar data set, with its summaries, edits and history."""
