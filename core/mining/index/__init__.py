"""The data structures from which every search computes support counts: bitsets and row lists."""
