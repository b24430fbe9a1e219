"""The top-k association rules, computed from the nodes of the itemset search."""
