"""Data files that are installed with the program: samples, icons and the style sheet."""
