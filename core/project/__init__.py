"""Projects: data, the steps that made it, and its results. They are saved, opened and repeated here."""
