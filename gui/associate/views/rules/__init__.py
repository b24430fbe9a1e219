"""The Rules view: a table of rules with filters, and the "Find rules about" search."""
