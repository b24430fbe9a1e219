"""The By hand view: step-by-step calculations of the numbers in a result."""
