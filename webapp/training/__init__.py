"""From a table to a model and its result. No Django."""
