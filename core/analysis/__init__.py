"""Analysis of mined rules and itemsets: measures, redundancy, Simpson's paradox, comparison, suggestions."""
