"""From rows back to a file."""
