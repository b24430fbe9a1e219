"""The Itemsets view: counts by kind and size, a table and a lattice."""
