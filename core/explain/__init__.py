"""Explanations of a run, for the By hand view and the lab record: documents, their pages and their HTML."""
