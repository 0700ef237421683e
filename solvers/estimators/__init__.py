"""Each solver as a scikit-learn estimator."""
