"""Scores candidate readings of the first rows of a file. The entry point is `plan.infer_plan`."""
