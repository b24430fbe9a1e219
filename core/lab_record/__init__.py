"""The lab record: its settings, its sections, and the function that writes it."""
