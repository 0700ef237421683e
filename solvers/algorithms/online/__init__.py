"""Learners that score each row, then learn from it."""
