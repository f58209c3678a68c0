"""The thresholding strategies, free of scikit-learn. `textcat.thresholds` makes estimators of them."""
