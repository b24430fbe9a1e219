"""The search for clauses with few counterexamples (Flach and Lachiche, 2001)."""
