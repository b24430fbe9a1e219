"""Dynamic programming over the items, for dense data on which the depth-first search repeats subproblems."""
