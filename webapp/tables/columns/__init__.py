"""From cells to typed and described columns."""
