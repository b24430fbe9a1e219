"""Exercises: questions on a run with checked answers, and generated worksheets."""
