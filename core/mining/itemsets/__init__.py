"""Counts and lists of itemsets, computed from the nodes of the itemset search."""
