"""The conditions of SubsetByExpression: WEKA's expression language, extended with attribute names."""
