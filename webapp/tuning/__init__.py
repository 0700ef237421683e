"""Cross-validation over a grid of parameters. No Django."""
