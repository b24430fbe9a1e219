"""Base classes and widgets that more than one view uses."""
