"""Project files in the window: saving, opening, the question before work is lost, and crash recovery."""
