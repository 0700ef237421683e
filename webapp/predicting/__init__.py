"""A trained model: all that predicting needs, and its stored and downloaded forms. No Django."""
