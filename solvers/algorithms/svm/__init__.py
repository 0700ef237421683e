"""The SVM for two classes. Its solvers state one dual problem, and differ only in their optimiser."""
