"""Textbook algorithms that record each of their steps, for data that is small enough to read."""
