"""The search for the rules of highest expected accuracy (Scheffer, 2001)."""
