"""The state that the Associate tab shares with its views. It contains no widgets."""
