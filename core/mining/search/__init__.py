"""The depth-first itemset search (Eclat), whose nodes are the input of both itemset lists and rules."""
