"""The search engine for frequent itemsets and association rules. It depends on no associator."""
