"""The search for segments of the rows in which a target is unusually high or low."""
