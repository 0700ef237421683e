"""From lines of text to cells: the separator, the header, and which lines are rows."""
