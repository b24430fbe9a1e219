"""The Plots view: the rules as a scatter plot, a grouped matrix, an item graph and a network."""
