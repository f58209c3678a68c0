"""The scorers that are scikit-learn estimators of their own."""
