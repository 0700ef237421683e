"""From a file to a typed table, and back. No Django."""
