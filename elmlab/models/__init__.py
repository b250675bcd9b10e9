"""scikit-learn estimators. Each chooses its features, its row weights and any loop around them."""
