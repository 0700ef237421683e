"""The SVM that learns its own distance."""
