"""How good is a method? Folds, grids, the nested protocol, and tests of significance."""
